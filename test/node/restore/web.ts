import { strategyFor } from '../../../infra/sandbox/tour/snapshot-validation.ts';
import { mergePatch } from '../../../shared/objects/merge-patch.ts';
import { typeOf } from '../../../shared/objects/object.ts';
import { pods, services, statefulSets } from '../../../shared/objects/resources.ts';
import { isReady } from '../harness/namespace.ts';
import { startRun } from './shop.ts';

export const script = (name, text, more = {}) => ({
  name,
  image: 'busybox:1',
  command: ['sh', '-c', text],
  ...more,
});

/** Logs each connection, and serves its volume. */
export const SERVER =
  'trap exit TERM; [ -e /data/file ] || echo precious > /data/file; httpd -f -vv -p 8080 -h /data & wait';
export const FETCH = 'printf "GET /file HTTP/1.0\\r\\n\\r\\n" | nc -w 3 check-web 8080 | grep precious';

export const hook = (containers, job = {}, spec = {}) => ({
  hooks: {
    validation: {
      backoffLimit: 0,
      ...job,
      template: { spec: { terminationGracePeriodSeconds: 1, containers, ...spec } },
    },
  },
});

export const patching = (spec) => ({
  kustomization: {
    patches: {
      one: JSON.stringify({ kind: 'StatefulSet', metadata: { name: 'web' }, spec: { template: { spec } } }),
    },
  },
});

/** A StatefulSet that serves one file from its claim, and a snapshot of that. All are called `name`. */
export async function startWebServer(ns, name) {
  const [metadata, labels] = [{ name }, { app: name }];
  const container = script('web', SERVER, { volumeMounts: [{ name: 'data', mountPath: '/data' }] });
  const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  await ns.apply(
    { ...typeOf(services), metadata, spec: { selector: labels, ports: [{ port: 8080 }] } },
    {
      ...typeOf(statefulSets),
      metadata,
      spec: {
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: { containers: [container] } },
        volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim }],
      },
    },
  );
  await ns.waitFor(pods, `${name}-0`, isReady);
  await ns.exec(`${name}-0`, 'until [ -s /data/file ]; do sleep 0.1; done; sync -f /data');
  await ns.snapshot(`data-${name}-0`, name);
}

/** A small web server with a snapshot. `start` runs a strategy whose check, unless changed, fetches from the copy. */
export async function openWeb(cluster) {
  const ns = await cluster.newNamespace();
  await startWebServer(ns, 'web');
  const additionalResources = [{ kind: 'Service', name: 'web' }];
  const usual = strategyFor(
    ns.name,
    'web',
    { app: 'check-web' },
    { additionalResources, ...hook([script('check', FETCH)]) },
  );
  return {
    ns,
    async start(...changes) {
      await ns.apply(changes.reduce((strategy, spec) => mergePatch(strategy, { spec }), usual));
      return startRun(ns, 'web');
    },
  };
}
