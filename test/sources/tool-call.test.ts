import { expect, test } from 'vitest';
import { describeCall } from '../../src/sources/agents/claude-code/tool-call.ts';

const describe = (name, input, details, rest) =>
  describeCall({ name, input: { file_path: 'a.js', ...input }, details, outcome: 'ok', cwd: '/shop', ...rest });
const contentOf = (...call) => describe(...call).edits[0].content;
const patch = (...lines) => [{ oldStart: 1, newStart: 1, lines }];
const hunks = (...lines) => ({ form: 'patch', hunks: [{ start: 1, lines }] });

test('a path is made absolute, on Windows too', () => {
  expect(describe('Read', { file_path: './src/../a.js' }).path).toBe('/shop/a.js');
  expect(describe('Read', { file_path: 'src\\a.js' }, {}, { cwd: 'C:\\shop' }).path).toBe('c:/shop/src/a.js');
});

test("the result's patch is believed over the input, without its marks, CRs and byte-order mark", () => {
  const structuredPatch = patch(' \ufeffkeep\r', '-a', '\\ No newline at end of file', '+“b”');
  expect(contentOf('Edit', { old_string: 'a', new_string: '"b"' }, { structuredPatch })).toEqual(
    hunks(' keep', '-a', '+“b”'),
  );
});

test('without a patch, the edits are replayed on the original as the client makes them', () => {
  const edits = [
    { old_string: 'a', new_string: '$&' },
    { old_string: 'b', new_string: '' },
  ];
  expect(contentOf('MultiEdit', { edits }, { originalFileContents: 'a\nb\nc\n' })).toEqual(
    hunks('-a', '-b', '+$&', ' c'),
  );
});

test('an input alone gives replacements, or a new file when there is no old text', () => {
  expect(contentOf('Edit', { old_string: 'a\r\n', new_string: 'b\r\n', replace_all: true })).toEqual({
    form: 'replace',
    replacements: [{ oldText: 'a\n', newText: 'b\n', all: true }],
  });
  expect(contentOf('Edit', { old_string: '', new_string: 'b\n' })).toEqual({
    form: 'write',
    text: 'b\n',
    created: true,
  });
});

test('a Write counts as a creation only when something says so', () => {
  const created = (details, rest) => contentOf('Write', { content: 'a\n' }, details, rest).created;
  expect(created({ type: 'create', originalFile: null })).toBe(true);
  expect(created({ type: 'update', originalFile: null, structuredPatch: [] })).toBe(false);
  expect(created(undefined, { writeKind: 'create' })).toBe(true);
  expect(created(undefined, { resultText: 'File created successfully at: a.js' })).toBe(true);
  expect(created()).toBeNull();
});

test('a Write of CRLF text owns only the lines that it changed', () => {
  const details = { type: 'update', structuredPatch: patch('-a', '-b', '+a\r', '+B\r') };
  expect(contentOf('Write', { content: 'a\r\nB\r\n' }, details)).toEqual(hunks(' a', '-b', '+B'));
});

test('what the user changed before accepting is not added by Claude', () => {
  const details = { userModified: true, structuredPatch: patch('-a', '+proposed', '+theirs') };
  expect(contentOf('Edit', { old_string: 'a', new_string: 'proposed\nother' }, details)).toEqual(
    hunks('-a', '+proposed', ' theirs'),
  );
  const made = { userModified: true, type: 'create', content: 'proposed\ntheirs\n' };
  expect(contentOf('Write', { content: 'proposed\n' }, made)).toEqual(hunks('+proposed', ' theirs'));
});

test('a notebook edit is a patch, or else its source as a notebook spells it', () => {
  const input = { file_path: undefined, notebook_path: 'n.ipynb', new_source: 'a = "x"\nb' };
  expect(contentOf('NotebookEdit', input, { original_file: 'old\n', updated_file: 'new\n' })).toEqual(
    hunks('-old', '+new'),
  );
  expect(contentOf('NotebookEdit', input).texts).toEqual(['"source": "a = \\"x\\"\\nb"', '"a = \\"x\\"\\n",\n"b"']);
});

test("a command's edits come from the client's comparison where it made one", () => {
  const bashEditDiff = { files: [{ filePath: '/shop/gen.js', hunks: patch('+made') }], moreFiles: 0 };
  expect(describe('Bash', { command: 'node gen' }, { bashEditDiff })).toMatchObject({
    kind: 'shell',
    observed: true,
    edits: [{ path: '/shop/gen.js', content: hunks('+made'), strength: 'likely' }],
  });
});
