import {
  type ClusterProof,
  dayOf,
  type Period,
  periodOf,
  readProof,
  type Scope,
  type VolumeProof,
} from '../../functions/snapshot-validation/api.ts';
import { messageOf } from '../../shared/base/errors.ts';
import type { Cluster } from '../../shared/fleet/cluster.ts';
import { SharedScans } from './shared-scans.ts';

export interface AuditQuestion {
  now: Date;
  /** The period is today and this many whole UTC days before it. */
  days: number;
  scope: Scope;
}

export interface ClusterAudit extends ClusterProof {
  name: string;
  /** Why it couldn't be read. It then has no volumes. */
  problem?: string;
}

/** Never throws: a cluster that can't be read says so. */
export async function auditCluster(
  { name, transport }: Cluster,
  { now, scope }: AuditQuestion,
): Promise<ClusterAudit> {
  try {
    return { name, ...(await readProof(new SharedScans(transport), now, scope)) };
  } catch (error) {
    return { name, problem: messageOf(error), volumes: [], warnings: [] };
  }
}

/** The fields of `audit -o json` and the columns of its CSV, in their order. */
export const AUDIT_FIELDS = [
  'cluster',
  'namespace',
  'claim',
  'state',
  'reason',
  'cure',
  'code',
  'lastError',
  'warning',
  'workload',
  'volume',
  'bytes',
  'coveredBy',
  'check',
  'depth',
  'snapshot',
  'snapshotTakenAt',
  'dataAgeSeconds',
  'maxDataAge',
  'lastPassAt',
  'restoreSeconds',
  'maxRestoreTime',
  'passes',
  'failures',
  'longestGapDays',
] as const satisfies (keyof AuditRow)[];

export interface AuditRow extends VolumeProof, Period {
  cluster: string;
}

export function auditRow(cluster: string, volume: VolumeProof, { now, days }: AuditQuestion): AuditRow {
  const today = dayOf(now);
  const { passes, failures, longestGapDays } = periodOf(
    volume.history,
    today - days,
    today,
    dayOf(volume.createdAt),
  );
  return { cluster, passes, failures, longestGapDays, ...volume };
}

/** For a table: the reason and its cure, or a proven volume's warning. Then the last error, where that is other news. */
export function noteOn({ state, reason, cure, warning, lastError }: VolumeProof): string {
  const parts = [
    state === 'Proven' ? warning : reason,
    cure,
    lastError && lastError !== reason && `the last run ended in Error: ${lastError}`,
  ];
  return parts.filter(Boolean).join('; ');
}
