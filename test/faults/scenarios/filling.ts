import { dataSources, dataVolumes } from '../../../functions/data-volume/names.ts';
import { findCondition } from '../../../shared/objects/conditions.ts';
import { mergePatch } from '../../../shared/objects/merge-patch.ts';
import { typeOf } from '../../../shared/objects/object.ts';
import { claims, jobs, snapshots } from '../../../shared/objects/resources.ts';
import { SERVER } from '../harness/data.ts';
import { IMPORTER } from '../harness/invariants.ts';
import { creates, deletion, disk, GIB, reports } from './data-volume.ts';
import { addData, snapshotOf } from './volume-checks.ts';

const served = (behaviour) => ({ metadata: { annotations: { [SERVER]: behaviour } } });
const isFilled = (user) => reports('Succeeded')(user) && user.all(jobs).length === 0;

const importing = (behaviour, reached) => ({
  name: 'create',
  creates,
  act: ({ apply }) =>
    apply(
      mergePatch(
        disk(IMPORTER, { source: { http: { url: 'http://images.example/os.qcow2' } }, storage: GIB }),
        served(behaviour),
      ),
    ),
  reached,
});

const imported = { name: 'import', steps: [importing('works', isFilled), deletion(0)] };

const retried = {
  name: 'import retried',
  // A slow clock only lengthens the pause before the second try.
  spared: /^clock-behind/,
  steps: [importing('first try fails', isFilled)],
};

const repaired = {
  name: 'bad image',
  // A handler that reads the Job before its deletion, and its pod after, counts the new try as a restart.
  incidental: /restartCount|pod\.restarts/,
  steps: [
    importing('bad image', reports('ImportFailed')),
    {
      name: 'try again',
      async act({ patch, until, find, all, remove }) {
        const [failed] = all(jobs);
        await patch(dataVolumes, 'disk', served('works'));
        await until('the server', () => find(dataVolumes, 'disk').metadata.annotations[SERVER] === 'works');
        if (failed) await remove(jobs, failed.metadata.name);
      },
      reached: isFilled,
    },
  ],
};

/** `sourceIn(namespace)` is the spec's part that names the source, which is of this kind. */
const cloneFromAfar = (name, { kind }, addSource, sourceIn) => ({
  name,
  outlivesNamespace: /-golden(\/(?!stowage-clone-)|$)/,
  steps: [
    {
      name: 'add the source',
      setsUp: true,
      act: async ({ neighbour }) => addSource(await neighbour()),
      reached: ({ all }) =>
        all(dataSources).every(({ status }) => findCondition(status?.conditions, 'Ready')?.status === 'True'),
    },
    {
      name: 'create',
      creates,
      act: ({ apply, name }) =>
        apply(disk(`${kind} ${name}-golden/base`, { ...sourceIn(`${name}-golden`), storage: {} })),
      reached: (user) => isFilled(user) && user.all(claims).length === 2,
    },
    deletion(1),
  ],
});

const ofClaim = cloneFromAfar(
  'claim from afar',
  claims,
  (golden) => addData(golden, ['base']),
  (namespace) => ({ source: { pvc: { namespace, name: 'base' } } }),
);

const ofDataSource = cloneFromAfar(
  'DataSource from afar',
  snapshots,
  async (golden) => {
    await addData(golden, ['base'], snapshotOf('base', 'base'));
    const source = { snapshot: { namespace: golden.name, name: 'base' } };
    await golden.apply({ ...typeOf(dataSources), metadata: { name: 'os' }, spec: { source } });
  },
  (namespace) => ({ sourceRef: { kind: dataSources.kind, namespace, name: 'os' } }),
);

export const fillingScenarios = [imported, retried, repaired, ofClaim, ofDataSource].map((scenario) => ({
  ...scenario,
  function: 'data-volume',
}));
