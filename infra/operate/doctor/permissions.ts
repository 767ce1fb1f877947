import pLimit from 'p-limit';
import * as z from 'zod';
import { allInOrder } from '../../../shared/base/in-order.ts';
import { firstFew } from '../../../shared/base/shorten.ts';
import type { Permission, StowageFunction } from '../../../shared/contract/function.ts';
import { HOME_NAMESPACE } from '../../../shared/contract/home.ts';
import {
  admits,
  EVERY_NAMESPACE,
  entriesOf,
  Grant,
  grantNameOf,
  grantOf,
  optInCure,
  optInListOf,
  readLabelled,
} from '../../../shared/contract/opt-in.ts';
import type { Cluster, FindCluster } from '../../../shared/fleet/cluster.ts';
import { hasCode, ignoring } from '../../../shared/http/errors.ts';
import { fetchText, type Transport } from '../../../shared/http/transport.ts';
import { LiveReader, type Reader } from '../../../shared/kube/reader.ts';
import { ConfigMapData } from '../../../shared/objects/config-map.ts';
import { metadataOf } from '../../../shared/objects/object.ts';
import { serviceAccounts } from '../../../shared/objects/resources.ts';
import { workerPermissions } from '../../../shared/worker/permissions.ts';
import { forwarderPermissions, watchPermissions } from '../../forwarder/permissions.ts';
import { ALL_IN_ONE_ACCOUNT, accountOf, FORWARDER_ACCOUNT } from '../../install/accounts.ts';
import { type Finding, failed, installCure, ok, skipped, warning } from './finding.ts';

const CHECK = 'permissions';
const REVIEWS_AT_ONCE = 16;

const Review = z.object({ status: z.object({ allowed: z.boolean() }) });

/** Someone who acts for Stowage, and all that they need. */
interface Actor {
  label: string;
  transport: Transport;
  /** Without this, the transport's own credentials. */
  account?: string;
  needs: Permission[];
}

/**
 * Asks the API server about every verb. It asks on behalf of each function's own credentials in a registry, or else
 * of our service accounts or, where none is installed, of the present credentials, which `stowage run` would use.
 */
export async function checkPermissions(
  cluster: Cluster,
  functions: StowageFunction[],
  findCluster: FindCluster | undefined,
): Promise<Finding[]> {
  const { transport } = cluster;
  const reader = new LiveReader(transport);
  const names = functions.map(({ name }) => name);
  const watching = [...forwarderPermissions, ...functions.flatMap(watchPermissions)];
  const workers = await allInOrder(
    functions.map(async (definition) => {
      const own = await findCluster?.(cluster.name, { function: definition.name, sender: '' });
      const ownTransport = own?.transport ?? transport;
      return {
        name: definition.name,
        transport: ownTransport,
        ...(await needsOf(definition, new LiveReader(ownTransport), reader)),
      };
    }),
  );
  const everything = [...watching, ...workers.flatMap(({ needs }) => needs)];
  const asAccount = (account: string, needs: Permission[]): Actor => ({
    label: `service account ${account}`,
    transport,
    account,
    needs,
  });

  const actors = findCluster
    ? [
        { label: 'the forwarder', transport, needs: watching },
        ...workers.map((each) => ({ ...each, label: each.name })),
      ]
    : await installed(reader, [
        asAccount(ALL_IN_ONE_ACCOUNT, everything),
        asAccount(FORWARDER_ACCOUNT, watching),
        ...workers.map(({ name, needs }) => asAccount(accountOf(name), needs)),
      ]);
  if (actors.length === 0) actors.push({ label: 'the present user', transport, needs: everything });
  const findings: Finding[] = [];
  for (const actor of actors) findings.push(await checkActor(actor, names));
  return [...findings, ...workers.flatMap((each) => each.findings)];
}

async function installed(reader: Reader, actors: Actor[]): Promise<Actor[]> {
  const selection = { namespace: HOME_NAMESPACE };
  const accounts = await reader.list(metadataOf(serviceAccounts), selection).catch(ignoring(403));
  return actors.filter(({ account }) => accounts?.some(({ metadata }) => metadata.name === account));
}

/** Spells out the permissions that hold only in the namespaces that were opted in. A function may not list those. */
async function needsOf(
  definition: StowageFunction,
  asFunction: Reader,
  asOperator: Reader,
): Promise<{ needs: Permission[]; findings: Finding[] }> {
  const { name } = definition;
  const all = workerPermissions(definition);
  if (!definition.optIn) return { needs: all, findings: [] };
  const list = await asFunction.get(ConfigMapData, optInListOf(name)).catch(ignoring(403));
  const listed = entriesOf(list);
  const labelled = (await readLabelled(asOperator, name).catch(ignoring(403))) ?? [];
  const byLabel = labelled.filter((each) => !admits(listed, each));
  const unbound = (await lackingGrant(asFunction, name, byLabel).catch(ignoring(403))) ?? [];
  // Every binding gives the same role, so one of them stands for all.
  const optedIn = [...listed, ...byLabel.filter((each) => !unbound.includes(each)).slice(0, 1)];
  const spread = (permission: Permission): Permission[] =>
    optedIn.map((each) => ({ ...permission, namespace: each === EVERY_NAMESPACE ? undefined : each }));
  const needs = all.flatMap((each) => (each.optIn ? spread(each) : each));
  if (unbound.length > 0) {
    const detail = `${name} has no rights yet in these labelled namespaces: ${firstFew(unbound, ', ')}`;
    const cure = `see that it runs, and in its log whether the ${Grant.kind} ${grantNameOf(name)} is refused`;
    return { needs, findings: [failed(CHECK, detail, cure)] };
  }
  const idle = warning('namespaces', `${name} may act in no namespace`, optInCure(name, 'NAMESPACE'));
  // A function that needs them only for some kinds has other work to do.
  return { needs, findings: optedIn.length > 0 || definition.optIn.only ? [] : [idle] };
}

async function lackingGrant(reader: Reader, functionName: string, namespaces: string[]): Promise<string[]> {
  const limit = pLimit(REVIEWS_AT_ONCE);
  const grants = await allInOrder(
    namespaces.map((each) => limit(() => reader.get(Grant, grantOf(functionName, each)))),
  );
  return namespaces.filter((_, index) => !grants[index]);
}

async function checkActor(actor: Actor, functionNames: string[]): Promise<Finding> {
  const wanted = new Map(
    actor.needs.flatMap((need) => need.verbs.map((verb) => [spell(verb, need), { verb, need }] as const)),
  );
  const limit = pLimit(REVIEWS_AT_ONCE);
  try {
    const answers = await Promise.all(
      Array.from(wanted.values(), ({ verb, need }) => limit(() => may(actor, verb, need))),
    );
    const missing = [...wanted.keys()].filter((_, index) => !answers[index]);
    if (missing.length === 0) return ok(CHECK, `${actor.label} has all ${wanted.size}`);

    return failed(
      CHECK,
      `${actor.label} may not ${firstFew(missing, ', ')}`,
      // Left behind when a cluster's functions move out of it.
      installCure(functionNames) +
        (actor.account === ALL_IN_ONE_ACCOUNT
          ? ', or delete this account if stowage run no longer uses it'
          : ''),
    );
  } catch (error) {
    limit.clearQueue();
    if (!hasCode(error, 403)) throw error;
    return skipped(CHECK, `the present user may not ask what ${actor.label} may do`);
  }
}

function spell(verb: string, { resource, subresource, name, namespace }: Permission): string {
  const target = [resource.plural, subresource].filter(Boolean).join('/');
  return [verb, target, name, namespace && `in ${namespace}`].filter(Boolean).join(' ');
}

async function may({ transport, account }: Actor, verb: string, need: Permission): Promise<boolean> {
  const { resource, subresource, name, namespace } = need;
  const resourceAttributes = {
    verb,
    group: resource.group,
    resource: resource.plural,
    subresource,
    name,
    namespace,
  };
  const subject = account && {
    user: `system:serviceaccount:${HOME_NAMESPACE}:${account}`,
    groups: ['system:authenticated', 'system:serviceaccounts', `system:serviceaccounts:${HOME_NAMESPACE}`],
  };
  const path = `/apis/authorization.k8s.io/v1/${account ? '' : 'self'}subjectaccessreviews`;
  const body = { spec: { resourceAttributes, ...subject } };
  return Review.parse(JSON.parse(await fetchText(transport, { method: 'POST', path, body }))).status.allowed;
}
