import { UsageError } from '../../../shared/base/errors.ts';
import { toYaml } from '../../../shared/base/yaml.ts';
import { settingsFor } from '../../../shared/fleet/cluster.ts';
import type { ClusterConfig, Config } from '../../../shared/fleet/config.ts';
import { readSources } from '../../render/files.ts';
import { Findings } from '../../render/findings.ts';
import { objectsIn } from '../../render/given.ts';
import { NamespaceName } from '../../render/identity.ts';
import { renderAll } from '../../render/render.ts';
import { entryIn, mergedSettings, readConfig } from '../config.ts';
import { loadFunctions } from '../functions.ts';
import { tell } from '../terminal.ts';

interface RenderFlags {
  filename: string[];
  output: 'yaml' | 'json';
  namespace: string;
  explain?: boolean;
  functions?: string[];
  config?: string;
  context?: string;
}

export async function render(flags: RenderFlags): Promise<void> {
  const { namespace, explain = false } = flags;
  if (!NamespaceName.safeParse(namespace).success)
    throw new UsageError(`--namespace: ${JSON.stringify(namespace)} is not a valid namespace`);
  const config = await readConfig(flags.config);
  const settings = mergedSettings(config, chosenCluster(config, flags));
  const definitions = await loadFunctions(flags.functions ?? ['all']);
  const functions = definitions.map((definition) => ({
    name: definition.name,
    previews: definition.previews ?? [],
    settings: settingsFor(definition, { settings }),
  }));

  const findings = new Findings({ explain });
  const given = objectsIn(await readSources(flags.filename), findings);
  const items = await renderAll(given, { functions, namespace, findings });

  const list = { apiVersion: 'v1', kind: 'List', items };
  process.stdout.write(flags.output === 'json' ? `${JSON.stringify(list, null, 2)}\n` : toYaml(list));
  const lines = findings.lines();
  if (items.length === 0 && !findings.failed) lines.push('note: no function would write anything');
  for (const line of lines) tell(line);
  if (findings.failed) process.exitCode = 1;
}

function chosenCluster(config: Config, { config: path, context }: RenderFlags): Partial<ClusterConfig> {
  if (context === undefined) return {};
  const entry = entryIn(config, context, path);
  if (entry) return entry;
  throw new UsageError('--context needs a --config file that lists clusters: render reads no cluster');
}
