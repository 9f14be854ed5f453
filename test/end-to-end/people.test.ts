import { describe, expect, test } from 'vitest';
import {
  CART,
  claudeSkipsSoldOut,
  NOTE,
  SKIP_SOLD_OUT,
  SOLD_OUT,
  shop,
  TAX,
  TRAILER,
  TRANSCRIPTS,
} from '../support/cart.mjs';
import { expectBlame, expectNewLines, reportRows } from '../support/pictures.mjs';
import { ANA, DAY, lines } from '../support/world.mjs';

describe.each(TRANSCRIPTS)('%s', (_, options) => {
  test("lines typed right above and below Claude's are the person's", () => {
    const repo = shop();
    claudeSkipsSoldOut(repo, options);
    repo.replace('cart.js', SOLD_OUT, `    if (item.hidden) continue;\n${SOLD_OUT}\n    if (item.free) continue;`);
    const picture = `
      Dev    | if (item.hidden) continue;
      claude | if (item.soldOut) continue;
      Dev    | if (item.free) continue;`;
    expectNewLines(repo, 'cart.js', picture);
    repo.commit();
    expectNewLines(repo, 'cart.js', picture);
  });

  test("a block typed inside Claude's function is the person's, brace and blank line too", () => {
    const repo = shop();
    repo.claude('add tax', options).write('tax.js', TAX);
    repo.replace('tax.js', '  return', '  if (rate === 0) {\n    return 0;\n  }\n\n  return');
    repo.commit();
    expectBlame(
      repo,
      'tax.js',
      `claude | export function taxOn(cents, region) {
       claude |   const rate = ratesByRegion.get(region) ?? DEFAULT_RATE;
       claude |
       Dev    |   if (rate === 0) {
       Dev    |     return 0;
       Dev    |   }
       Dev    |
       claude |   return Math.round(cents * rate);
       claude | }`,
    );
  });

  test("an overwriting Write owns what it changed, not the colleague's or the user's lines that it kept", () => {
    const repo = shop();
    repo.append('cart.js', lines(NOTE));
    const session = repo.claude('skip sold-out items', options).read('cart.js');
    session.write('cart.js', repo.read('cart.js').replace(...SKIP_SOLD_OUT));
    repo.commit();
    expectNewLines(repo, 'cart.js', `claude | ${SOLD_OUT}\n Dev | ${NOTE}`);
  });

  test("an Edit does not own the person's uncommitted line that it only quotes", () => {
    const repo = shop();
    repo.append('cart.js', lines(NOTE));
    repo.claude('export', options).edit('cart.js', NOTE, `${NOTE}\nexport default { total };`);
    repo.commit();
    expectNewLines(repo, 'cart.js', `Dev | ${NOTE}\n claude | export default { total };`);
  });

  test.for(['in the same commit', 'in a later commit'])(
    "boilerplate copied from Claude's %s is the person's",
    (when) => {
      const repo = shop();
      const handler = (name) =>
        lines(
          `func ${name}(ctx context.Context) error {`,
          `\terr := db.${name}(ctx)`,
          '\tif err != nil {',
          '\t\treturn err',
          '\t}',
          '\treturn nil',
          '}',
        );
      repo.claude('save orders', options).write('orders.go', handler('SaveOrder'));
      if (when === 'in a later commit') repo.commit();
      repo.append('orders.go', `\n${handler('CancelInvoice')}`);
      repo.commit();
      expect(repo.owners('orders.go')).toEqual([...Array(7).fill('claude'), ...Array(8).fill('Dev')]);
    },
  );

  test("an edit lands once: the same line, deleted and typed again later, is the person's", () => {
    const repo = shop();
    claudeSkipsSoldOut(repo, options);
    repo.commit('Skip');
    repo.write('cart.js', CART);
    repo.commit('Stop skipping');
    repo.world.tick(DAY);
    repo.replace('cart.js', ...SKIP_SOLD_OUT);
    expectNewLines(repo, 'cart.js', `Dev | ${SOLD_OUT}`);
    repo.commit('Skip after all');
    expectNewLines(repo, 'cart.js', `Dev | ${SOLD_OUT}`);
  });

  test('text that Claude took back does not claim a look-alike typed later', () => {
    const repo = shop();
    claudeSkipsSoldOut(repo, options).edit('cart.js', `${SOLD_OUT}\n`, '');
    repo.world.tick(DAY);
    repo.replace('cart.js', ...SKIP_SOLD_OUT);
    repo.commit();
    expectNewLines(repo, 'cart.js', `Dev | ${SOLD_OUT}`);
  });

  test("a line of Claude's that a person altered is mixed, and the lines after it stay Claude's", () => {
    const repo = shop();
    repo.claude('add tax', options).write('tax.js', TAX);
    repo.replace('tax.js', 'DEFAULT_RATE', 'FALLBACK_RATE');
    expect(reportRows(repo)).toEqual(['added tax.js: claude +4, mixed +1']);
    repo.commit();
    expect(repo.owners('tax.js')).toEqual(['claude', 'mixed', 'claude', 'claude', 'claude']);
  });

  test("a line of Claude's that a person replaced outright is the person's", () => {
    const repo = shop();
    repo.claude('add tax', options).write('tax.js', TAX);
    repo.replace('tax.js', 'return Math.round(cents * rate);', "throw new Error('ask the accountant first');");
    expect(repo.owners('tax.js')).toEqual(['claude', 'claude', 'claude', 'Dev', 'claude']);
  });

  test("a file that Claude wrote and revised is all Claude's, blank lines too", () => {
    const repo = shop();
    const session = repo.claude('add tax', options).write('tax.js', `${TAX}\n\n`);
    session
      .edit('tax.js', '  return', '  if (!rate) {\n\n    return 0;\n  }\n\n  return')
      .edit('tax.js', 'return 0', 'return -0');
    repo.commit();
    expect(repo.owners('tax.js')).toEqual(Array(12).fill('claude'));
  });
});

test("a line altered after its commit is the person's, not mixed", () => {
  const repo = shop();
  repo.claude().write('tax.js', TAX);
  repo.commit();
  repo.replace('tax.js', 'DEFAULT_RATE', 'FALLBACK_RATE');
  expect(repo.owners('tax.js')).toEqual(['claude', 'Dev', 'claude', 'claude', 'claude']);
});

test('an edit whose only line a person altered leaves that line mixed', () => {
  const repo = shop();
  repo.claude().edit('cart.js', 'return sum;', 'return applyRegionalTax(sum, customer.region, DEFAULT_RATE);');
  repo.replace('cart.js', 'DEFAULT_RATE', 'FALLBACK_RATE');
  expectNewLines(repo, 'cart.js', 'mixed | return applyRegionalTax(sum, customer.region, FALLBACK_RATE);');
});

test("what Claude commits under its trailer stays the person's, in every file", () => {
  const repo = shop();
  repo.append('cart.js', lines(NOTE));
  repo.write('notes.md', lines('Ask Ana about refunds.'));
  claudeSkipsSoldOut(repo).bash(`git add -A && git commit -qm 'Skip' -m '${TRAILER}'`);
  expectNewLines(repo, 'cart.js', `claude | ${SOLD_OUT}\n Dev | ${NOTE}`);
  expect(repo.owners('notes.md')).toEqual(['Dev']);
});

test('a trailer alone is a guess, with the commit as its source', () => {
  const repo = shop();
  repo.append('cart.js', lines(NOTE));
  repo.commit(`Explain\n\n${TRAILER}`);
  expect(repo.verdicts('cart.js')[7]).toMatchObject({
    actor: 'claude',
    confidence: 'likely',
    source: 'commit',
    session: null,
  });
});

test('a co-author who is a person named Claude is no evidence', () => {
  const repo = shop();
  repo.append('cart.js', lines(NOTE));
  repo.commit('Explain\n\nCo-authored-by: Claude Martin <claude@example.fr>');
  repo.append('cart.js', lines('// Bonjour.'));
  repo.commit('Greet', { name: 'Claude Martin', email: 'claude@example.fr' });
  expectNewLines(repo, 'cart.js', `Dev | ${NOTE}\n Claude Martin | // Bonjour.`);
});

test("dependabot's lines are a bot's", () => {
  const repo = shop();
  repo.write('versions.txt', lines('left-pad 1.3.0'));
  repo.commit('Bump', { name: 'dependabot[bot]', email: '49699333+dependabot[bot]@users.noreply.github.com' });
  expect(repo.owners('versions.txt')).toEqual(['bot']);
});

test("a colleague's commit is hers though Claude made the same trivial edit here", () => {
  const repo = shop();
  repo.claude().edit('cart.js', '  return sum;', '\n  return sum;');
  repo.git('checkout', '.');
  repo.replace('cart.js', '  return sum;', '\n  return sum;');
  repo.commit('Air', ANA);
  expectNewLines(repo, 'cart.js', '');
});

test('an edit does not claim a commit made before it', () => {
  const repo = shop();
  repo.replace('cart.js', ...SKIP_SOLD_OUT);
  repo.commit();
  repo.git('checkout', '-q', 'HEAD~');
  claudeSkipsSoldOut(repo);
  expectNewLines(repo, 'cart.js', `Dev | ${SOLD_OUT}`, '--rev', 'main');
});

test('a denied edit claims nothing, even when the person then types the same text', () => {
  const repo = shop();
  repo.claude().denied('Write', { file_path: 'tax.js', content: TAX });
  repo.write('tax.js', TAX);
  expect(repo.owners('tax.js')).toEqual(Array(5).fill('Dev'));
});

test("a session that only reads gets none of the person's fixes", () => {
  const repo = shop();
  repo.write('tax.js', TAX);
  repo.git('add', '-A');
  repo.claude('review this').read('tax.js').bash('cat tax.js && git diff --cached > /dev/null');
  repo.replace('tax.js', 'round', 'floor');
  repo.git('add', '-A');
  expect(reportRows(repo)).toEqual(['added tax.js: human +5']);
  expect(repo.text('report', '--hook')).toBe('');
});

test("another tool's change during Claude's command is at most a guess", () => {
  const repo = shop();
  const session = repo.claude('run the tests');
  const call = session.call('Bash', { command: 'npm test' });
  repo.append('cart.js', lines(NOTE));
  const hunks = [{ oldStart: 7, oldLines: 1, newStart: 7, newLines: 2, lines: [' }', `+${NOTE}`] }];
  session.result(call, 'ok', {
    stdout: 'ok',
    bashEditDiff: { files: [{ filePath: repo.path('cart.js'), hunks }], moreFiles: 0 },
  });
  expect(repo.owners('cart.js')[7]).not.toBe('claude');
});

test('each commit is measured against its parent, and a finished session gets nothing later', () => {
  const repo = shop();
  const session = repo.claude();
  repo.write('notes.md', lines('Ask about refunds.'));
  repo.commit('Unrelated', ANA);
  session.edit('cart.js', ...SKIP_SOLD_OUT);
  repo.commit();
  repo.append('cart.js', lines(NOTE));
  repo.commit();
  expect(reportRows(repo, 'HEAD~2..HEAD~')).toEqual(['modified cart.js: claude +1']);
  expect(reportRows(repo, 'HEAD~..HEAD')).toEqual(['modified cart.js: human +1']);
});

test('of two open sessions, the one that edited gets the lines', () => {
  const repo = shop();
  const idle = repo.claude('look around').read('cart.js');
  const busy = claudeSkipsSoldOut(repo);
  idle.read('cart.js').bash('git commit -qam Skip');
  expect(repo.verdicts('cart.js').flatMap(({ session }) => session ?? [])).toEqual([busy.id]);
});

test("when the person changes a proposed edit before accepting it, their part is not Claude's", () => {
  const repo = shop();
  const session = repo.claude();
  const filePath = repo.path('tax.js');
  const call = session.call('Write', { file_path: filePath, content: TAX });
  const content = TAX.replace('DEFAULT_RATE', 'FALLBACK_RATE') + lines(NOTE);
  repo.write('tax.js', content);
  session.result(call, 'Done', {
    type: 'create',
    filePath,
    content,
    structuredPatch: [],
    originalFile: null,
    userModified: true,
  });
  const theirs = expect.stringMatching(/^(mixed|Dev)$/);
  expect(repo.owners('tax.js')).toEqual(['claude', theirs, 'claude', 'claude', 'claude', theirs]);
});
