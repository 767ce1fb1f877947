import { Problem } from '../../../shared/base/errors.ts';
import { groupBy } from '../../../shared/base/group-by.ts';
import { firstFew } from '../../../shared/base/shorten.ts';
import { optInCure } from '../../../shared/contract/opt-in.ts';
import { keyOf } from '../../../shared/objects/object.ts';
import { NAME } from '../names.ts';
import type { PolicySpec, VolumeCounts } from '../policy-schema.ts';
import { HALTING_REASONS } from '../proof/policy-cover.ts';
import type { VolumeState } from '../proof/record.ts';
import { EXEMPT_KEY } from '../proof/volume.ts';
import { MAX_UNREADY } from './expiry.ts';
import type { Census, Refs, Work } from './facts.ts';
import { secondsLeft } from './forecast.ts';
import { CLOSED_AT_ONCE, isOfTurn, isOpen, type PolicyRun, type Turn } from './runs.ts';

export interface CoveredVolume {
  ref: Refs[number];
  claimUid: string;
  state: VolumeState;
  /** The time of its newest proven data, or 0. */
  provenAt: number;
  /** None, unless it is a CSI volume. */
  driver: string | undefined;
  isOptedIn: boolean;
  hasReadySnapshot: boolean;
  /** Those that this policy took, and that are not ready or are still being deleted. */
  unreadySnapshots: number;
  /** Of any policy. */
  runs: PolicyRun[];
}

export interface PolicyView {
  volumes: CoveredVolume[];
  /** Whether its selectors match any bound claim, even one that something else covers. */
  selectsAny: boolean;
  /** Its own, in opted-in namespaces. */
  runs: (PolicyRun & { ref: Refs[number] })[];
  /** The VolumeSnapshotClasses whose deletionPolicy is Delete. */
  deletingClasses: { name: string; driver: string }[];
}

/** The longest that an ended run waits for others to be closed with. */
export const CLOSING_DELAY_MS = 10 * 60_000;

const MAX_NAMESPACES_SHOWN = 40;
const MAX_IN_COMMAND = 5;

/** Counts a policy's volumes, and lists all the work that is left of its turn. An invalid policy has no `spec`. */
export function takeCensus(
  spec: PolicySpec | undefined,
  turn: Turn,
  view: PolicyView,
  places: number,
  now: Date,
): { census: Census; work: Work } {
  const take = spec?.snapshots.take;
  const volumes: VolumeCounts = {
    total: 0,
    proven: 0,
    failing: 0,
    stale: 0,
    slow: 0,
    unproven: 0,
    exempt: 0,
  };
  const notOptedIn = new Set<string>();
  const lackingSnapshots: string[] = [];
  const unfinished: CoveredVolume[] = [];
  /** The claims whose earlier run is still their latest word. */
  const awaitingVerdict = new Set<string>();
  for (const volume of view.volumes) {
    volumes.total++;
    volumes[volume.state.toLowerCase() as Lowercase<VolumeState>]++;
    if (volume.state === 'Exempt') continue;
    const own = volume.runs.filter((run) => isOfTurn(run, turn));
    if (own.length > 0 && !own.some(isOpen)) continue;
    awaitingVerdict.add(volume.claimUid);
    const canHaveSnapshot = take ? volume.unreadySnapshots < MAX_UNREADY : volume.hasReadySnapshot;
    if (!volume.isOptedIn) notOptedIn.add(volume.ref.namespace);
    else if (own.length === 0 && !canHaveSnapshot) lackingSnapshots.push(keyOf(volume.ref));
    else unfinished.push(volume);
  }

  const namespaces = [...notOptedIn].sort();
  const problem = problemOf(take, view, namespaces, lackingSnapshots.sort());
  const isHalted = !spec || !turn.turn || HALTING_REASONS.includes(problem?.reason ?? '');
  const census = {
    volumes,
    untested: isHalted ? 0 : unfinished.length,
    secondsLeft: secondsLeft(unfinished, view.runs, places, now),
    notOptedIn: namespaces.slice(0, MAX_NAMESPACES_SHOWN),
    problem: problem && { reason: problem.reason, message: problem.message },
  };
  if (isHalted) return { census, work: { due: [], ended: [], superseded: [] } };

  const isSuperseded = (run: PolicyRun): boolean =>
    run.stage === 'closed' && !isOfTurn(run, turn) && !run.claimUids.some((uid) => awaitingVerdict.has(uid));
  // Under a quota runs take turns, so more of that namespace's would only leave places idle.
  const crowded = new Set(view.runs.flatMap((run) => (run.awaitsNeighbour ? run.ref.namespace : [])));
  // Those that the last turn never reached go first, so that a policy that is behind leaves none out for good.
  const due = unfinished
    .filter(({ ref, runs }) => !runs.some(isOpen) && !crowded.has(ref.namespace))
    .map((volume) => ({ ...volume, lastTurn: Math.max(0, ...volume.runs.map((run) => run.turn)) }))
    .sort((a, b) => a.lastTurn - b.lastTurn || a.provenAt - b.provenAt);
  const work = {
    due: due.map(({ ref }) => ref),
    ended: readyToClose(view.runs, unfinished, now),
    superseded: view.runs.filter(isSuperseded).map(({ ref }) => ref),
  };
  return { census, work };
}

/** One ended run of each namespace that has nothing left to test, or whose ended runs are many or have waited long. */
function readyToClose(runs: PolicyView['runs'], unfinished: CoveredVolume[], now: Date): Refs {
  const busy = new Set(unfinished.map(({ ref }) => ref.namespace));
  const ended = runs.filter(({ stage }) => stage === 'ended');
  return Array.from(groupBy(ended, ({ ref }) => ref.namespace)).flatMap(([namespace, waiting]) => {
    const hasWaited = waiting.some(({ endedAt = 0 }) => endedAt + CLOSING_DELAY_MS <= now.getTime());
    const isReady = !busy.has(namespace) || waiting.length >= CLOSED_AT_ONCE || hasWaited;
    return isReady ? waiting.slice(0, 1).map(({ ref }) => ref) : [];
  });
}

function problemOf(
  take: PolicySpec['snapshots']['take'],
  { selectsAny, deletingClasses, volumes }: PolicyView,
  notOptedIn: string[],
  lackingSnapshots: string[],
): Problem | undefined {
  const classes = deletingClasses.filter(({ name }) => name === (take?.class ?? name));
  if (take && classes.length === 0)
    return new Problem(
      'NoSnapshotClass',
      `there is no VolumeSnapshotClass ${take.class ? `${take.class} ` : ''}whose deletionPolicy is Delete`,
      'create one, or name another in spec.snapshots.take.class',
    );
  if (!selectsAny)
    return new Problem(
      'NothingSelected',
      'the selectors match no bound claim',
      'correct spec.namespaceSelector or spec.claimSelector, or label the namespaces',
    );
  if (notOptedIn.length > 0)
    return new Problem(
      'NotOptedIn',
      `these selected namespaces are not opted in: ${firstFew(notOptedIn, ', ')}`,
      optInCure(NAME, ...notOptedIn.slice(0, MAX_IN_COMMAND)),
    );
  const classless = volumes
    .filter(
      ({ state, driver }) => take && state !== 'Exempt' && !classes.some((each) => each.driver === driver),
    )
    .map(({ ref, driver }) => `${keyOf(ref)} (${driver ?? 'not CSI'})`);
  if (classless.length > 0)
    return new Problem(
      'CannotSnapshot',
      `${take?.class ? `the class ${take.class} is not` : 'no VolumeSnapshotClass whose deletionPolicy is Delete is'} for the driver of ${firstFew(classless.sort(), ', ')}`,
      `create one for that driver, or annotate the claims with ${EXEMPT_KEY}`,
    );
  if (lackingSnapshots.length === 0) return undefined;
  const claims = firstFew(lackingSnapshots, ', ');
  return take
    ? new Problem(
        'SnapshotsStuck',
        `no more snapshots are taken of ${claims}, as ${MAX_UNREADY} of each are neither ready nor gone`,
        "see the CSI driver's log, then delete those",
      )
    : new Problem(
        'NoSnapshot',
        `there is no ready snapshot of ${claims}`,
        'take some, or set spec.snapshots.take',
      );
}
