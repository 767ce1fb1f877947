import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Cluster as databases } from '../../../functions/db-component/api.ts';
import { loadFunctions } from '../../../infra/cli/functions.ts';
import { podCredentials } from '../../../infra/install/pod-credentials.ts';
import { fetchText } from '../../../shared/http/transport.ts';
import { typeOf } from '../../../shared/objects/object.ts';
import { stowage } from '../../support/cli.ts';
import { startCluster } from '../../support/cluster.ts';

const RBAC = 'rbac.authorization.k8s.io';
let cluster;
beforeAll(async () => {
  const bindings = ['view', 'admin'].map((name) => ({
    apiVersion: `${RBAC}/v1`,
    kind: 'RoleBinding',
    metadata: { namespace: 'default', name },
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name },
    subjects: [{ kind: 'User', name }],
  }));
  cluster = await startCluster({
    functions: await loadFunctions(['all']),
    manifests: bindings,
    controllers: true,
  });
});
afterAll(() => cluster?.stop());

it.each([
  ['admin', 'create', 'validationstrategies.snapshotmanager.ciscosso.io', true],
  ['admin', 'delete', 'datavolumes.cdi.kubevirt.io', true],
  ['view', 'list', 'validationruns.snapshotmanager.ciscosso.io', true],
  ['view', 'create', 'validationruns.snapshotmanager.ciscosso.io', false],
  ['view', 'get', 'servicedescriptors.apps.kubeblocks.io', false],
  ['admin', 'patch', 'restorerecords.stowage.dev', false],
])("a namespace's %s may %s %s: %s", async (user, verb, kind, allowed) => {
  const [, resource, group] = /^(\w+)\.(.+)/.exec(kind);
  const body = { spec: { user, resourceAttributes: { namespace: 'default', verb, resource, group } } };
  const request = { method: 'POST', path: '/apis/authorization.k8s.io/v1/subjectaccessreviews', body };
  await expect
    .poll(async () => JSON.parse(await fetchText(cluster.transport, request)).status.allowed)
    .toBe(allowed);
});

it('uninstalls only once no deletion is waiting for a policy, and leaves the finalizers of others', async () => {
  const database = (name) => ({
    ...typeOf(databases),
    metadata: { namespace: 'default', name, finalizers: ['stowage.dev/db-component', 'example.com/other'] },
    spec: { clusterDefinitionRef: 'postgresql', terminationPolicy: 'DoNotTerminate' },
  });
  const finalizersOf = async (name) => (await cluster.get(databases, name, 'default')).metadata.finalizers;
  const uninstall = () => stowage(['uninstall', '--timeout=1', '--kubeconfig', cluster.plane.kubeconfig]);
  await cluster.apply(database('running'), database('held'));
  await cluster.remove(databases, 'held', 'default');

  expect(await uninstall()).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Cluster default/held; it is being deleted'),
  });
  expect(await finalizersOf('running')).toHaveLength(2);

  await cluster.patch(databases, 'held', 'default', { metadata: { finalizers: [] } });
  // A function that has been switched off is searched too.
  const config = join(cluster.plane.dir, 'config.yaml');
  writeFileSync(config, 'functions: [pvc-count]');
  const { code } = await stowage(['uninstall', '--config', config, '--kubeconfig', cluster.plane.kubeconfig]);
  expect([code, await finalizersOf('running')]).toEqual([0, ['example.com/other']]);
});

it.each(['/secret', '/etc/secret', '/etc/stowage/secret', 'run/azure/secret'])(
  'mounts nothing over the folder of %s',
  (file) => {
    expect(() => podCredentials(undefined, [{ clientSecretFile: file }])).toThrow('a folder of its own');
  },
);
