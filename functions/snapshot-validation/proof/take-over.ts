import { isDeepStrictEqual } from 'node:util';
import { Problem } from '../../../shared/base/errors.ts';
import { getNamed, type Reader } from '../../../shared/kube/reader.ts';
import { type Manifest, typeOf } from '../../../shared/objects/object.ts';
import { Snapshot } from '../../../shared/objects/storage.ts';
import { kustomize, reach } from '../copy/kustomize.ts';
import type { PinnedSnapshot, Run, RunStatus } from '../run-schema.ts';
import { Workload } from '../schema.ts';
import { pin } from '../snapshots/pin.ts';
import type { Visit } from '../step.ts';
import { Strategy, type StrategySpec, specOf } from '../strategy-schema.ts';
import type { LiveVolume } from './read-volume.ts';

// The runs of 0.1.0 noted neither which live volume a snapshot was of, nor what was mounted. Both are worked out here.

export function isFromBeforeRecords({ planHash, plan }: RunStatus): boolean {
  return planHash !== undefined && plan === undefined;
}

/** For a run that is still under way, the snapshot itself can be asked. */
export async function withOriginLookedUp(
  reader: Reader,
  namespace: string | undefined,
  pinned: PinnedSnapshot,
): Promise<PinnedSnapshot> {
  if (pinned.claimUid) return pinned;
  const snapshot = await reader.get(Snapshot, { namespace, name: pinned.name });
  const again = snapshot?.metadata.uid === pinned.uid ? await pin(reader, pinned.claim, snapshot) : undefined;
  return again?.claimUid ? { ...pinned, claimUid: again.claimUid, volumeUid: again.volumeUid } : pinned;
}

/** The same volume in the storage system, under a claim that was there when the run began. */
export function withOrigin(snapshot: PinnedSnapshot, live: LiveVolume, { status }: Run): PinnedSnapshot {
  const wasThere = Date.parse(live.claim.createdAt) <= Date.parse(status.kustStarted ?? '');
  const isSame = wasThere && live.source && isDeepStrictEqual(snapshot.sourceVolume, live.source);
  return isSame ? { ...snapshot, claimUid: live.id.claimUid, volumeUid: live.id.volumeUid } : snapshot;
}

/** The snapshots that the run's copy mounted. Once its strategy has been edited, there is no telling. */
export async function mountedBeforeRecords({ kube, run }: Visit): Promise<PinnedSnapshot[]> {
  const { namespace } = run.metadata;
  const { strategy: pinned, snapshots = [] } = run.status;
  const strategy = await getNamed(kube, Strategy, { namespace, name: pinned?.name });
  if (
    !strategy ||
    strategy.metadata.uid !== pinned?.uid ||
    strategy.metadata.generation !== pinned.generation
  )
    return [];
  try {
    const spec = specOf(strategy);
    const workload = await kube.get(Workload, { namespace, name: spec.statefulSet.name });
    const templates = workload ? mountedVolumes(workload, spec) : [];
    const stems = templates.map((template) => `${template}-${spec.statefulSet.name}-`);
    return snapshots
      .filter(({ claim }) => stems.includes(claim.replace(/\d+$/, '')))
      .map((snapshot) => ({ ...snapshot, mounted: true }));
  } catch (error) {
    if (error instanceof Problem) return [];
    throw error;
  }
}

/** The volumes that the patched copy mounts, with nothing newly mounted over a part of them. */
function mountedVolumes(
  { metadata, spec }: Workload,
  { kustomization, additionalResources }: StrategySpec,
): unknown[] {
  const { namespace, name } = metadata;
  const original: Manifest = { ...typeOf(Workload), metadata: { namespace, name }, spec };
  // Patches for the other objects only need something to apply to.
  const others = additionalResources.map(({ kind, name }) => ({
    apiVersion: 'v1',
    kind,
    metadata: { namespace, name },
  }));
  const [copy = original] = kustomize([original, ...others], kustomization);
  const inContainers = (object: Manifest, field: string): Record<string, unknown>[] =>
    ['containers', 'initContainers'].flatMap((list) => reach(object, `spec.template.spec.${list}.${field}`));
  const [before, mounts] = [inContainers(original, 'volumeMounts'), inContainers(copy, 'volumeMounts')];
  const added = mounts.filter((mount) => !before.some((old) => isDeepStrictEqual(old, mount)));
  const showing = mounts.filter(
    ({ name, mountPath }) =>
      !added.some(
        (over) => over.name !== name && `${over.mountPath}/`.startsWith(`${mountPath}/`.replace('//', '/')),
      ),
  );
  return [...showing, ...inContainers(copy, 'volumeDevices')].map(({ name }) => name);
}
