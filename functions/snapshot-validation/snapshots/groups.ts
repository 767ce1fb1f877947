// A policy takes the claims of one pod at one instant, where their driver has a VolumeGroupSnapshotClass.
// https://github.com/kubernetes-csi/external-snapshotter#volume-group-snapshot-support

import * as z from 'zod';
import { shorten } from '../../../shared/base/shorten.ts';
import { hasCode } from '../../../shared/http/errors.ts';
import { type Kube, sameObject } from '../../../shared/kube/client.ts';
import {
  type Metadata,
  type OwnerReference,
  type Ref,
  Stored,
  shape,
  typeOf,
} from '../../../shared/objects/object.ts';
import { resource } from '../../../shared/objects/resources.ts';
import { Claim, Snapshot } from '../../../shared/objects/storage.ts';
import { createOrFind } from '../../../shared/workloads/children.ts';
import { derivedName } from '../names.ts';
import type { SnapshotSource } from '../planner.ts';
import { claimLabel, claimUidsIn, POLICY_LABEL, TAKEN_BY_LABEL, takenForPolicy } from '../policy-labels.ts';
import type { Run } from '../run-schema.ts';
import type { Visit } from '../step.ts';
import { defaultOrFirst, SnapshotClass } from './classes.ts';
import { MAX_ERROR_LENGTH, pinAll } from './existing.ts';
import { isPastPatience, readSource, type Taking, takenSnapshots } from './taken.ts';

const API = 'groupsnapshot.storage.k8s.io/v1';
const DEFAULT_GROUP_CLASS_KEY = 'groupsnapshot.storage.kubernetes.io/is-default-class';

export const Group = shape(
  resource(API, 'VolumeGroupSnapshot', 'volumegroupsnapshots'),
  Stored.extend({
    status: z
      .object({
        readyToUse: z.boolean(),
        boundVolumeGroupSnapshotContentName: z.string(),
        error: z.object({ message: z.string().optional() }),
      })
      .partial()
      .default({}),
  }),
);
type Group = z.infer<typeof Group.schema>;

export const GroupClass = shape(
  resource(API, 'VolumeGroupSnapshotClass', 'volumegroupsnapshotclasses', 'cluster'),
  SnapshotClass.schema,
);

export function groupName(runUid: string): string {
  return derivedName('stowage-group', [runUid]);
}

/** The snapshot controller makes a group the owner of its members, though not their controller. */
export function groupOf({ metadata }: Stored): OwnerReference | undefined {
  return metadata.ownerReferences?.find(({ kind }) => kind === Group.kind);
}

export function mayTakeGroup({ metadata, spec: { volumes } }: Run): boolean {
  return Boolean(metadata.labels?.[POLICY_LABEL] && volumes?.takeSnapshot && volumes.claims.length > 1);
}

/** A group selects claims only by label, and a StatefulSet's have none that tells its replicas apart. */
function memberLabel(run: Metadata): string {
  return `group.stowage.dev/${run.uid}`;
}

function refOf(run: Metadata): Ref {
  return { namespace: run.namespace, name: groupName(run.uid) };
}

/** Takes the claims one by one if there can be no group, or if it fails. */
export function groupedSnapshots(taking: Taking): SnapshotSource {
  const singly = takenSnapshots(taking);
  return {
    async find(visit, claims, waitingSince) {
      const { kube, run } = visit;
      const group = run.status.phase
        ? await kube.get(Group, refOf(run.metadata))
        : await startGroup(visit, claims, taking);
      if (!isTakenBy(group, run.metadata)) return singly.find(visit, claims, waitingSince);
      const members = await adoptMembers(kube, group, run.metadata, claims);
      if (members) return pinAll(visit, claims, members);

      const failure = failureOf(group);
      const title = `the group ${group.metadata.name}`;
      if (!failure || !isPastPatience(group, waitingSince))
        return { snapshots: [], obstacles: [`${title} is not ready${failure ? ` (${failure})` : ''}`] };
      const found = await singly.find(visit, claims, waitingSince);
      const passedOver = `${title} failed (${failure}), so its claims are taken one by one`;
      return { ...found, obstacles: [...found.obstacles, passedOver] };
    },
  };
}

function isTakenBy(group: Group | undefined, run: Metadata): group is Group {
  return group?.metadata.labels?.[TAKEN_BY_LABEL] === run.uid;
}

function failureOf({ status: { error, boundVolumeGroupSnapshotContentName } }: Group): string | undefined {
  if (error) return shorten(error.message ?? 'no reason given', MAX_ERROR_LENGTH);
  return boundVolumeGroupSnapshotContentName ? undefined : 'no snapshot controller has taken it up';
}

async function startGroup(
  { kube, cached, run: { metadata: run } }: Visit,
  names: string[],
  taking: Taking,
): Promise<Group | undefined> {
  // A named VolumeSnapshotClass has parameters that the user wants, so only its namesake may stand in for it.
  const classes = (await cached.list(GroupClass)).filter(
    ({ metadata: { name }, deletionPolicy }) =>
      deletionPolicy === 'Delete' && name === (taking.class ?? name),
  );
  if (classes.length === 0) return undefined;
  const sources = await Promise.all(names.map((name) => readSource(kube, run.namespace, name)));
  const usable = classes.filter((each) => sources.every(({ driver }) => driver === each.driver));
  const chosen = defaultOrFirst(usable, DEFAULT_GROUP_CLASS_KEY);
  if (!chosen || (await hasStuckGroup(kube, run))) return undefined;

  const labels = { [memberLabel(run)]: '' };
  try {
    // Under its resourceVersion, or a stalled worker's label could come after the run had taken it off.
    for (const { claim } of sources) await kube.patch(Claim, claim.metadata, { metadata: { labels } });
    return await createOrFind(kube, Group, {
      ...typeOf(Group),
      metadata: { ...refOf(run), labels: takenForPolicy(run) },
      spec: {
        volumeGroupSnapshotClassName: chosen.metadata.name,
        source: { selector: { matchLabels: labels } },
      },
    });
  } catch (error) {
    // A quota or a webhook that refuses groups may well allow single snapshots.
    if (hasCode(error, 400, 403, 422)) return undefined;
    throw error;
  }
}

/** A driver that can neither finish a group nor delete it must not be given another at each turn. */
async function hasStuckGroup(kube: Kube, { namespace, uid, labels = {} }: Metadata): Promise<boolean> {
  const ofClaims = Object.fromEntries(claimUidsIn(labels).map((each) => [claimLabel(each), true as const]));
  const selection = { namespace, labels: ofClaims };
  const earlier = (await kube.list(Group, selection)).filter(
    ({ metadata }) => metadata.name !== groupName(uid),
  );
  const adopted = earlier.length > 0 ? await kube.list(Snapshot, selection) : [];
  return earlier.some((group) => isStuck(group, adopted));
}

/** A driver may hang without an error. And a group expires only through its members, so one that gave none stays. */
export function isStuck(group: Group, adopted: Snapshot[]): boolean {
  const { metadata, status } = group;
  return metadata.deletionTimestamp
    ? !status.readyToUse || failureOf(group) !== undefined
    : !adopted.some((member) => groupOf(member)?.uid === metadata.uid);
}

/** Once all are ready, labels them as the policy's, and gives them in the order of their claims. */
async function adoptMembers(
  kube: Kube,
  { metadata: group }: Group,
  run: Metadata,
  claims: string[],
): Promise<Snapshot[] | undefined> {
  const ready = (await kube.list(Snapshot, { namespace: run.namespace })).filter(
    (snapshot) => groupOf(snapshot)?.uid === group.uid && snapshot.status.readyToUse,
  );
  const members = claims.flatMap(
    (claim) => ready.find(({ spec }) => spec.source.persistentVolumeClaimName === claim) ?? [],
  );
  if (members.length < claims.length) return undefined;
  for (const { metadata } of members.filter(({ metadata }) => !metadata.labels?.[TAKEN_BY_LABEL]))
    await kube.patch(Snapshot, sameObject(metadata), { metadata: { labels: takenForPolicy(run) } });
  return members;
}

/** At a run's end: takes its label off the claims, and deletes a group that came to nothing, which would never expire. */
export async function releaseGroup(kube: Kube, run: Run): Promise<void> {
  if (!mayTakeGroup(run)) return;
  const { metadata, spec, status } = run;
  const label = memberLabel(metadata);
  for (const claim of await kube.list(Claim, { namespace: metadata.namespace, labels: { [label]: true } }))
    await kube.patch(Claim, sameObject(claim.metadata), { metadata: { labels: { [label]: null } } });

  if (status.snapshots?.some(({ group }) => group === groupName(metadata.uid))) return;
  const group = await kube.get(Group, refOf(metadata));
  if (!isTakenBy(group, metadata) || group.metadata.deletionTimestamp) return;
  const members = await adoptMembers(kube, group, metadata, spec.volumes?.claims ?? []);
  // The group's own word counts too, so that a list that came back short deletes nothing.
  if (!members && !group.status.readyToUse) await kube.delete(Group, group.metadata);
}
