import { setTimeout as sleep } from 'node:timers/promises';
import { NAME, PROVISIONER, volumeNameFor } from '../../functions/azure-disk/names.ts';
import { type LocalAzure, startAzure } from '../../infra/sandbox/azure/index.ts';
import { poll } from '../../shared/base/poll.ts';
import { Claim } from '../../shared/objects/storage.ts';
import { type BenchCluster, withCluster } from '../support/cluster.ts';
import { compete, contestants, type Running, startMeter } from '../support/contestants.ts';
import { claim, storageClass } from '../support/objects.ts';
import {
  type Figures,
  formatted,
  GIVE_UP_MS,
  inParallel,
  inTurn,
  median,
  report,
  type Suite,
  sizesOf,
} from '../support/suite.ts';

const OPERATION_MS = 3000;
const SINGLES = 10;
const SINGLE_GAP_MS = 200;
/** Lets the rate limits recover from the single claims. */
const REST_MS = 500;
/** Azure's rate limit, with time to spare. */
const MS_PER_WRITE = 200;
const CLASS = 'azure';

/** Claims, and the moment at which each was seen bound, by the name of its disk. */
class Load {
  readonly boundAt = new Map<string, number>();
  readonly cluster: BenchCluster;
  #serial = 0;

  constructor(cluster: BenchCluster) {
    this.cluster = cluster;
  }

  async setUp(): Promise<void> {
    const { admin, observe, plane } = this.cluster;
    if (!(await plane.startControllers()))
      throw new Error('this suite needs kube-controller-manager to bind claims');
    await admin.applyAll([storageClass(CLASS, PROVISIONER)]);
    await observe(Claim, ({ spec: { volumeName = '' }, status }) => {
      if (status?.phase === 'Bound' && !this.boundAt.has(volumeName))
        this.boundAt.set(volumeName, Date.now());
    });
  }

  /** Resolves to the disks' names once all the claims are bound. */
  async provision(count: number, gapMs = 0): Promise<string[]> {
    const names: string[] = [];
    await inParallel(count, 32, async (index) => {
      await sleep(index * gapMs);
      const { metadata } = await this.cluster.admin.create(
        Claim,
        claim({ name: `claim-${this.#serial++}` }, CLASS),
      );
      names.push(volumeNameFor(metadata.uid));
    });
    await poll(
      `${count} claims to be bound`,
      async () => names.every((name) => this.boundAt.has(name)),
      GIVE_UP_MS + count * MS_PER_WRITE,
    );
    return names;
  }
}

async function measure(load: Load, azure: LocalAzure, running: Running, size: number): Promise<Figures> {
  await load.provision(1);
  const singles = await load.provision(SINGLES, SINGLE_GAP_MS);
  const readyAt = (name: string) =>
    azure.disks.operations().find(({ diskId }) => diskId.endsWith(name))?.endsAt;
  const lags = singles.map((name) => (Number(load.boundAt.get(name)) - Number(readyAt(name))) / 1000);
  await sleep(REST_MS);

  const spent = startMeter(load.cluster, running);
  const before = { at: Date.now(), calls: azure.calls.length, disks: azure.disks.all().length };
  const names = await load.provision(size);
  const seconds = (Date.now() - before.at) / 1000;
  const calls = azure.calls.slice(before.calls);
  const made = azure.disks.all().length - before.disks;
  if (made !== size) throw new Error(`${size} claims got ${made} disks`);
  return {
    'One claim, disk ready to bound, median s': median(lags),
    [`One claim, disk ready to bound, worst of ${SINGLES}, s`]: Math.max(...lags),
    'All claims bound, s': seconds,
    'Azure calls a disk, mean': calls.length / size,
    'Azure calls a disk, most': Math.max(
      ...names.map((name) => calls.filter(({ path }) => path.endsWith(name)).length),
    ),
    'Calls answered 429': calls.filter(({ status }) => status === 429).length,
    ...spent(size),
  };
}

export const suite: Suite = async (options) => {
  for (const size of sizesOf(500, options)) {
    const columns = await withCluster(options, async (cluster) => {
      const load = new Load(cluster);
      await load.setUp();
      return inTurn(contestants([NAME], { ways: options.ways }), async (contestant) => {
        // An Azure for each, with its rate limits unspent.
        const azure = await startAzure({ operationMs: OPERATION_MS, rateLimits: true });
        const settings = { [NAME]: azure.settings };
        return compete(
          contestant,
          cluster,
          (running) => measure(load, azure, running, size),
          settings,
        ).finally(azure.stop);
      });
    });
    report(`${formatted(size)} Azure disks at once`, columns);
  }
};
