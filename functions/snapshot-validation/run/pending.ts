import { Problem } from '../../../shared/base/errors.ts';
import { firstFew } from '../../../shared/base/shorten.ts';
import { after, millisecondsOf, secondsBetween } from '../duration.ts';
import type { Planner } from '../planner.ts';
import type { PinnedSnapshot } from '../run-schema.ts';
import { isOverdue, type Progress, type Visit, waitFor } from '../step.ts';
import { takePlace } from './limit.ts';

export const QUEUED = 'Queued';

/** Waits for its turn, a ready snapshot of each claim and a place under the limit, then pins the snapshots. */
export async function begin(visit: Visit, now: Date, planner: Planner): Promise<Progress> {
  const { run } = visit;
  const { source, target, timeouts } = planner;
  const ahead = await planner.queue?.(visit);
  // No deadline: the run ahead has its own.
  if (ahead) return waitFor(QUEUED, ahead, { deadline: null });

  const claims = await target.claims(visit);
  const deadline = run.status.deadline ?? after(now, timeouts.snapshots);
  // One that is queued with its snapshots has done its waiting.
  const waitingSince = run.status.snapshots ? 0 : Date.parse(deadline) - millisecondsOf(timeouts.snapshots);
  const { snapshots, obstacles, checkAgainAt } = await source.find(visit, claims, waitingSince);
  if (snapshots.length < claims.length) {
    const message = firstFew(obstacles, '; ');
    if (isOverdue(run, now))
      throw new Problem(
        'SnapshotsNotReady',
        `spec.timeouts.snapshots ran out: ${message}`,
        'take a snapshot, or raise that timeout',
      );
    return {
      ...waitFor('AwaitingSnapshots', message, { deadline, snapshots: null }),
      ...(checkAgainAt && { checkAgainAt }),
    };
  }
  const queued = await takePlace(visit, snapshots);
  if (queued) return queued;
  return {
    changes: {
      ...(await planner.takeTurn?.(visit)),
      phase: 'Planning',
      snapshots,
      ...timing(snapshots, now),
      warnings: obstacles.slice(0, 5).map((obstacle) => `passed over a newer snapshot: ${obstacle}`),
      kustStarted: now.toISOString(),
      deadline: after(now, timeouts.start),
    },
  };
}

function timing(
  snapshots: PinnedSnapshot[],
  now: Date,
): { snapshotAgeSeconds: number; spreadSeconds: number } {
  const times = snapshots.map(({ creationTime }) => creationTime).sort();
  const [oldest = ''] = times;
  return {
    snapshotAgeSeconds: secondsBetween(oldest, now),
    spreadSeconds: secondsBetween(oldest, times.at(-1) ?? ''),
  };
}
