import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { agentById } from '../../src/model/agent.ts';
import { unpack } from '../../src/render/page/packing.ts';
import { editorIn } from '../lsp/editor.mjs';
import { connect } from '../mcp/client.mjs';
import { HookedSession } from '../support/hooks.mjs';
import { agentOf, installSample, SAMPLES, shopAfter } from '../support/other-agents.mjs';
import { expectRefusal } from '../support/pictures.mjs';
import { bytesOnDisk } from '../support/store.mjs';
import { lines, World } from '../support/world.mjs';

const CODEX = '01a2b1ef-46c9-7642-988b-9df3fbf55266';
const LABEL = 'Codex fbf55266';

/** For each file, each line's owner: an agent's name, with `?` for a guess, or the actor. */
function ownersIn(repo) {
  const nameOf = ({ actor, tool, confidence }) =>
    actor === 'bot' ? tool + (confidence === 'likely' ? '?' : '') : actor;
  const perLine = (range) => Array(range.end - range.start + 1).fill(nameOf(range));
  return Object.fromEntries(repo.json('.').files.map(({ path, ranges }) => [path, ranges.flatMap(perLine).join(' ')]));
}

describe.each(SAMPLES)('%s', (sample) => {
  const { id, name } = agentById(agentOf(sample));

  test('owns its lines beside Claude and a person, also once its logs are gone', () => {
    const { repo, logs } = shopAfter(sample);
    repo.claude('Count nothing twice').edit('cart.js', 'of items', 'of new Set(items)');
    repo.append('cart.js', lines('// Prices are in cents.'));
    repo.commit();
    const owners = ownersIn(repo);
    expect(owners).toEqual({
      'cart.js': `human human claude ${name} human human`,
      'notes.md': sample === 'copilot' ? 'human human' : `human human ${name}`,
      'vat.js': id === 'codex' ? `${name} ${name}` : name,
      'ship.js': name,
      'half.txt': name,
      ...(sample !== 'codex-0.130.0' && { 'coupon.js': name }),
    });
    expect(repo.verdicts('cart.js')[3]).toMatchObject({ agent: id, session: expect.any(String), source: 'transcript' });
    for (const log of logs) fs.rmSync(log);
    expect(ownersIn(repo)).toEqual(owners);
  });

  test('`why` names it, and gives its prompt and its own way to resume', () => {
    const { repo } = shopAfter(sample);
    const [{ session, summary, reasons, resume }] = repo.json('why', 'cart.js:4').files[0].ranges;
    const start = {
      codex: 'codex resume ',
      opencode: 'opencode --session ',
      copilot: 'copilot --resume=',
      gemini: 'gemini --resume ',
      pi: 'pi --session ',
    };
    expect(summary).toMatch(new RegExp(`^${name} wrote this line, in session \\w{8}\\.$`));
    expect(reasons[0]).toMatchObject({ kind: 'prompt', text: 'Add tax to the total' });
    expect(reasons.filter(({ kind }) => kind === 'prompt')).toHaveLength(1);
    expect(resume).toBe(start[id] + session);
  });

  test('a session is forgotten by its label, and stays so when its log is read again', () => {
    const { repo, logs } = shopAfter(sample);
    const [, label] = repo.text('cart.js').match(new RegExp(`${name} (\\w{8})`));
    repo.text('forget', '--session', label, '--yes');
    for (const log of logs) {
      fs.copyFileSync(log, `${log}.new`);
      fs.renameSync(`${log}.new`, log);
    }
    expect(repo.owners('cart.js')).toEqual(Array(5).fill('Dev'));
    expect(bytesOnDisk(repo.world)).not.toMatch(/Add tax to the total|sum \+ tax/);
  });
});

test("a line that a person altered stays the agent's, as a guess", () => {
  const { repo } = shopAfter('codex');
  repo.replace('vat.js', 'sum * 0.2', 'sum * 0.25');
  repo.commit();
  expect(repo.verdicts('vat.js')[1]).toMatchObject({
    actor: 'bot',
    confidence: 'likely',
    basis: 'altered',
    session: CODEX,
  });
  expect(repo.text('vat.js')).toContain(`${LABEL}?`);
});

test('it has a share of its own, apart from bots that a commit names', () => {
  const { repo } = shopAfter('codex');
  repo.commit();
  repo.append('vat.js', lines('// Updated.', '// And again.'));
  repo.commit('Update', { name: 'renovate[bot]', email: 'bot@example.com' });
  expect(repo.text('vat.js')).toContain('vat.js · 4 lines · Codex 50% · bots 50%');
});

test("what it wrote while Claude was running it is its own, not that of Claude's command", () => {
  const repo = new World({ start: null }).repository({ 'notes.md': lines('# Notes', 'Typed by a person.') });
  repo.text('init', '--yes');
  new HookedSession(repo).during('codex exec "Add tax"', () => {
    // In the sample, that edit comes here.
    installSample(repo, 'codex', Date.now() - Date.parse('2026-12-26T10:39:39.323Z'));
    repo.append('notes.md', lines('Tax is 20%.'));
  });
  expect(repo.verdicts('notes.md')[2]).toMatchObject({ actor: 'bot', agent: 'codex', confidence: 'certain' });
});

test('the list of sessions and the log name it, and take its label', () => {
  const { repo } = shopAfter('codex');
  const { id } = repo.claude('Round the total');
  expect(repo.text('sessions')).toContain(`${LABEL} Add tax to the total`);
  expect(repo.text('sessions')).toContain(`${id.slice(0, 8)}       Round the total`);
  expect(repo.text('sessions', 'fbf5')).toContain(`Codex session ${CODEX}`);
  expect(repo.text('log', '--session', 'fbf5', '--kind', 'prompt')).toMatch(
    /^\S+ \S+ Codex fbf55266 prompt +Add tax to the total\n$/,
  );
});

test('reports, folders and histories give it a column of its own', () => {
  const { repo } = shopAfter('codex');
  repo.claude('Count nothing twice').edit('cart.js', 'of items', 'of new Set(items)');
  repo.git('add', '-A');
  const report = repo.text('report');
  expect(report).toContain('Claude touched 1 of 7 files, Codex 7');
  expect(report).toMatch(/Claude │ +Codex │/);
  expect(report).toContain('Claude and Codex rewrote 2 lines by Dev');
  expect(report).toMatch(new RegExp(`^  ${LABEL} +"Add tax to the total"`, 'm'));
  expect(repo.text('report', '--hook')).toMatch(/"Count nothing twice" \(session \w+\)\n +cart\.js +\+1 −1\n/);
  expect(repo.text('report', '--hook')).toMatch(/\(Codex session fbf55266\)\n(.*\n)* +cart\.js +\+1 −1\n/);
  const markdown = repo.text('report', '--format', 'markdown');
  expect(markdown).toContain('| Claude | Codex |');
  expect(markdown).toContain(`| \`${LABEL}\` |`);
  repo.commit();
  expect(repo.text('.')).toMatch(/Claude │ Codex │ Unrecorded/);
  const history = repo.text('history', 'cart.js');
  expect(history).toContain('3 edits by Claude and Codex');
  expect(history).toMatch(new RegExp(`${LABEL} +apply_patch`));
  expect(history).toContain('Claude +1 −1, Codex +1 −1');
  const period = repo.text('report', '--since', '2000-01-01', '--by', 'session');
  expect(period).toMatch(/Claude │ Still │ +Codex │/);
  expect(period).toContain(LABEL);
  expect(repo.text('report', '--by', 'agent')).toMatch(/^│ Codex +│/m);
  expect(report + markdown + history + period).not.toMatch(/bots/i);
});

test('its surprising writes are shown under its name', () => {
  const { repo } = shopAfter('codex');
  repo.git('config', 'cc-blame.unexpected', 'half.txt');
  repo.git('add', '-A');
  expect(repo.text('report')).toContain('An agent also wrote 1 file worth a look');
  expect(repo.text('surprises')).toContain(LABEL);
});

test('the page lists its sessions, and its work can be backed out', () => {
  const { repo } = shopAfter('codex');
  repo.commit();
  const verdicts = unpack(JSON.parse(/id="data">(.*)<\/script>/.exec(repo.text('--html', '-'))[1]));
  expect(verdicts.map(({ author }) => author)).toContainEqual(
    expect.objectContaining({ id: `session:${CODEX}`, kind: 'session', name: LABEL }),
  );
  expect(repo.text('sessions', 'fbf55266', '--patch')).toContain('+\treturn sum + tax(sum);');
});

test('secrets in its prompts and edits are not stored', () => {
  const { repo, logs } = shopAfter('codex');
  const secret = `ghp_${'Zx81Kq'.repeat(6)}`;
  const text = fs.readFileSync(logs[0], 'utf8');
  fs.writeFileSync(logs[0], text.replaceAll('to the total', secret).replaceAll('Tax is 20%.', `Use ${secret}`));
  expect(repo.text('log', '--json')).toContain('Add tax [redacted]');
  expect(bytesOnDisk(repo.world)).not.toContain(secret);
});

test('`--fail-on` and `Claude-Session` trailers are about Claude alone; `--any-agent` widens the first', () => {
  const { repo } = shopAfter('codex');
  repo.git('add', '-A');
  expect(repo.ask('report', '--fail-on', 'cart.js').status).toBe(0);
  expect(repo.text('report', '--trailers')).toBe('');
  expect(repo.ask('report', '--fail-on', 'old.js', '--any-agent')).toMatchObject({
    status: 1,
    stderr: 'cc-blame: Codex touched old.js, which --fail-on forbids\n',
  });
  expectRefusal(repo.ask('report', '--any-agent'), /--any-agent only widens --fail-on/);
});

test("`why` on a person's line does not count its edits as Claude's", () => {
  const { repo } = shopAfter('codex');
  repo.append('cart.js', lines('// Prices are in cents.'));
  repo.commit();
  expect(repo.text('why', 'cart.js:6')).toContain('Codex made 1 edit to this file');
});

test('editors and Claude Code are told its name and its prompt', async () => {
  const { repo } = shopAfter('codex');
  repo.commit();
  const editor = await editorIn(repo);
  await editor.open('cart.js');
  expect(await editor.hover('cart.js', 3)).toMatch(/^\*\*Codex wrote this line.*Add tax to the total/s);
  expect((await editor.hints('cart.js', 3, 4))[0].label).toContain(LABEL);
  const { call } = await connect(repo);
  expect(await call('blame', { path: 'cart.js' })).toMatch(new RegExp(`^${LABEL}, .*\n> "Add tax to the total"$`, 'm'));
});

test('Agent Trace names its session and its model', () => {
  const { repo } = shopAfter('codex');
  repo.commit();
  const { files } = JSON.parse(repo.text('export', 'HEAD~1..HEAD'));
  expect(files.find(({ path }) => path === 'cart.js').conversations).toMatchObject([
    { url: `urn:codex:session:${CODEX}`, contributor: { type: 'ai', model_id: 'openai/gpt-5.5' } },
  ]);
});

describe('doctor', () => {
  const aboutSources = (repo) =>
    JSON.parse(repo.ask('doctor', '--json').stdout)
      .findings.filter(({ topic }) => topic === 'sources')
      .map(({ text }) => text);

  test('lists what was found, and names each log that it could not read', () => {
    const { repo, logs } = shopAfter('codex');
    const packed = logs[0].replace('.jsonl', '-2.jsonl.zst');
    fs.writeFileSync(packed, 'packed');
    fs.appendFileSync(logs[1], 'damage\n');
    expect(aboutSources(repo)).toEqual([
      `Codex: 2 sessions archived; 4 logs in ${repo.world.home}/.codex/sessions.`,
      `Skipped ${packed}: it is damaged or too large, so not all of it could be unpacked.`,
      `Skipped 1 damaged or oversized record in ${logs[1]}.`,
    ]);
  });

  test('names no other agent to someone who has none', () => {
    const repo = new World().repository({ 'a.js': 'one\n' });
    repo.claude().write('b.js', 'two\n');
    expect(repo.ask('doctor').stdout).not.toMatch(/codex|opencode|copilot|gemini/i);
  });

  test('an agent that is turned off is not read', () => {
    const { repo } = shopAfter('codex');
    repo.git('config', 'cc-blame.skipAgent', 'codex, clippy');
    expect(aboutSources(repo).slice(1)).toEqual([
      'Codex is turned off by cc-blame.skipAgent.',
      "cc-blame.skipAgent names 'clippy', which is no agent.",
    ]);
    expect(bytesOnDisk(repo.world)).not.toContain('Add tax');
  });
});
