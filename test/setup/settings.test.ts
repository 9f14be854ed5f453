import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { parseHookCommand } from '../../src/recorder/hook-command.ts';
import { addBlock, buildHookBlock, hasBlock, removeBlock } from '../../src/setup/hook-blocks.ts';
import { removeInsertions } from '../../src/setup/insertions.ts';
import { buildRecorderCommand } from '../../src/setup/programs.ts';
import { addRecorder, findRecorderCommands, hasRecorder, removeRecorder } from '../../src/setup/settings.ts';
import { seeded, textOf } from '../support/fuzz.mjs';

const COMMAND = { command: 'record # cc-blame' };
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
  expect(removeInsertions(added)).toBe(text);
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
  fc.assert(fc.property(settings, fc.constantFrom(0, 2, '\t'), keepsValues), seeded(50));
});

test('a comment that ends in CR alone does not swallow the recorder', () => {
  expect(hasRecorder(addRecorder('{"model": "opus" // best\r}', COMMAND).text, COMMAND)).toBe(true);
});

test('settings that are nested beyond any real use are refused', () => {
  expect(() => addRecorder(`{"a":${'['.repeat(100_000)}${']'.repeat(100_000)}}`, COMMAND)).toThrow(SyntaxError);
});

test('comments and blanks anywhere stay, also once the recorder has been taken out again', () => {
  const tokens = `{ "env" : { } , "hooks" : { "Stop" : [ ${OWN_HOOK} ] , "PreToolUse" : [ ] } }`.match(/"[^"]*"|\S/g);
  const gap = textOf([' ', '\t', '\n', '\r\n', '/* #, } */', '// #, ] "\n'], 2);
  const gaps = fc.array(gap, { minLength: tokens.length, maxLength: tokens.length });
  const property = fc.property(gaps, (between) => {
    const text = tokens.map((token, index) => token + between[index]).join('');
    const added = addRecorder(text, COMMAND);
    expect([hasRecorder(added.text, COMMAND), removeInsertions(added)]).toEqual([true, text]);
    const rest = removeRecorder(added.text);
    expect([findRecorderCommands(rest), rest.match(/#,/g)]).toEqual([[], text.match(/#,/g)]);
    expect(parse(rest)).toMatchObject({ env: {}, hooks: { Stop: [JSON.parse(OWN_HOOK)] } });
  });
  fc.assert(property, seeded(50));
});

test('settings with any stretch replaced gain the recorder, or are refused', () => {
  const sound = `{\n  "hooks": {\n    "Stop": [${OWN_HOOK}]\n  }\n}\n`;
  const scrap = textOf([...'{}[]",:\\\n\r\0 ', '//', '/*', '*/', 'null', '"hooks":', '\ufeff'], 3);
  const property = fc.property(fc.nat(sound.length), fc.nat(4), scrap, (at, length, other) => {
    const text = sound.slice(0, at) + other + sound.slice(at + length);
    let added;
    try {
      added = addRecorder(text, COMMAND);
    } catch (error) {
      expect(error).toBeInstanceOf(SyntaxError);
      return;
    }
    expect([hasRecorder(added.text, COMMAND), removeInsertions(added)]).toEqual([true, text]);
    expect(findRecorderCommands(removeRecorder(added.text))).toEqual([]);
  });
  fc.assert(property, seeded(500));
});

test('any hook script gains the block, and loses only that', () => {
  const pieces = ['#!/bin/sh\n', '# note\n', '\n', '\r\n', ' ', 'exit 0\n', '. "$(dirname "$0")/_/husky.sh"\n', '\xe9'];
  const property = fc.property(textOf(pieces, 8), fc.constantFrom('pre-commit', 'pre-push'), (script, name) => {
    const added = addBlock(script, buildHookBlock(name));
    expect([hasBlock(added.text, name), removeInsertions(added), removeBlock(added.text, name)]).toEqual([
      true,
      script,
      script,
    ]);
  });
  fc.assert(property, seeded(300));
});

test('paths with spaces and quotes are quoted in the hook’s command', () => {
  const programs = { node: 'c:/Program Files/node.exe', recorder: "c:/Users/A O'B/recorder.cjs", state: 'c:/$x' };
  const command = buildRecorderCommand(programs, 'linux');
  expect(command.command).toContain(`'c:/Users/A O'\\''B/recorder.cjs' 'c:/$x'`);
  expect(parseHookCommand(command)).toEqual({ ...programs, findsNode: true });
});

test('on Windows the hook needs no shell, and is told from a command of an earlier init', () => {
  const programs = { node: 'c:/Program Files/node.exe', recorder: "c:/Users/A O'B/recorder.cjs", state: 'c:/$x' };
  const command = buildRecorderCommand(programs, 'win32');
  expect([command.command, parseHookCommand(command)]).toEqual([programs.node, { ...programs, findsNode: false }]);
  const { text } = addRecorder('{}', command);
  expect([hasRecorder(text, command), JSON.parse(removeRecorder(text))]).toEqual([true, {}]);
  expect(hasRecorder(text, buildRecorderCommand({ ...programs, state: 'c:/y' }, 'win32'))).toBe(false);
  expect(hasRecorder(addRecorder('{}', COMMAND).text, command)).toBe(false);
});
