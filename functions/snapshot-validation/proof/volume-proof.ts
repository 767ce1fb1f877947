import { secondsBetween } from '../duration.ts';
import { currentError, type Explanation, explain, type SnapshotFacts } from './explain.ts';
import type { History } from './history.ts';
import { type Objectives, STATES, type VolumeState } from './record.ts';
import { objectivesOf, resultsOf, stateOf, type VolumeFacts } from './state.ts';

/** All that `status`, `audit` and the report say of one volume. */
export interface VolumeProof extends Explanation, Partial<Objectives> {
  namespace: string;
  claim: string;
  state: VolumeState;
  /** Of the last run, if that learned nothing. It changes no state. */
  lastError?: string | undefined;
  workload?: string | undefined;
  volume: string;
  bytes: number;
  createdAt: string;
  /** `Kind/name` of what tests it. */
  coveredBy?: string | undefined;
  /** The newest that has passed. */
  snapshot?: string | undefined;
  snapshotTakenAt?: string | undefined;
  dataAgeSeconds?: number | undefined;
  lastPassAt?: string | undefined;
  /** These four are of the last pass. */
  warning?: string | undefined;
  check?: string | undefined;
  depth?: string | undefined;
  restoreSeconds?: number | undefined;
  history?: History | undefined;
}

export function proofOf(
  facts: VolumeFacts,
  now: Date,
  workload?: string,
  snapshots?: SnapshotFacts,
): VolumeProof {
  const { namespace, claim, volume, bytes, createdAt } = facts.claim;
  const { cover } = facts;
  const state = stateOf(facts, now);
  const { code, reason, cure } = explain(state, facts, snapshots);
  const results = resultsOf(facts);
  const { lastPass, newestProven, history } = results ?? {};
  const error = currentError(results);
  const objectives = cover || results ? objectivesOf(facts) : undefined;
  return {
    namespace,
    claim,
    state,
    code,
    reason,
    cure,
    lastError: error && `${error.reason}: ${error.message}`,
    workload,
    volume,
    bytes,
    createdAt,
    coveredBy: cover && `${cover.kind}/${cover.name}`,
    snapshot: newestProven?.name,
    snapshotTakenAt: newestProven?.takenAt,
    dataAgeSeconds: newestProven && secondsBetween(newestProven.takenAt, now),
    maxDataAge: objectives?.maxDataAge,
    lastPassAt: lastPass?.time,
    warning: lastPass?.warning,
    check: lastPass?.check,
    depth: lastPass?.depth,
    restoreSeconds: lastPass?.restoreSeconds,
    maxRestoreTime: objectives?.maxRestoreTime,
    history,
  };
}

export type Totals = Record<VolumeState, { volumes: number; bytes: number }>;

export function totalsOf(volumes: Iterable<{ state: VolumeState; bytes: number }>): Totals {
  const totals = Object.fromEntries(STATES.map((state) => [state, { volumes: 0, bytes: 0 }])) as Totals;
  for (const { state, bytes } of volumes) {
    totals[state].volumes++;
    totals[state].bytes += bytes;
  }
  return totals;
}
