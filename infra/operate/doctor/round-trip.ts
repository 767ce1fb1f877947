import { randomUUID } from 'node:crypto';
import { allInOrder } from '../../../shared/base/in-order.ts';
import { poll } from '../../../shared/base/poll.ts';
import { HOME_NAMESPACE } from '../../../shared/contract/home.ts';
import { hasCode } from '../../../shared/http/errors.ts';
import type { Kube } from '../../../shared/kube/client.ts';
import { ConfigMapData } from '../../../shared/objects/config-map.ts';
import { PROBE_KEY, PROBE_REPLIES, readControls } from '../../../shared/worker/controls.ts';
import { type Beat, isAlive } from '../../forwarder/heartbeat.ts';
import { ensureConfigMap, steer } from '../steering.ts';
import { type Finding, failed, ok, skipped } from './finding.ts';

const START_CURE = `start stowage run or forward for it, or read the log of the one that runs; its heartbeat needs the namespace ${HOME_NAMESPACE}`;

export function checkHeartbeats(beats: Map<string, Beat> | undefined, names: string[]): Finding[] {
  if (!beats) return [skipped('heartbeat', 'these credentials may not read it')];
  const findings = names.flatMap((name) => {
    const beat = beats.get(name);
    if (!beat) return failed('heartbeat', `no forwarder has reported for ${name}`, START_CURE);
    const ending = beat.stopped ? 'was stopped' : 'last reported';
    if (!isAlive(beat))
      return failed('heartbeat', `the forwarder for ${name} ${ending} at ${beat.time}`, START_CURE);
    const cure = 'fix that; the forwarder recovers by itself';
    return beat.problem
      ? failed('heartbeat', `the forwarder for ${name} reports: ${beat.problem}`, cure)
      : [];
  });
  return findings.length > 0
    ? findings
    : [ok('heartbeat', `a forwarder is watching for ${names.join(', ')}`)];
}

/**
 * Changes the controls, and waits until the forwarder has seen it, each function's queue has carried a task, and
 * the function has written back with its own credentials. It touches nothing but our two ConfigMaps.
 */
export async function checkRoundTrip(kube: Kube, names: string[], timeoutMs: number): Promise<Finding[]> {
  if (names.length === 0) return [skipped('round trip', 'no forwarder is known to be running')];
  const token = randomUUID();
  try {
    await ensureConfigMap(kube, PROBE_REPLIES);
  } catch (error) {
    if (!hasCode(error, 403)) throw error;
    return [skipped('round trip', `it needs a kubeconfig that may edit ConfigMaps in ${HOME_NAMESPACE}`)];
  }
  const startedAt = Date.now();
  await steer(kube, { [PROBE_KEY]: token });

  const took = new Map<string, number>();
  const allAnswered = async (): Promise<boolean> => {
    const [replies, controls] = await allInOrder([
      kube.get(ConfigMapData, PROBE_REPLIES),
      readControls(kube),
    ]);
    for (const name of names) {
      // Another doctor's later probe may overwrite ours. Its answer proves the same round trip.
      const answered = [token, controls[PROBE_KEY] ?? token].includes(replies?.data[name] ?? '');
      if (answered && !took.has(name)) took.set(name, Date.now() - startedAt);
    }
    return took.size === names.length || Date.now() > startedAt + timeoutMs;
  };
  await poll('the probes', allAnswered, Number.POSITIVE_INFINITY);
  const cure =
    "read the function's log; on SQS, check that a worker runs and knows the forwarder as a sender";
  return names.map((name) =>
    took.has(name)
      ? ok('round trip', `${name} answered in ${took.get(name)} ms`)
      : failed('round trip', `${name} did not answer within ${timeoutMs / 1000} s`, cure),
  );
}
