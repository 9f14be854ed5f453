import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { filesBelow, fireHook } from '../support/hooks.mjs';
import { installCopy } from '../support/install.mjs';
import { onWindows } from '../support/platform.mjs';
import { LAUNCHER, lines, World } from '../support/world.mjs';

const SETTINGS = '{\n\t// mine\n\t"model": "opus"\n}\n';

function start() {
  const world = new World({ start: null });
  const repo = world.repository({ 'a.js': lines('one') });
  return { world, repo, settings: `${world.claudeFolder}/settings.json` };
}

function script(repo, file, text) {
  repo.write(file, text);
  fs.chmodSync(repo.path(file), 0o755);
}

/** Every file and folder outside the store. */
function outsideStore({ home }) {
  const isOutside = (name) => !name.startsWith('store');
  const files = Object.entries(filesBelow(home)).filter(([name]) => isOutside(name));
  return {
    files: Object.fromEntries(files),
    names: fs.readdirSync(home, { recursive: true }).filter(isOutside).sort(),
  };
}

/** Puts a launcher in place that writes down how it was called, and then fails. */
function spyOnLauncher(repo) {
  const log = `${repo.world.home}/calls`;
  script(repo, repo.git('config', 'cc-blame.launcher'), `#!/bin/sh\n{ echo "$@"; cat; } >> '${log}'\nexit 3\n`);
  return () => (fs.existsSync(log) ? fs.readFileSync(log, 'utf8') : '');
}

function commit(repo) {
  repo.append('a.js', lines('more'));
  const { status, stdout, stderr } = repo.spawn('git', ['commit', '-qam', 'More']);
  return { status, output: stdout + stderr };
}

describe('init and uninstall', () => {
  test('without consent, init shows its changes and makes none', () => {
    const { world, repo } = start();
    const before = outsideStore(world);
    expect(repo.text('init', '--dry-run')).toMatch(/settings\.json[\s\S]*\.git\/hooks\/pre-commit/);
    expect(repo.ask('init')).toMatchObject({ status: 2, stderr: expect.stringContaining('--yes') });
    expect(outsideStore(world)).toEqual(before);
  });

  test.each([[[]], [['--project', '--share']]])('init %j changes nothing twice, and is undone exactly', (flags) => {
    const { world, repo, settings } = start();
    fs.writeFileSync(settings, SETTINGS);
    script(repo, '.git/hooks/pre-commit', Buffer.from('#!/bin/bash\n# caf\xe9\nexit 0', 'latin1'));
    const before = outsideStore(world);
    expect(repo.ask('init', '--yes', ...flags)).toMatchObject({ status: 0, stderr: '' });
    const installed = outsideStore(world);
    expect(installed).not.toEqual(before);
    expect(repo.git('status', '--porcelain')).toBe('');
    expect(repo.text('init', ...flags)).toContain('nothing to change');
    expect(outsideStore(world)).toEqual(installed);
    expect(world.folder('.').ask('uninstall', '--yes')).toMatchObject({ status: 0, stderr: '' });
    expect(outsideStore(world)).toEqual(before);
    expect(fs.existsSync(`${world.storeFolder}/store.db`)).toBe(true);
  });

  test('uninstall keeps what was changed since, also when its own record is lost', () => {
    const { world, repo, settings } = start();
    fs.writeFileSync(settings, SETTINGS);
    repo.text('init', '--yes');
    repo.replace(settings, 'opus', 'sonnet');
    repo.append('.git/hooks/pre-commit', lines('npm test'));
    fs.rmSync(`${world.storeFolder}/setup.json`);
    repo.text('uninstall', '--yes');
    expect(repo.read(settings)).toBe(SETTINGS.replace('opus', 'sonnet'));
    expect(repo.read('.git/hooks/pre-commit')).toBe(lines('#!/bin/sh', 'npm test'));
  });

  test.skipIf(onWindows)('a linked settings file stays a link, and keeps its mode', () => {
    const { world, repo, settings } = start();
    const real = `${world.home}/dotfile.json`;
    fs.writeFileSync(real, SETTINGS, { mode: 0o600 });
    fs.symlinkSync(real, settings);
    repo.text('init', '--yes');
    expect([fs.lstatSync(settings).isSymbolicLink(), fs.statSync(real).mode & 0o777]).toEqual([true, 0o600]);
    expect(repo.read(real)).toContain('recorder.cjs');
  });

  test('settings that cannot be parsed are left alone', () => {
    const { world, repo, settings } = start();
    fs.writeFileSync(settings, '{\n  "model": opus\n}');
    const before = outsideStore(world);
    expect(repo.ask('init', '--yes')).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/settings.json.*line 2/),
    });
    expect(outsideStore(world)).toEqual(before);
  });

  test('the hooks work from a path with spaces, are silent once it is gone, and follow a new install', () => {
    const { world, repo, settings } = start();
    const copy = installCopy(world, "O'Neil $x/.npm/_npx/1");
    const { stdout } = repo.spawn(process.execPath, [copy.path('bin/cc-blame.js'), 'init', '--yes']);
    expect(stdout).toContain('temporary cache');
    const handlers = () => JSON.parse(repo.read(settings)).hooks.UserPromptSubmit.flatMap((group) => group.hooks);
    const input = '{"hook_event_name":"UserPromptSubmit"}';
    const fire = () => fireHook(repo, handlers()[0], { input, env: { CC_BLAME_HOME: '' } });
    fire();
    expect(fs.readdirSync(`${world.storeFolder}/spool`)).toHaveLength(1);

    fs.rmSync(copy.root, { recursive: true });
    // On Windows no shell hides the failure.
    expect(fire()).toMatchObject(onWindows ? { status: 1, stdout: '' } : { status: 0, stdout: '', stderr: '' });
    expect(commit(repo)).toEqual({ status: 0, output: '' });
    const { status, stdout: diagnosis } = repo.ask('doctor');
    expect([status, diagnosis.replace(/\s+/g, ' ')]).toEqual([
      1,
      expect.stringMatching(/is gone.*cannot find cc-blame/),
    ]);
    repo.text('init', '--yes');
    expect([handlers().length, repo.ask('doctor').status]).toEqual([1, 0]);
    repo.text('uninstall', '--yes');
    expect(fs.existsSync(settings)).toBe(false);
  });
});

describe('git hooks', () => {
  test.each([
    ['a shell script', '#!/bin/sh -e\necho theirs\nexit 1\n'],
    ['a Node script', "#!/usr/bin/env node\nconsole.log('theirs');\nprocess.exit(1);\n"],
  ])('an existing hook that is %s keeps its say, and comes back', (_, text) => {
    const { repo } = start();
    script(repo, '.git/hooks/pre-commit', text);
    const before = filesBelow(repo.path('.git/hooks'));
    repo.text('init', '--yes');
    const calls = spyOnLauncher(repo);
    expect(commit(repo)).toEqual({ status: 1, output: 'theirs\n' });
    expect(calls()).toBe('report --hook\n');
    repo.text('uninstall', '--yes');
    expect(filesBelow(repo.path('.git/hooks'))).toEqual(before);
  });

  test.skipIf(onWindows)('a hook that was switched off is not switched on', () => {
    const { repo } = start();
    repo.write('.git/hooks/pre-commit', '#!/bin/sh\nexit 1\n');
    expect(repo.text('init', '--yes')).toContain('not executable');
    expect(commit(repo).status).toBe(0);
  });

  test('a tracked hook under core.hooksPath holds no path, and is silent for a teammate', () => {
    const { world, repo } = start();
    repo.git('config', 'core.hooksPath', 'hooks');
    repo.text('init', '--yes');
    const calls = spyOnLauncher(repo);
    repo.commit('Add the hook');
    expect(calls()).toBe('report --hook\n');
    expect(repo.read('hooks/pre-commit')).not.toMatch(/ \/(?!dev\/null)|['"]\//);
    const teammate = new World({ start: null }).clone(repo, 'shop', '-c', 'core.hooksPath=hooks');
    expect(commit(teammate)).toEqual({ status: 0, output: '' });
    expect(teammate.text('uninstall', '--yes')).toContain('nothing to remove');
    expect(repo.read('hooks/pre-commit')).not.toContain(world.home);
  });

  test('under Husky the hook goes where a reinstall leaves it', () => {
    const { repo } = start();
    const installHusky = () => script(repo, '.husky/_/pre-commit', '#!/bin/sh\nexec sh -e .husky/pre-commit\n');
    installHusky();
    repo.git('config', 'core.hooksPath', '.husky/_');
    repo.write('.husky/pre-commit', lines('echo theirs'));
    repo.text('init', '--yes');
    const calls = spyOnLauncher(repo);
    installHusky();
    expect(commit(repo)).toEqual({ status: 0, output: 'theirs\n' });
    expect(calls()).toBe('report --hook\n');
  });

  test.skipIf(onWindows)('the entry for the pre-commit framework succeeds where cc-blame is missing or broken', () => {
    const { world, repo } = start();
    const [, entry] = /entry: (.*)/.exec(fs.readFileSync(path.join(LAUNCHER, '../../.pre-commit-hooks.yaml'), 'utf8'));
    const tools = world.folder('tools');
    fs.symlinkSync('/bin/sh', tools.path('sh'));
    const run = () => repo.spawn('/bin/sh', ['-c', entry], { env: { PATH: tools.root } });
    expect(run()).toMatchObject({ status: 0, stdout: '', stderr: '' });
    script(tools, 'cc-blame', '#!/bin/sh\necho "$@"; exit 3\n');
    expect(run()).toMatchObject({ status: 0, stdout: 'report --hook\n' });
  });

  test('lefthook gets its configuration, and once that is there, the hook file is left to it', () => {
    const { repo } = start();
    repo.write('lefthook.yml', lines('pre-commit:'));
    expect(repo.text('init', '--dry-run')).toContain('      run: cc-blame report --hook');
    repo.append('lefthook.yml', lines('  commands:', '    cc-blame:'));
    expect(repo.text('init', '--dry-run')).not.toContain('pre-commit');
  });

  test('the pre-push hook hands git’s input to cc-blame and to the existing hook, for those who opted in', () => {
    const { world, repo } = start();
    const remote = world.folder('remote');
    remote.git('init', '-q', '--bare');
    script(repo, '.git/hooks/pre-push', '#!/bin/sh\necho "$1"\ncat\n');
    repo.text('init', '--yes', '--share');
    const calls = spyOnLauncher(repo);
    const push = (branch) => repo.git('push', '-q', remote.root, `main:${branch}`);
    const refs = `refs/heads/main ${repo.git('rev-parse', 'HEAD')} refs/heads/x ${'0'.repeat(40)}`;
    expect(push('x')).toBe(`${remote.root}\n${refs}`);
    const called = `push --hook ${remote.root} ${remote.root}\n${refs}\n`;
    expect(calls()).toBe(called);
    repo.git('config', '--unset', 'cc-blame.pushHook');
    expect(push('y')).toContain('refs/heads/y');
    expect(calls()).toBe(called);
  });
});
