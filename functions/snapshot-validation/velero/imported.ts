// Velero deletes its VolumeSnapshots, so a run makes one of its own, on a second content for the same handle.
// That content is always Retain: with Delete, removing it would destroy the backup.

import * as z from 'zod';
import { digest } from '../../../shared/base/digest.ts';
import { Problem } from '../../../shared/base/errors.ts';
import { ignoring } from '../../../shared/http/errors.ts';
import { type Kube, sameObject } from '../../../shared/kube/client.ts';
import type { Reader } from '../../../shared/kube/reader.ts';
import { Stored, shape, typeOf } from '../../../shared/objects/object.ts';
import { isControlledBy } from '../../../shared/objects/owners.ts';
import { snapshotContents } from '../../../shared/objects/resources.ts';
import { Snapshot } from '../../../shared/objects/storage.ts';
import { createOrFind } from '../../../shared/workloads/children.ts';
import { RUN_LABEL } from '../names.ts';
import { type Owner, ownedMetadata, ownedObject } from '../ownership.ts';
import { Run } from '../run-schema.ts';
import { defaultOrFirst, SnapshotClass } from '../snapshots/classes.ts';
import { takenName } from '../snapshots/taken.ts';
import { isOver } from '../step.ts';
import type { BackedUp } from './entries.ts';

/** A content can have no owner in a namespace, so this names its run. */
const RUN_ANNOTATION = `${RUN_LABEL}-name`;
/** On the VolumeSnapshotClass that Velero is to use for a driver. */
const PREFERRED_CLASS_LABEL = 'velero.io/csi-volumesnapshot-class';

const Content = shape(
  snapshotContents,
  Stored.extend({
    spec: z.object({
      deletionPolicy: z.string(),
      source: z.object({ snapshotHandle: z.string().optional() }),
      volumeSnapshotRef: z.object({ namespace: z.string(), name: z.string(), uid: z.string() }).partial(),
    }),
  }),
);
type Content = z.infer<typeof Content.schema>;

function contentName({ uid }: Owner, claim: string): string {
  return `stowage-${uid}-${digest(claim)}`;
}

/** Gives the run's VolumeSnapshot for this handle, and whether it can be restored from yet. */
export async function importSnapshot(
  { kube, cached }: { kube: Kube; cached: Reader },
  run: Owner,
  claim: string,
  { handle, driver }: BackedUp,
  volumeMode: string | undefined,
): Promise<{ snapshot: Snapshot; isReady: boolean }> {
  const ref = { namespace: run.namespace, name: takenName(run, claim) };
  const name = contentName(run, claim);
  const content =
    (await kube.get(Content, { name })) ??
    (await createOrFind(kube, Content, {
      ...typeOf(Content),
      metadata: {
        name,
        labels: ownedMetadata(run, name).labels,
        annotations: { [RUN_ANNOTATION]: run.name },
      },
      spec: {
        deletionPolicy: 'Retain',
        driver,
        source: { snapshotHandle: handle },
        sourceVolumeMode: volumeMode,
        volumeSnapshotClassName: await classFor(cached, driver),
        volumeSnapshotRef: { ...typeOf(Snapshot), ...ref },
      },
    }));
  if (!isRetainedFor(content, run.uid) || content.spec.source.snapshotHandle !== handle)
    throw new Problem('NameTaken', `the ${Content.kind} ${name} is not as this run made it`, 'test it again');

  const spec = { source: { volumeSnapshotContentName: name } };
  const snapshot =
    (await kube.get(Snapshot, ref)) ??
    (await createOrFind(kube, Snapshot, ownedObject(run, Snapshot, ref.name, { spec })));
  const { readyToUse, boundVolumeSnapshotContentName: boundTo = name } = snapshot.status;
  // The namespace's users can put any snapshot under our name, but only the content says which is bound to the handle.
  const { uid: boundUid } = content.spec.volumeSnapshotRef;
  if (boundTo !== name || (boundUid && boundUid !== snapshot.metadata.uid))
    throw new Problem('NameTaken', `the snapshot ${ref.name} is not this run's`, 'test it again');
  return { snapshot, isReady: Boolean(readyToUse && boundUid && !snapshot.metadata.deletionTimestamp) };
}

/** Some drivers find their credentials through the class. This is the order in which Velero chooses one. */
async function classFor(reader: Reader, driver: string): Promise<string | undefined> {
  const classes = (await reader.list(SnapshotClass)).filter((each) => each.driver === driver);
  const preferred = classes.find(({ metadata }) => metadata.labels?.[PREFERRED_CLASS_LABEL] !== undefined);
  return (preferred ?? defaultOrFirst(classes))?.metadata.name;
}

function isRetainedFor({ metadata, spec }: Content, runUid: string): boolean {
  return metadata.labels?.[RUN_LABEL] === runUid && spec.deletionPolicy === 'Retain';
}

/** Removes a run's snapshots and their contents, unless somebody has got one to say Delete. */
export async function removeImportedSnapshots(
  kube: Kube,
  { metadata: run, spec: { volumes } }: Run,
): Promise<void> {
  const removing = (volumes?.velero ? volumes.claims : []).map(async (claim) => {
    const [content, snapshot] = await Promise.all([
      kube.get(Content, { name: contentName(run, claim) }),
      // Our rights go with the namespace, and the content must still be removed.
      kube.get(Snapshot, { namespace: run.namespace, name: takenName(run, claim) }).catch(ignoring(403)),
    ]);
    if (content && !isRetainedFor(content, run.uid)) return;
    if (snapshot && isControlledBy(snapshot.metadata, run) && !snapshot.metadata.deletionTimestamp)
      await kube.delete(Snapshot, sameObject(snapshot.metadata)).catch(ignoring(403));
    if (content) await removeContent(kube, content);
  });
  await Promise.all(removing);
}

/** Under its resourceVersion, so that it is still Retain as it goes. */
async function removeContent(kube: Kube, { metadata }: Content): Promise<void> {
  if (!metadata.deletionTimestamp) await kube.delete(Content, metadata);
}

/** Removes contents that a stalled worker made after their run's end, or whose run was deleted without its finalizer. */
export async function removeOrphanedContents(kube: Kube): Promise<void> {
  const removing = (await kube.list(Content, { labels: { [RUN_LABEL]: true } })).map(async (content) => {
    const { labels, annotations } = content.metadata;
    const [uid = '', name] = [labels?.[RUN_LABEL], annotations?.[RUN_ANNOTATION]];
    if (!name || !isRetainedFor(content, uid)) return;
    const run = await kube.get(Run, { namespace: content.spec.volumeSnapshotRef.namespace, name });
    if (run?.metadata.uid !== uid || isOver(run.status)) await removeContent(kube, content);
  });
  await Promise.all(removing);
}
