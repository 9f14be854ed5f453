import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { SPOOL_VERSION } from '../../src/sources/spool/format.ts';
import { FORMAT } from '../../src/sources/team/format.ts';
import { MIGRATIONS } from '../../src/store/schema.ts';
import { copiesAtEachStep } from '../support/kills.mjs';
import { contentsOf, ingestWorld } from '../support/store.mjs';
import { fixture, RELEASES, records, restoreStateFolder } from './fixtures.mjs';

test.each([
  ['store', MIGRATIONS.length],
  ['spool', SPOOL_VERSION],
  ['ref', FORMAT],
])('every format of the %s has a fixture', (kind, latest) => {
  const kept = new Set(Object.values(RELEASES).map((formats) => formats[kind]));
  expect([...kept]).toEqual(Array.from({ length: latest }, (_, index) => index + 1));
});

describe.each(Object.keys(RELEASES))('the state folder of %s', (release) => {
  test('opens with every event, and no warning', () => {
    const world = restoreStateFolder(release);
    // Where SQLite keeps `user_version`.
    expect(fs.readFileSync(`${world.storeFolder}/store.db`).readInt32BE(60)).toBe(RELEASES[release].store);
    const { status, stdout, stderr } = world.folder('.').ask('log', '--all', '--json');
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
    expect(records(stdout)).toMatchObject(records(fs.readFileSync(fixture(release, 'log.jsonl'))));
  });

  test('loses and doubles nothing to a kill at any step of migrating it and taking in its spool', async () => {
    const expected = contentsOf(await ingestWorld(restoreStateFolder(release)));
    for (const copy of copiesAtEachStep(restoreStateFolder(release))) {
      const warnings = [];
      const store = await ingestWorld(copy, { warnings });
      expect([store.version(), warnings, contentsOf(store)]).toEqual([MIGRATIONS.length, [], expected]);
      expect(fs.readdirSync(`${copy.storeFolder}/spool`)).toEqual([]);
    }
  });
});
