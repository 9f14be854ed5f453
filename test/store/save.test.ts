import fs from 'node:fs';
import { expect, test } from 'vitest';
import { newEvent, subagentStartId } from '../../src/model/event.ts';
import { summarizeStore } from '../../src/store/coverage.ts';
import { editedPathsNamed, editedPathsUnder, editsAt, gaps, listCutPaths } from '../../src/store/edits.ts';
import { eventById, findEvents } from '../../src/store/events.ts';
import { deleteValue, readValue, readValues, writeValue } from '../../src/store/kv.ts';
import { deleteEvent, saveEvents, saveSubagent } from '../../src/store/save.ts';
import { onWindows } from '../support/platform.mjs';
import { bytesOnDisk, contentsOf, environmentIn, ingestWorld, storeOf } from '../support/store.mjs';
import { World } from '../support/world.mjs';

const PATCH = { form: 'patch', hunks: [{ start: 1, lines: ['+new'] }] };
const GUESS = { form: 'patch', hunks: [{ start: 1, lines: ['+guessed'] }] };
const WHOLE = { form: 'write', text: 'new\n', created: null };

const edit = (content, { path = '/shop/a.js', ...fields } = {}) =>
  newEvent({
    id: 'call',
    kind: 'edit',
    source: 'transcript',
    time: 1000,
    outcome: 'ok',
    path,
    edits: [{ path, content, strength: 'certain' }],
    ...fields,
  });

function saved(...events) {
  const store = storeOf(new World());
  for (const [input, event] of events.entries()) saveEvents(store, [event], input);
  return store;
}

test.each([
  ["the hook's patch beats a bare input", edit(WHOLE), edit(PATCH, { source: 'hook', observed: true })],
  ['a patch that was seen beats one that was worked out', edit(GUESS), edit(PATCH, { source: 'hook', observed: true })],
  ['a known outcome beats an unknown one', edit(GUESS, { outcome: 'unknown' }), edit(PATCH, { source: 'hook' })],
  [
    "the recorder's view of a command beats the client's",
    edit(GUESS, { kind: 'shell', observed: true }),
    edit(PATCH, { kind: 'shell', source: 'hook', observed: true }),
  ],
])('two sources give one event in either order, where %s', (_, fromTranscript, fromHook) => {
  const reports = [
    { ...fromTranscript, branch: 'main' },
    { ...fromHook, time: 1040, ended: 1100 },
  ];
  const merged = contentsOf(saved(...reports));
  expect(merged).toEqual(contentsOf(saved(...reports.toReversed())));
  expect(merged).toMatchObject([
    {
      sources: ['transcript', 'hook'],
      time: 1000,
      ended: 1100,
      branch: 'main',
      outcome: 'ok',
      edits: [{ content: PATCH }],
    },
  ]);
});

test("a subagent's start and the call that launched it are one event, whichever is known first", () => {
  const fields = { kind: 'subagent', source: 'hook', session: 's', outcome: 'ok' };
  const steps = [
    (store) => saveEvents(store, [newEvent({ ...fields, id: 'call', time: 1, text: 'Task', prompt: 'p' })], 1),
    (store) =>
      saveEvents(
        store,
        [newEvent({ ...fields, id: subagentStartId('a'), time: 2, subagent: { id: 'a', type: 'Plan' } })],
        1,
      ),
    (store) => saveSubagent(store, { id: 'a', call: 'call' }),
  ];
  for (const order of ['012', '021', '102', '120', '201', '210']) {
    const store = saved();
    for (const step of order) steps[step](store);
    expect(findEvents(store)).toMatchObject([
      { id: 'subagent:a', time: 1, text: 'Task', prompt: 'p', subagent: { type: 'Plan' } },
    ]);
  }
});

test('edits are looked up by name, folder and path, and go with their event', () => {
  const store = saved(
    edit(PATCH, { id: 'late', time: 3000, session: 's' }),
    edit(WHOLE, { id: 'early', time: 2000 }),
    edit(PATCH, { id: 'other', path: '/shop2/a.js' }),
    edit({ form: 'touch' }, { id: 'cut', path: '/shop/lo', pathIsCut: true, source: 'audit-log' }),
    newEvent({ id: 'read', kind: 'read', source: 'hook', time: 1, path: '/shop/lib/a.js' }),
    newEvent({ id: 'gap', kind: 'gap', source: 'hook', time: 5, ended: 9, path: '/shop' }),
  );
  expect(editedPathsNamed(store, 'a.js')).toEqual(['/shop/a.js', '/shop2/a.js']);
  expect(editedPathsUnder(store, '/shop')).toEqual(['/shop/a.js', '/shop/lo']);
  expect(listCutPaths(store)).toEqual(['/shop/lo']);
  expect(gaps(store)).toEqual([{ path: '/shop', time: 5, ended: 9 }]);
  expect(editsAt(store, ['/shop/a.js']).map(({ event }) => event)).toEqual(['early', 'late']);
  expect(findEvents(store, { kinds: ['edit'], since: 2000, after: eventById(store, 'late').row })).toMatchObject([
    { id: 'early' },
  ]);
  expect(summarizeStore(store, environmentIn(new World()))).toMatchObject({
    sessions: 1,
    periods: { hook: { first: 1, last: 5 } },
  });

  deleteEvent(store, 'other');
  expect(editedPathsNamed(store, 'a.js')).toEqual(['/shop/a.js']);
});

test('a long text comes back as it went in', () => {
  const content = { ...WHOLE, text: 'naïve \0 😀 \ud800\n'.repeat(2000) };
  expect(editsAt(saved(edit(content)), ['/shop/a.js'])[0].content).toEqual(content);
});

test('notes keep JSON, and give way when another process is writing', () => {
  const world = new World();
  const [store, other] = [storeOf(world), storeOf(world)];
  writeValue(store, 'topic', 'a', { seen: [1] });
  writeValue(store, 'topic', 'b', 2);
  deleteValue(store, 'topic', 'b');
  expect([...readValues(other, 'topic')]).toEqual([['a', { seen: [1] }]]);
  other.transaction(() => expect(writeValue(store, 'topic', 'c', 3)).toBe(false));
  expect(readValue(store, 'topic', 'c')).toBeUndefined();
});

test("no secret reaches the store's files, which only their owner can read", async () => {
  const world = new World();
  const shop = world.folder('shop');
  const token = `ghp_${'Zq7x'.repeat(9)}`;
  const session = shop.claude(`Use ${token}`).title(`Set up ${token}`).write('a.js', `use('${token}');\nkept();\n`);
  session
    .edit('a.js', 'kept', 'changed')
    .read('a.js')
    .bash(`echo ${token}`)
    .subagent(`Try ${token}`, () => {});
  session.write('.env', 'PLAIN=firstvalue\n').edit('.env', 'firstvalue', 'secondvalue');
  session.bash("cat > .env.local <<'END'\nPLAIN=thirdvalue\nEND").bash('echo fourthvalue > "$(pwd -P)/.env"');
  session.call('Bash', { command: `echo ${token} unfinished` });

  const store = await ingestWorld(world);
  expect(bytesOnDisk(world)).toContain('changed');
  expect(bytesOnDisk(world).match(/Zq7x|(?:first|second|third|fourth)value/g)).toBeNull();
  expect(editsAt(store, [shop.path('a.js')])[0].content.text).toBe("use('[redacted]');\nkept();\n");
  expect(editsAt(store, [shop.path('.env.local')])).toMatchObject([{ content: { form: 'touch' } }]);
  if (onWindows) return;
  expect(fs.statSync(world.storeFolder).mode & 0o777).toBe(0o700);
  for (const name of fs.readdirSync(world.storeFolder))
    expect(fs.statSync(`${world.storeFolder}/${name}`).mode & 0o077).toBe(0);
});
