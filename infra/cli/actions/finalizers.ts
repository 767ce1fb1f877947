import { messageOf } from '../../../shared/base/errors.ts';
import { finalizableKinds, ourFinalizers } from '../../fleet/leftovers.ts';
import type { FleetFlags } from '../flags.ts';
import { loadFunctions } from '../functions.ts';
import { forEachCluster } from '../progress.ts';
import { everUsedFunctions, selectFleet } from '../selection.ts';
import { printable } from '../terminal.ts';

/** Exits with 1 unless it has seen that there are none, so that a script can wait on it. */
export async function finalizers(flags: FleetFlags): Promise<void> {
  const { clusters } = await selectFleet(flags);
  const found = await forEachCluster(clusters, async (cluster) => {
    const { name, transport } = cluster;
    const kinds = finalizableKinds(await loadFunctions(everUsedFunctions(cluster, flags)));
    const lines = await ourFinalizers(transport, kinds).catch((error) => [
      `not searched: ${messageOf(error)}`,
    ]);
    return lines.map((line) => `${printable(`${name}: ${line}`)}\n`);
  });
  process.stdout.write(found.flat().join(''));
  if (found.flat().length > 0) process.exitCode = 1;
  else process.stderr.write("no finalizer of Stowage's is left\n");
}
