import type { Fields } from '../../../shared/objects/merge-patch.ts';
import type { Manifest } from '../../../shared/objects/object.ts';
import { jobs } from '../../../shared/objects/resources.ts';
import { suspendedJobSpec } from '../../../shared/workloads/jobs.ts';
import type { Container, PodTemplate } from '../../../shared/workloads/pod.ts';
import { asLiteral } from '../../../shared/workloads/pod.ts';
import { CHECK_SCRIPT, checkVariables } from '../checks/invocation.ts';
import { confined } from '../copy/confine.ts';
import { derivedName } from '../names.ts';
import { type Owner, ownedObject, podLabels } from '../ownership.ts';
import type { Settings } from '../schema.ts';
import type { Attempt, Expected, ReaderName } from '../volume-check-schema.ts';
import { claimMountsOf } from './mounts.ts';
import type { ClaimUser } from './users.ts';

export const VOLUMES = '/stowage/volumes';
const SCRATCH = '/stowage/scratch';
/** For busybox, whose image runs as root. */
const UNPRIVILEGED_USER = 65532;
/** A device belongs to root and the node's group `disk`. */
const DISK_GROUP = 6;
/** What an entry point needs to become the owner of its data. */
const HARMLESS_CAPABILITIES = ['CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'KILL', 'SETGID', 'SETUID'];
const PLATFORM_LABELS = ['kubernetes.io/os', 'kubernetes.io/arch'];

/** The copy of one claim. */
export interface Copy {
  claim: string;
  name: string;
  isBlock: boolean;
}

function pick(object: unknown, fields: string[]): Fields {
  return Object.fromEntries(Object.entries(object ?? {}).filter(([field]) => fields.includes(field)));
}

export function nameFor(owner: Owner, purpose: string): string {
  return derivedName(`check-${purpose}`.replaceAll('.', '-'), [owner.uid, purpose]);
}

export const volumeName = (number: number): string => `volume-${number}`;

/** Of production's pod only this is taken: no label, variable, Secret, token or other container. */
export function podLike(
  production: { user: ClaimUser; container: Container } | undefined,
  copies: Copy[],
  serviceAccountName: string,
): PodTemplate['spec'] {
  const { user, container } = production ?? {};
  const identity = ['runAsUser', 'runAsGroup', 'runAsNonRoot', 'seLinuxOptions'];
  const { add = [], drop } = Object(container?.securityContext?.capabilities) as Record<
    string,
    string[] | undefined
  >;
  const podSecurity = pick(user?.spec.securityContext, [...identity, 'fsGroup', 'supplementalGroups']);
  if (copies.some(({ isBlock }) => isBlock))
    podSecurity.supplementalGroups = [...((podSecurity.supplementalGroups as number[]) ?? []), DISK_GROUP];

  // Links within the data, such as the one to a separate log, lead to production's paths.
  const volumeMounts = (user && container ? claimMountsOf(user, container) : []).flatMap(
    ({ claim, ...place }) => {
      const number = copies.findIndex((copy) => copy.claim === claim);
      return number < 0 ? [] : [{ name: volumeName(number), ...place }];
    },
  );
  return {
    ...pick(user?.spec, ['tolerations', 'runtimeClassName', 'imagePullSecrets']),
    nodeSelector: { 'kubernetes.io/os': 'linux', ...pick(user?.spec.nodeSelector, PLATFORM_LABELS) },
    serviceAccountName,
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    // A shell that is a container's first process ignores SIGTERM.
    terminationGracePeriodSeconds: 1,
    securityContext: {
      ...podSecurity,
      fsGroupChangePolicy: 'OnRootMismatch',
      seccompProfile: { type: 'RuntimeDefault' },
    },
    volumes: [
      ...copies.map(({ name }, number) => ({
        name: volumeName(number),
        persistentVolumeClaim: { claimName: name },
      })),
      { name: 'scratch', emptyDir: {} },
    ],
    containers: [
      {
        name: 'check',
        ...pick(container, ['image', 'imagePullPolicy']),
        securityContext: {
          ...pick(container?.securityContext, identity),
          readOnlyRootFilesystem: true,
          allowPrivilegeEscalation: false,
          capabilities: { drop, add: add.filter((each) => HARMLESS_CAPABILITIES.includes(each)) },
        },
        volumeMounts,
      },
    ],
  };
}

export function imageOf(reader: ReaderName, { image, probeImage }: Settings): string | undefined {
  return { own: undefined, stowage: image, busybox: probeImage }[reader];
}

/** The Job of one attempt. `pod` is what `podLike` gave, or the pod of an earlier attempt. */
export function checkJob(
  owner: Owner,
  pod: PodTemplate['spec'],
  attempt: Attempt,
  { copies, expected, settings }: { copies: Copy[]; expected: Expected; settings: Settings },
): Manifest {
  const { reader, volumes } = attempt;
  const earlier = pod.containers[0] as Container;
  const variables = checkVariables({
    volumes: VOLUMES,
    scratch: SCRATCH,
    report: '/dev/termination-log',
    chosen: Object.fromEntries(volumes.map((number) => [number, expected.volumes[number]?.chosen])),
    handOver: reader === 'own' && settings.image !== undefined,
  });
  const whole = (isBlock: boolean): { name: string; path: string }[] =>
    volumes
      .filter((number) => copies[number]?.isBlock === isBlock)
      .map((number) => ({ name: volumeName(number), path: `${VOLUMES}/${number}` }));
  const container = {
    name: earlier.name,
    ...(reader === 'own'
      ? pick(earlier, ['image', 'imagePullPolicy'])
      : { image: imageOf(reader, settings) }),
    command: ['sh', '-c', asLiteral(CHECK_SCRIPT)],
    env: Object.entries(variables).map(([name, value]) => ({ name, value })),
    resources: settings.checkResources,
    securityContext: securityFor(attempt, earlier.securityContext ?? {}, Object(pod.securityContext)),
    volumeMounts: [
      ...(reader === 'own' ? (earlier.volumeMounts ?? []) : []).filter(
        ({ mountPath }) => !mountPath.startsWith('/stowage/'),
      ),
      ...whole(false).map(({ name, path }) => ({ name, mountPath: path })),
      { name: 'scratch', mountPath: SCRATCH },
    ],
    volumeDevices: whole(true).map(({ name, path }) => ({ name, devicePath: path })),
  };
  const metadata = { labels: podLabels(owner, 'validation') };
  // Only the script's own report may become the termination message: its log holds names from the volume.
  const { metadata: marked, spec } = confined({ metadata, spec: pod });
  const template = { metadata: marked, spec: { ...spec, containers: [container] } };
  const purpose = [reader, attempt.runAs, ...volumes].join('-');
  return ownedObject(
    owner,
    jobs,
    derivedName(`check-${copies[0]?.claim}`.replaceAll('.', '-'), [owner.uid, purpose]),
    {
      spec: suspendedJobSpec({ backoffLimit: 0, template }),
    },
  );
}

/** Our own images meet the restricted Pod Security Standard, unless only root can read the volume. */
function securityFor({ reader, runAs }: Attempt, container: Fields, pod: Fields): Fields {
  if (reader === 'own' && runAs === undefined) return container;
  const user =
    runAs ?? container.runAsUser ?? pod.runAsUser ?? (reader === 'busybox' ? UNPRIVILEGED_USER : undefined);
  return {
    ...container,
    runAsUser: user,
    runAsNonRoot: user !== 0,
    capabilities: { drop: ['ALL'], add: user === 0 ? HARMLESS_CAPABILITIES : [] },
  };
}
