import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { logCall } from '../support/audit-log.mjs';
import { seeded, spoiled } from '../support/fuzz.mjs';
import { bytesOnDisk, ingestWorld, recordsOf, storeOf, writeRecords } from '../support/store.mjs';
import { lines, World } from '../support/world.mjs';

const [ONE, TWO] = ['1', '2'].map((digit) => `${digit.repeat(8)}-0000-4000-8000-000000000000`);
const MINUTE = 60_000;

function start() {
  const repo = new World().repository({ 'README.md': lines('# Shop') });
  const { world } = repo;
  const history = `${world.claudeFolder}/history.jsonl`;
  function type(sessionId, display, fields) {
    const entry = {
      display,
      pastedContents: {},
      timestamp: world.tick(1000),
      project: repo.root,
      sessionId,
      ...fields,
    };
    fs.appendFileSync(history, `${JSON.stringify(entry)}\n`);
  }
  function edit(file) {
    logCall(world, 'Edit', { file_path: repo.path(file) });
    repo.write(file, lines(`export const name = '${file}';`));
  }
  function explain(file) {
    const [{ session, reasons }] = repo.json('why', `${file}:1`).files[0].ranges;
    return [session, reasons.at(-1)?.text];
  }
  return { repo, world, history, type, edit, explain };
}

const UNNAMED = [null, undefined];

test('a logged edit gets its session and prompt, and stays a guess', () => {
  const { repo, world, history, type, edit, explain } = start();
  type(TWO, 'Plan a holiday', { project: world.folder('elsewhere').root });
  type(ONE, 'Add this: [Pasted text #1 +2 lines]', { pastedContents: { 1: { type: 'text', content: 'tax' } } });
  type(ONE, '/model');
  edit('a.js');
  expect(explain('a.js')).toEqual([ONE, 'Add this: tax']);
  type(ONE, 'Add shipping');
  edit('b.js');
  repo.append('README.md', lines('Typed by a person.'));
  repo.commit();
  expect(explain('b.js')).toEqual([ONE, 'Add shipping']);
  expect(repo.verdicts('b.js')).toMatchObject([{ actor: 'claude', confidence: 'likely', source: 'audit-log' }]);
  expect(repo.owners('README.md')).toEqual(['Dev', 'Dev']);
  expect(repo.json('sessions', '--all').sessions).toMatchObject([{ id: ONE, prompts: 2 }]);
  expect(bytesOnDisk(world)).not.toContain('holiday');
  fs.rmSync(history);
  expect(explain('a.js')).toEqual([ONE, 'Add this: tax']);
});

test.each([
  ['both are at work', ({ type }) => type(TWO, 'Add b'), UNNAMED],
  ['the other works in a subfolder', ({ type, repo }) => type(TWO, 'Add b', { project: repo.path('lib') }), UNNAMED],
  ['the first was closed', ({ type }) => [type(ONE, '/exit'), type(TWO, 'Add b')], [TWO, 'Add b']],
  [
    'the first has long been silent',
    ({ type, world }) => [world.tick(15 * MINUTE), type(TWO, 'Add b')],
    [TWO, 'Add b'],
  ],
  ['the only prompt is hours old', ({ world }) => world.tick(180 * MINUTE), UNNAMED],
  [
    'only another project has a session',
    ({ type }) => [type(ONE, '/clear'), type(TWO, 'Add b', { project: '/other' })],
    UNNAMED,
  ],
  ['an old client logs no session', ({ type }) => [type(ONE, '/exit'), type(undefined, 'Add b')], [null, 'Add b']],
])('when %s', (_, between, expected) => {
  const shop = start();
  shop.type(ONE, 'Add a');
  shop.edit('a.js');
  between(shop);
  shop.edit('b.js');
  expect([shop.explain('a.js'), shop.explain('b.js')]).toEqual([[ONE, 'Add a'], expected]);
});

test('a transcript that turns up later has each prompt once', () => {
  const { repo, world, type, explain } = start();
  const claude = repo.claude('Add a');
  type(claude.id, 'Add a');
  logCall(world, 'Read', { file_path: repo.path('README.md') });
  claude.write('a.js', lines('export const one = 1;'));
  const projects = `${world.claudeFolder}/projects`;
  fs.renameSync(projects, `${projects}-away`);
  expect(repo.json('sessions').sessions).toMatchObject([{ id: claude.id, prompts: 1 }]);
  fs.renameSync(`${projects}-away`, projects);
  expect(explain('a.js')).toEqual([claude.id, 'Add a']);
  expect(repo.json('sessions').sessions).toMatchObject([{ id: claude.id, prompts: 1 }]);
});

test.each([[['--session', ONE]], [['--repo']]])('a prompt is redacted, and stays forgotten after %j', (selection) => {
  const { repo, world, type, edit, explain } = start();
  const token = `ghp_${'a1B2c3D4e5'.repeat(3)}f6G7h8`;
  type(ONE, `Add the discount with ${token}`);
  edit('a.js');
  expect(explain('a.js')).toEqual([ONE, 'Add the discount with [redacted]']);
  expect(bytesOnDisk(world)).not.toContain(token);
  repo.text('forget', ...selection, '--yes');
  edit('b.js');
  expect(explain('b.js')[1]).toBeUndefined();
  expect(bytesOnDisk(world)).not.toContain('Add the discount');
});

test('a damaged history is named, and the rest of it is used', () => {
  const { repo, history, type, edit, explain } = start();
  fs.writeFileSync(history, '{"display":"cut\n');
  type(ONE, 'Add a');
  edit('a.js');
  expect(explain('a.js')).toEqual([ONE, 'Add a']);
  expect(repo.ask('doctor').stdout.replace(/\s+/g, ' ')).toMatch(/1 damaged or oversized record in \S+history\.jsonl/);
});

test('no value in any field of the history stops ingestion', async () => {
  const { world, history, type, edit } = start();
  type(ONE, 'Add [Pasted text #1]', { pastedContents: { 1: { content: 'a' } } });
  type(TWO, '/exit');
  edit('a.js');
  const store = storeOf(world);
  const property = fc.asyncProperty(spoiled(recordsOf(history), { minLength: 1, maxLength: 4 }), async (records) => {
    writeRecords(history, records);
    store.exec('DELETE FROM edits; DELETE FROM events; DELETE FROM inputs; DELETE FROM notes');
    await ingestWorld(world, { store });
    expect(store.column("SELECT count(*) FROM events WHERE kind = 'edit'")).toEqual([1]);
  });
  await fc.assert(property, seeded(40));
});
