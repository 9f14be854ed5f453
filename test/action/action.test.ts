import fs from 'node:fs';
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { logCall } from '../support/audit-log.mjs';
import { commitWithCheckpoint } from '../support/entire.mjs';
import { onWindows } from '../support/platform.mjs';
import { helper, ship, Team } from '../support/team.mjs';
import { lines } from '../support/world.mjs';
import { GitHub, JOB_USER, TOKEN } from './github.mjs';

const MARKER = '<!-- cc-blame -->';
const EVE = { login: 'eve', type: 'User' };
let team, github, checkout, pullRequest;

/** Ana's Claude has rewritten one of Mo's lines and added a function, and she has added a line and shared prompts. */
beforeAll(() => {
  team = new Team();
  const { ana } = team;
  const base = ana.git('rev-parse', 'HEAD');
  ana.git('switch', '-qc', 'topic');
  ana
    .claude('Charge tax for Initech')
    .edit('cart.js', '  return sum;\n}\n', `  return withTax(sum);\n}\n${helper('tax')}`);
  ana.append('cart.js', lines('// Prices are in cents.'));
  pullRequest = { base, head: ship(ana, '--with-prompts') };
  checkout = team.join();
});

beforeEach(async () => {
  github = await new GitHub().start();
  return () => void github.server.close();
});

const run = (options = {}, place = checkout) => github.runAction(place, { ...pullRequest, ...options });
const writes = () => github.requests.filter((request) => !request.startsWith('GET'));

/** Starts a branch of Ana's from main. */
function branch(name) {
  team.ana.git('switch', '-qc', name, 'main');
  return team.ana;
}

test('a first run writes the summary, a comment, the outputs and an annotation, and leaves the checkout alone', async () => {
  const refs = checkout.git('for-each-ref');
  const { status, log, summary, outputs, annotations } = await run();
  expect(status, log).toBe(0);
  expect(summary).toContain('Claude touched 1 of 1 file');
  expect(summary).toContain(`https://github.example/acme/shop/blob/${pullRequest.head}/cart.js`);
  expect(summary).not.toMatch(/Initech|cc-blame push/);
  expect(github.comments).toMatchObject([{ user: JOB_USER, body: `${MARKER}\n${summary.trimEnd()}` }]);
  expect(annotations).toEqual([
    '::notice title=Read first,file=cart.js,line=4,endLine=4::Claude rewrote 1 line by Mo Tan',
  ]);
  const { totals, ...figures } = outputs;
  expect(figures).toEqual({
    files: '1',
    'claude-files': '1',
    'new-lines': '9',
    'claude-lines': '8',
    'guessed-lines': '0',
    'read-first': '1',
  });
  expect(JSON.parse(totals)).toEqual(team.reader().json('report', 'main..origin/topic').totals);
  const declared = /^outputs:(.*)^runs:/ms.exec(fs.readFileSync(new URL('../../action.yml', import.meta.url), 'utf8'));
  expect(declared[1].match(/(?<=^ {2})[\w-]+/gm)).toEqual(Object.keys(outputs));
  expect(checkout.git('for-each-ref')).toBe(refs);
  expect(fs.existsSync(checkout.world.storeFolder)).toBe(false);
});

test.each([JOB_USER, { login: 'mo', type: 'User' }])('$login updates its own comment, on any page', async (user) => {
  github.user = user;
  github.addComment(EVE, `${MARKER}\nMine now`);
  github.addComment(user, `Another step quotes it: ${MARKER}`);
  while (github.comments.length < 230) github.addComment(EVE, 'Any news?');
  const own = github.addComment(user, `${MARKER}\nAn earlier report`);
  const { status, log } = await run({ inputs: { 'with-prompts': 'true' } });
  expect(status, log).toBe(0);
  expect(writes()).toEqual([`PATCH /repos/acme/shop/issues/comments/${own.id}`]);
  expect(own.body).toContain('Charge tax for Initech');
});

test("a fork's evidence is read, and its read-only token does not fail the job", async () => {
  const fork = team.remote.world.folder('fork.git');
  fork.git('init', '-q', '--bare');
  const ana = branch('forked');
  ana.claude().write('fees.js', helper('fee'));
  const head = ana.commit();
  ana.git('push', '-q', 'origin', 'HEAD:refs/pull/7/head');
  ana.git('remote', 'add', 'fork', fork.root);
  ana.git('push', '-q', 'fork', 'HEAD');
  ana.text('push', 'fork');
  github.isReadOnly = true;
  const { status, log, outputs, annotations } = await run({ head, fork: fork.root });
  expect([status, outputs['claude-lines'], annotations, github.comments], log).toEqual([0, '7', [], []]);
  expect(log).toContain('The token may not comment');

  const gone = await run({ head, fork: `${fork.root}-deleted` });
  expect(gone.status).toBe(0);
  expect(gone.summary).toContain('The evidence in the fork could not be fetched');
});

test('a shallow checkout gets the whole answer, and stays shallow', async () => {
  const thin = checkout.world.clone(team.remote, 'thin', '--depth=1', '--branch=topic');
  const { log, outputs, summary } = await run({ inputs: { comment: 'false' } }, thin);
  expect(outputs['claude-lines'], log).toBe('8');
  expect(summary).toContain('Mo Tan');
  expect(github.requests).toEqual([]);
  expect(thin.git('rev-list', '--count', '--all')).toBe('1');
});

test("with no evidence it says so, and takes none from the runner's logs or the pull request's files", async () => {
  const runner = team.join();
  runner.git('switch', '-qc', 'unshared');
  runner.claude().write('notes.js', helper('note'));
  logCall(runner.world, 'Write', { file_path: 'notes.js' });
  runner.write('.claude/audit.log', runner.read(`${runner.world.claudeFolder}/audit.log`));
  const head = runner.commit();
  runner.git('push', '-q', 'origin', 'HEAD');
  expect(runner.owners('notes.js')).toContain('claude');
  const { status, log, summary, outputs } = await run({ head, inputs: { 'fail-on': '**' } }, runner);
  expect([status, outputs['claude-lines'], outputs['guessed-lines']], log).toEqual([0, '0', '0']);
  expect(summary).toContain('`cc-blame push` shares evidence');
});

test.each([
  [403, { message: 'API rate limit exceeded for installation' }, { 'x-ratelimit-remaining': '0' }],
  [502, { message: 'Server Error\n::error::injected' }],
])('the status %d from the API is a warning', async (...failure) => {
  github.failure = failure;
  const { status, summary, annotations } = await run();
  expect([status, annotations.slice(1)]).toEqual([
    0,
    [expect.stringMatching(/^::warning::The comment was not written/)],
  ]);
  expect(summary).toContain('Claude touched');
});

test('fail-on fails the job once the report is out', async () => {
  const { status, annotations } = await run({ inputs: { 'fail-on': 'src/auth/**\n\n*.js' } });
  expect([status, annotations.at(-1)]).toEqual([1, '::error::Claude touched cart.js, which --fail-on forbids']);
  expect(github.comments).toHaveLength(1);
});

test.skipIf(onWindows)("a pull request's paths stay text, and nothing of it is run", async () => {
  const path = '.github/workflows/a,b: 100%\n::error::@team `x`.yml';
  const ana = branch('odd');
  ana.claude().write(path, lines('name: Deploy the shop every night'));
  ana.write('.gitattributes', lines('* diff=mark', '*.js filter=mark', 'made.js linguist-generated'));
  ana.write('made.js', lines('made();'));
  const head = ship(ana);
  const runner = team.join();
  runner.git('switch', '-q', 'odd');
  const mark = `touch ${runner.world.home}/ran; cat`;
  for (const key of ['filter.mark.clean', 'filter.mark.smudge', 'diff.mark.textconv', 'core.fsmonitor'])
    runner.git('config', key, mark);
  runner.write('.git/hooks/reference-transaction', `#!/bin/sh\n${mark}\n`);
  fs.chmodSync(runner.path('.git/hooks/reference-transaction'), 0o755);

  const { status, log, annotations, summary, outputs } = await run({ head }, runner);
  expect(status, log).toBe(0);
  expect(annotations).toEqual([
    expect.stringContaining('file=.github/workflows/a%2Cb%3A 100%25%0A%3A%3Aerror%3A%3A@team `x`.yml,line=1,'),
  ]);
  expect(summary.replace(/``.*?``|\]\(https:.*?\)/g, '')).not.toContain('@team');
  expect(JSON.parse(outputs.totals).generated.lines.human).toBe(1);
  expect(fs.existsSync(`${runner.world.home}/ran`)).toBe(false);
});

test("it fetches with the checkout's credentials or else its token, and a failed fetch is explained", async () => {
  const runner = team.join();
  runner.git('remote', 'set-url', 'origin', `${github.url}/acme/shop`);
  const options = { env: { GITHUB_SERVER_URL: github.url } };
  github.failure = [404, {}];
  const { status, summary } = await run(options, runner);
  expect([status, summary]).toEqual([1, expect.stringContaining('could not fetch from')]);
  runner.git('config', `http.${github.url}/.extraheader`, 'AUTHORIZATION: basic kept');
  await run(options, runner);
  expect(github.credentials).toEqual([[`basic ${btoa(`x-access-token:${TOKEN}`)}`], ['basic kept']]);
});

test('a run that is not for a pull request passes, and says why it has no report', async () => {
  expect(await run({ head: null })).toMatchObject({ status: 0, summary: expect.stringContaining('not for a pull') });
});

test.each(['branch', 'refs'])("Entire's checkpoints are fetched from their %s", async (layout) => {
  const ana = branch(`entire-${layout}`);
  commitWithCheckpoint(ana, ana.claude().write('ship.js', helper('shipping')), { layout });
  ana.git('push', '-q', 'origin', 'HEAD', 'refs/heads/entire/*:refs/heads/entire/*', 'refs/entire/*:refs/entire/*');
  const { status, log, outputs } = await run({ head: ana.git('rev-parse', 'HEAD') });
  expect(status, log).toBe(0);
  expect(outputs['claude-lines']).toBe('7');
});
