import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { BOTH, bothEdit, claudeSkipsSoldOut, SKIP_SOLD_OUT, SOLD_OUT, shop, TAX } from '../support/cart.mjs';
import { installSample } from '../support/other-agents.mjs';
import { expectNewLines } from '../support/pictures.mjs';
import { onWindows } from '../support/platform.mjs';
import { DAY } from '../support/world.mjs';

test('answers stay the same after Claude Code deletes its transcripts', () => {
  const repo = shop();
  bothEdit(repo).subagent('Write the tax module', (agent) => agent.write('tax.js', TAX));
  repo.commit();
  const answers = () => [repo.json('.'), repo.json('report', 'HEAD~..HEAD'), repo.json('history', 'cart.js')];
  const before = answers();
  fs.rmSync(repo.world.claudeFolder, { recursive: true });
  expect(answers()).toEqual(before);
  expectNewLines(repo, 'cart.js', BOTH);
});

test('one run in any repository keeps the evidence for all of them', () => {
  const repo = shop();
  bothEdit(repo);
  shop({}, repo.world, 'blog').text('cart.js');
  fs.rmSync(repo.world.claudeFolder, { recursive: true });
  expectNewLines(repo, 'cart.js', BOTH);
});

test('lines older than the evidence are not claimed as proven human', () => {
  const repo = shop();
  fs.rmSync(claudeSkipsSoldOut(repo).transcript);
  repo.commit();
  repo.world.tick(2 * DAY);
  repo.claude().write('tax.js', TAX);
  expect(repo.verdicts('cart.js')[3]).toMatchObject({ actor: 'human', confidence: 'likely' });
  expect(repo.text('cart.js')).toContain(`since ${new Date(repo.world.time).toISOString().slice(0, 7)}`);
});

test('an older log of another agent does not move the start of the evidence that `why` names', () => {
  const repo = shop();
  installSample(repo.world.folder('other'), 'codex', -1000 * DAY);
  repo.write('notes.md', 'Prices include tax.\n');
  repo.commit();
  repo.world.tick(2 * DAY);
  repo.claude().write('tax.js', TAX);
  expect(repo.json('why', 'notes.md:1').files[0].ranges[0].grounds).toContain('It is older than the evidence');
});

test('a call whose result arrives after a run is credited by the next run', () => {
  const repo = shop();
  const session = repo.claude();
  const call = session.call('Write', { file_path: repo.path('tax.js'), content: TAX });
  repo.text('cart.js');
  repo.write('tax.js', TAX);
  session.result(call, `File created successfully at: ${repo.path('tax.js')}`);
  expect(repo.owners('tax.js')).toEqual(Array(5).fill('claude'));
});

test("a subagent's line names the subagent and its parent session", () => {
  const repo = shop();
  const session = repo.claude().subagent('Skip', (agent) => agent.edit('cart.js', ...SKIP_SOLD_OUT), 'reviewer');
  const subagent = { id: expect.any(String), type: 'reviewer' };
  expect(repo.verdicts('cart.js')[3]).toMatchObject({ actor: 'claude', session: session.id, subagent });
});

test('a damaged record is skipped and counted, and the rest is used', () => {
  const repo = shop();
  const session = repo.claude();
  fs.appendFileSync(session.transcript, '{"type":"assistant","message":{"content":[{"type":"tool_use","na\n');
  session.edit('cart.js', ...SKIP_SOLD_OUT);
  const { status, stdout, stderr } = repo.ask('cart.js');
  expect(status).toBe(0);
  expect(stdout + stderr).toMatch(/1 damaged/);
  expectNewLines(repo, 'cart.js', `claude | ${SOLD_OUT}`);
});

test.skipIf(onWindows)('a transcript that cannot be read is named, and the rest is used', () => {
  const repo = shop();
  const loop = path.join(path.dirname(claudeSkipsSoldOut(repo).transcript), 'loop.jsonl');
  fs.symlinkSync(loop, loop);
  const { status, stdout, stderr } = repo.ask('cart.js');
  expect(status).toBe(0);
  expect(stdout).toContain('Claude 13%');
  expect(stderr).toContain('loop.jsonl');
});

test('CLAUDE_CONFIG_DIR replaces ~/.claude, and an empty answer says where it looked', () => {
  const repo = shop();
  claudeSkipsSoldOut(repo);
  const run = (CLAUDE_CONFIG_DIR, ...args) => repo.askWith({ env: { CLAUDE_CONFIG_DIR } }, ...args);
  const missing = path.join(repo.world.home, 'no-such-config');
  const empty = run(missing, 'cart.js');
  expect(empty.status).toBe(0);
  expect(empty.stdout + empty.stderr).toMatch(/no-such-config.*CLAUDE_CONFIG_DIR/s);
  const json = run(missing, '--json', 'cart.js');
  expect(JSON.parse(json.stdout).files[0].ranges.map(({ actor }) => actor)).not.toContain('claude');
  expect(json.stderr).toContain('no-such-config');
  expect(run(undefined, 'cart.js').stdout).toContain('Claude 13%');
});

test("an older client's MultiEdit owns the lines of each of its edits", () => {
  const repo = shop();
  const session = repo.claude();
  const pairs = [SKIP_SOLD_OUT, ['return sum;', 'return roundToFiveCents(sum);']];
  const edits = pairs.map(([old_string, new_string]) => ({ old_string, new_string }));
  session.result(session.call('MultiEdit', { file_path: repo.path('cart.js'), edits }), 'Applied 2 edits');
  for (const pair of pairs) repo.replace('cart.js', ...pair);
  expectNewLines(repo, 'cart.js', `claude | ${SOLD_OUT}\n claude | return roundToFiveCents(sum);`);
});

test('an edit that failed claims nothing, even when the person then types the same text', () => {
  const repo = shop();
  const session = repo.claude();
  const [old_string, new_string] = SKIP_SOLD_OUT;
  const call = session.call('Edit', { file_path: repo.path('cart.js'), old_string, new_string });
  session.failure(call, '<tool_use_error>File has been modified since read.</tool_use_error>');
  repo.replace('cart.js', ...SKIP_SOLD_OUT);
  expectNewLines(repo, 'cart.js', `Dev | ${SOLD_OUT}`);
});
