import fs from 'node:fs';
import { expect, test } from 'vitest';
import { logCall } from '../support/audit-log.mjs';
import { bothEdit, claudeSkipsSoldOut, NOTE, SKIP_SOLD_OUT, SOLD_OUT, shop, TAX, TRAILER } from '../support/cart.mjs';
import { lines } from '../support/world.mjs';

const reasons = (repo, ...args) => repo.json('why', ...args).files[0].ranges;

test("for Claude's line it shows the prompt, session, model, reads, edit, commit and how to resume", () => {
  const repo = shop({ 'before.md': 'one\n', 'during.md': 'two\n', 'after.md': 'three\n' });
  const session = repo.claude('look around').title('Stock').read('before.md');
  session
    .prompt('skip sold-out items')
    .read('during.md')
    .edit('cart.js', ...SKIP_SOLD_OUT);
  session.prompt('thanks').read('after.md');
  const commit = repo.commit('Skip what is sold out');

  const text = repo.text('why', 'cart.js:4');
  expect(text).toMatch(/^cart\.js:4: Claude wrote this line/);
  expect(text).toMatch(/^Prompt +skip sold-out items$/m);
  expect(text).toMatch(new RegExp(`^Session +${session.id} "Stock"$`, 'm'));
  expect(text).toMatch(/^Model +claude-opus-5-6, acceptEdits/m);
  expect(text).toMatch(/^Time +\d{4}-\d\d-\d\d \d\d:\d\d/m);
  expect(text).toMatch(/^Read +during\.md\n +in earlier turns: before\.md$/m);
  expect(text).toContain(`${commit.slice(0, 7)} Skip what is sold out`);
  expect(text).toContain(`+${SOLD_OUT}`);
  expect(text).toContain(`claude --resume ${session.id}`);
});

test('for a worktree that is gone, paths are from its root and there is no folder to go to', () => {
  const repo = shop();
  repo.git('worktree', 'add', '-q', '../feature');
  const feature = repo.world.folder('feature');
  const session = feature.claude('add tax').read('cart.js').write('tax.js', TAX);
  feature.commit();
  expect(repo.text('why', '--rev', 'feature', 'tax.js:2')).toContain(`cd ${feature.root} && claude --resume`);
  repo.git('merge', '-q', 'feature');
  repo.git('worktree', 'remove', '../feature');
  expect(repo.text('why', 'tax.js:2')).toMatch(
    new RegExp(`^Read +cart.js\\nResume +claude --resume ${session.id}$`, 'm'),
  );
});

test("it quotes the commit's message, without its trailers", () => {
  const repo = shop();
  repo.append('cart.js', lines(NOTE));
  repo.commit('Explain\n\nPeople kept looking\nfor discounts here.\n\nReviewed-by: Ana');
  expect(repo.text('why', 'cart.js:8')).toMatch(
    /^Commit +\w+ Explain .*\n +People kept looking for discounts here\.\n\n/m,
  );
});

test('once the transcript is deleted it shows the same, but no resume command', () => {
  const repo = shop();
  const session = claudeSkipsSoldOut(repo);
  const [before] = reasons(repo, 'cart.js:4');
  fs.rmSync(session.transcript);
  expect(before).toMatchObject({
    prompt: 'skip sold-out items',
    resume: `claude --resume ${session.id}`,
    resumeFolder: repo.root,
  });
  expect(reasons(repo, 'cart.js:4')).toEqual([{ ...before, resume: null, resumeFolder: null }]);
});

test.for(['Agent', 'Task'])(
  "for a subagent started by %s it shows the task and the user's prompt behind it",
  (tool) => {
    const repo = shop();
    const session = repo
      .claude('add tax to the shop')
      .subagent('Write the tax module', (agent) => agent.write('tax.js', TAX));
    session.prompt('thanks');
    const transcript = fs.readFileSync(session.transcript, 'utf8');
    fs.writeFileSync(session.transcript, transcript.replace('"name":"Agent"', `"name":"${tool}"`));
    expect(reasons(repo, 'tax.js:2')).toMatchObject([
      { session: session.id, prompt: 'add tax to the shop', task: 'Write the tax module' },
    ]);
  },
);

test('a range gives one reason for each run of lines, and agrees with blame', () => {
  const repo = shop();
  bothEdit(repo);
  expect(reasons(repo, 'cart.js:1-9')).toMatchObject(repo.json('cart.js').files[0].ranges);
  expect(reasons(repo, 'cart.js:4-5').map(({ start, end }) => [start, end])).toEqual([
    [4, 4],
    [5, 5],
  ]);
});

test("for a person's line it says why it is not Claude's", () => {
  const repo = shop();
  bothEdit(repo);
  const [anas, own] = [reasons(repo, 'cart.js:1')[0], reasons(repo, 'cart.js:9')[0]];
  expect(anas).toMatchObject({ summary: expect.stringContaining('Ana Ruiz'), prompt: null, resume: null });
  expect(own).toMatchObject({
    summary: expect.stringMatching(/you/i),
    grounds: expect.stringContaining('Claude'),
    prompt: null,
  });
  expect(anas.grounds).not.toBe(own.grounds);
});

test('for a mixed line it shows what Claude had written', () => {
  const repo = shop();
  repo.claude('add tax').write('tax.js', TAX);
  repo.replace('tax.js', 'DEFAULT_RATE', 'FALLBACK_RATE');
  expect(repo.text('why', 'tax.js:2')).toMatch(/Claude.*you.*FALLBACK_RATE.*\+.*DEFAULT_RATE/s);
});

test('for a guess it says that it is one, and what it rests on', () => {
  const repo = shop();
  repo.append('cart.js', lines(NOTE));
  repo.commit(`Explain\n\n${TRAILER}`);
  logCall(repo.world, 'Edit', { file_path: repo.path('cart.js') });
  repo.append('cart.js', lines('export default total;'));
  const guess = expect.stringMatching(/probably|likely|guess/);
  expect(reasons(repo, 'cart.js:8-9')).toMatchObject([
    { summary: guess, grounds: expect.stringMatching(/commit credits Claude/) },
    { summary: guess, grounds: expect.stringMatching(/time/) },
  ]);
  expect(repo.text('why', 'cart.js:9')).toContain('audit.log');
});

test('it explains a line of an earlier revision, and a file with a colon in its name', () => {
  const repo = shop();
  repo.claude('add tax').write('v1:2.js', TAX);
  repo.commit();
  repo.write('v1:2.js', lines(NOTE));
  expect(reasons(repo, '--rev', 'HEAD', 'v1:2.js:1')).toMatchObject([{ actor: 'claude', prompt: 'add tax' }]);
  expect(reasons(repo, 'v1:2.js:1')).toMatchObject([{ actor: 'human' }]);
});

test('it explains a line of an ignored file', () => {
  const repo = shop({ '.gitignore': lines('local.js') });
  repo.claude('add tax').write('local.js', TAX);
  expect(reasons(repo, 'local.js:2')).toMatchObject([{ start: 2, end: 2, actor: 'claude', prompt: 'add tax' }]);
});

test('where an edit recorded only a piece of a line, it shows the whole line before and after', () => {
  const repo = shop();
  repo.claude('count cents', { inputsOnly: true }).edit('cart.js', 'item.price', 'item.priceInWholeCents');
  expect(reasons(repo, 'cart.js:4')[0].hunks).toEqual([
    ['-    sum += item.price;', '+    sum += item.priceInWholeCents;'],
  ]);
});
