import * as z from 'zod';
import { Problem } from '../base/errors.ts';
import type { Reader } from '../kube/reader.ts';
import { ConfigMapData } from '../objects/config-map.ts';
import {
  type Manifest,
  metadataOf,
  type Ref,
  type Resource,
  Stored,
  shape,
  typeOf,
} from '../objects/object.ts';
import { namespaces, resource } from '../objects/resources.ts';
import { HOME_NAMESPACE } from './home.ts';

// A namespace is opted in by its label, or by `stowage install --namespaces`. That records its list in the
// cluster, so that it binds a function wherever that runs, even under an administrator's credentials.

export interface OptIn {
  /** What the function's objects say in a namespace that isn't opted in. */
  reason: string;
  /** The kinds that need it. Without this, all but events. */
  only?: Resource[];
  /** Further kinds that don't, since they are made in another product's namespace. */
  except?: Resource[];
  /** After the label has gone, the function keeps its rights while one of these has its finalizer. */
  cleansUp?: { resource: Resource; finalizer: string };
}

export const EVERY_NAMESPACE = '*';

export function optInListOf(functionName: string): Required<Ref> {
  return { namespace: HOME_NAMESPACE, name: `${functionName}-namespaces` };
}

export function entriesOf(list: ConfigMapData | undefined): string[] {
  const entries = list?.data.namespaces?.split(',') ?? [];
  return entries.map((entry) => entry.trim()).filter(Boolean);
}

export function admits(entries: string[], namespace: string | undefined): boolean {
  return entries.some((entry) => entry === namespace || entry === EVERY_NAMESPACE);
}

export function optInManifest(functionName: string, entries: string[]): Manifest {
  return {
    ...typeOf(ConfigMapData),
    metadata: optInListOf(functionName),
    data: { namespaces: entries.join() },
  };
}

export const Namespace = metadataOf(namespaces);

export function optInLabelOf(functionName: string): string {
  return `opt-in.stowage.dev/${functionName}`;
}

/** A pod in Stowage's own namespace could take the functions' rights, and one that is going takes no new objects. */
export function isLabelled(functionName: string, { metadata }: Stored): boolean {
  const { name, labels, deletionTimestamp } = metadata;
  return labels?.[optInLabelOf(functionName)] === 'true' && name !== HOME_NAMESPACE && !deletionTimestamp;
}

/** CEL, for a validation: the request's namespace has the label. */
export function namespaceIsLabelled(functionName: string): string {
  return `namespaceObject.metadata.?labels[?'${optInLabelOf(functionName)}'].orValue('') == 'true'`;
}

export function labelCommand(functionName: string, ...names: string[]): string {
  return `kubectl label --overwrite namespace ${names.join(' ')} ${optInLabelOf(functionName)}=true`;
}

export function optInCure(functionName: string, ...names: string[]): string {
  const others = names.filter((name) => name !== HOME_NAMESPACE);
  return others.length > 0
    ? `an administrator opts in with: ${labelCommand(functionName, ...others)}`
    : `${HOME_NAMESPACE} can't be opted in, so use another namespace`;
}

export function notOptedIn(functionName: string, reason: string, namespace = ''): Problem {
  return new Problem(
    reason,
    `${functionName} may not act in the namespace ${namespace}`,
    optInCure(functionName, namespace),
  );
}

export async function readOptedIn(
  reader: Reader,
  functionName: string,
): Promise<{ listed: string[]; labelled: string[] }> {
  const [list, labelled] = await Promise.all([
    reader.get(ConfigMapData, optInListOf(functionName)),
    readLabelled(reader, functionName),
  ]);
  return { listed: entriesOf(list), labelled };
}

export async function readLabelled(reader: Reader, functionName: string): Promise<string[]> {
  const found = await reader.list(Namespace, { labels: { [optInLabelOf(functionName)]: 'true' } });
  return found.filter((each) => isLabelled(functionName, each)).map(({ metadata }) => metadata.name);
}

// RBAC can't select namespaces by label, and admission can't confine reads. So in each labelled namespace the
// function binds a role to itself, and an admission policy refuses that binding anywhere else.

const RBAC = 'rbac.authorization.k8s.io/v1';
const Subject = z.object({ kind: z.string(), name: z.string(), namespace: z.string().optional() });
const Binding = Stored.extend({ subjects: z.array(Subject).default([]) });

export const grantedRoles = resource(RBAC, 'ClusterRole', 'clusterroles', 'cluster');
export const Grant = shape(resource(RBAC, 'RoleBinding', 'rolebindings'), Binding);
/** The binding of the rights that a function has everywhere. It says who the function is in this installation. */
export const Grantees = shape(
  resource(RBAC, 'ClusterRoleBinding', 'clusterrolebindings', 'cluster'),
  Binding,
);

/** The kinds whose tasks the runtime handles for every function that declares `optIn`. */
export const GRANT_SUBJECTS: Resource[] = [Namespace, Grant];

/** The name of the role, its bindings and their admission policy. */
export function grantNameOf(functionName: string): string {
  return `stowage-${functionName}-by-label`;
}

export function grantOf(functionName: string, namespace: string): Required<Ref> {
  return { namespace, name: grantNameOf(functionName) };
}

export function granteesOf(functionName: string): Ref {
  return { name: `stowage-${functionName}` };
}

/** No such endpoint exists. It comes with the other rights, so asking about it shows whether a binding is in force yet. */
export function proofOfGrant(functionName: string): { resource: Resource; subresource: string } {
  return { resource: Grant, subresource: grantNameOf(functionName) };
}
