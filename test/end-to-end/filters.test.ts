import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CART, helper, ship, Team } from '../support/team.mjs';
import { DAY, HOUR, lines, World } from '../support/world.mjs';

const CLEAN = {
  'a text filter': 'tr a-z n-za-m',
  'a pointer, as in Git LFS': 'echo version 1; git hash-object --stdin',
  'binary, as in git-crypt': "printf '\\0'; tr a-z n-za-m",
};

/** Puts cart.js behind a filter. Its smudge command leaves a mark, as it must never run. */
function filter(repo, clean) {
  repo.git('config', 'filter.Hide.clean', clean);
  repo.git('config', 'filter.Hide.smudge', 'touch ../fetched; cat');
  repo.write('.gitattributes', 'cart.js filter=Hide\n');
  repo.git('add', '--renormalize', '.');
  repo.commit('Hide the cart');
  return repo;
}

const addDiscount = (repo) => repo.claude('add discounts').write('cart.js', CART + helper('discount'));
const forbids = (repo, ...args) => repo.ask('report', ...args, '--fail-on', 'cart.js').status === 1;
const lastTouched = (repo) => repo.json('cart.js').files[0].lastTouched;

describe.each(Object.entries(CLEAN))('behind %s', (_, clean) => {
  const shop = () => filter(new World().repository({ 'cart.js': CART }), clean);

  test('a file is judged as a whole, and blame, report, why and history agree', () => {
    const repo = shop();
    expect(lastTouched(repo)).toMatchObject({ actor: 'human', commit: repo.git('rev-parse', 'HEAD') });
    const session = addDiscount(repo);
    const guess = { actor: 'claude', confidence: 'likely', session: session.id };
    const whole = { kind: 'binary', filtered: true, ranges: [] };
    expect(repo.json('report').files).toMatchObject([{ ...whole, lastTouched: guess }]);
    expect(lastTouched(repo)).toMatchObject({ ...guess, commit: null });
    repo.git('add', '-A');
    expect(forbids(repo, '--hook')).toBe(true);

    const commit = repo.commit();
    repo.write('cart.js', repo.read('cart.js'));
    expect(repo.json('cart.js').files).toMatchObject([{ ...whole, lastTouched: { ...guess, commit } }]);
    expect(repo.text('cart.js')).toMatch(/^cart\.js · filtered\nLast touched by Claude \w+ \(probably\)/);
    expect(forbids(repo, 'HEAD')).toBe(true);
    expect(repo.json('history', 'cart.js').entries.slice(-2)).toMatchObject([
      { type: 'edit', fate: 'committed', commits: [commit] },
      { type: 'change', lastTouched: guess, commit },
    ]);
    expect(repo.ask('why', 'cart.js:7').stderr).toContain('stored through a git filter');
    expect(fs.existsSync(repo.path('../fetched'))).toBe(false);
  });

  test('--fail-on sees an edit made within the second of the commit before it', () => {
    const repo = shop();
    const committed = 1000 * repo.git('log', '-1', '--format=%ct');
    repo.world.tick = () => committed + 500;
    addDiscount(repo);
    delete repo.world.tick;
    repo.git('add', '-A');
    expect(forbids(repo, '--hook')).toBe(true);
    repo.commit();
    expect(forbids(repo, 'HEAD')).toBe(true);
    repo.append('cart.js', lines('// by hand'));
    expect(forbids(repo)).toBe(false);
  });

  test("--fail-on sees an edit through a later save, a late commit and a person's next commit", () => {
    const repo = shop();
    addDiscount(repo);
    repo.world.tick(HOUR);
    repo.append('cart.js', lines('// checked'));
    expect(forbids(repo)).toBe(true);
    repo.world.tick(15 * DAY);
    repo.commit();
    repo.append('cart.js', lines('// by hand'));
    expect(forbids(repo)).toBe(false);
    repo.commit();
    expect([forbids(repo, 'HEAD'), forbids(repo, 'HEAD~2..HEAD')]).toEqual([false, true]);
  });
});

test('nothing about a filtered file is published', () => {
  const team = new Team();
  filter(team.ana, 'sed s/^/#/');
  addDiscount(team.ana).write('open.js', helper('open'));
  ship(team.ana);
  expect(team.published()).toContain('open.js');
  expect(team.published()).not.toContain('cart.js');
});

test('a filter that is not set up changes nothing, and setting it up takes effect at once', () => {
  const repo = new World().repository({ 'cart.js': CART, '.gitattributes': 'cart.js filter=Hide\n' });
  addDiscount(repo);
  repo.commit();
  expect(repo.owners('cart.js').slice(4, 7)).toEqual(['Dev', 'claude', 'claude']);
  repo.git('config', 'filter.Hide.clean', 'cat');
  expect(lastTouched(repo)).toMatchObject({ actor: 'claude', confidence: 'likely', basis: 'time' });
});

test('a notebook whose filter only strips it keeps its lines', () => {
  const repo = new World().repository({ 'a.ipynb': lines('{', '}'), '.gitattributes': '*.ipynb filter=strip\n' });
  repo.git('config', 'filter.strip.clean', 'grep -v outputs');
  repo.git('config', 'filter.strip.smudge', 'cat');
  expect(repo.owners('a.ipynb')).toEqual(['Dev', 'Dev']);
});
