import { PurgeQueueCommand } from '@aws-sdk/client-sqs';
import pLimit from 'p-limit';
import { afterAll, beforeAll, beforeEach, describe, expect, inject, test } from 'vitest';
import { PROVISIONER } from '../../functions/azure-disk/names.ts';
import { dataVolumes } from '../../functions/data-volume/names.ts';
import { Cluster } from '../../functions/db-component/schema.ts';
import { RUN_LABEL, runs } from '../../functions/snapshot-validation/names.ts';
import { records } from '../../functions/snapshot-validation/proof/record.ts';
import { typeOf } from '../../shared/objects/object.ts';
import { claims, pods, snapshots, statefulSets, storageClasses } from '../../shared/objects/resources.ts';
import { startWebServer } from '../node/restore/web.ts';
import { projectPath } from '../support/aws.ts';
import { claim, storageClass } from '../support/objects.ts';
import { database, lifeOf, oldExample, query, startDatabase } from './databases.ts';
import { REGISTRY, startFleet } from './fleet.ts';
import { copyOf, HELD_IN, HOLDING_POLICY, letCheckEnd, startRun, until, WAIT } from './runs.ts';

const release = inject('release');
const ALLOW_CLONE = 'storageclass.kubesphere.io/allow-clone';
const COUNT = 'kubesphere.io/pvc-count';

/** The runs that are under way at the upgrade, by their phase. */
const UNDER_WAY = {
  Pending: { spec: { claimsToSnapshots: { 'data-web-0': 'taken-later' } } },
  Planning: {},
  Restoring: {},
  Starting: {},
  Init: { hooks: ['init'] },
  PreValidation: { hooks: ['preValidation'] },
  Validation: { first: WAIT },
  Marking: {},
  CleaningUp: {},
};

const stops = [];
let fleet, cluster, ns, flags, next, worker, before;

const isBound = ({ status }) => status.phase === 'Bound';
const reaches = (resource, name, phase) =>
  ns.waitFor(resource, name, ({ status }) => status?.phase === phase);
const counts = (name, count) =>
  cluster.waitFor(storageClasses, name, ({ metadata }) => metadata.annotations?.[COUNT] === count);
const uidOf = async (resource, name) => (await ns.get(resource, name)).metadata.uid;
const apply = (manifests) => cluster.kubectl(['apply', '--filename=-'], manifests);
const recordOf = async (claim) => (await cluster.list(records)).find(({ spec }) => spec.claim === claim);
const passesIn = ({ days }) =>
  [...days.matchAll(/P(\d*)/g)].reduce((sum, [, count]) => sum + Number(count || 1), 0);
const disksOf = async (name) => {
  const uid = await uidOf(claims, name);
  return fleet.azure.disks.all().filter(({ tags }) => tags['stowage-claim-uid'] === uid);
};

function dataVolume(name, source) {
  const storage = { volumeMode: 'Filesystem', resources: { requests: { storage: '1Gi' } } };
  return { ...typeOf(dataVolumes), metadata: { name }, spec: { source, storage } };
}

async function useDatabases() {
  await cluster.apply(oldExample('db-component/postgresql.yaml'));
  await Promise.all([startDatabase(ns, 'orders'), startDatabase(ns, 'halted')]);
  const [orders, halted] = [await lifeOf(ns, 'orders'), await lifeOf(ns, 'halted')];
  await ns.remove(Cluster, 'halted');
  await Promise.all([ns.waitUntilGone(Cluster, 'halted'), ns.waitUntilGone(pods, 'halted-postgresql-0')]);
  return { orders, halted };
}

async function useRuns() {
  await Promise.all([startWebServer(ns, 'web'), startWebServer(ns, 'archive')]);
  const done = { passed: { of: 'archive' }, kept: { spec: { cleanup: false } } };
  const wanted = [
    ...Object.entries(done).map(([name, options]) => [name, 'Done', options]),
    // The worker keeps repeating a held step, and the early steps cost most.
    ...Object.entries(UNDER_WAY)
      .reverse()
      .map(([phase, options]) => [phase.toLowerCase(), phase, { ...options, heldIn: phase }]),
  ];
  const limit = pLimit(4);
  const bringToPhase = async ([name, phase, options]) => {
    await startRun(ns, name, options);
    await reaches(runs, name, phase);
  };
  await Promise.all(wanted.map((each) => limit(bringToPhase, each)));
}

async function useVolumes() {
  await cluster.apply(storageClass('azure', PROVISIONER), storageClass('counted'));
  await counts('counted', '0');
  await ns.apply(dataVolume('blank', { blank: {} }), claim(ns.name, 'made', 'azure'));
  await ns.apply(dataVolume('clone', { pvc: { namespace: ns.name, name: 'blank' } }));
  await Promise.all([reaches(dataVolumes, 'clone', 'Succeeded'), ns.waitFor(claims, 'made', isBound)]);
  fleet.azure.disks.operationMs = Infinity;
  await ns.apply(claim(ns.name, 'half-made', 'azure'));
  await until(async () => expect(await disksOf('half-made')).toHaveLength(1));
  await counts('azure', '2');
}

/** With no worker, these changes leave tasks in the queues. */
async function queueTasks() {
  // Holding the runs has left hundreds of repeats, which would only cost time.
  await fleet.sqs.client.send(new PurgeQueueCommand({ QueueUrl: fleet.sqs.urlOf('snapshot-validation') }));
  const { provisioner } = await cluster.get(storageClasses, 'standard');
  await cluster.apply(storageClass('queued', provisioner));
  // Of another class, since a queued count is dropped if its class changes first.
  await ns.apply(claim(ns.name, 'counted', 'counted'));
  await ns.apply(dataVolume('queued', { blank: {} }), claim(ns.name, 'queued-disk', 'azure'), {
    ...database('queued'),
    spec: { ...database('queued').spec, replicas: 0 },
  });
  await startRun(ns, 'queued', { spec: { claimsToSnapshots: { 'data-web-0': 'never-taken' } } });
  for (const [name, object] of Object.entries(QUEUED))
    await until(async () => expect(await fleet.queued(name)).toContain(object));
}

const QUEUED = {
  'storage-class': 'StorageClass queued',
  'pvc-count': 'StorageClass counted',
  'data-volume': 'DataVolume queued',
  'azure-disk': 'PersistentVolumeClaim queued-disk',
  'db-component': 'Cluster queued',
  'snapshot-validation': 'ValidationRun queued',
};

describe.skipIf(!release)('after an upgrade from 0.1.0', () => {
  beforeAll(async () => {
    fleet = await startFleet(stops);
    cluster = fleet.cluster;
    ns = await cluster.newNamespace();
    const old = fleet.versionIn(release);
    flags = ['--config', fleet.config, '--namespaces', ns.name];
    await apply(await old.stowage('cluster', 'add', 'prod', '--sender', fleet.sender, ...flags));
    await cluster.apply(...HOLDING_POLICY);
    const [oldWorker, oldForwarder] = [old.work(), await old.forward()];
    const [databases] = await Promise.all([useDatabases(), useRuns(), useVolumes()]);
    await oldWorker.stop();
    await queueTasks();
    await oldForwarder.stop();
    before = {
      ...databases,
      runs: Object.fromEntries((await ns.list(runs)).map((run) => [run.metadata.name, run.status])),
      claims: (await ns.list(claims, `!${RUN_LABEL}`)).map(({ metadata }) => metadata.uid),
      keptPods: (await copyOf(ns, 'kept', pods)).map(({ metadata }) => metadata.uid),
    };

    next = fleet.versionIn(projectPath(''));
    await apply(
      await next.stowage('install', '--queue-prefix', fleet.sqs.prefix, '--name', 'prod', ...flags),
    );
    await cluster.kubectl(['label', 'validationruns', '--all', '--namespace', ns.name, `${HELD_IN}-`]);
    worker = next.work();
  });

  beforeEach(({ onTestFailed }) => onTestFailed(() => console.error(worker.log().slice(-4000))));

  afterAll(async () => {
    for (const stop of stops) await stop();
  });

  test('the queued tasks are done, with the credentials and settings in the registry', async () => {
    await cluster.waitFor(storageClasses, 'queued', ({ metadata }) => metadata.annotations?.[ALLOW_CLONE]);
    await counts('counted', '1');
    await ns.waitFor(claims, 'queued');
    await ns.waitFor(statefulSets, 'queued-postgresql');
    await ns.waitFor(runs, 'queued', ({ status }) => status?.reason === 'AwaitingSnapshots');
    await expect.poll(() => disksOf('queued-disk')).toHaveLength(1);
  });

  describe('and registered again, with the new forwarder', () => {
    beforeAll(async () => {
      await apply(
        await next.stowage('cluster', 'add', 'prod', '--replace', '--sender', fleet.sender, ...flags),
      );
      await next.forward();
      fleet.azure.disks.operationMs = 0;
      fleet.azure.disks.finish();
      await ns.apply(database('halted'));
      await ns.snapshot('data-web-0', 'taken-later');
      await letCheckEnd(ns, 'validation');
    });

    test.each(Object.keys(UNDER_WAY))('a run that was in %s passes, and leaves nothing', async (phase) => {
      const name = phase.toLowerCase();
      expect(before.runs[name].phase).toBe(phase);
      const { status } = await reaches(runs, name, 'Done');
      expect(status, status.message).toMatchObject({ verdict: 'Passed' });
      expect([status.leaks, await copyOf(ns, name, pods), await copyOf(ns, name, claims)]).toEqual([
        undefined,
        [],
        [],
      ]);
      // No hook that had begun is run again.
      const jobs = ({ checks = [] }) => checks.map(({ uid }) => uid);
      expect(jobs(status)).toEqual(expect.arrayContaining(jobs(before.runs[name])));
    });

    test('an old pass is a record, and proves its volume', async () => {
      const { decidedAt } = before.runs.passed;
      await expect
        .poll(async () => (await recordOf('data-archive-0'))?.status)
        .toMatchObject({
          state: 'Proven',
          lastPass: { run: 'passed', time: decidedAt, snapshot: { name: 'archive' } },
        });
      expect((await ns.get(runs, 'passed')).status).toMatchObject({
        ...before.runs.passed,
        conditions: expect.arrayContaining(before.runs.passed.conditions),
      });
      expect((await ns.get(snapshots, 'archive')).metadata.annotations['stowage.dev/validated-by']).toBe(
        'passed',
      );
    });

    test('the pass of each run that was under way counts for its volume', async () => {
      await ns.waitFor(runs, 'kept', ({ status }) => status.recorded);
      const { status } = await recordOf('data-web-0');
      expect(status.state).toBe('Proven');
      // The kept run was of the same volume.
      expect(passesIn(status.history)).toBe(Object.keys(UNDER_WAY).length + 1);
    });

    test('a kept copy runs on until it is given up', async () => {
      expect((await copyOf(ns, 'kept', pods)).map(({ metadata }) => metadata.uid)).toEqual(before.keptPods);
      expect(await ns.exec('kept-web-0', 'cat /data/file')).toBe('precious\n');
      await ns.patch(runs, 'kept', { spec: { cleanup: true } });
      await ns.waitFor(runs, 'kept', ({ status }) => status.cleanupFinished);
      expect([await copyOf(ns, 'kept', pods), await copyOf(ns, 'kept', claims)]).toEqual([[], []]);
    });

    test('a Cluster that was halted is created again with its rows and its password', async () => {
      await reaches(Cluster, 'halted', 'Running');
      expect(await query(ns, 'halted', 'select count(*) from orders')).toBe('1000');
      expect((await lifeOf(ns, 'halted')).credential).toEqual(before.halted.credential);
    });

    test('a database does not restart, not even for the new example', async () => {
      await cluster.applyFile('examples/db-component/postgresql.yaml');
      // A new generation shows when the new version has been over it.
      const { metadata } = await ns.patch(Cluster, 'orders', {
        spec: { terminationPolicy: 'DoNotTerminate' },
      });
      await ns.waitFor(
        Cluster,
        'orders',
        ({ status }) => status.observedGeneration === metadata.generation && status.phase === 'Running',
      );
      expect(await lifeOf(ns, 'orders')).toEqual(before.orders);
      expect(await query(ns, 'orders', 'select count(*) from orders')).toBe('1000');
    });

    test('DataVolumes stay ready, and every claim is still there', async () => {
      for (const name of ['blank', 'clone', 'queued']) await reaches(dataVolumes, name, 'Succeeded');
      const live = (await ns.list(claims)).filter(({ metadata }) => !metadata.deletionTimestamp);
      expect(live.map(({ metadata }) => metadata.uid)).toEqual(expect.arrayContaining(before.claims));
    });

    test('a half-made disk is finished, and an old one is still ours to delete', async () => {
      await ns.waitFor(claims, 'half-made', isBound);
      const [{ id }] = await disksOf('half-made');
      expect(fleet.azure.disks.operations().filter(({ diskId }) => diskId === id)).toHaveLength(1);
      const [made] = await disksOf('made');
      await ns.remove(claims, 'made');
      await expect.poll(() => fleet.azure.disks.find(made.id)).toBeUndefined();
      expect(fleet.azure.disks.all()).toHaveLength(2);
      await counts('azure', '2');
    });

    test('the doctor finds nothing wrong', async () => {
      // It exits with 1 on any failure.
      expect(await next.stowage('doctor', ...REGISTRY)).toContain('prod');
    });
  });
});
