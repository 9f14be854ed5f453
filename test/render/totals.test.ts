import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { computePercentages } from '../../src/render/shares.ts';
import { ANA, DAY, lines, World } from '../support/world.mjs';

const TRAILER = '\n\nCo-Authored-By: Claude <noreply@anthropic.com>';
const numbered = (amount, name) =>
  lines(...Array.from({ length: amount }, (_, i) => `export const ${name}${i} = ${i};`));
const flowed = (text) => text.replace(/\s+/g, ' ');
const counts = (some) => ({ claude: 0, mixed: 0, human: 0, bot: 0, unknown: 0, ...some });

/** One file of ten lines: four from before any evidence, two proven, three guessed from a trailer and one typed. */
function mixedEvidence() {
  const repo = new World().repository({ 'a.js': numbered(4, 'old') });
  repo.claude('add rates').write('a.js', numbered(4, 'old') + numbered(2, 'provenRate'));
  repo.commit();
  repo.append('a.js', numbered(3, 'guessed'));
  repo.commit(`Guess${TRAILER}`, ANA);
  repo.append('a.js', numbered(1, 'typed'));
  repo.commit();
  return repo;
}

describe('guesses and lines with no evidence', () => {
  test('stand apart in a file, a folder and JSON', () => {
    const repo = mixedEvidence();
    const shares = 'Claude 20% · probably Claude 30% · people 10% · unrecorded 40%';
    expect(repo.text('a.js')).toContain(`a.js · 10 lines · ${shares}\n`);
    expect(flowed(repo.text('a.js'))).toMatch(/Unrecorded lines .* evidence is missing for you \(before [\d-]{10}\)\./);
    const folder = repo.text('.');
    expect(folder).toContain(`./ · 1 file · 10 lines · ${shares}\n`);
    expect(folder).toMatch(/Lines │ Claude │ Probably │ People │ Unrecorded │/);
    expect(folder).toMatch(/Total +│ +10 │ +20% │ +30% │ +10% │ +40% │/);
    expect(repo.json('.').totals).toEqual({
      lines: counts({ claude: 5, human: 5 }),
      guessed: counts({ claude: 3 }),
      uncovered: 4,
      generated: { lines: counts(), guessed: counts(), uncovered: 0 },
    });
  });

  test('stand apart in a report, in every format', () => {
    const repo = mixedEvidence();
    repo.write('b.js', numbered(2, 'ana'));
    repo.commit('By hand', ANA);
    repo.write('c.js', numbered(2, 'more'));
    repo.commit(`More${TRAILER}`, ANA);
    const report = (...options) => flowed(repo.text('report', 'HEAD~5..HEAD', ...options));
    for (const text of [report(), report('--format', 'markdown')]) {
      expect(text).toContain('Claude touched 1 of 3 files and probably 1 more');
      expect(text).toContain('Claude 20% · probably Claude 50% · people 10% · unrecorded 20%');
      expect(text).toMatch(/evidence is missing for `?Ana Ruiz`?\./);
      expect(text).toMatch(/Total\**(?: .)+ \+2 . \+5 . \+1 . \+2 /);
    }
    expect(report('--hook')).toContain("Ana Ruiz's Claude, in no known session a.js probably +3 c.js probably +2");
    const { totals, files } = repo.json('report', 'HEAD~5..HEAD');
    expect(totals).toMatchObject({ lines: { claude: 7, human: 3 }, guessed: { claude: 5 }, uncovered: 2 });
    expect(files[0].added).toEqual(counts({ claude: 5, human: 1 }));
  });

  test("a bot's own commit is no guess, and a trailer that names one is", () => {
    const repo = new World().repository({ 'a.js': numbered(2, 'old') });
    repo.append('a.js', numbered(1, 'bumped'));
    repo.commit('Bump', { name: 'dependabot[bot]', email: 'bot@example.com' });
    repo.append('a.js', numbered(1, 'helped'));
    repo.commit('Help\n\nCo-authored-by: Cursor <cursoragent@cursor.com>');
    expect(repo.text('a.js')).toContain('bots 25% · probably other coding tools 25% · unrecorded 50%');
    expect(repo.text('.')).toMatch(/Total.*25% │ +25% │ +50%/);
  });

  test("lines that are older than Claude Code are people's", () => {
    const world = new World({ start: Date.UTC(2024, 5, 1) });
    const repo = world.repository({ 'a.js': numbered(3, 'old') });
    world.tick(400 * DAY);
    repo.append('a.js', numbered(1, 'newer'));
    repo.commit('More', ANA);
    expect(repo.text('a.js')).toContain('people 75% · unrecorded 25%');
    expect(repo.json('a.js').totals.uncovered).toBe(4);
  });

  test('a report with no evidence does not say that Claude touched nothing', () => {
    const repo = new World().repository({ 'a.js': numbered(1, 'old') });
    repo.append('a.js', numbered(1, 'newer'));
    repo.commit('More', ANA);
    const text = repo.text('report', 'HEAD', '--format', 'markdown');
    expect(text).toContain('**1 file, with too little evidence to say what Claude touched.**');
    expect(text).toContain('evidence is missing for `Ana Ruiz`.');
  });

  test('percentages add up to 100, and none is a whole point off', () => {
    const amounts = fc.array(fc.integer({ min: 1, max: 5000 }), { minLength: 1, maxLength: 5 });
    fc.assert(
      fc.property(amounts, (sizes) => {
        const parts = sizes.map((lines, index) => ({ actor: 'bot', party: `agent:${index}`, lines }));
        const figures = [...computePercentages(parts).values()].map(
          (text) => ({ '<1%': 0, '>99%': 100 })[text] ?? Number.parseInt(text, 10),
        );
        const add = (numbers) => numbers.reduce((a, b) => a + b);
        expect(add(figures)).toBe(100);
        for (const [index, size] of sizes.entries())
          expect(Math.abs(figures[index] - (100 * size) / add(sizes))).toBeLessThan(1);
      }),
    );
  });
});

describe('generated files', () => {
  function staged() {
    const attributes = ['api/** linguist-generated', 'vendor/** linguist-vendored', 'door.lock -linguist-generated'];
    const repo = new World().repository({ '.gitattributes': lines(...attributes) });
    const claude = repo.claude();
    claude.write('z.js', numbered(3, 'provenRate'));
    claude.write('api/client.js', numbered(10, 'endpoint'));
    repo.write('door.lock', numbered(1, 'door'));
    repo.write('vendor/lib.js', numbered(40, 'vendored'));
    repo.write('web/package-lock.json', numbered(50, 'locked'));
    repo.git('add', '-A');
    return repo;
  }

  test('stand apart from the shares of a report, and still count for --fail-on', () => {
    const repo = staged();
    for (const text of [repo.text('report'), repo.text('report', '--format', 'markdown')].map(flowed)) {
      expect(text).toContain('Claude 75% · people 25%');
      expect(text).toContain('Left out of the shares: 100 new lines in 3 generated files (Claude 10% · people 90%).');
    }
    expect(repo.text('report', '--hook')).toMatch(/z\.js .*\n.*client\.js +\+10, generated/);
    expect(repo.ask('report', '--fail-on', 'api/**').status).toBe(1);
  });

  test('keep their place and their counts in JSON', () => {
    const repo = staged();
    for (const { files, totals } of [repo.json('report'), repo.json('api', 'door.lock', 'vendor', 'web', 'z.js')]) {
      expect(files.map(({ path, generated }) => [path, generated])).toEqual([
        ['api/client.js', true],
        ['door.lock', false],
        ['vendor/lib.js', true],
        ['web/package-lock.json', true],
        ['z.js', false],
      ]);
      expect(totals).toMatchObject({ lines: { claude: 3, human: 1 }, generated: { lines: { claude: 10, human: 90 } } });
    }
  });

  test('follow the total of a folder, and have shares of their own when asked for alone', () => {
    const repo = staged();
    expect(repo.text('.')).toMatch(/z\.js.*\n│ Total +│ +7 .*\n│ api.*\n.*\n.*\n│ Generated +│ +100 /);
    expect(repo.text('api')).toMatch(/^api\/ · 1 generated file · 10 lines · Claude 100%/);
    expect(repo.text('api/client.js')).toMatch(/^api\/client\.js · generated · 10 lines · Claude 100%/);
  });

  test.each(['sub/.gitattributes', '.git/info/attributes', '../.config/git/attributes'])('are marked in %s', (file) => {
    const repo = new World().repository({ 'sub/deep/a.js': lines('one'), 'sub/b.js': lines('one') });
    repo.write(file, 'a.js linguist-generated=true\nb.js linguist-generated=false\n');
    expect(repo.json('sub/deep/a.js', 'sub/b.js').files.map((one) => one.generated)).toEqual([true, false]);
  });

  test('cost one git process', () => {
    const checks = (repo) => {
      repo.world.env.GIT_TRACE = repo.path('../trace');
      repo.text('.');
      return repo.read('../trace').match(/built-in: git check-attr/g)?.length ?? 0;
    };
    expect(checks(staged())).toBe(1);
  });
});
