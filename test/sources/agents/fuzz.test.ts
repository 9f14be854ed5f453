import fs from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseDiff, parseOpenAiPatch } from '../../../src/sources/agents/common/patches.ts';
import { seeded, spoiled, textOf } from '../../support/fuzz.mjs';
import { inDatabase, SAMPLES } from '../../support/other-agents.mjs';
import { recordsOf, writeRecords } from '../../support/store.mjs';
import { withSample } from './read.mjs';

const SOME = { minLength: 5, maxLength: 60 };
const damage = fc.array(fc.tuple(fc.nat(), fc.uint8Array({ maxLength: 40 })), { minLength: 1, maxLength: 12 });

function overwritten(bytes, changes) {
  const copy = Buffer.from(bytes);
  for (const [at, others] of changes) Buffer.from(others).copy(copy, at % copy.length);
  return copy;
}

/** Reads what `write` leaves, from the start, into a real store. */
function ingester(sample) {
  const { logs, store, ingest } = withSample(sample);
  const check = async () => {
    store.exec('DELETE FROM edits; DELETE FROM reasons; DELETE FROM events; DELETE FROM inputs');
    for (const { time, session, edits } of await ingest()) {
      expect(new Date(time).toISOString()).toMatch(/^\d{4}-/);
      expect(session).toEqual(expect.any(String));
      for (const { path, content } of edits) expect([typeof path, typeof content.form]).toEqual(['string', 'string']);
    }
  };
  return { logs, check };
}

const TABLES = { opencode: ['message', 'part'], 'opencode-2': ['session_message'] };

describe.each([...SAMPLES, 'cursor'])('%s', (sample) => {
  test('no value in any field stops ingestion', async () => {
    const { logs, check } = ingester(sample);
    const inTables = (action) =>
      inDatabase(logs[0], (database) => TABLES[sample].map((table, index) => action(database, table, index)));
    const all = (database, table) => database.prepare(`SELECT data FROM ${table} ORDER BY rowid`).all();
    const lists =
      sample in TABLES
        ? inTables((database, table) => all(database, table).map(({ data }) => JSON.parse(data)))
        : logs.map(recordsOf);
    const property = fc.asyncProperty(fc.tuple(...lists.map((records) => spoiled(records, SOME))), (others) => {
      if (!(sample in TABLES)) for (const [index, log] of logs.entries()) writeRecords(log, others[index]);
      else {
        inTables((database, table, index) => {
          const sql = `UPDATE ${table} SET data = ?1 -> (rowid - 1)`;
          database.prepare(sql).run(JSON.stringify(others[index]));
        });
      }
      return check();
    });
    await fc.assert(property, seeded(40));
  });

  test('no damage to the bytes stops ingestion', async () => {
    const { logs, check } = ingester(sample);
    const originals = logs.map((log) => fs.readFileSync(log));
    const property = fc.asyncProperty(damage, (changes) => {
      for (const [index, log] of logs.entries()) fs.writeFileSync(log, overwritten(originals[index], changes));
      return check();
    });
    await fc.assert(property, seeded(25));
  });
});

test('any text is read as a patch or as none', () => {
  const headers = ['Begin Patch', 'Add File: a', 'Update File: b', 'Move to: c', 'Delete File: ', 'End Patch'];
  const pieces = [
    ...headers.map((header) => `*** ${header}`),
    '@@',
    '@@ -1 +1,2 @@',
    '--- a',
    '+++ b',
    ...'\n\n\n\r+- x\\\0',
  ];
  const property = fc.property(textOf(pieces), (text) => {
    for (const { path } of parseOpenAiPatch(text, '/shop')) expect(path).toMatch(/^\//);
    for (const { lines } of parseDiff(text) ?? []) for (const line of lines) expect(line).toMatch(/^[ +-]/);
  });
  fc.assert(property, seeded(500));
});
