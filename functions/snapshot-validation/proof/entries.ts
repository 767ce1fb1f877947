import { isDeepStrictEqual } from 'node:util';
import { asJson } from '../../../shared/base/json.ts';
import { DAY_MS, dayOf, KEPT_DAYS, withVerdict } from './history.ts';
import type { RecordedState, RecordStatus, Test } from './record.ts';
import { isLater } from './state.ts';

// How a record changes. Every text and list is bounded, which keeps it within 8 KiB.

const MAX_COUNTED_RUNS = 12;
const MAX_UNSENT = 8;
const RUN_ID_LENGTH = 8;
const MAX_WORD_BYTES = 48;
const MAX_NAME_BYTES = 128;
const MAX_WARNING_BYTES = 120;
const MAX_MESSAGE_BYTES = 380;

/** What one run learned of one volume. Only a test of that very volume passes or fails. */
export type Entry = { run: string; runUid: string; time: string; reason: string; message: string } & (
  | { verdict: 'Passed' | 'Failed'; test: Test; warning?: string | undefined }
  | { verdict: 'Error' }
);

/** Counts bytes as the API server stores them, where `<`, `>`, `&` and control characters take six. */
function clipped(text: string, maxBytes: number): string {
  let bytes = 0;
  let kept = '';
  for (const character of text) {
    bytes += /[<>&"\\\p{C}\u2028\u2029]/u.test(character) ? 6 : Buffer.byteLength(character);
    if (bytes > maxBytes) return `${kept}…`;
    kept += character;
  }
  return text;
}

/** Entries may come late, or again. */
export function withEntry(before: RecordStatus | undefined, entry: Entry): RecordStatus {
  const { verdict, time } = entry;
  const runId = entry.runUid.slice(0, RUN_ID_LENGTH);
  if (before?.countedRuns.includes(runId)) return before;
  const status: RecordStatus = {
    state: 'Unproven',
    ...before,
    history: withVerdict(before?.history, verdict, time),
    countedRuns: [...(before?.countedRuns ?? []), runId].slice(-MAX_COUNTED_RUNS),
  };
  const ending = { run: clipped(entry.run, MAX_NAME_BYTES), time };
  const words = {
    reason: clipped(entry.reason, MAX_WORD_BYTES),
    message: clipped(entry.message, MAX_MESSAGE_BYTES),
  };
  if (verdict === 'Error') {
    if (isLater(entry, status.lastError)) status.lastError = { ...ending, ...words };
    return status;
  }
  const test = storedTest(entry.test, time);
  if (isLater(entry, status.lastFailure) && hasProofFailedSince(status)) {
    const isSameFailure = verdict === 'Failed' && isDeepStrictEqual(test.snapshot, status.newestProven);
    if (!isSameFailure) delete status.newestProven;
  }
  if (verdict === 'Failed') {
    if (isLater(entry, status.lastFailure)) status.lastFailure = { ...ending, ...words, ...test };
    return status;
  }
  const warning = entry.warning && { warning: clipped(entry.warning, MAX_WARNING_BYTES) };
  if (isLater(entry, status.lastPass)) status.lastPass = { ...ending, ...test, ...warning };
  const { newestProven } = status;
  if (isLater({ time: test.snapshot.takenAt }, newestProven && { time: newestProven.takenAt }))
    status.newestProven = test.snapshot;
  return status;
}

/** Only the last failure tells that the newest proven snapshot is no good, so that proof must go when it does. */
function hasProofFailedSince({ lastPass, lastFailure, newestProven }: RecordStatus): boolean {
  return !isLater(lastPass, lastFailure) && isDeepStrictEqual(lastFailure?.snapshot, newestProven);
}

function storedTest({ snapshot, check, depth, ...figures }: Test, testedAt: string): Test {
  // A driver whose clock runs ahead must not make the proof last longer.
  const takenAt = Date.parse(snapshot.takenAt) > Date.parse(testedAt) ? testedAt : snapshot.takenAt;
  return asJson({
    ...figures,
    snapshot: { name: snapshot.name, takenAt },
    check: check && clipped(check, MAX_WORD_BYTES),
    depth: depth && clipped(depth, MAX_WORD_BYTES),
  }) as Test;
}

/** With `announce`, a change also joins the webhook's queue. A full queue loses its oldest. */
export function withState(
  status: RecordStatus,
  state: RecordedState,
  now: Date,
  announce: boolean,
): RecordStatus {
  if (status.state === state) return status;
  if (!announce) return { ...status, state };
  const change = { from: status.state, to: state, time: now.toISOString() };
  return { ...status, state, unsent: [...(status.unsent ?? []), change].slice(-MAX_UNSENT) };
}

/** In epoch milliseconds: when the day of the last entry is 400 whole days past. */
export function expiryOf({ history }: RecordStatus): number {
  return (dayOf(history.firstDay) + history.days.split(' ').length + KEPT_DAYS) * DAY_MS;
}
