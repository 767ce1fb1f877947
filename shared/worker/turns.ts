import { Superseded } from '../base/errors.ts';

interface Waiting {
  start(): void;
  drop(reason: Superseded): void;
}

/**
 * Runs one task of an object at a time, and lets only the last to arrive wait behind it. A slow API server brings
 * resends, and if those ran at once they would conflict, and slow it further.
 */
export class Turns {
  /** The objects that have a task running. */
  readonly #busy = new Map<string, Waiting | undefined>();

  async take(key: string, work: () => Promise<void>): Promise<void> {
    if (this.#busy.has(key)) await this.#wait(key);
    else this.#busy.set(key, undefined);
    try {
      await work();
    } finally {
      const next = this.#busy.get(key);
      if (next) this.#busy.set(key, undefined);
      else this.#busy.delete(key);
      next?.start();
    }
  }

  #wait(key: string): Promise<void> {
    this.#busy.get(key)?.drop(new Superseded('a later task for this object takes its place'));
    return new Promise((start, drop) => this.#busy.set(key, { start, drop }));
  }
}
