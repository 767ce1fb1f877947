import type { PinnedSnapshot, Run } from '../run-schema.ts';
import type { Entry } from './entries.ts';
import type { VolumeId } from './record.ts';

/** What a run learned of a live volume. A verdict counts only on a mounted snapshot of that very volume. */
export function entryOf(
  { metadata, status }: Run,
  live: VolumeId,
  snapshot: PinnedSnapshot | undefined,
): Entry {
  const { decidedAt = '', restoreSeconds } = status;
  // A volume check judges each of its volumes apart.
  const finding = status.findings?.find(({ claim }) => claim === live.claim);
  const { verdict = 'Error', reason = '', message = '' } = finding ?? status;
  const ending = { run: metadata.name, runUid: metadata.uid, time: decidedAt, reason, message };
  if (verdict === 'Error' || !snapshot) return { ...ending, verdict: 'Error' };
  const nothingLearned = (reason: string, message: string): Entry => ({
    ...ending,
    verdict: 'Error',
    reason,
    message,
  });
  if (snapshot.claimUid !== live.claimUid || snapshot.volumeUid !== live.volumeUid)
    return nothingLearned('OtherVolume', `the snapshot ${snapshot.name} is of an earlier or unknown volume`);
  if (!snapshot.mounted) return nothingLearned('NotMounted', 'no container of the run mounted its copy');
  const test = {
    snapshot: { name: snapshot.backup ?? snapshot.name, takenAt: snapshot.creationTime },
    ...(finding
      ? { check: finding.check, depth: finding.depth, counts: finding.counts }
      : { check: 'hooks' }),
    restoreSeconds,
  };
  return { ...ending, verdict, test, warning: finding?.warnings?.join('; ') };
}
