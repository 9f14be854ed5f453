import fs from 'node:fs';
import { expect, test } from 'vitest';
import { newEvent } from '../../../src/model/event.ts';
import { readAction } from '../../../src/sources/agents/gemini/calls.ts';
import { saveEvents } from '../../../src/store/save.ts';
import { recordsOf, writeRecords } from '../../support/store.mjs';
import { withSample } from './read.mjs';

test('a session kept as one document reads like its lines', async () => {
  const [lines, document] = [withSample('gemini'), withSample('gemini')];
  const log = document.logs.find((file) => file.includes('session-'));
  const [header, ...records] = recordsOf(log);
  const messages = [...new Map(records.filter(({ id }) => id).map((message) => [message.id, message])).values()];
  fs.rmSync(log);
  fs.writeFileSync(log.replace(/l$/, ''), JSON.stringify({ ...header, messages }, null, 2));
  expect(document.picture(await document.ingest())).toEqual(lines.picture(await lines.ingest()));
});

test('a damaged document is named', async () => {
  const { logs, ingest, warnings } = withSample('gemini');
  const document = logs[0].replace(/l$/, '');
  fs.writeFileSync(document, '{"sessionId":');
  expect(await ingest()).not.toEqual([]);
  expect(warnings).toEqual([`skipped ${document}: it is damaged or too large.`]);
});

test.each([
  [{ new_string: 'model' }, [' kept', '+model', ' user']],
  [{ new_string: 'model\nuser', modified_by_user: true, ai_proposed_content: 'model' }, [' kept', '+model', ' user']],
  [{ new_string: 'model\nuser', modified_by_user: true }, [' kept', ' model', ' user']],
])("what the user added to a proposal is not Gemini's: %j", (args, lines) => {
  const texts = { originalContent: 'kept\n', newContent: 'kept\nmodel\nuser\n' };
  const resultDisplay = { filePath: '/shop/a', ...texts, diffStat: { user_added_lines: 1 } };
  const { files } = readAction({ name: 'replace', args, resultDisplay }, null);
  expect(files[0].edits[0].content).toEqual({ form: 'patch', hunks: [{ start: 1, lines }] });
});

test.each([
  ['return sum + tax', '\treturn sum + tax; // net', ['+']],
  ['return sum + tax', '\treturn sum + tax * 2; // net', [' ']],
  ['round();\n\treturn sum + tax', '\tround();\n\treturn sum + tax; // net', ['+', '+']],
  ['return sum + tax', '\tlog();\n\treturn sum + tax; // net', [' ', '+']],
])("a part of a line that was accepted in the editor is Gemini's: %j as %j", (proposal, accepted, signs) => {
  const texts = { originalContent: '\treturn sum; // net\n', newContent: `${accepted}\n` };
  const resultDisplay = { filePath: '/shop/a', ...texts, diffStat: { user_added_lines: 1 } };
  const args = { new_string: texts.newContent, modified_by_user: true, ai_proposed_content: proposal };
  const [{ lines }] = readAction({ name: 'replace', args, resultDisplay }, null).files[0].edits[0].content.hunks;
  expect(lines.map((row) => row[0])).toEqual(['-', ...signs]);
});

test("the client's own messages are neither prompts nor remarks, also in the sandbox's folder", async () => {
  const { world, shop, store, ingest, picture } = withSample();
  // An earlier version had archived one of them.
  saveEvents(
    store,
    [newEvent({ id: 'gemini:3', kind: 'prompt', source: 'transcript', time: 1, text: 'Here is' })],
    null,
  );
  const write = {
    id: 'c',
    name: 'mcp_files_write_file',
    status: 'success',
    args: { path: shop.path('a.js'), content: 'one\n' },
  };
  const messages = [
    ['user', '<state_snapshot>Shop work</state_snapshot>'],
    ['user', '<scratchpad>So far</scratchpad>\n<state_snapshot>Shop work</state_snapshot>\n'],
    ['gemini', 'Got it. Thanks for the additional context!'],
    ['user', "Here is the user's editor context as a JSON object. {}"],
    ['user', "Here is a summary of changes in the user's editor context, in JSON format. {}"],
    ['user', 'Add a'],
    ['user', 'System: Potential loop detected.', { displayContent: 'Add a' }],
    ['user', 'Please continue.', { displayContent: 'Add a' }],
    ['gemini', '', { toolCalls: [write] }],
  ].map(([type, text, rest], index) => ({
    id: `${index}`,
    timestamp: 1e12 + index,
    type,
    content: [{ text }],
    ...rest,
  }));
  writeRecords(`${world.home}/.cache/.gemini/tmp/shop/chats/session-1.jsonl`, [{ sessionId: 'one' }, ...messages]);
  const events = await ingest();
  expect(picture(events)).toEqual(['prompt Add a', 'edit write a.js']);
  expect(JSON.stringify(events)).not.toContain('Thanks');
});
