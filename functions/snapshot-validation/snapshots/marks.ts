// The label and annotations that a snapshot gets when it passes.

import * as z from 'zod';
import { isRecord } from '../../../shared/objects/merge-patch.ts';
import { Stored, shape } from '../../../shared/objects/object.ts';
import { volumes } from '../../../shared/objects/resources.ts';
import { type Labels, MAX_LABEL_LENGTH } from '../../../shared/objects/selectors.ts';
import { derivedName } from '../names.ts';
import type { PinnedSnapshot } from '../run-schema.ts';

export const MARK_PREFIX = 'stowage.dev/validated-';
export const MARKED_AT = `${MARK_PREFIX}at`;

/** The field that holds a volume's ID depends on its source. */
export const WholeVolume = shape(volumes, Stored.extend({ spec: z.looseObject({}) }));
export type WholeVolume = z.infer<typeof WholeVolume.schema>;

/** A volume's source field, the type in upstream's label, and the fields that make its ID. */
const SOURCES: [source: string, type: string, ...idFields: string[]][] = [
  ['cinder', 'cinder', 'volumeID'],
  ['gcePersistentDisk', 'GCEPersistentDisk', 'pdName'],
  ['awsElasticBlockStore', 'AWSElasticBlockStore', 'volumeID'],
  ['hostPath', 'HostPath', 'path'],
  ['glusterfs', 'Glusterfs', 'endpoints'],
  ['nfs', 'NFS', 'server', 'path'],
  ['rbd', 'RBD', 'image'],
  ['iscsi', 'ISCSI', 'iqn'],
  ['cephfs', 'CephFS', 'path'],
  ['flocker', 'Flocker', 'datasetUUID'],
  ['azureFile', 'AzureFile', 'shareName'],
  ['vsphereVolume', 'VsphereVolume', 'volumePath'],
  ['quobyte', 'Quobyte', 'volume'],
  ['azureDisk', 'AzureDisk', 'diskName'],
  ['photonPersistentDisk', 'PhotonPersistentDisk', 'pdID'],
  ['portworxVolume', 'PortworxVolume', 'volumeID'],
  ['local', 'Local', 'path'],
  ['storageos', 'StorageOS', 'volumeName'],
  ['csi', 'CSI', 'volumeHandle'],
];

export function identifyVolume(spec: WholeVolume['spec']): PinnedSnapshot['sourceVolume'] {
  for (const [field, type, ...idFields] of SOURCES) {
    const source = spec[field];
    if (isRecord(source)) return { type, id: idFields.map((each) => source[each] ?? '').join(':') };
  }
  return undefined;
}

/** Upstream's value wherever that is a valid one. */
export function labelValueOf(id: string): string {
  const value = id.replace(/[^a-zA-Z0-9]+/g, '-').replace(/^-|-$/g, '');
  return value.length <= MAX_LABEL_LENGTH ? value : derivedName(value, id);
}

export function marksOf(
  { sourceVolume: volume }: PinnedSnapshot,
  run: string,
  time: string,
): { labels: Labels; annotations: Labels } {
  return {
    labels: volume ? { [`validated-${volume.type}-volume`]: labelValueOf(volume.id) } : {},
    annotations: {
      ...(volume && { [`${MARK_PREFIX}volume`]: volume.id }),
      [`${MARK_PREFIX}by`]: run,
      [MARKED_AT]: time,
    },
  };
}
