// A backup's list of volumes lies in Velero's bucket, and is the only place that still has the snapshots' handles.
// Velero signs a link to it for a DownloadRequest, so we need no key of the bucket.

import { BriefCache } from '../../../shared/base/cache.ts';
import { Problem, waiting } from '../../../shared/base/errors.ts';
import { groupBy } from '../../../shared/base/group-by.ts';
import { parseJson } from '../../../shared/base/json.ts';
import { hasCode } from '../../../shared/http/errors.ts';
import { type Kube, sameObject } from '../../../shared/kube/client.ts';
import { getNamed } from '../../../shared/kube/reader.ts';
import { keyOf, type Ref, typeOf } from '../../../shared/objects/object.ts';
import { createOrFind } from '../../../shared/workloads/children.ts';
import { derivedName } from '../names.ts';
import { NOT_BACKED_UP } from '../ownership.ts';
import { POLICY_PREFIX } from '../policy-labels.ts';
import { AWAITING_VELERO } from '../velero-schema.ts';
import { damaged, download } from './download.ts';
import { Entries, type Entry } from './entries.ts';
import { type Backup, DownloadRequest, StorageLocation, VOLUME_LIST } from './kinds.ts';

/** On our DownloadRequests. Their kind lets its author write the status, so an admission policy guards this label. */
export const REQUEST_LABEL = `${POLICY_PREFIX}download`;

/** A link lasts ten minutes. */
const RENEW_AFTER_MS = 5 * 60_000;
/** Velero never says that a request failed, and doesn't try most failed ones again. */
const PATIENCE_MS = 30_000;

/** By `namespace/claim`. */
type VolumeList = Map<string, Entry[]>;

/** Spares each run a download. The key is the signed link, which no other cluster of a fleet can know. */
const recent = new BriefCache(60_000);

/** Throws a `Problem`, which is `waiting` until Velero has answered. */
export async function readVolumeList(kube: Kube, backup: Backup): Promise<VolumeList> {
  const { name, namespace } = backup.metadata;
  const ref = requestRefOf(backup);
  const { metadata, status } = (await kube.get(DownloadRequest, ref)) ?? (await ask(kube, backup));
  if (!metadata.labels?.[REQUEST_LABEL])
    throw new Problem('BackupUnreadable', `the DownloadRequest ${keyOf(ref)} is not Stowage's`, 'delete it');

  const askAgain = async (problem: unknown): Promise<never> => {
    await kube.delete(DownloadRequest, sameObject(metadata));
    await ask(kube, backup);
    throw problem;
  };
  const asked = waiting(AWAITING_VELERO, `Velero has been asked for the volumes of ${name}`);
  const age = Date.now() - Date.parse(metadata.creationTimestamp ?? '');
  const link = status.downloadURL;
  if (link && age > RENEW_AFTER_MS) return askAgain(asked);
  // A link keeps the address and key that it was signed with, even once the location has been corrected.
  if (link) return recent.read(link, () => fetchVolumeList(kube, backup, link)).catch(askAgain);
  if (age > PATIENCE_MS)
    return askAgain(
      new Problem(
        'VeleroNotAnswering',
        `Velero gave no link to the backup ${name} within ${PATIENCE_MS / 1000} s`,
        `see whether it runs in ${namespace}, and velero backup-location get`,
      ),
    );
  throw asked;
}

/** All workers share one request for each backup. Velero deletes it when it expires. */
function requestRefOf({ metadata: { namespace, name, uid } }: Backup): Ref {
  return { namespace, name: derivedName(`stowage-${name}`, uid) };
}

function ask(kube: Kube, backup: Backup): Promise<DownloadRequest> {
  const labels = { [REQUEST_LABEL]: 'true', ...NOT_BACKED_UP };
  return createOrFind(kube, DownloadRequest, {
    ...typeOf(DownloadRequest),
    metadata: { ...requestRefOf(backup), labels },
    spec: { target: { kind: VOLUME_LIST, name: backup.metadata.name } },
  });
}

async function fetchVolumeList(kube: Kube, { metadata, spec }: Backup, link: string): Promise<VolumeList> {
  const location = await getNamed(kube, StorageLocation, {
    namespace: metadata.namespace,
    name: spec.storageLocation,
  });
  const ca = location?.spec?.objectStorage?.caCert;
  const entries = parseJson(Entries, await download(link, ca && Buffer.from(ca, 'base64').toString()));
  if (entries === undefined) throw damaged();
  return groupBy(entries ?? [], ({ pvcNamespace, pvcName = '' }) =>
    keyOf({ namespace: pvcNamespace, name: pvcName }),
  );
}

/** For whatever reads Velero's namespace: gives its `Problem`, and throws anything that a retry may cure. */
export function asObstacle(error: unknown, namespace: string): Problem {
  if (error instanceof Problem) return error;
  if (!hasCode(error, 400, 403, 422)) throw error;
  return error.lacksRight
    ? new Problem(
        'VeleroForbidden',
        `Stowage may not read Velero's backups in ${namespace}`,
        `an administrator applies stowage install --velero ${namespace}`,
      )
    : new Problem('VeleroForbidden', error.message, `let Stowage create DownloadRequests in ${namespace}`);
}
