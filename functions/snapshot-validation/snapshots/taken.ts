import { Problem } from '../../../shared/base/errors.ts';
import { type Kube, sameObject } from '../../../shared/kube/client.ts';
import { getNamed, type Reader } from '../../../shared/kube/reader.ts';
import { type Manifest, type Metadata, type Stored, typeOf } from '../../../shared/objects/object.ts';
import { isControlledBy } from '../../../shared/objects/owners.ts';
import { Claim, Snapshot, Volume } from '../../../shared/objects/storage.ts';
import { createOrFind } from '../../../shared/workloads/children.ts';
import { derivedName } from '../names.ts';
import { type Owner, ownedMetadata } from '../ownership.ts';
import type { SnapshotSource } from '../planner.ts';
import { POLICY_LABEL, takenForPolicy } from '../policy-labels.ts';
import type { Run } from '../run-schema.ts';
import type { Visit } from '../step.ts';
import type { VolumeCheckSpec } from '../volume-check-schema.ts';
import { defaultOrFirst, SnapshotClass } from './classes.ts';
import { pinAll, whyUnready } from './existing.ts';
import { driverOf } from './volume-driver.ts';

/** The snapshot controller retries after an error, so one must last before it ends the run. */
const PATIENCE_MS = 60_000;

export type Taking = NonNullable<VolumeCheckSpec['takeSnapshot']>;

export function takenName(run: Pick<Owner, 'uid'>, claim: string): string {
  return derivedName(`stowage-${claim}`, [run.uid, claim]);
}

/** Snapshots that the run takes for itself. */
export function takenSnapshots(taking: Taking): SnapshotSource {
  return {
    async find(visit, claims, waitingSince) {
      const { kube } = visit;
      const { metadata: run, status } = visit.run;
      const read = (claim: string): Promise<Snapshot | undefined> =>
        kube.get(Snapshot, { namespace: run.namespace, name: takenName(run, claim) });
      // A new run has none, unless a task broke off, and creating finds those.
      const existing = status.phase ? await Promise.all(claims.map(read)) : [];
      const taken = new Map(claims.map((claim, index) => [claim, existing[index]]));
      // Recovery needs a log that is no older than the data, so each snapshot is cut before the next is asked for.
      for (const claim of logsLast(claims)) {
        const snapshot =
          taken.get(claim) ??
          (await createOrFind(
            kube,
            Snapshot,
            snapshotOf(run, claim, await classFor(visit, claim, taking), taking),
          ));
        if (snapshot.spec.source.persistentVolumeClaimName !== claim)
          throw new Problem(
            'NameTaken',
            `the snapshot ${snapshot.metadata.name} is not this run's`,
            'test it again',
          );
        taken.set(claim, snapshot);
        if (!snapshot.status.creationTime) break;
      }

      const snapshots = [...taken.values()].filter((each) => each !== undefined);
      const unready = snapshots.filter(({ status }) => !status.readyToUse);
      const failed = unready.find((each) => each.status.error && isPastPatience(each, waitingSince));
      if (failed) throw new Problem('SnapshotFailed', whyUnready(failed), "see the CSI driver's log");
      if (unready.length > 0 || snapshots.length < claims.length)
        return { snapshots: [], obstacles: unready.map(whyUnready) };
      return pinAll(visit, claims, snapshots);
    },
  };
}

/** Whether an error counts yet. Going by the object's age alone, a worker whose clock is ahead would give up at once. */
export function isPastPatience({ metadata }: Stored, waitingSince: number): boolean {
  return Date.now() - Math.max(Date.parse(metadata.creationTimestamp ?? ''), waitingSince) > PATIENCE_MS;
}

/** Guesses by name. The words are counted, since all claims of a StatefulSet called `log` have that one. */
export function logsLast(claims: string[]): string[] {
  const logWordsIn = (claim: string): number =>
    claim.split('-').filter((word) => /^(wal|pgwal|redo|logs?|journal)$/.test(word)).length;
  return claims.toSorted((a, b) => logWordsIn(a) - logWordsIn(b));
}

export function snapshotOf(
  run: Owner & Pick<Metadata, 'labels'>,
  claim: string,
  volumeSnapshotClassName: string | undefined,
  { keep }: Taking,
): Manifest {
  const name = takenName(run, claim);
  return {
    ...typeOf(Snapshot),
    metadata: keep
      ? { namespace: run.namespace, name, labels: takenForPolicy(run) }
      : ownedMetadata(run, name),
    spec: { volumeSnapshotClassName, source: { persistentVolumeClaimName: claim } },
  };
}

export function unbound(claim: string): Problem {
  return new Problem(
    'ClaimUnbound',
    `the claim ${claim} is not bound, so it has no data`,
    'test it once it has a volume',
  );
}

/** Throws unless the claim can have a snapshot. */
export async function readSource(
  reader: Reader,
  namespace: string | undefined,
  name: string,
): Promise<{ claim: Claim; driver: string }> {
  const claim = await getNamed(reader, Claim, { namespace, name });
  if (!claim) throw new Problem('NotFound', `there is no claim ${name}`, 'correct spec.volumes.claims');
  if (claim.status?.phase !== 'Bound') throw unbound(name);
  const volume = await getNamed(reader, Volume, { name: claim.spec.volumeName });
  const driver = volume && driverOf(volume);
  if (!driver)
    throw new Problem(
      'CannotSnapshot',
      `${name} is not a CSI volume, and can have no snapshot`,
      'move it to a class whose driver takes snapshots',
    );
  return { claim, driver };
}

async function classFor({ kube, run }: Visit, claim: string, taking: Taking): Promise<string> {
  const { namespace, labels } = run.metadata;
  const [{ driver }, classes] = await Promise.all([
    readSource(kube, namespace, claim),
    kube.list(SnapshotClass),
  ]);
  const ofDriver = classes.filter(
    (each) => each.driver === driver && (taking.class ?? each.metadata.name) === each.metadata.name,
  );
  if (ofDriver.length === 0)
    throw new Problem(
      'CannotSnapshot',
      `the driver ${driver} has no VolumeSnapshotClass${taking.class ? ` ${taking.class}` : ''}`,
      'create one if the driver takes snapshots, or move the volume to one that does',
    );
  // A policy keeps its snapshots only until they expire.
  const isForPolicy = labels?.[POLICY_LABEL] !== undefined;
  const staysForGood = taking.keep && !isForPolicy;
  const usable = ofDriver.filter(({ deletionPolicy }) => staysForGood || deletionPolicy === 'Delete');
  const chosen = defaultOrFirst(usable);
  if (chosen) return chosen.metadata.name;
  throw new Problem(
    'CannotSnapshot',
    `the VolumeSnapshotClass ${ofDriver[0]?.metadata.name} retains its snapshots, so this one could not be removed`,
    `create one whose deletionPolicy is Delete${isForPolicy ? '' : ', or keep the snapshot with --keep'}`,
  );
}

/** Only those that the run owns. */
export async function removeTakenSnapshots(
  kube: Kube,
  { metadata: run, spec: { volumes } }: Run,
): Promise<void> {
  for (const claim of volumes?.takeSnapshot && !volumes.takeSnapshot.keep ? volumes.claims : []) {
    const metadata = (await kube.get(Snapshot, { namespace: run.namespace, name: takenName(run, claim) }))
      ?.metadata;
    if (metadata && isControlledBy(metadata, run) && !metadata.deletionTimestamp)
      await kube.delete(Snapshot, sameObject(metadata));
  }
}
