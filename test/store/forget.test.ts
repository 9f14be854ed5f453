import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { newEvent } from '../../src/model/event.ts';
import { findEvents } from '../../src/store/events.ts';
import { countEvidence, forgetEvidence } from '../../src/store/forget.ts';
import { writeValue } from '../../src/store/kv.ts';
import { saveEvents } from '../../src/store/save.ts';
import { bytesOnDisk, contentsOf, ingestWorld } from '../support/store.mjs';
import { DAY, World } from '../support/world.mjs';

let world;
let regretted;
let kept;
let between;
beforeEach(() => {
  world = new World();
  regretted = world.folder('regret').claude('A regrettable prompt').title('A regrettable title');
  regretted
    .write('regrettable.js', 'regrettable();\n')
    .subagent('A regrettable task', (agent) => agent.bash('echo regrettable'));
  between = world.tick(DAY);
  kept = world.folder('regret2').claude('A fine prompt').write('fine.js', 'fine();\n');
});

test.each([
  ['session', () => ({ session: regretted.id })],
  ['folder', () => ({ folders: [regretted.checkout.root] })],
  ['date', () => ({ before: between })],
])('evidence forgotten by %s leaves the disk, and stays away when it is read again', async (_, select) => {
  const store = await ingestWorld(world);
  const others = contentsOf(store, { session: kept.id });
  fs.copyFileSync(regretted.transcript, path.join(world.storeFolder, 'damaged-earlier.db'));
  const traces = () => bytesOnDisk(world).match(new RegExp(`regrettable|${regretted.id}`, 'g'));
  expect(traces()).not.toBeNull();

  const elsewhere = 'folders' in select() ? { prompts: 0, files: [], wordlessEdits: 0 } : null;
  const amount = { events: 5, sessions: 1, elsewhere, setAside: [path.join(world.storeFolder, 'damaged-earlier.db')] };
  expect(countEvidence(store, select())).toEqual(amount);
  expect(forgetEvidence(store, select())).toEqual(amount);
  await ingestWorld(world, { store });
  expect(traces()).toBeNull();

  store.exec('DELETE FROM inputs');
  await ingestWorld(world, { store });
  expect(contentsOf(store)).toEqual(others);
  expect(traces()).toBeNull();
});

test('a forgotten session does not come back through a log that names no session', async () => {
  const store = await ingestWorld(world);
  const [{ path: file, time }] = findEvents(store, { session: regretted.id, kinds: ['edit'] });
  writeValue(store, 'seen', 'last', { session: regretted.id });
  forgetEvidence(store, { session: regretted.id });
  const line = (id, at) => newEvent({ id, kind: 'edit', source: 'audit-log', time: at, path: file });
  saveEvents(store, [line('same', time + 900), line('later', time + DAY)], null);
  expect(findEvents(store, { path: file })).toMatchObject([{ id: 'later' }]);
  expect(bytesOnDisk(world)).not.toContain(regretted.id);
});

test('later work in a forgotten folder is recorded', async () => {
  const store = await ingestWorld(world);
  forgetEvidence(store, { folders: [regretted.checkout.root] });
  world.tick(30 * DAY);
  regretted.prompt('A new start');
  await ingestWorld(world, { store });
  expect(findEvents(store, { session: regretted.id })).toMatchObject([{ text: 'A new start' }]);
});

test('a date takes the title of a session that goes on past it', async () => {
  regretted.prompt('Something else');
  const store = await ingestWorld(world);
  forgetEvidence(store, { before: between });
  store.exec('DELETE FROM inputs');
  await ingestWorld(world, { store });
  expect(findEvents(store, { session: regretted.id })).toMatchObject([{ text: 'Something else' }]);
  expect(bytesOnDisk(world)).not.toContain('regrettable');
});

test('what an earlier version forgot is copied out of the store by the next ingestion', async () => {
  const store = await ingestWorld(world);
  forgetEvidence(store, { session: regretted.id });
  const file = `${world.storeFolder}/forgotten`;
  const text = fs.readFileSync(file, 'utf8');
  fs.rmSync(file);
  await ingestWorld(world, { store });
  expect(fs.readFileSync(file, 'utf8')).toBe(text);
});
