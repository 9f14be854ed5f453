import fs from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { openDatabase } from '../../src/store/database.ts';
import { packContent } from '../../src/store/edit-content.ts';
import { MIGRATIONS } from '../../src/store/schema.ts';
import { TAX } from '../support/cart.mjs';
import { copiesAtEachStep } from '../support/kills.mjs';
import { bytesOnDisk, contentsOf, ingestWorld, storeOf } from '../support/store.mjs';
import { World } from '../support/world.mjs';

const SECRET = '7c4e81d07b35a92f6e0d1487ca3b59f2';
const LEAK = `OPENAI_KEY=${SECRET}`;

/** A store of the first release, with a secret that its rules missed in every kind of text. */
function withLeaks() {
  const world = new World();
  const file = `${world.storeFolder}/store.db`;
  fs.mkdirSync(world.storeFolder);
  fs.writeFileSync(file, gunzipSync(fs.readFileSync(new URL('../fixtures/0.1.0/store.db.gz', import.meta.url))));
  const database = openDatabase(file);
  const update = (sql, value = LEAK) => expect(database.prepare(sql).run(value).changes).toBeGreaterThan(0);
  update("UPDATE events SET text = ? WHERE kind = 'prompt'");
  update('UPDATE sessions SET title = ?');
  update('UPDATE subagents SET task = ?');
  update("INSERT INTO notes VALUES ('workings', 'commits', json_quote(?))");
  update('UPDATE edits SET content = ?', packContent({ form: 'patch', hunks: [{ start: 1, lines: [`+${LEAK}`] }] }));
  const compressed = packContent({ form: 'write', text: `${LEAK}\n`.repeat(500), created: true });
  update('UPDATE edits SET content = ? WHERE id = (SELECT max(id) FROM edits)', compressed);
  database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
  database.close();
  return world;
}

test('a store of the first release is redacted again, once, and its events are Claude Code’s', async () => {
  const world = withLeaks();
  const expected = JSON.stringify(contentsOf(storeOf(withLeaks()))).replaceAll(SECRET, '[redacted]');
  let cleared = 0;
  const clearCache = () => cleared++;
  const store = await ingestWorld(world, { clearCache });
  await ingestWorld(world, { store, clearCache });
  expect(JSON.stringify(contentsOf(store))).toBe(expected);
  expect(new Set(contentsOf(store).map(({ agent }) => agent))).toEqual(new Set(['claude-code']));
  expect([store.version(), cleared, bytesOnDisk(world).includes(SECRET)]).toEqual([MIGRATIONS.length, 1, false]);
});

test('a kill at any step of that loses nothing, and the next run finishes it', async () => {
  const expected = contentsOf(await ingestWorld(withLeaks()));
  for (const copy of copiesAtEachStep(withLeaks())) {
    expect(contentsOf(await ingestWorld(copy))).toEqual(expected);
    expect(bytesOnDisk(copy)).not.toContain(SECRET);
  }
});

test('transcripts that an earlier version read are read again, for their reasons and for what it wrongly redacted', async () => {
  const repo = new World().repository();
  repo.claude('change password to argon2id').tell('Rates differ by region.').write('tax.js', TAX);
  const store = await ingestWorld(repo.world);
  store.exec(`DELETE FROM reasons; UPDATE inputs SET parser = 2;
    UPDATE events SET text = 'change password to [redacted]' WHERE kind = 'prompt'`);
  expect(repo.json('why', 'tax.js:2').files[0].ranges[0].reasons).toMatchObject([
    { text: 'change password to argon2id' },
    { text: 'Rates differ by region.' },
  ]);
});

test('a random-looking word that earlier rules kept is redacted from the store, though its transcript is gone', async () => {
  const repo = new World().repository();
  repo.claude('log in').write('tax.js', TAX);
  const store = await ingestWorld(repo.world);
  fs.rmSync(`${repo.world.claudeFolder}/projects`, { recursive: true });
  store.exec(`UPDATE events SET text = 'use ${SECRET} to log in' WHERE kind = 'prompt';
    UPDATE notes SET value = '2' WHERE topic = 'redaction'`);
  expect(repo.text('log', '--all')).toContain('use [redacted] to log in');
  expect(bytesOnDisk(repo.world)).not.toContain(SECRET);
});
