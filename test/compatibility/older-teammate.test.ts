import { expect, test } from 'vitest';
import { ship, teamWithAgent } from '../support/team.mjs';
import { lines } from '../support/world.mjs';
import { claimsIn } from './reader-0.1.0.mjs';

test("0.1.0 reads every file of a ref with removals and other agents, and finds Claude's lines and no others", () => {
  const team = teamWithAgent('codex');
  const { ana } = team;
  const session = ana.claude('Tidy up').edit('notes.md', '# Notes\n', '');
  session.write('rates.js', lines('export const reducedRate = 0.05;', 'export const standardRate = rateFor(country);'));
  ana.replace('rates.js', 'rateFor(country)', 'rateFor(country, day)');
  ana.replace('vat.js', 'sum * 0.2', 'sum * 0.25');
  ana.git('config', 'cc-blame.sharePrompts', 'codex');
  const commit = ship(ana, '--with-prompts');
  for (const field of ['agentEdits', 'removers', 'last']) expect(team.published()).toContain(`"${field}":`);

  expect(claimsIn(team.remote, team.refs()[0], commit)).toEqual({
    'cart.js:3': expect.objectContaining({ actor: 'claude', confidence: 'certain', prompt: 'Count nothing twice' }),
    'rates.js:1': expect.objectContaining({ actor: 'claude', session: session.id }),
    'rates.js:2': expect.objectContaining({ actor: 'mixed', session: session.id }),
  });
});
