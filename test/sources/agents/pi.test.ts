import path from 'node:path';
import { expect, test } from 'vitest';
import { readAction, readToolResult } from '../../../src/sources/agents/pi/calls.ts';
import { recordsOf, writeRecords } from '../../support/store.mjs';
import { withSample } from './read.mjs';

const LATER = '2026-12-27T00:00:00.000Z';
const entry = (id, message) => ({ type: 'message', id, timestamp: LATER, message });

test('a fork leaves what it copies with the original, and keeps only the words of a prompt', async () => {
  const { world, logs, ingest } = withSample('pi');
  const before = await ingest();
  const [header, ...entries] = recordsOf(logs[0]);
  world.env.PI_CODING_AGENT_SESSION_DIR = '~/chats';
  writeRecords(path.join(world.home, 'chats/fork.jsonl'), [
    { ...header, id: 'fork', timestamp: LATER, parentSession: logs[0] },
    ...entries,
    entry('1', { role: 'bashExecution', command: 'echo mine > mine.js', exitCode: 0 }),
    entry('2', { role: 'user', content: '<file name="/shop/.env">\nprivate\n</file>\nExplain it' }),
    entry('3', { role: 'user', content: '<skill name="tidy" location="/s/SKILL.md">\nSteps\n</skill>\n\ncart.js' }),
  ]);
  const after = await ingest();
  expect(after.slice(0, before.length)).toEqual(before);
  expect(after.slice(before.length)).toMatchObject([
    { session: 'fork', text: 'Explain it' },
    { session: 'fork', text: '/skill:tidy cart.js' },
  ]);
});

test('a later version of the format is named, and read as far as it goes', async () => {
  const { logs, ingest, warnings } = withSample('pi');
  const [header, ...entries] = recordsOf(logs[0]);
  writeRecords(logs[0], [{ ...header, version: 4 }, ...entries]);
  expect(await ingest()).not.toEqual([]);
  expect(warnings).toEqual([expect.stringContaining(`${logs[0]}: its format, version 4, is not known`)]);
});

const change = { oldText: 'old', newText: 'new' };
test.each([{ edits: [change] }, { edits: change }, { edits: JSON.stringify([change]) }, change])(
  'an edit is read in each form that the client accepts: %j',
  (input) => {
    const [{ edits }] = readAction('edit', { path: 'a.js', ...input }, '/shop').files;
    expect(edits).toMatchObject([{ path: '/shop/a.js', content: { replacements: [change] } }]);
  },
);

test('a read of a part of a file shows that part', () => {
  const content = [{ type: 'text', text: 'two\nthree\n\n[3 more lines in file. Use offset=4 to continue.]' }];
  const { viewOf } = readToolResult(readAction('read', { path: 'a.js', offset: 2, limit: 2 }, '/shop'), { content });
  expect(viewOf('/shop/a.js')).toEqual({ extent: 'range', lines: ['two', 'three'], start: 2, reachesEnd: false });
});

test('a path from the home folder is resolved', () => {
  expect(readAction('read', { path: '~/shop/a.js' }, '/Users/dev/shop/lib').path).toBe('/Users/dev/shop/a.js');
});
