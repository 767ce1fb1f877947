import { Problem } from '../../../shared/base/errors.ts';
import { groupBy } from '../../../shared/base/group-by.ts';
import { getNamed, type Reader } from '../../../shared/kube/reader.ts';
import { type Manifest, typeOf } from '../../../shared/objects/object.ts';
import { Claim, Snapshot } from '../../../shared/objects/storage.ts';
import { millisecondsOf } from '../duration.ts';
import { derivedName, FINALIZER, RUN_LABEL, runs } from '../names.ts';
import { EXEMPT_KEY } from '../proof/volume.ts';
import type { RunSpec, SetChoice } from '../run-schema.ts';
import { type Candidate, candidateOf, chooseSet, completeSets } from '../snapshots/sets.ts';
import { unbound } from '../snapshots/taken.ts';
import type { ChosenBackup } from '../velero/look.ts';
import { MAX_CLAIMS, type UserRef, type VolumeCheckSpec } from '../volume-check-schema.ts';
import { MAX_SPREAD } from './planner.ts';
import { type ClaimUser, findUsers, readUsers } from './users.ts';

export type Named = UserRef | { kind: 'PersistentVolumeClaim'; name: string };

export interface Request extends Pick<VolumeCheckSpec, 'takeSnapshot' | 'storageClass' | 'check'> {
  /** Absent for all namespaces. */
  namespace: string | undefined;
  /** If there is none, every claim that `selector` matches. */
  named: Named[];
  selector?: string | undefined;
  pick?: SetChoice | undefined;
  /** By claim, where the user has picked one. */
  snapshots?: Record<string, string> | undefined;
  /** In place of VolumeSnapshots. */
  velero?: ChosenBackup | undefined;
  /** Makes the runs' names, and a random pick, differ from one request to the next. */
  seed: string;
  /** Whether another claim of the same pod may be tested along with those asked for. By default, any. */
  admitsSibling?: (claim: Claim) => Promise<boolean>;
}

/** How to test, whichever the claims. */
type Options = Omit<Request, 'namespace' | 'named' | 'selector'>;

export interface Survey {
  runs: Manifest[];
  /** What can't be tested, by the claim's name or by what the user wrote. */
  untestable: { namespace: string; name: string; problem: Problem }[];
  exempt: { namespace: string; name: string; reason: string }[];
}

/** Turns what a user asks to have tested into one run for each pod's claims. */
export async function surveyVolumes(reader: Reader, request: Request): Promise<Survey> {
  const survey: Survey = { runs: [], untestable: [], exempt: [] };
  const { namespace, named, selector } = request;
  if (named.length > 0) {
    await addRuns(survey, reader, namespace ?? '', await claimsNamed(survey, reader, request), request);
    return survey;
  }
  const listed = (await reader.list(Claim, { namespace, selector })).filter(
    ({ metadata }) => !metadata.labels?.[RUN_LABEL] && !metadata.deletionTimestamp,
  );
  for (const [each = '', claims] of groupBy(listed, ({ metadata }) => metadata.namespace)) {
    const wanted = claims.filter(({ metadata: { name, annotations } }) => {
      const reason = annotations?.[EXEMPT_KEY]?.trim();
      if (reason) survey.exempt.push({ namespace: each, name, reason });
      return !reason;
    });
    await addRuns(survey, reader, each, wanted, request);
  }
  return survey;
}

/** The same, for claims of one namespace that have been read already. */
export async function surveyClaims(
  reader: Reader,
  namespace: string,
  claims: Claim[],
  options: Options,
): Promise<Survey> {
  const survey: Survey = { runs: [], untestable: [], exempt: [] };
  await addRuns(survey, reader, namespace, claims, options);
  return survey;
}

async function claimsNamed(
  survey: Survey,
  reader: Reader,
  { namespace = '', named }: Request,
): Promise<Claim[]> {
  const refuse = (name: string, reason: string, cause: string, cure: string): void => {
    survey.untestable.push({ namespace, name, problem: new Problem(reason, cause, cure) });
  };
  const findIt = 'check its name, and name its namespace with -n';
  const existing = named.some(({ kind }) => kind === 'StatefulSet')
    ? (await reader.list(Claim, { namespace })).map(({ metadata }) => metadata.name)
    : [];
  const names = new Set<string>();
  for (const { kind, name } of named) {
    const users =
      kind === 'PersistentVolumeClaim'
        ? [{ claims: [name] }]
        : await readUsers(reader, namespace, { kind, name }, existing);
    const claims = users?.flatMap((user) => user.claims) ?? [];
    const title = `${kind.toLowerCase()}/${name}`;
    if (!users) refuse(title, 'NotFound', `there is no ${kind} ${name} in ${namespace}`, findIt);
    else if (claims.length === 0)
      refuse(title, 'NoClaims', `the ${kind} ${name} has no claims`, 'name one that has, or use --all');
    for (const claim of claims) names.add(claim);
  }
  const claims = await Promise.all([...names].map((name) => getNamed(reader, Claim, { namespace, name })));
  for (const [index, name] of [...names].entries())
    if (!claims[index]) refuse(name, 'NotFound', `there is no claim ${name} in ${namespace}`, findIt);
  return claims.filter((claim) => claim !== undefined);
}

async function addRuns(
  survey: Survey,
  reader: Reader,
  namespace: string,
  wanted: Claim[],
  request: Options,
): Promise<void> {
  const names = wanted.map(({ metadata }) => metadata.name);
  if (names.length === 0) return;
  const [users, listed] = await Promise.all([
    findUsers(reader, namespace, names),
    request.takeSnapshot || request.velero ? [] : reader.list(Snapshot, { namespace }),
  ]);
  const snapshotsOf = groupBy(
    listed.map(candidateOf).filter(({ isTemporary }) => !isTemporary),
    ({ claim }) => claim,
  );

  const whyUntestable = ({ metadata: { name }, status }: Claim): Problem | undefined => {
    if (status?.phase !== 'Bound') return unbound(name);
    if (
      request.takeSnapshot ||
      request.velero ||
      request.snapshots?.[name] ||
      snapshotsOf.get(name)?.some(({ ready }) => ready)
    )
      return undefined;
    return new Problem(
      'NoSnapshot',
      `${name} has no snapshot that is ready`,
      'take one, or add --take-snapshot',
    );
  };
  const testable = wanted.flatMap((claim) => {
    const problem = whyUntestable(claim);
    if (problem) survey.untestable.push({ namespace, name: claim.metadata.name, problem });
    return problem ? [] : [claim.metadata.name];
  });

  const known = new Set(names);
  for (const [user, claims] of groupBy(testable, (claim) => users.get(claim) ?? claim)) {
    if (typeof user === 'string') {
      survey.runs.push(...runsFor(namespace, claims, undefined, snapshotsOf, request));
      continue;
    }
    // A database may keep its log on another of its pod's claims, so those come along if they can.
    const others = user.claims.filter((name) => !known.has(name) && users.get(name) === user);
    const joining = others.map(async (name) => {
      const claim = await getNamed(reader, Claim, { namespace, name });
      if (!claim || whyUntestable(claim) || claim.metadata.annotations?.[EXEMPT_KEY]) return [];
      return ((await request.admitsSibling?.(claim)) ?? true) ? [name] : [];
    });
    const siblings = (await Promise.all(joining)).flat();
    // Sorted, so that the run is the same whichever of them was asked for first.
    survey.runs.push(...runsFor(namespace, [...claims, ...siblings].sort(), user, snapshotsOf, request));
  }
}

function runsFor(
  namespace: string,
  claims: string[],
  user: ClaimUser | undefined,
  snapshotsOf: Map<string | undefined, Candidate[]>,
  request: Options,
): Manifest[] {
  const { takeSnapshot, velero, storageClass, check, pick = 'latest', snapshots = {}, seed } = request;
  // A claim that the backup lacks gets a run that says why, and spoils no other's.
  const lacking = claims.find((name) => velero && !velero.hasSnapshotOf({ namespace, name }));
  if (lacking && claims.length > 1)
    return [[lacking], claims.filter((name) => name !== lacking)].flatMap((part) =>
      runsFor(namespace, part, user, snapshotsOf, request),
    );

  const unpicked = takeSnapshot || velero ? [] : claims.filter((claim) => !snapshots[claim]);
  const candidates = unpicked.flatMap((claim) => snapshotsOf.get(claim) ?? []);
  const set = chooseSet(completeSets(unpicked, candidates, millisecondsOf(MAX_SPREAD)), pick, seed);
  // Snapshots that were taken far apart are no set, and are tested one by one.
  if (claims.length > 1 && ((unpicked.length > 0 && !set) || claims.length > MAX_CLAIMS))
    return claims.flatMap((claim) => runsFor(namespace, [claim], user, snapshotsOf, request));

  const chosen = claims.map((claim) => [claim, snapshots[claim] ?? set?.[unpicked.indexOf(claim)]?.name]);
  const spec: RunSpec = {
    volumes: {
      claims,
      usedBy: user && { kind: user.kind, name: user.name },
      takeSnapshot,
      velero: velero?.ref,
      storageClass,
      check,
    },
    claimsToSnapshots: takeSnapshot || velero ? undefined : Object.fromEntries(chosen),
  };
  const name = derivedName(claims[0] ?? '', [seed, claims]);
  return [{ ...typeOf(runs), metadata: { namespace, name, finalizers: [FINALIZER] }, spec }];
}
