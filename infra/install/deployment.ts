import type { V1Container, V1DeploymentStrategy, V1PodSpec, V1Probe } from '@kubernetes/client-node';
import * as z from 'zod';
import { digest } from '../../shared/base/digest.ts';
import { toYaml } from '../../shared/base/yaml.ts';
import type { StowageFunction } from '../../shared/contract/function.ts';
import { HOME_NAMESPACE } from '../../shared/contract/home.ts';
import type { Config } from '../../shared/fleet/config.ts';
import { type Manifest, typeOf } from '../../shared/objects/object.ts';
import { configMaps, deployments } from '../../shared/objects/resources.ts';
import { CONFIG_FOLDER, CREDENTIALS_SECRET, type PodCredentials, podCredentials } from './pod-credentials.ts';

export interface Workload {
  image: string;
  /** What tasks and logs call the cluster. */
  cluster: string;
  functions: string[];
  /** By function name. */
  settings: Record<string, unknown>;
}

/** The settings that are credentials, and their variables. Each has a twin setting, ending in `Env`, that names one. */
const SECRET_SETTINGS: Record<string, string> = {
  clientSecret: 'STOWAGE_CLIENT_SECRET',
  webhookUrl: 'STOWAGE_WEBHOOK_URL',
};

/**
 * The old pod is stopped first, since two versions would undo each other's work. `Recreate` would do that too, but
 * server-side apply can't change an existing Deployment to it.
 */
const STRATEGY: V1DeploymentStrategy = {
  type: 'RollingUpdate',
  rollingUpdate: { maxSurge: 0, maxUnavailable: 1 },
};

const PORT = 8080;
export const CONFIG_FILE = 'config.yaml';

/** A function that runs pods from Stowage's own image has the setting `image`. */
export function takesImage({ settings }: StowageFunction): boolean {
  return settings instanceof z.ZodObject && 'image' in settings.shape;
}

export function secretsOf({ settings }: Workload): [setting: string, variable: string][] {
  const isSet = (setting: string): boolean =>
    Object.values(settings).some((own) => Object.hasOwn(own as object, setting));
  return Object.entries(SECRET_SETTINGS).filter(([setting]) => isSet(setting));
}

/** `stowage run` or, given the queues, `stowage forward`. It is named after its service account. */
export function deploymentManifests(
  workload: Workload,
  account: string,
  { queuePrefix, iamRole }: { queuePrefix?: string | undefined; iamRole?: string | undefined } = {},
): Manifest[] {
  const metadata = { namespace: HOME_NAMESPACE, name: account };
  const labels = { 'app.kubernetes.io/name': account };
  const config = toYaml(configOf(workload));
  const command = queuePrefix ? ['forward', '--queue-prefix', queuePrefix] : ['run'];
  // A forwarder signs in to no cloud on a function's behalf.
  const settings = queuePrefix
    ? []
    : workload.functions.map((name) => (workload.settings[name] ?? {}) as object);
  const credentials = podCredentials(iamRole, settings);
  const pod: V1PodSpec = {
    serviceAccountName: account,
    automountServiceAccountToken: true,
    enableServiceLinks: false,
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    // The image names its user. OpenShift picks another, and refuses a pod that asks for one.
    securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
    containers: [container(workload.image, command, credentials)],
    volumes: [{ name: 'config', configMap: { name: account } }, ...credentials.volumes],
  };
  // The digest restarts the pod when its configuration changes.
  const template = { metadata: { labels, annotations: { 'stowage.dev/config': digest(config) } }, spec: pod };
  return [
    { ...typeOf(configMaps), metadata, data: { [CONFIG_FILE]: config } },
    {
      ...typeOf(deployments),
      metadata,
      spec: { replicas: 1, strategy: STRATEGY, selector: { matchLabels: labels }, template },
    },
  ];
}

function container(image: string, command: string[], { env, volumeMounts }: PodCredentials): V1Container {
  const probe = (path: string): V1Probe => ({ httpGet: { path, port: 'http' }, timeoutSeconds: 5 });
  return {
    name: 'stowage',
    image,
    args: [...command, '--config', `${CONFIG_FOLDER}/${CONFIG_FILE}`, '--listen', `0.0.0.0:${PORT}`],
    ...(env.length > 0 && { env }),
    envFrom: [{ secretRef: { name: CREDENTIALS_SECRET, optional: true } }],
    ports: [{ name: 'http', containerPort: PORT }],
    livenessProbe: probe('/healthz'),
    readinessProbe: probe('/readyz'),
    resources: { requests: { cpu: '50m', memory: '192Mi' }, limits: { memory: '1Gi' } },
    securityContext: {
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ['ALL'] },
    },
    volumeMounts: [{ name: 'config', mountPath: CONFIG_FOLDER, readOnly: true }, ...volumeMounts],
  };
}

/** Manifests end up in git, so a secret setting gives way to a variable from the pod's environment. */
function configOf({ cluster, functions, settings }: Workload): Config {
  const printable = functions.flatMap((name) => {
    if (!settings[name]) return [];
    const own = Object.entries(settings[name] as object).map(([key, value]) =>
      SECRET_SETTINGS[key] ? [`${key}Env`, SECRET_SETTINGS[key]] : [key, value],
    );
    return [[name, Object.fromEntries(own)]];
  });
  return {
    clusters: [{ name: cluster, inCluster: true, functions, settings: Object.fromEntries(printable) }],
  };
}

/** Makes `--image` the default of that setting. */
export function withImage(
  settings: Record<string, unknown>,
  functions: StowageFunction[],
  image: string | undefined,
): Record<string, unknown> {
  const takers = image ? functions.filter(takesImage) : [];
  return {
    ...settings,
    ...Object.fromEntries(takers.map(({ name }) => [name, { image, ...(settings[name] as object) }])),
  };
}
