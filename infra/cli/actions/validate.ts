import { randomUUID } from 'node:crypto';
import {
  Duration,
  derivedName,
  millisecondsOf,
  NAME,
  newRun,
  Run,
  Strategy,
} from '../../../functions/snapshot-validation/api.ts';
import { UsageError } from '../../../shared/base/errors.ts';
import { firstFew } from '../../../shared/base/shorten.ts';
import { connectionFor } from '../../../shared/fleet/connect.ts';
import { findContext } from '../../../shared/fleet/kubeconfig.ts';
import { HttpTransport } from '../../../shared/http/transport.ts';
import { Kube } from '../../../shared/kube/client.ts';
import { describe, typeOf } from '../../../shared/objects/object.ts';
import { printResult } from '../table.ts';
import { interrupted, tell } from '../terminal.ts';
import type { ValidateFlags } from '../validate/flags.ts';
import { followRun } from '../validate/follow.ts';
import { summaryOf } from '../validate/summary.ts';

export async function validate(targets: string[], flags: ValidateFlags): Promise<void> {
  if (flags.timeout !== undefined && !Duration.safeParse(flags.timeout).success)
    throw new UsageError('--timeout: expected a duration such as 90s, 45m or 1h30m');
  const timeoutMs = flags.timeout ? millisecondsOf(flags.timeout) : Number.POSITIVE_INFINITY;
  const [name] = targets;
  if (targets.length !== 1 || !name || name.includes('/'))
    return (await import('../validate/volumes.ts')).validateVolumes(targets, flags, timeoutMs);
  if (
    flags.all ||
    flags.allNamespaces ||
    flags.selector ||
    flags.takeSnapshot ||
    flags.snapshotClass ||
    flags.storageClass ||
    flags.config
  )
    throw new UsageError(
      `${name} would be a strategy, and these flags are for volumes; write pvc/${name} or statefulset/${name}`,
    );
  return validateStrategy(name, flags, timeoutMs);
}

async function validateStrategy(name: string, flags: ValidateFlags, timeoutMs: number): Promise<void> {
  const context = findContext(flags.context, flags.kubeconfig);
  const namespace = flags.namespace ?? context.namespace ?? 'default';
  const kube = new Kube(new HttpTransport(await connectionFor(context)), {
    fieldManager: 'stowage-validate',
  });

  const strategy = await kube.get(Strategy, { namespace, name });
  if (!strategy) {
    const others = (await kube.list(Strategy, { namespace })).map(({ metadata }) => metadata.name);
    const hint =
      others.length > 0
        ? `choose from: ${firstFew(others, ', ')}`
        : `name its namespace with -n, apply it after stowage install --functions ${NAME}, or test a volume as pvc/NAME`;
    throw new Error(`there is no ${describe(Strategy.kind, { namespace, name })}; ${hint}`);
  }
  const started = await kube.create(
    Run,
    newRun(strategy.metadata, derivedName(name, randomUUID()), {
      pick: flags.pick,
      claimsToSnapshots: flags.snapshot && Object.fromEntries(flags.snapshot),
      cleanup: !flags.keep,
    }),
  );
  const title = describe(Run.kind, started.metadata);
  tell(`Started ${title}`);

  const run = await Promise.race([followRun(kube, started, { timeoutMs }), interrupted()]);
  if (!run) throw new Error(`stopped following ${title}, which goes on; deleting it cancels it`);
  printResult(flags.output ?? 'table', { ...typeOf(Run), ...run }, () => [`${summaryOf(run.status)}\n`]);
  if (run.status.verdict !== 'Passed') process.exitCode = 1;
}
