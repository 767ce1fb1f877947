import { uninstall as uninstallFrom } from '../../operate/uninstall.ts';
import type { FleetFlags } from '../flags.ts';
import { loadFunctions } from '../functions.ts';
import { terminalLogger } from '../logger.ts';
import { everUsedFunctions, selectFleet } from '../selection.ts';

export async function uninstall(flags: FleetFlags & { timeout: number }): Promise<void> {
  const { clusters } = await selectFleet(flags);
  const options = { log: terminalLogger('info'), timeoutMs: flags.timeout * 1000 };
  for (const cluster of clusters) {
    const functions = everUsedFunctions(cluster, flags);
    await uninstallFrom({ ...cluster, functions }, await loadFunctions(functions), options);
  }
  const scope = flags.functions ? ` for ${flags.functions.join(', ')}` : '';
  process.stdout.write(
    `Stowage is stopped, and holds no copy or finalizer${scope}. Its manifests can be removed.\n`,
  );
}
