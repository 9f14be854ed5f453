// Plants made-up secrets, and looks for them in the output of every command, format and server.
import { createRequire } from 'node:module';
import { beforeAll, expect, test } from 'vitest';
import { bin } from '../../package.json';
import { COMMANDS } from '../../src/cli/command-names.ts';
import * as protocol from '../../src/lsp/protocol.ts';
import { GitHub } from '../action/github.mjs';
import { editorIn } from '../lsp/editor.mjs';
import { connect } from '../mcp/client.mjs';
import { runInProcess } from '../support/in-process.mjs';
import { Session } from '../support/session.mjs';
import { Team } from '../support/team.mjs';
import { lines } from '../support/world.mjs';

/** A token that its prefix gives away, and a word that only its shape does. */
const token = (tag) => `ghp_${tag}${'Zq7Xv2Kp9'.repeat(4)}`;
const word = (tag) => `${tag}q8Lt3Xe6Rb9Kd2Wn5Yc7Ma`;

/** Nobody sees these, since they are redacted before they are stored. */
const RECORDED = { prompt: token('Pr'), reply: word('Rp'), command: word('Cm'), recordedBranch: token('Rb') };
/** The user's own code and history. Only the user sees these. */
const IN_GIT = {
  subject: token('Su'),
  subjectWord: word('Sw'),
  body: word('Bo'),
  trailer: token('Tr'),
  branch: word('Br'),
  path: token('Pa'),
  code: token('Co'),
  oldVersion: token('Ol'),
  privateKey: 'Ky3MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSj',
  env: 'correct-horse-battery',
  oldEnv: 'former-horse-staple',
  untracked: 'salary-talk',
};
/** These are no secrets, but not everyone may see them. */
const SAID = { words: 'Initech', remark: 'Globex', title: 'Umbrella', task: 'Hooli', commandWords: 'Vandelay' };
const OTHER_PROJECT = { otherPrompt: 'Soylent' };

/** The user sees the recorded name of a branch as git has it. */
const { recordedBranch, ...HIDDEN_FROM_USER } = RECORDED;
const SECRETS = { ...RECORDED, ...IN_GIT };
const FORBIDDEN = {
  user: HIDDEN_FROM_USER,
  'user without prompts': { ...HIDDEN_FROM_USER, ...SAID, ...OTHER_PROJECT },
  page: SECRETS,
  model: { ...SECRETS, ...OTHER_PROJECT },
  'others with prompts': { ...SECRETS, ...OTHER_PROJECT },
  others: { ...SECRETS, ...SAID, ...OTHER_PROJECT },
};

const EXPECTED = {
  user: [...Object.values(SAID), IN_GIT.subject, IN_GIT.path, IN_GIT.code, IN_GIT.oldVersion, IN_GIT.env],
  'user without prompts': [IN_GIT.subject],
  page: [...Object.values(SAID), "connect('[redacted]');"],
  'others with prompts': [SAID.words],
  others: ['Charge tax on the sum with [redacted]', '[redacted].js'],
};

const RANGE = `main..topic/${IN_GIT.branch}`;
const withJson = (...calls) => calls.flatMap((call) => [call, `${call} --json`]);

/** Each call with its reader. `blame` stands for the program without a command. */
const CALLS = {
  user: [
    ...withJson('blame .', 'report', `report ${RANGE} --by session`, 'why cart.js:1-9', 'history . --grep e'),
    ...withJson('log', 'sessions', 'sessions last', 'compare --around HEAD', 'surprises', 'doctor', 'archive', 'pull'),
    'why cart.js:1-9 --full',
    'blame cart.js --summary',
    'blame cart.js --line-porcelain',
    `report ${RANGE} --patch --format text`,
    `report ${RANGE} --format json`,
    'report --hook',
    'report --trailers',
    'sessions last --patch',
    'init --dry-run',
    'uninstall --dry-run',
    'forget --repo --dry-run',
  ],
  'user without prompts': [
    'blame cart.js --no-prompts',
    'why cart.js:1-9 --no-prompts',
    'why cart.js:1-9 --no-prompts --json',
    `report ${RANGE} --patch --no-prompts`,
  ],
  page: ['blame --html -', 'blame --html - --rev HEAD~ .env settings.js'],
  'others with prompts': [
    `report ${RANGE} --format markdown --with-prompts`,
    'report --by session --format markdown --with-prompts',
  ],
  others: [
    'blame --html - --no-prompts',
    `report ${RANGE} --format markdown`,
    'report --worktree --format markdown',
    'report --by session --format markdown',
    `export ${RANGE} --json`,
    'push --dry-run --json',
  ],
};

/** These options choose what is asked about or done, and leave the format and the reader as they are. */
const NOT_FORMATS = `--version --help --audit-log --session --contents -L -w -M -C --ignore-rev --ignore-revs-file --rev
  --staged --since --until --fail-on --any-agent --all --path --grep --kind --limit --follow --new --no-mark --project
  --share --yes --before --quiet --prepare --retract --turn --conflicts`.split(/\s+/);
/** The tests below run these, or they print nothing of the evidence. */
const SWEPT_APART = ['push --with-prompts', 'push --hook', 'pull --hook'];

let team;
let repo;

beforeAll(() => {
  team = new Team();
  repo = team.ana;
  const other = repo.world.repository({ 'pay.js': lines('pay();') }, 'payroll');
  const key = ['-----BEGIN PRIVATE KEY-----', IN_GIT.privateKey, '-----END PRIVATE KEY-----'];
  repo.git('switch', '-qc', `topic/${IN_GIT.branch}`);
  repo.write('.env', lines(`SMTP_LOGIN=${IN_GIT.oldEnv}`));
  repo.write('settings.js', lines(`connect('${IN_GIT.oldVersion}');`, ...key));
  repo.commit(`Connect\n\nCo-Authored-By: Claude ${IN_GIT.trailer} <noreply@anthropic.com>`);

  const session = repo.claude(`raise the salaries at ${OTHER_PROJECT.otherPrompt}`).title(SAID.title);
  session.record = function (line) {
    return Session.prototype.record.call(this, { ...line, gitBranch: recordedBranch });
  };
  session.edit(other.path('pay.js'), 'pay()', 'payMore()').tell(`${OTHER_PROJECT.otherPrompt} pays more. Go on?`);
  session.prompt(`charge tax for ${SAID.words}, with ${RECORDED.prompt}`);
  session.tell(`${SAID.remark} gave the login ${RECORDED.reply} for the tax on the sum.`);
  session.edit('cart.js', '  return sum;', '  return sum + taxOnTheSum(sum);');
  session.bash(`echo 'export const rateOfTax = lookUpRate();' >> cart.js # ${SAID.commandWords} ${RECORDED.command}`);
  session.subagent(`write for ${SAID.task}`, (agent) =>
    agent.write(`${IN_GIT.path}.js`, lines('export const a = b();')),
  );
  session.write('.env', lines(`SMTP_LOGIN=${IN_GIT.env}`));
  repo.write('settings.js', lines(`connect('${IN_GIT.code}');`));
  // A purpose and an excerpt are cut short, and the start of a token must not survive that.
  const subject = `Charge tax on the sum with ${IN_GIT.subjectWord}, ${'and so on, '.repeat(9)}${IN_GIT.subject}`;
  repo.commit(`${subject}\n\nThe tax on the sum needs ${IN_GIT.body}.`);
  repo.git('push', '-qu', 'origin', 'HEAD');
  repo.write('notes.txt', lines(IN_GIT.untracked));
  session.prompt(`round for ${SAID.words}`).edit('cart.js', 'let sum = 0;', 'let sum = roundedStart();');
  repo.git('add', 'cart.js');
});

/** The names of what the reader must not see and the output holds, if only the start of it. */
function leaksIn(output, reader) {
  return Object.entries(FORBIDDEN[reader]).flatMap(([name, text]) => (output.includes(text.slice(0, 10)) ? name : []));
}

function argumentsOf(call) {
  return call.split(' ').slice(call.startsWith('blame') ? 1 : 0);
}

test('the sweep has a call for every command, option and format of the program', () => {
  const calls = [...Object.values(CALLS).flat(), ...SWEPT_APART];
  const missing = ['blame', ...Object.keys(COMMANDS)].flatMap((command) => {
    const help = repo.text(...argumentsOf(`${command} --help`));
    const options = [...help.matchAll(/^ {2}(?:-\w, )?(-[\w-]+)/gm)].map(([, option]) => option);
    const formats = /--format .*?\(choices:([^)]*)\)/s.exec(help)?.[1].match(/\w+/g) ?? [];
    const used = calls.filter((call) => call.split(' ')[0] === command).flatMap((call) => call.split(' '));
    const unused = [command, ...options, ...formats].filter((name) => ![...used, ...NOT_FORMATS].includes(name));
    return unused.map((name) => `${command}: ${name}`);
  });
  expect(missing, 'Add each to CALLS under its reader, or to NOT_FORMATS').toEqual([]);
  expect(new Set(Object.values(bin).map((file) => file.slice('bin/'.length)))).toEqual(
    new Set(['cc-blame.js', 'cc-blame-lsp.js', 'cc-blame-mcp.js']),
  );
});

test.each(Object.keys(CALLS))('no call shows what its reader may not see: %s', (reader) => {
  const outputs = CALLS[reader].map((call) => {
    const { status, stdout, stderr } = runInProcess(argumentsOf(call), repo.root, repo.world.env);
    // Status 1 is a finding, as `doctor` gives it here.
    expect(status, `${call}: ${stderr}`).toBeLessThan(2);
    expect(leaksIn(stdout + stderr, reader), call).toEqual([]);
    return stdout;
  });
  // What the reader may see is there, so the sweep does not pass for want of output.
  for (const text of EXPECTED[reader]) expect(outputs.join()).toContain(text);
});

test('what push publishes holds no secret, and prompts only on request', () => {
  repo.text('push');
  expect(team.published()).toContain('cart.js');
  expect(leaksIn(team.published(), 'others')).toEqual([]);
  repo.text('push', '--with-prompts');
  expect(team.published()).toContain(SAID.words);
  expect(leaksIn(team.published(), 'others with prompts')).toEqual([]);

  const teammate = team.reader();
  const markdown = ['report', `main..origin/topic/${IN_GIT.branch}`, '--format', 'markdown'];
  expect(leaksIn(teammate.text(...markdown), 'others')).toEqual([]);
  expect(teammate.text(...markdown, '--with-prompts')).toContain(SAID.words);
});

test('the action shows no secret, and published prompts only on request', async () => {
  repo.text('push', '--with-prompts');
  const ends = { base: repo.git('rev-parse', 'main'), head: repo.git('rev-parse', 'HEAD') };
  for (const reader of ['others', 'others with prompts']) {
    const github = await new GitHub().start();
    const inputs = { 'with-prompts': String(reader !== 'others'), 'fail-on': '**' };
    // Ana's own machine is the runner, so her store and her logs are within its reach.
    const output = JSON.stringify([await github.runAction(repo, { ...ends, inputs }), github.comments]);
    github.server.close();
    expect(leaksIn(output, reader), reader).toEqual([]);
    expect(output).toContain(EXPECTED[reader][0]);
  }
});

test.each(['user', 'user without prompts'])('the library shows no more than the command: %s', async (reader) => {
  const library = createRequire(import.meta.url)('cc-blame');
  const warnings = [];
  const onWarning = (warning) => warnings.push(warning);
  const options = { cwd: repo.root, env: repo.world.env, prompts: reader === 'user', onWarning };
  const calls = {
    blame: () => library.blame('.', options),
    why: () => library.why('cart.js:1-9', options),
    report: () =>
      Promise.all([{}, { by: 'session' }].map((more) => library.report({ ...options, range: RANGE, ...more }))),
  };
  expect(Object.keys(library).sort()).toEqual(Object.keys(calls).sort());
  const output = JSON.stringify([await Promise.all(Object.values(calls).map((call) => call())), warnings]);
  expect(leaksIn(output, reader)).toEqual([]);
  expect(output).toContain(EXPECTED[reader][0]);
});

test('no tool of the MCP server shows what a model may not see', async () => {
  const { request, call } = await connect(repo);
  const { tools } = await request('tools/list');
  const paths = ['cart.js', 'settings.js', `${IN_GIT.path}.js`, '.env', '.', '../payroll/pay.js'];
  const answers = [];
  for (const { name, inputSchema } of tools) {
    const texts = 'text' in inputSchema.properties ? [undefined, 'e', 'I'] : [undefined];
    for (const path of paths)
      for (const text of texts) {
        const answer = await call(name, { path, text, line: 1, end: path === 'cart.js' ? 6 : 1 });
        // A folder's history reaches untracked files too, which the model can read anyway.
        expect(leaksIn(answer.replace(IN_GIT.untracked, ''), 'model'), `${name} ${path} ${text}`).toEqual([]);
        answers.push(answer);
      }
  }
  for (const text of [SAID.words, SAID.remark, SAID.commandWords, "connect('[redacted]');"])
    expect(answers.join()).toContain(text);

  // Whether a search finds anything would give a secret away letter by letter.
  for (const secret of [IN_GIT.oldVersion, IN_GIT.privateKey, IN_GIT.oldEnv])
    expect(await call('history', { path: '.', text: secret.slice(0, 8) })).toContain('No commit or recorded edit');
  expect(await call('search', { text: OTHER_PROJECT.otherPrompt })).toMatch(/^No recorded/);
});

test('no request to the language server shows a recorded secret', async () => {
  const editor = await editorIn(repo);
  await editor.open('cart.js');
  const answers = [await editor.hints('cart.js')];
  for (const method of ['textDocument/hover', ...Object.values(protocol).filter((name) => name !== protocol.CHANGED)])
    for (let line = 0; line < 6; line++) answers.push(await editor.ask(method, 'cart.js', line));
  expect(JSON.stringify(answers)).toContain(SAID.words);
  expect(leaksIn(JSON.stringify(answers), 'user')).toEqual([]);
});
