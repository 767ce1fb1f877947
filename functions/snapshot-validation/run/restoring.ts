import { digest } from '../../../shared/base/digest.ts';
import { Problem } from '../../../shared/base/errors.ts';
import { allInOrder } from '../../../shared/base/in-order.ts';
import { firstFew } from '../../../shared/base/shorten.ts';
import { hasCode, ignoring } from '../../../shared/http/errors.ts';
import type { WriteOptions } from '../../../shared/kube/client.ts';
import type { Manifest, Shape, Stored } from '../../../shared/objects/object.ts';
import { controllerOf, isControlledBy } from '../../../shared/objects/owners.ts';
import { Claim } from '../../../shared/objects/storage.ts';
import { createOrFind } from '../../../shared/workloads/children.ts';
import { Job, type JobSpec } from '../../../shared/workloads/jobs.ts';
import { containersOf } from '../../../shared/workloads/pod.ts';
import { GATE } from '../copy/probe/probe.ts';
import { runs } from '../names.ts';
import type { Blueprint, Planner, Target } from '../planner.ts';
import { withOriginLookedUp } from '../proof/take-over.ts';
import { Run, type RunPlan } from '../run-schema.ts';
import { StatefulSet } from '../schema.ts';
import { isOver, isOverdue, type Progress, type Visit, waitFor } from '../step.ts';
import { nextCheck } from './checking.ts';
import { kindOf, sweep } from './sweep.ts';

const MAX_WARNINGS = 20;
const LEFTOVER_CHECK_MS = 1000;

/** Records the plan, once the API server has rehearsed its objects, so that a bad one stops the run before any exists. */
export async function plan(visit: Visit, now: Date, planner: Planner): Promise<Progress> {
  const { metadata, status } = visit.run;
  const { warnings = [], kustFinished = now.toISOString() } = status;
  const snapshots = await Promise.all(
    (status.snapshots ?? []).map((each) => withOriginLookedUp(visit.kube, metadata.namespace, each)),
  );
  const blueprint = await blueprintOf(visit, planner.target);
  const objects = stagesOf(blueprint).flat();
  const { blocked } = await createAll(visit, planner.target, blueprint.doubtful ?? objects, now, {
    rehearse: true,
  });
  return (
    blocked ?? {
      changes: {
        phase: 'Restoring',
        plan: planOf(blueprint, planner),
        planHash: digest(objects),
        snapshots: snapshots.map((each) => ({ ...each, restoredAs: blueprint.restoredAs[each.claim] })),
        objects: objects.map(({ kind, metadata: { name } }) => ({ kind, name })),
        warnings: [...new Set([...warnings, ...blueprint.warnings])].slice(0, MAX_WARNINGS),
        kustFinished,
      },
    }
  );
}

/** Nothing created here runs. The later steps, which only a live run reaches, start each workload by its UID. */
export async function restore(visit: Visit, now: Date, { target }: Planner): Promise<Progress> {
  const stages = stagesOf(await blueprintOf(visit, target));
  if (digest(stages.flat()) !== visit.run.status.planHash)
    throw new Problem(
      'PlanChanged',
      'the objects to copy changed while the run was creating them',
      'start another run',
    );
  const { namespace } = visit.run.metadata;
  const { job: name = '', uid = '', result } = visit.run.status.checks?.at(-1) ?? {};
  // A conflict means that its successor exists already.
  if (result === 'Interrupted') await visit.kube.delete(Job, { namespace, name, uid }).catch(ignoring(409));
  const created: Created[] = [];
  for (const stage of stages) {
    const { blocked, objects } = await createAll(visit, target, stage.map(withoutReplicas), now);
    if (blocked) return blocked;
    created.push(...objects);
  }
  if (visit.run.status.plan?.statefulSets.length) return { changes: { phase: 'Starting' } };

  // With no workload to start, the check comes next. No Job has been resumed, so there is no pod.
  const ofKind = <T>({ kind }: Shape<T>): T[] => created.filter((each) => each.kind === kind) as T[];
  visit.newCopy = { claims: ofKind(Claim), jobs: ofKind(Job), statefulSets: [], pods: [] };
  return nextCheck(visit, visit.newCopy, now, []);
}

async function blueprintOf(visit: Visit, target: Target): Promise<Blueprint> {
  visit.blueprint ??= await target.plan(visit, visit.run.status.snapshots ?? []);
  const { refusals } = visit.blueprint;
  if (refusals.length > 0)
    throw new Problem('Refused', firstFew(refusals, '. '), 'put that right, then start another run');
  return visit.blueprint;
}

function stagesOf({ stages, checks }: Blueprint): Manifest[][] {
  return [...stages, checks.map(({ job }) => job)];
}

function planOf({ stages, checks, probe }: Blueprint, { timeouts, keepFor }: Planner): RunPlan {
  return {
    statefulSets: stages
      .flat()
      .filter(({ kind }) => kind === StatefulSet.kind)
      .map(({ metadata, spec }) => ({
        name: metadata.name,
        replicas: (spec as StatefulSet['spec']).replicas,
      })),
    checks: checks.map(({ hook, job, timeout }) => ({
      hook,
      timeout,
      job: job.metadata.name,
      images: containersOf((job.spec as JobSpec).template).flatMap(({ name, image }) =>
        image && name !== GATE ? [image] : [],
      ),
    })),
    probe,
    timeouts,
    keepFor,
  };
}

function withoutReplicas(object: Manifest): Manifest {
  return object.kind === StatefulSet.kind
    ? { ...object, spec: { ...(object.spec as object), replicas: 0 } }
    : object;
}

type Created = Stored & { kind: string };

/** Gives a wait if something that an earlier run left still holds one of the names. */
async function createAll(
  visit: Visit,
  target: Target,
  objects: Manifest[],
  now: Date,
  options?: WriteOptions,
): Promise<{ objects: Created[]; blocked?: Progress }> {
  // All must have ended before clean-up can begin, or it would miss one.
  const results = await allInOrder(objects.map((object) => create(visit, target, object, options)));
  const leftover = results.find((result) => typeof result === 'string');
  if (!leftover) return { objects: results as Created[] };
  if (isOverdue(visit.run, now))
    throw new Problem('NameTaken', leftover, 'delete it, or choose another spec.kustomization.namePrefix');
  const checkAgainAt = now.getTime() + LEFTOVER_CHECK_MS;
  return { objects: [], blocked: { ...waitFor('AwaitingLeftovers', leftover), checkAgainAt } };
}

/** "Already exists" is success only if the object is this very run's. Anything else might be production. Gives the object, or what is in its way. */
async function create(
  { kube, run }: Visit,
  target: Target,
  object: Manifest,
  options?: WriteOptions,
): Promise<Created | string> {
  const kind = [Claim, Job].find((each) => each.kind === object.kind) ?? kindOf(object);
  const stored = await createOrFind<Stored>(kube, kind, object, options).catch((error: unknown) => {
    if (!hasCode(error, 400, 413, 422)) throw error;
    throw new Problem(
      'Rejected',
      `${target.fieldBehind?.(object) ?? 'spec'}: ${error.message}`,
      'correct that field',
    );
  });
  const { metadata } = stored;
  if (isControlledBy(metadata, run.metadata)) return { ...stored, kind: object.kind };

  const what = `${object.kind} ${metadata.name}`;
  const owner = controllerOf(metadata);
  const { namespace } = metadata;
  const earlier =
    owner?.kind === runs.kind ? await kube.get(Run, { namespace, name: owner.name }) : undefined;
  if (!earlier || !isControlledBy(metadata, earlier.metadata) || !isOver(earlier.status))
    throw new Problem(
      'NameTaken',
      `${what} exists, and is not this run's`,
      'choose another spec.kustomization.namePrefix',
    );
  await sweep(kube, earlier);
  return `${what} is left from the run ${earlier.metadata.name}`;
}
