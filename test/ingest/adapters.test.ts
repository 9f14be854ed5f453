import fs from 'node:fs';
import { expect, test } from 'vitest';
import { ingestAgentLogs } from '../../src/ingest/agent-logs.ts';
import { newEvent } from '../../src/model/event.ts';
import { AGENTS } from '../../src/sources/agents/index.ts';
import { editsAt } from '../../src/store/edits.ts';
import { findEvents } from '../../src/store/events.ts';
import { listSourceFiles } from '../../src/store/source-files.ts';
import { environmentIn, storeOf } from '../support/store.mjs';
import { World } from '../support/world.mjs';

/** An agent whose log is one JSON list of prompts, rewritten whole. Its cursor counts rows, and it reads two at a time. */
function listAgent(path, calls) {
  const read = (file, cursor, sink) => {
    const from = cursor?.offset ?? 0;
    calls.push(from);
    const rows = JSON.parse(fs.readFileSync(file, 'utf8'));
    for (const id of rows.slice(from, from + 2))
      sink.event(newEvent({ id, kind: 'prompt', source: 'transcript', time: 1, session: 'other' }));
    const offset = Math.min(from + 2, rows.length);
    const next = { offset, fingerprint: null, damaged: 0, unreadable: 0, state: {} };
    return { cursor: next, bytesRead: 1, isAtEnd: offset === rows.length };
  };
  return {
    id: 'list',
    parserVersion: 1,
    logId: (file) => file,
    findLogs: () => [{ path, size: fs.statSync(path).size, mtime: 1, created: 1 }],
    async loadReader() {
      calls.push('load');
      return { read };
    },
  };
}

function start() {
  const world = new World();
  const [shop, store, warnings] = [world.folder('shop'), storeOf(world), []];
  const options = { environment: environmentIn(world), warn: (text) => warnings.push(text), progress() {} };
  return { shop, store, warnings, ingest: (...others) => ingestAgentLogs(store, options, [...AGENTS, ...others]) };
}

test('another agent resumes from its own cursor, and its reader loads only when its log has changed', async () => {
  const { shop, store, ingest } = start();
  const claude = shop.claude('Add a');
  const calls = [];
  const agent = listAgent(shop.path('log.json'), calls);
  shop.write('log.json', '["a","b","c"]');
  await ingest(agent);
  expect(calls.splice(0)).toEqual(['load', 0, 2]);

  claude.write('a.js', 'one\n');
  await ingest(agent);
  expect(calls.splice(0)).toEqual([]);
  expect(editsAt(store, [shop.path('a.js')])).toHaveLength(1);

  shop.write('log.json', '["a","b","c","d"]');
  await ingest(agent);
  expect(calls.splice(0)).toEqual(['load', 3]);

  await ingest({ ...agent, parserVersion: 2 });
  expect(calls).toEqual(['load', 0, 2]);
  expect(findEvents(store, { session: 'other' }).map(({ id }) => id)).toEqual(['a', 'b', 'c', 'd']);
});

test('a log that cannot be read is named, and leaves no row', async () => {
  const { shop, store, warnings, ingest } = start();
  await ingest(listAgent(shop.root, []));
  expect(warnings).toEqual([expect.stringContaining(`skipped ${shop.root}`)]);
  expect(listSourceFiles(store, 'transcript')).toEqual([]);
});

test('edits carry the traits of their tool', async () => {
  const { shop, store, ingest } = start();
  const claude = shop.claude('Add a');
  claude.write('a.js', 'one\n');
  claude.edit('a.js', 'one', 'two');
  await ingest();
  expect(editsAt(store, [shop.path('a.js')])).toMatchObject([
    { replacesWholeFile: true, mayEvenOutLineEndings: false },
    { replacesWholeFile: false, mayEvenOutLineEndings: true },
  ]);
});
