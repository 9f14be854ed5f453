import fs from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { Cache } from '../../src/cache/cache.ts';
import { openStore } from '../../src/store/open.ts';
import { onWindows } from '../support/platform.mjs';
import { DAY, World } from '../support/world.mjs';

afterEach(() => vi.useRealTimers());

test('a value comes back under its own key alone, in a later process too, from a private file', () => {
  const store = openStore(new World().storeFolder);
  const first = new Cache(store);
  first.put(['query', 'total', 1], { lines: 3 });
  first.close();
  const later = new Cache(store);
  expect([later.get(['query', 'total', 1]), later.get(['query', 'total', 2])]).toEqual([{ lines: 3 }, undefined]);
  if (!onWindows) expect(fs.statSync(`${store.folder}/cache.db`).mode & 0o777).toBe(0o600);
});

// Windows cannot rename a store that this process has had open.
test.skipIf(onWindows)('a store that was made anew sees none of the old entries', () => {
  const { storeFolder } = new World();
  const cache = new Cache(openStore(storeFolder));
  cache.put(['change', 1], 'of the old store');
  cache.close();
  fs.renameSync(`${storeFolder}/store.db`, `${storeFolder}/old.db`);
  expect(new Cache(openStore(storeFolder)).get(['change', 1])).toBeUndefined();
});

test('past its size limit the cache drops what was used least recently', () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  const store = openStore(new World().storeFolder);
  const limit = 500_000;
  const cache = new Cache(store, limit);
  for (let index = 0; index < 100; index++) {
    vi.advanceTimersByTime(2 * DAY);
    cache.put(['query', index], 'x'.repeat(20_000));
    expect(cache.get(['query', 0])).toBeDefined();
    cache.flush();
  }
  expect([0, 1, 99].map((index) => cache.get(['query', index]) !== undefined)).toEqual([true, false, true]);
  cache.close();
  store.exec(`ATTACH '${store.folder}/cache.db' AS cache`);
  expect(store.column('PRAGMA cache.page_count')[0] * 4096).toBeLessThanOrEqual(limit);
});

test('a large record among many takes little room and comes back whole, and a damaged one empties the cache', () => {
  const store = openStore(new World().storeFolder);
  const large = Array.from({ length: 100_000 }, (_, index) => `zähler ${index % 50}`);
  const cache = new Cache(store);
  cache.put(['file', 1], large, 'large');
  for (let index = 0; index < 100; index++) cache.put(['file', 1], ['small'], `small ${index}`);
  cache.close();
  expect(fs.statSync(`${store.folder}/cache.db`).size).toBeLessThan(100_000);
  expect(cache.get(['file', 1], 'large')).toEqual(large);
  expect(cache.getAll(['file', 1], ['large', 'missing', 'small 7'])).toEqual([large, ['small']]);
  cache.close();
  store.exec(`ATTACH '${store.folder}/cache.db' AS cache;
    UPDATE entries SET value = substr(value, 1, 99) WHERE typeof(value) = 'blob'; DETACH cache`);
  expect(cache.get(['file', 1], 'large')).toBeUndefined();
  expect(fs.existsSync(`${store.folder}/cache.db`)).toBe(false);
});

test('a closed cache leaves no file open, so SQLite has removed its log', () => {
  const store = openStore(new World().storeFolder);
  const cache = new Cache(store);
  cache.put(['query', 1], 'kept');
  cache.close();
  expect(fs.readdirSync(store.folder).filter((name) => name.startsWith('cache'))).toEqual(['cache.db']);
});

test('clearing leaves nothing on disk, also while another has the cache open', () => {
  const store = openStore(new World().storeFolder);
  const [other, cache] = [new Cache(store), new Cache(store)];
  other.put(['query', 1], 'to be forgotten');
  other.flush();
  cache.clear();
  expect(cache.get(['query', 1])).toBeUndefined();
  const files = fs.readdirSync(store.folder).filter((name) => /^cache.db(?:-wal)?$/.test(name));
  expect(files.map((name) => fs.readFileSync(`${store.folder}/${name}`, 'latin1')).join()).not.toContain('forgotten');
});
