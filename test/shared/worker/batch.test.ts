import { afterEach, expect, it, vi } from 'vitest';
import * as z from 'zod';
import { finderOf } from '../../../infra/pipeline/pipeline.ts';
import { ApiError, ConnectionError } from '../../../shared/http/errors.ts';
import { metadataOf } from '../../../shared/objects/object.ts';
import { storageClasses } from '../../../shared/objects/resources.ts';
import { batchHandler } from '../../../shared/worker/batch.ts';
import { PAUSE_DELAY_MS, PROBE_KIND, pauseKey } from '../../../shared/worker/controls.ts';
import { memoryLog } from '../../support/pipeline.ts';

afterEach(() => vi.useRealTimers());

const task = (name, rest = {}) =>
  JSON.stringify({ version: 1, cluster: 'a', object: { kind: 'StorageClass', name }, ...rest });

function setUp(handle, readControls = async () => ({})) {
  const { log, lines } = memoryLog();
  const member = (name, functions = ['probe']) => ({
    name,
    functions,
    settings: {},
    senders: [`ROLE${name}`],
  });
  const findCluster = finderOf([member('a'), member('b'), member('off', [])]);
  const handler = batchHandler(
    { name: 'probe', subjects: [storageClasses], settings: z.object({}), handle },
    { findCluster, log, readControls },
  );
  async function failures(records, lambda?, sentAt = Date.now()) {
    const Records = records.map((record, n) => {
      const [body, SenderId = 'ROLEa:session'] = [record].flat();
      return { messageId: String(n), body, attributes: { SenderId, SentTimestamp: String(sentAt) } };
    });
    return (await handler({ Records }, lambda)).batchItemFailures.map(({ itemIdentifier }) =>
      Number(itemIdentifier),
    );
  }
  return { failures, lines };
}

it.each([
  ['is not JSON', '{', 'not JSON'],
  ['is of a later format', task('x', { version: 2 }), 'version'],
  ['names no object', '{"version":1,"cluster":"a"}', 'object'],
  ['has a path for a name', task('../secrets'), 'object.name'],
  ['is too long', task('x', { hint: 'x'.repeat(20_000) }), 'longer than'],
  ['names another kind', task('x', { object: { kind: 'Secret', name: 'x' } }), 'takes StorageClass'],
  ['names an unknown cluster', task('x', { cluster: 'nowhere' }), 'no cluster named "nowhere"'],
  ['is for a function that is off', [task('x', { cluster: 'off' }), 'ROLEoff'], 'not enabled'],
  ["comes from another cluster's sender", [task('x'), 'ROLEb:ROLEa'], 'sender "ROLEb"'],
])('a task that %s fails alone, with its reason logged', async (_, bad, reason) => {
  const handled = [];
  const { failures, lines } = setUp(async ({ object }) => void handled.push(object.name));
  expect(await failures([task('before'), bad, task('after')])).toEqual([1]);
  expect(handled).toEqual(['before', 'after']);
  expect(lines).toEqual([
    expect.objectContaining({ level: 'error', function: 'probe', msg: expect.stringContaining(reason) }),
  ]);
});

it("fails only the slow record, ahead of Lambda's own deadline", async () => {
  vi.useFakeTimers();
  let slowSignal;
  const { failures, lines } = setUp(async ({ object }, { signal }) => {
    if (object.name !== 'slow') return;
    slowSignal = signal;
    await new Promise(() => {});
  });
  const result = failures([task('slow'), task('quick')], { getRemainingTimeInMillis: () => 5000 });
  await vi.advanceTimersByTimeAsync(4500);
  expect(await result).toEqual([0]);
  expect(slowSignal.aborted).toBe(true);
  expect(lines).toMatchObject([{ cluster: 'a', function: 'probe', object: 'StorageClass slow' }]);
});

it.each([
  [2, []],
  [100, [0]],
])('runs a task again after a conflict, but not for ever (%i conflicts)', async (conflicts, failed) => {
  let calls = 0;
  const { failures } = setUp(async () => {
    if (calls++ < conflicts) throw new ApiError(409, {});
  });
  expect(await failures([task('x')])).toEqual(failed);
});

it("runs one of an object's tasks at a time, and of those that wait only the last", async () => {
  vi.useFakeTimers();
  const started = [];
  const { failures } = setUp(async ({ object }) => {
    started.push(object.uid);
    await new Promise((resolve) => setTimeout(resolve, 1000));
  });
  const of = (name, uid) => task(name, { object: { kind: 'StorageClass', name, uid } });
  const stranger = [of('x', 'forged'), 'ROLEb'];
  const results = [
    [of('x', 'first')],
    [of('x', 'second'), of('y', 'other')],
    [of('x', 'third'), stranger],
  ].map((batch) => failures(batch));
  await vi.advanceTimersByTimeAsync(500);
  expect(started).toEqual(['first', 'other']);
  await vi.advanceTimersByTimeAsync(2000);
  expect(started).toEqual(['first', 'other', 'third']);
  expect(await Promise.all(results)).toEqual([[], [], [1]]);
});

it("starts an object's next task once one that hangs is overdue", async () => {
  vi.useFakeTimers();
  let calls = 0;
  const { failures } = setUp(async () => {
    if (calls++ === 0) await new Promise(() => {});
  });
  const hanging = failures([task('x')]);
  await vi.advanceTimersByTimeAsync(5000);
  const next = failures([task('x')]);
  await vi.advanceTimersByTimeAsync(21_000);
  expect([await hanging, await next]).toEqual([[0], []]);
});

it("fails an unreachable cluster's tasks at once for a while, and no other's", async () => {
  vi.useFakeTimers();
  const tried = [];
  const { failures } = setUp(async ({ cluster }) => {
    tried.push(cluster);
    if (tried.length === 1) throw new ConnectionError('down');
  });
  await failures([task('x')]);
  expect(await failures([task('x'), [task('x', { cluster: 'b' }), 'ROLEb']])).toEqual([0]);
  await vi.advanceTimersByTimeAsync(2500);
  expect(await failures([task('x')])).toEqual([]);
  expect(tried).toEqual(['a', 'b', 'a']);
});

it('shares cached reads only between the tasks of one cluster and one revision', async () => {
  const readers = [];
  const { failures } = setUp(async (_, { cached }) => void readers.push(cached));
  for (const revision of ['one', 'one', 'two', undefined, undefined])
    await failures([task('x', { revision })]);
  await failures([[task('x', { cluster: 'b', revision: 'two' }), 'ROLEb']]);
  expect(readers.map((reader) => readers.indexOf(reader))).toEqual([0, 0, 2, 3, 4, 5]);
});

function setUpPausable() {
  vi.useFakeTimers();
  const cluster = { controls: {}, reads: 0, handled: [] };
  const { failures } = setUp(
    async ({ object }) => void cluster.handled.push(object.name),
    async () => {
      cluster.reads++;
      return cluster.controls;
    },
  );
  return { cluster, failures };
}

it('drops tasks within the promised delay of a pause, and takes them again at once after it', async () => {
  const { cluster, failures } = setUpPausable();
  await failures([task('a'), task('b')]);
  await failures([task('c')]);
  expect(cluster.reads).toBe(1);

  cluster.controls = { [pauseKey({ object: { kind: 'StorageClass', name: 'held' } })]: '' };
  vi.advanceTimersByTime(PAUSE_DELAY_MS);
  expect(await failures([task('held'), task('free')])).toEqual([]);
  expect(cluster.handled).toEqual(['a', 'b', 'c', 'free']);

  cluster.controls = {};
  await failures([task('held')]);
  expect(cluster.handled.at(-1)).toBe('held');
});

it("trusts the sender's look for a pause only while the task is fresh", async () => {
  const { cluster, failures } = setUpPausable();
  cluster.controls = { [pauseKey({})]: '' };
  await failures([task('fresh', { pauseChecked: true })]);
  expect(cluster.reads).toBe(0);
  await failures([task('old', { pauseChecked: true })], undefined, Date.now() - PAUSE_DELAY_MS);
  await failures([task('informed', { revision: 'one', facts: {} })]);
  expect(cluster.handled).toEqual(['fresh']);
});

it('logs a few of many like failures, counts the rest, and hides no other', async () => {
  vi.useFakeTimers();
  const { failures, lines } = setUp(async ({ object: { name } }) => {
    throw new Error(name === 'odd' ? 'something else' : `"${name}" is forbidden`);
  });
  await failures([...Array.from({ length: 100 }, (_, n) => task(`class-${n}`)), task('odd')]);
  await vi.advanceTimersByTimeAsync(60_000);
  await failures([task('later')]);
  expect(lines.filter(({ level }) => level === 'error').map(({ msg }) => msg)).toEqual([
    ...[0, 1, 2, 3].map((n) => `"class-${n}" is forbidden`),
    '"class-4" is forbidden (more like this will only be counted for a minute)',
    'something else',
    '95 more tasks failed alike: "…" is forbidden',
    '"later" is forbidden',
  ]);
});

it.each([
  ['a paused task looks for no rival', 'StorageClass', []],
  ['a probe in a dry run writes nothing', PROBE_KIND, ['GET']],
])('%s', async (_, kind, methods) => {
  const stream = vi.fn(() => Promise.reject(new ApiError(404, {})));
  const cluster = { name: 'a', functions: ['probe'], settings: {}, transport: { stream } };
  const handler = batchHandler(
    {
      name: 'probe',
      subjects: [storageClasses],
      settings: z.object({}),
      rival: { shape: metadataOf(storageClasses) },
    },
    {
      findCluster: finderOf([cluster]),
      log: memoryLog().log,
      trustSender: true,
      readControls: async () => ({ [pauseKey({})]: '' }),
      dryRun() {},
    },
  );
  const Records = [{ messageId: '0', body: task('x', { object: { kind, name: 'x' } }), attributes: {} }];
  expect(await handler({ Records })).toEqual({ batchItemFailures: [] });
  expect(stream.mock.calls.map(([{ method }]) => method)).toEqual(methods);
});
