import fs from 'node:fs';
import { expect, test } from 'vitest';
import { HookedSession, runRecorder } from '../support/hooks.mjs';
import { installCopy } from '../support/install.mjs';
import { lines, World } from '../support/world.mjs';

function start() {
  const repo = new World({ start: null }).repository({ 'a.js': lines('one') });
  const diagnose = () => {
    const { status, stdout } = repo.ask('doctor', '--json');
    const { findings, ...rest } = JSON.parse(stdout);
    const worries = findings.filter((finding) => finding.status !== 'ok');
    return { status, ...rest, worries: worries.map(({ status, text, fix }) => `${status}: ${text} ${fix}`) };
  };
  return { repo, diagnose };
}

test('with nothing set up, it says where it looked and what to run', () => {
  const { repo, diagnose } = start();
  expect(diagnose()).toMatchObject({
    status: 1,
    worries: [
      expect.stringContaining(`No evidence was found in ${repo.world.claudeFolder}/projects`),
      expect.stringMatching(/^problem: The recorder is not installed.*cc-blame init/),
      expect.stringMatching(/^warning: The pre-commit report.*cc-blame init/),
    ],
  });
});

test('a working set-up passes, with the events of each source', () => {
  const { repo, diagnose } = start();
  repo.text('init', '--yes');
  new HookedSession(repo, { transcript: true }).edit('a.js', 'one', 'ONE');
  const { sources, ...rest } = diagnose();
  expect(rest).toMatchObject({ status: 0, ok: true, worries: [] });
  expect(sources.map(({ source, events }) => `${source} ${events}`)).toEqual(['transcript 2', 'hook 2', 'audit-log 0']);
  expect(repo.text('doctor')).toMatch(/^No problems\.[\s\S]*It last fired/);
});

test('it reports calls that the hook missed, skipped records, failures and a vanished git hook', () => {
  const { repo, diagnose } = start();
  repo.text('init', '--yes');
  const claude = repo.claude().edit('a.js', 'one', 'ONE');
  repo.append(claude.transcript, '{"type":"user","cut\n');
  runRecorder(repo.world, 'garbage');
  repo.write('.git/hooks/pre-commit', '#!/bin/sh\n');
  expect(diagnose()).toMatchObject({
    status: 1,
    worries: [
      expect.stringMatching(/^warning: Skipped 1 damaged/),
      expect.stringMatching(/^problem: The recorder missed 1 call/),
      expect.stringMatching(/^problem: The recorder failed 1 time.*not a Claude Code hook payload/),
      expect.stringMatching(/^problem: .*pre-commit does not run cc-blame/),
    ],
  });
});

test('hooks from an older init, which miss skills and MCP tools, are mended by running it again', () => {
  const world = new World({ start: null });
  const repo = world.repository({ 'a.js': 'one\n' });
  repo.text('init', '--yes');
  const file = `${world.claudeFolder}/settings.json`;
  const current = fs.readFileSync(file, 'utf8');
  fs.writeFileSync(file, current.replace(/"matcher": ".*?"/, '"matcher": "Bash|PowerShell"'));
  const advice = () =>
    JSON.parse(repo.ask('doctor', '--json').stdout).findings.find(({ text }) =>
      text.includes('not those that it needs'),
    )?.fix;
  expect(advice()).toBe('Run `cc-blame init`.');
  repo.text('init', '--yes');
  expect(advice()).toBeUndefined();
  expect(JSON.parse(fs.readFileSync(file, 'utf8'))).toEqual(JSON.parse(current));
});

test('hooks that run another version are a problem, and a copy of this version is none', () => {
  const world = new World({ start: null });
  const repo = world.repository({ 'a.js': 'one\n' });
  const copy = installCopy(world, 'copy');
  repo.spawn(process.execPath, [copy.path('bin/cc-blame.js'), 'init', '--yes']);
  expect(repo.ask('doctor').status).toBe(0);
  copy.append('dist/cc-blame.cjs', '// Another build.\n');
  const { status, stdout } = repo.ask('doctor', '--json');
  expect([status, stdout.match(/another version of cc-blame/g).length]).toEqual([1, 2]);
  repo.text('init', '--yes');
  expect(repo.ask('doctor').status).toBe(0);
});
