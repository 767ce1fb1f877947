import { once } from 'node:events';
import { createServer } from 'node:https';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { definition } from '../../../functions/snapshot-validation/index.ts';
import { FINALIZER, RUN_LABEL, runs, strategies } from '../../../functions/snapshot-validation/names.ts';
import { newRun } from '../../../functions/snapshot-validation/new-run.ts';
import { ownedMetadata } from '../../../functions/snapshot-validation/ownership.ts';
import { CREATED_KINDS } from '../../../functions/snapshot-validation/run/sweep.ts';
import { accountOf } from '../../../infra/install/accounts.ts';
import { installManifests } from '../../../infra/install/manifests.ts';
import { grants } from '../../../infra/install/rbac.ts';
import { SANDBOX_DRIVER } from '../../../infra/sandbox/stand-in/index.ts';
import { sandboxHook } from '../../../infra/sandbox/tour/snapshot-validation.ts';
import { Kube, sameObject } from '../../../shared/kube/client.ts';
import { objectPath } from '../../../shared/kube/paths.ts';
import { typeOf } from '../../../shared/objects/object.ts';
import * as kinds from '../../../shared/objects/resources.ts';
import { storageClass } from '../../support/objects.ts';
import { startWorker } from '../../support/pipeline.ts';
import { patching, strategy } from './fixtures.ts';
import { eventually, NO_LIMIT, openShop, outcome, snapshotOf, startStorageCluster } from './shop.ts';

vi.setConfig({ testTimeout: 180_000, maxConcurrency: 8 });

// No forwarder runs here: each test delivers its own tasks, so it decides what happens between two of them.

const SHOPS = Array.from({ length: 45 }, (_, index) => `shop-${index}`);
let cluster;
let worker;
const workers = [];
const hire = async (options = {}) => {
  workers.push(await startWorker(cluster, definition, { settings: NO_LIMIT, ...options }));
  return workers.at(-1);
};
beforeAll(async () => {
  cluster = await startStorageCluster({ optedIn: [] });
  for (const name of SHOPS) await cluster.newNamespace(name);
  await cluster.apply(...installManifests({ functions: [definition], namespaces: SHOPS }));
  worker = await hire();
});
afterAll(async () => {
  for (const each of workers) each.stop();
  await cluster?.stop();
});

/** A shop with a strategy and a run that nobody has looked at yet. */
async function begin(changes = {}, options = {}) {
  const shop = await openShop(cluster, { name: SHOPS.pop(), ...options });
  await shop.define(changes);
  const name = await shop.start();
  const { namespace, uid } = (await shop.get(runs, name)).metadata;
  const deliver = (by = worker) => by.deliver({ kind: runs.kind, namespace, name, uid });
  const drive = (fields, by = worker) =>
    eventually(async () => {
      await deliver(by);
      const { status } = await shop.get(runs, name);
      expect(status).toMatchObject(fields);
      return status;
    });
  const expire = () =>
    cluster.patch(
      runs,
      name,
      namespace,
      { status: { deadline: '2020-01-01T00:00:00Z' } },
      { subresource: 'status' },
    );
  return { shop, deliver, drive, expire, finish: (by = worker) => drive({ phase: 'Done' }, by) };
}

/** Puts `around(request, send)` between a worker and the API server. */
const intercepting = (around) => ({
  wrap: (transport) => ({
    stream: (request, ...rest) => around(request, () => transport.stream(request, ...rest)),
    close: () => transport.close(),
  }),
});

const account = (name) => ({ kind: 'ServiceAccount', namespace: 'stowage-system', name });

function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

/** A class that nothing provisions for, since its claims wait for a pod that the test holds back. */
async function lateClass(name) {
  await cluster.apply(
    storageClass(name, SANDBOX_DRIVER, undefined, { volumeBindingMode: 'WaitForFirstConsumer' }),
  );
  return {
    statefulSet: { snapshotClaimStorageClass: name },
    ...patching({ template: { spec: { serviceAccountName: 'absent' } } }),
  };
}

describe.concurrent('a run', () => {
  it('does nothing in a namespace that is not opted in', async () => {
    const { shop, finish } = await begin({}, { name: 'outside' });
    expect(await finish()).toMatchObject({ verdict: 'Error', reason: 'NotOptedIn' });
    await shop.expectUntouched();
  });

  it('does not accept a strategy made again under the same name', async () => {
    const { shop, drive, finish } = await begin();
    await drive({ phase: 'Validation' });
    await cluster.admin.delete(strategies, (await shop.get(strategies, 'db')).metadata, 'Orphan');
    await eventually(shop.define);
    expect(await finish()).toMatchObject({ verdict: 'Error', reason: 'StrategyGone' });
    await shop.expectUntouched();
  });

  it('waits for a content that points back at the snapshot', async () => {
    const { shop, drive } = await begin();
    const { boundVolumeSnapshotContentName: name } = (await shop.get(kinds.snapshots, 'data-db-0-nightly'))
      .status;
    await shop.create({
      ...snapshotOf('data-db-0', 'zz-forged'),
      spec: { source: { volumeSnapshotContentName: 'absent' } },
    });
    const forged = await shop.start({ claimsToSnapshots: { 'data-db-0': 'zz-forged' } });
    await eventually(async () =>
      expect((await shop.get(kinds.snapshots, 'zz-forged')).status.error).toBeDefined(),
    );
    const status = { readyToUse: true, boundVolumeSnapshotContentName: name };
    const pretending = await hire(
      intercepting(async (request, send) => {
        if (request.path.includes('/volumesnapshots/zz-forged'))
          await cluster.patch(
            kinds.snapshots,
            'zz-forged',
            shop.namespace,
            { status },
            { subresource: 'status' },
          );
        return send();
      }),
    );
    await eventually(async () => {
      await pretending.deliver({ kind: runs.kind, namespace: shop.namespace, name: forged, uid: 'any' });
      expect((await shop.get(runs, forged)).status.message).toBe(
        'no VolumeSnapshotContent points back at zz-forged',
      );
    });
    expect(await drive({ phase: 'Done' })).toMatchObject({ verdict: 'Passed' });
  });

  it.each([
    [
      'a hung Job',
      { hooks: { validation: outcome('hang') } },
      'Validation',
      4,
      { verdict: 'Failed', reason: 'CheckTimedOut' },
    ],
    [
      'a copy that crashes',
      patching(outcome('fail')),
      'Starting',
      3,
      { verdict: 'Failed', reason: 'StartTimedOut', evidence: { logs: [{ state: 'CrashLoopBackOff' }] } },
    ],
  ])(
    'fails at its deadline on %s, and writes nothing while it waits',
    async (_, changes, phase, podCount, expected) => {
      const { shop, deliver, drive, expire, finish } = await begin(changes);
      await drive({ phase });
      await eventually(async () =>
        expect((await shop.list(kinds.pods)).map(({ status }) => status.phase)).toEqual(
          Array(podCount).fill('Running'),
        ),
      );
      await eventually(async () => expect((await deliver()).writes).toBe(0));
      await expire();
      expect(await finish()).toMatchObject(expected);
      await shop.expectUntouched();
    },
  );

  it('proves nothing if its pods are refused, and keeps the events that say why', async () => {
    const { shop, drive, expire, finish } = await begin(await lateClass('late-refused'));
    await drive({ phase: 'Starting' });
    await eventually(async () =>
      expect((await shop.list(kinds.events)).map(({ reason }) => reason)).toContain('FailedCreate'),
    );
    await expire();
    expect(await finish()).toMatchObject({
      verdict: 'Error',
      reason: 'NeverStarted',
      evidence: { events: [expect.stringContaining('absent')] },
    });
    await shop.expectUntouched();
  });

  it('ends at once if its pods are refused for good', async () => {
    const { shop, finish } = await begin();
    const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    await cluster.patch(kinds.namespaces, shop.namespace, undefined, { metadata: { labels } });
    expect(await finish()).toMatchObject({
      verdict: 'Error',
      reason: 'PodRefused',
      message: expect.stringMatching(/^StatefulSet check-db: .*violates PodSecurity/),
    });
  });

  it("runs a hook again when the copy's pod is replaced, but not for ever", async () => {
    const { shop, drive, finish } = await begin({ hooks: { validation: outcome('hang') } });
    const { checks } = await drive({ phase: 'Validation' });
    await shop.remove(kinds.pods, 'check-db-0');
    const again = await drive({ phase: 'Validation', interruptions: 1 });
    expect(again.checks).toEqual([expect.not.objectContaining({ uid: checks[0].uid })]);
    const status = { interruptions: 3 };
    await cluster.patch(runs, 'run-1', shop.namespace, { status }, { subresource: 'status' });
    await shop.remove(kinds.pods, 'check-db-0');
    expect(await finish()).toMatchObject({ verdict: 'Error', reason: 'Interrupted' });
    await shop.expectUntouched();
  });

  it.each([
    [kinds.services, { selector: { app: 'check-db' }, clusterIP: 'None' }],
    [kinds.disruptionBudgets, { selector: {}, maxUnavailable: 1 }],
  ])('ends when a new $kind selects the copy', async (kind, spec) => {
    const { shop, drive, finish } = await begin({ hooks: { validation: outcome('hang') } });
    await drive({ phase: 'Validation' });
    await shop.create({ ...typeOf(kind), metadata: { name: 'late' }, spec });
    expect(await finish()).toMatchObject({
      reason: 'IsolationLost',
      message: expect.stringContaining(`${kind.kind} late would select`),
    });
  });

  it('keeps a bounded tail of the log of a check that failed', async ({ onTestFinished }) => {
    const asked = [];
    const kubelet = createServer(
      await cluster.plane.issueClientCertificate('kubelet', []),
      (request, response) => {
        asked.push(request.url);
        response.end(`${'chatter\n'.repeat(2000)}PGPASSWORD=hunter2\n`);
      },
    );
    await once(kubelet.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void kubelet.close());
    await cluster.admin.create(kinds.nodes, {
      apiVersion: 'v1',
      kind: 'Node',
      metadata: { name: 'talkative' },
      status: {
        addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
        daemonEndpoints: { kubeletEndpoint: { Port: (kubelet.address() as any).port } },
      },
    });
    const { finish } = await begin({
      hooks: { validation: { template: { ...outcome('fail').template, spec: { nodeName: 'talkative' } } } },
    });
    const [{ tail }] = (await finish()).evidence.logs;
    expect([tail.length, tail.slice(-23)]).toEqual([3000, 'chatter\nPGPASSWORD=***\n']);
    expect(asked[0]).toMatch(/\/check\?.*tailLines=40/);
  });

  it('waits for every claim, not only the last, and says that one never got its volume', async () => {
    await cluster.apply(storageClass('unserved'));
    const template = (name, storageClassName?) => ({
      metadata: { name },
      spec: { storageClassName, accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
    });
    const { shop, drive, expire, finish } = await begin(
      {
        statefulSet: { claim: 'data' },
        ...patching({ volumeClaimTemplates: [template('cache', 'unserved'), template('data')] }),
      },
      { workload: { volumeClaimTemplates: [template('cache'), template('data')] } },
    );
    await drive({ phase: 'Starting' });
    const status = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
    await eventually(() =>
      cluster.patch(kinds.pods, 'check-db-0', shop.namespace, { status }, { subresource: 'status' }),
    );
    await drive({ phase: 'Starting', message: '1 of 2 claims bound, 1 of 1 replicas ready' });
    const { namespace, name, uid } = (await shop.get(kinds.claims, 'cache-check-db-0')).metadata;
    await shop.create({
      ...typeOf(kinds.events),
      metadata: { name: 'refused' },
      involvedObject: { kind: kinds.claims.kind, namespace, name, uid },
      type: 'Warning',
      reason: 'ProvisioningFailed',
      message: 'no room',
    });
    await drive({ message: expect.stringMatching(/^PersistentVolumeClaim cache-check-db-0: .* no room/) });
    await expire();
    expect((await finish()).warnings).toEqual([
      expect.stringContaining('before its driver had made a volume'),
    ]);
  });

  it('notices a data source that the API server dropped, before any pod starts', async () => {
    const dropping = await hire(
      intercepting((request, send) => {
        // A copy, since the run still holds the object as its plan.
        request.body = structuredClone(request.body);
        if (request.body?.spec?.dataSource) request.body.spec.dataSource.apiGroup = undefined;
        return send();
      }),
    );
    const { shop, finish } = await begin();
    expect(await finish(dropping)).toMatchObject({
      verdict: 'Error',
      reason: 'WrongOrigin',
      evidence: { logs: [] },
    });
    await eventually(shop.expectUntouched);
  });

  it('ends in Error if the objects to copy change halfway through the restore', async () => {
    const crashing = await hire(
      intercepting((request, send) => {
        if (request.body?.kind === 'Service' && !request.path.includes('dryRun')) throw new Error('crashed');
        return send();
      }),
    );
    const { shop, drive, finish } = await begin();
    await drive({ phase: 'Restoring' }, crashing);
    await shop.patch(kinds.services, 'db', { spec: { publishNotReadyAddresses: true } });
    expect(await finish()).toMatchObject({ verdict: 'Error', reason: 'PlanChanged' });
  });

  it('clears away what a finished run left under a name that it needs', async () => {
    const { shop, finish } = await begin();
    await finish();
    const metadata = ownedMetadata((await shop.get(runs, 'run-1')).metadata, 'check-db');
    await shop.create({ apiVersion: 'v1', kind: 'Service', metadata, spec: { clusterIP: 'None' } });
    const name = await shop.start();
    await eventually(async () => {
      await worker.deliver({ kind: runs.kind, namespace: shop.namespace, name, uid: 'any' });
      expect((await shop.get(runs, name)).status).toMatchObject({ phase: 'Done', verdict: 'Passed' });
    });
    await shop.expectUntouched();
  });

  it('ends in Error if a snapshot is deleted before it is restored', async () => {
    const { shop, drive, finish } = await begin(await lateClass('late-deleted'));
    await drive({ phase: 'Starting' });
    await shop.remove(kinds.snapshots, 'data-db-0-nightly');
    expect(await finish()).toMatchObject({ verdict: 'Error', reason: 'SnapshotGone' });
    await shop.expectUntouched();
  });

  it('does not mark a snapshot that has taken the name of the one that passed', async () => {
    const { shop, drive, finish } = await begin();
    await drive({ phase: 'Validation' });
    await shop.remove(kinds.snapshots, 'data-db-0-nightly');
    await eventually(() => shop.create(snapshotOf('data-db-0', 'data-db-0-nightly')));
    expect(await finish()).toMatchObject({
      verdict: 'Passed',
      warnings: [expect.stringContaining('not marked')],
    });
    expect(await shop.marked()).toEqual([]);
    await shop.expectUntouched();
  });

  // The binder leaves a volume that is too small halfway: it names the claim, which doesn't name it.
  it.each([
    ['bound', '9Gi', 'WrongOrigin'],
    ['half-bound', '1Mi', 'NeverStarted'],
  ])("neither passes on a stranger's %s volume nor has it destroyed", async (name, storage, reason) => {
    const { shop, drive, expire, finish } = await begin(await lateClass(name));
    await drive({ phase: 'Starting' });
    const claim = () => shop.get(kinds.claims, 'data-check-db-0');
    await cluster.apply({
      apiVersion: 'v1',
      kind: 'PersistentVolume',
      metadata: { name },
      spec: {
        storageClassName: name,
        capacity: { storage },
        accessModes: ['ReadWriteOnce'],
        persistentVolumeReclaimPolicy: 'Delete',
        csi: { driver: SANDBOX_DRIVER, volumeHandle: 'precious' },
        claimRef: { ...sameObject((await claim()).metadata), ...(name === 'bound' && { uid: undefined }) },
      },
    });
    if (name === 'half-bound') await expire();
    expect(await finish()).toMatchObject({
      verdict: 'Error',
      reason,
      leaks: [expect.stringContaining(`would destroy ${name}`)],
    });
    const { ownerReferences, deletionTimestamp } = (await claim()).metadata;
    expect([ownerReferences, deletionTimestamp]).toEqual([undefined, undefined]);
  });

  it("ends when a new policy opens its egress, and keeps no log of a pod that only wears the run's label", async () => {
    const { shop, drive, finish } = await begin({ hooks: { validation: outcome('hang') } });
    await drive({ phase: 'Validation' });
    const label = (value) => shop.patch(kinds.pods, 'db-0', { metadata: { labels: { [RUN_LABEL]: value } } });
    await label((await shop.get(runs, 'run-1')).metadata.uid);
    await shop.create({
      ...typeOf(kinds.networkPolicies),
      metadata: { name: 'open' },
      spec: { podSelector: { matchLabels: { app: 'check-db' } }, egress: [{}] },
    });
    const { evidence, message } = await drive({ verdict: 'Error', reason: 'IsolationLost' });
    expect(message).toContain('open opens the egress');
    const logged = evidence.logs.map(({ pod }) => pod);
    expect([logged.includes('check-db-0'), logged.includes('db-0')]).toEqual([true, false]);
    await label(null);
    await finish();
  });

  it('reports a retained volume as a leak beside its verdict, and deletes one once it has the right', async () => {
    const settings = { [definition.name]: { deleteRetainedVolumes: true, maxConcurrentRuns: 1000 } };
    const releasing = await hire({ settings });
    const changes = { statefulSet: { snapshotClaimStorageClass: 'retaining' } };
    const [leaky, tidy] = await Promise.all([begin(changes), begin(changes)]);
    const { volumes } = await leaky.drive({ phase: 'CleaningUp' }, releasing);
    await eventually(async () => {
      await leaky.deliver(releasing);
      expect((await cluster.get(kinds.volumes, volumes[0])).status.phase).toBe('Released');
    });
    await leaky.expire();
    expect(await leaky.finish(releasing)).toMatchObject({
      verdict: 'Passed',
      leaks: [`PersistentVolume ${volumes[0]}`],
    });

    await cluster.apply(
      ...grants(
        'release',
        [{ resource: kinds.volumes, verbs: ['patch'] }],
        [account(accountOf(definition.name))],
        [],
      ),
    );
    expect(await tidy.finish(releasing)).not.toHaveProperty('leaks');
    await tidy.shop.expectUntouched();
  });

  it('keeps its policies and claims for as long as a pod remains', async () => {
    const { shop, deliver, drive, finish } = await begin();
    await drive({ phase: 'Validation' });
    await shop.patch(kinds.pods, 'check-db-0', { metadata: { finalizers: ['example.com/slow'] } });
    await drive({ phase: 'CleaningUp' });
    await eventually(async () => expect(await shop.list(kinds.jobs)).toEqual([]));
    await deliver();
    expect(await shop.list(kinds.networkPolicies)).toHaveLength(3);
    expect((await shop.get(kinds.claims, 'data-check-db-0')).metadata).not.toHaveProperty(
      'deletionTimestamp',
    );
    await shop.patch(kinds.pods, 'check-db-0', { metadata: { finalizers: null } });
    await finish();
    await shop.expectUntouched();
  });

  it('lets itself be deleted once its rights in the namespace are gone', async () => {
    const { shop, deliver, drive } = await begin({ hooks: { validation: outcome('hang') } });
    await drive({ phase: 'Validation' });
    await shop.remove(
      kinds.resource('rbac.authorization.k8s.io/v1', 'Role', 'roles'),
      accountOf(definition.name),
    );
    await shop.remove(runs, 'run-1');
    await eventually(async () => {
      await deliver();
      expect(await shop.list(runs)).toEqual([]);
    });
  });

  it('passes though every write is followed by a crash, with two workers at once', async () => {
    const crashing = await hire(
      intercepting(async (request, send) => {
        await send();
        const stored = request.method !== 'GET' && !/dryRun|\/events/.test(request.path);
        if (stored) throw new Error('crashed');
      }),
    );
    const { shop, deliver } = await begin();
    await eventually(async () => {
      for (let round = 0; round < 3; round++) await Promise.all([deliver(crashing), deliver(crashing)]);
      const { metadata, status } = await shop.get(runs, 'run-1');
      expect([status.phase, metadata.finalizers]).toEqual(['Done', undefined]);
    });
    expect((await shop.get(runs, 'run-1')).status.verdict).toBe('Passed');
    expect((await deliver()).writes).toBe(0);
    await shop.expectUntouched();
  });

  it.each([
    ['StatefulSet', kinds.statefulSets, { replicas: 0 }],
    ['Job', kinds.jobs, { suspend: true }],
  ])('starts no pod when a stalled worker creates a %s after the end', async (_, kind, inert) => {
    const [stalled, resumed, created, inspected] = [gate(), gate(), gate(), gate()];
    const slow = await hire(
      intercepting(async (request, send) => {
        if (
          request.method !== 'POST' ||
          !request.path.includes(`/${kind.plural}?`) ||
          request.path.includes('dryRun')
        )
          return send();
        stalled.open(true);
        await resumed.opened;
        // A worker's own deadline would end the request, but one already on the wire arrives all the same.
        await cluster.admin.create(kind, request.body);
        created.open();
        await inspected.opened;
        throw new Error('crashed');
      }),
    );
    const { shop, deliver, finish } = await begin();
    await eventually(async () => expect(await Promise.race([stalled.opened, deliver(slow)])).toBe(true));
    expect(await finish()).toMatchObject({ verdict: 'Passed' });
    resumed.open();
    await created.opened;
    expect((await shop.list(kind)).find(({ metadata }) => metadata.name !== 'db').spec).toMatchObject(inert);
    inspected.open();
    await eventually(async () => {
      await deliver();
      await shop.expectUntouched();
    });
  });
});

describe.concurrent('a run that 0.1.0 began', () => {
  it.each(['Planning', 'Restoring', 'Starting', 'Init', 'Validation', 'Marking', 'CleaningUp'])(
    'passes from %s, and repeats no hook',
    async (phase) => {
      let stopped = false;
      const stopping = await hire(
        intercepting((request, send) => {
          if (stopped) throw new Error('stopped');
          stopped = request.body?.status?.phase === phase;
          return send();
        }),
      );
      const { shop, drive, finish } = await begin({ hooks: { init: sandboxHook() } });
      const { snapshots, checks = [], plan } = await drive({ phase }, stopping);

      // That release stored no plan, had no probe, and created each Job only when its turn came.
      const status = {
        plan: null,
        checks: checks.map(({ copyPods, startedAt, ...rest }) => rest),
        snapshots: snapshots.map(
          ({ restoredAs, mounted, volumeHandle, claimUid, volumeUid, ...rest }) => rest,
        ),
      };
      await cluster.patch(runs, 'run-1', shop.namespace, { status }, { subresource: 'status' });
      for (const { metadata } of await shop.list(kinds.jobs))
        if (!checks.some(({ uid }) => uid === metadata.uid)) await shop.remove(kinds.jobs, metadata.name);

      for (const kind of [kinds.statefulSets, kinds.services])
        if (plan && (await shop.get(kind, plan.probe))) await shop.remove(kind, plan.probe);

      const finished = await finish();
      expect(finished).toMatchObject({
        verdict: 'Passed',
        checks: [{ result: 'Passed' }, { result: 'Passed' }],
      });
      expect(finished.warnings?.join() ?? '').not.toContain('proves nothing');
      expect(finished.checks.slice(0, checks.length)).toMatchObject(checks.map(({ uid }) => ({ uid })));
      await shop.expectUntouched();
    },
  );
});

describe.concurrent('admission', () => {
  const everything = (resource, subresource?) => ({
    resource,
    subresource,
    optIn: true,
    verbs: ['get', 'create', 'update', 'patch', 'delete'],
  });
  const OWN_KINDS = [strategies, runs, kinds.snapshots].flatMap((resource) => [
    everything(resource),
    everything(resource, 'status'),
  ]);

  /** A user with every right, in one namespace, to our kinds and to these. */
  async function userOf(namespace, name, mayCreate) {
    await cluster.apply(
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace: 'stowage-system', name } },
      ...grants(
        name,
        [...OWN_KINDS, everything(runs, 'verdict'), ...mayCreate.map((each) => everything(each))],
        [account(name)],
        [namespace],
      ),
    );
    const transport = await cluster.transportAs(name);
    workers.push({ stop: () => transport.close() });
    return new Kube(transport, { fieldManager: 'user' });
  }
  const denied = (attempt, message) =>
    eventually(() => expect(attempt({ rehearse: true })).rejects.toThrow(message));

  it('requires of an author the right to create each kind that a run would', async () => {
    const namespace = await cluster.newNamespace();
    const author = await userOf(namespace, 'author', CREATED_KINDS);
    const { metadata } = await eventually(() => author.create(strategies, strategy({}, namespace)));
    for (const missing of CREATED_KINDS) {
      const user = await userOf(
        namespace,
        `no-${missing.plural}`,
        CREATED_KINDS.filter((each) => each !== missing),
      );
      const { uid, name } = metadata;
      const message = `would create ${missing.plural}`;
      await denied(
        (options) =>
          user.create(
            strategies,
            { ...strategy({}, namespace), metadata: { namespace, name: 'mine' } },
            options,
          ),
        message,
      );
      await denied(
        (options) =>
          user.patch(strategies, { namespace, name, uid }, { spec: { autoTrigger: true } }, options),
        message,
      );
      await denied((options) => user.create(runs, newRun(metadata, 'mine', {}), options), message);
      await user.patch(
        strategies,
        { namespace, name, uid },
        { metadata: { labels: { seen: missing.plural } } },
      );
    }
  });

  it("lets not even a namespace's administrator forge a result", async () => {
    const { shop, drive, finish } = await begin();
    const user = await userOf(shop.namespace, 'forger', CREATED_KINDS);
    const target = async (resource, name) => sameObject((await shop.get(resource, name)).metadata);
    const [run, snapshot, owner] = await Promise.all([
      target(runs, 'run-1'),
      target(kinds.snapshots, 'data-db-0-nightly'),
      target(strategies, 'db'),
    ]);
    await drive({ phase: 'Validation' });
    await expect(user.delete(runs, run, 'Foreground')).rejects.toThrow('--cascade=background');
    const deleteWith = (body) =>
      cluster.transport.stream({ method: 'DELETE', path: objectPath(runs, run), body }, () => {});
    await expect(deleteWith({ orphanDependents: true })).rejects.toThrow('--cascade=background');
    await shop.patch(runs, 'run-1', { metadata: { finalizers: [FINALIZER, 'orphan'] } });
    await expect(deleteWith({})).rejects.toThrow('--cascade=background');
    await finish();

    for (const [resource, ref] of [
      [runs, run],
      [strategies, owner],
    ])
      await denied(
        (options) =>
          user.patch(resource, ref, { status: { verdict: 'Failed' } }, { ...options, subresource: 'status' }),
        'Only Stowage writes',
      );
    for (const spec of [{ claimsToSnapshots: { a: 'b' } }, { objects: { rest: [] } }])
      await denied((options) => user.patch(runs, run, { spec }, options), 'Only cleanup may change');
    for (const metadata of [
      { labels: { 'validated-CSI-volume': 'x' } },
      { annotations: { 'stowage.dev/validated-at': 'now' } },
    ]) {
      await denied(
        (options) => user.patch(kinds.snapshots, snapshot, { metadata }, options),
        'Only Stowage marks',
      );
      const fresh = {
        ...snapshotOf('data-db-0', ''),
        metadata: { ...metadata, namespace: shop.namespace, name: 'new' },
      };
      await denied((options) => user.create(kinds.snapshots, fresh, options), 'Only Stowage marks');
    }
    await user.patch(runs, run, { spec: { cleanup: false } });
    await user.patch(kinds.snapshots, snapshot, { metadata: { labels: { team: 'shop' } } });
    await user.patch(kinds.snapshots, snapshot, { metadata: { labels: { 'validated-CSI-volume': null } } });
  });
});
