import { expect, test } from 'vitest';
import { summarizeStore } from '../../src/store/coverage.ts';
import { editsAt } from '../../src/store/edits.ts';
import { sessionById } from '../../src/store/sessions.ts';
import { contentsOf, environmentIn, ingestWorld } from '../support/store.mjs';
import { World } from '../support/world.mjs';
import { agent, bash, claude, edit, read, write } from './client.mjs';

test("the real client's transcripts give every event once, also after a fork", async () => {
  const world = new World({ start: null });
  const shop = world.repository({
    'CLAUDE.md': 'Be brief.\n',
    'lib/CLAUDE.md': 'Use tabs.\n',
    'lib/a.js': 'one\ntwo\n',
  });
  const file = shop.path('lib/a.js');
  const script = [
    read(file),
    edit(file, 'one', 'ONE'),
    write(`${world.home}/outside.txt`, 'no\n'),
    agent('Add a line', [read(file), write(file, 'ONE\ntwo\nthree\n'), 'Done.']),
    bash('cd lib && echo four >> a.js && false'),
    'Done.',
  ];
  const args = ['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash', '--name', 'Counting'];
  const first = await claude(shop, 'Count', script, { args });
  const fork = await claude(shop, 'And five', [bash('echo five >> lib/a.js')], { resume: first.sessionId, fork: true });

  const store = await ingestWorld(world);
  const events = contentsOf(store, { session: first.sessionId });
  const own = events.filter(({ kind, subagent }) => kind !== 'instructions' || !subagent);
  expect(own.map(({ kind, outcome, subagent }) => [kind, outcome, subagent?.type].join(' ').trim())).toEqual([
    'prompt ok',
    'instructions ok',
    'read ok',
    'instructions ok',
    'edit ok',
    'edit denied',
    'subagent ok general-purpose',
    'read ok general-purpose',
    'edit ok general-purpose',
    'subagent-stop ok general-purpose',
    'shell failed',
    'stop ok',
  ]);
  expect(new Set(events.map(({ prompt }) => prompt))).toEqual(new Set([events[0].id]));
  expect(contentsOf(store, { session: fork.sessionId }).map(({ kind }) => kind)).toEqual(['prompt', 'shell', 'stop']);
  expect(editsAt(store, [file])).toMatchObject([
    { content: { hunks: [{ lines: ['-one', '+ONE', ' two'] }] } },
    { content: { hunks: [{ lines: [' ONE', ' two', '+three'] }] } },
    { outcome: 'failed', session: first.sessionId },
    { outcome: 'ok', session: fork.sessionId },
  ]);
  expect(sessionById(store, first.sessionId)).toMatchObject({ title: 'Counting', transcript: first.transcriptPath });
  expect(summarizeStore(store, environmentIn(world))).toMatchObject({ sessions: 2, damaged: 0, unreadable: 0 });
});
