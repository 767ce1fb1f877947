import { setMaxListeners } from 'node:events';
import middy from '@middy/core';
import sqsPartialBatchFailure from '@middy/sqs-partial-batch-failure';
import { Problem, Superseded } from '../base/errors.ts';
import type { Logger } from '../base/log.ts';
import type { Handler } from '../contract/function.ts';
import { type Cluster, type FindCluster, notEnabled } from '../fleet/cluster.ts';
import { describe } from '../objects/object.ts';
import {
  type BatchHandler,
  decodeTask,
  TASK_DEADLINE_MS,
  type Task,
  type TaskRecord,
} from '../queue/task.ts';
import { ClusterWorker } from './cluster-worker.ts';
import { readControls } from './controls.ts';
import { FailureLog } from './failure-log.ts';
import { type Outcome, Overdue } from './outcome.ts';
import { checkSender, checkSubject, senderOf } from './task-checks.ts';
import { Turns } from './turns.ts';

export interface BatchOptions {
  findCluster: FindCluster;
  log: Logger;
  /** Only for a queue inside this process, where nobody else can send. */
  trustSender?: boolean;
  /** Where pauses come from, if not the cluster. */
  readControls?: typeof readControls;
  /** Shows each write instead of making it. */
  dryRun?: ((cluster: string, summary: string, body: unknown) => void) | undefined;
  onOutcome?: ((outcome: Outcome) => void) | undefined;
}

/** Left for reporting the batch's failures before Lambda ends the invocation. */
const REPORTING_MARGIN_MS = 1000;

/** The one way into a function, from Lambda, `stowage work` and `stowage run` alike. */
export function batchHandler(handler: Handler, options: BatchOptions): BatchHandler {
  const workers = new WeakMap<Cluster, ClusterWorker>();
  const turns = new Turns();
  const failures = new FailureLog(options.log.child({ function: handler.name }));

  async function handleTask(task: Task, outcome: Outcome, log: Logger, signal: AbortSignal): Promise<void> {
    const sender = senderOf(outcome.record);
    const cluster = await options.findCluster(task.cluster, { function: handler.name, sender });
    if (!cluster) {
      throw new Problem(
        'UnknownCluster',
        `no cluster named ${JSON.stringify(task.cluster)} is registered`,
        'add it to the configuration, or with stowage cluster add',
      );
    }
    outcome.cluster = cluster.name;
    outcome.credentialsEnd = cluster.credentialsEnd;
    if (!options.trustSender) checkSender(cluster, sender);
    if (!cluster.functions.includes(handler.name)) {
      throw notEnabled(handler.name);
    }
    checkSubject(handler, task.object);
    const worker =
      workers.get(cluster) ?? new ClusterWorker(handler, cluster, options.readControls ?? readControls);
    workers.set(cluster, worker);
    const dryRun = options.dryRun?.bind(undefined, cluster.name);
    const sentAt = Number(outcome.record.attributes.SentTimestamp);
    await worker.handle(task, { log, signal, dryRun, sentAt, onWrite: () => outcome.writes++ });
  }

  async function handleRecord(record: TaskRecord, deadline: number): Promise<void> {
    const outcome: Outcome = { function: handler.name, record, writes: 0 };
    let log: Logger | undefined;
    try {
      const task = decodeTask(record.body);
      const { cluster, object } = task;
      const subject = describe(object.kind, object);
      const taskLog = options.log.child({ cluster, function: handler.name, object: subject });
      outcome.task = task;
      log = taskLog;
      // The sender isn't checked yet, so its tasks may only take the place of its own.
      await turns.take(`${senderOf(record)} ${subject} ${cluster}`, () =>
        withDeadline(deadline - Date.now(), (signal) => handleTask(task, outcome, taskLog, signal)),
      );
    } catch (error) {
      outcome.error = error;
      if (error instanceof Superseded) return log?.debug(error.message);
      failures.add(error, record.messageId, outcome.task, log);
      throw error;
    } finally {
      options.onOutcome?.(outcome);
    }
  }

  const handleBatch = (...[{ Records }, lambda]: Parameters<BatchHandler>): Promise<unknown> => {
    const remaining =
      (lambda?.getRemainingTimeInMillis?.() ?? Number.POSITIVE_INFINITY) - REPORTING_MARGIN_MS;
    const deadline = Date.now() + Math.min(TASK_DEADLINE_MS, remaining);
    return Promise.allSettled(Records.map((record) => handleRecord(record, deadline)));
  };

  // Middy's own early timeout would fail every record of a batch for one slow neighbour.
  const wrapped = middy(handleBatch, { timeoutEarlyInMillis: 0 }).use(
    sqsPartialBatchFailure({ logger() {} }),
  );
  // Middy's types don't know that the middleware turns settled promises into a batch response.
  return wrapped as unknown as BatchHandler;
}

function withDeadline(deadlineMs: number, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      controller.abort(new Overdue(`not done within ${Math.round(deadlineMs / 1000)} s`));
      reject(controller.signal.reason);
    }, deadlineMs);
    work(controller.signal)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}
