import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { JQ_HOOK } from '../support/audit-log.mjs';
import { World } from '../support/world.mjs';
import { agent, bash, claude, edit, read, write } from './client.mjs';

const hasJq = spawnSync('jq', ['--version']).status === 0;
const hooks = [{ type: 'command', command: JQ_HOOK }];
const WITH_LOG = { hooks: { PreToolUse: [{ matcher: 'Read|Write|Edit', hooks }], SubagentStart: [{ hooks }] } };
let repo, session;

function calls() {
  const events = repo.text('log', '--json', '--kind', 'read,edit,subagent').trimEnd().split('\n').map(JSON.parse);
  return events.map((event) => ({
    ...event,
    told: `${event.kind} ${path.basename(event.path ?? '-')} ${event.outcome}`,
  }));
}

beforeAll(async () => {
  repo = new World({ start: null }).repository({
    'CLAUDE.md': 'Be brief.\n',
    'api/CLAUDE.md': 'Use REST.\n',
    'web/CLAUDE.md': 'No frameworks.\n',
    'api/rates.js': 'export const rates = {};\n',
    'cart.js': 'export const total = (items) => items.length;\n',
    '.gitignore': 'dist/\n',
  });
  const script = [
    read(repo.path('cart.js')),
    read(repo.path('api/rates.js')),
    edit(repo.path('cart.js'), 'items.length', 'items.reduce((sum, item) => sum + item.price, 0)'),
    write(path.join(repo.world.home, 'notes.txt'), 'not allowed\n'),
    agent('Build it', [write(repo.path('dist/cart.js'), 'built\n'), 'Built.']),
    bash('sleep 1'),
  ];
  session = (await claude(repo, 'Sum the prices in cart.js', script, { settings: hasJq ? WITH_LOG : {} })).sessionId;
}, 60_000);

test('a session is told with its instructions, reads, subagent, time and fate', () => {
  const { turns, instructions, fate } = repo.json('sessions', 'last');
  expect(turns).toMatchObject([
    {
      prompt: 'Sum the prices in cart.js',
      permissionModes: ['acceptEdits'],
      instructions: [{ name: 'CLAUDE.md' }, { name: 'api/CLAUDE.md' }],
      reads: [
        { name: 'cart.js', named: true },
        { name: 'api/rates.js', named: false },
      ],
      subagents: [{ type: 'general-purpose', end: expect.any(String) }],
    },
  ]);
  expect(turns[0].milliseconds.commands).toBeGreaterThan(0);
  expect(instructions.neverEntered).toEqual(['web/CLAUDE.md']);
  expect(fate).toMatchObject({ uncommitted: 1, committed: 0 });
});

test("a subagent's write to an ignored file is a surprise, and a denied write is none", () => {
  expect(repo.json('surprises').surprises).toMatchObject([
    { name: 'dist/cart.js', reasons: ['ignored'], prompt: 'Sum the prices in cart.js', session },
  ]);
});

describe.runIf(hasJq)('with the jq hook', () => {
  const told = [
    'read cart.js ok',
    'read rates.js ok',
    'edit cart.js ok',
    'edit notes.txt denied',
    'subagent - ok',
    'edit cart.js ok',
  ];

  test("each of the log's lines is the transcript's call", () => {
    expect(calls()).toMatchObject(told.map((text) => ({ told: text, session, sources: ['transcript', 'audit-log'] })));
  });

  test('the log alone has the same calls, and does not know how they ended', () => {
    for (const folder of [repo.world.storeFolder, path.join(repo.world.claudeFolder, 'projects')])
      fs.rmSync(folder, { recursive: true });
    expect(calls()).toMatchObject(told.map((text) => ({ told: text.replace(/\w+$/, 'unknown'), session: null })));
  });
});
