// What keeps the recorder from running on a real machine, and what `init` and `doctor` say of it.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { filesBelow, fireHook } from '../support/hooks.mjs';
import { installCopy } from '../support/install.mjs';
import { onWindows } from '../support/platform.mjs';
import { lines, World } from '../support/world.mjs';

function start() {
  const world = new World({ start: null });
  return { world, repo: world.repository({ 'a.js': lines('one') }), settings: `${world.claudeFolder}/settings.json` };
}

const init = (repo) => repo.text('init', '--yes').replace(/\s+/g, ' ');

function worries(repo, topic = 'recorder') {
  return JSON.parse(repo.ask('doctor', '--json').stdout)
    .findings.filter((finding) => finding.topic === topic && finding.status !== 'ok')
    .map(({ status, text, fix }) => `${status}: ${text} ${fix}`);
}

function recordsAfterPrompt(repo, settings) {
  const [handler] = JSON.parse(repo.read(settings)).hooks.UserPromptSubmit[0].hooks;
  fireHook(repo, handler, { input: '{"hook_event_name":"UserPromptSubmit"}' });
  return fs.readdirSync(`${repo.world.storeFolder}/spool`).length;
}

test.each([
  ['a comment on line 2', '{\n  // mine\n  "model": "opus"\n}\n'],
  ['a comment on line 1', '{ /* mine */ }'],
  ['a trailing comma before the bracket on line 3', '{\n  "env": { "A": "//",\n  }\n}\n'],
])('settings with %s are said to be rejected', (fault, text) => {
  const { repo, settings } = start();
  repo.write(settings, text);
  expect(init(repo)).toMatch(new RegExp(`Nothing is recorded while \\S+ has ${fault}`));
  expect(worries(repo)).toEqual([expect.stringMatching(new RegExp(`^problem: Claude Code ignores .*${fault}`))]);
});

test('a byte-order mark is no fault', () => {
  const { repo, settings } = start();
  repo.write(settings, '\ufeff{ "env": { "A": "/* */ // ,}" } }');
  expect(init(repo)).not.toContain('Nothing is recorded');
  expect(worries(repo)).toEqual([]);
});

describe('managed settings', () => {
  const manage = ({ world }, file, values) => world.folder('managed').write(file, JSON.stringify(values));

  test.each([
    ['managed-settings.json', 'disableAllHooks', true],
    ['managed-settings.json', 'strictPluginOnlyCustomization', ['skills', 'hooks']],
    ['managed-settings.d/10-hooks.json', 'allowManagedHooksOnly', true],
  ])('%s with %s is named as the cause', (file, key, value) => {
    const { repo } = start();
    manage(repo, file, { [key]: value });
    expect(init(repo)).toContain(`${file} sets "${key}"`);
    expect(worries(repo)).toEqual([expect.stringMatching(new RegExp(`^problem: Nothing is recorded.*"${key}"`))]);
  });

  test('a ban that spares hooks, or that a later file lifts, is none', () => {
    const { repo } = start();
    manage(repo, 'managed-settings.json', { strictPluginOnlyCustomization: ['skills'], disableAllHooks: true });
    manage(repo, 'managed-settings.d/20.json', { disableAllHooks: false });
    init(repo);
    expect(worries(repo)).toEqual([]);
  });

  test('a recorder that the administrator installed counts', () => {
    const { repo, settings } = start();
    init(repo);
    manage(repo, 'managed-settings.json', { ...JSON.parse(repo.read(settings)), allowManagedHooksOnly: true });
    repo.text('uninstall', '--yes');
    expect(worries(repo)).toEqual([]);
  });
});

test('an old client gets only the hook events that it knows, and is warned of until a newer one has run', () => {
  const { repo, settings } = start();
  const { transcript } = repo.claude();
  repo.replace(transcript, '2.1.358', '2.1.99');
  expect(init(repo)).toMatch(/Claude Code 2\.1\.99, which .* Update Claude Code to 2\.1\.139/);
  expect(Object.keys(JSON.parse(repo.read(settings)).hooks).join(' ')).toBe(
    'SessionStart UserPromptSubmit PreToolUse PostToolUse SubagentStop Stop SessionEnd',
  );
  expect(worries(repo)).toEqual([expect.stringMatching(/^warning: .*2\.1\.99/)]);
  repo.claude();
  expect(worries(repo)).toEqual([expect.stringMatching(/^problem: .*not those that it needs/)]);
  init(repo);
  expect(worries(repo)).toEqual([]);
});

test.skipIf(onWindows)('once the Node that init ran with is gone, the recorder takes the one on the PATH', () => {
  const { repo, settings } = start();
  init(repo);
  const [, node] = /node='(.*?)'/.exec(repo.read(settings));
  repo.write(settings, repo.read(settings).replaceAll(node, repo.path('../.nvm/v20/bin/node')));
  expect(recordsAfterPrompt(repo, settings)).toBe(1);
  expect(worries(repo)).toEqual([expect.stringMatching(/^warning: .*\.nvm.* is gone.*cc-blame init/)]);
});

test.each(['node_modules/.pnpm', 'global/5/.pnpm'])('the hooks outlast an upgrade in %s', (store) => {
  const { world, repo, settings } = start();
  const link = path.join(world.home, path.dirname(store).replace('node_modules', ''), 'node_modules/cc-blame');
  const install = (version) => {
    const { root } = installCopy(world, `${store}/cc-blame@${version}/node_modules/cc-blame`);
    fs.mkdirSync(path.dirname(link), { recursive: true });
    fs.rmSync(link, { force: true });
    fs.symlinkSync(root, link, 'junction');
    return root;
  };
  const first = install('1');
  expect(repo.spawn(process.execPath, [`${first}/bin/cc-blame.js`, 'init', '--yes']).status).toBe(0);
  install('2');
  fs.rmSync(first, { recursive: true });
  expect(recordsAfterPrompt(repo, settings)).toBe(1);
  expect([...worries(repo), ...worries(repo, 'git-hooks')]).toEqual([]);
});

test('init with a store that cannot be written names the store, and changes nothing', () => {
  const { world, repo, settings } = start();
  fs.writeFileSync(world.storeFolder, '');
  const { status, stderr } = repo.ask('init', '--yes');
  expect([status, fs.existsSync(settings)]).toEqual([2, false]);
  expect(stderr).toContain(`cannot write to the store’s folder, ${world.storeFolder}`);
});

test('uninstall in a repository that has moved leaves its hooks as they were', () => {
  const { world, repo } = start();
  fs.writeFileSync(repo.path('.git/hooks/pre-push'), '#!/usr/bin/env node\n', { mode: 0o755 });
  const before = filesBelow(repo.path('.git/hooks'));
  repo.text('init', '--yes', '--project', '--share');
  fs.renameSync(repo.root, `${repo.root}-moved`);
  const moved = world.folder(`${repo.root}-moved`);
  moved.text('uninstall', '--yes');
  expect(filesBelow(moved.path('.git/hooks'))).toEqual(before);
  expect(fs.existsSync(moved.path('.claude/settings.local.json'))).toBe(false);
});

describe('hook managers', () => {
  test.each([
    ['.config/lefthook.yml', 'pre-commit:\n'],
    ['lefthook.toml', '[pre-commit]\n'],
    ['.git/hooks/pre-commit', '#!/bin/sh\ncall_lefthook run "pre-commit" "$@"\n'],
  ])('lefthook is known by %s', (file, text) => {
    const { repo } = start();
    repo.write(file, text);
    fs.chmodSync(repo.path(file), 0o755);
    expect(repo.text('init', '--dry-run')).toContain('lefthook may overwrite');
  });

  test('a hook in git’s settings counts exactly where git runs it', () => {
    const { repo } = start();
    repo.git('config', 'hook.Report.event', 'pre-commit');
    repo.git('config', 'hook.Report.command', 'echo cc-blame report --hook');
    const isRun = repo.spawn('git', ['commit', '--allow-empty', '-m', 'Empty']).stderr.includes('cc-blame');
    expect(worries(repo, 'git-hooks')).toHaveLength(isRun ? 0 : 1);
    expect(init(repo).includes('hooks/pre-commit')).toBe(!isRun);
  });
});
