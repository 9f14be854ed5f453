import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gunzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findEvents } from '../../src/store/events.ts';
import { openStore } from '../../src/store/open.ts';
import { copyIntoMemory } from '../../src/store/recovery/memory-copy.ts';
import { MIGRATIONS } from '../../src/store/schema.ts';
import { onWindows } from '../support/platform.mjs';
import { bulkHistory, contentsOf, ingestWorld, storeOf } from '../support/store.mjs';
import { LAUNCHER, World } from '../support/world.mjs';

const PAGE = 4096;
const fileOf = (world) => path.join(world.storeFolder, 'store.db');
/** In another process, which leaves the file closed and whole. */
const archive = (world) => world.folder('.').processText('archive');

const startArchive = (world) =>
  promisify(execFile)(process.execPath, [LAUNCHER, 'archive', '--json'], { env: world.env, cwd: world.home });

/** A world with some history, and what a sound store holds of it. */
async function history(shape = { sessions: 2, calls: 150 }) {
  const world = new World();
  const sessions = bulkHistory(world, shape);
  onTestFinished(() => world.remove());
  const expected = contentsOf(await ingestWorld({ ...world, storeFolder: path.join(world.home, 'reference') }));
  return { world, sessions, expected };
}

describe('with other processes', () => {
  test('a kill at any moment of migration or ingestion loses and doubles nothing', async () => {
    const { world, expected } = await history({ sessions: 6, calls: 150, padding: 80_000 });
    const signals = [];
    for (let delay = 0; signals.at(-1) !== null; delay = delay * 2 + 3) {
      const child = spawn(process.execPath, [LAUNCHER, 'archive'], {
        env: world.env,
        cwd: world.home,
        stdio: 'ignore',
      });
      const exit = once(child, 'exit');
      // The log appears when the store is opened. One that a kill left behind is written to again.
      const stamp = () => fs.statSync(`${fileOf(world)}-shm`, { throwIfNoEntry: false })?.ctimeMs;
      for (const before = stamp(); stamp() === before && child.exitCode === null; ) await sleep(1);
      await sleep(delay);
      child.kill('SIGKILL');
      signals.push((await exit)[1]);
    }
    const warnings = [];
    expect(contentsOf(storeOf(world, warnings))).toEqual(expected);
    expect([signals[0], warnings]).toEqual(['SIGKILL', []]);
  });

  test('eight first runs at once all give the whole answer', async () => {
    const { world, expected } = await history({ sessions: 8, calls: 50, padding: 80_000 });
    for (const { stdout, stderr } of await Promise.all(Array.from({ length: 8 }, () => startArchive(world)))) {
      expect([JSON.parse(stdout).events, stderr]).toEqual([expected.length, '']);
    }
    expect(contentsOf(storeOf(world))).toEqual(expected);
  });

  test.skipIf(onWindows)('a store that is deleted while another process has it open is made anew', async () => {
    const { world, expected } = await history({ sessions: 1, calls: 5 });
    await ingestWorld(world);
    fs.rmSync(fileOf(world));
    const { stdout, stderr } = await startArchive(world);
    expect([JSON.parse(stdout).events, stderr]).toEqual([expected.length, '']);
  });

  test('a hurried command works round a held lock, with the new evidence too', async () => {
    const { world, sessions, expected } = await history();
    const store = await ingestWorld(world);
    sessions[0].prompt('One more');
    storeOf(world).exec('BEGIN IMMEDIATE');
    store.waitUntil = 0;
    const warnings = [];
    await ingestWorld(world, { store, warnings });
    expect([store.persistent, findEvents(store).length, warnings]).toEqual([false, expected.length + 1, []]);
  });
});

describe('a store that cannot be written', () => {
  test.each([
    ['full', 'PRAGMA max_page_count = 1'],
    ['read-only', 'PRAGMA query_only = ON'],
  ])('being %s, still answers from old and new evidence, and warns', async (_, restriction) => {
    const { world, sessions, expected } = await history();
    const warnings = [];
    const store = await ingestWorld(world, { warnings });
    for (const { transcript } of sessions) fs.rmSync(transcript);
    bulkHistory(world, { sessions: 1, calls: 99 });
    store.exec(restriction);
    await ingestWorld(world, { store });
    expect(findEvents(store)).toHaveLength(expected.length + 100);
    expect(warnings).toEqual([expect.stringContaining('nothing new is archived')]);
    expect(contentsOf(storeOf(world))).toEqual(expected);
  });

  test.skipIf(onWindows)('is left sound by a write that the system cuts short', async () => {
    const { world, expected } = await history();
    const limited = ['-c', 'ulimit -f 300 && exec "$@"', 'sh', process.execPath, LAUNCHER, 'archive'];
    const { status, stderr } = world.folder('.').spawn('sh', limited);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/nothing new is archived[\s\S]*could not archive/)]);
    const warnings = [];
    expect([contentsOf(await ingestWorld(world, { warnings })), warnings]).toEqual([expected, []]);
  });

  test.skipIf(onWindows)('is read even where its lock file cannot be made', async () => {
    const { world, expected } = await history();
    archive(world);
    fs.symlinkSync('/nonexistent/shm', `${fileOf(world)}-shm`);
    const { database, isComplete } = copyIntoMemory(fileOf(world));
    expect([isComplete, database.prepare('SELECT * FROM events').all().length]).toEqual([true, expected.length]);
  });

  test('because its folder cannot be made, answers from the transcripts', async () => {
    const { world, expected } = await history();
    fs.writeFileSync(world.storeFolder, 'a file');
    const warnings = [];
    expect(contentsOf(await ingestWorld(world, { warnings }))).toEqual(expected);
    expect(warnings).toEqual([expect.stringContaining(world.storeFolder)]);
  });
});

// On Windows the rebuild is left to the next process, as test/platforms shows.
describe.skipIf(onWindows)('a damaged store', () => {
  async function damaged(damage) {
    const { world, sessions, expected } = await history();
    archive(world);
    const bytes = damage(fs.readFileSync(fileOf(world)));
    fs.writeFileSync(fileOf(world), bytes);
    return { world, sessions, expected, bytes };
  }
  const setAside = (world) => fs.readdirSync(world.storeFolder).filter((name) => name.startsWith('damaged-'));
  /** Wipes the page in the middle of those that hold `text`. */
  const wipe = (text) => (bytes) => {
    const pages = Array.from({ length: bytes.length / PAGE }, (_, page) =>
      bytes.subarray(page * PAGE, (page + 1) * PAGE),
    );
    const holding = pages.filter((page) => page.includes(text));
    holding[holding.length >> 1].fill(0);
    return bytes;
  };

  test.each([
    ['garbage', () => Buffer.alloc(9000, 'garbage')],
    ['cut short', (bytes) => bytes.subarray(0, bytes.length / 2)],
  ])('that is %s is set aside as it is, and filled again from the transcripts', async (_, damage) => {
    const { world, expected, bytes } = await damaged(damage);
    const warnings = [];
    expect(contentsOf(await ingestWorld(world, { warnings }))).toEqual(expected);
    const [name, ...more] = setAside(world);
    expect([warnings, more]).toEqual([[expect.stringContaining(name)], []]);
    expect(fs.readFileSync(path.join(world.storeFolder, name)).equals(bytes)).toBe(true);
  });

  test('is rebuilt once when several commands meet it together', async () => {
    const { world, expected } = await damaged((bytes) => bytes.fill(0, 0, 100));
    const outputs = await Promise.all(Array.from({ length: 4 }, () => startArchive(world)));
    expect(outputs.map(({ stdout }) => JSON.parse(stdout).events)).toEqual(Array(4).fill(expected.length));
    expect(setAside(world)).toHaveLength(1);
  });

  test('loses nothing to a ruined header, even with the transcripts gone', async () => {
    const { world, expected } = await damaged((bytes) => bytes.fill(0, 0, 100));
    fs.rmSync(world.claudeFolder, { recursive: true });
    expect(contentsOf(await ingestWorld(world))).toEqual(expected);
  });

  test('loses only the rows on a ruined page, and gets those back while their transcript lasts', async () => {
    const { world, expected } = await damaged(wipe('export const value'));
    const store = await ingestWorld(world);
    expect(() => contentsOf(store)).toThrow('had to be rebuilt');
    const whole = contentsOf(store).filter(({ edits }) => edits.length).length;
    expect(whole).toBeGreaterThan(280);
    expect(whole).toBeLessThan(300);
    expect(contentsOf(await ingestWorld(world, { store }))).toEqual(expected);
  });
});

describe('versions', () => {
  test('a store from a newer version is refused, and not a byte of it changes', async () => {
    const { world } = await history({ sessions: 1, calls: 1 });
    archive(world);
    const before = fs.readFileSync(fileOf(world));
    // Where SQLite keeps `user_version`.
    before.writeInt32BE(MIGRATIONS.length + 1, 60);
    fs.writeFileSync(fileOf(world), before);
    const { status, stderr } = world.folder('.').run('archive');
    expect([status, stderr]).toEqual([2, expect.stringContaining('newer version')]);
    expect(fs.readFileSync(fileOf(world)).equals(before)).toBe(true);
    expect(fs.readdirSync(world.storeFolder).filter((name) => name !== 'compiled')).toEqual(['store.db']);
  });

  test('a migration that fails half-way leaves the store as it was, and one that works keeps its rows', async () => {
    const { world, expected } = await history({ sessions: 1, calls: 1 });
    archive(world);
    const version = MIGRATIONS.length;
    onTestFinished(() => MIGRATIONS.splice(version));
    MIGRATIONS[version] = 'DELETE FROM events; CREATE TABLE later (x); SELECT no_such_function()';
    expect(() => openStore(world.storeFolder)).toThrow('no_such_function');
    MIGRATIONS[version] = 'CREATE TABLE later (x)';
    const store = storeOf(world);
    expect([store.version(), contentsOf(store)]).toEqual([version + 1, expected]);
  });

  test('a store written by the first release still opens', () => {
    const world = new World();
    const fixture = (name) => fs.readFileSync(new URL(`../fixtures/store-1/${name}`, import.meta.url));
    fs.mkdirSync(world.storeFolder);
    fs.writeFileSync(fileOf(world), gunzipSync(fixture('store.db.gz')));
    expect(contentsOf(storeOf(world))).toMatchObject(JSON.parse(fixture('events.json')));
  });
});

test('notes and reading positions whose bytes have gone bad are worked out again', () => {
  const repo = new World().repository({ 'cart.js': '// Cart\n' });
  const [total, refund] = ['total', 'refund'].map((name) => `export const ${name} = (order) => order.${name}Amount;\n`);
  repo.text('init', '--yes');
  const session = repo.claude().write('cart.js', `// Cart\n${total}`);
  expect(repo.owners('cart.js')).toEqual(['Dev', 'claude']);
  storeOf(repo.world).exec(`UPDATE notes SET value = '{"bad'; UPDATE inputs SET state = '{"bad'`);
  session.write('cart.js', `// Cart\n${total}${refund}`);
  expect(repo.owners('cart.js')).toEqual(['Dev', 'claude', 'claude']);
  expect(repo.json('history', 'cart.js').entries.filter(({ type }) => type === 'edit')).toHaveLength(2);
});
