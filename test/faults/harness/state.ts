/** Set by the API server or by Kubernetes' own controllers, and different in every run. */
const INCIDENTAL = new Set([
  ...['apiVersion', 'resourceVersion', 'managedFields', 'generation', 'clusterIP', 'clusterIPs'],
  ...['pv.kubernetes.io/bound-by-controller', 'uniqueId', 'restoreSeconds', 'snapshotAgeSeconds'],
  // In a failed run's evidence: a generated name, events that Kubernetes records in its own time, and a log that
  // is asked for only once.
  ...['pod', 'events', 'tail'],
  // Whether a run had to queue, or saw its check at work, and when the driver cut each snapshot.
  ...['provenAt', 'startedAt', 'spreadSeconds', 'creationTime'],
  // What a run that is created again has learned from its first life.
  'expected',
]);
/** Their status is the business of Kubernetes' own controllers. */
const WORKLOADS = ['StatefulSet', 'Deployment', 'Job', 'PodDisruptionBudget'];
const UUID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;

/** Takes out whatever differs between two right runs of one scenario. */
export function anonymous(text, trialName, nameOfUid = (_uid) => 'uid') {
  return text
    .replace(UUID, (uid) => `<${nameOfUid(uid)}>`)
    .replaceAll(trialName, '<trial>')
    .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, '<time>')
    .replace(/\b\d{13}\b/g, '<time>')
    .replace(/\b([0-9a-f]{8})+\b/g, '<digest>');
}

function comparable({ status, ...object }) {
  // A run that is deleted and created again is in its record twice. An invariant counts the runs there.
  if (object.kind === 'RestoreRecord')
    return { ...object, status: { ...status, countedRuns: [], history: {}, lastError: {}, objectives: {} } };
  if (object.kind !== 'Secret') return WORKLOADS.includes(object.kind) ? object : { ...object, status };
  return { ...object, data: Object.keys(object.data) };
}

function* leaves(value, path) {
  if (typeof value !== 'object' || value === null) yield `${path}: ${JSON.stringify(value)}`;
  else
    for (const [key, field] of Object.entries(value))
      if (!INCIDENTAL.has(key) && field !== undefined) yield* leaves(field, `${path}.${key}`);
}

/** Most objects are the same from one look to the next. */
const linesOf = new WeakMap();

function linesFor(object) {
  if (!linesOf.has(object))
    linesOf.set(object, [...leaves(comparable(object), `${object.kind} ${object.metadata.name}`)]);
  return linesOf.get(object);
}

/** A trial's objects and disks, a line for each field. A UID reads as its object's name, or as gone. */
export function stateOf(trial) {
  const objects = trial.history.live();
  const names = new Map(objects.map(({ kind, metadata }) => [metadata.uid, `${kind} ${metadata.name}`]));
  const nameOfUid = (uid) => names.get(uid)?.replace(UUID, 'uid') ?? 'gone';
  const lines = [
    ...objects.flatMap(linesFor),
    ...trial.disks().flatMap((disk) => [...leaves(disk, `Disk ${disk.name}`)]),
  ].filter((line) => !trial.scenario.incidental?.test(line));
  return anonymous(lines.join('\n'), trial.name, nameOfUid).split('\n');
}

/** Counts repeats, since two leaked objects can read alike. */
export function differences(wanted, found) {
  const surplus = new Map();
  for (const line of found) surplus.set(line, (surplus.get(line) ?? 0) + 1);
  for (const line of wanted) surplus.set(line, (surplus.get(line) ?? 0) - 1);
  return [...surplus].flatMap(([line, count]) => (count === 0 ? [] : `${count > 0 ? '+' : '-'} ${line}`));
}
