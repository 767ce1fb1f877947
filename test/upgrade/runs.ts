import { expect, vi } from 'vitest';
import { RUN_LABEL, runs, strategies } from '../../functions/snapshot-validation/names.ts';
import { newRun } from '../../functions/snapshot-validation/new-run.ts';
import { strategyFor } from '../../infra/sandbox/tour/snapshot-validation.ts';
import { admissionPolicy } from '../../shared/objects/admission.ts';
import { pods } from '../../shared/objects/resources.ts';
import { PATIENCE_MS } from '../node/harness/objects.ts';
import { hook, script } from '../node/restore/web.ts';

export const until = (check) => vi.waitFor(check, { timeout: PATIENCE_MS, interval: 100 });

export const HELD_IN = 'example.com/held-in';

/** Refuses the write that would move a run on from the phase in its label, as if its worker had died just before. */
export const HOLDING_POLICY = admissionPolicy('test-holds-runs', {
  resources: [{ ...runs, subresource: 'status' }],
  when: `oldObject.?status.?phase.orValue('') == oldObject.metadata.?labels[?'${HELD_IN}'].orValue('none')`,
  validations: [{ expression: 'object.status.phase == oldObject.status.phase', message: 'held by the test' }],
});

/** Starts a run of a strategy of its own, both called `name`. Each hook ends by fetching the file from the copy. */
export async function startRun(ns, name, { of = 'web', heldIn, hooks = [], first = 'true', spec = {} }) {
  const fetch = `printf "GET /file HTTP/1.0\\r\\n\\r\\n" | nc -w 1 ${name}-${of} 8080 | grep precious`;
  const job = hook([script('check', `${first}; until ${fetch}; do sleep 0.2; done`)]).hooks.validation;
  const strategy = strategyFor(
    ns.name,
    of,
    {},
    {
      kustomization: { namePrefix: `${name}-`, commonLabels: { app: name } },
      additionalResources: [{ kind: 'Service', name: of }],
      hooks: Object.fromEntries([...hooks, 'validation'].map((each) => [each, job])),
    },
  );
  await ns.apply({ ...strategy, metadata: { name } });
  const run = newRun((await ns.get(strategies, name)).metadata, name, spec);
  run.metadata.labels[HELD_IN] = heldIn;
  await ns.apply(run);
}

export async function copyOf(ns, run, resource) {
  const { metadata } = await ns.get(runs, run);
  return ns.list(resource, `${RUN_LABEL}=${metadata.uid}`);
}

/** As a run's `first`, this keeps its check going until `letCheckEnd`. */
export const WAIT = 'until [ -e /tmp/go ]; do sleep 0.2; done';

export async function letCheckEnd(ns, run) {
  const hasNoClaim = ({ spec }) => !spec.volumes?.some((each) => each.persistentVolumeClaim);
  const checkPod = async () => (await copyOf(ns, run, pods)).find(hasNoClaim);
  await until(async () => expect((await checkPod())?.status.phase).toBe('Running'));
  await ns.exec((await checkPod()).metadata.name, 'touch /tmp/go');
}
