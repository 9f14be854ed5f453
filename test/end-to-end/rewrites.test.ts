import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { BOTH, bothEdit, CART, claudeSkipsSoldOut, NOTE, SOLD_OUT, shop, TAX, TRANSCRIPTS } from '../support/cart.mjs';
import { expectNewLines, reportRows } from '../support/pictures.mjs';
import { ANA, DAY, lines } from '../support/world.mjs';

function rebaseInteractively(repo, base, sedScript) {
  repo.git('-c', `sequence.editor=sed -i.bak -e '${sedScript}'`, 'rebase', '-q', '-i', base);
}

/** Claude's branch and Ana's main both change the cart's `return`; the rebase stops at the conflict. */
function conflict(options) {
  const repo = shop();
  repo.git('checkout', '-qb', 'topic');
  claudeSkipsSoldOut(repo, options).edit('cart.js', 'return sum;', 'return sum + taxOn(sum, region);');
  repo.commit('Add tax');
  repo.git('checkout', '-q', 'main');
  repo.replace('cart.js', 'return sum;', 'return roundToFiveCents(sum);');
  repo.commit('Round', ANA);
  repo.git('checkout', '-q', 'topic');
  expect(repo.spawn('git', ['rebase', 'main']).status).toBe(1);
  return { repo, markers: repo.read('cart.js').match(/<{7}.*>{7}[^\n]*/s)[0] };
}

function continueRebase(repo) {
  repo.git('add', '-A');
  repo.git('rebase', '--continue');
}

describe.each(TRANSCRIPTS)('%s', (_, options) => {
  test("an amend keeps Claude's line, and takes in a later edit and a hand edit", () => {
    const repo = shop();
    const session = claudeSkipsSoldOut(repo, options);
    repo.commit();
    repo.world.tick(DAY);
    session.prompt('add tax').edit('cart.js', 'return sum;', 'return sum + taxOn(sum, region);');
    repo.append('cart.js', lines(NOTE));
    repo.git('commit', '-qa', '--amend', '--no-edit');
    expectNewLines(
      repo,
      'cart.js',
      `claude | if (item.soldOut) continue;
       claude | return sum + taxOn(sum, region);
       Dev    | ${NOTE}`,
    );
  });

  test("verdicts survive a rebase onto a colleague's change to the neighbouring lines", () => {
    const repo = shop();
    repo.git('checkout', '-qb', 'topic');
    bothEdit(repo, options);
    repo.commit();
    repo.git('checkout', '-q', 'main');
    repo.replace('cart.js', 'export function total(items) {', '// In cents.\nexport function cartTotal(items) {');
    repo.commit('Rename', ANA);
    repo.git('rebase', '-q', 'main', 'topic');
    expectNewLines(repo, 'cart.js', BOTH);
  });

  test.for([
    ['reorders', '1{h;d;};2G'],
    ['fixes up', '2s/^pick/fixup/'],
    ['squashes', '2s/^pick/squash/'],
  ])("each session keeps its line when a rebase %s two sessions' commits", ([, script]) => {
    const repo = shop();
    const first = claudeSkipsSoldOut(repo, options);
    repo.commit('First');
    const second = repo
      .claude('import tax', options)
      .edit('cart.js', 'export', "import { taxOn } from './tax.js';\nexport");
    repo.append('cart.js', lines(NOTE));
    repo.commit('Second');
    rebaseInteractively(repo, 'HEAD~2', script);
    const sessions = repo.verdicts('cart.js').map(({ session }) => session);
    expect(sessions).toEqual([second.id, null, null, null, first.id, null, null, null, null, null]);
  });

  test("dropping one of a session's commits leaves the next one Claude's", () => {
    const repo = shop();
    const session = repo.claude('import tax', options);
    session.edit('cart.js', 'export', "import { taxOn } from './tax.js';\nexport");
    repo.commit('Dropped');
    bothEdit(repo, options);
    repo.commit('Kept');
    rebaseInteractively(repo, 'HEAD~2', '1d');
    expectNewLines(repo, 'cart.js', BOTH);
  });

  test("a cherry-picked commit is Claude's on both branches", () => {
    const repo = shop();
    repo.git('checkout', '-qb', 'topic');
    bothEdit(repo, options);
    repo.commit();
    repo.git('checkout', '-q', 'main');
    repo.world.tick(3 * DAY);
    repo.git('cherry-pick', 'topic');
    expectNewLines(repo, 'cart.js', BOTH);
    expectNewLines(repo, 'cart.js', BOTH, '--rev', 'topic');
  });

  test('stashed work keeps its owners across another commit to the file', () => {
    const repo = shop();
    bothEdit(repo, options);
    repo.git('stash', '-q');
    repo.replace('cart.js', 'export', '// All amounts are in cents.\nexport');
    repo.commit('Explain');
    repo.world.tick(2 * DAY);
    repo.git('stash', 'pop', '-q');
    const picture = `Dev | // All amounts are in cents.${BOTH}`;
    expectNewLines(repo, 'cart.js', picture);
    repo.commit();
    expectNewLines(repo, 'cart.js', picture);
  });

  test("a maintainer's squash is read from content in a fresh clone, and other commits gain nothing", () => {
    const server = shop();
    const { world } = server;
    const laptop = world.clone(server, 'laptop');
    const session = claudeSkipsSoldOut(laptop, options);
    laptop.commit('Skip sold-out items');
    session.write('tax.js', TAX);
    laptop.commit('Add tax');
    server.append('cart.js', lines(NOTE));
    server.commit('Explain', ANA);
    server.git('fetch', '-q', laptop.root, 'main');
    server.git('merge', '-q', '--squash', 'FETCH_HEAD');
    server.commit('Checkout (#12)', ANA);
    fs.rmSync(laptop.root, { recursive: true });

    const fresh = world.clone(server, 'fresh');
    expectNewLines(fresh, 'cart.js', `claude | ${SOLD_OUT}`);
    expect(reportRows(fresh, 'HEAD~1..HEAD')).toEqual(['modified cart.js: claude +1', 'added tax.js: claude +5']);
    expect(reportRows(fresh, 'HEAD~2..HEAD~1')).toEqual(['modified cart.js: human +1']);
  });

  test("one Write that is split over two commits is Claude's in both", () => {
    const repo = shop();
    const rest = lines('', 'export function isExempt(customer) {', '  return customer.kind === CHARITY;', '}');
    repo.claude('add tax', options).write('tax.js', TAX + rest);
    repo.commit('Both');
    repo.git('reset', '-q', 'HEAD~');
    repo.write('tax.js', TAX);
    repo.git('add', 'tax.js');
    repo.write('tax.js', TAX + rest);
    expect(reportRows(repo)).toEqual(['added tax.js: claude +5']);
    repo.git('commit', '-qm', 'First part');
    repo.commit('Second part');
    expect(repo.owners('tax.js')).toEqual(Array(9).fill('claude'));
  });

  test('the second of two commits keeps its attribution', () => {
    const repo = shop();
    bothEdit(repo, options).write('tax.js', TAX);
    repo.git('add', 'tax.js');
    repo.git('commit', '-qm', 'Tax');
    repo.commit('Cart');
    expectNewLines(repo, 'cart.js', BOTH);
    expect(repo.owners('tax.js')).toEqual(Array(5).fill('claude'));
  });

  test("a conflict resolved by hand: new text is the person's, kept text Claude's", () => {
    const { repo, markers } = conflict(options);
    repo.replace('cart.js', markers, '  assertPositive(sum);\n  return sum + taxOn(sum, region);');
    const picture = `
      claude | if (item.soldOut) continue;
      Dev    | assertPositive(sum);
      claude | return sum + taxOn(sum, region);`;
    expectNewLines(repo, 'cart.js', picture);
    continueRebase(repo);
    expectNewLines(repo, 'cart.js', picture);
  });

  test("a conflict resolved by Claude: new text is the resolver's, kept text its author's", () => {
    const { repo, markers } = conflict(options);
    const resolver = repo.claude('resolve the conflict', options).read('cart.js');
    resolver.edit('cart.js', markers, '  sum = withRegionalLevy(sum);\n  return roundToFiveCents(sum);');
    continueRebase(repo);
    expectNewLines(repo, 'cart.js', `claude | ${SOLD_OUT}\n claude | sum = withRegionalLevy(sum);`);
    const verdicts = repo.verdicts('cart.js');
    expect(verdicts[6].session).toBe(resolver.id);
    expect(verdicts[3].session).not.toBe(resolver.id);
  });

  test("a branch that is squashed twice, with more work in between, is Claude's both times", () => {
    const repo = shop();
    repo.git('checkout', '-qb', 'topic');
    const session = claudeSkipsSoldOut(repo, options);
    for (const work of [
      () => repo.append('cart.js', lines(NOTE)),
      () => session.edit('cart.js', 'return sum;', 'return roundToFiveCents(sum);'),
    ]) {
      work();
      repo.commit();
      repo.git('checkout', '-q', 'main');
      repo.git('merge', '-q', '--squash', '-Xtheirs', 'topic');
      repo.commit('Squash');
      repo.git('checkout', '-q', 'topic');
    }
    const picture = `claude | ${SOLD_OUT}\n claude | return roundToFiveCents(sum);\n Dev | ${NOTE}`;
    expectNewLines(repo, 'cart.js', picture, '--rev', 'main');
    repo.git('merge', '-q', 'main');
    expectNewLines(repo, 'cart.js', picture);
  });

  test("a person's fix to Claude's line becomes mixed when it is amended in", () => {
    const repo = shop();
    repo.claude('add tax', options).write('tax.js', TAX);
    repo.commit();
    repo.replace('tax.js', 'DEFAULT_RATE', 'FALLBACK_RATE');
    repo.git('commit', '-qa', '--amend', '--no-edit');
    expect(repo.owners('tax.js')).toEqual(['claude', 'mixed', 'claude', 'claude', 'claude']);
  });

  test('a rebase across a rename of the folder loses nothing', () => {
    const repo = shop({ 'lib/cart.js': CART });
    repo.git('checkout', '-qb', 'topic');
    bothEdit(repo, { ...options, file: 'lib/cart.js' });
    repo.commit();
    repo.git('checkout', '-q', 'main');
    repo.git('mv', 'lib', 'src');
    repo.commit('Move', ANA);
    repo.git('rebase', '-q', 'main', 'topic');
    expectNewLines(repo, 'src/cart.js', BOTH);
  });

  test("what Claude adds while resolving a merge is Claude's, in the merge commit", () => {
    const { repo } = conflict(options);
    repo.git('rebase', '--abort');
    repo.spawn('git', ['merge', 'main']);
    const [markers] = repo.read('cart.js').match(/<{7}.*>{7}[^\n]*/s);
    repo.claude('resolve', options).edit('cart.js', markers, '  return roundToFiveCents(sum + taxOn(sum, region));');
    const merge = repo.commit('Merge');
    expect(repo.verdicts('cart.js')[6]).toMatchObject({ actor: 'claude', confidence: 'certain', commit: merge });
    expect(reportRows(repo, 'main..topic')).toEqual(['modified cart.js: claude +2 -1']);
  });

  test('a merge commit changes no verdict', () => {
    const repo = shop();
    repo.git('checkout', '-qb', 'topic');
    bothEdit(repo, options);
    repo.commit();
    repo.git('checkout', '-q', 'main');
    repo.replace('cart.js', 'export', '// In cents.\nexport');
    repo.commit('Explain', ANA);
    repo.git('merge', '-q', '--no-commit', 'topic');
    expectNewLines(repo, 'cart.js', BOTH);
    repo.git('commit', '-qm', 'Merge');
    expectNewLines(repo, 'cart.js', BOTH);
  });
});
