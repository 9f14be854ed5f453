import fs from 'node:fs';
import { gzipSync } from 'node:zlib';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { readFailures } from '../../src/recorder/failures.ts';
import { MAX_DECODED_BYTES } from '../../src/sources/audit/log-file.ts';
import { MAX_LINE_BYTES } from '../../src/sources/lines.ts';
import { MAX_RECORD_BYTES } from '../../src/sources/spool/format.ts';
import { MAX_TEXT_BYTES } from '../../src/util/text.ts';
import { logCall } from '../support/audit-log.mjs';
import { claudeSkipsSoldOut, shop } from '../support/cart.mjs';
import { RECORDER } from '../support/hooks.mjs';
import { lastTouched } from '../support/pictures.mjs';
import { ANA, DEV, LAUNCHER, lines } from '../support/world.mjs';

const MOST_KILOBYTES = 400_000;
const DEEP = `${'['.repeat(2e6)}${']'.repeat(2e6)}`;
const WIDE = `[${'{},'.repeat(5e6)}{}]`;

let repo;
beforeEach(() => {
  repo = shop();
  // The cap on the heap does not cover buffers.
  repo.write(
    '../peak.cjs',
    `process.on('exit', () => require('fs').writeSync(3, '' + process.resourceUsage().maxRSS))`,
  );
});
afterEach(() => repo.world.remove());

/** Runs a program with a small heap, and stops it if it takes long. */
function capped(args, input) {
  const flags = ['--max-old-space-size=128', '--require', repo.path('../peak.cjs')];
  const options = { input, timeout: 60_000, stdio: Array(4).fill('pipe') };
  const { status, stdout, stderr, output } = repo.spawn(process.execPath, [...flags, ...args], options);
  expect(status, stderr).toBe(0);
  expect(Number.parseInt(output[3], 10)).toBeLessThan(MOST_KILOBYTES);
  return { stdout, stderr };
}

const archived = () => JSON.parse(capped([LAUNCHER, 'archive', '--json']).stdout);

/** A hole in a file reads as NUL bytes, and takes no room on disk. */
function writeHollow(file, start, size) {
  repo.write(file, start);
  fs.truncateSync(repo.path(file), size);
}

test('in an audit log, a line that is too long is skipped, and one with too many parts is read in part', () => {
  const log = '../.claude/audit.log';
  const start = '{"ts":1772619072,"tool":"Read","file":"/a.js","more":';
  writeHollow(log, `${start}"`, 20 * MAX_LINE_BYTES);
  const columns = `1772619072|Read|/b.js${'|a'.repeat(1e7)}`;
  fs.appendFileSync(repo.path(log), lines('', `${start}${DEEP}}`, `${start}${WIDE}}`, columns));
  logCall(repo.world, 'Edit', { file_path: repo.path('cart.js') });
  const { edits, damaged } = archived();
  expect([edits, damaged > 0]).toEqual([1, true]);
});

test.for([
  ['gzipped', (file) => repo.write(file, Buffer.concat(Array(1000).fill(gzipSync(Buffer.alloc(2 ** 20)))))],
  ['UTF-16', (file) => writeHollow(file, Buffer.from('\ufeff', 'utf16le'), 20 * MAX_DECODED_BYTES)],
])('a %s audit log that is too large to decode is passed over, with one warning', ([, write]) => {
  claudeSkipsSoldOut(repo);
  write('../.claude/audit.log.1');
  expect(capped([LAUNCHER, 'cart.js']).stderr).toMatch(/audit\.log\.1 holds over 128 MiB: save it as plain UTF-8/);
  expect(repo.ask('cart.js')).toMatchObject({ status: 0, stderr: '' });
});

test('records in the spool that are past a limit are counted as damaged, and deleted', () => {
  const record = (more) => `{"v":1,"time":1,"hook":{"more":${more}}}`;
  writeHollow('../store/spool/1.json', '{', 20 * MAX_RECORD_BYTES);
  repo.write('../store/spool/2.json', record(DEEP));
  repo.write('../store/spool/3.json', record(WIDE));
  expect([archived().damaged, fs.readdirSync(repo.path('../store/spool'))]).toEqual([3, []]);
});

test('the recorder logs a payload that is past a limit, and says nothing', () => {
  const payload = (more) => `{"hook_event_name":"PostToolUse","tool_input":{"more":${more}}}`;
  for (const input of [Buffer.alloc(2 * MAX_RECORD_BYTES), payload(DEEP), payload(WIDE)]) {
    expect(capped([RECORDER], input)).toEqual({ stdout: '', stderr: '' });
  }
  expect(readFailures(repo.world.storeFolder).map(({ message }) => message)).toEqual([
    'the input is over 64 MiB',
    ...Array(2).fill('the input is not a Claude Code hook payload'),
  ]);
});

test('a command whose variables grow without end costs no other evidence', () => {
  const session = claudeSkipsSoldOut(repo);
  const command = `x=aaaaaaa;${'x=$x$x;'.repeat(17)} for n in ${'a '.repeat(999)}; do echo ${'$x '.repeat(999)} >> b; done`;
  session.result(session.call('Bash', { command }), '');
  expect(archived()).toMatchObject({ events: 3, edits: 1 });
});

test('a file that is too large to read by line is answered as a whole', () => {
  writeHollow('dump.sql', 'a line\n'.repeat(2000), 4 * MAX_TEXT_BYTES);
  for (const args of [['dump.sql'], ['report']]) {
    const { files } = JSON.parse(capped([LAUNCHER, ...args, '--json']).stdout);
    expect(files).toMatchObject([{ path: 'dump.sql', ranges: [], lastTouched: { actor: 'human' } }]);
  }
});

test('a file that is too large to read by line is not read from git either', () => {
  repo.write('dump.sql', Buffer.alloc(1.5 * MAX_TEXT_BYTES, 'a row of the dump\n'));
  repo.git('add', '-A');
  const filesOf = (...args) => JSON.parse(capped([LAUNCHER, ...args, '--json']).stdout).files;
  const whole = [{ path: 'dump.sql', ranges: [] }];
  expect(filesOf('report')).toMatchObject(whole);
  repo.commit();
  for (const args of [['dump.sql'], ['--rev', 'HEAD', 'dump.sql'], ['report', 'HEAD']]) {
    expect(filesOf(...args)).toMatchObject(whole);
  }
});

test('a file that is too large to read was last touched by its author, until it is changed', () => {
  repo.write('dump.sql', Buffer.alloc(MAX_TEXT_BYTES + 1, 'a row of the dump\n'));
  repo.commit('Add the dump', ANA);
  expect(lastTouched(repo, 'dump.sql')).toMatchObject({ author: ANA });
  fs.appendFileSync(repo.path('dump.sql'), 'one more\n');
  expect(lastTouched(repo, 'dump.sql')).toMatchObject({ author: DEV, commit: null });
});
