import { digest } from '../../../shared/base/digest.ts';
import { groupBy } from '../../../shared/base/group-by.ts';
import type { Labels } from '../../../shared/objects/selectors.ts';
import type { Snapshot } from '../../../shared/objects/storage.ts';
import { RUN_LABEL } from '../names.ts';
import type { SetChoice } from '../run-schema.ts';

/** CloudNativePG gives all snapshots of one backup the same value. */
const CLOUDNATIVE_PG_BACKUP = 'cnpg.io/backupName';

/** What choosing a set needs of a snapshot. */
export interface Candidate {
  name: string;
  uid: string;
  claim: string | undefined;
  group: string | undefined;
  /** When the storage system took it, in epoch milliseconds. */
  time: number;
  ready: boolean;
  /** Another run, or VolSync, took it for itself, and is about to remove it. */
  isTemporary?: boolean;
}

/** One snapshot per claim, in the order of the claims. */
type SnapshotSet = Candidate[];

export function candidateOf({ metadata, spec, status }: Snapshot): Candidate {
  const { labels = {} } = metadata;
  return {
    name: metadata.name,
    uid: metadata.uid,
    claim: spec.source.persistentVolumeClaimName,
    group: status.volumeGroupSnapshotName ?? labels[CLOUDNATIVE_PG_BACKUP],
    time: Date.parse(status.creationTime ?? metadata.creationTimestamp ?? '') || 0,
    ready: status.readyToUse === true && !metadata.deletionTimestamp,
    isTemporary: labels[RUN_LABEL] !== undefined || isVolSyncTemporary(labels),
  };
}

function isVolSyncTemporary(labels: Labels): boolean {
  const isItsOwn =
    labels['app.kubernetes.io/created-by'] === 'volsync' || 'volsync.backube/cleanup' in labels;
  return isItsOwn && !('volsync.backube/do-not-delete' in labels);
}

export const newestTime = (set: SnapshotSet): number => Math.max(...set.map(({ time }) => time));
const oldestTime = (set: SnapshotSet): number => Math.min(...set.map(({ time }) => time));

/** Every complete set, best first. No two share a snapshot. */
export function completeSets(claims: string[], snapshots: Candidate[], maxSpreadMs: number): SnapshotSet[] {
  const wanted = new Set<string | undefined>(claims);
  const relevant = snapshots
    .filter(({ claim, isTemporary }) => wanted.has(claim) && !isTemporary)
    .sort((a, b) => b.time - a.time || b.name.localeCompare(a.name, 'en', { numeric: true }));

  const wholeGroups: SnapshotSet[] = [];
  const spokenFor = new Set<string | undefined>();
  for (const [group, members] of groupBy(relevant, (snapshot) => snapshot.group)) {
    if (group === undefined) continue;
    const [whole] = assemble(claims, members, Number.POSITIVE_INFINITY);
    // A group that is still being cut must not lend its early members to another set.
    if (whole || members.some(({ ready }) => !ready)) spokenFor.add(group);
    if (whole) wholeGroups.push(whole);
  }
  const loose = relevant.filter(({ group }) => !spokenFor.has(group));

  // Only a group is consistent across claims, so it beats separate snapshots of about the same time.
  return [
    ...wholeGroups.map((set) => ({ set, rank: newestTime(set) + maxSpreadMs })),
    ...assemble(claims, loose, maxSpreadMs).map((set) => ({ set, rank: newestTime(set) })),
  ]
    .sort((a, b) => b.rank - a.rank)
    .map(({ set }) => set);
}

/** Takes the newest snapshot of each claim again and again, passing over those that have no partners in time. */
function assemble(claims: string[], newestFirst: Candidate[], maxSpreadMs: number): SnapshotSet[] {
  const byClaim = groupBy(newestFirst.filter(({ ready }) => ready).reverse(), ({ claim }) => claim);
  const stacks = claims.map((claim) => byClaim.get(claim) ?? []);
  const sets: SnapshotSet[] = [];
  while (stacks.length > 0 && stacks.every(({ length }) => length > 0)) {
    const tops = stacks.flatMap((stack) => stack.slice(-1));
    const limit = oldestTime(tops) + maxSpreadMs;
    const tooNew = stacks.filter((stack) => (stack.at(-1)?.time ?? 0) > limit);
    if (tooNew.length === 0) sets.push(tops);
    for (const stack of tooNew.length > 0 ? tooNew : stacks) stack.pop();
  }
  return sets;
}

/** `random` follows from the seed, so that a repeated task chooses alike. */
export function chooseSet(sets: SnapshotSet[], choice: SetChoice, seed: string): SnapshotSet | undefined {
  return sets[choice === 'random' ? Number.parseInt(digest(seed, 8), 16) % sets.length : 0];
}
