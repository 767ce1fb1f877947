import * as z from 'zod';
import { allInOrder } from '../../shared/base/in-order.ts';
import { parseJson } from '../../shared/base/json.ts';
import { poll } from '../../shared/base/poll.ts';
import { HOME_NAMESPACE } from '../../shared/contract/home.ts';
import type { Cluster } from '../../shared/fleet/cluster.ts';
import { hasCode, ignoring } from '../../shared/http/errors.ts';
import { Kube, sameObject } from '../../shared/kube/client.ts';
import { ConfigMapData } from '../../shared/objects/config-map.ts';
import { describe, type Ref, type Stored, typeOf } from '../../shared/objects/object.ts';
import { Task } from '../../shared/queue/task.ts';
import { CONTROLS, type Controls, pauseKeys, type Scope } from '../../shared/worker/controls.ts';
import { isAlive, readBeats } from '../forwarder/heartbeat.ts';

const CONFIRM_MS = 5000;

const PauseNote = z.object({
  object: Task.shape.object.optional(),
  reason: z.string().optional(),
  since: z.string().optional(),
});

export interface Pause extends Scope {
  reason?: string | undefined;
  since?: string | undefined;
}

export function pauseNote({ object }: Scope, reason: string | undefined): string {
  return JSON.stringify({ object, reason, since: new Date().toISOString() });
}

/** The key alone makes a pause, so one written by hand counts too, with its value as the reason. */
export function pausesIn(controls: Controls): Pause[] {
  return pauseKeys(controls).map((key) => {
    const [, name] = key.split('.');
    const text = controls[key] ?? '';
    return {
      function: name === 'all' ? undefined : name,
      ...(parseJson(PauseNote, text) ?? { reason: text }),
    };
  });
}

export function describeScope({ function: name, object }: Scope): string {
  if (!object) return name ?? 'all functions';
  return describe(object.kind, object) + (name ? ` for ${name}` : '');
}

export function operatorOf({ transport }: Cluster): Kube {
  return new Kube(transport, { fieldManager: 'stowage-operator' });
}

/** Creates it if need be, but never the namespace. */
export async function ensureConfigMap(kube: Kube, ref: Required<Ref>): Promise<Stored> {
  const existing = await kube.get(ConfigMapData, ref);
  const found =
    existing ??
    (await kube.create(ConfigMapData, { ...typeOf(ConfigMapData), metadata: ref }).catch(ignoring(409)));
  return found ?? ensureConfigMap(kube, ref);
}

/** Sets these controls, or with `null` removes them, and leaves all others as they are. */
export async function steer(kube: Kube, data: Record<string, string | null>): Promise<void> {
  try {
    const { metadata } = await ensureConfigMap(kube, CONTROLS);
    await kube.patch(ConfigMapData, sameObject(metadata), { data });
  } catch (error) {
    if (hasCode(error, 404))
      throw new Error(
        `there is no namespace ${HOME_NAMESPACE} to keep this in; create it, or apply stowage install`,
      );
    if (hasCode(error, 403))
      throw new Error(
        `these credentials may not edit ConfigMaps in ${HOME_NAMESPACE}; use a kubeconfig that may`,
      );
    throw error;
  }
}

/** Waits for the heartbeats to show that the present controls are in force. Gives the reason if they don't. */
export async function unconfirmed(kube: Kube): Promise<string | undefined> {
  let why: string | undefined = 'no forwarder has confirmed it; see stowage doctor';
  const ask = async (): Promise<boolean> => {
    const [stored, beats] = await allInOrder([kube.get(ConfigMapData, CONTROLS), readBeats(kube)]);
    const alive = [...beats.values()].filter((beat) => isAlive(beat));
    if (alive.length === 0) why = 'no forwarder is running; one that starts will obey it';
    else if (alive.every(({ controls }) => controls === stored?.metadata.resourceVersion)) why = undefined;
    else return false;
    return true;
  };
  await poll('the forwarder', ask, CONFIRM_MS).catch(() => {});
  return why;
}
