import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ingestRecords } from '../../../src/ingest/spool-records.ts';
import { parseSpoolRecord } from '../../../src/sources/spool/read.ts';
import { copyIntoMemory } from '../../../src/store/recovery/memory-copy.ts';
import { Store } from '../../../src/store/store.ts';
import { seeded, spoiled } from '../../support/fuzz.mjs';
import { filesBelow, HookedSession } from '../../support/hooks.mjs';
import { contentsOf } from '../../support/store.mjs';
import { lines, World } from '../../support/world.mjs';

const world = new World({ start: null });
const repo = world.repository({ 'a.js': lines('one'), 'b.js': lines('two') });
const claude = new HookedSession(repo).hook('InstructionsLoaded', { file_path: 'CLAUDE.md' });
claude.edit('a.js', 'one', 'ONE').denied('Write', { file_path: 'c.js', content: 'no' });
claude.during('make', () => [repo.write('a.js', lines('made')), repo.git('mv', 'b.js', 'd.js')], { duration_ms: 900 });
claude.during('make watch', () => {}, { backgroundTaskId: 'b1' });
claude.result(claude.call('Agent', { description: 'Look' }), 'Done', { agentId: 'a1', agentType: 'Explore' });
claude.hook('Stop', { background_tasks: [{ id: 'b1', status: 'completed' }] });
const TEXTS = Object.values(filesBelow(`${world.storeFolder}/spool`));
const RECORDS = TEXTS.map((text) => JSON.parse(text));
const spool = world.folder('scratch');

/** What the store holds after an ingestion of each of these batches. */
function stored(...batches) {
  const store = new Store({ database: copyIntoMemory(spool.path('none')).database }, spool.root);
  for (const records of batches) {
    const files = records.map((_, index) => spool.path(`${index}.json`));
    for (const [index, file] of files.entries()) fs.writeFileSync(file, JSON.stringify(records[index]));
    store.transaction(() => ingestRecords(store, spool.root, files));
  }
  const contents = contentsOf(store);
  store.close();
  return contents;
}

test('the store ends up the same wherever an ingestion ends, and whatever a kill makes the next one read again', () => {
  const whole = stored(RECORDS);
  expect(whole.flatMap(({ edits }) => edits.map(({ content }) => content.form)).sort()).toEqual([
    'copy',
    'delete',
    'patch',
    'patch',
    'write',
  ]);
  for (let end = 1; end <= RECORDS.length; end++) {
    for (let deleted = 0; deleted <= end; deleted++) {
      expect(stored(RECORDS.slice(0, end), RECORDS.slice(deleted)), `${deleted} of ${end} deleted`).toEqual(whole);
    }
  }
});

test('any value in any field is survived', () => {
  const property = fc.property(spoiled(RECORDS, { minLength: 3, maxLength: 30 }), (records) => {
    const times = stored(records).flatMap(({ time, ended }) => [time, ended ?? time]);
    expect(times.filter((time) => Number.isNaN(new Date(time).getTime()))).toEqual([]);
  });
  fc.assert(property, seeded(200));
});

test('a timeout that is no number is survived', () => {
  const before = structuredClone(RECORDS.find(({ hook }) => hook.hook_event_name === 'PreToolUse'));
  before.hook.tool_input.timeout = { toString: 1, valueOf: 1 };
  expect(stored([before])).toMatchObject([{ kind: 'shell' }]);
});

test('a record that is cut off, or is random bytes, is damaged', () => {
  const cut = fc.tuple(fc.constantFrom(...TEXTS), fc.nat()).map(([text, at]) => text.slice(0, at % (text.length - 1)));
  const property = fc.property(fc.oneof(cut, fc.uint8Array()), (bytes) => {
    expect(parseSpoolRecord(Buffer.from(bytes))).toBe('damaged');
  });
  fc.assert(property, seeded(300));
});
