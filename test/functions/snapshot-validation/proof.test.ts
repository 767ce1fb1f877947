import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { coversByClaim } from '../../../functions/snapshot-validation/proof/cover.ts';
import { expiryOf, withEntry, withState } from '../../../functions/snapshot-validation/proof/entries.ts';
import { explain } from '../../../functions/snapshot-validation/proof/explain.ts';
import { dayOf, History, periodOf } from '../../../functions/snapshot-validation/proof/history.ts';
import { openRecord } from '../../../functions/snapshot-validation/proof/record.ts';
import { stateOf } from '../../../functions/snapshot-validation/proof/state.ts';
import { proofOf } from '../../../functions/snapshot-validation/proof/volume-proof.ts';
import { withConditions } from '../../../functions/snapshot-validation/proof/write-record.ts';
import { noteOn } from '../../../infra/operate/audit.ts';
import { boundClaim, cover, entry, facts, NOW, recordOf, statusAfter } from './proof-fixtures.ts';

const YEAR = 365 * 24;
const [pass, failure, error] = ['Passed', 'Failed', 'Error'].map(
  (verdict) => (hours, rest?) => entry(verdict, hours, rest),
);

describe("a volume's state", () => {
  const sameSnapshot = { test: pass(5).test };
  const refuted = [pass(5, sameSnapshot), failure(3, sameSnapshot)];
  it.each([
    ['no run', [], 'Unproven'],
    ['a pass', [pass(1)], 'Proven'],
    ['a fresh pass of a year-old snapshot', [pass(1, { dataHours: YEAR })], 'Stale'],
    ['data of exactly the allowed age', [pass(1, { dataHours: 48 })], 'Stale'],
    ['an old snapshot passing after a new one', [pass(5), pass(1, { dataHours: YEAR })], 'Proven'],
    ['a snapshot dated in the future', [pass(60, { dataHours: -YEAR })], 'Stale'],
    ['a failure after a pass', [pass(5), failure(1)], 'Failing'],
    ['the same, recorded in the other order', [failure(1), pass(5)], 'Failing'],
    ['a failure and a pass at one moment', [failure(1), pass(1)], 'Failing'],
    ['a pass after a failure', [failure(5), pass(1)], 'Proven'],
    [
      'an old snapshot passing after the proven one failed',
      [...refuted, pass(1, { dataHours: YEAR })],
      'Stale',
    ],
    ['the same, after another failure', [...refuted, failure(2), pass(1, { dataHours: YEAR })], 'Stale'],
    ['the failed snapshot passing again', [...refuted, pass(1, sameSnapshot)], 'Proven'],
    ['an error after a pass', [pass(5), error(1)], 'Proven'],
    ['errors ever since an old pass', [pass(60), error(1)], 'Stale'],
    ['an error after a failure', [failure(5), error(1)], 'Failing'],
    ['only an error', [error(1)], 'Unproven'],
  ])('after %s', (_, entries, state) => expect(stateOf(facts(entries), NOW)).toBe(state));

  it.each([
    [{ cover: cover({ maxRestoreTime: '94s' }) }, 'Slow'],
    [{ cover: cover({ maxRestoreTime: '95s' }) }, 'Proven'],
    [{ cover: cover({ maxDataAge: '1h', maxRestoreTime: '1s' }) }, 'Stale'],
    [{ claim: boundClaim({ exemption: 'a cache' }) }, 'Exempt'],
    [{ record: { problem: 'malformed', cure: 'repair it' } }, 'Unproven'],
  ])('follows %j', (changes, state) => expect(stateOf(facts([pass(1)], changes), NOW)).toBe(state));

  it('keeps the objectives of a strategy that was deleted, and otherwise allows a week', () => {
    const uncovered = facts([pass(100)], { cover: undefined });
    expect(stateOf(uncovered, NOW)).toBe('Proven');
    uncovered.record.status.objectives = { maxDataAge: '2d' };
    expect(stateOf(uncovered, NOW)).toBe('Stale');
  });

  it("shows a pass's warning until the next pass", () => {
    const warned = pass(5, { warning: 'over half is gone' });
    expect(noteOn(proofOf(facts([warned]), NOW))).toBe('over half is gone');
    expect(noteOn(proofOf(facts([warned, pass(1)]), NOW))).toBe('');
  });

  it('shows an error beside the state only until the next verdict', () => {
    expect(proofOf(facts([pass(5), error(1)]), NOW).lastError).toBe('Invalid: no such snapshot');
    expect(proofOf(facts([error(5), pass(1)]), NOW).lastError).toBeUndefined();
  });

  it.each([
    ['NotCovered', [], { cover: undefined }, { driver: 'disk', hasClass: true }],
    ['CannotSnapshot', [], { cover: undefined }, { driver: null }],
    ['CannotSnapshot', [], {}, { driver: 'nfs', hasClass: false, hasSnapshot: false }],
    ['NoSnapshot', [], {}, { driver: 'disk', hasClass: true, hasSnapshot: false }],
    ['NotYetTested', [], {}, { driver: 'disk', hasClass: true, hasSnapshot: true }],
    ['NotReady', [], { cover: cover({}, { obstacle: 'NotOptedIn' }) }, {}],
    ['Invalid', [error(1)], {}, {}],
  ])('is Unproven as %s, with a cure', (code, entries, changes, snapshots) =>
    expect(explain('Unproven', facts(entries, changes), snapshots)).toEqual({
      code,
      reason: expect.any(String),
      cure: expect.any(String),
    }),
  );

  it('is held to the strictest strategy that restores its template', () => {
    const layout = { name: 'db', templates: ['data', 'wal'], start: 0, replicas: 1 };
    const covers = coversByClaim(
      [
        cover({ maxDataAge: '26h' }, { name: 'daily', statefulSet: { name: 'db', claim: 'data' } }),
        cover({ maxDataAge: '8d' }, { name: 'weekly', statefulSet: { name: 'db' } }),
        cover({ maxDataAge: '1h' }, { name: 'lost', statefulSet: { name: 'gone' } }),
      ] as any,
      (name) => (name === 'db' ? layout : undefined),
    );
    expect([...covers].map(([claim, { name }]) => `${claim} ${name}`)).toEqual([
      'data-db-0 daily',
      'wal-db-0 weekly',
    ]);
  });
});

describe('a record', () => {
  const stored = (namespace, name, uid) => ({ metadata: { namespace, name, uid } });
  const record = (status, name = 'data'): any =>
    recordOf(
      stored('s'.repeat(63), name, crypto.randomUUID()),
      stored('', name, crypto.randomUUID()),
      status,
    );

  it('counts each run once, on its own day', () => {
    const again = pass(2);
    const { history } = statusAfter([again, failure(1), again, error(3), pass(3), error(50), failure(100)]);
    expect(history).toEqual({ firstDay: '2026-11-13', days: 'F - E - P2F' });
  });

  it('gives the same counts as a plain list of verdicts, in any order', () => {
    const verdicts = fc.array(fc.tuple(fc.constantFrom('Passed', 'Failed', 'Error'), fc.nat(500)), {
      minLength: 1,
    });
    const property = fc.property(verdicts, fc.integer({ min: 1, max: 399 }), (list, days) => {
      const { history } = statusAfter(list.map(([verdict, daysAgo]) => entry(verdict, daysAgo * 24)));
      const daysOf = (wanted) =>
        list.filter(([verdict, ago]) => verdict === wanted && ago <= days).map(([, ago]) => ago);
      const marks = [0, ...daysOf('Passed'), days + 1].sort((a, b) => a - b);
      expect(periodOf(History.parse(history), dayOf(NOW) - days, dayOf(NOW), 0)).toEqual({
        passes: daysOf('Passed').length,
        failures: daysOf('Failed').length,
        longestGapDays: Math.max(...marks.slice(1).map((mark, index) => mark - marks[index] - 1)),
      });
    });
    fc.assert(property, { seed: 16, numRuns: 100 });
  });

  it('counts no gap before the volume existed', () =>
    expect(periodOf(undefined, dayOf(NOW) - 30, dayOf(NOW), dayOf(NOW) - 3).longestGapDays).toBe(2));

  it('holds 400 of the busiest days and the longest texts in 8 KiB', () => {
    const [name, text, most] = ['n'.repeat(253), '<\u0001€'.repeat(2000), Number.MAX_SAFE_INTEGER];
    const test = {
      snapshot: { name, takenAt: NOW.toISOString() },
      check: text,
      depth: 'Verified',
      counts: { files: most, bytes: most, tables: most, rows: most },
      restoreSeconds: 999_999,
    };
    let status: any = {
      ...statusAfter([pass(9)]),
      history: { firstDay: '2025-10-13', days: Array(400).fill('P99F99').join(' ') },
      objectives: { maxDataAge: '999999d999999h', maxRestoreTime: '999999d999999h' },
      webhookProblem: 'w'.repeat(80),
    };
    for (let round = 0; round < 40; round++) {
      const verdict = ['Passed', 'Failed', 'Error'][round % 3];
      status = withEntry(
        status,
        entry(verdict, 1, { run: name, reason: text, message: text, test, warning: text }),
      );
      status = withState(status, round % 2 ? 'Unproven' : 'Failing', NOW, true);
    }
    const asStored = JSON.stringify(record(withConditions(status), name)).replaceAll('<', '\\u003c');
    const serversMetadata = 300;
    expect(status.history.days.split(' ')).toHaveLength(400);
    expect(Buffer.byteLength(asStored) + serversMetadata).toBeLessThanOrEqual(8192);
  });

  it('goes 400 days after its last entry', () =>
    expect(new Date(expiryOf(statusAfter([pass(900), error(1)]))).toISOString()).toBe(
      '2027-12-23T00:00:00.000Z',
    ));

  it.each([
    ['a later format', { spec: { format: 2 } }, 'has format 2, from a later version'],
    ['no status', { status: undefined }, 'malformed (status:'],
    [
      'a bad time',
      { status: { ...statusAfter([pass(1)]), newestProven: { name: 'a', takenAt: 'x' } } },
      'newestProven.takenAt',
    ],
    [
      'bad days',
      { status: { ...statusAfter([pass(1)]), history: { firstDay: '2026-01-01', days: 'Q' } } },
      'history.days',
    ],
    ["another volume's name", { metadata: { name: 'other' } }, 'names another volume'],
  ])('is unreadable with %s', (_, changes, problem) =>
    expect(openRecord({ ...record(statusAfter([pass(1)])), ...changes })).toMatchObject({
      problem: expect.stringContaining(problem),
    }),
  );
});
