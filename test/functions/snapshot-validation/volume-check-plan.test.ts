import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { checkForImage } from '../../../functions/snapshot-validation/checks/catalogue.ts';
import { CHECK_SCRIPT } from '../../../functions/snapshot-validation/checks/invocation.ts';
import { parseReport } from '../../../functions/snapshot-validation/checks/result.ts';
import { AT_LIMIT, BEHIND_NEIGHBOUR, nextInLine } from '../../../functions/snapshot-validation/run/limit.ts';
import { Quota, quotaShortfalls } from '../../../functions/snapshot-validation/run/quota.ts';
import { Settings } from '../../../functions/snapshot-validation/schema.ts';
import { isPastPatience, logsLast } from '../../../functions/snapshot-validation/snapshots/taken.ts';
import { attemptAfter } from '../../../functions/snapshot-validation/volume-check/attempts.ts';
import { findingsOf } from '../../../functions/snapshot-validation/volume-check/findings.ts';
import { claimMountsOf } from '../../../functions/snapshot-validation/volume-check/mounts.ts';
import { planVolumeCheck } from '../../../functions/snapshot-validation/volume-check/plan.ts';

const settings = Settings.parse({ image: 'stowage:1' });
const owner = { namespace: 'shop', name: 'run', uid: 'run-uid' };

const report = (changes = {}) =>
  ({
    volume: 0,
    check: 'files',
    outcome: 'sound',
    counts: { files: 10, bytes: 1000 },
    text: '',
    warning: '',
    ...changes,
  }) as any;

test.for([
  ['data-db-0', 'wal-db-0'],
  ['store-log-0', 'journal-log-0'],
  ['walrus', 'app-logs'],
])('%s is cut before %s', ([data, log]) => expect(logsLast([log, data])).toEqual([data, log]));

test.for([
  ['both are old', 70, 70, true],
  ['the snapshot is new', 5, 70, false],
  ["only a worker's fast clock makes it look old", 180, 5, false],
] as const)("a snapshot's error, where %s", ([, ageSeconds, waitedSeconds, counts]) => {
  const ago = (seconds) => Date.now() - seconds * 1000;
  const snapshot: any = { metadata: { creationTimestamp: new Date(ago(ageSeconds)).toISOString() } };
  expect(isPastPatience(snapshot, ago(waitedSeconds))).toBe(counts);
});

test.for([
  ['postgres:17', 'postgres'],
  ['localhost:5000/bitnami/postgresql@sha256:abc', 'postgres'],
  ['docker.io/valkey/valkey:9-alpine', 'redis'],
  ['percona/percona-server-mongodb:7', 'mongodb'],
  ['prometheuscommunity/postgres-exporter', undefined],
  ['postgres/pgadmin:9', undefined],
])('the image %s suggests %s', ([image, check]) => expect(checkForImage(image)).toBe(check));

test('only whole lines of a termination message are a report', () => {
  const line = '1\tpostgres\tsound\t3\t9000\t1\t20\t\t\tchecksums are off';
  expect(parseReport(`sh: noise\n${line.slice(5)}\n${line}\n`)).toEqual([
    {
      volume: 1,
      check: 'postgres',
      outcome: 'sound',
      counts: { files: 3, bytes: 9000, tables: 1, rows: 20 },
      text: '',
      warning: 'checksums are off',
    },
  ]);
});

describe('a finding', () => {
  const empty = { counts: { files: 0, bytes: 0 } };
  const bare = { check: 'disk', outcome: 'error', text: 'UnknownLayout x' };
  const rows = (count) => ({ check: 'postgres', counts: { bytes: 1000, rows: count } });
  test.for([
    ['sound files pass', {}, {}, 'Passed ChecksPassed'],
    ['damage fails', { outcome: 'damaged', text: 'page 7' }, {}, 'Failed DataDamaged'],
    [
      'a lack of memory teaches nothing',
      { outcome: 'error', text: 'OutOfMemory x' },
      {},
      'Error OutOfMemory',
    ],
    ['nor does a lack of space', { outcome: 'error', text: 'OutOfSpace x' }, {}, 'Error OutOfSpace'],
    [
      'a reason that we do not know is not repeated',
      { outcome: 'error', text: 'constructor x' },
      {},
      'Error CheckBroke',
    ],
    ['an empty volume proves nothing', empty, {}, 'Error EmptyVolume'],
    ['nor does a server without rows', rows(0), {}, 'Error EmptyVolume'],
    ['it fails if it held data', rows(0), { lastPass: rows(5) }, 'Failed DataMissing'],
    ["an engine's image without its data fails", {}, { hinted: 'postgres' }, 'Failed DataMissing'],
    ['but Redis may never have saved', {}, { hinted: 'redis' }, 'Error NeverSaved'],
    ['not even a byte', empty, { hinted: 'redis' }, 'Error NeverSaved'],
    [
      'its file is missed once it has passed',
      {},
      { hinted: 'redis', lastPass: { check: 'redis' } },
      'Failed DataMissing',
    ],
    ['a bare device proves nothing', bare, {}, 'Error UnknownLayout'],
    ['it fails if it had a layout', bare, { lastPass: { check: 'disk' } }, 'Failed DataDamaged'],
    ['a claim can ask to be only read', {}, { hinted: 'postgres', chosen: 'files' }, 'Passed ChecksPassed'],
    [
      'a database that was there at the last pass is missed',
      {},
      { lastPass: { check: 'sqlite' } },
      'Failed DataMissing',
    ],
    [
      'data that could not be opened is not called missing',
      { outcome: 'declined', text: 'no server' },
      { hinted: 'postgres' },
      'Error ToolsMissing',
    ],
  ])('%s', ([, changes, expected, result]) => {
    const [{ verdict, reason }] = findingsOf([report(changes)], [], {
      volumes: [{ claim: 'data', ...expected }],
      leftOut: [],
    });
    expect(`${verdict} ${reason}`).toBe(result);
  });

  test('warns when over half is gone, and claims no more depth than it has', () => {
    const volumes = [{ claim: 'data', lastPass: { check: 'files', counts: { files: 21, bytes: 1000 } } }];
    expect(
      findingsOf([report({ outcome: 'declined', text: 'no server' })], [], { volumes, leftOut: [] }),
    ).toMatchObject([
      { depth: 'Read', warnings: [expect.stringContaining('21 files'), 'only read, because no server'] },
    ]);
  });

  test("an engine's data need be on only one of its pod's claims", () => {
    const volumes = ['data', 'dumps'].map((claim) => ({ claim, hinted: 'postgres' as const }));
    const findings = findingsOf([report(rows(5)), report({ volume: 1 })], [], { volumes, leftOut: [] });
    expect(findings.map(({ verdict }) => verdict)).toEqual(['Passed', 'Passed']);
  });

  test("an engine's data may be on the claim that could not be read", () => {
    const volumes = ['data', 'dumps'].map((claim) => ({ claim, hinted: 'postgres' as const }));
    const reports = [report({ outcome: 'error', text: 'Unreadable x' }), report({ volume: 1 })];
    const findings = findingsOf(reports, [], { volumes, leftOut: [] });
    expect(findings.map(({ verdict }) => verdict)).toEqual(['Error', 'Passed']);
  });

  const LOG_ENDS = 'orders: it holds changes that pg_wal does not reach, so the end of the log is missing';
  test.for([
    [LOG_ENDS, [undefined, undefined], 'Error'],
    ['PANIC: could not locate a valid checkpoint record', ['monday', 'tuesday'], 'Error'],
    [LOG_ENDS, ['monday', 'monday'], 'Failed'],
    ['orders: invalid page in block 7', [undefined, undefined], 'Failed'],
  ])('%j, across snapshots of the groups %j, is %s', ([text, groups, verdict]) => {
    const snapshots = ['data', 'wal'].map((claim, index) => ({ claim, group: groups[index] }));
    const reports = [0, 1].map((volume) => report({ volume, outcome: 'damaged', text }));
    const findings = findingsOf(reports, [], { volumes: snapshots, snapshots, leftOut: [] });
    expect(findings).toMatchObject([{ verdict }, { verdict }]);
  });

  test.for([
    ['/pg/pg_wal', 'Error'],
    ['/pg-dumps', 'Failed'],
  ])('a lost log, with another claim mounted at %s, is %s', ([mountPath, verdict]) => {
    const snapshots = [{ claim: 'data' }, { claim: 'other' }];
    const mounts = [
      { name: 'volume-0', mountPath: '/pg' },
      { name: 'volume-1', mountPath },
    ];
    const reports = [report({ outcome: 'damaged', text: LOG_ENDS }), report({ volume: 1 })];
    expect(findingsOf(reports, [], { volumes: snapshots, snapshots, mounts, leftOut: [] })[0]).toMatchObject({
      verdict,
    });
  });

  test('a log on a claim that was left out is no damage', () => {
    const missing = report({ outcome: 'damaged', text: 'pg_wal leads to /wal, which is missing' });
    expect(findingsOf([missing], [], { volumes: [{ claim: 'data' }], leftOut: ['wal'] })).toMatchObject([
      { verdict: 'Error', reason: 'IncompleteSet' },
    ]);
  });
});

test.for([
  ['$(POD)/$(KIND)', 'db-0', ['db-0/wal']],
  ['$(POD)', undefined, []],
  ['$(SECRET)', 'db-0', []],
])(
  'the subPathExpr %s, of a pod with the lasting name %s, is mounted as %j',
  ([subPathExpr, lastingName, folders]) => {
    const env = [
      { name: 'POD', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
      { name: 'KIND', value: 'wal' },
      { name: 'SECRET', valueFrom: { secretKeyRef: { name: 'keys', key: 'folder' } } },
    ];
    const user = {
      lastingName,
      spec: { volumes: [{ name: 'wal', persistentVolumeClaim: { claimName: 'wal' } }] },
    };
    const container = { name: 'db', env, volumeMounts: [{ name: 'wal', mountPath: '/wal', subPathExpr }] };
    expect(claimMountsOf(user, container).map(({ subPath }) => subPath)).toEqual(folders);
  },
);

test('attempts come to an end, whatever is reported', () => {
  const reported = fc.oneof(
    fc.constant({ outcome: 'handover' }),
    fc.nat(2).map((user) => ({ outcome: 'error', text: 'Unreadable x', owner: user })),
  );
  fc.assert(
    fc.property(fc.infiniteStream(reported), (stream) => {
      let attempt: any = { reader: 'own', volumes: [0] };
      for (let count = 0; count < 5 && attempt; count++)
        attempt = attemptAfter(attempt, [report(stream.next().value)], settings);
      expect(attempt).toBeUndefined();
    }),
    { seed: 1 },
  );
});

describe('the plan', () => {
  const storageClass = (name, more = {}) => ({
    metadata: { name },
    provisioner: 'disk',
    reclaimPolicy: 'Delete',
    ...more,
  });
  const production = {
    spec: {
      serviceAccountName: 'powerful',
      hostNetwork: true,
      priority: 1000,
      tolerations: [{ key: 'databases' }],
      imagePullSecrets: [{ name: 'registry' }],
      securityContext: { runAsUser: 26, fsGroup: 26, sysctls: [{ name: 'kernel.shmmax' }] },
      volumes: [
        { name: 'data', persistentVolumeClaim: { claimName: 'data' } },
        { name: 'keys', secret: { secretName: 'keys' } },
      ],
      containers: [
        { name: 'backup', image: 'restic', volumeMounts: [{ name: 'data', mountPath: '/source' }] },
        {
          name: 'db',
          image: 'postgres:17',
          env: [{ name: 'PASSWORD', value: 'hunter2' }],
          securityContext: { privileged: true, capabilities: { add: ['SYS_ADMIN', 'SETUID'] } },
          volumeMounts: [
            { name: 'data', mountPath: '/pg', subPath: 'one', readOnly: true },
            { name: 'keys', mountPath: '/keys' },
          ],
        },
      ],
    },
  };
  const plan = (classes = [storageClass('own')]) =>
    planVolumeCheck(
      { claims: ['data'] },
      owner,
      {
        user: { kind: 'Pod', name: 'db', claims: ['data'], ...production },
        snapshots: [{ claim: 'data', name: 'nightly', driver: 'disk', size: '1Gi' }],
        claims: [{ metadata: { name: 'data' }, spec: { storageClassName: 'own' } }],
        lastPasses: [],
        classes,
        volumes: [],
      } as any,
      settings,
    ) as any;

  test("takes production's image, user and paths, and none of its secrets or privileges", () => {
    const { spec } = plan().checks[0].job.spec.template;
    expect(spec).toMatchObject({
      automountServiceAccountToken: false,
      priorityClassName: 'stowage-restore-test',
      tolerations: [{ key: 'databases' }],
      imagePullSecrets: [{ name: 'registry' }],
      securityContext: { runAsUser: 26, fsGroup: 26 },
      containers: [{ image: 'postgres:17', securityContext: { capabilities: { add: ['SETUID'] } } }],
    });
    const [{ command, ...container }] = spec.containers;
    expect(container.volumeMounts[0]).toEqual({ name: 'volume-0', mountPath: '/pg', subPath: 'one' });
    expect(JSON.stringify({ ...spec, containers: container })).not.toMatch(
      /powerful|hostNetwork|"priority"|sysctls|keys|restic|hunter2|"privileged"/,
    );
    expect(command[2].replace(/\$\$/g, '$')).toBe(CHECK_SCRIPT);
  });

  test('restores a retained volume only into a class that makes the same disks, and deletes them', () => {
    const retaining = storageClass('own', { reclaimPolicy: 'Retain', parameters: { encrypted: 'true' } });
    expect(plan([retaining, storageClass('plain')]).refusals).toEqual([
      expect.stringContaining('retains its volumes'),
    ]);
    const { refusals, stages } = plan([
      retaining,
      storageClass('plain'),
      storageClass('twin', { parameters: { encrypted: 'true' } }),
    ]);
    expect([refusals, stages[0].at(-1).spec.storageClassName]).toEqual([[], 'twin']);
  });

  const elsewhere = { matchExpressions: [{ scopeName: 'PriorityClass', operator: 'In', values: ['high'] }] };
  test.for([
    [{ 'requests.storage': '3Gi' }, { 'requests.storage': '1Gi' }, undefined, 0],
    [{ 'requests.storage': '3Gi' }, { 'requests.storage': '1025Mi' }, undefined, 1],
    [
      {
        'own.storageclass.storage.k8s.io/persistentvolumeclaims': 1,
        'other.storageclass.storage.k8s.io/requests.storage': 0,
      },
      {},
      undefined,
      1,
    ],
    [{ pods: 1, 'limits.memory': '1Gi', cpu: '200m', 'count/jobs.batch': 1, secrets: 0 }, {}, undefined, 3],
    [{ pods: 1 }, {}, elsewhere, 0],
  ])('takes at most half of %j less %j', ([hard, used, scopeSelector, shortfalls]) => {
    const { stages, checks } = plan();
    const quota = Quota.schema.parse({
      metadata: { name: 'q', uid: 'q', resourceVersion: '1' },
      spec: { hard, scopeSelector },
      status: { used },
    });
    expect(quotaShortfalls([...stages.flat(), checks[0].job], [quota])).toHaveLength(shortfalls);
  });
});

test('free places go to the oldest proof, passing over runs that wait for a neighbour', () => {
  const queued = [
    { namespace: 'a', reason: AT_LIMIT, provenAt: '2026-03-01', created: '2026-04-01T03:01:00Z' },
    { namespace: 'b', reason: AT_LIMIT, provenAt: '2026-01-01', created: '2026-04-01T03:02:00Z' },
    { namespace: 'busy', reason: BEHIND_NEIGHBOUR, provenAt: '', created: '2026-04-01T03:03:00Z' },
    { namespace: 'c', reason: AT_LIMIT, provenAt: '', created: '2026-04-01T03:04:00Z' },
  ];
  expect(nextInLine(queued, ['busy'], 3).map(({ namespace }) => namespace)).toEqual(['c', 'b']);
  expect(nextInLine(queued, ['a', 'b', 'c'], 3)).toEqual([]);
});

test('ever new runs of volumes that never pass keep no other run out', () => {
  const queued = [
    { namespace: 'failing', reason: AT_LIMIT, provenAt: '', created: '2026-04-01T04:00:00Z' },
    { namespace: 'sound', reason: AT_LIMIT, provenAt: '2026-03-31', created: '2026-04-01T03:00:00Z' },
  ];
  expect(nextInLine(queued, [], 1)).toMatchObject([{ namespace: 'sound' }]);
});
