import fs from 'node:fs';
import { expect, test } from 'vitest';
import { parseStamp } from '../../../src/sources/agents/cursor/place.ts';
import { cursorName } from '../../support/other-agents.mjs';
import { recordsOf, writeRecords } from '../../support/store.mjs';
import { withSample } from './read.mjs';

const says = (role, text) => ({ role, message: { content: [{ type: 'text', text }] } });

test('the sample gives its calls in order, with no outcome and no thinking', async () => {
  const { shop, ingest, picture, warnings } = withSample('cursor');
  const events = await ingest();
  expect(picture(events).filter((line) => !line.endsWith('stop'))).toEqual([
    'prompt Add tax to the total',
    'edit unknown write tax.js',
    'edit unknown replace cart.js',
    'edit unknown replace cart.js',
    'read unknown',
    'edit unknown write notes.md',
    'shell unknown write ship.js',
    'shell unknown write half.txt',
    'shell unknown copy vat.js, delete tax.js',
    'edit unknown delete old.js',
    'subagent unknown Write the coupon file',
    '> subagent Write the coupon file',
    '> edit unknown write coupon.js',
    'prompt Raise shipping',
    'edit unknown replace ship.js',
  ]);
  expect(new Date(events[0].time).toISOString()).toMatch(/^2026-12-26T10:35:00/);
  expect(events[1].reasons).toMatchObject([{ kind: 'narration', text: 'The total needs tax.' }]);
  for (const event of events)
    expect(event).toMatchObject({ agent: 'cursor', cwd: shop.root, session: events[0].session });
  expect(warnings).toEqual([]);
});

test('read as it grows it gives the same, and taking the chat back loses no edit', async () => {
  const { logs, store, ingest } = withSample('cursor');
  const whole = await ingest();
  const records = recordsOf(logs[0]);
  store.exec('DELETE FROM edits; DELETE FROM reasons; DELETE FROM events; DELETE FROM inputs');
  for (const count of records.keys()) {
    writeRecords(logs[0], records.slice(0, count + 1));
    await ingest();
    expect(store.column('SELECT state FROM inputs').join()).not.toMatch(/tax|coupon|shipping|Done/i);
  }
  const editsOf = (events) => events.filter(({ edits }) => edits.length);
  expect(editsOf(await ingest())).toEqual(editsOf(whole));
  writeRecords(logs[0], [records[0], records[2]]);
  expect(editsOf(await ingest())).toEqual(expect.arrayContaining(editsOf(whole)));
});

test('a chat with no calls has its project, and one in another form is named', async () => {
  const { world, ingest, warnings } = withSample();
  const project = world.folder('my shop/web-app');
  world.env.CURSOR_CONFIG_DIR = `${world.home}/elsewhere`;
  const { root } = world.folder(`elsewhere/projects/${cursorName(project)}/agent-transcripts`);
  writeRecords(`${root}/a.jsonl`, [
    says('user', '<attached_files>private</attached_files>\n<user_query>\nWhy?\n</user_query>'),
  ]);
  expect(await ingest()).toMatchObject([{ session: 'a', cwd: project.root, text: 'Why?' }]);
  writeRecords(`${root}/b.jsonl`, Array(9).fill(says('assistant', 'Editing.')));
  writeRecords(`${root}/c.jsonl`, [{ speaker: 'user' }]);
  fs.writeFileSync(`${root}/d.txt`, 'user:\nWhy?\n');
  await ingest();
  expect(warnings.map((text) => text.slice(`skipped ${root}/`.length)).sort()).toEqual([
    'b.jsonl: it leaves out the calls of tools.',
    'c.jsonl: its format is not known.',
    'd.txt: its format, plain text, is not read.',
  ]);
});

test.each([
  ['Friday, Aug 14, 2026, 1:23 PM (UTC+5:30)', '2026-08-14T07:53Z'],
  ['Monday, January 5, 2026, 12:05\u202fAM (UTC)', '2026-01-05T00:05Z'],
  ['2026-07-17T07:08:09-06:00', '2026-07-17T13:08:09Z'],
])('the stamp %s is read', (stamp, time) => {
  expect(parseStamp(`<timestamp>${stamp}</timestamp>\n`)).toBe(Date.parse(time));
});
