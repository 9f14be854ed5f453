import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ingestChunk } from '../../../src/ingest/agent-log-chunk.ts';
import { claudeCode } from '../../../src/sources/agents/claude-code/adapter.ts';
import { readLines } from '../../../src/sources/lines.ts';
import { parseRecords } from '../../../src/sources/records.ts';
import { copyIntoMemory } from '../../../src/store/recovery/memory-copy.ts';
import { Store } from '../../../src/store/store.ts';
import { seeded, spoiled } from '../../support/fuzz.mjs';
import { contentsOf, recordsOf } from '../../support/store.mjs';
import { World } from '../../support/world.mjs';

const shop = new World().folder('shop');
const scratch = shop.path('scratch.jsonl');

const long = (word) => `const ${word} = "naïve \\\\ → 😀";\n`.repeat(90);
shop.write('a.js', `first\n${long('old')}last\n`);
const session = shop
  .claude(`Rework ${long('prompt')}`)
  .read('a.js')
  .edit('a.js', 'first', long('added'));
session
  .title('Rework')
  .write('b.js', long('made'))
  .bash(`cat b.js; cat > c.txt <<'END'\n${long('shell')}END`);
session.subagent('Look', (agent) => agent.read('a.js')).denied('Write', { file_path: 'd.js', content: long('no') });
session.inputsOnly = true;
session
  .prompt('Again')
  .read('b.js')
  .edit('a.js', 'last', 'LAST')
  .write('b.js', `${long('made')}more\n`);
const BYTES = fs.readFileSync(session.transcript);
const RECORDS = recordsOf(session.transcript);

function withFile(bytes, use) {
  fs.writeFileSync(scratch, bytes);
  const file = fs.openSync(scratch, 'r');
  try {
    return use(file);
  } finally {
    fs.closeSync(file);
  }
}

const reader = await claudeCode.loadReader();

function read(bytes, parse) {
  const events = [];
  const sink = { event: (event) => events.push(event), subagent() {}, session() {} };
  fs.writeFileSync(scratch, bytes);
  const { offset, damaged, unreadable } = reader.read(scratch, null, sink, Infinity, undefined, parse).cursor;
  return { events, offset, damaged, unreadable };
}

/** What the store holds once the transcript has grown to each of these lengths, with an ingestion after each. */
function stored(bytes, lengths = [], stretch = 2 ** 30) {
  const store = new Store({ database: copyIntoMemory(shop.path('none')).database }, shop.root);
  for (const length of [...lengths.toSorted((a, b) => a - b), bytes.length]) {
    fs.writeFileSync(scratch, bytes.subarray(0, length));
    while (!ingestChunk(store, { path: scratch, size: length, mtime: 0 }, reader, claudeCode, stretch).isAtEnd);
  }
  const contents = contentsOf(store);
  store.close();
  return contents;
}

test('the store ends up the same wherever a growing transcript is caught, and however it is split up', () => {
  const whole = stored(BYTES);
  expect(whole.flatMap(({ edits }) => edits.map(({ content }) => content.form))).toEqual([
    'patch',
    'write',
    'write',
    'write',
    'replace',
    'patch',
  ]);
  const lengths = fc.array(fc.nat(BYTES.length), { maxLength: 8 });
  const property = fc.property(lengths, fc.integer({ min: 1, max: 20_000 }), (cuts, stretch) => {
    expect(stored(BYTES, cuts, stretch)).toEqual(whole);
  });
  fc.assert(property, seeded(30));
});

test('lines are the same in chunks of any size', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'é', '\n', '\0'), maxLength: 80, size: 'max' });
  const property = fc.property(text, fc.integer({ min: 1, max: 20 }), (content, chunk) => {
    const found = withFile(content, (file) =>
      Array.from(readLines(file, 0, { chunk, longest: 8 }), ({ bytes }) => bytes?.toString()),
    );
    const expected = content === '' ? [] : content.replace(/\n$/, '').split('\n');
    expect(found).toEqual(expected.map((line) => (Buffer.byteLength(line) > 8 ? undefined : line)));
  });
  fc.assert(property, seeded(200));
});

test('whole records are recovered round one that was cut off at any byte', () => {
  const record = fc.constantFrom(...RECORDS);
  const property = fc.property(record, record, record, fc.nat(), fc.nat(3), (first, cut, last, at, nuls) => {
    const [a, b, c] = [first, cut, last].map((value) => Buffer.from(JSON.stringify(value)));
    const line = Buffer.concat([a, b.subarray(0, 1 + (at % (b.length - 1))), Buffer.alloc(nuls), c]);
    const { records, damaged } = parseRecords(line);
    expect([records.filter(({ sessionId }) => sessionId), damaged]).toEqual([[first, last], true]);
  });
  fc.assert(property, seeded(200));
});

test('with stretches of bytes torn out, skimming gives the same events as parsing everything', () => {
  const tears = fc.array(fc.tuple(fc.nat(BYTES.length), fc.nat(3000)), { maxLength: 4 });
  const property = fc.property(tears, (spans) => {
    // A writer that dies leaves the start of a record, and the next one starts a new record.
    const tear = (bytes, [at, length]) =>
      Buffer.concat([bytes.subarray(0, at), bytes.subarray(bytes.indexOf(10, at + length) + 1 || bytes.length)]);
    const bytes = spans.reduce(tear, BYTES);
    expect(read(bytes)).toEqual(read(bytes, parseRecords));
  });
  fc.assert(property, seeded(100));
});

test('any value in any field is survived', () => {
  const hunks = [{ newStart: 1, lines: ['+made'] }];
  const bashEditDiff = { files: [{ filePath: shop.path('e.js'), hunks, created: true }], changedFiles: ['/f.js'] };
  const other = shop.claude().bash('true', { bashEditDiff });
  other.result(other.call('Read', { file_path: 'a.js', offset: 2 }), '2\tlast');
  const input = { notebook_path: 'n.ipynb', new_source: 'x = 1', edit_mode: 'replace' };
  other.result(other.call('NotebookEdit', input), 'Done', { ...input, original_file: '{}', updated_file: '[]' });
  const samples = [
    spoiled(RECORDS, { minLength: 10, maxLength: 60 }),
    spoiled(recordsOf(other.transcript), { minLength: 3, maxLength: 20 }),
  ];
  const property = fc.property(fc.oneof(...samples), (records) => {
    for (const event of stored(Buffer.from(records.map((record) => JSON.stringify(record)).join('\n')))) {
      expect(Number.isFinite(event.time)).toBe(true);
    }
  });
  fc.assert(property, seeded(200));
});

test('random bytes give no events', () => {
  const property = fc.property(fc.uint8Array({ maxLength: 3000, size: 'max' }), (bytes) => {
    expect(read(bytes).events).toEqual([]);
  });
  fc.assert(property, seeded(100));
});
