// A file that cc-blame replaces is replaced whole or not at all.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { replaceFile } from '../../src/util/replace-file.ts';
import { onWindows } from '../support/platform.mjs';
import { LAUNCHER, lines, World } from '../support/world.mjs';

const start = () => new World({ start: null }).repository({ 'a.js': lines('one') });
const modeOf = (file) => fs.statSync(file).mode & 0o777;

/** A limit on the size of files gives a short write and then an error, as a disk does that is nearly full. */
const runWithLimit = (repo, bytes, ...args) =>
  repo.spawn('sh', ['-c', `ulimit -f ${bytes / 512}; exec "$@"`, 'sh', process.execPath, LAUNCHER, ...args]);

describe.skipIf(onWindows)('when a write is cut short', () => {
  const padding = 'x'.repeat(8000);

  test.each([
    ['settings.json', '../.claude/settings.json', `{ "note": "${padding}" }\n`],
    ['a shell hook', '.git/hooks/pre-commit', `#!/bin/sh\n# ${padding}\n`],
  ])('init fails, and leaves %s as it was', (_, file, text) => {
    const repo = start();
    repo.write(file, text);
    fs.chmodSync(repo.path(file), 0o755);
    const names = fs.readdirSync(repo.path(`${file}/..`));
    const { status, stderr } = runWithLimit(repo, 7680, 'init', '--yes');
    expect([status, stderr]).toEqual([2, expect.stringContaining(`could not change ${repo.path(file)}`)]);
    expect(repo.read(file)).toBe(text);
    expect(fs.readdirSync(repo.path(`${file}/..`))).toEqual(names);
    expect(fs.existsSync(repo.path('../store/setup.json')) ? repo.read('../store/setup.json') : '').not.toContain(
      repo.path(file),
    );
  });

  test('the earlier page stays', () => {
    const repo = start();
    repo.text('--html', '../page.html');
    const page = repo.read('../page.html');
    const { status, stderr } = runWithLimit(repo, 4096, '--html', '../page.html');
    expect([status, stderr]).toEqual([2, expect.stringContaining('cannot write ../page.html')]);
    expect(repo.read('../page.html')).toBe(page);
  });
});

describe.skipIf(onWindows)('replaceFile', () => {
  test('keeps the mode unless it is given one', () => {
    const file = new World().folder('files').path('a');
    fs.writeFileSync(file, 'old');
    fs.chmodSync(file, 0o776);
    replaceFile(file, ['n', Buffer.from('ew')]);
    expect([fs.readFileSync(file, 'utf8'), modeOf(file)]).toEqual(['new', 0o776]);
    replaceFile(file, 'private', { mode: 0o600 });
    expect(modeOf(file)).toBe(0o600);
  });

  test('writes to the end of a chain of links, whether or not a file is there', () => {
    const folder = new World().folder('files');
    fs.mkdirSync(folder.path('deep/down'), { recursive: true });
    fs.symlinkSync('deep/down', folder.path('short'));
    fs.symlinkSync('../second', folder.path('deep/down/first'));
    fs.symlinkSync('real', folder.path('deep/second'));
    for (const text of ['created', 'replaced']) {
      replaceFile(folder.path('short/first'), text);
      expect([folder.read('deep/real'), fs.readlinkSync(folder.path('short/first'))]).toEqual([text, '../second']);
    }
  });

  test('writes into a pipe, and leaves it a pipe', () => {
    const folder = new World().folder('files');
    folder.spawn('mkfifo', ['pipe']);
    const reader = fs.openSync(folder.path('pipe'), fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    replaceFile(folder.path('pipe'), 'text');
    expect([fs.readFileSync(reader, 'utf8'), fs.statSync(folder.path('pipe')).isFIFO()]).toEqual(['text', true]);
  });
});
