import { CHECKS, type CheckName } from './catalogue.ts';
import { CHECK_FUNCTIONS } from './scripts.ts';

interface CheckSetting {
  /** The folder in which each volume is a folder or a device, named by its number. */
  volumes: string;
  scratch: string;
  report: string;
  /** By the volume's number, where the user has picked one. */
  chosen?: Record<number, CheckName | undefined>;
  /** Another image will be tried if this one lacks sqlite3. */
  handOver?: boolean;
}

export const CHECK_SCRIPT = `${CHECK_FUNCTIONS}\nmain`;

/** The variables that `CHECK_SCRIPT` reads. None holds a user's text. */
export function checkVariables({
  volumes,
  scratch,
  report,
  chosen = {},
  handOver,
}: CheckSetting): Record<string, string> {
  return {
    VOLUMES: volumes,
    SCRATCH: scratch,
    REPORT: report,
    MARKERS: Object.entries(CHECKS)
      .flatMap(([check, { markers }]) => markers.map((marker) => `${check}:${marker}`))
      .join(' '),
    CHOSEN: Object.entries(chosen)
      .flatMap(([number, check]) => (check ? [`${number}:${check}`] : []))
      .join(' '),
    HAND_OVER: handOver ? 'yes' : '',
  };
}
