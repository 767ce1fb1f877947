import { messageOf } from '../../../shared/base/errors.ts';
import { sameObject } from '../../../shared/kube/client.ts';
import { classOf, SELECTED_NODE_KEY, selectedNodeOf } from '../../../shared/objects/claims.ts';
import { timestamp } from '../../../shared/objects/conditions.ts';
import { controllerOf } from '../../../shared/objects/owners.ts';
import { jobs } from '../../../shared/objects/resources.ts';
import { bindsLate } from '../../../shared/objects/storage-classes.ts';
import { mishapOf } from './annotations.ts';
import { type Claim, claims, type Pod, pods, storageClasses } from './shapes.ts';
import type { Role, Scene } from './stage.ts';
import { simulatedReport } from './volume-check.ts';

export interface PodResult {
  exitCode: number;
  /** Becomes the containers' termination message. */
  message?: string | undefined;
}

export type RunPod = (pod: Pod) => PodResult | undefined | Promise<PodResult | undefined>;

const NODE = 'sandbox';
const SUCCESS: PodResult = { exitCode: 0 };
/** The kubelet's limit. */
const MAX_MESSAGE_LENGTH = 4096;

/** Pods get no `nodeName`, so that deleting one is immediate. */
export function podRunner(runPod: RunPod | undefined): Role<Pod> {
  /** By UID; `undefined` while the program runs. */
  const results = new Map<string, PodResult | undefined>();

  function resultOf(pod: Pod, scene: Scene): PodResult | undefined {
    const { uid } = pod.metadata;
    const mishap = mishapOf(pod.metadata);
    if (mishap) return mishap.failure ? { exitCode: 1, message: mishap.failure } : undefined;
    if (!runPod) return { ...SUCCESS, message: simulatedReport(pod) };
    if (!results.has(uid)) {
      results.set(uid, undefined);
      void Promise.resolve(pod)
        .then(runPod)
        .catch((error) => ({ exitCode: 1, message: messageOf(error) }))
        .then((result = SUCCESS) => {
          results.set(uid, result);
          scene.playAgain();
        });
    }
    return results.get(uid);
  }

  return async (pod, scene) => {
    const { metadata, status: before } = pod;
    if (before.phase === 'Succeeded' || before.phase === 'Failed') return;
    if (metadata.deletionTimestamp) {
      // A Job may hold its pod, and with it a namespace that is being deleted, until the pod has ended.
      if (controllerOf(metadata)?.kind === jobs.kind)
        await scene.kube.patch(pods, metadata, { status: { phase: 'Failed' } }, { subresource: 'status' });
      return;
    }
    if (before.phase === 'Pending' && !(await schedule(pod, scene))) return;
    const status = statusOf(pod, resultOf(pod, scene));
    if (status.phase !== before.phase || status.message !== (before.message ?? null))
      await scene.kube.patch(pods, metadata, { status }, { subresource: 'status' });
  };
}

/** Chooses a node for the pod's late-binding claims. True once all of its claims are bound. */
async function schedule({ metadata, spec }: Pod, scene: Scene): Promise<boolean> {
  const late: Claim[] = [];
  for (const { persistentVolumeClaim } of spec.volumes ?? []) {
    if (!persistentVolumeClaim) continue;
    const claim = await scene.get(claims, {
      namespace: metadata.namespace,
      name: persistentVolumeClaim.claimName,
    });
    if (!claim || claim.metadata.deletionTimestamp) return false;
    if (claim.status.phase === 'Bound') continue;
    const name = classOf(claim);
    const storageClass = name ? await scene.get(storageClasses, { name }) : undefined;
    if (!storageClass || !bindsLate(storageClass)) return false;
    late.push(claim);
  }
  const annotations = { [SELECTED_NODE_KEY]: NODE };
  for (const claim of late)
    if (!selectedNodeOf(claim))
      await scene.kube.patch(claims, sameObject(claim.metadata), { metadata: { annotations } });
  return late.length === 0;
}

/** The phase and the message tell any two of these apart. */
function statusOf(
  { metadata, spec, status }: Pod,
  result: PodResult | undefined,
): { phase: string; message: string | null; [field: string]: unknown } {
  const now = timestamp(new Date());
  const startedAt = status.startTime ?? now;
  const failed = result !== undefined && result.exitCode !== 0;
  const finished = result !== undefined && controllerOf(metadata)?.kind === jobs.kind;
  const ready = result !== undefined && !failed && !finished;
  const terminated = {
    exitCode: result?.exitCode,
    reason: failed ? 'Error' : 'Completed',
    message: result?.message?.slice(-MAX_MESSAGE_LENGTH),
    startedAt,
    finishedAt: now,
  };
  const unfinished = failed
    ? { state: { waiting: { reason: 'CrashLoopBackOff' } }, lastState: { terminated }, restartCount: 1 }
    : { state: { running: { startedAt } } };
  const container = finished ? { state: { terminated } } : unfinished;
  const holds = { PodScheduled: true, Initialized: true, ContainersReady: ready, Ready: ready };
  const ending = failed ? 'Failed' : 'Succeeded';
  const exit = failed ? `exited with code ${result.exitCode}` : null;
  return {
    phase: finished ? ending : 'Running',
    message: result ? exit : 'has no result yet',
    startTime: startedAt,
    conditions: Object.entries(holds).map(([type, value]) => ({
      type,
      status: value ? 'True' : 'False',
      lastTransitionTime: now,
    })),
    containerStatuses: spec.containers.map(({ name, image }) => ({
      name,
      image,
      imageID: '',
      ready,
      restartCount: 0,
      ...container,
    })),
  };
}
