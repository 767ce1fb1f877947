import { Problem } from '../../../shared/base/errors.ts';
import { hasCode } from '../../../shared/http/errors.ts';
import type { Kube } from '../../../shared/kube/client.ts';
import { metadataOf } from '../../../shared/objects/object.ts';
import { namespaces } from '../../../shared/objects/resources.ts';
import type { VeleroSource } from '../velero-schema.ts';
import { Backup, SCHEDULE_LABEL } from './kinds.ts';

/** Chosen as Velero chooses for a Restore of a schedule: the Completed one that began last. */
export async function newestBackup(kube: Kube, { namespace, schedule }: VeleroSource): Promise<Backup> {
  const all: Backup[] = [];
  const labels = schedule ? { [SCHEDULE_LABEL]: schedule } : undefined;
  const missing = new Problem(
    'VeleroMissing',
    `Velero is not installed in the namespace ${namespace}`,
    'install it, or correct spec.snapshots.velero.namespace',
  );
  if (!(await kube.get(metadataOf(namespaces), { name: namespace }))) throw missing;
  await kube
    .scan(Backup, (backup) => all.push(backup), { namespace, labels })
    .catch((error: unknown) => {
      throw hasCode(error, 404) ? missing : error;
    });

  all.sort((a, b) => startOf(b).localeCompare(startOf(a)));
  const newest = all.find(isTestable);
  if (newest) return newest;
  const none = `Velero has no Completed backup ${schedule ? `of the schedule ${schedule} ` : ''}in ${namespace}`;
  const [latest] = all;
  if (!latest)
    throw new Problem(
      'NoBackup',
      none,
      schedule
        ? `run velero backup create --from-schedule ${schedule}, or correct spec.snapshots.velero.schedule`
        : 'run velero backup create NAME',
    );
  const { name } = latest.metadata;
  throw isSynced(latest)
    ? new Problem(
        'NoBackup',
        `${none} that this installation made: ${name} was synced from the bucket`,
        'take a new backup',
      )
    : new Problem(
        'NoBackup',
        `${none}: ${name} is ${latest.status.phase ?? 'New'}`,
        `see velero backup describe ${name}`,
      );
}

/** It is complete, is not being deleted, and was made by this cluster's Velero. */
export function isTestable(backup: Backup): boolean {
  return backup.status.phase === 'Completed' && !backup.metadata.deletionTimestamp && !isSynced(backup);
}

export function startOf({ metadata, status }: Backup): string {
  return status.startTimestamp ?? metadata.creationTimestamp ?? '';
}

/**
 * Velero makes a Backup object for each finished backup that it finds in its bucket, which other clusters may share.
 * Their claims have the same names as ours, and other data.
 */
export function isSynced({ metadata, status }: Backup): boolean {
  return Date.parse(metadata.creationTimestamp ?? '') > Date.parse(status.completionTimestamp ?? '');
}
