import type { RunStatus } from '../../../functions/snapshot-validation/api.ts';
import { formatSpan } from '../../../shared/base/span.ts';
import { colorsFor, printable } from '../terminal.ts';

/** The verdict of a strategy's run and its evidence, for standard output. */
export function summaryOf(status: RunStatus): string {
  const { verdict = '', reason, message, snapshots = [], checks = [], evidence } = status;
  const seconds = (value: number | undefined): string[] => (value === undefined ? [] : [formatSpan(value)]);
  const sections: Record<string, string[] | undefined> = {
    snapshots: snapshots.map(({ claim, name }) => `${name} of ${claim}`),
    'snapshot age': seconds(status.snapshotAgeSeconds),
    'restore time': seconds(status.restoreSeconds),
    checks: checks.map(({ hook, result = 'unfinished' }) => `${hook}: ${result}`),
    warnings: status.warnings,
    logs: evidence?.logs.flatMap(({ pod, container, state, tail }) => [
      `${pod}, container ${container}: ${state}`,
      ...tail.split('\n').flatMap((line) => (line ? [`| ${line}`] : [])),
    ]),
    events: evidence?.events,
    'kept until': status.keptUntil ? [status.keptUntil] : [],
    leaks: status.leaks,
  };
  const colors = colorsFor(process.stdout);
  const paint = verdict === 'Passed' ? colors.green : colors.red;
  return [
    `${paint(verdict)} ${printable(`(${reason}): ${message}`)}`,
    ...Object.entries(sections).flatMap(([heading, lines = []]) =>
      lines.map((line, index) => `  ${(index === 0 ? heading : '').padEnd(14)}${printable(line)}`),
    ),
  ].join('\n');
}
