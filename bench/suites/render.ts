import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PROVISIONER } from '../../functions/azure-disk/names.ts';
import { sampleDatabase, strategyFor } from '../../infra/sandbox/tour/snapshot-validation.ts';
import { toYaml } from '../../shared/base/yaml.ts';
import {
  blankDataVolume,
  bound,
  CSI_DRIVER,
  claim,
  DATABASE_DEFINITIONS,
  database,
  defaultClass,
  storageClass,
} from '../support/objects.ts';
import { stowage, timeCommand } from '../support/processes.ts';
import { type Figures, formatted, report, type Suite, sizesOf, times } from '../support/suite.ts';

interface Input {
  /** What `usual` counts. */
  title: string;
  function: string;
  usual: number;
  common: object[];
  each(index: number): object[];
  /** What the output must hold, and how often. */
  proof(size: number): [text: string, count: number];
}

const team = (index: number): string => `team-${index % 100}`;
const oneEach =
  (kind: string) =>
  (size: number): [string, number] => [`\n  kind: ${kind}\n`, size];
const dataVolume = (n: number): object => blankDataVolume(`disk-${n}`, team(n), `${1 + (n % 50)}Gi`);
const boundPair = (n: number): object[] => bound(claim({ namespace: team(n), name: `old-${n}` }, 'fast'));
const dataVolumes = {
  function: 'data-volume',
  usual: 1000,
  common: [defaultClass('fast', 'ebs.csi.aws.com')],
  proof: oneEach('PersistentVolumeClaim'),
};

const INPUTS: Input[] = [
  {
    title: 'classes',
    function: 'storage-class',
    usual: 1000,
    common: [CSI_DRIVER],
    each: (n) => [storageClass(`class-${n}`)],
    proof: oneEach('StorageClass'),
  },
  {
    title: 'claims',
    function: 'pvc-count',
    usual: 1000,
    common: [storageClass('fast')],
    each: (n) => [claim({ namespace: team(n), name: `claim-${n}` }, 'fast')],
    proof: (size) => [`pvc-count: "${size}"`, 1],
  },
  { ...dataVolumes, title: 'DataVolumes', each: (n) => [dataVolume(n)] },
  {
    ...dataVolumes,
    title: 'DataVolumes beside as many claims and volumes',
    each: (n) => [dataVolume(n), ...boundPair(n)],
  },
  {
    title: 'strategies',
    function: 'snapshot-validation',
    usual: 100,
    common: [],
    each: (n) => [...sampleDatabase(`shop-${n}`, 'db', 3), strategyFor(`shop-${n}`, 'db', { app: 'check' })],
    proof: (size) => ['\n    name: check-db\n', size],
  },
  {
    title: 'claims',
    function: 'azure-disk',
    usual: 1000,
    common: [storageClass('azure', PROVISIONER)],
    each: (n) => [claim({ namespace: team(n), name: `claim-${n}` }, 'azure')],
    proof: oneEach('PersistentVolume'),
  },
  {
    title: 'Clusters',
    function: 'db-component',
    usual: 200,
    common: DATABASE_DEFINITIONS,
    each: (n) => [database(n)],
    proof: oneEach('StatefulSet'),
  },
];

/** The whole command, with every function on, from starting Node to its exit. */
async function secondsToRender(file: string, input: Input, size: number): Promise<number> {
  writeFileSync(file, [...input.common, ...times(size, input.each).flat()].map(toYaml).join('---\n'));
  const { seconds, stdout } = await timeCommand(stowage('render', '-f', file), size > input.usual ? 1 : 3);
  const [text, count] = input.proof(size);
  const found = stdout.split(text).length - 1;
  if (found !== count)
    throw new Error(`${input.function} rendered ${text.trim()} ${found} times, not ${count}`);
  return seconds;
}

export const suite: Suite = async (options) => {
  const folder = mkdtempSync(join(tmpdir(), 'stowage-bench-'));
  const headings = [
    'one object',
    ...(options.sizes?.map((size) => `${size} objects`) ?? options.scale.map((factor) => `× ${factor}`)),
  ];
  const columns: Record<string, Figures> = {};
  try {
    for (const input of INPUTS) {
      for (const [index, size] of [1, ...sizesOf(input.usual, options)].entries()) {
        const heading = String(headings[index]);
        const seconds = await secondsToRender(join(folder, 'manifests.yaml'), input, size);
        columns[heading] = {
          ...columns[heading],
          [`${input.function}, ${formatted(input.usual)} ${input.title}`]: seconds,
        };
      }
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
  report('render, s', columns);
};
