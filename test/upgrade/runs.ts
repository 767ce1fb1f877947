import { runs, strategies } from '../../functions/snapshot-validation/names.ts';
import { newRun } from '../../functions/snapshot-validation/new-run.ts';
import { strategyFor } from '../../infra/sandbox/tour/snapshot-validation.ts';
import { admissionPolicy } from '../../shared/objects/admission.ts';
import { hook, script } from '../node/restore/web.ts';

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
