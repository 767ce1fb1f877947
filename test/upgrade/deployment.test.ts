import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { runs } from '../../functions/snapshot-validation/names.ts';
import { HOME_NAMESPACE } from '../../shared/contract/home.ts';
import { claims, pods } from '../../shared/objects/resources.ts';
import { run } from '../node/harness/commands.ts';
import { buildImage } from '../node/harness/images.ts';
import { Objects } from '../node/harness/objects.ts';
import { openNode } from '../node/harness/set-up.ts';
import { startNode } from '../node/harness/start.ts';
import { STOWAGE_IMAGE } from '../node/images/stowage.ts';
import { startWebServer } from '../node/restore/web.ts';
import { projectPath } from '../support/aws.ts';
import { lifeOf, oldExample, query, startDatabase } from './databases.ts';
import { copyOf, letCheckEnd, startRun, until, WAIT } from './runs.ts';

const release = inject('release');
const OLD = { folder: release, image: 'localhost/stowage:0.1.0' };
const NEW = { folder: projectPath(''), image: STOWAGE_IMAGE };
const CONFIG = {
  functions: ['storage-class', 'pvc-count', 'data-volume', 'snapshot-validation', 'db-component'],
  settings: { 'snapshot-validation': { networkPoliciesEnforced: true } },
};

let node, cluster, ns, before;

const stowage = ({ folder }, ...args) =>
  run(process.execPath, [join(folder, 'dist/stowage.js'), ...args, ...cluster.flags]);
const reaches = (name, phase) => ns.waitFor(runs, name, ({ status }) => status?.phase === phase);

async function install(version) {
  const config = join(node.folder, 'stowage.json');
  writeFileSync(config, JSON.stringify(CONFIG));
  const flags = ['--image', version.image, '--config', config, '--namespaces', ns.name];
  await cluster.kubectl(['apply', '--filename=-'], await stowage(version, 'install', ...flags));
}

const rollOut = () =>
  cluster.kubectl(['rollout', 'status', '--namespace', HOME_NAMESPACE, 'deployment/stowage']);
const ownPods = () => new Objects(cluster.admin, HOME_NAMESPACE).list(pods);

describe.skipIf(!release)('when the Deployment of 0.1.0 is upgraded without a pause', () => {
  beforeAll(async () => {
    const oldImage = { ...(await buildImage('stowage.ts')), names: [OLD.image], copy: { '/app': release } };
    node = await startNode({ images: [oldImage] });
    cluster = await openNode(node.folder);
    ns = await cluster.newNamespace();
    await install(OLD);
    await rollOut();
    await cluster.apply(oldExample('db-component/postgresql.yaml'));
    await Promise.all([startDatabase(ns, 'orders'), startWebServer(ns, 'web')]);
    await startRun(ns, 'checking', { first: WAIT });
    await reaches('checking', 'Validation');
    before = await lifeOf(ns, 'orders');

    // Its first steps fall to the old pod, and the rest to the new one.
    await startRun(ns, 'starting', {});
    await install(NEW);
  });

  afterAll(async () => {
    cluster?.transport.close();
    await node?.stop();
  });

  test('the old pod is stopped before the new one is made, which starts at its first try', async () => {
    const imageOf = ({ spec }) => spec.containers[0].image;
    const staying = await until(async () => {
      const all = await ownPods();
      expect(all.map(imageOf)).toContain(NEW.image);
      return all.filter(({ metadata }) => !metadata.deletionTimestamp);
    });
    expect(staying.map(imageOf)).toEqual([NEW.image]);

    await rollOut();
    const started = { status: { containerStatuses: [{ ready: true, restartCount: 0 }] } };
    await until(async () => expect(await ownPods()).toMatchObject([started]));
  });

  test('the runs that were under way pass, and leave nothing', async () => {
    await letCheckEnd(ns, 'checking');
    for (const name of ['checking', 'starting']) {
      const { status } = await reaches(name, 'Done');
      expect(status, status.message).toMatchObject({ verdict: 'Passed' });
      expect([...(await copyOf(ns, name, pods)), ...(await copyOf(ns, name, claims))]).toEqual([]);
    }
  });

  test('a volume check proves the database, which has not restarted', async () => {
    const inNamespace = ['--namespace', ns.name];
    await stowage(NEW, 'validate', 'pvc/data-orders-postgresql-0', '--take-snapshot', ...inNamespace);
    // It exits with 1 unless every volume is proven.
    const audit = await stowage(NEW, 'audit', ...inNamespace);
    expect(audit).toMatch(/\b2 of 2\b/);
    expect(await lifeOf(ns, 'orders')).toEqual(before);
    expect(await query(ns, 'orders', 'select count(*) from orders')).toBe('1000');
  });

  test('the doctor finds nothing wrong', async () => {
    // It exits with 1 on any failure.
    expect(await stowage(NEW, 'doctor')).toContain('snapshot-validation');
  });
});
