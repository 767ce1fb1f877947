import { isDeepStrictEqual } from 'node:util';
import { asJson } from '../../../shared/base/json.ts';
import type { State, Triggers } from '../../../shared/contract/triggers.ts';
import { keyOf } from '../../../shared/objects/object.ts';
import { PolicySpec } from '../policy-schema.ts';
import { CLOSING_DELAY_MS, takeCensus } from './census.ts';
import type { PolicyFacts, Refs } from './facts.ts';
import { isOpen } from './runs.ts';
import { type PolicyState, statusOf } from './status.ts';
import { type PolicyViews, type policyWatches, viewOf } from './view.ts';

/** A policy creates only so many runs ahead of the limit, because each queued run costs requests while it waits. */
const RUNS_PER_PLACE = 4;
/** A run that has waited this long for its snapshots no longer counts among those. */
const SLOW_SNAPSHOT_MS = 5 * 60_000;
/** Of each kind of work. With the longest names, three lists of these still fit in a task. */
const MAX_PER_TASK = 10;
/** A claim that so many tasks have not started goes behind the others. */
const MAX_OFFERS = 5;
/** A census visits every claim. The rest after it keeps that to a small share of the forwarder's time. */
const MIN_REST_MS = 500;
const REST_PER_CENSUS = 20;
/** In the middle of a turn, counts alone are written no more often. */
const RECOUNT_MS = 5000;

/** The last census of one policy. Times are epoch milliseconds. */
interface Look {
  facts: PolicyFacts;
  /** How many more runs it may have. */
  room: number;
  /** No census is taken before this. */
  restsUntil: number;
  /** When to take the next, even if nothing changes. */
  againAt: number;
  /** When the policy's last task was sent. */
  sentAt: number;
  /** How often each claim has been sent in this turn. */
  offers: Map<string, number>;
}

export function policyTriggers(
  views: PolicyViews,
  isOptedIn: (namespace: string) => boolean,
  maxConcurrentRuns: number,
): Triggers<typeof policyWatches> {
  const looks = new Map<string, Look>();
  const wakeAll = { changed: (): void => views.restorePolicies.wakeAll() };

  function state(policy: PolicyState): State {
    const { metadata, status } = policy;
    const { uid, generation } = metadata;
    const now = new Date();
    const last = looks.get(uid);
    if (last && now.getTime() < last.restsUntil) {
      last.againAt = last.restsUntil;
      return 'settled';
    }

    const { turnStartedAt } = status;
    const view = viewOf(views, metadata, isOptedIn, now);
    const turn = { policyUid: uid, turn: Date.parse(turnStartedAt ?? '') };
    const { census, work } = takeCensus(
      PolicySpec.safeParse(policy.spec).data,
      turn,
      view,
      maxConcurrentRuns,
      now,
    );
    // While Velero can't be read, nothing is due but the next try.
    const retryAt = Date.parse(status.velero?.nextCheck ?? '');
    if (retryAt > now.getTime()) work.due = [];
    // For each run that counts against RUNS_PER_PLACE, when it stops counting.
    const countedUntil = view.runs
      .filter((run) => isOpen(run) && !run.awaitsNeighbour)
      .map(({ awaitsSnapshotsSince = Number.POSITIVE_INFINITY }) => awaitsSnapshotsSince + SLOW_SNAPSHOT_MS)
      .filter((time) => time > now.getTime());
    const room = Math.max(0, RUNS_PER_PLACE * maxConcurrentRuns - countedUntil.length);
    const nextTurn = Date.parse(status.nextScheduledTime ?? '');
    const closesAt = view.runs.map(({ stage, endedAt = 0 }) =>
      stage === 'ended' ? endedAt + CLOSING_DELAY_MS : 0,
    );
    const look: Look = {
      facts: { of: { uid, generation, turnStartedAt }, census, work },
      room,
      restsUntil: Date.now() + Math.max(MIN_REST_MS, REST_PER_CENSUS * (Date.now() - now.getTime())),
      againAt: [nextTurn, retryAt, ...countedUntil, ...closesAt]
        .filter((time) => time > now.getTime())
        .reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY),
      offers: last && last.facts.of.turnStartedAt === turnStartedAt ? last.offers : new Map(),
      sentAt: last?.sentAt ?? 0,
    };
    looks.set(uid, look);
    // Runs are started a few at a time, since each task has its own cost.
    const canStart = work.due.length > 0 && room >= Math.min(maxConcurrentRuns, work.due.length);
    const hasWork = canStart || work.ended.length > 0 || work.superseded.length > 0;
    if (hasWork || retryAt <= now.getTime()) return 'due';
    const wanted = statusOf(policy, census, now);
    if (isDeepStrictEqual(asJson(wanted), status)) return 'settled';
    const { volumes, untested } = status;
    const isRecount =
      census.untested > 0 && isDeepStrictEqual(asJson({ ...wanted, volumes, untested }), status);
    if (!isRecount || now.getTime() >= look.sentAt + RECOUNT_MS) return 'due';
    look.againAt = Math.min(look.againAt, look.sentAt + RECOUNT_MS);
    return 'settled';
  }

  return {
    restorePolicies: {
      state,
      settledUntil: ({ metadata }) => looks.get(metadata.uid)?.againAt ?? Number.POSITIVE_INFINITY,
      facts({ metadata }): { policy: PolicyFacts } {
        const look = looks.get(metadata.uid) as Look;
        look.sentAt = Date.now();
        const { facts, room, offers } = look;
        const { due, ended, superseded } = facts.work;
        const work = {
          due: offer(due, Math.min(room, MAX_PER_TASK), offers),
          ended: ended.slice(0, MAX_PER_TASK),
          superseded: superseded.slice(0, MAX_PER_TASK),
        };
        return { policy: { ...facts, work } };
      },
      changed(_, before, after) {
        if (before && !after) looks.delete(before.metadata.uid);
      },
    },
    policyRuns: wakeAll,
    claimSnapshots: wakeAll,
    deletingClasses: wakeAll,
  };
}

/** The first claims in line, apart from those whose runs seem to be refused. */
function offer(due: Refs, count: number, offers: Map<string, number>): Refs {
  const setbacks = (ref: Refs[number]): number => Math.floor((offers.get(keyOf(ref)) ?? 0) / MAX_OFFERS);
  const chosen = due.toSorted((a, b) => setbacks(a) - setbacks(b)).slice(0, count);
  for (const key of chosen.map(keyOf)) offers.set(key, (offers.get(key) ?? 0) + 1);
  return chosen;
}
