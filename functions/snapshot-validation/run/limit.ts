// The limit on runs that hold a copy. They are listed in one ConfigMap, which is changed only under its
// resourceVersion, so of any number of workers that find a place free, one gets it.

import * as z from 'zod';
import { Problem } from '../../../shared/base/errors.ts';
import { parseJson } from '../../../shared/base/json.ts';
import { HOME_NAMESPACE } from '../../../shared/contract/home.ts';
import type { Reader } from '../../../shared/kube/reader.ts';
import { ConfigMapData } from '../../../shared/objects/config-map.ts';
import { keyOf } from '../../../shared/objects/object.ts';
import { NAME } from '../names.ts';
import { readRecord } from '../proof/read-record.ts';
import { type PinnedSnapshot, Run } from '../run-schema.ts';
import { isOver, type Progress, type Visit, waitFor } from '../step.ts';
import { Quota } from './quota.ts';

export const HOLDER_LIST = { namespace: HOME_NAMESPACE, name: `${NAME}-running` };
export const AT_LIMIT = 'QueuedAtLimit';
/** Each of two runs at once could take half of what a quota has left, so under a quota they take turns. */
export const BEHIND_NEIGHBOUR = 'QueuedForQuota';

const Holders = z.array(z.object({ namespace: z.string(), name: z.string(), uid: z.string() }));
type Holders = z.infer<typeof Holders>;

/** Takes a place for the run, or gives the wait for one. A place is free again once its run is over. */
export async function takePlace(visit: Visit, snapshots: PinnedSnapshot[]): Promise<Progress | undefined> {
  const { kube, cached, run, settings, facts } = visit;
  const { namespace = '', name, uid } = run.metadata;
  const wait = async (reason: string, message: string): Promise<Progress> => {
    const provenAt = run.status.provenAt ?? (await oldestProof(kube, namespace, snapshots));
    return waitFor(reason, message, { provenAt, snapshots, deadline: null });
  };
  const atLimit = `maxConcurrentRuns is ${settings.maxConcurrentRuns}, and so many other runs hold a copy; see kubectl get validationruns -A`;
  // If that is out of date, the forwarder sees a queued run beside a free place, and sends it again.
  if (facts?.isAtLimit) return wait(AT_LIMIT, atLimit);

  const [list, quotas] = await Promise.all([
    kube.get(ConfigMapData, HOLDER_LIST),
    cached.list(Quota, { namespace }),
  ]);
  if (!list)
    throw new Problem(
      'NotInstalled',
      `the ConfigMap ${keyOf(HOLDER_LIST)} is missing`,
      'apply stowage install again',
    );
  let holders = holdersIn(list);
  if (holders.some((holder) => holder.uid === uid)) return undefined;

  const queueBehind = (all: Holders): [reason: string, message: string] | undefined => {
    const neighbour = quotas.length > 0 && all.find((holder) => holder.namespace === namespace);
    if (neighbour)
      return [BEHIND_NEIGHBOUR, `the namespace has a quota, and the run ${neighbour.name} holds a copy`];
    return all.length < settings.maxConcurrentRuns ? undefined : [AT_LIMIT, atLimit];
  };
  // The earliest is the likeliest to have ended, and one that has is enough.
  for (const holder of [...holders]) {
    if (!queueBehind(holders)) break;
    if (await hasEnded(kube, holder)) holders = holders.filter((other) => other !== holder);
  }
  const queue = queueBehind(holders);
  if (queue) return wait(...queue);
  await kube.patch(ConfigMapData, list.metadata, {
    data: { runs: JSON.stringify([...holders, { namespace, name, uid }]) },
  });
  return undefined;
}

/** The runs that have taken a place, and may since have ended. */
export async function holdersOf(reader: Reader): Promise<Holders> {
  return holdersIn(await reader.get(ConfigMapData, HOLDER_LIST));
}

function holdersIn(list: { data: Record<string, string> } | undefined): Holders {
  return parseJson(Holders, list?.data.runs ?? '') ?? [];
}

async function hasEnded(reader: Reader, holder: Holders[number]): Promise<boolean> {
  const run = await reader.get(Run, holder);
  return run?.metadata.uid !== holder.uid || isOver(run.status);
}

async function oldestProof(reader: Reader, namespace: string, snapshots: PinnedSnapshot[]): Promise<string> {
  const times = await Promise.all(
    snapshots.map(async ({ claim, claimUid, volumeUid }) => {
      const record =
        claimUid && volumeUid
          ? await readRecord(reader, { namespace, claim, claimUid, volumeUid })
          : undefined;
      return record?.status.newestProven?.takenAt ?? '';
    }),
  );
  return times.sort()[0] ?? '';
}

/** What choosing the next runs needs of one. */
export interface InLine {
  namespace: string | undefined;
  reason: string | undefined;
  /** Empty if a volume of the run has never been proven. */
  provenAt: string;
  created: string;
}

/** Volumes that never pass always have the oldest proof, and their ever new runs must not keep the rest out. */
const OVERTAKING_MS = 3_600_000;

/** The queued runs that could take a place now: of those made within an hour of the first, oldest proof first. */
export function nextInLine<T extends InLine>(
  queued: T[],
  holderNamespaces: (string | undefined)[],
  limit: number,
): T[] {
  const busy = [...holderNamespaces];
  const next: T[] = [];
  if (busy.length >= limit) return next;
  const first = queued.reduce((time, { created }) => Math.min(time, Date.parse(created)), Infinity);
  const roundOf = ({ created }: InLine): number => Math.floor((Date.parse(created) - first) / OVERTAKING_MS);
  for (const run of queued.toSorted(
    (a, b) =>
      roundOf(a) - roundOf(b) || a.provenAt.localeCompare(b.provenAt) || a.created.localeCompare(b.created),
  )) {
    if (run.reason === BEHIND_NEIGHBOUR && busy.includes(run.namespace)) continue;
    next.push(run);
    if (busy.push(run.namespace) >= limit) break;
  }
  return next;
}
