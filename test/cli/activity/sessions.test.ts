import { beforeAll, describe, expect, test } from 'vitest';
import { logCall } from '../../support/audit-log.mjs';
import { helper, Team } from '../../support/team.mjs';
import { HOUR, lines, MINUTE, World } from '../../support/world.mjs';

const FILES = {
  'CLAUDE.md': 'Be brief.\n',
  'api/CLAUDE.md': 'Use REST.\n',
  '.claude/rules/style.md': 'Tabs.\n',
  'src/cart.js': 'export const cart = [];\n',
  'src/index.js': 'import "./cart.js";\n',
};
const TAX = ['export const STANDARD_RATE = 0.2;', 'export const taxOn = (cents) => cents * STANDARD_RATE;'];

function load(session, file) {
  const timestamp = new Date(session.checkout.world.tick(0)).toISOString();
  const attachment = { type: 'instructions', files: [{ path: session.checkout.path(file) }] };
  return session.record({ type: 'attachment', attachment, timestamp, sessionId: session.id });
}

describe('a session with a transcript', () => {
  let repo, session, story;

  beforeAll(() => {
    const world = new World();
    repo = world.repository(FILES);
    session = load(repo.claude('Add tax to cart.js, like lib/index.js does', { id: 'aaaa1111-0' }), 'CLAUDE.md');
    session
      .read('src/index.js')
      .read('src/cart.js')
      .read('src/cart.js')
      .write('src/tax.js', lines(...TAX));
    repo.commit('Add tax');
    repo.replace('src/tax.js', TAX[0], 'import { STANDARD_RATE } from "rates";');
    repo.commit('Look the rate up');
    session.prompt('Test it').subagent('Write the test', (agent) => {
      world.tick(5 * MINUTE);
      agent.write('test/tax.js', lines('assert.equal(taxOn(100), 20, "the standard rate applies");'));
    });
    const call = session.call('Bash', { command: 'npm test' });
    world.tick(MINUTE);
    session.result(call, 'ok', {}).denied('Write', { file_path: 'README.md', content: 'x' }).title('Tax');
    repo.write('docs/CLAUDE.md', 'Written after the session.\n');
    repo.claude('Just look', { id: 'aaaa2222-0' }).read('src/cart.js');
    story = repo.json('sessions', 'aaaa1');
  });

  test('is listed with its title, branch and files, the latest first', () => {
    expect(repo.json('sessions')).toMatchObject({
      schema: 1,
      sessions: [
        { title: 'Just look', written: [] },
        { title: 'Tax', branch: 'main', prompts: 2, written: [{ name: 'src/tax.js' }, { name: 'test/tax.js' }] },
      ],
      coverage: { sessions: 2, sources: ['transcript'] },
    });
    expect(repo.text('sessions')).toContain('wrote 2 files: src/tax.js, test/tax.js');
  });

  test('has its reads in order, marking those that the prompt did not name', () => {
    expect(story.turns[0]).toMatchObject({
      permissionModes: ['acceptEdits'],
      instructions: [{ name: 'CLAUDE.md' }],
      reads: [
        { name: 'src/index.js', named: false, times: 1 },
        { name: 'src/cart.js', named: true, times: 2 },
      ],
    });
  });

  test("has a turn's time split between the model, commands and subagents", () => {
    const { milliseconds, subagents, writes } = story.turns[1];
    expect(milliseconds).toEqual({ model: 3000, commands: MINUTE, tools: 0, subagents: 6 * MINUTE + 1000 });
    expect(subagents).toMatchObject([{ type: 'general-purpose', task: 'Write the test' }]);
    expect(writes).toMatchObject([
      { name: 'test/tax.js', outcome: 'ok', subagent: { id: subagents[0].id } },
      { name: 'README.md', outcome: 'denied', subagent: null },
    ]);
  });

  test('names the instruction files that were there and never entered', () => {
    expect(story.instructions).toEqual({
      entered: ['CLAUDE.md'],
      neverEntered: ['.claude/rules/style.md', 'api/CLAUDE.md'],
      unknown: [],
    });
  });

  test('does not claim that of files whose loading its client did not record', () => {
    expect(repo.json('sessions', 'last').instructions).toMatchObject({
      neverEntered: ['api/CLAUDE.md', 'docs/CLAUDE.md'],
      unknown: ['.claude/rules/style.md', 'CLAUDE.md'],
    });
  });

  test('reads as a story that ends with what became of its lines', () => {
    const text = repo.text('sessions', session.id);
    expect(text).toContain('Read    src/index.js, src/cart.js (in the prompt) (2 times)');
    expect(text).toMatch(/Turn 1.*Wrote.*Kept in \w{7} Add tax\n.*Turn 2/s);
    expect(story.turns.map(({ commits }) => commits.length)).toEqual([1, 0]);
    expect(text).toMatch(/subagent +█+[░·]+ +6 min {2}Write the test/);
    expect(text).toMatch(/1 line uncommitted\. 2 committed: 1 still there, 1 since replaced\.\n$/);
  });

  test('is not guessed at from a start that two ids share', () => {
    expect(repo.ask('sessions', 'aaaa')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('2 sessions start with'),
    });
  });
});

test("a teammate's session is told from what they shared, wherever an id is taken", () => {
  const team = new Team();
  const { id } = team.ana.claude('add a discount').write('discount.js', helper('discount'));
  const commit = team.ana.commit('Discount');
  team.ana.git('push', '-q');
  team.ana.text('push', '--with-prompts');
  const [dev, start] = [team.reader(), id.slice(0, 8)];
  expect(dev.text('sessions', start)).toMatch(/shared by Ana Ruiz.*add a discount.*Wrote +discount\.js.*Discount/s);
  expect(dev.json('sessions', start)).toMatchObject({
    session: { id },
    sharedBy: { name: 'Ana Ruiz' },
    turns: [{ commits: [{ id: commit }] }],
  });
  expect(dev.json('report', 'HEAD', '--session', start).files).toMatchObject([{ path: 'discount.js' }]);
  expect(dev.text('--session', start, 'cart.js')).toContain('has no lines there');
  expect(dev.ask('sessions', 'nope').stderr).toContain("no session starts with 'nope'");
});

test('a turn shows the message that it closed with, and keeps the rows of its list', () => {
  const repo = new World().repository(FILES);
  repo
    .claude('fix the flaky test')
    .write('src/tax.js', lines(...TAX))
    .tell('It had two causes:\n- rounding\n- order');
  expect(repo.text('sessions', 'last')).toMatch(/Replied It had two causes:\n +- rounding\n +- order\n/);
  expect(repo.json('sessions', 'last').turns[0].summary).toContain('two causes');
});

test('a log alone gives inferred sessions, and says what it cannot know', () => {
  const world = new World();
  const repo = world.repository(FILES);
  logCall(world, 'Read', { file_path: repo.path('src/index.js') });
  world.tick(2 * HOUR);
  logCall(world, 'Read', { file_path: repo.path('src/cart.js') });
  logCall(world);
  const { sessions } = repo.json('sessions');
  expect(sessions).toMatchObject(Array(2).fill({ inferred: true, prompts: null, title: null }));
  expect(repo.json('sessions', sessions[0].id.slice(0, 8)).turns).toMatchObject([
    { prompt: null, commands: null, milliseconds: null, reads: [{ named: null }], subagents: [{ probable: true }] },
  ]);
  expect(repo.text('sessions', 'last')).toMatch(
    /inferred from the log's pauses.*Prompt not known.*a subagent probably started/s,
  );
});

test("sessions in a log that git tracks may be a colleague's", () => {
  const repo = new World().repository(FILES);
  repo.write('.claude/audit.log', lines('[2026-03-04 10:11:12] Modified: .env'));
  repo.commit('Keep the log');
  expect(repo.text('sessions')).toContain("Git tracks .claude/audit.log, so the sessions there may be a colleague's");
  expect(repo.json('surprises').surprises).toEqual([]);
});

test('a filter on sessions beside an id gets a warning, and the whole session', () => {
  const repo = new World().repository(FILES);
  repo.claude().read('src/cart.js');
  expect(repo.ask('sessions', 'last', '--since', 'yesterday')).toMatchObject({
    status: 0,
    stdout: repo.text('sessions', 'last'),
    stderr: expect.stringMatching(/do not go with an id/),
  });
});

test('what lasted of a session follows a change to .mailmap that is not committed', () => {
  const repo = new World().repository({ 'a.js': lines('let n = 0;') });
  repo.claude().edit('a.js', '0', '1');
  repo.commit('Count from one', { name: 'D. Old', email: 'old@example.com' });
  const survival = () => JSON.stringify(repo.json('sessions', 'last')).match(/"stillThere":\d+/)?.[0];
  expect(survival()).toBe('"stillThere":0');
  repo.write('.mailmap', lines('Dev <dev@example.com> <old@example.com>'));
  expect(survival()).toBe('"stillThere":1');
});
