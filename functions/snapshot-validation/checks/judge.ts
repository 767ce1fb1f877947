import { CHECKS, type CheckName } from './catalogue.ts';
import type { Counts, VolumeFinding, VolumeReport } from './result.ts';

export const CHECK_ANNOTATION = 'stowage.dev/check';

/** What is known of a volume before its copy is read. */
export interface Expectation {
  claim: string;
  /** The check that must find its data here, and how we know. */
  required?: { check: CheckName; because: string } | undefined;
  lastPass?: { check?: string | undefined; counts?: Counts | undefined } | undefined;
}

export const CURES: Record<string, string> = {
  OutOfMemory: 'raise the memory limit in the setting checkResources',
  OutOfSpace: 'recovery needs room on the copy, so grow the claim and take a new snapshot',
  Unreadable: "give the pod's user or fsGroup the right to read it",
  EngineFailed: `test it with a ValidationStrategy, or annotate the claim ${CHECK_ANNOTATION}=files`,
  IncompleteSet: 'keep all of the data on claims, or test it with a ValidationStrategy',
  UnknownLayout: `if it holds raw data, annotate the claim ${CHECK_ANNOTATION}=files to have it only read`,
  Interrupted: 'test it again',
  CheckBroke: `the run's evidence has the log (-o json); or annotate the claim ${CHECK_ANNOTATION}=files`,
};

/** `Failed` only if the data was read and is bad, or is not there. */
export function judge(report: VolumeReport, { claim, required, lastPass }: Expectation): VolumeFinding {
  const { check, outcome, counts, text } = report;
  const finding = (verdict: VolumeFinding['verdict'], reason: string, message: string): VolumeFinding => ({
    claim,
    verdict,
    reason,
    message,
    check,
    counts,
  });
  if (outcome === 'damaged') return finding('Failed', 'DataDamaged', text);
  if (outcome === 'error') {
    const [reason = '', ...words] = text.split(' ');
    // Some databases write to a bare device, so only a layout that was there can be missed.
    if (reason === 'UnknownLayout' && lastPass?.check === 'disk')
      return finding('Failed', 'DataDamaged', words.join(' '));
    const cure = Object.hasOwn(CURES, reason) ? CURES[reason] : undefined;
    return finding('Error', cure ? reason : 'CheckBroke', `${words.join(' ')}; ${cure ?? CURES.CheckBroke}`);
  }
  if (!check || outcome === 'handover')
    return finding('Error', 'CheckBroke', `no check read the volume; ${CURES.CheckBroke}`);

  if (required && required.check !== check) {
    const cure = `if that is right, annotate the claim ${CHECK_ANNOTATION}=${check}`;
    if (outcome === 'declined' && text)
      return finding(
        'Error',
        'ToolsMissing',
        `${text}; to have it only read, annotate the claim ${CHECK_ANNOTATION}=files`,
      );
    // The other engines write their files as they start.
    if (required.check === 'redis' && lastPass?.check !== 'redis')
      return finding(
        'Error',
        'NeverSaved',
        `it holds no dump.rdb or append-only file; have Redis save or, ${cure}`,
      );
    return finding(
      'Failed',
      'DataMissing',
      `it holds no ${required.check} data, though ${required.because}; ${cure}`,
    );
  }
  const before = lastPass?.counts ?? {};
  if (isEmpty(check, counts))
    return lastPass
      ? finding('Failed', 'DataMissing', `it is empty, but held ${describeCounts(before)} at its last pass`)
      : finding('Error', 'EmptyVolume', 'it holds no data, which proves nothing; test it again once it does');

  // The gravest first, since a record keeps only the start.
  const warnings = [
    hasLostOverHalf(before, counts) && `over half is gone since a pass that found ${describeCounts(before)}`,
    outcome === 'declined' && text && `only read, because ${text}`,
    report.warning,
  ].filter((warning): warning is string => Boolean(warning));
  return {
    ...finding('Passed', 'ChecksPassed', describeCounts(counts)),
    depth: CHECKS[check].depth,
    ...(warnings.length > 0 && { warnings }),
  };
}

/** A server that was set up afresh has files but no rows. SQLite's are often a few among many other files. */
function isEmpty(check: CheckName, { bytes, rows }: Counts): boolean {
  return !bytes || (rows === 0 && check !== 'sqlite');
}

/** Logs come and go, so rows are the better measure where there are any. */
function hasLostOverHalf(before: Counts, now: Counts): boolean {
  const units = before.rows && now.rows !== undefined ? (['rows'] as const) : (['files', 'bytes'] as const);
  return units.some((unit) => (now[unit] ?? Number.POSITIVE_INFINITY) < (before[unit] ?? 0) / 2);
}

function describeCounts(counts: Counts): string {
  const parts = (['tables', 'rows', 'files', 'bytes'] as const).flatMap((unit) => {
    const count = counts[unit];
    return count === undefined
      ? []
      : `${count.toLocaleString('en-US')} ${count === 1 ? unit.slice(0, -1) : unit}`;
  });
  return parts.join(', ') || 'data';
}
