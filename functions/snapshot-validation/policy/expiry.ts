import type { Stored } from '../../../shared/objects/object.ts';
import type { Snapshot } from '../../../shared/objects/storage.ts';
import { claimLabel, claimUidsIn, POLICY_LABEL, TAKEN_BY_LABEL, TURN_LABEL } from '../policy-labels.ts';
import { groupName, groupOf } from '../snapshots/groups.ts';
import { MARKED_AT } from '../snapshots/marks.ts';
import { candidateOf } from '../snapshots/sets.ts';
import { takenName } from '../snapshots/taken.ts';

/** With so many of a volume's snapshots neither ready nor gone, a policy takes no more. */
export const MAX_UNREADY = 3;

/**
 * The UID of the policy that took the snapshot. Only Stowage and cluster administrators can set the labels, and a copy
 * that an administrator makes has another name or group, or no claim as its source.
 */
export function takerOf(snapshot: Snapshot): string | undefined {
  const { name, labels = {} } = snapshot.metadata;
  const [uid, claim] = [labels[TAKEN_BY_LABEL], snapshot.spec.source.persistentVolumeClaimName];
  if (!uid || !claim) return undefined;
  const isOurs = name === takenName({ uid }, claim) || groupOf(snapshot)?.name === groupName(uid);
  return isOurs ? labels[POLICY_LABEL] : undefined;
}

/** Whether the policy took this group, and these are its members for each of the claims that it was taken of. */
export function isWholeGroup({ metadata }: Stored, members: Snapshot[], policyUid: string): boolean {
  const { name, uid, labels = {} } = metadata;
  const claims = members
    .filter((member) => groupOf(member)?.uid === uid)
    .map(({ spec }) => spec.source.persistentVolumeClaimName);
  return (
    labels[POLICY_LABEL] === policyUid &&
    name === groupName(labels[TAKEN_BY_LABEL] ?? '') &&
    new Set(claims).size === claimUidsIn(labels).length
  );
}

/** Deleting a group has no precondition on its members, and one may since have passed a test, or lost our label. */
export function unchangedAmong(judged: Snapshot[], latest: (Snapshot | undefined)[]): Snapshot[] {
  const versions = new Map(latest.map((each) => [each?.metadata.uid, each?.metadata.resourceVersion]));
  return judged.filter(({ metadata }) => versions.get(metadata.uid) === metadata.resourceVersion);
}

interface Retention {
  policyUid: string;
  claim: string;
  claimUid: string;
  keep: number;
  /** The snapshot that the volume's record names. */
  newestProven: string | undefined;
}

/** The snapshots of one volume that may go. Each goes because of newer ones that were seen, so a short list deletes fewer. */
export function expiredAmong(listed: Snapshot[], retention: Retention): Snapshot[] {
  const { policyUid, claim, claimUid, keep, newestProven } = retention;
  const newestFirst = listed
    .filter(
      (snapshot) =>
        takerOf(snapshot) === policyUid &&
        snapshot.spec.source.persistentVolumeClaimName === claim &&
        snapshot.metadata.labels?.[claimLabel(claimUid)] !== undefined &&
        !snapshot.metadata.deletionTimestamp,
    )
    .sort((a, b) => candidateOf(b).time - candidateOf(a).time);
  const hasPassed = ({ metadata }: Snapshot): boolean => metadata.annotations?.[MARKED_AT] !== undefined;
  // The record may name somebody else's snapshot, which may be gone. So our own newest pass stays too.
  const newestPass = newestFirst.find((snapshot) => hasPassed(snapshot) && snapshot.status.readyToUse);
  const newestMarked = newestFirst.find(hasPassed);

  const expired: Snapshot[] = [];
  // Turns are counted, not snapshots, so that testing a volume again and again can't push out its history.
  const newerTurns = new Set<string | undefined>();
  for (const [index, snapshot] of newestFirst.entries()) {
    const { readyToUse, error } = snapshot.status;
    const turn = snapshot.metadata.labels?.[TURN_LABEL];
    const isReplaced = newerTurns.size >= keep || newerTurns.has(turn);
    const isProtected =
      [newestPass, newestMarked].includes(snapshot) || snapshot.metadata.name === newestProven;
    const hasFailed = !readyToUse && !hasPassed(snapshot) && (error !== undefined || newerTurns.size > 0);
    if (!isProtected && (isReplaced || (hasFailed && index > 0))) expired.push(snapshot);
    if (readyToUse) newerTurns.add(turn);
  }
  return expired;
}
