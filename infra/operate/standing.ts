import * as z from 'zod';
import { problemKey } from '../../shared/contract/result.ts';
import type { SubjectWatch } from '../../shared/contract/watches.ts';
import { Condition, findCondition } from '../../shared/objects/conditions.ts';
import { StringMap } from '../../shared/objects/object.ts';
import { ANNOTATIONS_FULL, isFull } from '../../shared/worker/full-annotations.ts';

/** What any object may say about itself. */
const SelfReport = z.object({
  metadata: z.object({
    creationTimestamp: z.string().optional(),
    deletionTimestamp: z.string().optional(),
    annotations: StringMap.default({}),
    managedFields: z.array(z.object({ time: z.string().optional() })).default([]),
  }),
  status: z
    .object({
      phase: z.string().optional().catch(undefined),
      reason: z.string().optional().catch(undefined),
      message: z.string().optional().catch(undefined),
      conditions: z.array(Condition).catch([]),
    })
    .catch({ conditions: [] }),
});

export interface Explanation {
  reason: string;
  message: string;
  /** When the reason arose or, where nothing records that, when the object last changed. */
  since: string | undefined;
}

export interface Standing extends Explanation {
  /** It waits only because it can't be proven settled, as a running database does. */
  healthy: boolean;
}

function badCondition(
  conditions: Condition[],
  ready: Condition | undefined,
  alarms: string[],
): Condition | undefined {
  if (ready?.status === 'False') return ready;
  const alarm = conditions.find(({ type, status }) => alarms.includes(type) && status === 'True');
  // Without a Ready condition beside it, a false one may only mean "not yet".
  return (
    alarm ?? (ready && conditions.find(({ type, status }) => !alarms.includes(type) && status === 'False'))
  );
}

/** Why an object is unsettled: by its conditions, the function's annotation, or else its phase. */
export function standingOf(
  object: unknown,
  state: 'due' | 'waiting',
  functionName: string,
  { alarms = [], restsIn = [] }: Pick<SubjectWatch, 'alarms' | 'restsIn'>,
): Standing {
  const { metadata, status } = SelfReport.parse(object);
  const { conditions, phase } = status;
  // A run that is over needs nobody, even if it failed.
  const isOver = restsIn.includes(phase ?? '');
  const ready = isOver ? undefined : findCondition(conditions, 'Ready');
  const bad = badCondition(conditions, ready, alarms);
  const changes = metadata.managedFields.flatMap(({ time }) => time ?? []).sort();
  const changedAt = metadata.deletionTimestamp ?? changes.at(-1) ?? metadata.creationTimestamp;
  if (bad) {
    const { type, reason = type, message = '', lastTransitionTime } = bad;
    return { healthy: false, reason, message, since: lastTransitionTime ?? changedAt };
  }
  const [, reason, message = ''] =
    /^(\w+): (.*)/s.exec(metadata.annotations[problemKey(functionName)] ?? '') ?? [];
  // Each retry changes a claim, which would make one that has been stuck for hours look new.
  const pendingSince = phase === 'Pending' && (metadata.deletionTimestamp ?? metadata.creationTimestamp);
  if (reason) return { healthy: false, reason, message, since: pendingSince || changedAt };

  if (state === 'due' && isFull(metadata.annotations)) {
    const { reason, message } = ANNOTATIONS_FULL;
    return { healthy: false, reason, message, since: pendingSince || changedAt };
  }

  const deleting = metadata.deletionTimestamp !== undefined;
  const resting = isOver || ready?.status === 'True';
  const unexplained = state === 'due' ? 'NotYetHandled' : 'Waiting';
  return {
    healthy: resting && state === 'waiting' && !deleting,
    reason: deleting ? 'Deleting' : (status.reason ?? unexplained),
    message: status.message ?? (phase ? `its phase is ${phase}` : ''),
    since: changedAt,
  };
}
