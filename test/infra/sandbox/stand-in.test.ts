import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import {
  ANNOTATIONS,
  DEFAULT_CLASS,
  SANDBOX_DRIVER,
  sandboxPopulators,
  startStandIn,
  storageManifests,
} from '../../../infra/sandbox/stand-in/index.ts';
import { groupContents, groups } from '../../../infra/sandbox/stand-in/shapes.ts';
import { typeOf } from '../../../shared/objects/object.ts';
import {
  claims,
  events,
  jobs,
  pods,
  serviceAccounts,
  snapshotContents,
  snapshots,
  statefulSets,
  volumes,
} from '../../../shared/objects/resources.ts';
import { startCluster } from '../../support/cluster.ts';
import { claim, storageClass } from '../../support/objects.ts';

const SECOND_DRIVER = 'second.example.com';
const late = { volumeBindingMode: 'WaitForFirstConsumer' };
const classes = [
  storageClass('late', SANDBOX_DRIVER, undefined, late),
  storageClass('retained', SANDBOX_DRIVER, undefined, { reclaimPolicy: 'Retain' }),
  storageClass('second', SECOND_DRIVER),
  storageClass('foreign', 'foreign.example.com', undefined, late),
];

let cluster;
let standIn;
const programRuns = [];

function runPod({ metadata }) {
  const exitCode = metadata.labels?.exit;
  if (!exitCode) return undefined;
  programRuns.push(metadata.uid);
  return { exitCode: Number(exitCode), message: 'from the program' };
}

async function start() {
  cluster = await startCluster({
    manifests: [...storageManifests(), ...classes],
    controllers: true,
  });
  standIn = await startStandIn(cluster.transport, { drivers: [SECOND_DRIVER], runPod });
}

async function stop() {
  await standIn?.stop();
  await cluster?.stop();
}

const eventually = (check) => vi.waitFor(check, { timeout: 40_000, interval: 50 });
const bound = { status: { phase: 'Bound' } };
const ready = { status: { readyToUse: true } };
const told = (outcome) => ({ [ANNOTATIONS.outcome]: outcome, [ANNOTATIONS.message]: 'out of luck' });
const from = ({ group, kind }, name) => ({ dataSourceRef: { apiGroup: group || undefined, kind, name } });
const podSpec = (...names) => ({
  containers: [{ name: 'main', image: 'none' }],
  volumes: names.map((claimName) => ({ name: claimName, persistentVolumeClaim: { claimName } })),
});

async function inNamespace() {
  const namespace = await cluster.newNamespace();
  const add = (resource, name, fields = {}, metadata = {}) =>
    cluster.apply({ ...typeOf(resource), metadata: { namespace, name, ...metadata }, ...fields });
  const get = (resource, name) => cluster.get(resource, name, resource.namespaced ? namespace : undefined);
  const until = (resource, name, expected) =>
    eventually(async () => {
      const object = await get(resource, name);
      expect(object).toMatchObject(expected);
      return object;
    });
  await until(serviceAccounts, 'default', {});
  return {
    namespace,
    add,
    get,
    until,
    gone: (resource, name) => eventually(async () => expect(await get(resource, name)).toBeUndefined()),
    addClaim: (name, size = '2Gi', spec = {}, metadata = {}) =>
      add(claims, name, { spec: { ...claim(namespace, name, DEFAULT_CLASS, size).spec, ...spec } }, metadata),
    addSnapshot: (name, persistentVolumeClaimName, annotations?) =>
      add(snapshots, name, { spec: { source: { persistentVolumeClaimName } } }, { annotations }),
    volumeOf: async (name) => get(volumes, (await until(claims, name, bound)).spec.volumeName),
    relent: (resource, name) =>
      cluster.patch(resource, name, namespace, {
        metadata: { annotations: { [ANNOTATIONS.outcome]: null } },
      }),
    refused: (name, text) =>
      eventually(async () => {
        const fields = { 'involvedObject.name': name, reason: 'ProvisioningFailed' };
        const found = await cluster.list(events, { namespace, fields });
        expect(found.map(({ message }) => message)).toContainEqual(expect.stringContaining(text));
        expect((await get(claims, name)).status.phase).toBe('Pending');
      }),
  };
}

describe('the stand-in', () => {
  beforeAll(start);
  afterAll(stop);

  describe.concurrent('as a storage driver', () => {
    test('takes a snapshot, restores it, and deletes its content with it', async () => {
      const { namespace, addClaim, addSnapshot, until, gone, volumeOf } = await inNamespace();
      await addClaim('copy', '2Gi', from(snapshots, 'nightly'));
      await addSnapshot('nightly', 'data');
      await addClaim('data');
      const { metadata, status } = await until(snapshots, 'nightly', ready);
      expect(status).toEqual({
        boundVolumeSnapshotContentName: `snapcontent-${metadata.uid}`,
        creationTime: expect.stringMatching(/^20.*Z$/),
        readyToUse: true,
        restoreSize: '2Gi',
      });
      await until(snapshotContents, status.boundVolumeSnapshotContentName, {
        spec: {
          driver: SANDBOX_DRIVER,
          source: { volumeHandle: (await volumeOf('data')).spec.csi.volumeHandle },
          sourceVolumeMode: 'Filesystem',
          volumeSnapshotRef: { namespace, name: 'nightly', uid: metadata.uid },
        },
        status: {
          readyToUse: true,
          restoreSize: 2 ** 31,
          creationTime: Date.parse(status.creationTime) * 1e6,
        },
      });
      const restored = await volumeOf('copy');
      expect(restored.metadata.annotations[ANNOTATIONS.dataFrom]).toBe(`VolumeSnapshot ${namespace}/nightly`);
      await cluster.remove(snapshots, 'nightly', namespace);
      await gone(snapshotContents, status.boundVolumeSnapshotContentName);
    });

    test('binds a pre-provisioned content', async () => {
      const { namespace, add, until } = await inNamespace();
      const volumeSnapshotRef = { namespace, name: 'imported' };
      const spec = { driver: SANDBOX_DRIVER, deletionPolicy: 'Retain', source: { snapshotHandle: 'old' } };
      await add(snapshotContents, 'imported', { spec: { ...spec, volumeSnapshotRef } });
      await add(snapshots, 'imported', { spec: { source: { volumeSnapshotContentName: 'imported' } } });
      const { uid } = (await until(snapshots, 'imported', ready)).metadata;
      await until(snapshotContents, 'imported', {
        spec: { volumeSnapshotRef: { uid } },
        status: { snapshotHandle: 'old' },
      });
    });

    test('takes the selected claims as a group', async () => {
      const { namespace, add, addClaim, until, gone, relent } = await inNamespace();
      for (const name of ['a', 'b', 'c']) await addClaim(name, '1Gi', {}, { labels: { app: 'db', name } });
      const selector = {
        matchLabels: { app: 'db' },
        matchExpressions: [{ key: 'name', operator: 'NotIn', values: ['c'] }],
      };
      await add(groups, 'all', { spec: { source: { selector } } }, { annotations: told('fail') });
      await until(groups, 'all', { status: { readyToUse: false, error: { message: 'out of luck' } } });
      await relent(groups, 'all');
      const { creationTime, boundVolumeGroupSnapshotContentName } = (await until(groups, 'all', ready))
        .status;
      const members = await cluster.list(snapshots, { namespace });
      expect(members.map(({ spec }) => spec.source.persistentVolumeClaimName).sort()).toEqual(['a', 'b']);
      for (const { status } of members)
        expect(status).toMatchObject({ readyToUse: true, volumeGroupSnapshotName: 'all', creationTime });
      await cluster.remove(groups, 'all', namespace);
      await gone(groupContents, boundVolumeGroupSnapshotContentName);
      for (const { status } of members) await gone(snapshotContents, status.boundVolumeSnapshotContentName);
    });

    test('provisions, expands and reclaims by the class’s policy', async () => {
      const { namespace, addClaim, until, gone, volumeOf } = await inNamespace();
      await addClaim('data');
      await addClaim('kept', '1Gi', { storageClassName: 'retained' });
      const [data, kept] = [await volumeOf('data'), await volumeOf('kept')];
      expect(data.metadata.annotations).toMatchObject({
        'pv.kubernetes.io/provisioned-by': SANDBOX_DRIVER,
        [ANNOTATIONS.dataFrom]: 'empty',
      });
      await addClaim('data', '3Gi');
      await until(claims, 'data', { status: { capacity: { storage: '3Gi' } } });
      await until(volumes, data.metadata.name, { spec: { capacity: { storage: '3Gi' } } });
      await cluster.remove(claims, 'kept', namespace);
      await until(volumes, kept.metadata.name, { status: { phase: 'Released' } });
      await cluster.remove(claims, 'data', namespace);
      await gone(volumes, data.metadata.name);
      await until(volumes, kept.metadata.name, { status: { phase: 'Released' } });
    });

    test.for([snapshots, claims])('holds copies of a $kind to CSI’s rules', async (resource) => {
      const { namespace, addClaim, addSnapshot, volumeOf, refused } = await inNamespace();
      const source = from(resource, 'data');
      await addClaim('data');
      await addSnapshot('data', 'data');
      await addClaim('small', '1Gi', source);
      await addClaim('block', '2Gi', { ...source, volumeMode: 'Block' });
      await addClaim('elsewhere', '2Gi', { ...source, storageClassName: 'second' });
      await addClaim('orphan', '2Gi', from(resource, 'absent'));
      await addClaim('larger', '3Gi', source);
      await refused('small', 'needs 2Gi, but the claim asks for 1Gi');
      await refused('block', 'has volume mode Filesystem, not Block');
      await refused('elsewhere', `not ${SECOND_DRIVER}`);
      await refused('orphan', 'does not exist');
      const { annotations } = (await volumeOf('larger')).metadata;
      expect(annotations[ANNOTATIONS.dataFrom]).toBe(`${resource.kind} ${namespace}/data`);
    });

    test('plays its own populator and no other', async () => {
      const { add, get, addClaim, volumeOf, refused } = await inNamespace();
      await addClaim('theirs', '1Gi', from({ group: 'example.com', kind: 'Image' }, 'seed'));
      await addClaim('ours', '1Gi', from(sandboxPopulators, 'seed'));
      await refused('ours', 'does not exist');
      await add(sandboxPopulators, 'seed');
      expect((await volumeOf('ours')).metadata.annotations[ANNOTATIONS.dataFrom]).toMatch(
        /^SandboxPopulator /,
      );
      expect((await get(claims, 'theirs')).status.phase).toBe('Pending');
    });

    test.for([
      ['hang', undefined],
      ['fail', 'out of luck'],
      ['hnag', `${ANNOTATIONS.outcome} must be fail or hang, not "hnag"`],
    ])('keeps a snapshot unready while it is told to %s', async ([outcome, message]) => {
      const { addClaim, addSnapshot, until, refused, relent } = await inNamespace();
      await addClaim('data');
      await addSnapshot('slow', 'data', told(outcome));
      await addClaim('copy', '2Gi', from(snapshots, 'slow'));
      const { status } = await until(snapshots, 'slow', {
        status: { readyToUse: false, restoreSize: '2Gi' },
      });
      expect(status.error?.message).toBe(message);
      await refused('copy', 'is not ready');
      await relent(snapshots, 'slow');
      expect((await until(snapshots, 'slow', ready)).status.error).toBeUndefined();
      await until(claims, 'copy', bound);
    });

    test.for([
      ['0', '0'],
      ['none', undefined],
    ])('reports a given time and the size %s', async ([size, reported]) => {
      const { addClaim, addSnapshot, until } = await inNamespace();
      const creationTime = '2020-02-03T04:05:06Z';
      await addClaim('data');
      await addSnapshot('old', 'data', {
        [ANNOTATIONS.restoreSize]: size,
        [ANNOTATIONS.creationTime]: creationTime,
      });
      const { status } = await until(snapshots, 'old', { status: { readyToUse: true, creationTime } });
      expect(status.restoreSize).toBe(reported);
    });
  });

  describe.concurrent('as a node', () => {
    test('binds a late claim only for a pod, which waits for it', async () => {
      const { add, get, addClaim, until } = await inNamespace();
      await addClaim('late', '1Gi', { storageClassName: 'late' });
      await addClaim('foreign', '1Gi', { storageClassName: 'foreign' });
      await add(pods, 'stuck', { spec: podSpec('foreign') });
      await until(claims, 'foreign', {
        metadata: { annotations: { 'volume.kubernetes.io/selected-node': 'sandbox' } },
      });
      expect((await get(claims, 'late')).status.phase).toBe('Pending');
      await add(pods, 'user', { spec: podSpec('late') });
      await until(pods, 'user', { status: { phase: 'Running' } });
      expect(await get(claims, 'late')).toMatchObject(bound);
      expect((await get(pods, 'stuck')).status.phase).toBe('Pending');
    });

    test('brings up a StatefulSet', async () => {
      const { namespace, add, until } = await inNamespace();
      const labels = { app: 'db' };
      const spec = {
        replicas: 3,
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: podSpec() },
        volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim(namespace, 'data', 'late').spec }],
      };
      await add(statefulSets, 'db', { spec });
      await until(statefulSets, 'db', { status: { readyReplicas: 3 } });
    });

    test.for([
      ['hang', { running: {} }],
      ['fail', { waiting: { reason: 'CrashLoopBackOff' } }],
    ])('keeps a pod unready while it is told to %s', async ([outcome, state]) => {
      const { add, until, relent } = await inNamespace();
      await add(pods, 'db', { spec: podSpec() }, { annotations: told(outcome) });
      await until(pods, 'db', { status: { phase: 'Running', containerStatuses: [{ ready: false, state }] } });
      await relent(pods, 'db');
      await until(pods, 'db', { status: { containerStatuses: [{ ready: true }] } });
    });

    test.for([
      ['by default', {}, 'Complete', { exitCode: 0 }],
      ['as told', { annotations: told('fail') }, 'Failed', { exitCode: 1, message: 'out of luck' }],
      ['by a program', { labels: { exit: '3' } }, 'Failed', { exitCode: 3, message: 'from the program' }],
    ])('finishes a Job %s', async ([, metadata, type, terminated]) => {
      const { namespace, add, until } = await inNamespace();
      const template = { metadata, spec: { ...podSpec(), restartPolicy: 'Never' } };
      await add(jobs, 'check', { spec: { backoffLimit: 0, template } });
      const conditions = expect.arrayContaining([expect.objectContaining({ type, status: 'True' })]);
      await until(jobs, 'check', { status: { conditions } });
      expect(await cluster.list(pods, { namespace })).toMatchObject([
        { status: { containerStatuses: [{ state: { terminated } }] } },
      ]);
      expect(new Set(programRuns).size).toBe(programRuns.length);
    });

    test('ends a deleted pod for a Job that waits for that', async () => {
      const { namespace, add, until, gone } = await inNamespace();
      const template = {
        metadata: { annotations: told('hang') },
        spec: { ...podSpec(), restartPolicy: 'Never' },
      };
      await add(jobs, 'check', { spec: { backoffLimit: 0, podReplacementPolicy: 'Failed', template } });
      await until(jobs, 'check', { status: { active: 1 } });
      const [{ metadata }] = await cluster.list(pods, { namespace });
      await cluster.remove(pods, metadata.name, namespace);
      await gone(pods, metadata.name);
    });
  });
});
