import { expect, test } from 'vitest';
import { CART, claudeSkipsSoldOut, NOTE, SOLD_OUT, shop, TAX } from '../support/cart.mjs';
import { expectNewLines, reportRows } from '../support/pictures.mjs';
import { ANA, DAY, lines, World } from '../support/world.mjs';

const ROUND = "sed -i.bak 's/return sum/return Math.round(sum)/' cart.js";
const ROUNDED = 'return Math.round(sum);';

/** What the client records of a command that appended `added` to the cart. */
function appendedToCart(repo, ...added) {
  const rows = [' }', ...added.map((line) => `+${line}`)];
  const hunks = [{ oldStart: 7, oldLines: 1, newStart: 7, newLines: rows.length, lines: rows }];
  const filePath = repo.path('cart.js');
  return { bashEditDiff: { files: [{ filePath, hunks }], moreFiles: 0, changedFiles: [filePath] } };
}

test.for([
  ['a heredoc', `cat >> cart.js <<'END'\n${NOTE}\nEND`],
  ['echo', `echo '${NOTE}' >> cart.js`],
  ['printf and tee, in another folder', `mkdir sub && cd sub && printf '%s\\n' '${NOTE}' | tee -a ../cart.js`],
  ['an inline script', `node -e "require('fs').appendFileSync('cart.js', '${NOTE}\\n')"`],
])("text that %s spells out proves its lines, and not the person's next line", ([, command]) => {
  const repo = shop();
  repo.claude().bash(command);
  repo.append('cart.js', lines('export default total;'));
  repo.commit();
  expectNewLines(repo, 'cart.js', `claude | ${NOTE}\n Dev | export default total;`);
});

test('a heredoc that overwrites a file owns only what it changed', () => {
  const repo = shop();
  repo.claude().bash(`cat > cart.js <<'END'\n${CART}${NOTE}\nEND`);
  expectNewLines(repo, 'cart.js', `claude | ${NOTE}`);
});

test("sed -i makes that change Claude's, with the command on show, and no later change", () => {
  const repo = shop();
  repo.claude().bash(ROUND);
  repo.commit();
  repo.append('cart.js', lines(NOTE));
  expectNewLines(repo, 'cart.js', `claude? | ${ROUNDED}\n Dev | ${NOTE}`);
  expect(repo.text('why', 'cart.js:6')).toContain(ROUND);
});

test("a line that sed's script cannot have made is not given to Claude", () => {
  const repo = shop();
  repo.append('cart.js', lines(NOTE));
  repo.claude().bash(ROUND);
  repo.commit();
  expect(repo.owners('cart.js')[7]).toMatch(/^(Dev|unknown)$/);
});

test('a command that fails after changing a file is still credited', () => {
  const repo = shop();
  repo.claude().bash(`${ROUND} && false`);
  expectNewLines(repo, 'cart.js', `claude? | ${ROUNDED}`);
});

test("a redirect and cp make guesses, and rm makes the deletion Claude's", () => {
  const repo = shop({ 'old.js': lines(NOTE), '../template.js': TAX });
  repo.claude().bash('seq 3 > numbers.txt').bash('cp ../template.js tax.js').bash('rm old.js');
  repo.git('add', '-A');
  expect(reportRows(repo)).toEqual([
    'added numbers.txt: claude +3',
    'deleted old.js: claude -1',
    'added tax.js: claude +5',
  ]);
  repo.commit();
  expect([...repo.owners('numbers.txt'), ...repo.owners('tax.js')]).toEqual(Array(8).fill('claude?'));
});

test("removing a folder makes each file's deletion Claude's", () => {
  const repo = shop({ 'legacy/a.js': lines(NOTE), 'legacy/deep/b.js': TAX });
  repo.claude().bash('git rm -rq legacy');
  expect(reportRows(repo)).toEqual(['deleted legacy/a.js: claude -1', 'deleted legacy/deep/b.js: claude -5']);
});

test("mv is Claude's touch, but moves no line to Claude", () => {
  const repo = shop();
  repo.append('cart.js', lines(NOTE));
  repo.claude().bash('mv cart.js basket.js');
  repo.git('add', '-A');
  expect(repo.json('report').files).toMatchObject([{ status: 'renamed', lastTouched: { actor: 'claude' } }]);
  repo.commit();
  expectNewLines(repo, 'basket.js', `Dev | ${NOTE}`);
});

test("a command that the person typed with ! is the person's", () => {
  const repo = shop();
  repo.claude().typed(`echo '${NOTE}' >> cart.js`).typed(ROUND);
  expectNewLines(repo, 'cart.js', `Dev | ${ROUNDED}\n Dev | ${NOTE}`);
});

test('commands that only mention a file, or never ran, claim nothing', () => {
  const repo = shop();
  const session = repo.claude().bash("sed -n '1,3p' cart.js; grep -c sum cart.js > ../count; echo 'rm cart.js'");
  session.denied('Bash', { command: `echo '${NOTE}' >> cart.js` });
  repo.append('cart.js', lines(NOTE));
  expectNewLines(repo, 'cart.js', `Dev | ${NOTE}`);
});

test("a generator's output, seen by bashEditDiff, is Claude's and told apart from typed code", () => {
  const repo = shop({ 'generate.sh': `echo '${NOTE}' >> cart.js\n` });
  repo.claude().bash('sh generate.sh', appendedToCart(repo, NOTE));
  repo.append('cart.js', lines('export default total;'));
  expect(repo.verdicts('cart.js').slice(7)).toMatchObject([{ actor: 'claude', tool: 'Bash' }, { actor: 'human' }]);
  expect(repo.text('why', 'cart.js:8')).toContain('sh generate.sh');
});

test.for([
  'git merge --squash topic',
  'git cherry-pick -n topic && echo done',
  'git checkout topic -- cart.js',
  'git diff main topic | git apply',
  'git show topic:cart.js > cart.js',
])('`%s` authors nothing, whatever bashEditDiff shows', (command) => {
  const repo = shop();
  repo.git('checkout', '-qb', 'topic');
  repo.append('cart.js', lines(NOTE));
  repo.commit('Explain', ANA);
  repo.git('checkout', '-q', 'main');
  repo.claude().bash(command, appendedToCart(repo, NOTE));
  repo.commit();
  expect(repo.verdicts('cart.js')[7].actor).toBe('human');
});

test('an edit that Claude threw away with git does not claim a look-alike typed later', () => {
  const repo = shop();
  claudeSkipsSoldOut(repo).bash('git checkout -- cart.js');
  repo.replace('cart.js', '    sum +=', `${SOLD_OUT}\n    sum +=`);
  expectNewLines(repo, 'cart.js', `Dev | ${SOLD_OUT}`);
});

test("Claude's stash and pop leave the person's lines theirs", () => {
  const repo = shop();
  repo.append('cart.js', lines(NOTE));
  claudeSkipsSoldOut(repo).bash('git stash -q').bash('git stash pop -q && echo done', appendedToCart(repo, NOTE));
  expectNewLines(repo, 'cart.js', `claude | ${SOLD_OUT}\n Dev | ${NOTE}`);
});

test("a deletion stays Claude's however long it waits for its commit", () => {
  const repo = shop({}, new World({ start: Date.now() - 20 * DAY }));
  repo.claude().bash('rm cart.js');
  expect(reportRows(repo)).toEqual(['deleted cart.js: claude -7']);
});

test.for([
  ['a commit message', `git commit -q --allow-empty -m "$(cat <<'END'\ncart.js\n${NOTE}\nEND\n)"`],
  ['another file', `cat cart.js > ../copy.js && echo '${NOTE}' >> ../copy.js`],
  ['a search', `grep -cF '${NOTE}' cart.js || true`],
  ['a sed that matches nothing', "sed -i.bak 's/absent/present/' cart.js"],
  [
    'a script that only reads',
    `node -e "console.log(require('fs').readFileSync('cart.js', 'utf8').includes('${NOTE}'))"`,
  ],
])("a person's line stays theirs after %s", ([, command]) => {
  const repo = shop();
  repo.append('cart.js', lines(NOTE));
  repo.claude().bash(command);
  repo.commit();
  expectNewLines(repo, 'cart.js', `Dev | ${NOTE}`);
});

test.for([
  ['after a step that failed', `ls absent && echo '${NOTE}' >> cart.js`],
  ['unless it is there already', `grep -qF '${NOTE}' cart.js || echo '${NOTE}' >> cart.js`],
])('text that a command would have written %s is only a guess', ([, command]) => {
  const repo = shop();
  repo.append('cart.js', lines(NOTE));
  repo.claude().bash(command);
  repo.commit();
  expectNewLines(repo, 'cart.js', `claude? | ${NOTE}`);
  expect(repo.text('why', 'cart.js:8')).toContain('may have been skipped');
});

test('text that a command wrote before it failed is certain', () => {
  const repo = shop();
  repo.claude().bash(`cd . && echo '${NOTE}' >> cart.js && false`);
  expectNewLines(repo, 'cart.js', `claude | ${NOTE}`);
});

test("a backup that Claude makes and puts back leaves the person's lines theirs", () => {
  const repo = shop();
  repo.append('cart.js', lines(NOTE));
  repo
    .claude()
    .bash('cp cart.js ../cart.bak')
    .edit('cart.js', 'return sum;', 'return 0;')
    .bash('mv ../cart.bak cart.js');
  repo.commit();
  expectNewLines(repo, 'cart.js', `Dev | ${NOTE}`);
});

test("moving a person's untracked file does not make it Claude's", () => {
  const repo = shop();
  repo.write('tax.js', TAX);
  repo.claude().bash('mkdir src && mv tax.js src/');
  repo.commit();
  expect(repo.owners('src/tax.js')).toEqual(Array(5).fill('Dev'));
});

test("Claude's own file stays certain when it moves its folder", () => {
  const repo = shop();
  repo.claude().write('lib/tax.js', TAX).bash('mv lib src');
  repo.append('src/tax.js', lines(NOTE));
  repo.commit();
  expect(repo.owners('src/tax.js')).toEqual([...Array(5).fill('claude'), 'Dev']);
});

test("a file that a person writes after Claude's rm is the person's", () => {
  const repo = shop();
  repo.claude().bash('rm cart.js');
  repo.write('cart.js', TAX);
  expect(repo.json('report').files[0].added.claude).toBe(0);
});

test("an append by a command does not claim the person's line higher up", () => {
  const repo = shop();
  repo.replace('cart.js', 'export', `${NOTE}\nexport`);
  repo.claude().bash('seq 1 >> cart.js');
  expectNewLines(repo, 'cart.js', `Dev | ${NOTE}\n claude? | 1`);
});
