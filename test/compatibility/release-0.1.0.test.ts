// What cc-blame 0.1.0 left:
//
//   "Add a total"   a session edits cart.js, its subagent writes tax.js, Ana adds a line      in the store, and pushed
//   "Add refunds"   a session writes refund.js, its command writes prices.js, Ana adds a line    still in the spool
//
// A third session was forgotten.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { ANA, DEV, World } from '../support/world.mjs';
import { anasClone, cloneAs, fixture, records } from './fixtures.mjs';

const ARCHIVED = '11111111-0c1d-4e55-9a60-3f2b8c7d1e04';
const SPOOLED = '22222222-0c1d-4e55-9a60-3f2b8c7d1e04';
const FORGOTTEN = '33333333-0c1d-4e55-9a60-3f2b8c7d1e04';

const RELEASE = '0.1.0';

function expectFirstCommit(repo, source) {
  expect(repo.owners('cart.js')).toEqual([ANA.name, 'claude', ANA.name]);
  const verdict = { actor: 'claude', confidence: 'certain', source, session: ARCHIVED };
  expect(repo.verdicts('tax.js')).toMatchObject(Array(30).fill({ ...verdict, subagent: { type: 'general-purpose' } }));
  expect(repo.json('why', 'cart.js:2').files[0].ranges[0].prompt).toBe('add a total');
}

test('the store gives the same verdicts', () => {
  expectFirstCommit(anasClone(RELEASE), 'transcript');
});

test('the spool gives the same verdicts', () => {
  const repo = anasClone(RELEASE);
  expect(repo.owners('refund.js')).toEqual(['claude', ANA.name]);
  expect(repo.verdicts('prices.js')).toMatchObject([{ actor: 'claude', confidence: 'likely', session: SPOOLED }]);
});

test('a forgotten session stays out', () => {
  const sessionsOf = (repo) => {
    fs.cpSync(fixture(RELEASE, 'forgotten.jsonl'), `${repo.world.claudeFolder}/projects/shop/${FORGOTTEN}.jsonl`);
    return new Set(records(repo.text('log', '--all', '--json')).map(({ session }) => session));
  };
  expect(sessionsOf(cloneAs(RELEASE, ANA))).toEqual(new Set([FORGOTTEN]));
  expect(sessionsOf(anasClone(RELEASE))).toEqual(new Set([ARCHIVED, SPOOLED]));
});

test('the shared ref gives a teammate the same verdicts', () => {
  const repo = cloneAs(RELEASE, DEV);
  expect(repo.json('pull').refs).toMatchObject([{ status: 'ok', unreadable: 0, holds: { lines: 31, prompts: 1 } }]);
  expectFirstCommit(repo, 'shared');
});

test('the hooks of its init are recognised, replaced and removed', () => {
  const repo = new World({ start: null }).repository();
  const settings = `${repo.world.claudeFolder}/settings.json`;
  const command =
    "NODE_OPTIONS= NODE_EXTRA_CA_CERTS= '/gone/node' '/gone/recorder.cjs' '/st' >/dev/null 2>&1 || true # cc-blame";
  repo.write(settings, JSON.stringify({ model: 'opus', hooks: { Stop: [{ hooks: [{ type: 'command', command }] }] } }));
  expect(repo.ask('doctor').stdout).toContain('/gone/node');
  repo.text('init', '--yes');
  expect([repo.read(settings).includes('/gone'), repo.ask('doctor').status]).toEqual([false, 0]);
  repo.text('uninstall', '--yes');
  expect(JSON.parse(repo.read(settings))).toEqual({ model: 'opus' });
});
