import * as z from 'zod';
import { Stored, shape } from '../../../shared/objects/object.ts';
import { snapshotClasses } from '../../../shared/objects/resources.ts';
import { DEFAULT_SNAPSHOT_CLASS_KEY } from '../../../shared/objects/storage-classes.ts';

export const SnapshotClass = shape(
  snapshotClasses,
  Stored.extend({ driver: z.string(), deletionPolicy: z.string() }),
);

/** `key` is the annotation that marks a default among this kind of class. */
export function defaultOrFirst<T extends Stored>(
  classes: T[],
  key = DEFAULT_SNAPSHOT_CLASS_KEY,
): T | undefined {
  return classes.find(({ metadata }) => metadata.annotations?.[key] === 'true') ?? classes[0];
}
