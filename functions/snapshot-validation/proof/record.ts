import * as z from 'zod';
import { explainIssues } from '../../../shared/base/errors.ts';
import { Condition } from '../../../shared/objects/conditions.ts';
import { Stored, shape } from '../../../shared/objects/object.ts';
import { resource } from '../../../shared/objects/resources.ts';
import { Counts } from '../checks/result.ts';
import { Duration } from '../duration.ts';
import { History } from './history.ts';

export const records = resource('stowage.dev/v1alpha1', 'RestoreRecord', 'restorerecords', 'cluster');

/** Raise it for any change that an older Stowage would misread, or lose by writing the record. */
export const FORMAT = 1;

/** Most urgent first. */
export const STATES = ['Failing', 'Stale', 'Slow', 'Unproven', 'Proven', 'Exempt'] as const;
export type VolumeState = (typeof STATES)[number];

/** `Gone`: the claim, or the volume behind it, no longer exists. */
const RecordedState = z.enum([...STATES, 'Gone']);
export type RecordedState = z.infer<typeof RecordedState>;

const Time = z.string().refine((text) => !Number.isNaN(Date.parse(text)), 'expected a time');

/** One claim and the very volume behind it. If either is made again under its name, that is another volume. */
export const VolumeId = z.object({
  namespace: z.string(),
  claim: z.string(),
  claimUid: z.string(),
  volumeUid: z.string(),
});
export type VolumeId = z.infer<typeof VolumeId>;

export const Objectives = z.object({ maxDataAge: Duration, maxRestoreTime: Duration.optional() });
export type Objectives = z.infer<typeof Objectives>;

const Snapshot = z.object({ name: z.string(), takenAt: Time });

const Ending = z.object({ run: z.string(), time: Time });
const Explained = Ending.extend({ reason: z.string(), message: z.string() });

export const Test = z.object({
  snapshot: Snapshot,
  check: z.string().optional(),
  depth: z.string().optional(),
  counts: Counts.optional(),
  restoreSeconds: z.int().optional(),
});
export type Test = z.infer<typeof Test>;

const Change = z.object({ from: RecordedState, to: RecordedState, time: Time });
export type Change = z.infer<typeof Change>;

export const RecordSpec = VolumeId.extend({ format: z.int(), volume: z.string() });

export const RecordStatus = z.object({
  state: RecordedState.describe('As Stowage last saw it. stowage audit decides afresh.'),
  conditions: z.array(Condition).optional().describe('Ready is true while the state is Proven.'),
  objectives: Objectives.optional().describe('Of whatever last covered the volume.'),
  lastPass: Ending.extend({ ...Test.shape, warning: z.string().optional() }).optional(),
  lastFailure: Explained.extend(Test.shape).optional(),
  lastError: Explained.optional().describe('The last run that learned nothing about the volume.'),
  newestProven: Snapshot.optional().describe('The newest snapshot that has passed. Proof ages from it.'),
  history: History.describe("Each UTC day's passes (P) and failures (F); E for only errors, - for no run."),
  countedRuns: z.array(z.string()).describe('The latest runs in the history, so that none counts twice.'),
  unsent: z.array(Change).optional().describe('Changes of state that the webhook has yet to accept.'),
  webhookProblem: z.string().optional(),
});
export type RecordStatus = z.infer<typeof RecordStatus>;

const Contents = z.object({ spec: RecordSpec, status: RecordStatus });
export type RecordContents = z.infer<typeof Contents>;

/** Any stored record, readable or not. `openRecord` tells which. */
export const StoredRecord = shape(
  records,
  Stored.extend({ spec: z.unknown().optional(), status: z.unknown().optional() }),
);
export type StoredRecord = z.infer<typeof StoredRecord.schema>;

export interface Unreadable {
  problem: string;
  cure: string;
}

const MAX_STEM_LENGTH = 80;
const UID_PART_LENGTH = 8;

export function recordNameOf({ namespace, claim, claimUid, volumeUid }: VolumeId): string {
  const stem = `${namespace}.${claim}`.slice(0, MAX_STEM_LENGTH).replace(/[.-]+$/, '');
  return `${stem}.${claimUid.slice(0, UID_PART_LENGTH)}${volumeUid.slice(0, UID_PART_LENGTH)}`;
}

/** An unreadable record proves nothing, and is never written or deleted. */
export function openRecord({ metadata: { name }, spec, status }: StoredRecord): RecordContents | Unreadable {
  const { format } = Object(spec);
  if (format > FORMAT)
    return {
      problem: `the ${records.kind} ${name} has format ${format}, from a later version of Stowage`,
      cure: 'upgrade Stowage',
    };
  const { data, error } = Contents.safeParse({ spec, status });
  if (data && recordNameOf(data.spec) === name) return data;
  const flaw = error ? explainIssues(error) : 'spec: names another volume than metadata.name does';
  return {
    problem: `the ${records.kind} ${name} is malformed (${flaw})`,
    cure: `repair it, or give up its history with: kubectl delete restorerecord ${name}`,
  };
}

export function isUnreadable(record: RecordContents | Unreadable | undefined): record is Unreadable {
  return record !== undefined && 'problem' in record;
}

/** The record of a claim and the volume with this UID, out of those that `byName` knows. */
export function recordFor(
  { namespace, claim, claimUid }: Omit<VolumeId, 'volumeUid'>,
  volumeUid: string | undefined,
  byName: (name: string) => RecordContents | Unreadable | undefined,
): RecordContents | Unreadable | undefined {
  if (!volumeUid) return undefined;
  const record = byName(recordNameOf({ namespace, claim, claimUid, volumeUid }));
  if (!record || isUnreadable(record)) return record;
  // A name holds only the start of each UID.
  return record.spec.claimUid === claimUid && record.spec.volumeUid === volumeUid ? record : undefined;
}

/** For those who only read. Watches and lists of one shape share its parse. */
export const OpenedRecord = shape(
  records,
  StoredRecord.schema.transform((stored) => ({ metadata: stored.metadata, record: openRecord(stored) })),
);
