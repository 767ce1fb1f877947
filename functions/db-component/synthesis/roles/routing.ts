import { Problem } from '../../../../shared/base/errors.ts';
import { ANNOTATION, LABEL } from '../../names.ts';
import type { Container } from '../../pod-schema.ts';
import type { Layer, Scope } from '../component.ts';
import { type LeaderTest, leaderTestOf, literalOf, patroniRoleLabel } from './leader-tests.ts';
import { readsAnnotation, withoutProbe, withProbe } from './probe.ts';
import { leaderRole, takesWritesAnywhere, votes } from './roles.ts';

/** How a component's Services find the pod that takes writes. */
export interface Routing {
  /**
   * - anyPod: there are no roles, or all take writes.
   * - engineLabel: the engine labels its leader.
   * - firstPod: there is one replica, or nothing can promote another.
   * - probe: only the leader is ready.
   * - userLabel: none of these is safe, so the user has to label the leader.
   */
  by: 'anyPod' | 'engineLabel' | 'firstPod' | 'probe' | 'userLabel';
  /** What the Services select beyond the component's own labels. */
  selector: Record<string, string>;
  /** Set if the pods ask who the primary is: always the first pod, or whoever leads. */
  primary?: 'first' | 'moves';
  /** For `userLabel`: a probe or the first pod would do, but the leader may have moved, so switching isn't safe. */
  couldBeRouted?: boolean;
}

export const PROBED = { [LABEL.probed]: 'true' };

export function firstPodOf({ workload }: Scope): Routing {
  return { by: 'firstPod', selector: { [LABEL.podName]: `${workload}-0` } };
}

/** Patroni on another store, such as etcd, may be given the label's name but never sets it. */
function patroniSelector(main: Container): Routing['selector'] | undefined {
  const label = patroniRoleLabel(main);
  if (!label || !literalOf(main, 'DCS_ENABLE_KUBERNETES_API', 'PATRONI_KUBERNETES_LABELS')) return undefined;
  const value = literalOf(main, 'KUBERNETES_LEADER_LABEL_VALUE', 'PATRONI_KUBERNETES_LEADER_LABEL_VALUE');
  return { [label]: value ?? 'master' };
}

function choose(scope: Scope, main: Container): Routing & { test?: LeaderTest } {
  const { definition, history } = scope;
  const leader = leaderRole(definition);
  if (!leader || takesWritesAnywhere(definition)) return { by: 'anyPod', selector: {} };
  const selector = patroniSelector(main);
  if (selector) return { by: 'engineLabel', selector };

  const byUser: Routing = { by: 'userLabel', selector: { [LABEL.role]: leader } };
  const isAlone = membersOf(scope) <= 1;
  const test = leaderTestOf(scope, main);
  // A single replica that may get company has its probe from the start, so that scaling out restarts nothing.
  const isProbed = test && (!isAlone || test.takesNewMembers);
  const isPinned = !isProbed && (isAlone || promotesNobody(scope) || joinsNobody(scope));
  if (!isProbed && !isPinned) return byUser;
  const isOnlyPod = isAlone && scope.spec.replicas === 1;
  if (history.isRoutedByUser && (isProbed || !isOnlyPod)) return { ...byUser, couldBeRouted: true };
  // As when Redis loses its Sentinels: the first pod may by now be a replica.
  if (history.isRoutedByProbe && isPinned && !isOnlyPod) return { ...byUser, couldBeRouted: true };
  if (isPinned) return firstPodOf(scope);
  return { by: 'probe', selector: { ...PROBED, ...(isOnlyPod && firstPodOf(scope).selector) }, test };
}

/** KubeBlocks' sidecar promotes a Replication's replicas, unless the engine has a role probe of its own. */
function promotesNobody({ definition }: Scope): boolean {
  return definition.workloadType === 'Replication' && !definition.rsmSpec?.roleProbe?.customHandler?.length;
}

/** Only KubeBlocks' sidecar adds members to this engine's group, so the first pod stays its leader. */
export function joinsNobody({ definition }: Scope): boolean {
  return definition.workloadType === 'Consensus' && definition.characterType === 'postgresql';
}

/** A group that votes goes on counting the members that were scaled away. */
export function membersOf({ definition, spec, history }: Scope): number {
  return votes(definition) ? Math.max(spec.replicas, history.members) : spec.replicas;
}

/** New pods that nobody adds to the group would elect a leader of their own, and the Service would reach it. */
function refuseNewMembers(scope: Scope, { by, test }: ReturnType<typeof choose>): void {
  const { definition, spec, history, workload } = scope;
  const wouldReachThem = by === 'anyPod' ? votes(definition) : test && !test.takesNewMembers;
  if (!wouldReachThem || history.members === 0 || spec.replicas <= history.members) return;
  throw new Problem(
    'MembersFixed',
    `its group was formed with ${history.members} members, and further pods would form another`,
    `set replicas to ${history.members}, or add the members yourself and delete the StatefulSet ${workload} with --cascade=orphan`,
  );
}

export const routing: Layer = {
  source: () => "the definition's roles",
  apply({ pod }, scope) {
    const [main] = pod.containers;
    if (!main) return {};
    const choice = choose(scope, main);
    refuseNewMembers(scope, choice);
    const { test, ...routing } = choice;
    const probed = test ? withProbe(pod, main, test, scope) : withoutProbe(pod);
    const asks =
      scope.definition.workloadType === 'Replication' && readsAnnotation(probed, ANNOTATION.primary);
    if (asks && routing.by === 'firstPod') routing.primary = 'first';
    if (asks && test?.followsPrimary) routing.primary = 'moves';
    return { routing, pod: probed };
  },
};
