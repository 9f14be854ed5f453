import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openEngine } from '../../src/engine/index.ts';
import { readIndexEntries } from '../../src/git/working-tree/files.ts';
import { USER } from '../../src/model/reader.ts';
import { moveFromAppData } from '../../src/store/former-folder.ts';
import { stateFolderOf } from '../../src/util/environment.ts';
import { installCopy } from '../support/install.mjs';
import { onWindows } from '../support/platform.mjs';
import { lines, World } from '../support/world.mjs';

const start = () => new World().repository({ 'a.js': lines('one') });

test.skipIf(onWindows).each([
  ['2.25.0', 'fatal: unrecognized argument: --no-relative', 128, /git 2\.25\.0 is too old\nInstall git 2\.\d\d/],
  ['2.9.5 (Apple Git-75)', 'usage: git log', 129, /git 2\.9\.5 is too old/],
  ['2.100.0.windows.1', 'fatal: unrecognized argument: --no-relative', 128, /git log failed: fatal: unrec/],
])('when git %s refuses an option, its age is blamed only if it is old', (version, complaint, status, message) => {
  const repo = start();
  repo.claude().edit('a.js', 'one', 'ONE');
  repo.commit();
  const real = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  const tools = repo.world.folder('tools');
  const script = `#!/bin/sh
case " $* " in
  ' version ') echo 'git version ${version}' ;;
  *' log '*) echo '${complaint}' >&2; exit ${status} ;;
  *) exec '${real}' "$@" ;;
esac
`;
  fs.writeFileSync(tools.path('git'), script, { mode: 0o755 });
  repo.world.env.PATH = `${tools.root}:${process.env.PATH}`;
  expect(repo.ask('history', 'a.js')).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  expect(repo.ask('doctor').stdout.includes('is too old')).toBe(message.source.includes('too old'));
});

test('the times in git’s index can be read, though git promises no format for them', async () => {
  const repo = start();
  for (const file of ['a.js', 'b c.js']) repo.write(file, lines('two'));
  repo.git('add', '-A');
  const saved = ['a.js', 'b c.js'].map((file) => [file, fs.statSync(repo.path(file)).mtimeMs]);
  const entries = await readIndexEntries(repo, ['a.js', 'b c.js']);
  expect([...entries].map(([file, { modified }]) => [file, modified])).toEqual(saved);
});

test('where the SQLite binding cannot load, a command says what it needs, and the hooks can still be removed', () => {
  const repo = start();
  repo.text('init', '--yes');
  const copy = installCopy(repo.world, 'copy', { withSqlite: false });
  copy.write('dist/node_modules/@photostructure/sqlite/index.js', "require('./binding.node');");
  copy.write('dist/node_modules/@photostructure/sqlite/binding.node', 'built for another system');
  const run = (...args) => repo.spawn(process.execPath, [copy.path('bin/cc-blame.js'), ...args]);
  const stderr = expect.stringMatching(/^cc-blame: cannot load SQLite for .*\n.*glibc 2\.29.*\n$/);
  expect(run('a.js')).toMatchObject({ status: 2, stderr });
  expect([run('--version').status, run('uninstall', '--yes').status]).toEqual([0, 0]);
  expect(fs.existsSync(`${repo.world.claudeFolder}/settings.json`)).toBe(false);
});

test.runIf(fs.existsSync('/proc/locks'))('a question on two repositories keeps its lock on the store', async () => {
  const repo = start();
  const other = repo.world.repository({ 'b.js': lines('one') }, 'other');
  const engine = openEngine(USER, { variables: repo.world.env });
  onTestFinished(() => engine.close());
  const { files } = await engine.blame({ folder: repo.root, paths: ['a.js', other.path('b.js')] });
  const lock = new RegExp(` ${process.pid} \\S+:${fs.statSync(`${repo.world.storeFolder}/store.db`).ino} `);
  expect([files.length, fs.readFileSync('/proc/locks', 'utf8')]).toEqual([2, expect.stringMatching(lock)]);
});

test('on Windows a store in AppData is moved out once, and hooks that name its old folder still reach it', () => {
  const home = new World().folder('.');
  const variables = { LOCALAPPDATA: home.path('Local') };
  const stateFolder = stateFolderOf(variables, home.root, 'win32');
  const move = (folder = stateFolder) => moveFromAppData({ variables, home: home.root, stateFolder: folder });
  expect(path.relative(home.root, move())).toBe(path.normalize('.local/state/cc-blame'));

  home.write('Local/cc-blame/store.db', 'archive');
  home.write('Local/cc-blame/spool/1.json', '');
  home.write(`${stateFolder}/spool/2.json`, '');
  expect([move(home.path('own')), fs.existsSync(home.path('own'))]).toEqual([home.path('own'), false]);
  expect([move(), move()]).toEqual([stateFolder, stateFolder]);
  home.write('Local/cc-blame/spool/3.json', '');
  expect(home.read(`${stateFolder}/store.db`)).toBe('archive');
  expect(fs.readdirSync(`${stateFolder}/spool`)).toEqual(['1.json', '2.json', '3.json']);
});

test('a ~ in CC_BLAME_HOME is the home folder', () => {
  const repo = start();
  repo.askWith({ env: { CC_BLAME_HOME: '~/st' } }, 'archive');
  expect([fs.existsSync(`${repo.world.home}/st/store.db`), fs.existsSync(repo.path('~'))]).toEqual([true, false]);
});
