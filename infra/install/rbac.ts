import type { RbacV1Subject, V1PolicyRule } from '@kubernetes/client-node';
import type { Permission } from '../../shared/contract/function.ts';
import { HOME_NAMESPACE } from '../../shared/contract/home.ts';
import { EVERY_NAMESPACE } from '../../shared/contract/opt-in.ts';
import type { Manifest } from '../../shared/objects/object.ts';

export const RBAC_GROUP = 'rbac.authorization.k8s.io';

/** Roles and bindings that give these subjects exactly these permissions. */
export function grants(
  name: string,
  permissions: Permission[],
  subjects: RbacV1Subject[],
  optedIn: string[],
): Manifest[] {
  const byNamespace = new Map<string, Permission[]>();
  for (const permission of permissions) {
    for (const namespace of scopesOf(permission, optedIn)) {
      byNamespace.set(namespace, [...(byNamespace.get(namespace) ?? []), permission]);
    }
  }
  return [...byNamespace].flatMap(([namespace, granted]) => {
    const kind = namespace === EVERY_NAMESPACE ? 'ClusterRole' : 'Role';
    const metadata = namespace === EVERY_NAMESPACE ? { name } : { name, namespace };
    const apiVersion = `${RBAC_GROUP}/v1`;
    return [
      { apiVersion, kind, metadata, rules: rules(granted) },
      {
        apiVersion,
        kind: `${kind}Binding`,
        metadata,
        roleRef: { apiGroup: RBAC_GROUP, kind, name },
        subjects,
      },
    ];
  });
}

function scopesOf({ optIn, namespace }: Permission, optedIn: string[]): string[] {
  if (optIn) return optedIn;
  // Another product's namespace may not exist, so a right to one named object there is granted by name alone.
  return [namespace === HOME_NAMESPACE ? namespace : EVERY_NAMESPACE];
}

export function rules(permissions: Permission[]): V1PolicyRule[] {
  const merged = new Map<string, V1PolicyRule>();
  for (const { resource, subresource, verbs, name } of permissions) {
    const plural = subresource ? `${resource.plural}/${subresource}` : resource.plural;
    const key = `${resource.group} ${plural} ${name}`;
    merged.set(key, {
      apiGroups: [resource.group],
      resources: [plural],
      ...(name && { resourceNames: [name] }),
      verbs: [...new Set([...(merged.get(key)?.verbs ?? []), ...verbs])],
    });
  }
  return [...merged.values()];
}
