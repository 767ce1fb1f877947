import type { V1PolicyRule } from '@kubernetes/client-node';
import type { StowageFunction } from '../../shared/contract/function.ts';
import type { Manifest } from '../../shared/objects/object.ts';
import { accountOf } from './accounts.ts';
import { RBAC_GROUP } from './rbac.ts';

const READ = ['get', 'list', 'watch'];
const WRITE = ['create', 'update', 'patch', 'delete', 'deletecollection'];

/**
 * Adds a function's own kinds to Kubernetes' `view` and `edit` roles, which `admin` includes.
 * https://kubernetes.io/docs/reference/access-authn-authz/rbac/#aggregated-clusterroles
 */
export function userRoles({ name, subjects }: StowageFunction): Manifest[] {
  const custom = subjects.filter(({ group }) => group.includes('.') && !group.endsWith('.k8s.io'));
  const role = (into: string, kinds: typeof custom, verbs: string[]): Manifest[] => {
    const rules = kinds.map(
      ({ group, plural }): V1PolicyRule => ({ apiGroups: [group], resources: [plural], verbs }),
    );
    const metadata = {
      name: `${accountOf(name)}-${into}`,
      labels: { [`${RBAC_GROUP}/aggregate-to-${into}`]: 'true' },
    };
    return rules.length > 0 ? [{ apiVersion: `${RBAC_GROUP}/v1`, kind: 'ClusterRole', metadata, rules }] : [];
  };
  // What is cluster-wide stays with the cluster's administrators.
  return [
    ...role('view', custom, READ),
    ...role(
      'edit',
      custom.filter(({ namespaced }) => namespaced),
      WRITE,
    ),
  ];
}
