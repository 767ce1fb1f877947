import type { Manifest } from '../../shared/objects/object.ts';
import type { Hook } from './names.ts';
import type { PinnedSnapshot, RunPlan } from './run-schema.ts';
import type { Progress, StatusChanges, Visit } from './step.ts';

/** Where a run's snapshots come from. */
export interface SnapshotSource {
  /**
   * Asked until it has a snapshot for each of production's claims. Obstacles say why one is missing or passed over.
   * `waitingSince` is in epoch milliseconds, by the workers' clocks.
   */
  find(visit: Visit, claims: string[], waitingSince: number): Promise<Found>;
}

interface Found {
  snapshots: PinnedSnapshot[];
  obstacles: string[];
  /** For an obstacle whose end no watch shows, in epoch milliseconds. */
  checkAgainAt?: number | undefined;
}

/** What is started on them. */
export interface Target {
  /** Production's claims that are to be restored. */
  claims(visit: Visit): Promise<string[]>;
  /** Must give the same objects when asked again. */
  plan(visit: Visit, snapshots: PinnedSnapshot[]): Promise<Blueprint>;
  /** The field to look at when the API server rejects this object. */
  fieldBehind?(object: Manifest): string;
}

/** All that a run will create. */
export interface Blueprint {
  /** Each stage is created before the next, policies first. A StatefulSet is given at its full size. */
  stages: Manifest[][];
  /** Suspended Jobs, in the order in which they run. */
  checks: { hook: Hook; job: Manifest; timeout?: string | undefined }[];
  /** The objects that the API server must rehearse before any is created. By default, all. */
  doubtful?: Manifest[];
  /** The name of the Service and StatefulSet against which the pods test their isolation, if they do. */
  probe?: string | undefined;
  /** From production's claim to the copy's. */
  restoredAs: Record<string, string>;
  /** Any of these stops the run before it creates anything. */
  refusals: string[];
  warnings: string[];
}

/** Makes a run's plan. Once the objects exist, the run goes by its own status. */
export interface Planner extends Pick<RunPlan, 'timeouts' | 'keepFor'> {
  source: SnapshotSource;
  target: Target;
  /** Replaces the usual Validation step, in which a Job's exit code decides. */
  validate?(visit: Visit, now: Date): Promise<Progress>;
  /** Says what the run is queued behind, if anything. */
  queue?(visit: Visit): Promise<string | undefined>;
  /** Of two runs that both found the way free, one must get a conflict here. */
  takeTurn?(visit: Visit): Promise<StatusChanges>;
}
