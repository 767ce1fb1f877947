import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import {
  NAME,
  type Named,
  Run,
  surveyVolumes,
  takenName,
} from '../../../functions/snapshot-validation/api.ts';
import { messageOf, UsageError } from '../../../shared/base/errors.ts';
import { poll } from '../../../shared/base/poll.ts';
import { findContext } from '../../../shared/fleet/kubeconfig.ts';
import { hasCode } from '../../../shared/http/errors.ts';
import { Kube, sameObject } from '../../../shared/kube/client.ts';
import { describe, keyOf, type Manifest, typeOf } from '../../../shared/objects/object.ts';
import * as resources from '../../../shared/objects/resources.ts';
import { Snapshot } from '../../../shared/objects/storage.ts';
import { parseKindAndName } from '../kinds.ts';
import { selectFleet } from '../selection.ts';
import { printResult } from '../table.ts';
import { interrupted, tell } from '../terminal.ts';
import type { ValidateFlags } from './flags.ts';
import { followRun, isPausedFor, PAUSED, POLL_MS } from './follow.ts';
import { Helper } from './helper.ts';
import { errorRows, type Row, rowsOfRun, rowsOfSurvey, tableOf } from './rows.ts';

/** Enough to keep the function's places full, without a snapshot of every volume at once. */
const RUNS_AT_ONCE = 10;
const REMOVAL_MS = 15 * 60_000;
const INSTALL = `stowage install --functions ${NAME} | kubectl apply -f -`;

const KINDS = [resources.claims, resources.deployments, resources.statefulSets, resources.pods];

function parseTargets(targets: string[], { all, allNamespaces, selector }: ValidateFlags): Named[] {
  if (targets.length > 0 === Boolean(all || allNamespaces || selector))
    throw new UsageError('name what to test, such as pvc/NAME, or else select claims with --all, -A or -l');
  return targets.map((target) => {
    const found = parseKindAndName(target, KINDS);
    if (found) return { kind: found.resource.kind as Named['kind'], name: found.name };
    throw new UsageError(`${target}: expected pvc/NAME, deployment/NAME, statefulset/NAME or pod/NAME`);
  });
}

interface Session {
  kube: Kube;
  helper: Helper;
  /** Aborts at Ctrl-C or the timeout, with the words for it. */
  signal: AbortSignal;
}

export async function validateVolumes(
  targets: string[],
  flags: ValidateFlags,
  timeoutMs: number,
): Promise<void> {
  const named = parseTargets(targets, flags);
  const context = findContext(flags.context, flags.kubeconfig);
  const { kubeconfig, config } = flags;
  const {
    clusters: [cluster],
    functions: [definition],
  } = await selectFleet({ kubeconfig, config, context: [context.name], functions: [NAME] });
  if (!cluster || !definition)
    throw new UsageError(`${config} doesn't enable ${NAME} for ${context.name}; add it to its functions`);
  const kube = new Kube(cluster.transport, { fieldManager: 'stowage-validate' });

  const namespace = flags.allNamespaces ? undefined : (flags.namespace ?? context.namespace ?? 'default');
  const survey = await surveyVolumes(kube, {
    ...flags,
    namespace,
    named,
    snapshots: flags.snapshot && Object.fromEntries(flags.snapshot),
    takeSnapshot: flags.takeSnapshot ? { class: flags.snapshotClass, keep: flags.keep } : undefined,
    seed: randomUUID(),
  });
  const rows = rowsOfSurvey(survey);
  if (rows.length + survey.runs.length === 0)
    throw new Error(`no claim was found in ${namespace ?? 'any namespace'}; check -n and -l, or use -A`);

  const tested = survey.runs.flatMap(({ spec }) => (spec as Run['spec']).volumes?.claims ?? []);
  const stray = flags.snapshot?.find(([claim]) => !tested.includes(claim));
  if (stray) throw new UsageError(`--snapshot: ${stray[0]} is not among the bound claims to be tested`);

  const stop = new AbortController();
  void interrupted().then(() => {
    tell('Stopping, and removing what was made. Press Ctrl-C again to leave it.');
    stop.abort('interrupted');
  });
  if (timeoutMs < 2 ** 31) setTimeout(() => stop.abort('--timeout ran out'), timeoutMs).unref();
  const session = { kube, helper: new Helper(cluster, definition, kube), signal: stop.signal };
  const limit = pLimit(RUNS_AT_ONCE);
  const results = await Promise.all(
    survey.runs.map((manifest) => limit(() => testVolumes(session, manifest))),
  );
  await session.helper.close();

  rows.push(...results.flatMap((result) => result.rows));
  rows.sort((a, b) =>
    `${a.namespace} ${a.claim}`.localeCompare(`${b.namespace} ${b.claim}`, 'en', { numeric: true }),
  );
  const runs = results.flatMap(({ run }) => (run ? [{ ...typeOf(Run), ...run }] : []));
  printResult(flags.output ?? 'table', { volumes: rows, runs }, () => [
    tableOf(rows, namespace === undefined),
  ]);
  if (rows.some(({ verdict }) => verdict !== 'Passed' && verdict !== 'Exempt')) process.exitCode = 1;
}

/** Never throws, so that one pod's volumes don't stop the others. */
async function testVolumes(session: Session, manifest: Manifest): Promise<{ rows: Row[]; run?: Run }> {
  const { kube, helper, signal } = session;
  const { namespace } = manifest.metadata;
  const { claims } = (manifest.spec as Run['spec']).volumes ?? { claims: [] };
  const untested = (reason: string, message: string): { rows: Row[] } => ({
    rows: errorRows(namespace, claims, reason, message),
  });
  if (signal.aborted) return untested('Cancelled', `not tested: ${signal.reason}`);

  let started: Run | undefined;
  try {
    started = await kube.create(Run, manifest);
    // The CRD of version 0.1.0 drops the field.
    if (!started.spec.volumes)
      return untested('NotInstalled', `an older Stowage is installed; upgrade it with: ${INSTALL}`);
    const label = `${keyOf({ namespace, name: claims.join(', ') })}: `;
    const run = await followRun(kube, started, {
      timeoutMs: Number.POSITIVE_INFINITY,
      label,
      signal,
      help: (each) => helper.help(each),
    });
    return run ? { rows: rowsOfRun(run), run } : untested('Cancelled', `not finished: ${signal.reason}`);
  } catch (error) {
    if (!started && hasCode(error, 404))
      return untested('NotInstalled', `${NAME} is not installed; run: ${INSTALL}`);
    return untested(hasCode(error, 403) ? 'Forbidden' : 'Unfinished', messageOf(error));
  } finally {
    if (started) await remove(session, started);
  }
}

/** Deleting a run cancels it. Its verdict stays in its volumes' RestoreRecords. */
async function remove({ kube, helper }: Session, { metadata, spec }: Run): Promise<void> {
  const title = describe(Run.kind, metadata);
  const { claims = [], takeSnapshot } = spec.volumes ?? {};
  const temporary =
    takeSnapshot && !takeSnapshot.keep ? claims.map((claim) => takenName(metadata, claim)) : [];
  const isGone = async (): Promise<boolean> => {
    const run = await kube.get(Run, metadata);
    if (run && (await isPausedFor(kube, metadata)))
      throw new Error(`it is deleted, but can't go while ${PAUSED}`);
    if (run) await helper.help(run);
    const left = run
      ? [run]
      : await Promise.all(temporary.map((name) => kube.get(Snapshot, { ...metadata, name })));
    return !left.some(Boolean) || sleep(POLL_MS, false);
  };
  try {
    await kube.delete(Run, sameObject(metadata));
    await poll(`${title} and its snapshots to go`, isGone, REMOVAL_MS);
  } catch (error) {
    tell(`warning: ${title} may have left something behind: ${messageOf(error)}`);
    process.exitCode = 1;
  }
}
