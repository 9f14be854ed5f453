import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { logCall } from '../support/audit-log.mjs';
import { BOTH, bothEdit, CART, NOTE, SKIP_SOLD_OUT, SOLD_OUT, shop, TAX } from '../support/cart.mjs';
import { expectNewLines, reportRows } from '../support/pictures.mjs';
import { ANA, DAY, HOUR, lines, MINUTE } from '../support/world.mjs';

const GUESSED = `claude? | ${SOLD_OUT}`;
const logOf = (repo) => path.join(repo.world.claudeFolder, 'audit.log');

/** Logs an Edit whose old text is so long that the cut leaves no new text. */
function logEdit(repo, file = 'cart.js') {
  logCall(repo.world, 'Edit', { file_path: repo.path(file), old_string: CART, new_string: 'cut off' });
}

function loggedEdit(repo, file = 'cart.js') {
  logEdit(repo, file);
  repo.replace(file, ...SKIP_SOLD_OUT);
}

test("a logged edit makes the user's next change to that file a guess, and no later change", () => {
  const repo = shop();
  logCall(repo.world);
  loggedEdit(repo);
  repo.write('notes.md', lines('Ask about refunds.'));
  expect(reportRows(repo)).toEqual(['modified cart.js: claude +1', 'added notes.md: human +1']);
  repo.commit();
  repo.append('cart.js', lines(NOTE));
  expectNewLines(repo, 'cart.js', `${GUESSED}\n Dev | ${NOTE}`);
  repo.commit();
  expectNewLines(repo, 'cart.js', `${GUESSED}\n Dev | ${NOTE}`);
  expect(repo.verdicts('cart.js')[3]).toMatchObject({ source: 'audit-log', session: null, model: null });
  expect(repo.text('cart.js')).toMatch(/Claude[^\n│]*\?.* 4 +if \(item/);
});

test('a logged Read claims nothing, nor does an edit logged after the commit', () => {
  const repo = shop();
  logCall(repo.world, 'Read', { file_path: repo.path('cart.js') });
  repo.append('cart.js', lines(NOTE));
  repo.commit();
  logEdit(repo);
  expectNewLines(repo, 'cart.js', `Dev | ${NOTE}`);
});

test("an edit logged in the commit's own second counts as before it", () => {
  const repo = shop();
  loggedEdit(repo);
  repo.commit();
  fs.rmSync(logOf(repo));
  repo.world.time = repo.git('log', '-1', '--format=%ct') * 1000 - 1000;
  logEdit(repo);
  expectNewLines(repo, 'cart.js', GUESSED);
});

test("time and path never claim a colleague's commit, which does not use the edit up either", () => {
  const repo = shop();
  loggedEdit(repo);
  repo.git('stash', '-q');
  repo.append('cart.js', lines(NOTE));
  repo.commit('Explain', ANA);
  repo.git('stash', 'pop', '-q');
  repo.commit();
  expectNewLines(repo, 'cart.js', GUESSED);
});

test('an edit amended into an older commit is found by committer time', () => {
  const repo = shop();
  repo.write('notes.md', lines('Ask about refunds.'));
  repo.commit();
  repo.world.tick(HOUR);
  loggedEdit(repo);
  repo.git('commit', '-qa', '--amend', '--no-edit');
  expectNewLines(repo, 'cart.js', GUESSED);
});

test('a rebase does not hand a logged edit to the hand-made commits around it', () => {
  const repo = shop();
  repo.replace('cart.js', 'export', '// In cents.\nexport');
  repo.commit();
  loggedEdit(repo);
  repo.commit();
  repo.append('cart.js', lines(NOTE));
  repo.commit();
  repo.world.tick(DAY);
  repo.git('rebase', '-q', '--force-rebase', 'HEAD~3');
  expectNewLines(repo, 'cart.js', `Dev | // In cents.\n ${GUESSED}\n Dev | ${NOTE}`);
});

test('text in the log rules out a change that does not hold it', () => {
  const repo = shop();
  logCall(repo.world, 'Write', { file_path: repo.path('tax.js'), content: TAX });
  repo.write('tax.js', lines(NOTE));
  repo.commit();
  expect(repo.owners('tax.js')).toEqual(['Dev']);
});

test('text in the log confirms a change, however much later it was saved', () => {
  const repo = shop();
  logCall(repo.world, 'Write', { file_path: repo.path('tax.js'), content: TAX });
  repo.world.tick(HOUR);
  repo.write('tax.js', TAX);
  expect(repo.verdicts('tax.js')[0].actor).toBe('claude');
});

test('a cut path matches by prefix, and gives unknown when several changed files match', () => {
  const deep = 'very-long-folder-name/'.repeat(5);
  const repo = shop({ [`a/${deep}cart.js`]: CART, [`b/${deep}cart.js`]: CART, [`b/${deep}basket.js`]: CART });
  loggedEdit(repo, `a/${deep}cart.js`);
  loggedEdit(repo, `b/${deep}cart.js`);
  repo.append(`b/${deep}basket.js`, lines(NOTE));
  const actors = () => ['a/*cart.js', 'b/*cart.js'].map((file) => repo.owners(file.replace('*', deep))[3]);
  expect(actors()).toEqual(['claude?', 'unknown']);
  repo.commit();
  expect(actors()).toEqual(['claude?', 'unknown']);
});

test('a call was denied when the file has not been modified since', () => {
  const repo = shop();
  repo.append('cart.js', lines(NOTE));
  repo.world.tick(MINUTE);
  logEdit(repo);
  expectNewLines(repo, 'cart.js', `Dev | ${NOTE}`);
  repo.git('add', '-A');
  expect(reportRows(repo)).toEqual(['modified cart.js: human +1']);
});

test('a file modified over ten minutes after the last call is unknown, until it is committed', () => {
  const repo = shop();
  loggedEdit(repo);
  repo.world.tick(7 * MINUTE);
  repo.append('cart.js', lines(NOTE));
  expect(reportRows(repo)).toEqual(['modified cart.js: claude +2']);
  repo.world.tick(2 * MINUTE);
  repo.write('cart.js', repo.read('cart.js'));
  expect(reportRows(repo)).toEqual(['modified cart.js: unknown +2']);
  repo.commit();
  expectNewLines(repo, 'cart.js', `${GUESSED}\n claude? | ${NOTE}`);
});

test('calls are grouped into sessions by idle gaps, and labelled as inferred', () => {
  const repo = shop({ 'b.js': CART, 'c.js': CART });
  loggedEdit(repo);
  loggedEdit(repo, 'b.js');
  repo.world.tick(DAY);
  loggedEdit(repo, 'c.js');
  const [b, c, cart] = repo.json('report').files.map(({ ranges }) => ranges[0].inferredSession);
  expect(b).toBe(cart);
  expect(c).not.toBe(cart);
  expect(repo.text('why', 'cart.js:4')).toContain('inferred');
});

test('a call that a transcript also has is one edit, and the transcript decides', () => {
  const repo = shop();
  const session = repo.claude();
  const [old_string, new_string] = SKIP_SOLD_OUT;
  logCall(repo.world, 'Edit', { file_path: repo.path('cart.js'), old_string, new_string });
  repo.world.tick(-1000);
  session.edit('cart.js', ...SKIP_SOLD_OUT);
  repo.append('cart.js', lines(NOTE));
  expectNewLines(repo, 'cart.js', BOTH);
  expect(repo.json('history', 'cart.js').entries.filter(({ type }) => type === 'edit')).toMatchObject([
    { session: session.id },
  ]);
});

test('a logged call that the transcript shows was denied claims nothing', () => {
  const repo = shop();
  const session = repo.claude();
  const input = { file_path: repo.path('tax.js'), content: TAX };
  logCall(repo.world, 'Write', input);
  repo.world.tick(-1000);
  session.denied('Write', input);
  repo.write('tax.js', TAX);
  expect(repo.owners('tax.js')).toEqual(Array(5).fill('Dev'));
});

test('a log from before the transcripts explains old commits beside them', () => {
  const repo = shop();
  logEdit(repo);
  repo.replace('cart.js', 'export', '// In cents.\nexport');
  repo.commit();
  repo.world.tick(DAY);
  bothEdit(repo);
  expectNewLines(repo, 'cart.js', `claude? | // In cents.${BOTH}`);
});

test("another repository's file of the same name claims nothing", () => {
  const repo = shop();
  loggedEdit(shop({}, repo.world, 'blog'));
  logCall(repo.world, 'Edit', { file_path: '/gone/shop/cart.js', old_string: TAX, new_string: 'cut off' });
  repo.append('cart.js', lines(NOTE));
  expectNewLines(repo, 'cart.js', `Dev | ${NOTE}`);
});

test('answers stay the same after the log is rotated away', () => {
  const repo = shop({ 'b.js': CART });
  loggedEdit(repo);
  repo.commit();
  const before = repo.json('cart.js');
  fs.rmSync(logOf(repo));
  loggedEdit(repo, 'b.js');
  expect(repo.json('cart.js')).toEqual(before);
  expectNewLines(repo, 'b.js', GUESSED);
});

test('--audit-log and cc-blame.auditLog add logs', () => {
  const repo = shop({ 'b.js': CART, 'c.js': CART });
  for (const file of ['b.js', 'c.js', 'cart.js']) {
    loggedEdit(repo, file);
    fs.renameSync(logOf(repo), repo.path(`../${file}.log`));
  }
  repo.git('config', 'cc-blame.auditLog', '~/cart.js.log');
  expect(reportRows(repo, '--audit-log', '../b.js.log', '--audit-log', '../c.js.log')).toEqual([
    'modified b.js: claude +1',
    'modified c.js: claude +1',
    'modified cart.js: claude +1',
  ]);
});

test('a log in the repository is found with no configuration', () => {
  const repo = shop({ '.gitignore': lines('.claude/'), '.claude/audit.log': '' });
  loggedEdit(repo);
  fs.renameSync(logOf(repo), repo.path('.claude/audit.log'));
  expectNewLines(repo, 'cart.js', GUESSED);
});

test("a log that git tracks may be a colleague's, so it does not claim the user's change", () => {
  const repo = shop({ '.claude/audit.log': '' });
  loggedEdit(repo);
  fs.renameSync(logOf(repo), repo.path('.claude/audit.log'));
  repo.commit('Skip sold-out items', ANA);
  repo.append('cart.js', lines(NOTE));
  expect(repo.owners('cart.js')[8]).toBe('Dev');
  repo.commit();
  expect(repo.owners('cart.js')[8]).toBe('Dev');
});

test('a tracked log explains the change of whoever committed it', () => {
  const repo = shop();
  loggedEdit(repo);
  repo.write('.claude/audit.log', fs.readFileSync(logOf(repo)));
  fs.rmSync(logOf(repo));
  repo.commit('Skip sold-out items', ANA);
  expectNewLines(repo, 'cart.js', GUESSED);
});

test('a log that cannot help gets a message saying what it lacks', () => {
  const repo = shop();
  fs.writeFileSync(logOf(repo), lines('[2026-01-05T09:58:47Z] Edit', '[2026-01-05T09:59:02Z] Write'));
  const { status, stdout, stderr } = repo.ask('cart.js');
  expect(status).toBe(0);
  expect(stdout + stderr).toMatch(/audit\.log.*path/);
});

test('a log from a folder that is gone claims nothing because the old text looks alike', () => {
  const repo = shop();
  logCall(repo.world, 'Edit', { file_path: '/gone/blog/cart.js', old_string: CART, new_string: 'cut off' });
  repo.append('cart.js', lines(NOTE));
  expectNewLines(repo, 'cart.js', `Dev | ${NOTE}`);
});

test('a squash of a logged edit and a later commit is a guess, with the branch gone', () => {
  const repo = shop();
  repo.git('checkout', '-qb', 'topic');
  loggedEdit(repo);
  repo.commit();
  repo.git('checkout', '-q', 'main');
  repo.git('merge', '-q', '--squash', 'topic');
  repo.commit('Squash');
  expectNewLines(repo, 'cart.js', GUESSED);
  repo.git('branch', '-qD', 'topic');
  expectNewLines(repo, 'cart.js', GUESSED);
});

test("an edit that was committed on another branch does not claim this branch's next change", () => {
  const repo = shop();
  repo.git('checkout', '-qb', 'topic');
  loggedEdit(repo);
  repo.commit();
  repo.git('checkout', '-q', 'main');
  repo.append('cart.js', lines(NOTE));
  expectNewLines(repo, 'cart.js', `Dev | ${NOTE}`);
  repo.commit();
  expectNewLines(repo, 'cart.js', `Dev | ${NOTE}`);
});

test("an edit logged in one worktree does not claim what is typed in another's working tree", () => {
  const repo = shop();
  repo.git('worktree', 'add', '-q', '../feat');
  const worktree = repo.world.folder('feat');
  loggedEdit(worktree);
  repo.append('cart.js', lines(NOTE));
  expectNewLines(repo, 'cart.js', `Dev | ${NOTE}`);
  expectNewLines(worktree, 'cart.js', GUESSED);
});

test('a logged edit follows a rename, and the user under another address', () => {
  const repo = shop();
  loggedEdit(repo);
  repo.git('mv', 'cart.js', 'basket.js');
  repo.commit('Rename', { name: 'Dev', email: '1234+dev@users.noreply.github.com' });
  expectNewLines(repo, 'basket.js', GUESSED);
});

test('a logged edit after staging claims the working tree, and not what is staged', () => {
  const repo = shop();
  repo.append('cart.js', lines(NOTE));
  repo.git('add', '-A');
  loggedEdit(repo);
  expect(reportRows(repo)).toEqual(['modified cart.js: human +1']);
});

test('a log of whole payloads proves lines and names the session', () => {
  const repo = shop();
  const [old_string, new_string] = SKIP_SOLD_OUT;
  const entry = {
    timestamp: new Date(repo.world.tick()).toISOString(),
    hook_event_name: 'PostToolUse',
    session_id: 'a7ba2a9c-0c1d-4e55-9a60-3f2b8c7d1e04',
    tool_name: 'Edit',
    tool_input: { file_path: repo.path('cart.js'), old_string, new_string },
  };
  fs.writeFileSync(logOf(repo), `\uFEFF${JSON.stringify(entry)}\r\n`);
  repo.replace('cart.js', ...SKIP_SOLD_OUT);
  repo.append('cart.js', lines(NOTE));
  expectNewLines(repo, 'cart.js', BOTH);
  expect(repo.verdicts('cart.js')[3]).toMatchObject({ source: 'audit-log', session: entry.session_id });
});

test.for([
  ['Read', (repo) => ({ file_path: repo.path('cart.js') }), 'likely'],
  ['Bash', () => ({ command: 'cat cart.js' }), 'likely'],
  ['Bash', () => ({ command: 'wc -l cart.js' }), 'certain'],
])('a logged overwrite is a guess only if the call to %s before it showed the file', ([tool, inputIn, confidence]) => {
  const repo = shop();
  const content = repo.read('cart.js') + lines(NOTE);
  const entryOf = (tool_name, tool_input) => {
    const timestamp = new Date(repo.world.tick()).toISOString();
    const call = { hook_event_name: 'PostToolUse', session_id: 'one', cwd: repo.root, tool_name, tool_input };
    return JSON.stringify({ timestamp, ...call });
  };
  const entries = [entryOf(tool, inputIn(repo)), entryOf('Write', { file_path: repo.path('cart.js'), content })];
  fs.writeFileSync(logOf(repo), lines(...entries));
  repo.write('cart.js', content);
  expect(repo.verdicts('cart.js').at(-1)).toMatchObject({ actor: 'claude', confidence });
});
