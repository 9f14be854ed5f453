import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { MAX_LINE_BYTES } from '../../src/sources/lines.ts';
import { summarizeStore } from '../../src/store/coverage.ts';
import { findEvents } from '../../src/store/events.ts';
import { writeValue } from '../../src/store/kv.ts';
import { sessionById } from '../../src/store/sessions.ts';
import { listSourceFiles } from '../../src/store/source-files.ts';
import { onWindows } from '../support/platform.mjs';
import {
  bulkHistory,
  contentsOf,
  environmentIn,
  ingestWorld,
  recordsOf,
  storeOf,
  writeRecords,
} from '../support/store.mjs';
import { LAUNCHER, World } from '../support/world.mjs';

let world;
let shop;
let session;
beforeEach(() => {
  world = new World();
  shop = world.folder('shop');
  session = shop.claude().write('a.js', 'a\n').write('b.js', 'b\n');
});

const written = (store) =>
  findEvents(store, { kinds: ['edit'] }).map((event) => `${path.basename(event.path)} ${event.outcome}`);
const BOTH = ['a.js ok', 'b.js ok'];

test('with nothing new, ingestion needs no lock and writes nothing', async () => {
  const store = await ingestWorld(world);
  const changes = () => store.column('SELECT total_changes()')[0];
  const before = changes();
  storeOf(world).exec('BEGIN IMMEDIATE');
  await ingestWorld(world, { store });
  expect([changes(), store.persistent]).toEqual([before, true]);
});

test('a record that is half written is neither used nor counted as damage until it is whole', async () => {
  const bytes = fs.readFileSync(session.transcript);
  fs.truncateSync(session.transcript, bytes.length - 20);
  expect(written(await ingestWorld(world))).toEqual(['a.js ok', 'b.js unknown']);
  fs.appendFileSync(session.transcript, bytes.subarray(-20));
  const store = await ingestWorld(world);
  expect([written(store), summarizeStore(store, environmentIn(world)).damaged]).toEqual([BOTH, 0]);
});

test('evidence outlives a transcript that shrinks, is replaced or is deleted', async () => {
  await ingestWorld(world);
  const original = recordsOf(session.transcript);
  writeRecords(session.transcript, original.slice(0, 2));
  expect(written(await ingestWorld(world))).toEqual(BOTH);

  const longer = shop.claude().write('c.js', 'c\n').write('d.js', 'd\n');
  fs.renameSync(longer.transcript, session.transcript);
  const before = contentsOf(await ingestWorld(world));
  fs.rmSync(world.claudeFolder, { recursive: true });
  const store = await ingestWorld(world);
  expect(written(store)).toEqual([...BOTH, 'c.js ok', 'd.js ok']);
  expect(contentsOf(store)).toEqual(before);
});

test('a transcript that moves is followed, and counted once', async () => {
  fs.appendFileSync(session.transcript, 'not JSON\n');
  await ingestWorld(world);
  const moved = path.join(world.claudeFolder, 'projects/worktree', path.basename(session.transcript));
  fs.renameSync(path.dirname(session.transcript), path.dirname(moved));
  const store = await ingestWorld(world);
  expect([written(store), summarizeStore(store, environmentIn(world)).damaged]).toEqual([BOTH, 1]);
  expect(sessionById(store, session.id).transcript).toBe(moved);
});

test('what an older parser made of a transcript is replaced', async () => {
  const store = await ingestWorld(world);
  const right = contentsOf(store);
  store.exec(`UPDATE edits SET content = '{"form":"touch"}'; UPDATE inputs SET parser = parser - 1, unreadable = 2`);
  await ingestWorld(world, { store });
  expect([contentsOf(store), summarizeStore(store, environmentIn(world)).unreadable]).toEqual([right, 0]);
});

test('glued, cut and NUL-padded records are recovered, and CRLF and a byte-order mark are no damage', async () => {
  const [prompt, a, aResult, b, bResult] = recordsOf(session.transcript).map((record) => JSON.stringify(record));
  const cut = '{"type":"api-request","body":"cut he';
  fs.writeFileSync(session.transcript, `\ufeff${prompt}\r\n\r\n${a}${aResult}\n${cut}${b}\n\0\0\0${bResult}\n`);
  const store = await ingestWorld(world);
  expect([written(store), summarizeStore(store, environmentIn(world)).damaged]).toEqual([BOTH, 2]);
});

test('the inside of a record that was cut off is not taken for a record', async () => {
  const call = { type: 'tool_use', id: 'toolu_inner', name: 'Write', input: { file_path: 'c.js', content: '' } };
  const inner = JSON.stringify({ type: 'assistant', message: { content: [call] } });
  fs.appendFileSync(session.transcript, `{"type":"progress","data":{"message":${inner}\n`);
  expect(written(await ingestWorld(world))).toEqual(BOTH);
});

test('a 600 MB transcript with records past every limit is read in a small heap', () => {
  // A hole in the file reads as one line of NUL bytes, and takes no room on disk.
  fs.truncateSync(session.transcript, 600e6);
  const hostile = [
    '',
    `{"a":${'['.repeat(2e6)}${']'.repeat(2e6)}}`,
    `{"a":[${'{},'.repeat(5e6)}{}]}`,
    `{"a":"${'x'.repeat(MAX_LINE_BYTES)}"}`,
  ];
  fs.appendFileSync(session.transcript, `${hostile.join('\n')}\n`);
  session.write('c.js', 'c\n');
  const { stdout } = shop.spawn(process.execPath, ['--max-old-space-size=64', LAUNCHER, 'archive', '--json']);
  expect(JSON.parse(stdout)).toMatchObject({ edits: 3, damaged: 4 });
  fs.rmSync(session.transcript);
});

test('out of time, a backlog is read from the newest end, and the user is told', async () => {
  const backlog = bulkHistory(world, { sessions: 3, calls: 1 });
  for (const [age, { transcript }] of backlog.entries()) {
    for (let i = 0; i < 25; i++) fs.appendFileSync(transcript, `{"type":"api-request","body":"${'x'.repeat(1e6)}"}\n`);
    fs.utimesSync(transcript, 1000 - age, 1000 - age);
  }
  const warnings = [];
  const store = await ingestWorld(world, { deadline: 1, warnings });
  expect(
    listSourceFiles(store, 'transcript')
      .map((input) => input.path)
      .sort(),
  ).toEqual([session.transcript, backlog[0].transcript].map(path.normalize).sort());
  expect(warnings).toEqual([expect.stringContaining('cc-blame archive')]);
  expect(written(await ingestWorld(world))).toHaveLength(5);
  fs.rmSync(world.claudeFolder, { recursive: true });
});

test.skipIf(onWindows)('a folder that cannot be searched is named, and the rest is used', async () => {
  fs.symlinkSync('loop', path.join(world.claudeFolder, 'projects/loop'));
  const warnings = [];
  expect(written(await ingestWorld(world, { warnings }))).toEqual(BOTH);
  expect(warnings).toEqual([expect.stringContaining('projects/loop')]);
});

test('results that earlier versions cached in the store are deleted by its upgrade, and other values stay', async () => {
  const world = new World();
  world.folder('shop').claude();
  const store = await ingestWorld(world);
  for (const topic of ['workings', 'surprises-unseen', 'surprises-seen']) writeValue(store, topic, 'key', 1);
  store.exec("DELETE FROM notes WHERE topic = 'redaction'");
  await ingestWorld(world, { store });
  expect(store.column("SELECT topic FROM notes WHERE topic <> 'redaction'")).toEqual(['surprises-seen']);
});
