import { describe, expect, test } from 'vitest';
import { agentById } from '../../src/model/agent.ts';
import { agentOf, SAMPLES } from '../support/other-agents.mjs';
import { expectRefusal, lastTouched, reportRows } from '../support/pictures.mjs';
import { helper, ship, teamWithAgent } from '../support/team.mjs';

const [CLAUDES, CODEXS] = ['Count nothing twice', 'Add tax to the total'];

const answers = (clone) =>
  clone.json('.').files.map(({ path, ranges }) => ({
    path,
    ranges: ranges.map(({ start, end, actor, agent, tool, confidence, session, model }) =>
      [start, end, actor, agent, actor === 'bot' && tool, confidence, session, model].join(),
    ),
  }));

test.each(SAMPLES)('a teammate gets the same answers on the work of %s, also after a squash', (sample) => {
  const { id, name } = agentById(agentOf(sample));
  const team = teamWithAgent(sample);
  ship(team.ana);
  team.squash('topic');
  const dev = team.reader();
  expect(dev.owners('cart.js')).toEqual(['Mo Tan', 'Mo Tan', 'claude', 'bot', 'Mo Tan', 'Ana Ruiz']);
  expect(answers(dev)).toEqual(answers(team.ana));
  expect(reportRows(dev, 'HEAD')).toEqual(reportRows(team.ana, 'HEAD'));
  expect(lastTouched(dev, 'old.js')).toMatchObject({ actor: 'bot', agent: id });
  expect(dev.text('cart.js')).toMatch(new RegExp(`Ana's ${name}`));
  expect(dev.text('why', 'cart.js:4')).toContain(`Ana Ruiz's ${name} wrote this line`);
});

test("a teammate's Agent Trace names the agent, and `--fail-on` still means Claude", () => {
  const team = teamWithAgent('codex');
  ship(team.ana);
  const dev = team.reader();
  dev.git('switch', '-q', 'topic');
  const { files, metadata } = JSON.parse(dev.text('export'));
  expect(files).toEqual(JSON.parse(team.ana.text('export')).files);
  expect(files.find(({ path }) => path === 'vat.js').conversations[0].url).toMatch(/^urn:codex:session:/);
  expect(metadata['cc-blame'].files.find(({ path }) => path === 'old.js').removed).toMatchObject([{ agent: 'codex' }]);
  expect(dev.ask('report', 'HEAD', '--fail-on', 'vat.js').status).toBe(0);
  expect(dev.ask('report', 'HEAD', '--fail-on', 'vat.js', '--any-agent').status).toBe(1);
});

test("another agent's line that a person altered arrives as that agent's, as a guess", () => {
  const team = teamWithAgent('codex');
  team.ana.replace('vat.js', 'sum * 0.2', 'sum * 0.25');
  ship(team.ana);
  team.squash('topic');
  const dev = team.reader();
  expect(dev.verdicts('vat.js')[1]).toMatchObject({ actor: 'bot', agent: 'codex', confidence: 'likely' });
  expect(lastTouched(dev, 'vat.js').actor).toBe(lastTouched(team.ana, 'vat.js').actor);
  expect(dev.text('history', 'vat.js')).toMatch(/^vat\.js · 1 commit$/m);
});

test('an agent that is turned off is not published, and is taken out of the ref', () => {
  const team = teamWithAgent('codex');
  team.ana.text('archive');
  team.ana.git('config', 'cc-blame.skipAgent', 'codex');
  ship(team.ana);
  expect(team.published()).not.toMatch(/codex|vat\.js/);
  team.ana.git('config', '--unset', 'cc-blame.skipAgent');
  team.ana.text('push');
  expect(team.published()).toContain('"agent":"codex"');
  team.ana.git('config', 'cc-blame.skipAgent', 'codex');
  team.ana.text('push');
  expect(team.published()).not.toMatch(/codex|vat\.js/);
});

describe('prompts', () => {
  const promptsIn = (team) => [CLAUDES, CODEXS].filter((prompt) => team.published().includes(prompt));

  test("`--with-prompts` and `sharePrompts true` mean Claude's alone; another agent's need its id", () => {
    const team = teamWithAgent('codex');
    const { ana } = team;
    ship(ana, '--with-prompts');
    expect(promptsIn(team)).toEqual([CLAUDES]);
    ana.git('config', 'cc-blame.sharePrompts', 'true');
    expect(ana.json('push').outcome).toBe('unchanged');
    ana.git('config', '--add', 'cc-blame.sharePrompts', 'gemini, Codex');
    ana.text('push');
    expect(promptsIn(team)).toEqual([CLAUDES, CODEXS]);
    expect(team.reader().text('why', '--rev', 'origin/topic', 'cart.js:4')).toContain(CODEXS);
    ana.git('config', '--replace-all', 'cc-blame.sharePrompts', 'codex');
    expect(ana.json('push').promptsRemoved).toBe(1);
    expect(promptsIn(team)).toEqual([CODEXS]);
    ana.git('config', '--unset', 'cc-blame.sharePrompts');
    ana.text('push', '--with-prompts');
    expect(promptsIn(team)).toEqual([CLAUDES]);
  });

  test('the setting lasts through the pre-push hook, and a repository can opt out of a global one', () => {
    const team = teamWithAgent('codex');
    const { ana } = team;
    ana.text('init', '--share', '--yes');
    ana.git('config', '--global', 'cc-blame.sharePrompts', 'true');
    ana.commit();
    ana.git('push', '-q', '-u', 'origin', 'HEAD');
    ana.claude('wrap the gifts').write('gifts.js', helper('giftWrap'));
    ana.commit();
    ana.git('push', '-q');
    expect(promptsIn(team)).toEqual([CLAUDES]);
    expect(team.published()).toContain('wrap the gifts');
    ana.git('config', 'cc-blame.sharePrompts', 'false');
    expect(ana.json('push').holds.prompts).toBe(0);
    ana.git('config', 'cc-blame.sharePrompts', 'everyone');
    expectRefusal(ana.ask('push'), /cc-blame.sharePrompts is 'everyone'/);
  });
});
