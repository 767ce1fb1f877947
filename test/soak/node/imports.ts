import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { dataVolumes } from '../../../functions/data-volume/names.ts';
import { typeOf } from '../../../shared/objects/object.ts';
import { pods, secrets } from '../../../shared/objects/resources.ts';
import { podManifest } from '../../node/harness/manifests.ts';
import { serveFiles } from '../../node/harness/web-server.ts';
import { eventually } from '../patience.ts';

const MIB = 2 ** 20;
/** As QEMU's user. A restart of the kubelet may break off its start. */
const READER = { securityContext: { runAsUser: 107, runAsGroup: 107 }, restartPolicy: 'OnFailure' };
const STORAGE = {
  accessModes: ['ReadWriteOnce'],
  volumeMode: 'Filesystem',
  resources: { requests: { storage: '32Mi' } },
};

const dataVolume = (name, source) => ({
  ...typeOf(dataVolumes),
  metadata: { name },
  spec: { source, storage: STORAGE },
});

/** Gives a function that imports a disk, clones it into another namespace, reads the clone, and deletes both. */
export async function openLibrary(cluster) {
  const [golden, team] = await Promise.all([cluster.newNamespace(), cluster.newNamespace()]);
  // Data at both ends, so that half a disk shows.
  const disk = Buffer.concat([
    Buffer.alloc(MIB),
    randomBytes(MIB / 4),
    Buffer.alloc(30.5 * MIB),
    randomBytes(MIB / 4),
  ]);
  const digest = createHash('sha256').update(disk).digest('hex');
  const origin = await serveFiles(golden, { 'disk.img.gz': gzipSync(disk) }, 'ada:hunter2');
  await golden.apply({
    ...typeOf(secrets),
    metadata: { name: 'login' },
    stringData: { accessKeyId: 'ada', secretKey: 'hunter2' },
  });

  return async (turn) => {
    const name = `disk-${turn}`;
    // The clone starts as soon as the import is called ready, so it would have whatever that lacked.
    await team.apply(dataVolume(name, { pvc: { namespace: golden.name, name } }));
    await golden.apply(dataVolume(name, { http: { url: `${origin}/disk.img.gz`, secretRef: 'login' } }));
    await eventually(name, async () => {
      const [original, clone] = await Promise.all([golden, team].map((ns) => ns.get(dataVolumes, name)));
      assert.equal(clone.status?.phase, 'Succeeded', JSON.stringify([original.status, clone.status]));
    });
    // A pod's log can't be read while the kubelet is down.
    const script = 'sha256sum < /data/disk.img > /dev/termination-log';
    await team.apply(podManifest(name, { script, claims: { '/data': name }, spec: READER }));
    const { message } = await eventually(`the reader of ${name}`, async () => {
      const { phase, containerStatuses } = (await team.get(pods, name)).status;
      assert.equal(phase, 'Succeeded', JSON.stringify(containerStatuses));
      return containerStatuses[0].state.terminated;
    });
    assert.equal(message, `${digest}  -\n`, `the clone ${name} was called ready, and reads as ${message}`);
    await team.remove(pods, name);
    for (const ns of [team, golden]) await ns.remove(dataVolumes, name);
  };
}
