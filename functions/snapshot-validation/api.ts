// What this function offers to the command line and the report.

export { checkForImage } from './checks/catalogue.ts';
export type { VolumeFinding } from './checks/result.ts';
export { CHECK_FUNCTIONS } from './checks/scripts.ts';
export { Duration, millisecondsOf } from './duration.ts';
export { derivedName, NAME, strategies } from './names.ts';
export { newRun } from './new-run.ts';
export { type Day, dateOf, dayOf, daysBetween, type Period, periodOf } from './proof/history.ts';
export { type ClusterProof, readProof, type Scope } from './proof/read-cluster.ts';
export { STATES, type VolumeState } from './proof/record.ts';
export { needsAttention } from './proof/state.ts';
export { type Totals, totalsOf, type VolumeProof } from './proof/volume-proof.ts';
export { type Lessons, lessonsOf } from './run/lessons.ts';
export { holdersOf } from './run/limit.ts';
export { Run, type RunStatus, type SetChoice } from './run-schema.ts';
export { Settings, StatefulSet } from './schema.ts';
export { SnapshotClass } from './snapshots/classes.ts';
export { takenName } from './snapshots/taken.ts';
export { Strategy } from './strategy-schema.ts';
export { type Named, type Survey, surveyVolumes } from './volume-check/survey.ts';
