import * as z from 'zod';
import { messageOf, Problem, parseOrExplain } from '../../../shared/base/errors.ts';
import { asJson } from '../../../shared/base/json.ts';
import { expandedSize, fromYaml } from '../../../shared/base/yaml.ts';
import { type Fields, isRecord } from '../../../shared/objects/merge-patch.ts';
import type { Manifest } from '../../../shared/objects/object.ts';
import type { Labels } from '../../../shared/objects/selectors.ts';
import type { Kustomization } from '../strategy-schema.ts';
import { strategicMerge } from './strategic-merge.ts';

// A path steps through lists. Its steps after "+" are created where missing.

const POD = 'spec.template.spec';
export const termPaths = (kind: 'podAffinity' | 'podAntiAffinity'): string[] => [
  `${POD}.affinity.${kind}.requiredDuringSchedulingIgnoredDuringExecution`,
  `${POD}.affinity.${kind}.preferredDuringSchedulingIgnoredDuringExecution.podAffinityTerm`,
];

const LABEL_PATHS: Record<string, string[]> = {
  Service: ['+spec.selector'],
  StatefulSet: [
    '+spec.selector.matchLabels',
    '+spec.template.metadata.labels',
    'spec.volumeClaimTemplates.+metadata.labels',
    ...[...termPaths('podAffinity'), ...termPaths('podAntiAffinity'), `${POD}.topologySpreadConstraints`].map(
      (term) => `${term}.labelSelector.matchLabels`,
    ),
  ],
};

const CONFIG_MAP_PATHS = [
  `${POD}.volumes.configMap`,
  `${POD}.volumes.projected.sources.configMap`,
  ...['containers', 'initContainers'].flatMap((list) => [
    `${POD}.${list}.env.valueFrom.configMapKeyRef`,
    `${POD}.${list}.envFrom.configMapRef`,
  ]),
];

const Addressed = z.object({ kind: z.string(), metadata: z.object({ name: z.string() }) });

/** Patches, then the prefix, labels and annotations, with the results that kustomize gives. */
export function kustomize(originals: Manifest[], kustomization: Kustomization): Manifest[] {
  const { namePrefix, commonLabels, commonAnnotations, patches = {} } = kustomization;
  const objects = structuredClone(originals);
  for (const name of Object.keys(patches).sort()) {
    try {
      for (const patch of parsePatches(patches[name] ?? '')) applyPatch(objects, patch);
    } catch (error) {
      // After its first line, the parser's message draws the text.
      throw new Problem(
        'Invalid',
        `spec.kustomization.patches.${name}: ${messageOf(error).split('\n')[0]}`,
        'correct that patch',
      );
    }
  }

  const rename = (kind: string, holder: Fields, field: string): void => {
    if (originals.some((each) => each.kind === kind && each.metadata.name === holder[field]))
      holder[field] = namePrefix + holder[field];
  };
  for (const object of objects) {
    object.metadata.name = namePrefix + object.metadata.name;
    extend(object, ['+metadata.labels', ...(LABEL_PATHS[object.kind] ?? [])], commonLabels);
    extend(object, ['+metadata.annotations', 'spec.template.+metadata.annotations'], commonAnnotations);
    for (const spec of reach(object, 'spec')) rename('Service', spec, 'serviceName');
    for (const path of CONFIG_MAP_PATHS)
      for (const ref of reach(object, path)) rename('ConfigMap', ref, 'name');
  }
  return objects;
}

/** Far above what a strategy can hold, so only aliases reach it. */
const MAX_PATCH_LENGTH = 4_000_000;

function parsePatches(text: string): unknown[] {
  const patches = fromYaml(text).filter((patch) => patch !== null);
  if (expandedSize(patches) > MAX_PATCH_LENGTH) throw new Error('its aliases expand too far');
  // No two fields may share what an alias named.
  return asJson(patches);
}

function applyPatch(objects: Manifest[], patch: unknown): void {
  const { kind, metadata } = parseOrExplain(Addressed, patch, 'names no object');
  const index = objects.findIndex((each) => each.kind === kind && each.metadata.name === metadata.name);
  const target = objects[index];
  if (!target) throw new Error(`${kind} ${metadata.name} is not among the objects copied`);
  const patched = strategicMerge(target, patch) as Manifest | undefined;
  if (!patched?.metadata) throw new Error(`cannot delete ${kind} ${metadata.name}`);
  if (patched.metadata.namespace !== target.metadata.namespace)
    throw new Error("metadata.namespace: the copy stays in the strategy's namespace");
  objects[index] = patched;
}

function extend(object: Manifest, paths: string[], entries: Labels = {}): void {
  if (Object.keys(entries).length === 0) return;
  for (const path of paths) for (const map of reach(object, path)) Object.assign(map, entries);
}

export function reach(root: Fields, path: string): Fields[] {
  let found = [root];
  let creating = false;
  for (const step of path.split('.')) {
    creating ||= step.startsWith('+');
    const field = step.replace('+', '');
    if (creating) for (const parent of found) parent[field] ??= {};
    found = found.flatMap((parent) => parent[field]).filter(isRecord);
  }
  return found;
}

/** The names of the containers that the patches delete. Call it only once they have been applied. */
export function deletedContainers({ patches = {} }: Kustomization): unknown[] {
  return Object.values(patches)
    .flatMap((text) => parsePatches(text).filter(isRecord))
    .flatMap((patch) => ['containers', 'initContainers'].flatMap((list) => reach(patch, `${POD}.${list}`)))
    .flatMap(({ name, $patch }) => ($patch === 'delete' && name ? [name] : []));
}
