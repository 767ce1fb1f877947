import { allInOrder } from '../../../shared/base/in-order.ts';
import { parseJson } from '../../../shared/base/json.ts';
import { describe } from '../../../shared/objects/object.ts';
import { connectQueues, type Queues } from '../../../shared/queue/sqs-client.ts';
import { Task, type TaskRecord } from '../../../shared/queue/task.ts';
import { sortDeadLetters } from '../../operate/dead-letters.ts';
import { age } from '../../operate/format.ts';
import { explainDeadLetters } from '../../operate/post-mortem.ts';
import { functionsAtWork, type InspectionFlags } from '../inspection.ts';
import { withProgress } from '../progress.ts';
import { type Fleet, selectFleet } from '../selection.ts';
import { queuePrefixOf } from '../serve.ts';
import { printResult, table } from '../table.ts';

interface Chosen extends Fleet {
  queues: Queues;
  /** `--context` narrows the letters to those clusters. Without it, malformed and stray ones count too. */
  includes(record: TaskRecord): boolean;
}

async function choose(flags: InspectionFlags): Promise<Chosen> {
  const fleet = await selectFleet(flags);
  return {
    ...fleet,
    queues: connectQueues(queuePrefixOf(flags, fleet)),
    functions: await functionsAtWork(flags, fleet),
    includes: ({ body }) =>
      !flags.context || fleet.clusters.some(({ name }) => name === parseJson(Task, body)?.cluster),
  };
}

export async function list(flags: InspectionFlags & { limit: number }): Promise<void> {
  const { functions, clusters, queues, includes } = await choose(flags);
  const truncated = new Set<string>();
  const reading = functions.map(async (definition) => {
    const records: TaskRecord[] = [];
    await sortDeadLetters(queues, definition.name, (record) => {
      if (!includes(record)) return 'keep';
      if (records.length < flags.limit) records.push(record);
      else truncated.add(definition.name);
      return truncated.has(definition.name) ? 'enough' : 'keep';
    });
    return explainDeadLetters(definition, records, clusters);
  });
  const letters = (await withProgress(() => 'reading dead letters', allInOrder(reading))).flat();
  letters.sort((a, b) => (a.sentAt ?? '').localeCompare(b.sentAt ?? ''));
  const rows = letters.map(({ function: name, cluster, object, sentAt, messageId, why }) => [
    name,
    cluster,
    object && describe(object.kind, object),
    age(sentAt),
    messageId,
    why,
  ]);
  printResult(flags.output, letters, () => [
    table(['FUNCTION', 'CLUSTER', 'OBJECT', 'AGE', 'MESSAGE ID', 'WHY'], rows),
  ]);
  if (letters.length === 0)
    process.stderr.write(`no dead letters for ${functions.map(({ name }) => name).join(', ')}\n`);
  for (const name of truncated) process.stderr.write(`${name} has more; raise --limit to see them\n`);
}

export async function clear(flags: InspectionFlags): Promise<void> {
  const { functions, queues, includes } = await choose(flags);
  let total = 0;
  const clearing = functions.map(async ({ name }) => {
    let deleted = 0;
    await sortDeadLetters(queues, name, (record) => {
      if (!includes(record)) return 'keep';
      deleted++;
      total++;
      return 'delete';
    });
    return `${name}: deleted ${deleted}\n`;
  });
  process.stdout.write((await withProgress(() => `deleted ${total}`, allInOrder(clearing))).join(''));
}
