import fs from 'node:fs';
import { createRequire } from 'node:module';
import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { beforeAll, describe, expect, test } from 'vitest';
import { generateSchema } from '../../scripts/schema.mjs';
import { COMMANDS } from '../../src/cli/command-names.ts';
import { REASONS } from '../../src/model/activity.ts';
import { EVENT_KINDS, EVENT_SOURCES } from '../../src/model/event.ts';
import { ACTORS } from '../../src/model/verdict.ts';
import { logCall } from '../support/audit-log.mjs';
import { HookedSession } from '../support/hooks.mjs';
import { buildShop } from '../support/shop.mjs';
import { CART, helper, Team } from '../support/team.mjs';
import { ANA, HOUR, lines, World } from '../support/world.mjs';

const SCHEMA = createRequire(import.meta.url)('cc-blame/schema.json');
const published = addFormats(new Ajv({ strict: true })).addSchema(SCHEMA, 'cc-blame');
const strict = addFormats(new Ajv({ strictTypes: false, allErrors: true })).addSchema(closed(SCHEMA), 'cc-blame');

/** The schema with no undeclared fields allowed in any field or item. Definitions stay open, as they extend each other. */
function closed(schema) {
  const close = (part) => ({ ...part, unevaluatedProperties: false });
  return JSON.parse(JSON.stringify(schema), (key, value) => {
    if (key === 'items') return close(value);
    if (key !== 'properties') return value;
    return Object.fromEntries(Object.entries(value).map(([name, part]) => [name, close(part)]));
  });
}

function faultsIn(output, definition) {
  const validate = strict.compile({ $ref: `cc-blame#/$defs/${definition}`, unevaluatedProperties: false });
  return validate(output) ? [] : validate.errors;
}

/** Runs cc-blame with `--json`, holds the output to the command's definition, and returns it. */
function valid(repo, ...args) {
  const [command, id] = args;
  const { stdout, stderr } = repo.ask(...args, '--json');
  if (command !== 'log') expect(stdout, stderr).toMatch(/^.+\n$/);
  const outputs = stdout
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
  const named = { log: 'event', sessions: id && !id.startsWith('-') ? 'session' : 'sessions' }[command];
  const definition = (args.includes('--by') ? 'period' : named) ?? (command in COMMANDS ? command : 'blame');
  for (const output of outputs) expect(faultsIn(output, definition), JSON.stringify(output)).toEqual([]);
  return command === 'log' ? outputs : outputs[0];
}

const valuesOf = (items, field) => [...new Set(items.flatMap((item) => item[field]))].sort();
const rangesOf = ({ files }) => files.flatMap(({ ranges }) => ranges);

test('counts by period, a folder’s history and a session’s deletions fit their definitions', () => {
  const repo = new World().repository({ 'src/cart.js': CART });
  const [first] = CART.split('\n');
  repo.claude().edit('src/cart.js', first, '// The basket is priced by the till now.');
  repo.commit();
  expect(valid(repo, 'report', '--since', '1 year ago', '--by', 'session').groups).toHaveLength(2);
  expect(valid(repo, 'history', 'src', '--grep', first).entries).toHaveLength(3);
  expect(valid(repo, 'sessions', 'last').deleted).toHaveLength(1);
  expect(valid(repo, 'report', 'HEAD').files[0].readFirst).toHaveLength(1);
});

describe('the schema', () => {
  test('is what the types in src/model/json/ generate', async () => {
    await expect(`${JSON.stringify(generateSchema(), null, 2)}\n`).toMatchFileSnapshot('../../docs/schema.json');
  });

  test('has a definition for every command that offers --json, but for export', () => {
    const folder = new World().folder('empty');
    const offering = ['blame', ...Object.keys(COMMANDS)].filter((name) =>
      /^ +--json /m.test(folder.text(...(name === 'blame' ? [] : [name]), '--help')),
    );
    const described = SCHEMA.anyOf.map(({ $ref }) => {
      const { description } = SCHEMA.$defs[$ref.split('/').at(-1)];
      return { command: /`cc-blame ([a-z]+)/.exec(description)?.[1] ?? 'blame' };
    });
    expect([...valuesOf(described, 'command'), 'export'].sort()).toEqual(offering.sort());
  });

  test("lists the same values as the program's own lists", () => {
    const { verdict, lineCounts, event, eventSource, surprises } = SCHEMA.$defs;
    expect(verdict.properties.actor.enum).toEqual(ACTORS);
    expect(lineCounts.required).toEqual(ACTORS);
    expect(event.properties.kind.enum).toEqual(EVENT_KINDS);
    expect(eventSource.enum).toEqual(EVENT_SOURCES);
    expect(surprises.properties.surprises.items.properties.reasons.items.enum).toEqual(REASONS);
  });

  test('lists every basis that a verdict can have', () => {
    const source = fs.readFileSync(new URL('../../src/model/basis.ts', import.meta.url), 'utf8');
    const members = [...source.matchAll(/^ +\| '([\w-]+)'/gm)].map(([, name]) => name);
    expect(SCHEMA.$defs.basis.oneOf.map((basis) => basis.const)).toEqual(members);
  });

  test('accepts the example in the docs, also with new fields, which only these tests refuse', () => {
    const page = fs.readFileSync(new URL('../../docs/scripting.md', import.meta.url), 'utf8');
    const example = buildShop().json('src/tax.js');
    const [file] = example.files;
    file.ranges = [JSON.parse(/```json\n(.*?)```/s.exec(page)[1])];
    expect(faultsIn(example, 'blame')).toEqual([]);
    for (const part of [example, file, file.ranges[0], file.lastTouched.author]) {
      part.novelty = true;
      expect(published.validate('cc-blame', example)).toBe(true);
      expect(faultsIn(example, 'blame')).toContainEqual(
        expect.objectContaining({ params: { unevaluatedProperty: 'novelty' } }),
      );
      delete part.novelty;
    }
  });
});

describe('with transcripts', () => {
  let repo;

  beforeAll(() => {
    repo = buildShop();
    // The shop ends minutes ago, and edits dated in the future would explain nothing.
    repo.world.tick(-HOUR);
    repo.write('.gitignore', lines('dist/', '.env'));
    repo.write('logo.png', Buffer.from([137, 80, 0, 1]));
    repo.write('old.js', lines('legacy();'));
    repo.commit('Skip what is sold out');
    repo.write('deps.lock', lines('left-pad 1.3.0'));
    repo.commit('Bump left-pad', { name: 'dependabot[bot]', email: 'support@github.com' });
    repo.write('NOTES.md', lines('Ship on Fridays.'));
    repo.commit('Take notes\n\nCo-Authored-By: Claude <noreply@anthropic.com>', ANA);
    repo.git('config', 'cc-blame.unexpected', 'db/**');

    const session = repo.claude('tidy up cart.js', { id: 'cccc3333-0' });
    const attachment = { type: 'instructions', files: [{ path: repo.path('CLAUDE.md') }] };
    const timestamp = new Date(repo.world.tick(0)).toISOString();
    session
      .record({ type: 'attachment', attachment, timestamp, sessionId: session.id })
      .read('src/cart.js')
      .denied('Edit', { file_path: 'src/cart.js', old_string: '    if (item.soldOut) continue;\n', new_string: '' })
      .bash('rm old.js && git mv src/tax.js src/vat.js')
      .bash('false')
      .write('db/rates.js', helper('reducedRate'));
    session.result(session.call('Grep', { pattern: 'tax' }), 'src/cart.js');
    for (const file of ['.env', 'dist/out.js', '../notes.txt', '../.claude/plans/tidy.md']) session.write(file, 'x\n');
    repo.replace('db/rates.js', 'order.reducedRateAmount;', 'order.reducedRateAmount ?? 0;');
    repo.write('logo.png', Buffer.from([137, 80, 0, 2]));
    repo.git('add', '-A');
  });

  test('blame', () => {
    const answer = valid(repo, '.', 'old.js', 'dist/out.js', '../notes.txt');
    expect(valuesOf(answer.files, 'kind')).toEqual(['binary', 'deleted', 'text']);
    expect(valuesOf(answer.files, 'versioned')).toEqual([false, true]);
    expect(valuesOf(rangesOf(answer), 'actor')).toEqual(['bot', 'claude', 'human', 'mixed']);
    expect(valuesOf(rangesOf(answer), 'source')).toEqual(['commit', 'git', 'transcript']);
    expect(rangesOf(answer).filter(({ subagent }) => subagent)).toHaveLength(1);
  });

  test('report', () => {
    const staged = valid(repo, 'report');
    expect(valuesOf(staged.files, 'status')).toEqual(['added', 'deleted', 'modified', 'renamed']);
    expect(valuesOf(staged.files, 'kind')).toEqual(['binary', 'deleted', 'text']);
    expect(valid(repo, 'report', '--worktree').scope).toBe('worktree');
    expect(valid(repo, 'report', 'HEAD~4..HEAD').base).toBe(repo.git('rev-parse', 'HEAD~4'));
    expect(valid(repo, 'report', 'HEAD~4')).toMatchObject({ scope: 'range', base: null });
  });

  test('why', () => {
    expect(valuesOf(rangesOf(valid(repo, 'why', 'src/cart.js:1-10')), 'actor')).toEqual(['claude', 'human']);
    expect(rangesOf(valid(repo, 'why', 'test/tax.test.js:1'))).toMatchObject([{ task: 'Write a test for tax()' }]);
  });

  test('history', () => {
    const { entries } = valid(repo, 'history', 'src/cart.js');
    expect(entries[1]).toMatchObject({ fate: 'committed', guessed: false, linesAdded: 1, linesRemoved: 0 });
    expect(valid(repo, 'history', '--grep', 'soldOut', 'src/cart.js').entries).toMatchObject([
      { type: 'edit', matches: [{ change: 'added' }] },
      { type: 'change', matches: [{ actor: 'claude' }] },
      { type: 'edit', fate: 'denied', matches: [{ change: 'removed' }] },
    ]);
    expect(valid(repo, 'history', 'old.js').entries.at(-1)).toMatchObject({ status: 'deleted', commit: null });
    expect(valid(repo, 'history', '../notes.txt')).toMatchObject({ versioned: false, entries: [{ fate: 'present' }] });
  });

  test('log', () => {
    const events = valid(repo, 'log');
    expect(EVENT_KINDS.filter((kind) => !valuesOf(events, 'kind').includes(kind))).toEqual(['stop', 'gap']);
    expect(valuesOf(events, 'outcome')).toEqual(['denied', 'failed', 'ok']);
  });

  test('sessions', () => {
    expect(valid(repo, 'sessions', '--all').sessions).toHaveLength(3);
    expect(valid(repo, 'sessions', 'a7ba').turns).toMatchObject([{ subagents: [{ type: 'general-purpose' }] }]);
    expect(valid(repo, 'sessions', 'cccc').turns).toMatchObject([{ instructions: [{ name: 'CLAUDE.md' }] }]);
  });

  test('compare', () => {
    expect(valid(repo, 'compare', 'a7ba', 'cccc').files).toHaveLength(3);
    expect(valid(repo, 'compare', '--around', 'HEAD~4')).toMatchObject({ around: { leftOut: 0 }, a: { sessions: [] } });
  });

  test('surprises', () => {
    const { surprises, housekeeping } = valid(repo, 'surprises');
    expect(valuesOf(surprises, 'reasons')).toEqual(REASONS.toSorted());
    expect(housekeeping).toMatchObject([{ kind: 'plan', writes: 1 }]);
  });

  test('archive', () => {
    expect(valid(repo, 'archive')).toMatchObject({ sessions: 3, sources: [{ source: 'transcript' }] });
  });
});

test('with an audit log alone', () => {
  const world = new World();
  const repo = world.repository({ 'cart.js': CART });
  logCall(world, 'Read', { file_path: repo.path('cart.js') });
  world.tick(2 * HOUR);
  logCall(world, 'Edit', { file_path: repo.path('cart.js') });
  repo.append('cart.js', helper('discount'));
  logCall(world);
  logCall(world, 'Write', { file_path: `${world.home}/${'far/'.repeat(40)}notes.txt` });

  expect(rangesOf(valid(repo, 'why', 'cart.js:7'))).toMatchObject([
    { basis: 'time', inferredSession: expect.any(String), auditLog: `${world.claudeFolder}/audit.log` },
  ]);
  expect(valid(repo, 'history', 'cart.js').entries[1]).toMatchObject({ guessed: true, linesAdded: null });
  expect(valid(repo, 'log').slice(2)).toMatchObject([{ probable: true }, { pathIsCut: true }]);
  const [latest, first] = valid(repo, 'sessions').sessions;
  expect(valid(repo, 'sessions', latest.id).turns).toMatchObject([{ milliseconds: null, subagents: [{ id: null }] }]);
  expect(valid(repo, 'compare', first.id, latest.id).files).toMatchObject([{ a: { reads: 1 }, b: null }]);
  expect(valid(repo, 'surprises').surprises).toMatchObject([{ outcome: 'unknown' }]);
});

test('with an audit log that has no times', () => {
  const repo = new World().repository({ 'cart.js': CART });
  const call = { session_id: 'untimed', tool_name: 'Write', tool_input: { file_path: repo.path('.env') } };
  repo.write('../.claude/audit.log', lines(JSON.stringify(call)));
  expect(valid(repo, 'log')).toMatchObject([{ timed: false }]);
  expect(valid(repo, 'sessions', 'last')).toMatchObject({ session: { start: null }, turns: [{ start: null }] });
  expect(valid(repo, 'surprises')).toMatchObject({ surprises: [{ time: null }], coverage: { first: null } });
});

test('with the recorder alone', () => {
  const repo = new World({ start: null }).repository({ 'generate.sh': 'seq 101 102 > table.txt\n' });
  repo.text('init', '--yes');
  new HookedSession(repo, { env: { CC_BLAME_BUDGET_MS: '0.1' } }).bash('sh generate.sh').hook('Stop');
  expect(rangesOf(valid(repo, 'table.txt'))).toMatchObject([{ actor: 'unknown', source: 'hook', basis: 'gap' }]);
  expect(valuesOf(valid(repo, 'log'), 'kind')).toEqual(['gap', 'prompt', 'shell', 'stop']);
  expect(valuesOf(valid(repo, 'doctor').findings, 'topic')).toEqual(['git-hooks', 'recorder', 'sources', 'store']);
});

test('with shared evidence', () => {
  const team = new Team();
  const { ana } = team;
  expect(valid(ana, 'push').outcome).toBe('absent');
  ana.claude('add discounts').write('discount.js', helper('discount'));
  ana.commit();
  ana.git('push', '-q');
  expect(valid(ana, 'push', '--dry-run').sent).toContainEqual(
    expect.objectContaining({ name: 'manifest.json', content: expect.objectContaining({ format: 1 }) }),
  );
  const { ref, sent } = valid(ana, 'push', '--with-prompts');
  expect(valuesOf(sent, 'content')).toEqual([null]);

  const reader = team.join();
  team.remote.git('update-ref', 'refs/cc-blame/by/00000000-00000000', 'main');
  expect(valuesOf(valid(reader, 'pull').refs, 'status')).toEqual(['invalid', 'ok']);
  expect(rangesOf(valid(reader, 'why', 'discount.js:2'))).toMatchObject([{ sharedBy: ANA, prompt: 'add discounts' }]);
  expect(valid(ana, 'push', '--retract').outcome).toBe('retracted');
  expect(valid(reader, 'pull').removed).toEqual([ref]);
});

test('with nothing to say', () => {
  const repo = new World().repository({ 'empty.txt': '' });
  expect(valid(repo, 'empty.txt').files).toMatchObject([{ ranges: [] }]);
  expect(valid(repo, 'report').files).toEqual([]);
  expect(valid(repo, 'history', '--grep', 'anything', 'empty.txt').entries).toEqual([]);
  expect(valid(repo, 'log')).toEqual([]);
  expect(valid(repo.world.folder('plain'), 'sessions')).toMatchObject({ sessions: [], coverage: { scope: 'folder' } });
  expect(valid(repo, 'surprises').surprises).toEqual([]);
  expect(valid(repo, 'archive').sources).toEqual([]);
  expect(valuesOf(valid(repo, 'doctor').sources, 'first')).toEqual([null]);
});
