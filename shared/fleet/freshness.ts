// When a registry entry that a function holds must be checked again. The manual promises that a change counts
// within a minute.

const FRESH_MS = 60_000;
const NEARLY_DUE_MS = 15_000;
/** How long a sight of the revision vouches for entries. The other half of the minute is for announcing a change. */
const REVISION_FRESH_MS = 30_000;
/** No revision vouches for an entry that was last read longer ago, in case a writer forgot to announce a change. */
const MAX_AGE_MS = 2 * 3_600_000;
/** For a name that is unknown, broken or refused, since someone may be putting that right. */
const RECHECK_MS = 10_000;
/** How long an entry serves on while SSM can't be read. */
const STALE_MS = 15 * 60_000;

/** The registry's revision, if the operator keeps one, and when it was asked for. */
export interface Revision {
  value: string | undefined;
  seenAt: number;
}

export class Freshness {
  readonly #readAt: number;
  /** When the entry was last known to be what the registry holds. */
  #confirmedAt: number;
  #recheckAt: number;
  /** While the registry's revision is this one, the entry hasn't changed. */
  #revision: string | undefined;

  /** Of an entry that came in the same answer as the revision `seen`. */
  constructor(seen: Revision, before: Revision) {
    this.#readAt = seen.seenAt;
    this.#confirmedAt = seen.seenAt;
    this.#recheckAt = seen.seenAt + FRESH_MS;
    // A revision first seen in this very answer may be newer than the entries beside it.
    this.#revision = seen.value === before.value ? before.value : undefined;
  }

  isDue(revision: Revision): boolean {
    this.#confirmBy(revision);
    return Date.now() >= this.#recheckAt;
  }

  isNearlyDue(revision: Revision): boolean {
    this.#confirmBy(revision);
    return Date.now() + NEARLY_DUE_MS >= this.#recheckAt;
  }

  recheckSoon(): void {
    this.#revision = undefined;
    this.#recheckAt = Math.min(this.#recheckAt, this.#readAt + RECHECK_MS);
  }

  /** For when SSM can't be read. Tells whether the entry may serve on. */
  extend(): boolean {
    if (Date.now() > this.#confirmedAt + STALE_MS) return false;
    this.#recheckAt = Date.now() + FRESH_MS;
    return true;
  }

  #confirmBy({ value, seenAt }: Revision): void {
    if (value === undefined || value !== this.#revision || Date.now() > this.#readAt + MAX_AGE_MS) return;
    this.#confirmedAt = Math.max(this.#confirmedAt, seenAt);
    this.#recheckAt = Math.max(this.#recheckAt, seenAt + REVISION_FRESH_MS);
  }
}
