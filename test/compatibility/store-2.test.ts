// What the first version of store format 2 left, with the fields that the spool and the shared ref had gained by then:
//
//   "Add tax"           Codex edits cart.js                                           in the store, and pushed
//   "Queue the audit"   Ana accepts a proposal; Claude removes a line and adds one    in the store, and pushed
//   "Add refunds"       a command is never seen to end, then a Write and a skill      still in the spool
import { expect, test } from 'vitest';
import { ANA, DEV } from '../support/world.mjs';
import { anasClone, cloneAs } from './fixtures.mjs';

const RELEASE = 'store-2';
const ARCHIVED = '44444444-0c1d-4e55-9a60-3f2b8c7d1e04';

function expectPushedCommits(repo) {
  expect(repo.verdicts('cart.js')[3]).toMatchObject({ actor: 'bot', agent: 'codex', confidence: 'certain' });
  expect(repo.owners('orders.js')).toEqual([ANA.name, ANA.name, 'claude', ANA.name]);
  const { entries } = repo.json('history', 'orders.js', '--grep', 'auditTrail');
  expect(entries.filter(({ type }) => type === 'change').flatMap(({ matches }) => matches)).toContainEqual(
    expect.objectContaining({ change: 'removed', actor: 'claude', session: ARCHIVED }),
  );
}

test('the store gives the same verdicts and reasons', () => {
  const repo = anasClone(RELEASE);
  expectPushedCommits(repo);
  expect(repo.json('why', 'orders.js:3').files[0].ranges[0].reasons).toMatchObject([
    { kind: 'prompt', text: 'why are orders slow?' },
    { kind: 'proposal', text: 'The audit call blocks each order. Shall I queue it?' },
    { kind: 'prompt', text: 'yes' },
  ]);
});

test('the spool gives the same verdicts', () => {
  const repo = anasClone(RELEASE);
  const owners = ['refund.js', 'rates.js'].flatMap((file) => repo.owners(file));
  expect(owners).toEqual(['claude', 'claude?']);
});

test('the shared ref gives a teammate the same verdicts', () => {
  const repo = cloneAs(RELEASE, DEV);
  expect(repo.json('pull').refs).toMatchObject([{ status: 'ok', unreadable: 0 }]);
  expectPushedCommits(repo);
});
