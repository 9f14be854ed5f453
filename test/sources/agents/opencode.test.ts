import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readAction } from '../../../src/sources/agents/opencode/calls.ts';
import { read } from '../../../src/sources/agents/opencode/reader.ts';
import { inDatabase, installSample } from '../../support/other-agents.mjs';
import { bytesOnDisk } from '../../support/store.mjs';
import { withSample } from './read.mjs';

const MAIN = 'ses_d4e109065ffeaVLLGBSP5Jz6Xd';
const LAST_EDIT = "id = 'prt_2b1efd3970013crg8KMcGvR9Yd'";
const sql = (file, text) => inDatabase(file, (database) => database.exec(text));

test('the database is left as it was, with nothing beside it, and its other tables are not read', async () => {
  const { world, logs, ingest } = withSample('opencode');
  const [file] = logs;
  sql(file, "PRAGMA journal_mode = WAL; CREATE TABLE account (name); INSERT INTO account VALUES ('not-for-us')");
  const before = fs.readFileSync(file);
  expect(await ingest()).not.toEqual([]);
  expect(fs.readFileSync(file).equals(before)).toBe(true);
  expect(fs.readdirSync(path.dirname(file))).toEqual(['opencode.db']);
  expect(bytesOnDisk(world)).not.toContain('not-for-us');
});

test('a call that finishes in place is followed while opencode holds the database open', async () => {
  const { logs, ingest, picture } = withSample('opencode');
  const database = new DatabaseSync(logs[0]);
  onTestFinished(() => database.close());
  const setStatus = (status) =>
    database.exec(`UPDATE part SET data = json_set(data, '$.state.status', '${status}'),
      time_updated = time_updated + 5000 WHERE ${LAST_EDIT}`);
  database.exec('PRAGMA journal_mode = WAL');
  setStatus('running');
  expect(picture(await ingest()).at(-2)).toBe('edit unknown');
  setStatus('completed');
  expect(picture(await ingest()).at(-2)).toBe('edit replace ship.js');
});

test('a pass goes on from chunk to chunk, and the next reads only the turn that changed', () => {
  const [file] = withSample('opencode').logs;
  sql(file, `UPDATE part SET time_updated = time_updated - 1e8 * (1 + (NOT ${LAST_EDIT}))`);
  sql(file, 'UPDATE message SET time_updated = 1');
  let [result, chunks] = [undefined, 0];
  const pass = () => {
    const texts = [];
    const sink = {
      event: ({ kind, text }) => text && kind !== 'shell' && texts.push(text),
      subagent() {},
      session() {},
    };
    do result = read(file, result?.cursor ?? null, sink, 1);
    while (++chunks && !result.isAtEnd);
    return texts;
  };
  expect(pass()).toEqual(['Add tax to the total', 'Write the coupon file', 'Raise shipping']);
  expect(chunks).toBe(2);
  expect(pass()).toEqual(['Raise shipping']);
});

test('a fork adds nothing by copying a session', async () => {
  const { logs, ingest } = withSample('opencode');
  const before = await ingest();
  sql(
    logs[0],
    `INSERT INTO session (id, project_id, slug, directory, title, version, time_created, time_updated)
       SELECT 'fork', project_id, slug, directory, title, version, time_updated + 1, time_updated + 1
       FROM session WHERE id = '${MAIN}';
     INSERT INTO message SELECT id || 'f', 'fork', time_created, time_updated, data FROM message WHERE session_id = '${MAIN}';
     INSERT INTO part SELECT id || 'f', message_id || 'f', 'fork', time_created, time_updated, data
       FROM part WHERE session_id = '${MAIN}'`,
  );
  expect(await ingest()).toEqual(before);
});

test("a command that the user ran is not opencode's", async () => {
  const { logs, ingest, picture } = withSample('opencode');
  const text = JSON.stringify({ type: 'text', synthetic: true, text: 'The following tool was executed by the user' });
  sql(logs[0], `UPDATE part SET data = '${text}' WHERE data LIKE '%Raise shipping%'`);
  expect(picture(await ingest()).join()).not.toContain('replace ship.js');
});

test('a damaged row is counted once, and the rest is used', async () => {
  const { logs, ingest, files } = withSample('opencode');
  sql(logs[0], `UPDATE part SET data = '{"type":' WHERE ${LAST_EDIT}`);
  expect((await ingest()).length).toBeGreaterThan(10);
  sql(logs[0], "UPDATE session SET title = 'Renamed'");
  await ingest();
  expect(files()).toMatchObject([{ damaged: 1 }]);
});

test('a damaged page costs only the session that has it', async () => {
  const { logs, ingest, picture, files } = withSample('opencode');
  const padding = 'p'.repeat(20_000);
  sql(logs[0], `UPDATE part SET data = json_set(data, '$.padding', '${padding}') WHERE ${LAST_EDIT}`);
  const bytes = fs.readFileSync(logs[0]);
  // Each page of a long row starts with the number of the next.
  const page = Math.floor(bytes.indexOf(padding.slice(0, 4092)) / 4096);
  fs.writeFileSync(logs[0], bytes.fill(0xff, page * 4096, page * 4096 + 4));
  expect(picture(await ingest())).toContain('> edit write coupon.js');
  expect(files()).toMatchObject([{ damaged: 1, note: null }]);
});

test.each([
  ['is no database', (file) => fs.writeFileSync(file, 'x'.repeat(5000))],
  ['is cut short', (file) => fs.truncateSync(file, 9000)],
  ['has other tables', (file) => sql(file, 'DROP TABLE part')],
])('a file that %s is named, and harms neither the store nor the other agents', async (_, spoil) => {
  const { shop, logs, ingest, warnings } = withSample('opencode');
  spoil(logs[0]);
  installSample(shop, 'copilot');
  expect(new Set((await ingest()).map(({ agent }) => agent))).toEqual(new Set(['copilot']));
  expect(warnings).toEqual([expect.stringContaining(`skipped ${logs[0]}: it is damaged, or its format is not known`)]);
});

test('the files of a client before 1.2 are named', async () => {
  const { world, ingest, warnings } = withSample();
  const { root } = world.folder('.local/share/opencode/storage/session');
  await ingest();
  expect(warnings).toEqual([`skipped ${path.normalize(root)}: its format is older than opencode 1.2.`]);
});

const contentOf = (tool, state) => readAction(tool, state, '/shop').files[0].edits[0].content;

test('a patch gets back the indent that the client took off', () => {
  const input = { filePath: 'a.js', oldString: 'charge();', newString: 'charge();\n\t\t\tsend();' };
  const metadata = { filediff: { patch: '--- a\n+++ a\n@@ -4,2 +4,3 @@\n if (paid) {\n \tcharge();\n+\tsend();\n' } };
  expect(contentOf('edit', { input, metadata })).toEqual({
    form: 'patch',
    hunks: [{ start: 4, lines: [' \t\tif (paid) {', ' \t\t\tcharge();', '+\t\t\tsend();'] }],
  });
});

describe('version 2', () => {
  const EDIT_OF_SHIP = `data LIKE '%"oldString":"5"%'`;

  test('after an upgrade, old sessions count once and new ones are read', async () => {
    const { shop, logs, ingest, warnings } = withSample('opencode');
    const before = await ingest();
    sql(logs[0], 'DROP TABLE session_message');
    installSample(shop, 'opencode-2', 3_600_000);
    sql(
      logs[0],
      `INSERT INTO session_v2 (id, project_id, slug, directory, title, version, time_created, time_updated)
         SELECT id, project_id, slug, directory, title, version, time_created, time_updated FROM session;
       INSERT INTO session_message SELECT id, session_id, data ->> '$.role', rowid, time_created, time_updated,
         json_object('text', 'A poorer copy', 'time', data -> '$.time') FROM message`,
    );
    const after = await ingest();
    expect(after.slice(0, before.length)).toEqual(before);
    expect([after.length - before.length, warnings]).toEqual([(await withSample('opencode-2').ingest()).length, []]);
  });

  test("a script's MCP write and a refusal are read", async () => {
    const { logs, ingest, picture } = withSample('opencode-2');
    const toolCalls = [{ tool: 'files.write_file', status: 'completed', input: { path: 'a.js', content: 'one' } }];
    const content = [
      { type: 'tool', id: '1', name: 'execute', state: { status: 'completed', input: {}, metadata: { toolCalls } } },
      {
        type: 'tool',
        id: '2',
        name: 'write',
        state: { status: 'error', input: { path: 'b.js', content: '' }, error: { type: 'permission.rejected' } },
      },
    ];
    sql(
      logs[0],
      `UPDATE session_message SET data = json_set(data, '$.content', json('${JSON.stringify(content)}')) WHERE ${EDIT_OF_SHIP}`,
    );
    expect(picture(await ingest())).toEqual(expect.arrayContaining(['edit write a.js', 'edit denied write b.js']));
  });

  test('a path counts from the folder that the session had at the time', async () => {
    const { shop, logs, ingest } = withSample('opencode-2');
    const move = JSON.stringify({ previous: { location: { directory: shop.root } } });
    sql(
      logs[0],
      `INSERT INTO session_message SELECT 'move', session_id, 'location-switched', seq - 2, 1, 1, '${move}'
         FROM session_message WHERE ${EDIT_OF_SHIP};
       UPDATE session_v2 SET directory = directory || '/moved'`,
    );
    const paths = (await ingest()).map((event) => event.path);
    expect(paths).toEqual(expect.arrayContaining([shop.path('cart.js'), shop.path('moved/ship.js')]));
  });

  test('sessions in a table of a later version are named, and the rest is used', async () => {
    const { logs, ingest, warnings } = withSample('opencode-2');
    sql(logs[0], 'CREATE TABLE session_v3 AS SELECT * FROM session_v2');
    expect(await ingest()).not.toEqual([]);
    expect(warnings).toEqual([`skipped ${logs[0]}: the format of its table session_v3 is not known.`]);
  });
});
