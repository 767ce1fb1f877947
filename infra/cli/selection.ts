import { dirname, resolve } from 'node:path';
import { UsageError } from '../../shared/base/errors.ts';
import type { StowageFunction } from '../../shared/contract/function.ts';
import type { Cluster, FindCluster } from '../../shared/fleet/cluster.ts';
import type { ClusterConfig, Config } from '../../shared/fleet/config.ts';
import { connectionFor, credentialsEndOf } from '../../shared/fleet/connect.ts';
import { contextNames, findContext, type KubeContext, podContext } from '../../shared/fleet/kubeconfig.ts';
import { HttpTransport } from '../../shared/http/transport.ts';
import { enabledFunctions, entryIn, mergedSettings, readConfig } from './config.ts';
import type { FleetFlags } from './flags.ts';
import { functionNames, loadFunctions } from './functions.ts';

export interface Fleet {
  clusters: Cluster[];
  /** Those enabled for at least one cluster or, from a registry, those deployed. */
  functions: StowageFunction[];
  /** From a registry: a cluster with one function's own credentials, kept up to date. */
  findCluster?: FindCluster;
  /** From a registry. */
  queuePrefix?: string;
}

/** Turns the flags into clusters to talk to, from the registry or else the config file and kubeconfig. It contacts none. */
export async function selectFleet(flags: FleetFlags): Promise<Fleet> {
  if (flags.registry) {
    const { registeredFleet } = await import('../fleet/registered-fleet.ts');
    const chosen = functionNames(flags.functions ?? ['all']);
    const { functions, ...fleet } = await registeredFleet(flags.registry, chosen, flags.context);
    return { ...fleet, functions: await loadFunctions(functions) };
  }
  const config = await readConfig(flags.config);
  const clusters = await Promise.all(
    selectEntries(config, flags).map(
      async ({ entry, context }): Promise<Cluster> => ({
        name: entry.name,
        transport: new HttpTransport(await connectionFor(context)),
        functions: enabledFunctions(config, entry, flags.functions),
        settings: mergedSettings(config, entry),
        senders: [...(entry.senders ?? []), ...(flags.sender ?? [])],
        credentialsEnd: credentialsEndOf(context),
      }),
    ),
  );
  return { clusters, functions: await loadFunctions(clusters.flatMap((cluster) => cluster.functions)) };
}

/** A function that was switched off may have left something too, but a registry's credentials can't look for that. */
export function everUsedFunctions(cluster: Cluster, flags: FleetFlags): string[] {
  return flags.registry ? cluster.functions : functionNames(flags.functions ?? ['all']);
}

function selectEntries(config: Config, flags: FleetFlags): { entry: ClusterConfig; context: KubeContext }[] {
  const wanted = flags.context && [...new Set(flags.context)];
  if (flags.allContexts && config.clusters?.length)
    throw new UsageError(`${flags.config} names its own clusters; leave out --all-contexts`);
  if (!config.clusters?.length) {
    const all = flags.allContexts ? contextNames(flags.kubeconfig) : [];
    const contexts = (wanted ?? (all.length > 0 ? all : [undefined])).map((name) =>
      findContext(name, flags.kubeconfig),
    );
    return contexts.map((context) => ({ entry: { name: context.name }, context }));
  }
  const entries = wanted?.flatMap((name) => entryIn(config, name, flags.config) ?? []);
  return [...new Set(entries ?? config.clusters)].map((entry) => ({
    entry,
    context: contextOf(entry, flags),
  }));
}

export function contextOf(
  entry: ClusterConfig,
  flags: Pick<FleetFlags, 'config' | 'kubeconfig'>,
): KubeContext {
  if (entry.inCluster) return podContext();
  const kubeconfig = entry.kubeconfig
    ? resolve(dirname(flags.config ?? ''), entry.kubeconfig)
    : flags.kubeconfig;
  return findContext(entry.context ?? entry.name, kubeconfig);
}
