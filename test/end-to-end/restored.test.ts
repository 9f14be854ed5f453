import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CART, claudeSkipsSoldOut, NOTE, SOLD_OUT, shop, TAX, TRAILER, TRANSCRIPTS } from '../support/cart.mjs';
import { expectNewLines, reportRows } from '../support/pictures.mjs';
import { ANA, DAY, lines } from '../support/world.mjs';

const SHIP = lines(
  'export function shipping(cents) {',
  "  if (cents >= FREE_FROM) return { label: 'free delivery', cents: 0 };",
  "  return { label: 'standard delivery', cents: FLAT_RATE };",
  '}',
);
const owning = (owner, text) => Array(text.split('\n').length - 1).fill(owner);
const ANAS = owning('Ana Ruiz', CART);
const appending = (text) => ['sum;\n}\n', `sum;\n}\n${text}`];
const revertTwice = (repo) => [1, 2].map(() => repo.git('revert', '--no-edit', 'HEAD'));

describe.each(TRANSCRIPTS)('%s', (_, options) => {
  function withTax() {
    const repo = shop();
    const session = repo.claude('add tax', options).edit('cart.js', ...appending(TAX));
    return { repo, session };
  }

  test('after a revert of a revert, blame, why, report and history name the edit, in the commit that git names', () => {
    const { repo, session } = withTax();
    repo.commit('Add tax');
    revertTwice(repo);
    const verdict = { actor: 'claude', confidence: 'certain', session: session.id };
    const commit = repo.git('rev-parse', 'HEAD');
    expect(repo.verdicts('cart.js').slice(7)).toMatchObject(Array(5).fill({ ...verdict, commit }));
    const [reason] = repo.json('why', 'cart.js:9').files[0].ranges;
    expect(reason).toMatchObject({ ...verdict, basis: 'restored' });
    expect(reason.hunks.flat()).toContain(`+${TAX.split('\n')[1]}`);
    expect(reportRows(repo, 'HEAD')).toEqual(['modified cart.js: claude +5']);
    expect(JSON.stringify(repo.json('history', 'cart.js', '--grep', 'taxOn'))).toContain('"basis":"restored"');
  });

  test('a revert brings back even one short line', () => {
    const repo = shop();
    claudeSkipsSoldOut(repo, options);
    repo.commit('Skip');
    revertTwice(repo);
    expectNewLines(repo, 'cart.js', `claude | ${SOLD_OUT}`);
  });

  test('a deleted file that is restored from history has all its owners again', () => {
    const { repo } = withTax();
    repo.replace('cart.js', 'DEFAULT_RATE', 'FALLBACK_RATE');
    repo.append('cart.js', lines(NOTE));
    const good = repo.commit('Add tax');
    const actors = () => repo.verdicts('cart.js').map(({ actor, confidence }) => `${actor} ${confidence}`);
    const before = actors();
    expect(before).toContain('mixed likely');
    repo.git('rm', '-q', 'cart.js');
    repo.commit('Drop the cart');
    repo.world.tick(DAY);
    repo.git('checkout', good, '--', 'cart.js');
    expect(reportRows(repo)).toEqual(['added cart.js: claude +4, human +8, mixed +1']);
    repo.commit('Bring it back');
    expect(actors()).toEqual(before);
  });

  test.for([
    ['an edit', (session) => session.edit('cart.js', ...appending(SHIP))],
    ['a command', (session) => session.typed('git show HEAD^:cart.js > ../old.js').bash('cp ../old.js cart.js')],
  ])("a colleague's text that Claude restores with %s is a person's, under git's author", ([, restore]) => {
    const repo = shop({ 'cart.js': CART + SHIP });
    repo.write('cart.js', CART);
    repo.commit('Drop shipping');
    restore(repo.claude('bring shipping back', options));
    expect(reportRows(repo, '--worktree')).toEqual(['modified cart.js: human +4']);
    const commit = repo.commit('Ship again');
    const verdict = { actor: 'human', commit, author: { name: 'Dev' } };
    expect(repo.verdicts('cart.js').slice(7)).toMatchObject(Array(4).fill(verdict));
    expect(repo.text('why', 'cart.js:9').replace(/\s+/g, ' ')).toContain(`by ${ANA.name}`);
  });

  test('lines in which Claude changes a name back are its own', () => {
    const text = CART + TAX.replace('{\n', `{\n${SOLD_OUT}\n`);
    const repo = shop({ 'cart.js': text });
    repo.write('cart.js', text.replaceAll('region', 'country') + lines(NOTE));
    repo.commit('By country');
    repo.claude('by region again', options).edit('cart.js', 'cents, country', 'cents, region');
    repo.claude('and here', options).edit('cart.js', 'get(country)', 'get(region)');
    expect(repo.owners('cart.js').slice(7, 10)).toEqual(['claude', 'Ana Ruiz', 'claude']);
  });

  test('a long line whose deletion is undone, as by /rewind, is probably still Claude’s', () => {
    const line = lines('export const MAX_PARCELS_PER_COURIER = Number(process.env.MAX_PARCELS ?? 40);');
    const repo = shop();
    repo.claude('cap it', options).edit('cart.js', 'export', `${line}export`).edit('cart.js', line, '');
    repo.write('cart.js', line + CART);
    expect(repo.owners('cart.js')).toEqual(['claude?', ...ANAS]);
  });

  test('work that Claude set aside in a backup is its own when the backup is copied back', () => {
    const { repo, session } = withTax();
    session.edit('cart.js', TAX, TAX + SHIP).bash('cp cart.js ../whole.js');
    session.edit('cart.js', SHIP, '');
    repo.commit('Tax');
    session.bash('cp ../whole.js cart.js');
    repo.commit('Shipping');
    expect(repo.owners('cart.js')).toEqual([...ANAS, ...owning('claude', TAX + SHIP)]);
  });

  test('a function that a person moves to a new file before the commit is Claude’s, with later edits to it', () => {
    const { repo, session } = withTax();
    const later = repo
      .claude('round down', options)
      .edit('cart.js', 'Math.round(cents * rate)', 'roundDown(cents * rate)');
    repo.write('tax.js', lines(NOTE) + repo.read('cart.js').slice(CART.length));
    repo.write('cart.js', CART);
    const sessions = [null, session.id, session.id, session.id, later.id, session.id];
    expect(repo.verdicts('tax.js').map((verdict) => verdict.session)).toEqual(sessions);
    expect(reportRows(repo, '--worktree')).toEqual(['added tax.js: claude +5, human +1']);
    repo.commit();
    expect(repo.verdicts('tax.js').map((verdict) => verdict.session)).toEqual(sessions);
  });

  test('text that was written to many files points to none of them, and hides no move', () => {
    const { repo, session } = withTax();
    for (let index = 0; index < 11; index++) session.write(`copy${index}.js`, SHIP);
    for (let index = 0; index < 11; index++) repo.write(`copy${index}.js`, lines(NOTE));
    repo.write('cart.js', CART);
    repo.write('prices.js', SHIP + TAX);
    expect(repo.owners('prices.js')).toEqual([...owning('Dev', SHIP), ...owning('claude', TAX)]);
  });

  test('a function moved from a Write into a file that was there is Claude’s, and what the Write had kept is not', () => {
    const repo = shop({ 'prices.js': lines(NOTE), 'cart.js': CART + SHIP });
    repo.claude('add tax', options).write('cart.js', CART + SHIP + TAX);
    repo.write('cart.js', CART);
    repo.append('prices.js', SHIP + TAX);
    repo.commit();
    expect(repo.owners('prices.js')).toEqual(['Ana Ruiz', ...owning('Dev', SHIP), ...owning('claude', TAX)]);
  });

  test("a person's new function stays theirs when Claude is stopped before it has copied that to another file", () => {
    const repo = shop();
    repo.write('tax.js', TAX);
    const session = repo.claude('add tax', options);
    const id = session.call('Bash', { command: `npm test && cat >> cart.js <<'END'\n${TAX}END` });
    session.failure(id, '[Request interrupted by user for tool use]');
    repo.commit('Tax');
    expect(repo.owners('tax.js')).toEqual(owning('Dev', TAX));
  });

  test("a person's copy of text that still stands is theirs, in any file and whichever is committed first", () => {
    const { repo } = withTax();
    repo.write('tax.js', TAX);
    repo.git('add', 'tax.js');
    repo.git('commit', '-qm', 'Copy');
    expect(repo.owners('tax.js')).toEqual(owning('Dev', TAX));
    repo.commit('Tax');
    repo.write('cart.js', TAX + CART + TAX);
    repo.commit('Copy again');
    expect(repo.owners('tax.js')).toEqual(owning('Dev', TAX));
    expect(repo.owners('cart.js')).toEqual([...owning('Dev', TAX), ...ANAS, ...owning('claude', TAX)]);
  });

  test("a person's function that Claude moved away is theirs when they take that back", () => {
    const repo = shop();
    repo.append('cart.js', SHIP);
    repo.claude('extract it', options).write('ship.js', SHIP).edit('cart.js', SHIP, '');
    fs.rmSync(repo.path('ship.js'));
    repo.append('cart.js', SHIP);
    repo.commit();
    expect(repo.owners('cart.js')).toEqual([...ANAS, ...owning('Dev', SHIP)]);
  });

  test("boilerplate that Claude once wrote is the person's when they type it again", () => {
    const guard = lines('  if (!items) {', '    throw new TypeError();', '  }');
    const repo = shop();
    repo.claude('guard it', options).edit('cart.js', '  let sum', `${guard}  let sum`);
    repo.commit('Guard');
    repo.write('cart.js', CART);
    repo.commit('Trust');
    repo.replace('cart.js', '  let sum', `${guard}  let sum`);
    repo.commit('Guard after all');
    expect(repo.owners('cart.js').slice(1, 4)).toEqual(owning('Dev', guard));
  });

  describe('imports', () => {
    const BODY = lines('', 'def load_prices(folder):', '    return json.load(open(os.path.join(folder, sys.argv[1])))');

    test('that are short keep their owners when they are sorted, before the commit or after it', () => {
      const repo = shop({ 'prices.py': lines('import re') });
      repo
        .claude('load', options)
        .edit('prices.py', 'import re\n', lines('import re', 'import sys', 'import os') + BODY);
      repo.write('prices.py', lines('import os', 'import re', 'import sys', 'import csv') + BODY);
      repo.commit();
      expect(repo.owners('prices.py').slice(0, 4)).toEqual(['claude', 'Ana Ruiz', 'claude', 'Dev']);
      repo.write('prices.py', lines('import sys', 'import re', 'import os', 'import csv') + BODY);
      repo.commit();
      const actors = repo.verdicts('prices.py').map(({ actor }) => actor);
      expect(actors.slice(0, 4)).toEqual(['claude', 'human', 'claude', 'human']);
    });

    test('keep their owner when they are all that an edit added', () => {
      const repo = shop({ 'prices.py': lines('import os', 'import sys') + BODY });
      repo.claude('import it', options).edit('prices.py', 'import sys\n', lines('import sys', 'import json'));
      repo.write('prices.py', lines('import json', 'import os', 'import sys') + BODY);
      expectNewLines(repo, 'prices.py', 'claude | import json');
    });

    test('are not altered by sorting the names in them', () => {
      const repo = shop();
      repo.claude('ship', options).write('ship.js', lines("import { FREE_FROM, FLAT_RATE } from './rates.js';") + SHIP);
      repo.replace('ship.js', 'FREE_FROM, FLAT_RATE', 'FLAT_RATE, FREE_FROM');
      expect(repo.owners('ship.js')).toEqual(Array(5).fill('claude'));
    });
  });

  test.for(['before', 'after'])("a cell is Claude's when Jupyter saves the notebook again %s the commit", (when) => {
    const notebook = (...sources) =>
      `${JSON.stringify({ cells: sources.map((source, id) => ({ cell_type: 'code', id, source })) }, null, 1)}\n`;
    const first = ['import pandas as pd\n', 'sales = pd.read_csv("sales.csv")'];
    const source = 'by_month = sales.groupby("month").sum()\nprint("\\n")\nby_month.plot(title="Sales by month")';
    const repo = shop({ 'sales.ipynb': notebook(first) });
    const session = repo.claude('plot it', options);
    const input = { notebook_path: repo.path('sales.ipynb'), new_source: source, edit_mode: 'insert' };
    const id = session.call('NotebookEdit', input);
    repo.write('sales.ipynb', notebook(first, source));
    session.result(id, 'Inserted', { ...input, original_file: notebook(first), updated_file: notebook(first, source) });
    if (when === 'after') repo.commit();
    repo.write('sales.ipynb', notebook(first, source.split(/(?<=\n)/), ['sales.describe(percentiles=[0.9])']));
    repo.commit();
    const [texts, owners] = [repo.read('sales.ipynb').split('\n'), repo.owners('sales.ipynb')];
    const ownerOf = (word) => owners[texts.findIndex((text) => text.includes(word))];
    const words = ['read_csv', 'groupby', 'print', 'plot', 'describe'];
    expect(words.map(ownerOf)).toEqual(['Ana Ruiz', 'claude', 'claude', 'claude', 'Dev']);
  });

  test('why shows the hunk that added a line, and not its look-alike in the same edit', () => {
    const [first, second] = ['total', 'weight'].map((name) => CART.replace('total', name) + lines(...'abcdefg'));
    const repo = shop({ 'cart.js': first + second });
    const guarded = (text, name) => text.replace('    sum +=', `    // Only for the ${name}.\n${SOLD_OUT}\n    sum +=`);
    repo.claude('skip', options).edit('cart.js', first + second, guarded(first, 'price') + guarded(second, 'weight'));
    repo.commit();
    const { hunks } = repo.json('why', 'cart.js:21').files[0].ranges[0];
    expect(hunks.flat().filter((row) => row[0] === '+')).toEqual(['+    // Only for the weight.', `+${SOLD_OUT}`]);
  });
});

test("a trailer's guess comes back with a revert of a revert", () => {
  const repo = shop();
  repo.append('cart.js', TAX);
  repo.commit(`Add tax\n\n${TRAILER}`);
  revertTwice(repo);
  expect(repo.owners('cart.js')).toEqual([...ANAS, ...owning('claude?', TAX)]);
});

test.for([
  ['an earlier session', 'claude'],
  ['a colleague', 'Ana Ruiz'],
])('a line by %s keeps its owner where git’s diff calls it added to line up blank lines', ([, owner]) => {
  const KEPT = 'Compare the date of the last commit with that of the report.';
  const before = lines('# Checks', '', 'First step.', '', KEPT, '', 'Second step.', '', 'Third step.', '', 'End.');
  const after = lines('# Checks', '', 'Step one.', '', 'A new step.', '', KEPT, '', 'Step two.', '', 'End.');
  const repo = shop();
  const first = repo.claude('write the checks');
  if (owner === 'claude') first.write('checks.md', before);
  else repo.write('checks.md', before);
  repo.commit('Add checks', owner === 'claude' ? undefined : ANA);
  repo
    .claude('reorder the checks')
    .edit('checks.md', 'First step.', 'Step one.\n\nA new step.')
    .edit('checks.md', 'Second step.\n\nThird step.', 'Step two.');
  expect(fs.readFileSync(repo.path('checks.md'), 'utf8')).toBe(after);
  expect(repo.git('diff')).toContain(`+${KEPT}`);
  const verdict = owner === 'claude' ? { actor: 'claude', session: first.id } : { actor: 'human', basis: 'restored' };
  expect(repo.verdicts('checks.md')[6]).toMatchObject(verdict);
  const staged = reportRows(repo);
  repo.commit('Reorder');
  expect(repo.verdicts('checks.md')[6]).toMatchObject(verdict);
  expect(reportRows(repo, 'HEAD')).toEqual(staged);
});
