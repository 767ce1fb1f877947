import { type Fields, isRecord } from '../../../shared/objects/merge-patch.ts';

const MAX_DEPTH = 64;

/** The lists of a StatefulSet or Service that merge item by item, by the field that holds them and its parent. */
const MERGE_KEYS = new Map([
  ['spec.containers', 'name'],
  ['spec.initContainers', 'name'],
  ['spec.volumes', 'name'],
  ['spec.imagePullSecrets', 'name'],
  ['spec.resourceClaims', 'name'],
  ['spec.schedulingGates', 'name'],
  ['spec.hostAliases', 'ip'],
  ['spec.topologySpreadConstraints', 'topologyKey'],
  ['spec.ports', 'port'],
  ...['containers', 'initContainers'].flatMap((list): [string, string][] => [
    [`${list}.env`, 'name'],
    [`${list}.ports`, 'containerPort'],
    [`${list}.volumeMounts`, 'mountPath'],
    [`${list}.volumeDevices`, 'devicePath'],
  ]),
]);

/** Lists that tell items with one key apart by a second field, and what that field means when absent. */
const SECOND_KEYS = new Map([
  ['port', ['protocol', 'TCP']],
  ['containerPort', ['protocol', 'TCP']],
  ['topologyKey', ['whenUnsatisfiable', 'DoNotSchedule']],
]);

/** A strategic merge patch as kustomize applies it. Gives `undefined` for what the patch deletes. */
export function strategicMerge(target: unknown, patch: unknown, path: string[] = []): unknown {
  if (path.length > MAX_DEPTH) throw new Error(`nested more than ${MAX_DEPTH} levels deep`);
  if (patch === null) return undefined;
  if (Array.isArray(patch)) return mergeList(Array.isArray(target) ? target : [], patch, path);
  if (!isRecord(patch)) return patch;

  const { $patch: directive = 'merge', ...fields } = patch;
  if (directive === 'delete') return undefined;
  if (directive !== 'merge' && directive !== 'replace')
    throw refusal(path, '$patch is merge, replace or delete');
  const merged = new Map(Object.entries(isRecord(target) && directive === 'merge' ? target : {}));
  for (const [key, value] of Object.entries(fields)) {
    if (key.startsWith('$')) throw refusal(path, `the directive ${key} is not supported`);
    const result = strategicMerge(merged.get(key), value, [...path, key]);
    if (result === undefined) merged.delete(key);
    else merged.set(key, result);
  }
  return Object.fromEntries(merged);
}

/** The patch's items come first, in its order, which matters to init containers and `$(VARIABLE)` references. */
function mergeList(target: unknown[], patch: unknown[], path: string[]): unknown[] | undefined {
  const directive = patch.find(isBareDirective)?.$patch;
  if (directive === 'delete') return undefined;
  const items = patch.filter((item) => !isBareDirective(item));
  const key = MERGE_KEYS.get(path.slice(-2).join('.'));
  if (key === undefined) return items;

  const [second = '', usual] = SECOND_KEYS.get(key) ?? [];
  const identify = (item: unknown): string => {
    if (!isRecord(item) || item[key] === undefined) throw refusal(path, `each item needs a ${key}`);
    return JSON.stringify([item[key], item[second] ?? usual]);
  };
  const originals = directive === 'replace' ? [] : target;
  const byIdentity = new Map(originals.map((item) => [identify(item), item]));
  const patched = new Set(items.map(identify));
  return [
    ...items.map((item) => strategicMerge(byIdentity.get(identify(item)), item, path)),
    ...originals.filter((item) => !patched.has(identify(item))),
  ].filter((item) => item !== undefined);
}

function isBareDirective(item: unknown): item is Fields {
  return isRecord(item) && Object.keys(item).join() === '$patch';
}

function refusal(path: string[], problem: string): Error {
  return new Error([path.join('.'), problem].filter(Boolean).join(': '));
}
