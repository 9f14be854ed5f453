import fs from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import stringWidth from 'string-width';
import { beforeAll, describe, expect, test } from 'vitest';
import { logCall } from '../support/audit-log.mjs';
import { bothEdit, CART, shop, TAX } from '../support/cart.mjs';
import { hasTerminal, onTerminal } from '../support/terminal.mjs';
import { DAY, LAUNCHER, lines, World } from '../support/world.mjs';

const LONG = 'packages/storefront/src/買い物かご/ShoppingCartWithDiscounts.js';
const CALLS = [
  [LONG],
  ['.'],
  ['report'],
  ['report', '--hook'],
  ['why', `${LONG}:1-9`],
  ['history', LONG],
  ['history', '--grep', 'very', LONG],
];

/** Everything that can be too wide is: path, name, subject, prompt, code, and the number of actors and sessions. */
function crowdedRepository() {
  const repo = new World({ start: Date.now() - DAY }).repository();
  repo.write(LONG, CART);
  repo.write('untouched.js', CART);
  repo.commit('Add the cart, and tell its whole story. '.repeat(4), {
    name: 'María de los Ángeles Ruiz Fernández-Ordóñez',
    email: 'maria@example.com',
  });
  for (const name of ['one', 'two', 'three', 'four']) {
    const line = `\t\tconst ${name} = describe('${'very 長い '.repeat(30)}');`;
    repo
      .claude('合計に税を追加して 🧾 and round it. '.repeat(9))
      .read(LONG)
      .edit(LONG, '  return sum;', `${line}\n  return sum;`);
  }
  repo.claude().write('tax.js', TAX);
  repo.replace('tax.js', 'DEFAULT_RATE', 'FALLBACK_RATE');
  logCall(repo.world, 'Write', { file_path: repo.path('guessed.js') });
  repo.write('guessed.js', lines('guessed'));
  repo.git('add', '-A');
  return repo;
}

describe.runIf(hasTerminal)('on a terminal', () => {
  let crowded;
  beforeAll(() => {
    crowded = crowdedRepository();
  });

  test.for(CALLS.map((args) => [args.join(' ').replace(LONG, 'FILE'), args]))(
    '`cc-blame %s` fits 80 columns',
    ([, args]) => {
      const shown = stripVTControlCharacters(onTerminal(crowded, args));
      expect(shown).toContain('Claude');
      const widthOf = (row) =>
        row.split('\t').reduce((width, part, index) => (index ? width + 8 - (width % 8) : 0) + stringWidth(part), 0);
      const rows = shown.split('\n');
      expect(rows.filter((row) => widthOf(row) > 80)).toEqual([]);
      expect(new Set(rows.filter((row) => /^[┌│├└]/.test(row)).map(widthOf)).size).toBeLessThanOrEqual(1);
    },
  );

  test('at 80 columns, long lines get most of the width, and who wrote them is still plain', () => {
    const rowsAt = (columns) => stripVTControlCharacters(onTerminal(crowded, [LONG], { columns })).split('\n');
    const long = rowsAt(80).filter((row) => row.includes('describe('));
    expect(long).toEqual(Array(4).fill(expect.stringMatching(/^Claude \w{4} +\d {10}const .*…$/)));
    expect(new Set(long.map((row) => row.slice(0, 11))).size).toBe(4);
    expect(rowsAt(80)).toContainEqual(expect.stringMatching(/^María de los Áng… +1 {2}export function total/));
    expect(rowsAt(160)).toContainEqual(expect.stringMatching(/^uncommitted Claude \w{8} +[\d-]{10} +\d +const one/));
  });

  test('a name that a table cuts keeps the mark of a guess', () => {
    const repo = new World().repository();
    repo.write('a.js', CART);
    repo.commit(`${'A long subject. '.repeat(9)}\n\nCo-Authored-By: Claude <noreply@anthropic.com>`, {
      name: 'Maximiliana-Anastasia-Wilhelmina Ruiz',
      email: 'max@example.com',
    });
    const shown = stripVTControlCharacters(onTerminal(repo, ['a.js']));
    expect(shown).toMatch(/│ probably Maximiliana\S*… │/);
    expect(shown).toMatch(/ Maximil\S*…'s Claude\? .*export/);
  });

  test('code starts by row 16 however many wrote it, and neighbouring sessions differ in colour', () => {
    const repo = new World().repository({ [LONG]: lines('// end') });
    for (let index = 0; index < 12; index++)
      repo.claude().edit(LONG, '// end', `export const part${index} = buildPartNumber(${index});\n// end`);
    const rows = onTerminal(repo, [LONG]).split('\n');
    const code = rows.filter((row) => row.includes('buildPartNumber'));
    expect(rows.indexOf(code[0])).toBeLessThan(16);
    expect(stripVTControlCharacters(rows.join())).toMatch(/│ 8 more authors +│ +8 │/);
    const colours = code.map((row) => /\[(\d+)mClaude/.exec(row)[1]);
    expect(colours.filter((colour, index) => colour === colours[index + 1])).toEqual([]);
    expect(repo.text('--summary', LONG).match(/^│ Claude/gm)).toHaveLength(12);
  });

  test('a wider terminal shows more', () => {
    expect(onTerminal(crowded, ['report'], { columns: 160 })).toContain(LONG);
  });

  test('colour is never the only signal, and NO_COLOR turns it off', () => {
    const coloured = onTerminal(crowded, ['tax.js']);
    const plain = onTerminal(crowded, ['tax.js'], { env: { NO_COLOR: '1' } });
    expect(coloured).toContain('\x1b[');
    expect(plain).not.toContain('\x1b');
    expect(plain).toMatch(/Claude \w+ +1 +export.*\n.*Claude \w+ \+ you.* 2 +const/);
  });

  test.each(['no-such-pager', 'no-such-pager -R', 'exit 9'])(
    'the answer is printed when the pager `%s` fails',
    (GIT_PAGER) => {
      const repo = new World().repository({ 'tall.txt': `${'line\n'.repeat(20)}the last one\n` });
      expect(onTerminal(repo, ['tall.txt'], { rows: 5, env: { GIT_PAGER } })).toContain('the last one');
    },
  );

  test("only output taller than the terminal goes through git's pager", () => {
    const repo = shop();
    bothEdit(repo);
    repo.git('config', 'core.pager', 'sed s/^/paged:/');
    expect(onTerminal(repo, ['cart.js'], { rows: 10 })).toMatch(/^paged:/);
    expect(onTerminal(repo, ['cart.js'], { rows: 50 })).not.toContain('paged:');
  });
});

test('a pipe gets whole lines of code', () => {
  expect(crowdedRepository().text(LONG)).toContain('very 長い '.repeat(30));
});

describe.runIf(hasTerminal)('with a person at the terminal', () => {
  test.for([
    ['y\n', true],
    ['n\n', false],
  ])('init shows its changes and asks, and after %j it has made them: %s', ([input, isMade]) => {
    const repo = shop();
    expect(onTerminal(repo, ['init'], { input })).toMatch(/settings\.json[\s\S]*\?/);
    expect(fs.existsSync(repo.path('../.claude/settings.json'))).toBe(isMade);
  });

  test('a slow ingestion shows a progress line and clears it, and a pipe gets none', () => {
    const repo = shop();
    repo.claude();
    repo.write('../slow.cjs', 'const { now } = Date; let late = 0; Date.now = () => now() + (late += 500);');
    const env = { NODE_OPTIONS: `--require ${repo.path('../slow.cjs')}` };
    const [shown, rest] = onTerminal(repo, ['archive'], { env }).split('\r\x1b[K').slice(-2);
    expect([shown, rest]).toEqual(['Reading transcripts: 100% of 1 MB', expect.stringMatching(/^The store holds/)]);
    repo.claude();
    expect(repo.spawn(process.execPath, [LAUNCHER, 'archive'], { env }).stderr).toBe('');
  });
});
