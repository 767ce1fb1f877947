import { messageOf } from '../../shared/base/errors.ts';
import type { StowageFunction } from '../../shared/contract/function.ts';
import type { Cluster } from '../../shared/fleet/cluster.ts';
import { describe } from '../../shared/objects/object.ts';
import { decodeTask, type Task, type TaskRecord } from '../../shared/queue/task.ts';
import { PROBE_KIND } from '../../shared/worker/controls.ts';
import { checkSender, checkSubject, senderOf } from '../../shared/worker/task-checks.ts';
import { survey, type Unsettled } from './survey.ts';

export interface DeadLetter {
  function: string;
  /** Finds the attempts in the worker's log. */
  messageId: string;
  sentAt: string | undefined;
  cluster?: string;
  object?: Task['object'];
  why: string;
}

const SEE_LOG = 'the log has the error, under the message ID';

/** SQS keeps no error, so this repeats the worker's checks of each task, and then looks at its object as it is now. */
export function explainDeadLetters(
  definition: StowageFunction,
  records: TaskRecord[],
  clusters: Cluster[],
): Promise<DeadLetter[]> {
  const surveys = new Map<Cluster, Promise<Map<string, Unsettled>>>();

  async function explain({ cluster: name, object }: Task, record: TaskRecord): Promise<string> {
    checkSubject(definition, object);
    const cluster = clusters.find((each) => each.name === name);
    if (!cluster) return `its cluster is not among those given; ${SEE_LOG}`;
    if (cluster.senders.length > 0) checkSender(cluster, senderOf(record));
    if (object.kind === PROBE_KIND) return `a probe from stowage doctor; ${SEE_LOG}`;
    const surveyed = surveys.get(cluster) ?? unsettledIn(cluster, definition);
    surveys.set(cluster, surveyed);
    const found = (await surveyed).get(describe(object.kind, object));
    if (!found || found.healthy) return 'no longer matters: the object is settled or gone';
    return `still unsettled (${found.reason}); ${found.message || SEE_LOG}`;
  }

  return Promise.all(
    records.map(async (record): Promise<DeadLetter> => {
      const sent = Number(record.attributes.SentTimestamp);
      const sentAt = sent ? new Date(sent).toISOString() : undefined;
      const letter = { function: definition.name, messageId: record.messageId, sentAt };
      try {
        const task = decodeTask(record.body);
        const why = await explain(task, record).catch(messageOf);
        return { ...letter, cluster: task.cluster, object: task.object, why };
      } catch (error) {
        return { ...letter, why: messageOf(error) };
      }
    }),
  );
}

async function unsettledIn(cluster: Cluster, definition: StowageFunction): Promise<Map<string, Unsettled>> {
  const [found] = await survey(cluster, [definition]);
  if (found?.problem) throw new Error(found.problem);
  return new Map(found?.unsettled.map((object) => [describe(object.kind, object), object]));
}
