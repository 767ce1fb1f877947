import { Explained, messageOf } from '../../shared/base/errors.ts';
import { toYaml } from '../../shared/base/yaml.ts';
import { HOME_NAMESPACE } from '../../shared/contract/home.ts';
import { EVERY_NAMESPACE, labelCommand } from '../../shared/contract/opt-in.ts';
import type { Reader } from '../../shared/kube/reader.ts';
import type { Manifest } from '../../shared/objects/object.ts';
import { secretsOf } from './deployment.ts';
import { type InstallOptions, installManifests } from './manifests.ts';
import { installedByOthers, isBorrowed, overwriteGuard } from './ownership.ts';
import { CREDENTIALS_SECRET } from './pod-credentials.ts';

export interface Printout {
  yaml: string;
  /** What the user still has to know or do. */
  notes: string[];
}

interface CrdChoice {
  which: 'check' | 'all' | 'own';
  /** Called only if there is something to check. */
  cluster(): Promise<Reader>;
}

/** The same choices give the same text, whatever their order. */
export async function printout(options: InstallOptions, crds: CrdChoice): Promise<Printout> {
  const listed = [...new Set(options.namespaces)].sort();
  const namespaces = listed.includes(EVERY_NAMESPACE) ? [EVERY_NAMESPACE] : listed;
  const manifests = installManifests({ ...options, namespaces });
  const borrowed = manifests.filter(isBorrowed);
  const leftOut = await crdsToLeaveOut(borrowed, crds);
  const printed = [
    ...(borrowed.length > 0 ? overwriteGuard() : []),
    ...manifests.filter((manifest) => !leftOut.includes(manifest)),
  ];
  const foreign = crds.which === 'check' ? leftOut : [];
  return {
    yaml: printed.map((each) => `---\n${toYaml(each)}`).join(''),
    notes: [
      ...foreign.map(({ metadata }) => `left out the CRD ${metadata.name}, which another product installed`),
      ...notesOn(options),
    ],
  };
}

async function crdsToLeaveOut(borrowed: Manifest[], { which, cluster }: CrdChoice): Promise<Manifest[]> {
  if (which === 'all' || borrowed.length === 0) return [];
  if (which === 'own') return borrowed;
  try {
    return await installedByOthers(await cluster(), borrowed);
  } catch (error) {
    const groups = new Set(borrowed.map(({ metadata }) => metadata.name.replace(/^[^.]+\./, '')));
    const why = error instanceof Explained ? error.cause : messageOf(error);
    throw new Explained(
      `without asking the cluster, these manifests could overwrite another product's CRDs in ${[...groups].join(', ')} (${why})`,
      'pass --crds all if it has none, or --crds own to leave them out',
    );
  }
}

function notesOn({ functions, namespaces, workload, queuePrefix }: InstallOptions): string[] {
  const notes: string[] = [];
  const confined = functions.filter(({ optIn }) => optIn).map(({ name }) => name);
  for (const name of namespaces.length === 0 ? confined : [])
    notes.push(`${name} creates pods only in namespaces that opt in: ${labelCommand(name, 'NAME')}`);
  if (!workload) {
    const command = queuePrefix ? `stowage forward --queue-prefix ${queuePrefix}` : 'stowage run';
    notes.push(
      `no Deployment without --image: build the Dockerfile and name the image, or start \`${command}\` yourself`,
    );
  } else if (!queuePrefix && secretsOf(workload).length > 0) {
    const secrets = secretsOf(workload);
    const files = secrets.map(([, variable]) => `--from-file=${variable}=FILE`);
    notes.push(
      `${secrets.map(([setting]) => `${setting} is left out`).join(', and ')}; give it to the pod with: kubectl -n ${HOME_NAMESPACE} create secret generic ${CREDENTIALS_SECRET} ${files.join(' ')}`,
    );
  }
  return notes;
}
