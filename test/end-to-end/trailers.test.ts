// When a commit's trailer stands, as a guess, for a file that no edit explains.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { TRAILER } from '../support/cart.mjs';
import { HookedSession } from '../support/hooks.mjs';
import { cachedResults } from '../support/store.mjs';
import { ANA, DAY, lines, World } from '../support/world.mjs';

const TOTAL = 'export const total = (items) => items.reduce(addPrice, 0);';
const REFUND = 'export const refund = (order) => ledger.credit(order.amount);';
const commitByClaude = (session) => session.bash(`git add -A && git commit -qm Work -m '${TRAILER}'`);

/** Claude has edited cart.js. */
function start() {
  const repo = new World().repository({ 'cart.js': lines('// Cart'), 'docs/notes.md': lines('# Notes') });
  return { repo, session: repo.claude().write('cart.js', lines('// Cart', TOTAL)) };
}

/** Who gets a file that appears with no record, in a commit with Claude's trailer. */
function ownerOfUnseen(repo, commit = () => repo.commit(`Work\n\n${TRAILER}`), file = 'refund.js') {
  repo.write(file, lines(REFUND));
  commit();
  return repo.owners(file)[0];
}

describe('it falls', () => {
  test('when a recorded session edited another path, whose history is not worked out for that', () => {
    const { repo } = start();
    expect(ownerOfUnseen(repo)).toBe('Dev');
    expect(cachedResults(repo.world, 'change')).toHaveLength(1);
  });

  test('when a recorded session made the commit, or amended it', () => {
    const repo = new World().repository({ 'cart.js': lines('// Cart') });
    expect(ownerOfUnseen(repo, () => commitByClaude(repo.claude()))).toBe('Dev');
    const amend = () => {
      repo.commit('By hand');
      repo.claude().bash(`git commit -q --amend -m Work -m '${TRAILER}'`);
    };
    expect(ownerOfUnseen(repo, amend, 'other.js')).toBe('Dev');
  });

  test("when the session's subagent is on record, even one that made no call", () => {
    const { repo, session } = start();
    session.subagent('Look around', (agent) => agent.read('cart.js')).subagent('Think', () => {});
    expect(ownerOfUnseen(repo)).toBe('Dev');
  });

  test('also after a rebase onto later commits', () => {
    const { repo } = start();
    repo.git('switch', '-qc', 'topic');
    ownerOfUnseen(repo);
    repo.git('switch', '-q', 'main');
    for (const author of [undefined, ANA]) {
      repo.append('docs/notes.md', lines('More.'));
      repo.commit('Notes', author);
    }
    repo.git('rebase', '-q', 'main', 'topic');
    expect(repo.owners('refund.js')).toEqual(['Dev']);
  });

  test('after an MCP tool that only reads', () => {
    const { repo, session } = start();
    session.result(session.call('mcp__tracker__get_issue', { id: 7 }), 'Refunds fail.');
    expect(ownerOfUnseen(repo)).toBe('Dev');
  });

  test.for([
    [true, 'Dev'],
    [false, 'unknown'],
  ])('after an MCP tool, only if the recorder compared around it: %s', ([isCompared, owner]) => {
    const repo = new World({ start: null }).repository({ 'cart.js': lines('// Cart') });
    const session = new HookedSession(repo).write('cart.js', lines('// Cart', TOTAL));
    const call = { tool_name: 'mcp__codegen__run', tool_input: {}, tool_use_id: 'toolu_gen' };
    if (isCompared) session.hook('PreToolUse', call);
    session.hook('PostToolUse', call);
    expect(ownerOfUnseen(repo, () => commitByClaude(session))).toBe(owner);
  });

  test('for a file that was committed again after the unknown program ran', () => {
    const { repo, session } = start();
    session.bash('./generate || true');
    repo.write('refund.js', '');
    repo.commit('First part');
    expect(ownerOfUnseen(repo, () => commitByClaude(session))).toBe('Dev');
  });
});

describe('it stands', () => {
  test("when the session's edit went into the author's previous commit", () => {
    const { repo } = start();
    repo.commit('Add a total');
    repo.append('docs/notes.md', lines('More.'));
    repo.commit('Notes', ANA);
    repo.append('cart.js', lines('// Changed elsewhere'));
    expect(ownerOfUnseen(repo)).toBe('claude?');
  });

  test("in a colleague's commit, whatever the user's sessions did", () => {
    const { repo } = start();
    expect(ownerOfUnseen(repo, () => repo.commit(`Work\n\n${TRAILER}`, ANA))).toBe('claude?');
  });

  test("when a subagent's transcript is absent", () => {
    const { repo, session } = start();
    session.subagent('Add refunds', (agent) => agent.read('cart.js'));
    fs.rmSync(session.transcript.replace(/\.jsonl$/, ''), { recursive: true });
    expect(ownerOfUnseen(repo)).toBe('claude?');
  });

  test('after an unknown program or an MCP tool ran', () => {
    const first = start();
    first.session.bash('./generate || true');
    expect(ownerOfUnseen(first.repo)).toBe('claude?');
    const { repo, session } = start();
    session.result(session.call('mcp__codegen__run', { target: 'all' }), 'Done.');
    expect(ownerOfUnseen(repo)).toBe('claude?');
  });

  test("only within a call's reach", () => {
    const { repo, session } = start();
    session.bash('for page in a b; do date > "docs/$(echo $page).md"; done; cat cart.js');
    expect(ownerOfUnseen(repo)).toBe('Dev');
    expect(repo.owners('docs/a.md')).toEqual(['claude?']);
  });

  test("for another tool, when only Claude's part is on record", () => {
    const { repo } = start();
    const message = `Work\n\n${TRAILER}\nCo-authored-by: Cursor <cursoragent@cursor.com>`;
    expect(ownerOfUnseen(repo, () => repo.commit(message))).toBe('bot');
  });

  test('when the only commit command ran in another repository', () => {
    const { world } = start().repo;
    const [repo, other] = [world.repository({ 'a.js': '' }, 'blog'), world.repository({ 'b.js': '' }, 'wiki')];
    const session = other.claude();
    const call = session.call('Bash', { command: 'npm test && git commit -am Work' });
    repo.write('refund.js', lines(REFUND));
    repo.commit(`Work\n\n${TRAILER}`);
    session.result(call, '');
    expect(repo.owners('refund.js')).toEqual(['claude?']);
  });
});

test("Claude's marks count anywhere in the message, and talk about them does not", () => {
  const repo = new World().repository({ 'notes.txt': '' });
  const messages = [
    ['Work\n\nCo-Authored-By: Claude Fable 5.1 <noreply@anthropic.com>\n\nCloses #12', 'claude Claude Fable 5.1'],
    ['Work\nCo-Authored-By: Claude <noreply@anthropic.com>', 'claude null'],
    [
      'Squashed commit of the following:\n\n    Work\n\n    Co-Authored-By: Claude <noreply@anthropic.com>',
      'claude null',
    ],
    ['Work\\n\\nCo-Authored-By: Claude <noreply@anthropic.com>', 'claude null'],
    ['Work\n\n🤖 Generated with [Claude Code](https://claude.com/claude-code)', 'claude null'],
    ['Work\n\nClaude-Session: https://claude.ai/code/session_01', 'claude null'],
    ['Work\n\nGenerated with Claude Code\n\nCo-authored-by: Jo Park <jo@anthropic.com>', 'claude null'],
    ['Stop adding "Generated with Claude Code" and Co-Authored-By: Claude to commits', 'human null'],
    ['Work\n\nCo-authored-by: Claude Martin <claude@example.com>', 'human null'],
  ];
  for (const [index, [message]] of messages.entries()) {
    repo.append('notes.txt', lines(`note ${index}`));
    repo.commit(message);
  }
  expect(repo.verdicts('notes.txt').map(({ actor, model }) => `${actor} ${model}`)).toEqual(
    messages.map((row) => row[1]),
  );
});

test("at a shallow clone's boundary a trailer claims nothing, and recorded edits still count", () => {
  const { repo } = start();
  repo.commit(`Work\n\n${TRAILER}`);
  const thin = repo.world.clone(repo, 'thin', '--depth=1');
  expect(thin.verdicts('docs/notes.md')).toMatchObject([{ actor: 'human', covered: false }]);
  expect(thin.owners('cart.js')).toEqual(['Dev', 'claude']);
});

test("a person's line is covered only from the time that there is a record of their agents", () => {
  const repo = new World().repository({ 'cart.js': lines('// Before any transcript') });
  repo.world.tick(DAY);
  repo.claude().write('cart.js', repo.read('cart.js') + lines(TOTAL));
  repo.append('cart.js', lines('// By hand'));
  repo.commit();
  repo.append('cart.js', lines('// By a colleague'));
  repo.commit('More', ANA);
  expect(repo.verdicts('cart.js').map(({ actor, confidence, covered }) => `${actor} ${confidence} ${covered}`)).toEqual(
    ['human likely false', 'claude certain true', 'human likely true', 'human likely false'],
  );
});

test('in a squash, a trailer speaks only for the commit that it stands under', () => {
  const repo = new World().repository({ 'notes.txt': '' });
  const header = (digit) => `commit ${digit.repeat(40)}\nAuthor: Dev <dev@example.com>`;
  const footer = ['---------', TRAILER];
  const messages = [
    ['unknown', 'Checkout (#7)', '* Count items', '* Add tax', TRAILER],
    ['unknown', 'Checkout (#7)', '* Add tax', TRAILER, '* Count items', ...footer],
    ['unknown', 'Checkout (#7)', 'Closes #3.', '* Add tax', '* Count items', ...footer],
    [
      'unknown',
      'Squashed commit of the following:',
      header('a'),
      '    Add tax',
      `    ${TRAILER}`,
      header('b'),
      '    Count',
    ],
    ['unknown', 'Add tax', TRAILER, 'fix: count items'],
    [
      'claude',
      'Checkout (#7)',
      '* Add tax',
      '* rates\n* rounding',
      TRAILER,
      '* Count',
      'Generated with Claude Code',
      ...footer,
    ],
    ['claude', 'Add tax', TRAILER, 'Count items', TRAILER],
    ['claude', 'Add tax (#7)', '* rates\n* rounding', TRAILER],
    ['claude', 'Add tax', 'It covers:', '* rates', '* rounding', TRAILER],
    ['claude', 'Add tax', TRAILER, '(cherry picked from commit 9f86d08)', 'Signed-off-by: Dev <dev@example.com>'],
  ];
  for (const [index, [, ...paragraphs]] of messages.entries()) {
    repo.append('notes.txt', lines(`note ${index}`));
    repo.commit(paragraphs.join('\n\n'));
  }
  expect(repo.verdicts('notes.txt').map(({ actor }) => actor)).toEqual(messages.map(([actor]) => actor));
  expect(repo.json('why', 'notes.txt:1').files[0].ranges[0].grounds).toContain('a squash of 2 commits');
});

test.for([
  ['sh ../publish.sh --out cart.js', 'unknown'],
  ['../publish.sh --out=cart.js || true', 'unknown'],
  ['node cart.js || true', 'Dev'],
  ['wc cart.js; sh ../publish.sh', 'Dev'],
])("after `%s`, a line that no edit explains beside Claude's is %s", ([command, owner]) => {
  const { repo, session } = start();
  repo.write('../publish.sh', 'true\n');
  session.bash(command);
  repo.append('cart.js', lines(REFUND));
  commitByClaude(session);
  expect(repo.owners('cart.js')).toEqual(['Dev', 'claude', owner]);
});
