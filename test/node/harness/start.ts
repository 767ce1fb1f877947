import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LOOPBACK } from '../../../infra/sandbox/ports.ts';
import { type BuiltImage, buildImages } from './images.ts';
import { checkMachine } from './machine.ts';
import { kubernetesPrograms, systemPrograms } from './programs.ts';

export interface NodeOptions {
  /** Leaves out our storage and our policy plugin, to make room for others. */
  bare?: boolean | undefined;
  /** Besides those in `../images`. */
  images?: BuiltImage[];
}

/** What the process inside is told. */
export interface BootPlan extends NodeOptions {
  folder: string;
  images: BuiltImage[];
  /** Where the API server is reached from outside. */
  server: string;
}

export interface TestNode {
  /** Holds `logs/`, and `enter`, which runs a command inside the node. */
  folder: string;
  kubeconfig: string;
  kubectl: string;
  /** Settles when the node has ended and nothing of it is left. */
  ended: Promise<unknown>;
  /** Kills the kubelet, and starts it again after this long. */
  restartKubelet(downMs: number): Promise<void>;
  stop(): Promise<void>;
}

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** Boots a cluster of one node. It can't outlive this process, however that ends. */
export async function startNode(options: NodeOptions = {}): Promise<TestNode> {
  await checkMachine();
  const [kubernetes, system] = await Promise.all([kubernetesPrograms(), systemPrograms()]);
  const images = [...(await buildImages()), ...(options.images ?? [])];

  // The socket is opened out here and served from in there, so the node needs no link to this machine's network.
  const listener = createServer().listen(0, LOOPBACK);
  await once(listener, 'listening');
  const server = `https://${LOOPBACK}:${(listener.address() as AddressInfo).port}`;

  // Not in /tmp, which may be memory.
  const folder = await mkdtemp('/var/tmp/stowage-node-');
  const log = openSync(join(folder, 'boot.log'), 'w+');
  const command = [process.execPath, '--import', 'tsx', here('../inside/main.ts')];
  const keeper = spawn('bash', [here('keep.sh'), folder, system, ...command], {
    cwd: here('.'),
    env: {
      PATH: `${kubernetes}:/usr/sbin:/usr/bin`,
      HOME: folder,
      KUBEBUILDER_ASSETS: kubernetes,
    },
    // Ctrl-C must not interrupt the clearing up. The node ends when this channel closes.
    detached: true,
    stdio: ['ignore', log, log, 'ipc'],
  });
  const ended = once(keeper, 'exit');
  keeper.send({ ...options, folder, images, server } satisfies BootPlan, listener, () => listener.close());

  const booted = await Promise.race([once(keeper, 'message').then(() => true), ended.then(() => false)]);
  // The folder has gone by now, but an open file can still be read.
  const output = booted ? '' : readFileSync(`/proc/self/fd/${log}`, 'utf8');
  closeSync(log);
  if (!booted) throw new Error(`The test node did not boot:\n${output}`);
  await writeEnterScript(folder, keeper.pid, kubernetes);
  return {
    folder,
    kubectl: join(kubernetes, 'kubectl'),
    kubeconfig: join(folder, 'kubeconfig'),
    ended,
    async restartKubelet(kubeletDownMs) {
      keeper.send({ kubeletDownMs });
      await once(keeper, 'message');
    },
    async stop() {
      if (keeper.connected) keeper.disconnect();
      await ended;
    },
  };
}

async function writeEnterScript(
  folder: string,
  keeper: number | undefined,
  kubernetes: string,
): Promise<void> {
  const childOf = (pid: unknown): string => readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').trim();
  const script = `#!/bin/sh
export PATH='/run/bin:${kubernetes}:/usr/sbin:/usr/bin' KUBECONFIG=${folder}/config/agents.kubeconfig HOME=${folder}
exec nsenter --all --target ${childOf(childOf(keeper))} --wdns="$PWD" "$@"
`;
  await writeFile(join(folder, 'enter'), script, { mode: 0o700 });
}
