// What Velero recorded of each volume, and whether that is a snapshot that a claim's test may mount.
// https://github.com/vmware-tanzu/velero/blob/v1.18.1/internal/volume/volumes_information.go

import * as z from 'zod';
import { Problem } from '../../../shared/base/errors.ts';
import type { Claim, Volume } from '../../../shared/objects/storage.ts';
import { driverOf } from '../snapshots/volume-driver.ts';

const Entry = z
  .object({
    pvcNamespace: z.string(),
    pvcName: z.string(),
    pvName: z.string(),
    backupMethod: z.string(),
    skipped: z.boolean(),
    skippedReason: z.string(),
    snapshotDataMoved: z.boolean(),
    /** Absent in 1.14.0. */
    result: z.string(),
    /** Of a CSI snapshot: when the storage system took it. */
    startTimestamp: z.iso.datetime({ offset: true }),
    /** Its `ReadyToUse` is left out: that is from before Velero waited for the snapshot. */
    csiSnapshotInfo: z.object({ snapshotHandle: z.string(), driver: z.string(), size: z.int() }),
  })
  .partial();
export type Entry = z.infer<typeof Entry>;

/** Go writes an empty list as `null`. */
export const Entries = z.array(Entry).nullable();

export interface BackedUp {
  handle: string;
  driver: string;
  /** 0 if the driver told Velero none. */
  bytes: number;
  takenAt: string;
}

interface BackupFacts {
  name: string;
  startedAt: string;
}

/** The CSI snapshot among one claim's entries, or why there is none. */
export function snapshotAmong(
  entries: Entry[],
  claim: string,
  backup: BackupFacts,
): (BackedUp & Pick<Entry, 'pvName'>) | Problem {
  const [newest] = entries
    .flatMap(
      ({
        backupMethod,
        skipped,
        snapshotDataMoved,
        result,
        csiSnapshotInfo: info,
        startTimestamp,
        pvName,
      }) => {
        if (
          backupMethod !== 'CSISnapshot' ||
          skipped ||
          snapshotDataMoved ||
          result === 'failed' ||
          !info?.snapshotHandle
        )
          return [];
        const takenAt = new Date(startTimestamp ?? backup.startedAt).toISOString();
        return { handle: info.snapshotHandle, driver: info.driver, bytes: info.size, takenAt, pvName };
      },
    )
    .sort((a, b) => b.takenAt.localeCompare(a.takenAt));
  // A volume that one method skipped may have been saved by another.
  return (
    newest ??
    whyNone(entries.find(({ skipped }) => !skipped) ?? entries[0], claim, `Velero's backup ${backup.name}`)
  );
}

function whyNone(entry: Entry | undefined, claim: string, backup: string): Problem {
  const orTake = 'or cover the claim by a policy with snapshots.take';
  if (!entry)
    return new Problem(
      'NotInBackup',
      `${backup} does not hold ${claim}`,
      `include it in the next backup, ${orTake}`,
    );
  if (entry.skipped)
    return new Problem(
      'VeleroSkipped',
      `${backup} skipped ${claim} (${entry.skippedReason?.slice(0, 120) || 'no reason given'})`,
      `have Velero snapshot it, ${orTake}`,
    );
  if (entry.snapshotDataMoved)
    return new Problem(
      'VeleroMoved',
      `${backup} moved the data of ${claim} to its bucket, and kept no snapshot`,
      `back it up without snapshotMoveData, ${orTake}`,
    );
  if (entry.backupMethod === 'PodVolumeBackup')
    return new Problem(
      'VeleroFileCopy',
      `${backup} copied ${claim} file by file, and took no snapshot`,
      `back it up by CSI snapshot, ${orTake}`,
    );
  if (entry.backupMethod === 'CSISnapshot')
    return new Problem(
      'VeleroSnapshotFailed',
      `${backup} has no finished snapshot of ${claim}`,
      'see velero backup logs',
    );
  return new Problem(
    'VeleroNotCsi',
    `${backup} saved ${claim} by ${entry.backupMethod?.slice(0, 40) ?? 'an unknown method'}, not by a CSI snapshot`,
    `enable Velero's feature EnableCSI, ${orTake}`,
  );
}

/**
 * Like `snapshotAmong`, but only a snapshot of the very volume that the claim has now. A namespace or claim made again
 * under its old name may be somebody else's, so any other snapshot is not even mounted.
 */
export function snapshotOfVolume(
  entries: Entry[],
  claim: Claim,
  volume: Volume,
  backup: BackupFacts,
): BackedUp | Problem {
  const { name, uid } = claim.metadata;
  const found = snapshotAmong(entries, name, backup);
  if (found instanceof Problem) return found;
  const isOfVolume =
    volume.spec.claimRef?.uid === uid &&
    found.pvName === volume.metadata.name &&
    found.driver === driverOf(volume) &&
    [claim, volume].every(
      ({ metadata }) => Date.parse(metadata.creationTimestamp ?? '') <= Date.parse(found.takenAt),
    );
  return isOfVolume
    ? found
    : new Problem(
        'OtherVolume',
        `Velero's backup ${backup.name} holds another volume that was once named ${name}`,
        'take a new backup',
      );
}
