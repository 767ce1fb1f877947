import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { crc32 } from 'node:zlib';
import { expect, test } from 'vitest';
import { checkVariables } from '../../../functions/snapshot-validation/checks/invocation.ts';
import { parseReport } from '../../../functions/snapshot-validation/checks/result.ts';
import { CHECK_FUNCTIONS } from '../../../functions/snapshot-validation/checks/scripts.ts';
import { scratchFolder } from '../../support/cli.ts';
import { condaPrograms } from '../../support/programs.ts';

// The engines' checks meet their real servers in test/node.

const shellcheck = await condaPrograms('shellcheck');

test.skipIf(!shellcheck)('the scripts are POSIX shell that shellcheck passes', () => {
  const folder = 'functions/snapshot-validation/checks';
  const files = readdirSync(folder).filter((name) => name.endsWith('.sh'));
  // As one script, which is how they run.
  const input = `${files.map((name) => readFileSync(join(folder, name), 'utf8')).join('\n')}\nmain`;
  // SC2015 takes `a && b || c` for a mistaken if-else; here it always means "unless both".
  const { stdout, status } = spawnSync(
    join(shellcheck, 'shellcheck'),
    ['--shell=sh', '--exclude=SC2015', '-'],
    { input, encoding: 'utf8' },
  );
  expect([stdout, status]).toEqual(['', 0]);
});

/** `overrides` is shell that replaces some of the script's functions or programs. */
function check(files, overrides = '') {
  const { dir } = scratchFolder();
  for (const folder of ['volumes/0', 'scratch']) mkdirSync(join(dir, folder), { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, 'volumes/0', name)), { recursive: true });
    writeFileSync(join(dir, 'volumes/0', name), content as any);
  }
  const report = join(dir, 'report');
  const env = checkVariables({ volumes: join(dir, 'volumes'), scratch: join(dir, 'scratch'), report });
  execFileSync('sh', ['-c', `(${CHECK_FUNCTIONS}\n${overrides}\nmain) || true`], {
    env: { PATH: process.env.PATH, ...env },
    stdio: 'ignore',
  });
  return parseReport(readFileSync(report, 'utf8'));
}

const onLinux = test.skipIf(process.platform !== 'linux');

onLinux('names stay text, and count once', () => {
  const names = ['a b', `it's "x"`, '$(exit 1)', '-rf', 'x\n/5 y', 'back\\slash\n', '*', 'é.db'];
  const files = Object.fromEntries([...names, 'lost+found/junk'].map((name) => [name, 'x'.repeat(512)]));
  expect(check(files)).toMatchObject([
    { check: 'files', outcome: 'sound', counts: { files: 8, bytes: 8 * 512 } },
  ]);
});

onLinux("a name can't forge a line of the report", () => {
  expect(check({ 'x\n1\tfiles\tsound\t1\t1\t\t\t\t\t\n/disk.img': 'not a disk' })).toMatchObject([
    { volume: 0, outcome: 'error' },
  ]);
});

/** Tests may run as root, who can read any file. */
const failingToRead = (error) => `xargs() {
  [ "$1" = -0 ] || { command xargs "$@"; return; }
  tr '\\0' '\\n' | sed 's|.*|cat: &: ${error}|' | grep . >&2 && return 123 || return 0
}`;

onLinux("a file's name is not taken for its error", () => {
  expect(check({ 'Re: Bad message': 'x' }, failingToRead('Permission denied'))).toMatchObject([
    { outcome: 'error', text: expect.stringMatching(/^Unreadable/) },
  ]);
});

onLinux('files are read after all when their engine declines halfway', () => {
  const declining = `check_postgres() { reads_whole "$1"; count rows 0; decline 'no amcheck'; }`;
  expect(
    check({ 'pg/pg_xact/0': 'x' }, `${declining}\n${failingToRead('Input/output error')}`),
  ).toMatchObject([{ outcome: 'damaged', counts: { rows: undefined } }]);
});

onLinux('files that could not be read beside a SQLite database are no pass', () => {
  const files = { 'app.db': 'SQLite format 3\0', 'photo.jpg': 'x' };
  expect(check(files, `check_sqlite() { :; }\n${failingToRead('Permission denied')}`)).toMatchObject([
    { check: 'sqlite', outcome: 'error' },
  ]);
});

onLinux.for([
  ['row 1 missing from index users_on_locked_at', 'damaged'],
  ['NULL value in users.readonly', 'damaged'],
  ['Error: in prepare, database is locked (5)', 'error'],
  ['Error: stepping, attempt to write a readonly database (8)', 'error'],
])('SQLite saying %j is %s', ([answer, outcome]) => {
  expect(check({ 'app.db': 'SQLite format 3\0' }, `sqlite3() { echo '${answer}'; }`)).toMatchObject([
    { outcome },
  ]);
});

onLinux.for([
  ['the volume', '"$VOLUMES/0/wal"', { outcome: 'damaged' }],
  ['the volume, by a relative path', '../wal', { outcome: 'damaged' }],
  ['no volume', '/proc/absent/wal', { outcome: 'error', text: expect.stringMatching(/^IncompleteSet/) }],
])("a link to PostgreSQL's log that leads nowhere on %s", ([, target, expected]) => {
  const setUp = `find_postgres_programs() { :; }; ln -s ${target} "$VOLUMES/0/pg/pg_wal"`;
  expect(check({ 'pg/pg_xact/0': 'x', 'pg/PG_VERSION': '17' }, setUp)).toMatchObject([expected]);
});

onLinux.for([
  [{}, 'damaged'],
  [{ 'logs/ib_logfile0': 'x' }, 'error'],
])('MySQL without a redo log in its folder, beside %j, is %s', ([others, outcome]) => {
  expect(check({ 'data/ibdata1': 'x', ...others }, 'mysqld() { :; }; mysql() { :; }')).toMatchObject([
    { outcome },
  ]);
});

/** Of 64 sectors, with one partition. */
function gptDisk() {
  const disk = Buffer.alloc(64 * 512);
  disk.writeUInt8(0xee, 450);
  disk.writeUInt16BE(0x55aa, 510);
  disk.fill(7, 1024, 1024 + 128);
  const header = disk.subarray(512, 604);
  header.write('EFI PART');
  const fields = { 12: 92, 32: 63, 72: 2, 80: 4, 84: 128, 88: crc32(disk.subarray(1024, 1536)) };
  for (const [offset, value] of Object.entries(fields)) header.writeUInt32LE(value, Number(offset));
  header.writeUInt32LE(crc32(header), 16);
  return disk;
}

onLinux.for([
  ['nothing wrong', (disk) => disk, { outcome: 'sound', counts: { bytes: 32768 } }],
  ['only zeroes', (disk) => disk.fill(0), { outcome: 'sound', counts: { bytes: 0 } }],
  [
    'a flipped bit in its header',
    (disk) => disk.fill(1, 570, 571),
    { text: expect.stringContaining('header fails') },
  ],
  [
    'a flipped bit in a partition',
    (disk) => disk.fill(6, 1030, 1031),
    { text: expect.stringContaining('partitions fail') },
  ],
  ['a lost header', (disk) => disk.fill(0, 512, 1024), { text: expect.stringContaining('header is gone') }],
  [
    'garbage at its start',
    (disk) => disk.fill(9, 0, 4096),
    { text: expect.stringContaining('disk.img has neither') },
  ],
  ['its end cut off', (disk) => disk.subarray(0, 16384), { text: expect.stringContaining('cut short') }],
])('a disk with %s', ([, damage, expected]) => {
  expect(check({ 'disk.img': damage(gptDisk()) })).toMatchObject([{ check: 'disk', ...expected }]);
});

test("a server that is started again isn't taken for ready by the log of the one before", () => {
  const { dir } = scratchFolder();
  const script = `${CHECK_FUNCTIONS}
    sync() { :; }
    has_spoken() { [ -s "$WORK/server.log" ]; }
    for attempt in 1 2 3 4 5; do
      echo ready > "$WORK/server.log"
      start_server has_spoken true && echo ready || echo ended
    done`;
  const env = { PATH: process.env.PATH, WORK: dir, DATA: dir, FINDINGS: join(dir, 'findings') };
  expect(execFileSync('sh', ['-c', script], { env, encoding: 'utf8' })).toBe('ended\n'.repeat(5));
});
