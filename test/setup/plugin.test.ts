import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { fireHook } from '../support/hooks.mjs';
import { installCopy } from '../support/install.mjs';
import { LAUNCHER, World } from '../support/world.mjs';

const root = path.join(LAUNCHER, '../..');
const readJson = (...parts) => JSON.parse(fs.readFileSync(path.join(...parts), 'utf8'));
const manifest = readJson(root, '.claude-plugin/plugin.json');
const { hooks } = readJson(root, manifest.hooks);

/** How many records one call of the plugin's hook adds to the spool. */
function recordsFromHook(repo) {
  const spool = path.join(repo.world.storeFolder, 'spool');
  const count = () => (fs.existsSync(spool) ? fs.readdirSync(spool).length : 0);
  const before = count();
  const input = JSON.stringify({
    hook_event_name: 'UserPromptSubmit',
    session_id: 's',
    cwd: repo.root,
    prompt: 'x'.repeat(200_000),
  });
  const env = { CLAUDE_PLUGIN_ROOT: root, CLAUDE_PROJECT_DIR: repo.root };
  const { status, error } = fireHook(repo, hooks.UserPromptSubmit[0].hooks[0], { input, env });
  expect({ status, error }).toEqual({ status: 0, error: undefined });
  return count() - before;
}

test('the plugin has the package’s version, and the hooks that init adds', () => {
  expect(manifest.version).toBe(readJson(root, 'package.json').version);
  const repo = new World({ start: null }).repository();
  repo.text('init', '--yes');
  const withoutCommands = (value) =>
    JSON.stringify(value, (key, member) => (/^(?:command|args)$/.test(key) ? undefined : member));
  expect(withoutCommands(hooks)).toBe(withoutCommands(readJson(repo.world.claudeFolder, 'settings.json').hooks));
});

test.each([[[]], [['--project']]])('its hook records only while that of init %j does not', (flags) => {
  const repo = new World({ start: null }).repository();
  expect(recordsFromHook(repo)).toBe(1);
  const copy = installCopy(repo.world, "o'brien");
  expect(repo.spawn(process.execPath, [copy.path('bin/cc-blame.js'), 'init', '--yes', ...flags]).status).toBe(0);
  expect(recordsFromHook(repo)).toBe(0);
  fs.rmSync(copy.root, { recursive: true });
  expect(recordsFromHook(repo)).toBe(1);
});

test('its hook records while Claude Code rejects the settings that hold the other', () => {
  const repo = new World({ start: null }).repository();
  repo.text('init', '--yes');
  repo.append(`${repo.world.claudeFolder}/settings.json`, '// mine\n');
  expect(recordsFromHook(repo)).toBe(1);
});
