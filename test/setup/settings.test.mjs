import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { originalOf } from '../../src/setup/insertions.ts';
import { programsIn, recorderCommand } from '../../src/setup/programs.ts';
import { addRecorder, hasRecorder, removeRecorder } from '../../src/setup/settings.ts';

const COMMAND = 'record # cc-blame';
const OWN_HOOK = '{ "hooks": [{ "type": "command", "command": "say done" }] }';

test.each([
  ['tabs and comments', `{\n\t// mine\n\t"model": "opus" // best\n}\n`],
  ['CRLF and a byte-order mark', '\ufeff{\r\n    "model": "opus"\r\n}'],
  ['one line', '{"model":"opus"}'],
  ['trailing commas', `{\n  "hooks": {\n    "Stop": [\n      ${OWN_HOOK},\n    ],\n  },\n}\n`],
  ['other hooks', `{\n  "hooks": {\n    "Stop": [${OWN_HOOK}] /* , */\n  },\n  "env": {}\n}\n`],
])('settings with %s gain the recorder, and lose nothing', (_, text) => {
  const added = addRecorder(text, COMMAND);
  expect(hasRecorder(added.text, COMMAND)).toBe(true);
  expect(originalOf(added)).toBe(text);
  expect(removeRecorder(added.text)).toBe(text);
});

test('the new lines follow the file’s indent and line endings', () => {
  const { text } = addRecorder('{\r\n\t"model": "opus"\r\n}\r\n', COMMAND);
  expect(text).toBe(`${JSON.stringify(JSON.parse(text), null, '\t')}\n`.replaceAll('\n', '\r\n'));
});

test('a hook that the user has put beside the recorder outlasts it', () => {
  const settings = JSON.parse(addRecorder('', COMMAND).text);
  settings.hooks.Stop[0].hooks.push({ type: 'command', command: 'say done' });
  const rest = removeRecorder(JSON.stringify(settings, null, 2));
  expect(JSON.parse(rest)).toEqual({ hooks: { Stop: [JSON.parse(OWN_HOOK)] } });
});

test.each(['{"a": }', '[]', '{"hooks": []}', '{"hooks": {"Stop": {}}}'])('%s is refused', (text) => {
  expect(() => addRecorder(text, COMMAND)).toThrow(SyntaxError);
});

test('any settings keep their values', () => {
  const settings = fc.dictionary(fc.constantFrom('env', 'model', '//', '}'), fc.jsonValue({ maxDepth: 2 }));
  const keepsValues = (values, indent) => {
    const text = JSON.stringify(values, null, indent);
    const added = addRecorder(text, COMMAND).text;
    const { hooks: _, ...rest } = JSON.parse(added);
    expect([rest, parse(removeRecorder(added))]).toEqual([JSON.parse(text), parse(text)]);
  };
  fc.assert(fc.property(settings, fc.constantFrom(0, 2, '\t'), keepsValues), { seed: 1, numRuns: 50 });
});

test('paths with spaces and quotes are quoted in the hook’s command', () => {
  const programs = { node: 'c:/Program Files/node.exe', recorder: "c:/Users/A O'B/recorder.cjs", state: 'c:/$x' };
  expect(recorderCommand(programs)).toContain(`'c:/Program Files/node.exe' 'c:/Users/A O'\\''B/recorder.cjs' 'c:/$x'`);
  expect(programsIn(recorderCommand(programs))).toEqual(programs);
});
