import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { ingest } from '../../src/ingest/ingest.ts';
import { summarizeStore } from '../../src/store/coverage.ts';
import { editsAt } from '../../src/store/edits.ts';
import { findEvents } from '../../src/store/events.ts';
import { openStore } from '../../src/store/open.ts';
import { UserError } from '../../src/util/errors.ts';
import { environmentIn } from '../support/store.mjs';
import { HOUR, lines, MINUTE, World } from '../support/world.mjs';

let world, repo, store, log, warnings;

beforeEach(() => {
  world = new World();
  repo = world.repository();
  log = path.join(world.claudeFolder, 'audit.log');
  store = openStore(world.storeFolder);
});

afterEach(() => {
  store.close();
});

async function events(...auditLogs) {
  warnings = [];
  await ingest(store, {
    environment: environmentIn(world),
    repositoryRoot: repo.root,
    auditLogs,
    warn: (text) => warnings.push(text),
    progress() {},
  });
  return findEvents(store).filter(({ kind }) => kind !== 'prompt' && kind !== 'stop');
}

const stamp = (time) => new Date(time).toISOString().replace(/\.\d+/, '');
const jq = (tool, input, time = world.time) => `[${stamp(time)}] ${tool} ${JSON.stringify(input).slice(0, 120)}\n`;
const read = (file, time) => jq('Read', { file_path: `/ws/${file}` }, time);
const names = (list) => list.map((event) => path.basename(event.path));

describe('a growing log', () => {
  test('is read on from where it was left, and two equal lines are two calls', async () => {
    fs.writeFileSync(log, read('a'));
    await events();
    fs.appendFileSync(log, read('a') + read('b'));
    expect(names(await events())).toEqual(['a', 'a', 'b']);
  });

  test('keeps its events through rotation, compression and deletion, and counts none twice', async () => {
    fs.writeFileSync(log, read('a') + read('a'));
    await events();
    fs.appendFileSync(log, read('b'));
    fs.renameSync(log, `${log}.1`);
    fs.writeFileSync(log, read('c', world.tick()));
    const before = await events();
    expect(names(before)).toEqual(['a', 'a', 'b', 'c']);
    expect(new Set(before.map((event) => event.inferredSession)).size).toBe(1);

    fs.writeFileSync(`${log}.2.gz`, gzipSync(fs.readFileSync(`${log}.1`)));
    fs.renameSync(log, `${log}.1`);
    expect((await events()).map(({ id }) => id)).toEqual(before.map(({ id }) => id));
    for (const copy of ['1', '2.gz']) fs.rmSync(`${log}.${copy}`);
    expect(await events()).toHaveLength(4);
  });

  test('takes back a last line that was still being written', async () => {
    const line = `[${stamp(world.time)}] Edit /ws/cart.js\n`;
    fs.writeFileSync(log, line.slice(0, -6));
    expect(names(await events())).toEqual(['ca']);
    fs.appendFileSync(log, line.slice(-6));
    expect(names(await events())).toEqual(['cart.js']);
  });

  test('may be an array that is saved whole each time', async () => {
    const payload = {
      session_id: 's',
      hook_event_name: 'PostToolUse',
      tool_name: 'Read',
      tool_input: { file_path: '/a' },
    };
    for (const length of [1, 2, 3]) {
      repo.write('logs/post_tool_use.json', JSON.stringify(Array(length).fill(payload), null, 2));
      expect(await events()).toHaveLength(length);
    }
  });

  test('has its broken lines counted, and the rest used', async () => {
    fs.writeFileSync(log, `${read('a')}h":"/ws/half"}\n${read('b')}`);
    expect(names(await events())).toEqual(['a', 'b']);
    expect(summarizeStore(store, environmentIn(world)).damaged).toBe(1);
  });

  test('may have lines that end in CR alone, and be caught between a CR and its LF', async () => {
    fs.writeFileSync(log, (read('a') + read('b')).replaceAll('\n', '\r'));
    expect(names(await events())).toEqual(['a', 'b']);
    fs.appendFileSync(log, `\n${read('c')}`);
    expect([names(await events()), summarizeStore(store, environmentIn(world)).damaged]).toEqual([['a', 'b', 'c'], 0]);
  });

  test('is read again after a fix to the readers, and counts nothing twice', async () => {
    fs.writeFileSync(log, read('a') + read('a') + read('b'));
    const right = (await events()).map(({ id }) => id);
    store.run('DELETE FROM events WHERE id = ?', right[2]);
    store.exec('UPDATE inputs SET parser = parser - 1');
    expect((await events()).map(({ id }) => id)).toEqual(right);
  });

  test('is read across many chunks', async () => {
    fs.writeFileSync(
      log,
      Array.from({ length: 4000 }, (_, n) =>
        read('x'.repeat(90), world.time + (n >> 1) * 1000).replace('\n', `${' '.repeat(200)}\n`),
      ).join(''),
    );
    expect(await events()).toHaveLength(4000);
  });

  test('starts a new inferred session after a pause, and keeps the labels it gave', async () => {
    fs.writeFileSync(log, read('a') + read('b', world.tick(20 * MINUTE)));
    const [{ inferredSession: first }] = await events();
    fs.appendFileSync(log, read('c', world.tick(20 * MINUTE)) + read('d', world.tick(2 * HOUR)));
    const all = await events();
    expect(all.map((event) => event.inferredSession === first)).toEqual([true, true, true, false]);
    expect(all.map((event) => event.session)).toEqual([null, null, null, null]);
  });
});

describe('where logs are found', () => {
  test('a log in the repository has its relative paths resolved there, and its edits name it', async () => {
    repo.write('.claude/logs/changes.log', lines('[2026-03-04 10:11:12] Modified: src/cart.js'));
    await events();
    expect(editsAt(store, [repo.path('src/cart.js')])).toMatchObject([
      { log: repo.path('.claude/logs/changes.log'), source: 'audit-log', content: { form: 'touch' } },
    ]);
  });

  test("relative paths in the user's own log could be in any repository", async () => {
    fs.writeFileSync(log, lines('[2026-03-04 10:11:12] Edit src/cart.js'));
    expect(await events()).toMatchObject([{ path: null }]);
    expect(warnings).toEqual([expect.stringContaining('only relative paths')]);
  });

  test('other logs in the same folders are left alone', async () => {
    repo.write('logs/audit.log', lines('[2026-03-04 10:11:12] Modified: /etc/passwd'));
    repo.write('.claude/logs/server.jsonl', lines('{"time":"2026-03-04T10:11:12Z","path":"/api/users"}'));
    expect(await events()).toEqual([]);
    expect(warnings).toEqual([]);
  });

  test('a named log brings its rotated copies, also in UTF-16', async () => {
    repo.write('mine.log', Buffer.from(`\ufeff${read('é', world.time + HOUR)}`, 'utf16le'));
    repo.write('mine.log-20260304.gz', gzipSync(read('old')));
    repo.write('mine.logic', read('other'));
    expect(names(await events(repo.path('mine.log')))).toEqual(['old', 'é']);
  });

  test('a named log that is empty is said to be', async () => {
    repo.write('mine.log', '');
    await events(repo.path('mine.log'));
    expect(warnings).toEqual([expect.stringMatching(/mine.log is empty/)]);
  });

  test('a named log that is missing or is no gzip after all is an error', async () => {
    await expect(events(repo.path('none.log'))).rejects.toThrow(UserError);
    repo.write('bad.gz', Buffer.from([0x1f, 0x8b, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]));
    await expect(events(repo.path('bad.gz'))).rejects.toThrow(/bad.gz cannot be read/);
  });

  test.each([
    ['[2026-03-04 10:11:12] Tool: Edit', 'has no file paths, so'],
    ['/ws/shop/cart.js', 'has no times and no content'],
    ['[10:11:12] Edit /ws/cart.js', 'times with no date'],
    ['03/04/2026 10:11:12 Edit /ws/cart.js', 'read in two ways'],
    ['Dear diary', 'no tool calls'],
  ])('the log %j says what it lacks, on every run', async (line, lack) => {
    fs.writeFileSync(log, lines(line));
    await events();
    await events();
    expect(warnings).toEqual([expect.stringContaining(lack)]);
  });
});

describe.each(['log', 'transcript'])('a call that both have, with the %s read first', (first) => {
  async function bothWays(session, text) {
    const hidden = path.join(world.home, 'hidden');
    const projects = path.dirname(path.dirname(session.transcript));
    if (first === 'log') {
      fs.renameSync(projects, hidden);
      fs.writeFileSync(log, text);
    }
    await events();
    if (first === 'log') fs.renameSync(hidden, projects);
    else fs.writeFileSync(log, text);
    await events();
    fs.copyFileSync(log, `${log}.1`);
    return events();
  }

  test('counts once, in its real session, and stays denied', async () => {
    const session = repo.claude().write('a.js', 'one\n');
    let text = jq('Write', { file_path: repo.path('a.js'), content: 'one\n' });
    session.denied('Write', { file_path: 'a.js', content: 'two\n' });
    text += jq('Write', { file_path: repo.path('a.js'), content: 'two\n' });
    const both = { session: session.id, inferredSession: null, sources: ['transcript', 'audit-log'] };
    expect(await bothWays(session, text)).toMatchObject([
      { ...both, outcome: 'ok' },
      { ...both, outcome: 'denied' },
    ]);
    expect(editsAt(store, [repo.path('a.js')])).toMatchObject([{ source: 'transcript', log: null }]);
  });

  test('absorbs one line only', async () => {
    const session = repo.claude().write('a.js', 'one\n');
    const line = jq('Write', { file_path: repo.path('a.js'), content: 'one\n' });
    expect((await bothWays(session, line + line)).map((event) => event.session)).toEqual([session.id, null]);
  });

  test('is found by the start of a cut path, and a subagent by its time', async () => {
    const file = `${'deep/'.repeat(25)}a.js`;
    const session = repo.claude().write(file, 'one\n');
    let text = jq('Write', { file_path: repo.path(file) });
    session.subagent('Look', () => {
      text += `[${stamp(world.time)}] null null\n`;
    });
    const all = await bothWays(session, text);
    expect(all.filter((event) => event.session === null)).toEqual([]);
    expect(all[0]).toMatchObject({ path: repo.path(file), pathIsCut: false });
  });

  test('is found by session and path where the log has no times', async () => {
    const session = repo.claude().write('a.js', 'one\n');
    const payload = {
      session_id: session.id,
      tool_name: 'Write',
      tool_input: { file_path: repo.path('a.js'), content: 'one\n' },
    };
    expect(await bothWays(session, lines(JSON.stringify(payload)))).toMatchObject([{ timed: true, outcome: 'ok' }]);
  });
});

test('two hooks that log the same call give one event, with what each knows', async () => {
  fs.writeFileSync(log, jq('Edit', { file_path: '/ws/a.js', old_string: 'a', new_string: 'b' }));
  const after = { ts: stamp(world.time + 20_000), event: 'PostToolUse', session: 's1', tool: 'Edit', file: '/ws/a.js' };
  repo.write('.claude/audit.log', lines(JSON.stringify(after)));
  expect(await events()).toMatchObject([{ session: 's1', outcome: 'ok' }]);
  expect(editsAt(store, ['/ws/a.js'])).toMatchObject([{ content: { form: 'replace' } }]);
});
