import {
  dateOf,
  dayOf,
  STATES,
  totalsOf,
  type VolumeState,
} from '../../functions/snapshot-validation/api.ts';
import { formatSpan } from '../../shared/base/span.ts';
import {
  AUDIT_FIELDS,
  type AuditQuestion,
  type AuditRow,
  auditRow,
  type ClusterAudit,
  noteOn,
} from '../operate/audit.ts';
import { formatCount, formatSize, plural, sum } from '../operate/format.ts';
import { inPieces } from '../operate/pieces.ts';
import { type Cell, type Tone, tableLines } from './table.ts';
import { printable, printableJson } from './terminal.ts';

// Each format comes in pieces, so that a large fleet's text is never held whole.

const TONES: Record<VolumeState, Tone | undefined> = {
  Failing: 'red',
  Stale: 'yellow',
  Slow: 'yellow',
  Unproven: 'yellow',
  Proven: 'green',
  Exempt: undefined,
};

export function stateCell(text: VolumeState): Cell {
  const tone = TONES[text];
  return tone ? { text, tone } : text;
}

function* batchesOf(audits: ClusterAudit[], question: AuditQuestion): Generator<AuditRow[]> {
  for (const { name, volumes } of audits)
    for (const piece of inPieces(volumes)) yield piece.map((volume) => auditRow(name, volume, question));
}

function fieldsOf(row: AuditRow): object {
  const fields: Record<string, unknown> = {};
  for (const field of AUDIT_FIELDS) fields[field] = row[field] ?? null;
  return fields;
}

/** One volume to a line. What isn't known is `null`. */
export function* auditJson(audits: ClusterAudit[], question: AuditQuestion): Generator<string> {
  const { now, days } = question;
  const clusters = audits.map(({ name, problem = null, warnings }) => ({
    name,
    read: !problem,
    problem,
    warnings,
  }));
  const totals = totalsOf(audits.flatMap(({ volumes }) => volumes));
  const head = printableJson({ time: now, since: dateOf(dayOf(now) - days), clusters, totals }, 2);
  yield `${head.slice(0, -'\n}'.length)},\n  "volumes": [`;
  let separator = '';
  for (const rows of batchesOf(audits, question)) {
    yield separator + rows.map((row) => `\n    ${printableJson(fieldsOf(row))}`).join();
    separator = ',';
  }
  yield '\n  ]\n}\n';
}

/**
 * A spreadsheet runs a cell that begins like a formula, and in many countries begins a cell at each semicolon.
 * https://owasp.org/www-community/attacks/CSV_Injection
 */
const BEFORE_FORMULA = /(?<=^|;)(?=[\s"]*[=+\-@＝＋－＠])/g;

export function csvCell(value: string | number | undefined): string {
  if (typeof value !== 'string') return String(value ?? '');
  const text = printable(value).replace(BEFORE_FORMULA, "'");
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** A cluster that couldn't be read gets a row too, since the file travels without the exit code. */
export function* auditCsv(audits: ClusterAudit[], question: AuditQuestion): Generator<string> {
  const line = (row: Partial<AuditRow>): string =>
    `${AUDIT_FIELDS.map((field) => csvCell(row[field])).join()}\r\n`;
  yield `${AUDIT_FIELDS.join()}\r\n`;
  for (const { name, problem } of audits)
    if (problem) yield line({ cluster: name, state: 'Unproven', code: 'ClusterNotRead', reason: problem });
  for (const rows of batchesOf(audits, question)) yield rows.map(line).join('');
}

/** Most urgent last, where a terminal leaves them in view. */
export function* auditTable(audits: ClusterAudit[], question: AuditQuestion): Generator<string> {
  const byState = new Map(STATES.toReversed().map((state) => [state, [] as Cell[][]]));
  let untested = 0;
  for (const batch of batchesOf(audits, question))
    for (const row of batch) {
      byState.get(row.state)?.push(tableRow(row));
      if (row.state === 'Proven' && row.passes === 0) untested++;
    }
  const rows = [...byState.values()].flat();
  const head = [
    'CLUSTER',
    'CLAIM',
    'WORKLOAD',
    'SIZE',
    'STATE',
    'DATA AGE',
    'RESTORE',
    'PASSED',
    'FAILED',
    'GAP',
    'REASON',
  ];
  yield* tableLines(head, rows);
  yield `${rows.length > 0 ? '\n' : ''}${summaryOf(audits, untested, question)}\n`;
}

function tableRow(row: AuditRow): Cell[] {
  const against = (seconds: number | undefined, objective: string | undefined): Cell =>
    seconds === undefined ? undefined : formatSpan(seconds) + (objective ? ` / ${objective}` : '');
  return [
    row.cluster,
    `${row.namespace}/${row.claim}`,
    row.workload,
    formatSize(row.bytes),
    stateCell(row.state),
    against(row.dataAgeSeconds, row.maxDataAge),
    against(row.restoreSeconds, row.maxRestoreTime),
    row.passes,
    row.failures,
    `${row.longestGapDays}d`,
    noteOn(row),
  ];
}

/** `untested` volumes are proven by a pass from before the period. */
function summaryOf(audits: ClusterAudit[], untested: number, { days }: AuditQuestion): string {
  const all = audits.flatMap(({ volumes }) => volumes);
  const totals = totalsOf(all);
  const bytes = sum(all, ({ bytes }) => bytes);
  const others = STATES.filter((state) => state !== 'Proven' && totals[state].volumes > 0);
  const unread = audits.filter(({ problem }) => problem).length;
  return [
    `${formatCount(totals.Proven.volumes)} of ${plural(all.length, 'volume')} proven (${formatSize(totals.Proven.bytes)} of ${formatSize(bytes)})`,
    others.map((state) => `${formatCount(totals[state].volumes)} ${state.toLowerCase()}`).join(', '),
    untested > 0 && `${formatCount(untested)} of the proven had no pass in the last ${plural(days, 'day')}`,
    unread > 0 && `${unread} of ${plural(audits.length, 'cluster')} not read`,
  ]
    .filter(Boolean)
    .join('; ');
}
