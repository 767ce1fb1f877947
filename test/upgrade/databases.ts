import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inject } from 'vitest';
import { Cluster } from '../../functions/db-component/schema.ts';
import { fromYaml } from '../../shared/base/yaml.ts';
import { pods, secrets, statefulSets } from '../../shared/objects/resources.ts';

export const oldExample = (path) => readFileSync(join(inject('release'), 'examples', path), 'utf8');

export const query = async (ns, name, sql) =>
  (await ns.exec(`${name}-postgresql-0`, `psql -qAtc "${sql}"`)).trim();

/** The Cluster in the examples of 0.1.0. */
export function database(name) {
  const [example] = fromYaml(oldExample('db-component/cluster.yaml'));
  example.metadata.name = name;
  example.spec.resources = { memory: '256Mi' };
  return example;
}

/** It gets a table `orders` of 1,000 rows. */
export async function startDatabase(ns, name) {
  await ns.apply(database(name));
  await ns.waitFor(Cluster, name, ({ status }) => status?.phase === 'Running');
  await query(ns, name, 'create table orders as select generate_series(1, 1000) id');
}

/** What would differ if the database had restarted, or were about to. */
export const lifeOf = async (ns, name) => ({
  started: await query(ns, name, 'select pg_postmaster_start_time()'),
  pod: (await ns.get(pods, `${name}-postgresql-0`)).metadata.uid,
  spec: (await ns.get(statefulSets, `${name}-postgresql`)).spec,
  credential: (await ns.get(secrets, `${name}-conn-credential`)).data,
});
