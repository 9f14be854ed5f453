import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { adviseOnLog } from '../../../src/sources/audit/advice.ts';
import { makeEvent } from '../../../src/sources/audit/events.ts';
import { newReaderState, readRecords } from '../../../src/sources/audit/reader.ts';
import { splitRecords } from '../../../src/sources/audit/records.ts';
import { seeded } from '../../support/fuzz.mjs';
import { lines } from '../../support/world.mjs';

const UTC = Date.UTC(2026, 2, 4, 10, 11, 12);
const LOCAL = new Date(2026, 2, 4, 10, 11, 12).getTime();
const SESSION = '0a1b2c3d-1111-4222-8333-444455556666';
const CART = '/ws/shop/cart.ts';
const READ_AT = 5;

/** Reads `text` as it grows to each of the lengths in `cuts`, saving the state in between as the store does. */
function read(text, { cuts = [], ...given } = {}) {
  const context = { base: '/ws/shop', session: null, impliedTool: 'Edit', sessionAround() {}, ...given };
  const bytes = Buffer.from(text);
  let [state, offset] = [newReaderState(), 0];
  return [...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), Infinity].flatMap((end) => {
    const { records, used } = splitRecords(bytes.subarray(offset, end), end === Infinity);
    const events = readRecords(records, state, context).map((entry) => makeEvent(entry, READ_AT));
    [state, offset] = [JSON.parse(JSON.stringify(state)), offset + used];
    return events;
  });
}

const jq = (tool, input) => `[2026-03-04T10:11:12Z] ${tool} ${[...JSON.stringify(input)].slice(0, 120).join('')}\n`;
const payload = (event, fields = {}) => ({
  session_id: 's1',
  cwd: '/ws/shop',
  hook_event_name: event,
  tool_name: 'Edit',
  tool_input: { file_path: CART, old_string: 'a', new_string: 'b' },
  ...fields,
});

describe('a header row', () => {
  const rows = (separator, ...cells) => lines(...cells.map((row) => row.join(separator)));
  const TIME = '2026-03-04T10:11:12Z';

  test.each(['sep=,', 'Tool calls in March,,\n,,', '```csv', ',Call,', `time,tool\n${TIME},Stop`])(
    'is found below %j',
    (top) => {
      const text = rows(',', [top], ['timestamp', 'session', 'tool', 'file'], [TIME, 's1', 'Edit', CART]);
      expect(read(text, { cuts: [9] })).toMatchObject([{ session: 's1', path: CART }]);
    },
  );

  test('is not a line of a command', () => {
    const text = lines(`${TIME},Bash,cat <<END`, 'time,session,file', `${TIME},Edit,${CART}`);
    expect(read(text)[1]).toMatchObject({ session: null, path: CART });
  });

  test.each([
    ['time,command,tool', `${TIME},"echo ""a"", b",Bash`],
    ['time,session,tool,target,checked', `${TIME},s1,Bash,"echo ""a"", b",yes`],
    ['time,tool,file,command,', `${TIME},Bash,,"echo ""a"", b",`],
  ])('names the column of the command: %s', (header, row) => {
    expect(read(lines(header, row))).toMatchObject([{ tool: 'Bash', text: 'echo "a", b' }]);
  });

  test.each([',', ';', '\t', ' | '])('names the column of the session, with %j between them', (separator) => {
    const text = rows(
      separator,
      ['timestamp', 'tool', '"Session ID"', 'target'],
      [TIME, 'Edit', 'morning', CART],
      [TIME, 'Bash', '"s-2"', `npm test${separator}echo done`],
      [TIME, 'Edit', 'none', CART],
    );
    expect(read(text, { cuts: [50, 90] })).toMatchObject([
      { session: 'morning', inferredSession: null, path: CART },
      { session: 's-2', text: `npm test${separator}echo done` },
      { session: null, path: CART },
    ]);
  });

  test('is not trusted where a command has run over several columns', () => {
    const text = rows(',', ['time', 'tool', 'command', 'session'], [TIME, 'Bash', 'cut -f1', '2', 's1']);
    expect(read(text)).toMatchObject([{ session: null }]);
  });

  test.each(['s1', SESSION])('leaves a line of session %s the id under which it may be stored', (session) => {
    const row = [TIME, session, 'Edit', CART];
    const idOf = (...all) => read(rows(',', ...all))[0].id;
    expect(idOf(['time', 'session', 'tool', 'file'], row)).toBe(idOf(row));
  });
});

describe('a quoted cell', () => {
  const TIME = '2026-03-04T10:11:12Z';
  const COMMAND = `cat > a.csv <<END\n"x",y\n\n${TIME},Edit,/ws/shop/other.ts\n${'long '.repeat(1000)}\nEND`;
  const quoted = (text) => `"${text.replaceAll('"', '""')}"`;

  test.each([
    ['a header', ['time,tool,command,session'], ',', ',s1'],
    ['no header', [], ',', ''],
    ['semicolons', [], ';', ''],
    ['tabs', ['time\ttool\tcommand'], '\t', ''],
  ])('holds its line breaks wherever the log is caught, with %s', (_, header, separator, end) => {
    const row = (...cells) => [TIME, ...cells].join(separator);
    const text = lines(...header, row('Bash', quoted(COMMAND)) + end, row('Edit', CART) + end);
    const property = fc.property(fc.array(fc.nat(200), { maxLength: 3 }), (cuts) => {
      expect(read(text, { cuts })).toMatchObject([{ kind: 'shell', text: COMMAND }, { path: CART }]);
    });
    fc.assert(property, seeded(20));
    expect(read(text.slice(0, text.lastIndexOf('"') + 1 + end.length))).toMatchObject([{ text: COMMAND }]);
  });

  test.each([[[]], [[`${TIME},Bash,"ls -l"`]]])('that is never closed ends with its line, before %j', (later) => {
    const text = lines(`${TIME},Bash,"echo cut`, `${TIME},Edit,${CART}`, ...later);
    expect(read(text).map(({ kind }) => kind)).toEqual(['shell', 'edit', ...later.map(() => 'shell')]);
  });

  test('has the id that its first line was stored under', () => {
    const idOf = (text) => read(lines(`${TIME},Bash,${text}`))[0].id;
    expect(idOf('"echo one\necho two"')).toBe(idOf('"echo one'));
  });
});

describe('the jq log', () => {
  test('a line is a call that may not have been allowed, in no known session', () => {
    expect(read(jq('Read', { file_path: CART }))).toMatchObject([
      { kind: 'read', source: 'audit-log', time: UTC, timed: true, path: CART, outcome: 'unknown', session: null },
    ]);
  });

  test('a whole input gives its content', () => {
    const [{ edits }] = read(jq('Write', { file_path: CART, content: 'x\n' }));
    expect(edits).toEqual([
      { path: CART, strength: 'certain', content: { form: 'write', text: 'x\n', created: null } },
    ]);
  });

  test('wherever an input is cut, the fragments are starts of the real texts', () => {
    const [oldText, newText] = ['\t"a\\b"\u0001', 'é😀\\\n"x"\\u00'];
    const input = JSON.stringify({ file_path: CART, old_string: oldText, new_string: newText, replace_all: false });
    const seen = new Set();
    for (let length = input.indexOf(','); length < input.length; length++) {
      const [{ path, pathIsCut, edits }] = read(`[2026-03-04T10:11:12Z] Edit ${input.slice(0, length)}\n`);
      const { form, oldStart = '', newStart = '' } = edits[0].content;
      expect([path, pathIsCut, form]).toEqual([CART, false, 'touch']);
      expect([oldStart, newStart]).toEqual([oldText.slice(0, oldStart.length), newText.slice(0, newStart.length)]);
      seen.add(newStart);
    }
    expect(seen.size).toBe([...newText].length + 1);
  });

  test("the start of a Write's content is a fragment", () => {
    const [{ edits }] = read(jq('Write', { file_path: CART, content: `one\r\n${'x'.repeat(200)}` }));
    expect(edits[0].content).toEqual({ form: 'touch', newStart: expect.stringMatching(/^one\nx+$/) });
  });

  test('a path is cut only when its closing quote is', () => {
    const [whole, cut] = [105, 106].map((length) => read(jq('Edit', { file_path: '/ws/'.padEnd(length, 'x') }))[0]);
    expect([whole.pathIsCut, cut.pathIsCut]).toEqual([false, true]);
    expect(read(jq('Edit', { file_path: `${'/ws/'.padEnd(104, 'x')}/.github` }))[0].path).toMatch(/x\/\.$/);
  });

  test('"null null" is the start of a subagent', () => {
    expect(read('[2026-03-04T10:11:12Z] null null\n')).toMatchObject([
      { kind: 'subagent', tool: null, subagent: null },
    ]);
  });
});

describe('other formats', () => {
  const edit = { kind: 'edit', path: CART };
  const windows = 'c:/Users/Ann Lee/shop/cart.ts';
  test.each([
    [`{"ts":"2026-03-04T10:11:12Z","session":"s1","tool":"Edit","file":"${CART}"}`, { time: UTC, session: 's1' }],
    [
      `{"timestamp":${UTC},"toolName":"Edit","filePath":"cart.ts","session_id":"unknown"}`,
      { time: UTC, session: null },
    ],
    [`{"date":"2026-03-04","time":"10:11:12","action":"modified","path":"${CART}"}`, { time: LOCAL }],
    [JSON.stringify({ timestamp: '2026-03-04T10:11:12.123456', ...payload('PreToolUse') }), { time: LOCAL + 123 }],
    ...['input', 'hook_data', 'attrs'].map((key) => [
      JSON.stringify({ ts: UTC / 1000, [key]: payload('PostToolUse') }),
      { time: UTC, outcome: 'ok' },
    ]),
    [JSON.stringify({ ts: UTC, tool: 'Edit', input: { file_path: CART } }), {}],
    [
      JSON.stringify({ ts: UTC, tool: 'Edit', command: '{"file_path":"C:\\\\w\\\\a.js","old_str' }),
      { path: 'c:/w/a.js' },
    ],
    [`{"timestamp":"2026-03-04T10:11:12.3NZ","tool":"Edit","command":"${CART}"}`, { time: UTC, text: null }],
    [`{"ts":${UTC},"tool":"Edit","file":"${CART}","status":"blocked"}`, { outcome: 'denied' }],
    [`{"ts":${UTC},"tool":"Edit","file":"${CART}","diff":"cut he`, { time: UTC }],
    [`[2026-03-04 10:11:12] Modified: ${CART}`, { time: LOCAL }],
    [`[2026-03-04 10:11:12] [INFO] [PostToolUse] Tool: Edit, File: ${CART}`, { outcome: 'ok' }],
    [`[2026-03-04 10:11:12] BLOCKED Write ${CART} (protected)`, { outcome: 'denied', tool: 'Write' }],
    [`[2026-03-04 10:11:12] Edit {'file_path': '${CART}', 'old_string': 'a'}`, {}],
    [`2026-03-04T12:11:12+02:00 | Edit | ${CART}`, { time: UTC }],
    [`2026-03-04T10:11:12Z | ${SESSION} | /ws/shop | Edit | ${CART}`, { session: SESSION, cwd: '/ws/shop' }],
    [`2026-03-04T10:11:12Z | /ws/shop | Edit | cart.ts`, { cwd: '/ws/shop' }],
    [`[2026-03-04T10:11:12Z] session=unknown | tool=Edit | path=${CART}`, { session: null }],
    [`2026-03-04T10:11:12Z tool=Edit path=/ws/my shop/a.ts session=s1`, { path: '/ws/my shop/a.ts', session: 's1' }],
    ['2026-03-04 10:11:12  Write   C:\\Users\\Ann Lee\\shop\\cart.ts', { path: windows }],
    [
      '2026-03-04T05:11:12.1234567-05:00\tEdit\tC:\\\\Users\\\\Ann Lee\\\\shop\\\\cart.ts',
      { path: windows, time: UTC + 123 },
    ],
    [`${UTC / 1000}:${CART}:api`, { time: UTC }],
    [`${UTC}:C:\\Users\\Ann Lee\\shop\\cart.ts:api`, { time: UTC, path: windows }],
    [`${UTC / 1000}\t${CART}\tapi`, { time: UTC }],
    [`"2026-03-04 10:11:12","Edit","/ws/a,b.ts"`, { path: '/ws/a,b.ts' }],
    [`Wed Mar  4 10:11:12 UTC 2026: Edited ${CART}`, { time: UTC }],
    [`[Wed 04 Mar 2026 10:11:12 AM CET] Edit - ${CART}`, { time: LOCAL }],
    [`04.03.2026 10:11:12 Edit ${CART}`, { time: LOCAL }],
    [`[2026-03-04T10:11:12Z] ${JSON.stringify(payload('PostToolUse'))}`, { time: UTC, session: 's1' }],
    [`[2026-03-04T10:11:12Z] ${JSON.stringify(payload('PostToolUse'), null, 2)}`, { time: UTC, session: 's1' }],
    [JSON.stringify(payload('PostToolUseFailure'), null, 2), { timed: false, time: READ_AT, outcome: 'failed' }],
    [`2026-03-04 10:11:12 | 0a1b2c3d | ${CART}`, { time: LOCAL }],
    [`2026-02-30 10:11:12 | Edit | ${CART}`, { timed: false }],
    [CART, { timed: false }],
    [`[10:11:12] Edit cart.ts`, { timed: false }],
    [`2026-03-04 10:11:12 | Edit | ${'/ws/'.padEnd(60, 'x')}`, { path: '/ws/'.padEnd(60, 'x'), pathIsCut: true }],
    [`2026-03-04 10:11:12 | Edit | /ws/sh...`, { path: '/ws/sh', pathIsCut: true }],
    ['[2026-03-04 10:11:12] Tool: Edit', { path: null, edits: [] }],
    ['2026-03-04 10:11:12 | Bash | cat a.txt | wc', { kind: 'shell', path: null, text: 'cat a.txt | wc' }],
    ['[2026-03-04 10:11:12] Bash: ls | wc', { kind: 'shell', path: null, text: 'ls | wc' }],
    [`[2026-03-04 10:11:12] Grep ${CART}`, { kind: 'tool', path: null }],
  ])('%s', (text, expected) => {
    expect(read(lines(text))).toMatchObject([{ ...edit, ...expected }]);
  });

  test.each([',', ';', '\t', ' | '])('columns split by %j may be quoted, coloured and in any order', (separator) => {
    const columns = ['2026-03-04T10:11:12Z', 'Read', CART];
    for (const row of [
      columns,
      columns.map((text) => `"${text}"`),
      columns.toReversed(),
      columns.map((text) => `\x1b[32m${text}\x1b[0m`),
    ]) {
      expect(read(lines(row.join(separator)))).toMatchObject([{ kind: 'read', path: CART, time: UTC }]);
    }
  });

  test('a payload that names no tool and has no new text is no edit', () => {
    expect(read(JSON.stringify({ tool_input: { file_path: CART } }))).toEqual([]);
  });

  test('a raw payload gives the patch that was made', () => {
    const structuredPatch = [{ oldStart: 1, oldLines: 1, newStart: 1, newLines: 1, lines: ['-a', '+b'] }];
    const array = JSON.stringify(
      [payload('PostToolUse', { tool_response: { filePath: CART, structuredPatch } })],
      null,
      2,
    );
    expect(read(array)[0].edits[0].content).toEqual({ form: 'patch', hunks: [{ start: 1, lines: ['-a', '+b'] }] });
  });

  test('whole payloads need no times, also while they are only reads', () => {
    const advice = (fields) => {
      const state = newReaderState();
      readRecords([JSON.stringify(payload('PostToolUse', fields))], state, { base: null, session: null });
      return adviseOnLog(state.tally);
    };
    expect(advice({ tool_name: 'Read', tool_input: { file_path: CART } })).toBeNull();
    expect(advice({ tool_input: { file_path: CART } })).toMatch(/no times and no content/);
  });

  test('a payload from Cursor is not Claude’s', () => {
    expect(read(lines(JSON.stringify(payload('PostToolUse', { cursor_version: '2.4.0' }))))).toEqual([]);
  });

  test('a list of commands has no times', () => {
    expect(read(lines('npm run lint - Check style'), { impliedTool: 'Bash' })).toMatchObject([
      { kind: 'shell', text: 'npm run lint', timed: false },
    ]);
  });

  test('a byte order mark, CRLF, blank lines and comments change nothing', () => {
    const [first, second] = [jq('Read', { file_path: CART }), `2026-03-04 10:11:12 | Edit | ${CART}\n`];
    expect(read(`\ufeff# my log\n\n${first}\n----\n${second}`.replaceAll('\n', '\r\n'))).toEqual(read(first + second));
  });

  test('lines may end in CR alone, in any format', () => {
    const cut = jq('Write', { file_path: CART, content: 'x'.repeat(200) });
    const indented = JSON.stringify(payload('PostToolUse', { ts: UTC }), null, 2);
    const text = cut + lines(`{"ts":${UTC},"tool":"Read","file":"${CART}","cut he`, indented, `${UTC} | Edit | a.ts`);
    expect(read(text)).toHaveLength(4);
    expect(read(text.replaceAll('\n', '\r'))).toEqual(read(text));
  });

  test.each(['view_image', 'lint-staged', 'Geöffnet'])(
    'a column with the unknown tool %j is not taken for an edit',
    (tool) => expect(read(lines(`2026-03-04 10:11:12,${tool},${CART}`))).toEqual([]),
  );

  test('the lines that a command spills over are no calls', () => {
    const text = lines('[2026-03-04 10:11:12] Bash: cat <<EOF', 'Edit /ws/a.ts', '/ws/b.ts', 'EOF');
    expect(read(text)).toMatchObject([{ kind: 'shell' }]);
  });

  test('a line about something else that names a file is no edit', () => {
    expect(read(lines(`[2026-03-04 10:11:12] Formatted ${CART}`, `2026-03-04 10:11:12 | lint | ${CART}`))).toEqual([]);
  });

  test('a Post line completes the latest Pre line, and the one before stays unknown', () => {
    const line = (second, phase) => `2026-03-04T10:11:${second}Z | ${phase} | Edit | ${CART}`;
    const [refused, pre, post] = read(lines(line(10, 'PreToolUse'), line(12, 'PreToolUse'), line(15, 'PostToolUse')));
    expect(post).toMatchObject({ id: pre.id, time: UTC, ended: UTC + 3000, outcome: 'ok' });
    expect(refused.id).not.toBe(pre.id);
  });

  test('Pre and Post payloads in two files are one call', () => {
    const [pre, post] = ['PreToolUse', 'PostToolUse'].map((event) =>
      read(JSON.stringify([payload(event), payload(event)])).map(({ id }) => id),
    );
    expect(post).toEqual(pre);
    expect(new Set(pre).size).toBe(2);
  });
});

describe('any bytes', () => {
  const piece = fc.oneof(
    fc.constantFrom(
      ...'\n \n \r\n \r { } [ ] " \\ , : | \t = \ufeff \0 Edit Bash PreToolUse PostToolUse null'.split(' '),
      ' ',
      CART,
    ),
    fc.constantFrom(
      '[2026-03-04T10:11:12Z] ',
      '1772619072',
      '"tool_input":',
      '"file_path":',
      '"tool":',
      'path=',
      '"__proto__":',
    ),
    fc.constantFrom(jq('Read', { file_path: CART }), JSON.stringify(payload('PostToolUse'), null, 2)),
    fc.string({ unit: 'binary', maxLength: 4 }),
    fc.json({ maxDepth: 2 }),
    fc
      .dictionary(
        fc.constantFrom(...Object.keys(payload()), 'ts', 'input', 'tool_response'),
        fc.jsonValue({ maxDepth: 2 }),
      )
      .map((fields) => JSON.stringify({ ...payload('PostToolUse'), ...fields })),
  );

  test('give the same events however they are chunked', () => {
    const property = fc.property(fc.array(piece, { size: 'medium' }), fc.array(fc.nat()), (pieces, cuts) => {
      expect(read(pieces.join(''), { cuts })).toEqual(read(pieces.join('')));
    });
    fc.assert(property, seeded(200));
  });

  test.each(['{"a":', '[', ' ', 'a ', 'a.', 'a/', '|', ',"', '(', 'k=v ', '\\', '1', ' - ', '\n{', ':'])(
    'are read to their end when they repeat %j',
    (unit) => {
      for (const start of ['', '{"tool":"Edit","input":', '[2026-03-04 10:11:12] Edit /w', '2026-03-04 10:11:12,']) {
        for (const impliedTool of ['Edit', 'Bash']) {
          const text = `${start}${unit.repeat(unit.includes('\n') ? 1000 : 100_000)}x\n${jq('Read', { file_path: CART })}`;
          expect(read(text, { impliedTool }).at(-1)).toMatchObject({ kind: 'read', path: CART });
        }
      }
    },
  );

  test('nested beyond any real use are skipped', () => {
    const deep = `{"tool":"Edit","tool_input":{"a":${'['.repeat(100_000)}${']'.repeat(100_000)}}}\n`;
    expect(read(deep + jq('Read', { file_path: CART })).at(-1)).toMatchObject({ kind: 'read' });
  });
});
