import { NAME } from '../../../../functions/snapshot-validation/api.ts';
import { groupBy } from '../../../../shared/base/group-by.ts';
import { firstFew } from '../../../../shared/base/shorten.ts';
import { EVERY_NAMESPACE, optInCure } from '../../../../shared/contract/opt-in.ts';
import { driverOf } from '../../../../shared/objects/storage-classes.ts';
import { age } from '../../format.ts';
import { type Finding, failed, ok, skipped, warning } from '../finding.ts';
import type { Sight, Witness } from './observe.ts';

// Doctor starts no pod and takes no snapshot. What only those could show, it learns from earlier ones, or calls unseen.

export const VERDICT = 'restore tests';
export const PAUSES = 'pauses';
const CONTROLLER = 'snapshot controller';
const CLASSES = 'classes';
const NAMESPACES = 'namespaces';
const IMAGES = 'images';
const POLICIES = 'network policies';
/** A volume check runs its pod's own image and makes no connection, so `IMAGES` and `POLICIES` matter only to strategies. */
const NEEDED_BY_ALL = [CONTROLLER, CLASSES, NAMESPACES];

/** A controller gives a new snapshot its first status within moments. */
const ANSWER_MS = 60_000;

const TRY_AGAIN = 'then run stowage validate STRATEGY again';

/** The last finding sums the others up, along with those `earlier` ones on Stowage itself. */
export function judge(sight: Sight, now = Date.now(), earlier: Finding[] = []): Finding[] {
  const findings = [
    checkController(sight, now),
    ...checkClasses(sight),
    checkNamespaces(sight),
    checkImages(sight, now),
    checkEnforcement(sight, now),
  ];
  return [...findings, verdictOn(findings, earlier)];
}

function verdictOn(findings: Finding[], earlier: Finding[]): Finding {
  const checksThat = (wanted: Finding['result']): string[] =>
    findings.filter(({ result }) => result === wanted).map(({ check }) => check);
  const [broken, unseen] = [checksThat('failed'), checksThat('skipped')];
  if (broken.length > 0) {
    const which = broken.some((check) => NEEDED_BY_ALL.includes(check))
      ? 'none can run here'
      : 'no strategy can run here';
    return failed(VERDICT, which, `see above: ${broken.join(', ')}`);
  }
  // Only a warning, since these may concern another function alone.
  const troubles = new Set(
    earlier.flatMap(({ check, result }) => (result === 'failed' || check === PAUSES ? check : [])),
  );
  if (troubles.size > 0)
    return warning(
      VERDICT,
      'Stowage itself may be unable to run them',
      `see above: ${[...troubles].join(', ')}`,
    );
  if (unseen.length === 0) return ok(VERDICT, 'they can run here');
  const trial = unseen.some((check) => NEEDED_BY_ALL.includes(check))
    ? 'pvc/NAME --take-snapshot'
    : 'STRATEGY';
  return warning(
    VERDICT,
    `nothing seen stands in their way; not seen: ${unseen.join(', ')}`,
    `try one: stowage validate ${trial} -n NAMESPACE`,
  );
}

function unreadable(check: string, what: string): Finding {
  return skipped(check, `these credentials may not list ${what}`);
}

function named({ key, createdAt }: Witness, now: number): string {
  return `${key}, made ${age(createdAt, now)} ago`;
}

/** On GKE and AKS it runs out of sight, so only its work can be seen. */
function checkController({ servesSnapshots, snapshots }: Sight, now: number): Finding {
  const cure =
    "install the CRDs and controller of kubernetes-csi/external-snapshotter, or your provider's add-on";
  if (!servesSnapshots) return failed(CONTROLLER, 'the cluster has no VolumeSnapshots', cure);
  if (!snapshots) return unreadable(CONTROLLER, 'VolumeSnapshots');
  const telling = snapshots.find(
    ({ isAnswered, createdAt }) => isAnswered || now - Date.parse(createdAt) > ANSWER_MS,
  );
  if (!telling) return skipped(CONTROLLER, 'its CRDs are there, but no snapshot shows that it runs');
  return telling.isAnswered
    ? ok(CONTROLLER, `it answered the snapshot ${named(telling, now)}`)
    : failed(CONTROLLER, `nothing has answered the snapshot ${named(telling, now)}`, cure);
}

function checkClasses({ classes, snapshotClasses, snapshots, settings }: Sight): Finding[] {
  if (!classes || !snapshotClasses) return [unreadable(CLASSES, 'StorageClasses and VolumeSnapshotClasses')];
  const takesSnapshots = (driver: string): boolean => snapshotClasses.some((each) => each.driver === driver);
  const takesCopies = (driver: string): boolean =>
    classes.some(
      (each) =>
        driverOf(each) === driver && (each.reclaimPolicy === 'Delete' || settings.deleteRetainedVolumes),
    );
  const [usable, flaws]: [string[], Finding[]] = [[], []];
  for (const [driver, ofDriver] of groupBy(classes, driverOf)) {
    const names = ofDriver.map(({ metadata }) => metadata.name);
    if (!takesSnapshots(driver))
      flaws.push(
        warning(
          CLASSES,
          `can't be snapshotted: ${firstFew(names, ', ')}`,
          `create a VolumeSnapshotClass for ${driver}, if that is a CSI driver that takes snapshots`,
        ),
      );
    else if (!takesCopies(driver))
      flaws.push(
        warning(
          CLASSES,
          `can be snapshotted, but would keep each copy's disk: ${firstFew(names, ', ')}`,
          `add a StorageClass of ${driver} whose reclaimPolicy is Delete`,
        ),
      );
    else usable.push(...names);
  }
  if (usable.length > 0) return [ok(CLASSES, `can be snapshotted: ${firstFew(usable, ', ')}`), ...flaws];
  // A snapshot that was imported needs no VolumeSnapshotClass.
  const mayRestore =
    snapshotClasses.length === 0 && classes.length > 0 && snapshots?.some(({ isReady }) => isReady);
  const summary = mayRestore
    ? skipped(CLASSES, 'no new snapshot can be taken, so only those that exist could be tested')
    : failed(
        CLASSES,
        'none can be snapshotted and restored',
        'give a CSI driver a VolumeSnapshotClass, and a StorageClass whose reclaimPolicy is Delete',
      );
  return [summary, ...flaws];
}

function checkNamespaces({ optedIn }: Sight): Finding {
  if (!optedIn) return unreadable(NAMESPACES, 'the namespaces that are opted in');
  if (optedIn.length === 0) return failed(NAMESPACES, 'none is opted in', optInCure(NAME, 'NAMESPACE'));
  return ok(NAMESPACES, `opted in: ${optedIn.includes(EVERY_NAMESPACE) ? 'all' : firstFew(optedIn, ', ')}`);
}

function checkImages({ settings: { probeImage }, imagesOnNodes, runs }: Sight, now: number): Finding {
  // A node spells out the registry, which the setting may leave out.
  if (imagesOnNodes?.some((name) => `/${name}`.endsWith(`/${probeImage}`)))
    return ok(IMAGES, `a node holds the probe's image, ${probeImage}`);
  const run = runs?.find(({ startsProbeImage }) => startsProbeImage !== undefined);
  if (!run)
    return skipped(IMAGES, `no node or run shows that the probe's image, ${probeImage}, can be pulled`);
  return run.startsProbeImage
    ? ok(IMAGES, `the probe's image started in the run ${named(run, now)}`)
    : failed(
        IMAGES,
        `the probe's image did not start in the run ${named(run, now)}`,
        `set probeImage to a busybox image that the cluster can pull, ${TRY_AGAIN}`,
      );
}

function checkEnforcement({ runs }: Sight, now: number): Finding {
  if (!runs) return unreadable(POLICIES, 'ValidationRuns');
  const run = runs.find(({ enforcesPolicies }) => enforcesPolicies !== undefined);
  if (!run)
    return skipped(
      POLICIES,
      "no strategy's run has shown whether they are enforced; each checks before it starts a copy",
    );
  return run.enforcesPolicies
    ? ok(POLICIES, `they were enforced in the run ${named(run, now)}`)
    : failed(
        POLICIES,
        `they did not hold in the run ${named(run, now)}`,
        `do as that run's message says, ${TRY_AGAIN}`,
      );
}
