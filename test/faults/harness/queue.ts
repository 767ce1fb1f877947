import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { describe } from '../../../shared/objects/object.ts';
import { Worker } from './worker.ts';

/** Enough for a stalled worker and two that race. Without a bound, resends would swamp a slow machine. */
const MAX_AT_ONCE = 3;
const MAX_DELIVERIES = 5;
const FIRST_REDELIVERY_MS = 300;

/** One trial's queue and workers. Like a standard SQS queue, it never keeps two tasks for one object apart. */
export class Queue {
  /** Every object that has had a task. */
  subjects = new Map();
  /** The objects whose task the queue has lost, until another is sent. */
  lost = new Map();
  /** Tasks not yet done. */
  running = 0;
  delivered = 0;
  /** How far ahead the clock of the next task's machine is. */
  nextSkewMs = () => 0;
  #trial;
  #slots = pLimit(MAX_AT_ONCE);
  /** Each is `{ functionName, worker, isBusy }`. */
  #workers = [];
  closed = false;

  constructor(trial) {
    this.#trial = trial;
  }

  /** Tasks that a worker has in hand. */
  get working() {
    return this.#slots.activeCount;
  }

  send(functionName, task) {
    const { kind, namespace, name } = task.object;
    const key = `${functionName} ${describe(kind, task.object)}`;
    const subject = { functionName, object: { kind, namespace, name } };
    this.subjects.set(key, subject);
    this.lost.delete(key);
    const lose = () => this.lost.set(key, subject);
    const deliver = () => this.#deliver(functionName, task, lose);
    if (functionName !== this.#trial.scenario.function) return void deliver();
    void this.#trial.intercept({ label: `task ${kind}/${name}`, isTask: true, send: deliver, lose });
  }

  /** All that they had in memory goes, and whatever they were doing stops at its next request. */
  crashWorkers() {
    for (const { worker } of this.#workers.splice(0)) worker.alive = false;
  }

  close() {
    this.closed = true;
  }

  /** As in Lambda, a busy worker gets no second task. It would make two tasks for one object take turns. */
  async #handle(functionName, task) {
    const { rig, scenario } = this.#trial;
    const trial = functionName === scenario.function ? this.#trial : undefined;
    const idle = this.#workers.find((each) => each.functionName === functionName && !each.isBusy);
    const chosen = idle ?? { functionName, worker: new Worker(rig, functionName, trial) };
    if (!idle) this.#workers.push(chosen);
    chosen.isBusy = true;
    const outcome = await chosen.worker.handle(task, this.nextSkewMs());
    chosen.isBusy = false;
    return outcome;
  }

  async #deliver(functionName, task, lose) {
    this.running++;
    let failed = true;
    for (let delivery = 0; failed && delivery < MAX_DELIVERIES && !this.closed; delivery++) {
      if (delivery > 0) await sleep(FIRST_REDELIVERY_MS * 2 ** (delivery - 1));
      const outcome = await this.#slots(() => this.#handle(functionName, task));
      if (outcome.error) this.#trial.note(`${functionName} failed: ${outcome.error.message}`);
      ({ failed } = outcome);
    }
    if (failed) lose();
    this.running--;
    this.delivered++;
    return { ok: true };
  }
}
