// cc-blame 0.1.0 wrote these fixtures on Ana's machine. Never write them anew: every later version has to read them.
//
//   "Add a total"   a session edits cart.js, its subagent writes tax.js, Ana adds a line      in the store, and pushed
//   "Add refunds"   a session writes refund.js, its command writes prices.js, Ana adds a line    still in the spool
//
// A third session was forgotten. log.jsonl is what that version's `log --all --json` made of the store and the spool.
import fs from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { ANA, DEV, World } from '../support/world.mjs';

const ARCHIVED = '11111111-0c1d-4e55-9a60-3f2b8c7d1e04';
const SPOOLED = '22222222-0c1d-4e55-9a60-3f2b8c7d1e04';
const FORGOTTEN = '33333333-0c1d-4e55-9a60-3f2b8c7d1e04';

const fixture = (name) => new URL(`../fixtures/0.1.0/${name}`, import.meta.url);
const records = (text) =>
  String(text)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

function cloneAs(user) {
  const world = new World({ user, start: null });
  const remote = world.folder('remote.git');
  remote.git('init', '-q', '--bare');
  const input = fs.readFileSync(fixture('remote.fast-import'));
  expect(remote.spawn('git', ['fast-import', '--quiet'], { input }).status).toBe(0);
  return world.clone(remote, 'shop');
}

function restoreStateFolder() {
  const repo = cloneAs(ANA);
  const { storeFolder } = repo.world;
  fs.cpSync(fixture('spool'), `${storeFolder}/spool`, { recursive: true });
  fs.writeFileSync(`${storeFolder}/store.db`, gunzipSync(fs.readFileSync(fixture('store.db.gz'))));
  return repo;
}

function expectFirstCommit(repo, source) {
  expect(repo.owners('cart.js')).toEqual([ANA.name, 'claude', ANA.name]);
  const verdict = { actor: 'claude', confidence: 'certain', source, session: ARCHIVED };
  expect(repo.verdicts('tax.js')).toMatchObject(Array(30).fill({ ...verdict, subagent: { type: 'general-purpose' } }));
  expect(repo.json('why', 'cart.js:2').files[0].ranges[0].prompt).toBe('add a total');
}

test('the store and the spool open with every event, and no warning', () => {
  const { status, stdout, stderr } = restoreStateFolder().run('log', '--all', '--json');
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(records(stdout)).toMatchObject(records(fs.readFileSync(fixture('log.jsonl'))));
});

test('the store gives the same verdicts', () => {
  expectFirstCommit(restoreStateFolder(), 'transcript');
});

test('the spool gives the same verdicts', () => {
  const repo = restoreStateFolder();
  expect(repo.owners('refund.js')).toEqual(['claude', ANA.name]);
  expect(repo.verdicts('prices.js')).toMatchObject([{ actor: 'claude', confidence: 'likely', session: SPOOLED }]);
});

test('a forgotten session stays out', () => {
  const sessionsOf = (repo) => {
    fs.cpSync(fixture('forgotten.jsonl'), `${repo.world.claudeFolder}/projects/shop/${FORGOTTEN}.jsonl`);
    return new Set(records(repo.text('log', '--all', '--json')).map(({ session }) => session));
  };
  expect(sessionsOf(cloneAs(ANA))).toEqual(new Set([FORGOTTEN]));
  expect(sessionsOf(restoreStateFolder())).toEqual(new Set([ARCHIVED, SPOOLED]));
});

test('the shared ref gives a teammate the same verdicts', () => {
  const repo = cloneAs(DEV);
  expect(repo.json('pull').refs).toMatchObject([{ status: 'ok', unreadable: 0, holds: { lines: 31, prompts: 1 } }]);
  expectFirstCommit(repo, 'shared');
});
