import { LOCAL_SENDER, startSqs } from '../../bench/support/local-sqs.ts';
import { Forwarder } from '../../infra/forwarder/forwarder.ts';
import { accountOf, FORWARDER_ACCOUNT } from '../../infra/install/accounts.ts';
import { finderOf } from '../../infra/pipeline/pipeline.ts';
import { createLogger } from '../../shared/base/log.ts';
import { MemoryQueue } from '../../shared/queue/memory.ts';
import { SqsConsumer } from '../../shared/queue/sqs-consumer.ts';
import { SqsSender } from '../../shared/queue/sqs-sender.ts';
import { encodeTask } from '../../shared/queue/task.ts';
import { batchHandler } from '../../shared/worker/batch.ts';
import { quietOf, Unfinished } from './quiet.ts';

export const CLUSTER_NAME = 'test';

/** A busy machine runs tasks past their deadline, tests delete or keep changing objects under a task, and a new CRD takes a while to be known. */
const PASSING = /(^|alike: )not done within|" not found|cannot find RESTMapping|the object has been modified/;

/** Collects log lines. Set STOWAGE_TEST_LOG to see them too. */
export function memoryLog() {
  const lines = [];
  const write = (line) => {
    lines.push(JSON.parse(line));
    if (process.env.STOWAGE_TEST_LOG) process.stderr.write(line);
  };
  return { lines, log: createLogger('debug', { write }) };
}

async function memberAs(
  cluster,
  account,
  { functions = cluster.functions, settings = {}, wrap = (transport) => transport },
) {
  const transport = wrap(await cluster.transportAs(account), account);
  return {
    name: CLUSTER_NAME,
    transport,
    functions: functions.map(({ name }) => name),
    settings,
    senders: [LOCAL_SENDER],
  };
}

/**
 * One function's handler under its own RBAC, with no forwarder: `deliver` takes a single step.
 * `wrap(transport, account)` may put something between it and the API server.
 */
export async function startWorker(cluster, definition, options = {}) {
  const { log, lines } = options.logs ?? memoryLog();
  const outcomes = options.outcomes ?? [];
  const member = await memberAs(cluster, accountOf(definition.name), { ...options, functions: [definition] });
  const newHandler = () =>
    batchHandler(definition, {
      findCluster: finderOf([member]),
      log,
      trustSender: options.queue !== 'sqs',
      dryRun: options.dryRun,
      onOutcome: (outcome) => outcomes.push(outcome),
    });
  const handler = newHandler();
  // One handler runs an object's tasks in turn, so deliveries that overlap each get their own, and race.
  const idle = [handler];
  let deliveries = 0;
  return {
    handler,
    lines,
    outcomes,
    /** `fields` are further fields of the task. Resolves to `{ writes, error }`. */
    async deliver(object, fields = {}) {
      const body = encodeTask({ version: 1, cluster: CLUSTER_NAME, object, ...fields });
      const record = { messageId: `direct-${++deliveries}`, body, attributes: { SenderId: LOCAL_SENDER } };
      const handle = idle.pop() ?? newHandler();
      await handle({ Records: [record] });
      idle.push(handle);
      return outcomes.findLast((outcome) => outcome.record === record);
    },
    stop: () => member.transport.close(),
  };
}

/** Forwarder, queue (`'memory'` or `'sqs'`) and handlers, each part under the service account that we ship for it. */
export async function startPipeline(cluster, options = {}) {
  const { functions = cluster.functions, queue = 'memory', timing } = options;
  const logs = memoryLog();
  const outcomes = [];
  const sqs = queue === 'sqs' ? await startSqs(functions.map(({ name }) => name)) : undefined;
  const queues = new Map();
  const stops = [];
  const unfinished = new Unfinished();
  for (const definition of functions) {
    const { handler: handle, stop } = await startWorker(cluster, definition, { ...options, logs, outcomes });
    const handler = unfinished.countingEnds(definition.name, handle);
    if (sqs) {
      const url = sqs.urlOf(definition.name);
      const consumer = new SqsConsumer({
        client: sqs.client,
        url,
        handler,
        log: logs.log,
        visibilitySeconds: 3,
      });
      queues.set(definition, new SqsSender(sqs.client, url));
      stops.push(() => consumer.stop(), stop);
    } else {
      const memory = new MemoryQueue(handler);
      queues.set(definition, memory);
      stops.push(() => memory.close(), stop);
    }
  }
  const member = await memberAs(cluster, FORWARDER_ACCOUNT, options);
  const forwarder = new Forwarder({
    cluster: member,
    functions,
    queueFor: (each) => unfinished.countingSends(each.name, queues.get(each)),
    log: logs.log,
    timing,
  });
  const quiet = quietOf(forwarder, cluster, unfinished);
  await forwarder.started;
  const errors = () => logs.lines.filter(({ level }) => level === 'error').map(({ msg }) => msg);

  return {
    forwarder,
    sqs,
    outcomes,
    lines: logs.lines,
    writes: () => outcomes.reduce((sum, { writes }) => sum + writes, 0),
    errors,
    /** Without the errors of tasks that were merely unlucky, and are retried. */
    lastingErrors: () => errors().filter((message) => !PASSING.test(message)),
    quiet,
    async stop() {
      forwarder.stop();
      for (const stop of stops) await stop();
      member.transport.close();
      await sqs?.stop();
    },
  };
}
