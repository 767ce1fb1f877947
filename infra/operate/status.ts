import pLimit from 'p-limit';
import {
  type ClusterProof,
  needsAttention,
  readProof,
  NAME as SNAPSHOT_VALIDATION,
  STATES,
  type Totals,
  totalsOf,
  type VolumeProof,
} from '../../functions/snapshot-validation/api.ts';
import { messageOf } from '../../shared/base/errors.ts';
import { allInOrder } from '../../shared/base/in-order.ts';
import type { StowageFunction } from '../../shared/contract/function.ts';
import { HOME_NAMESPACE } from '../../shared/contract/home.ts';
import type { Cluster } from '../../shared/fleet/cluster.ts';
import { ConnectionError, ignoring } from '../../shared/http/errors.ts';
import { LiveReader, type Reader } from '../../shared/kube/reader.ts';
import { metadataOf } from '../../shared/objects/object.ts';
import { namespaces } from '../../shared/objects/resources.ts';
import { type Controls, isPaused, readControls } from '../../shared/worker/controls.ts';
import { type Beat, isAlive, isRecent, readBeats } from '../forwarder/heartbeat.ts';
import { seeRival } from './rivals.ts';
import { SharedScans } from './shared-scans.ts';
import { type Pause, pausesIn } from './steering.ts';
import { survey, type Unsettled } from './survey.ts';

export interface FunctionStatus {
  name: string;
  state: 'active' | 'paused' | 'standing down' | 'failing' | 'not running' | 'unknown';
  note?: string | undefined;
  heartbeat: string | null;
  /** Oldest first. `null` if they may not be listed. */
  unsettled: (Omit<Unsettled, 'healthy'> & { paused: boolean })[] | null;
}

export interface ClusterStatus {
  name: string;
  state: 'reachable' | 'unreachable' | 'unreadable';
  problem?: string;
  functions: FunctionStatus[];
  pauses: Pause[];
  /** These three only where `snapshot-validation` is at work. */
  volumes?: Totals;
  /** Most urgent first. */
  notProven?: Omit<VolumeProof, 'history'>[];
  warnings?: string[];
}

/** Gives the functions to look at, from the names of those that the cluster's forwarders last served. */
export type ChooseFunctions = (cluster: Cluster, served: string[]) => Promise<StowageFunction[]>;

/** Each survey holds a cluster's claims in memory. */
const surveying = pLimit(16);

/** The functions of the latest heartbeats. One that was stopped while others go on has been dropped. */
export function servedFunctions(beats: Map<string, Beat>): string[] {
  const latest = Math.max(...Array.from(beats.values(), ({ time }) => Date.parse(time)));
  const recent = [...beats].filter(([, beat]) => isRecent(beat, latest));
  const goingOn = recent.filter(([, beat]) => !beat.stopped);
  return (goingOn.length > 0 ? goingOn : recent).map(([name]) => name);
}

/** Never throws: a cluster that can't be read says so. */
export async function clusterStatus(cluster: Cluster, choose: ChooseFunctions): Promise<ClusterStatus> {
  const { name } = cluster;
  try {
    return { name, state: 'reachable', ...(await read(cluster, choose)) };
  } catch (error) {
    const state = error instanceof ConnectionError ? 'unreachable' : 'unreadable';
    return { name, state, problem: messageOf(error), functions: [], pauses: [] };
  }
}

async function read(
  cluster: Cluster,
  choose: ChooseFunctions,
): Promise<Omit<ClusterStatus, 'name' | 'state'>> {
  const reader = new LiveReader(cluster.transport);
  const [beats, controls] = await allInOrder([readBeats(reader).catch(ignoring(403)), readControls(reader)]);
  const definitions = await choose(cluster, beats ? servedFunctions(beats) : []);
  const validates = definitions.some(({ name }) => name === SNAPSHOT_VALIDATION);
  const scans = new SharedScans(cluster.transport);
  const readObjects = () =>
    allInOrder([
      survey(cluster, definitions, scans),
      // The survey lists the same kinds, and so reports a refusal.
      validates ? readProof(scans, new Date()).catch(ignoring(403)) : undefined,
    ]);
  const [isNamespaceMissing, [surveys, proof], concessions] = await allInOrder([
    beats?.size === 0 && lacksHomeNamespace(reader),
    surveying(readObjects),
    allInOrder(definitions.map((definition) => concessionOf(definition, reader))),
  ]);
  const functions = surveys.map(({ function: name, unsettled, problem }, index): FunctionStatus => {
    const listed = unsettled
      .filter(({ healthy }) => !healthy)
      .sort((a, b) => (a.since ?? '').localeCompare(b.since ?? ''))
      .map(({ healthy: _healthy, ...object }) => ({
        ...object,
        paused: isPaused(controls, { function: name, object }),
      }));
    const { state, note } = isNamespaceMissing
      ? WITHOUT_NAMESPACE
      : stateOf(name, controls, beats, concessions[index]);
    const heartbeat = beats?.get(name)?.time ?? null;
    return { name, state, note: problem ?? note, heartbeat, unsettled: problem ? null : listed };
  });
  return { functions, pauses: pausesIn(controls), ...(proof && summaryOf(proof)) };
}

function summaryOf({ volumes, warnings }: ClusterProof): Partial<ClusterStatus> {
  // Among volumes of one state, those that something undertook to test are the news.
  const rankOf = ({ state, coveredBy }: VolumeProof): number =>
    2 * STATES.indexOf(state) + Number(!coveredBy);
  const notProven = volumes
    .filter(({ state }) => needsAttention(state))
    .sort((a, b) => rankOf(a) - rankOf(b));
  for (const volume of notProven) volume.history = undefined;
  return { volumes: totalsOf(volumes), notProven, warnings };
}

/** Stowage works without its namespace, and then has nowhere to say so. */
const WITHOUT_NAMESPACE = {
  state: 'unknown',
  note: `heartbeats need the namespace ${HOME_NAMESPACE}; see stowage install`,
} as const;

async function lacksHomeNamespace(reader: Reader): Promise<boolean | undefined> {
  const home = reader.get(metadataOf(namespaces), { name: HOME_NAMESPACE });
  return home.then((found) => !found).catch(ignoring(403));
}

/** Says what the function leaves to the controller that it replaces, if that one runs. */
async function concessionOf({ rival }: StowageFunction, reader: Reader): Promise<string | undefined> {
  const runs = rival && (await seeRival(reader, rival));
  return runs ? `leaves ${rival.concedes} to ${rival.name}` : undefined;
}

function stateOf(
  name: string,
  controls: Controls,
  beats: Map<string, Beat> | undefined,
  concession: string | undefined,
): Pick<FunctionStatus, 'state' | 'note'> {
  const beat = beats?.get(name);
  const silence = beat?.stopped ? 'its forwarder was stopped' : 'no heartbeat; see stowage doctor';
  if (isPaused(controls, { function: name }))
    return { state: 'paused', note: beats && !isAlive(beat) ? silence : undefined };
  if (!beats) return { state: 'unknown', note: 'these credentials may not read the heartbeat' };
  if (!isAlive(beat)) return { state: 'not running', note: silence };
  if (beat?.problem) return { state: 'failing', note: beat.problem };
  return concession ? { state: 'standing down', note: concession } : { state: 'active' };
}
