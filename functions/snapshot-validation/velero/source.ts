import { Problem } from '../../../shared/base/errors.ts';
import { getNamed, type Reader } from '../../../shared/kube/reader.ts';
import { classOf, modeOf } from '../../../shared/objects/claims.ts';
import { keyOf } from '../../../shared/objects/object.ts';
import { formatQuantity, quantityOf } from '../../../shared/objects/quantity.ts';
import { Claim, Volume } from '../../../shared/objects/storage.ts';
import type { SnapshotSource } from '../planner.ts';
import type { PinnedSnapshot } from '../run-schema.ts';
import { whyUnready } from '../snapshots/existing.ts';
import { unbound } from '../snapshots/taken.ts';
import type { Visit } from '../step.ts';
import type { BackupRef } from '../velero-schema.ts';
import { isTestable, startOf } from './backups.ts';
import { type BackedUp, snapshotOfVolume } from './entries.ts';
import { importSnapshot } from './imported.ts';
import { Backup } from './kinds.ts';
import { asObstacle, readVolumeList } from './volume-list.ts';

/** No watch shows Velero's answer, which usually takes less than this. */
const ANSWER_MS = 2000;

interface Found extends BackedUp {
  claim: Claim;
  volume: Volume;
}

/** The snapshots that one of Velero's backups recorded for the run's own claims. */
export function veleroSnapshots(ref: BackupRef): SnapshotSource {
  return {
    async find(visit, claims) {
      const { kube, run } = visit;
      const backup = await readBackup(kube, ref);
      const list = await readVolumeList(kube, backup).catch((error: unknown) =>
        asObstacle(error, ref.namespace),
      );
      // An outage of Velero or its bucket may pass before the run's timeout.
      if (list instanceof Problem) {
        const checkAgainAt = list.state === 'waiting' ? Date.now() + ANSWER_MS : undefined;
        return { snapshots: [], obstacles: [list.message], checkAgainAt };
      }

      const { namespace } = run.metadata;
      const facts = { name: ref.backup, startedAt: startOf(backup) };
      const finding = claims.map(async (name): Promise<Found> => {
        const claim = await getNamed(kube, Claim, { namespace, name });
        const volume =
          claim?.status?.phase === 'Bound' && (await getNamed(kube, Volume, { name: claim.spec.volumeName }));
        if (!claim || !volume) throw unbound(name);
        const found = snapshotOfVolume(list.get(keyOf(claim.metadata)) ?? [], claim, volume, facts);
        if (found instanceof Problem) throw found;
        return { ...found, claim, volume };
      });

      const snapshots: PinnedSnapshot[] = [];
      const obstacles: string[] = [];
      // One by one, so that none is still being created when another's failure ends the run.
      for (const found of await Promise.all(finding)) {
        const pinned = await importAndPin(visit, ref, found);
        if (typeof pinned === 'string') obstacles.push(pinned);
        else snapshots.push(pinned);
      }
      return { snapshots, obstacles };
    },
  };
}

async function readBackup(reader: Reader, { namespace, backup: name }: BackupRef): Promise<Backup> {
  const backup = await getNamed(reader, Backup, { namespace, name }).catch((error: unknown) => {
    throw asObstacle(error, namespace);
  });
  if (backup && isTestable(backup)) return backup;
  throw new Problem(
    'NoBackup',
    `Velero has no Completed backup ${name} of this cluster in ${namespace}`,
    'delete this run, to test the newest',
  );
}

/** Until the imported snapshot is ready, gives a text that says why it isn't. */
async function importAndPin(visit: Visit, ref: BackupRef, found: Found): Promise<PinnedSnapshot | string> {
  const { claim, volume, driver, handle, bytes, takenAt } = found;
  const volumeMode = modeOf(claim.spec);
  const { snapshot, isReady } = await importSnapshot(
    visit,
    visit.run.metadata,
    claim.metadata.name,
    found,
    volumeMode,
  );
  if (!isReady) return whyUnready(snapshot);
  const size =
    bytes > 0 ? formatQuantity(quantityOf(BigInt(bytes), 'BinarySI')) : claim.status?.capacity?.storage;
  // A driver that can't list its snapshots reports any handle as new and empty, so time and size are Velero's.
  return {
    claim: claim.metadata.name,
    name: snapshot.metadata.name,
    uid: snapshot.metadata.uid,
    backup: `${ref.namespace}/${ref.backup}`,
    creationTime: takenAt,
    driver,
    handle,
    size: size?.toString(),
    volumeMode,
    sourceClass: classOf(claim),
    volumeHandle: volume.spec.csi?.volumeHandle,
    claimUid: claim.metadata.uid,
    volumeUid: volume.metadata.uid,
  };
}
