import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findRepository } from '../../../src/git/repository.ts';
import { ingestCheckpoints } from '../../../src/ingest/checkpoints.ts';
import { findLogs } from '../../../src/sources/entire/layout.ts';
import { readCheckpoint } from '../../../src/sources/entire/read-checkpoint.ts';
import { findCheckpoint } from '../../../src/store/checkpoints.ts';
import { newId, refOf, writeCheckpoint } from '../../support/entire.mjs';
import { seeded, spoiled, textOf } from '../../support/fuzz.mjs';
import { contentsOf, recordsOf, storeOf } from '../../support/store.mjs';
import { CART, helper } from '../../support/team.mjs';
import { World } from '../../support/world.mjs';

const AGENT_NAMES = ['Claude Code', 'Agent', 'Codex', 'Copilot CLI', 'Cursor', 'Gemini CLI', 'OpenCode', 'Pi'];

function recorded() {
  const repo = new World().repository({ 'cart.js': CART });
  const session = repo.claude('Add the tax').title('Tax').tell('The tax comes last.');
  session.write('tax.js', helper('tax')).edit('cart.js', 'return sum', 'return tax(sum)').bash('echo done > log.txt');
  session.subagent('Check it', () => {}).tell('Done.');
  const metadata = { agent: 'Claude Code', session_id: session.id, files_touched: ['tax.js', 'cart.js'] };
  return { repo, session, metadata, store: storeOf(repo.world) };
}

async function ingest(repo, store, id, tree) {
  const { faults } = await ingestCheckpoints(await findRepository(repo.root), store, [{ id, tree }], false);
  expect(findCheckpoint(store, { id, tree })).toBeDefined();
  return faults.get(id);
}

test('no value in any field stops a checkpoint from being read and saved', async () => {
  const { repo, session, metadata, store } = recorded();
  const records = [metadata, ...recordsOf(session.transcript)];
  const property = fc.asyncProperty(spoiled(records, { minLength: 3, maxLength: 40 }), async ([first, ...others]) => {
    const id = newId('refs');
    const log = others.map((record) => JSON.stringify(record)).join('\n');
    writeCheckpoint(repo, id, { '0/metadata.json': JSON.stringify(first), '0/full.jsonl': log });
    await ingest(repo, store, id, repo.git('rev-parse', `${refOf(id)}^{tree}`));
  });
  await fc.assert(property, seeded(10));
  for (const { id, time } of contentsOf(store, {})) {
    expect(id).toMatch(/@entire\d+$/);
    expect(new Date(time).toISOString()).toMatch(/^\d{4}-/);
  }
});

test('any bytes under any names are read as a checkpoint, and its faults can be printed', async () => {
  const { session, metadata } = recorded();
  const log = fs.readFileSync(session.transcript);
  const damaged = fc.array(fc.tuple(fc.nat(), fc.uint8Array({ maxLength: 40 })), { maxLength: 8 }).map((changes) => {
    const copy = Buffer.from(log);
    for (const [at, others] of changes) Buffer.from(others).copy(copy, at % copy.length);
    return copy;
  });
  const bytes = fc.oneof(
    damaged,
    fc.jsonValue().map((value) => Buffer.from(JSON.stringify(value, null, 1))),
  );
  const name = textOf(['0/', '1/', 'tasks/', 'full.jsonl', '.001', 'agent-a.jsonl', '../', '\x1b', '\n'], 4);
  const agent = fc.oneof(fc.constantFrom(...AGENT_NAMES), fc.string({ unit: 'binary' }));
  const property = fc.asyncProperty(
    agent,
    bytes,
    fc.array(fc.tuple(name, bytes), { maxLength: 3 }),
    async (named, first, others) => {
      const files = new Map([
        ['0/metadata.json', Buffer.from(JSON.stringify({ ...metadata, agent: named }))],
        ['0/full.jsonl', first],
        ...others,
      ]);
      const { faults, roots } = await readCheckpoint(findLogs([...files.keys()]), files);
      for (const fault of faults) expect(fault).toMatch(/^[ -~]+$/);
      for (const root of roots) expect(root).toEqual(expect.any(String));
    },
  );
  await fc.assert(property, seeded(150));
});

test('a tree that repeats its folders endlessly is cut short', async () => {
  const { repo, store } = recorded();
  let entry = `100644 blob ${repo.git('rev-parse', 'HEAD:cart.js')}`;
  for (let depth = 0; depth < 6; depth++) {
    const input = Array.from({ length: 200 }, (_, name) => `${entry}\t${name}\n`).join('');
    entry = `040000 tree ${repo.spawn('git', ['mktree'], { input }).stdout.trim()}`;
  }
  expect(await ingest(repo, store, newId(), entry.split(' ')[2])).toBe('it has too many files');
});

test('a log that would take a checkpoint past its size is not read', async () => {
  const { repo, store } = recorded();
  const blob = repo
    .spawn('git', ['hash-object', '-w', '--stdin'], { input: Buffer.alloc(2 ** 20, '\n') })
    .stdout.trim();
  const input = Array.from(
    { length: 201 },
    (_, part) => `100644 blob ${blob}\tfull.jsonl.${String(part).padStart(3, '0')}\n`,
  );
  const tree = repo.spawn('git', ['mktree'], { input: input.join('') }).stdout.trim();
  expect(await ingest(repo, store, newId(), tree)).toBe('full.jsonl is too large');
});
