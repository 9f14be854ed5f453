import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchOwnCommit, matchRewrite } from '../../../src/attribution/team/match.ts';
import { LineTable } from '../../../src/diff/line-table.ts';
import { entryOf, readManifest, readTeamFile, writeTeamFile } from '../../../src/sources/team/format.ts';
import { mapLinesToAuthors, readGitAiNote } from '../../../src/sources/team/git-ai-note.ts';

const PATH = 'cart.js';
const TEXTS = ['', '}', 'return null;', 'const discountAmount = computeDiscount();', 'chargeCustomerForShipping();'];
const hashOf = (text) => String(TEXTS.indexOf(text)).repeat(10);
const prints = (maxLength) => fc.array(fc.constantFrom('^', '$', '?', ...TEXTS.map(hashOf)), { maxLength });
const facts = fc.record({
  confidence: fc.constantFrom('certain', 'likely'),
  session: fc.option(fc.string()),
  subagent: fc.option(fc.record({ id: fc.string(), type: fc.option(fc.string()) })),
  model: fc.option(fc.string()),
  time: fc.option(fc.nat(9)),
  prompt: fc.option(fc.string({ unit: 'binary' })),
});
const who = fc.oneof(
  fc.record({ agent: fc.constant('claude-code'), actor: fc.constantFrom('claude', 'mixed', 'unknown') }),
  fc.record({ agent: fc.constantFrom('codex', 'a-later-agent'), actor: fc.constantFrom('bot', 'unknown') }),
);
const edit = fc.option(fc.tuple(who, facts).map((parts) => Object.assign({}, ...parts)));
const hunk = fc
  .tuple(fc.nat(12), prints(3), prints(3), prints(4), prints(8), fc.tuple(edit, edit, edit))
  .map(([start, above, below, removed, added, by]) => ({
    start,
    above,
    below,
    removed,
    added,
    edits: added.map((_, offset) => by[offset % 2]),
    removers: removed.map((_, offset) => by[1 + (offset % 2)]),
  }));
const change = fc.record({
  commit: fc.constant('a'.repeat(40)),
  authored: fc.nat(3),
  from: fc.option(fc.string()),
  last: edit,
  hunks: fc.array(hunk, { maxLength: 3 }),
});
const file = fc.record({ path: fc.constant(PATH), changes: fc.array(change, { maxLength: 4 }) });
const read = (text) => readTeamFile(Buffer.from(text), entryOf(PATH));

function rewriteOf(texts, added = [...texts.keys()], before = []) {
  const table = new LineTable(PATH);
  const lines = texts.map((text) => table.line(text));
  const old = { before, oldFingerprints: before.map(hashOf), removed: [...before.keys()] };
  return { lines, fingerprints: texts.map(hashOf), added: new Set(added), ...old, authored: 2, committed: 5 };
}

/** The value with the `nth` of its parts, at any depth, replaced. */
function spoil(value, nth, junk) {
  const slots = (holder) =>
    Object.entries(holder).flatMap(([key, part]) => [
      [holder, key],
      ...(part && typeof part === 'object' ? slots(part) : []),
    ]);
  const all = slots(value);
  const [holder, key] = all[nth % all.length];
  holder[key] = junk;
  return value;
}

test('published evidence reads back as it was written', () => {
  fc.assert(fc.property(file, (one) => void expect(read(writeTeamFile(one))).toEqual(one)));
});

test('evidence with any part spoiled is refused, or claims only lines that the commit changed', () => {
  const texts = fc.array(fc.constantFrom(...TEXTS), { maxLength: 12 });
  const junk = fc.oneof(fc.jsonValue(), fc.integer(), fc.constantFrom(-1, 1e300, '?', '^ $'));
  const property = fc.property(
    file,
    fc.nat(),
    junk,
    fc.tuple(texts, texts),
    fc.array(fc.nat(11)),
    (one, nth, value, [before, after], added) => {
      const changes = read(JSON.stringify(spoil(JSON.parse(writeTeamFile(one)), nth, value)))?.changes ?? one.changes;
      const rewrite = rewriteOf(
        after,
        added.filter((index) => index < after.length),
        before,
      );
      const { edits } = matchRewrite(rewrite, changes, () => false);
      for (const index of edits.added.keys()) expect(rewrite.added).toContain(index);
      for (const matches of [edits, ...changes.map((own) => matchOwnCommit(own, before, after, hashOf))]) {
        for (const index of matches.added.keys()) expect(after[index]).toBeDefined();
        for (const index of matches.removed.keys()) expect(before[index]).toBeDefined();
      }
    },
  );
  fc.assert(property, { numRuns: 1000 });
});

test('bytes of any kind are no evidence', () => {
  const bytes = fc.oneof(fc.uint8Array(), fc.json(), fc.constant('['.repeat(1e5))).map((given) => Buffer.from(given));
  fc.assert(
    fc.property(bytes, (given) => {
      expect(readTeamFile(given, entryOf(PATH))).toBeNull();
      expect(readManifest(given)).toBe('invalid');
      expect(readGitAiNote(given).size).toBe(0);
    }),
  );
});

test('evidence filed under another path is refused', () => {
  expect(read(writeTeamFile({ path: 'other.js', changes: [] }))).toBeNull();
});

test('hunks made to match everywhere do not stall the matching', () => {
  const texts = Array.from({ length: 20_000 }, (_, index) => TEXTS[3 + (index % 2)]);
  const by = { actor: 'claude', confidence: 'certain', session: null, time: null };
  const short = {
    start: 0,
    above: [],
    below: [],
    removed: [],
    added: texts.slice(0, 60).map(hashOf),
    edits: Array(60).fill(by),
  };
  const long = { ...short, added: ['^', ...Array(200_000).fill('?'), '0'.repeat(10)], edits: Array(200_002).fill(by) };
  const changes = [{ authored: 1, hunks: [...Array(5000).fill(short), long] }];
  expect(matchRewrite(rewriteOf(texts), changes, () => false).edits.added.size).toBeLessThan(texts.length);
});

test('a note of any shape gives authors only to lines that exist, the last entry winning', () => {
  const range = fc.tuple(fc.nat(30), fc.oneof(fc.nat(30), fc.constant(999_999_999)));
  const entries = fc.array(fc.tuple(fc.constantFrom('s_1', 's_2', 'h_1'), fc.array(range, { minLength: 1 })));
  const sessions = { s_1: { agent_id: { tool: 's_1' } }, s_2: { agent_id: { tool: 's_2' } } };
  fc.assert(
    fc.property(entries, fc.constantFrom('\n', '\r\n'), fc.jsonValue(), (given, newline, prompts) => {
      const rows = given.map(([key, ranges]) => `  ${key} ${ranges.map((pair) => pair.join('-')).join(',')},x,`);
      const text = [PATH, ...rows, '  junk', '---', JSON.stringify({ sessions, prompts })].join(newline);
      const authors = mapLinesToAuthors(readGitAiNote(Buffer.from(text)).get(PATH) ?? [], 20);
      for (let line = 1; line <= 30; line++) {
        const [key] = given.findLast(([, ranges]) => ranges.some(([a, b]) => a >= 1 && a <= line && line <= b)) ?? [];
        const author = authors.get(line - 1);
        expect(author === 'human' ? 'h_1' : author?.tool).toBe(line <= 20 ? key : undefined);
      }
    }),
  );
});

test('a note with spoiled metadata is read without failing', () => {
  const metadata = () => ({
    sessions: { s_1: { agent_id: { tool: 'claude', id: 'a', model: 'b' }, human_author: 'c' } },
  });
  fc.assert(
    fc.property(fc.nat(), fc.jsonValue(), fc.constantFrom('s_1', '__proto__', 'constructor'), (nth, junk, key) => {
      const note = readGitAiNote(Buffer.from(`a\n  ${key} 1\n---\n${JSON.stringify(spoil(metadata(), nth, junk))}`));
      for (const field of Object.values(note.get('a')[0].author))
        expect(field === null || typeof field === 'string').toBe(true);
    }),
  );
});
