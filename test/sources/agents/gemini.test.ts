import fs from 'node:fs';
import { expect, test } from 'vitest';
import { actionOf } from '../../../src/sources/agents/gemini/calls.ts';
import { recordsOf } from '../../support/store.mjs';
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
  const { files } = actionOf({ name: 'replace', args, resultDisplay }, null);
  expect(files[0].edits[0].content).toEqual({ form: 'patch', hunks: [{ start: 1, lines }] });
});
