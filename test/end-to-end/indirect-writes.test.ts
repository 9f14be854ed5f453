// Ways in which Claude writes other than by its own file tools and plain commands, seen in transcripts alone.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { lines, World } from '../support/world.mjs';

const CART = lines('export function total(items) {', '  return sum(items.map((item) => item.price));', '}');
const HAND = 'export const count = (items) => items.reduce((n, item) => n + item.quantity, 0);';
const TAX = 'export const withTax = (cents, rate) => Math.round(cents * (1 + rate));';
const OLD = ['Dev', 'Dev', 'Dev'];

/** A cart whose last line a person has typed and not committed. */
function start(files = {}) {
  const repo = new World().repository({ 'cart.js': CART, ...files });
  repo.append('cart.js', lines(HAND));
  return { repo, claude: repo.claude() };
}

const ownerOf = (repo, text, file = 'cart.js') =>
  repo.owners(file)[
    repo
      .read(file)
      .split('\n')
      .findIndex((line) => line.includes(text))
  ];
const heredoc = (file, text) => `cat > ${file} <<'END'\n${text}\nEND\n`;
const APPEND_JS = `require('fs').appendFileSync('cart.js', \`${TAX}\\n\`);`;

describe('text that reaches a file by way of another', () => {
  test.for([
    ['a script, run by a later call', heredoc('../p.cjs', APPEND_JS), 'node ../p.cjs'],
    ['a script, run and removed at once', `${heredoc('p.cjs', APPEND_JS)}node p.cjs && rm p.cjs`],
    ['a script with a #! line', heredoc('../p', `#!/usr/bin/env node\n${APPEND_JS}`), 'chmod +x ../p', '../p'],
    ['a shell script that is given the file', heredoc('../p.sh', `echo '${TAX}' >> "$1"`), 'sh ../p.sh cart.js'],
    ['cat and mv', `${heredoc('../part', TAX)}cat cart.js ../part > ../whole && mv ../whole cart.js`],
    ['cat and cp, a call each', heredoc('../part', TAX), 'cat ../part cart.js > ../whole', 'cp ../whole cart.js'],
    [
      'head and tail',
      heredoc('../part', TAX),
      '{ head -n 3 cart.js; cat ../part; tail -n +4 cart.js; } > t; mv t cart.js',
    ],
    ['sed’s r', heredoc('../part', TAX), "sed -i.bak '3r ../part' cart.js"],
    ['sed into a temporary file', `sed '3a\\\n${TAX}\n' cart.js > ../t && mv ../t cart.js`],
    ['appends', `echo '${TAX}' >> ../part`, 'cp cart.js ../t && cat ../part >> ../t && cat ../t > cart.js'],
    [
      'a script that reads the piece',
      heredoc('../part', TAX),
      `node -e "fs.appendFileSync('cart.js', fs.readFileSync('../part', 'utf8'))"`,
    ],
    [
      'a patch',
      heredoc('../p.diff', `--- a/cart.js\n+++ b/cart.js\n@@ -3,2 +3,3 @@\n }\n+${TAX}\n ${HAND}`),
      'git apply ../p.diff',
    ],
  ])('%s: Claude has its line, and the person keeps theirs', ([, ...commands]) => {
    const { repo, claude } = start();
    for (const command of commands) claude.bash(command);
    repo.commit();
    expect([ownerOf(repo, TAX), ownerOf(repo, HAND)]).toEqual(['claude', 'Dev']);
  });

  test('a script that Claude wrote with its tools counts as it was last edited', () => {
    const { repo, claude } = start();
    claude.write('../p.cjs', APPEND_JS.replace('cart.js', 'basket.js')).edit('../p.cjs', 'basket', 'cart');
    claude.bash('node ../p.cjs');
    expect(repo.owners('cart.js')).toEqual([...OLD, 'Dev', 'claude']);
  });

  test('the text in a person’s script is not Claude’s for having been read and run', () => {
    const { repo, claude } = start({ 'p.cjs': APPEND_JS });
    claude.read('p.cjs').bash('node p.cjs');
    expect(ownerOf(repo, TAX)).toBe('Dev');
  });

  test('a program that could write a file, and does not, claims nothing there', () => {
    const { repo, claude } = start();
    claude.write('p.cjs', "if (process.argv[2]) require('fs').writeFileSync('cart.js', JSON.stringify({}));");
    claude.bash('node p.cjs');
    expect(ownerOf(repo, HAND)).toBe('Dev');
  });
});

test.for([
  "grep -rl 'item.price' --include='*.js' . | xargs sed -i.bak 's/item.price/item.priceInCents/'",
  "find . -name '*.js' -exec perl -pi -e 's/item\\.price/item.priceInCents/' {} +",
  "sed -i.bak 's/item.price/item.priceInCents/g' *.js",
  "for f in $(git grep -l item.price); do sed -i.bak 's/item.price/item.priceInCents/' $f; done",
])('a substitution across files has the lines that it changed, and no others: %s', (command) => {
  const { repo, claude } = start({ 'other.js': lines('export const label = (item) => item.name;') });
  claude.bash(command);
  repo.append('cart.js', lines('export const cheap = (item) => item.priceInCents < 100;'));
  repo.write('other.js', lines('export const cost = (item) => item.priceInCents;'));
  repo.commit();
  expect(repo.owners('cart.js')).toEqual(['Dev', 'claude?', 'Dev', 'Dev', 'Dev']);
  expect(repo.owners('other.js')).toEqual(['Dev']);
  expect(repo.json('report', 'HEAD', '--fail-on', 'other.js').files).toContainEqual(
    expect.objectContaining({ path: 'other.js' }),
  );
});

test('a write through a link is in the file that it points at', () => {
  const { repo, claude } = start();
  fs.symlinkSync('cart.js', repo.path('basket.js'));
  claude.bash(`echo '${TAX}' >> basket.js`);
  repo.commit();
  expect(repo.owners('cart.js')).toEqual([...OLD, 'Dev', 'claude']);
});

test.for(['npx eslint --fix cart.js', 'biome check --write cart.js', 'stylelint cart.js --fix'])(
  '`%s` does not take a person’s new lines',
  (command) => {
    const { repo, claude } = start();
    claude.result(claude.call('Bash', { command }), '');
    repo.replace('cart.js', HAND, `  ${HAND}`);
    repo.commit();
    expect(ownerOf(repo, HAND)).toBe('Dev');
  },
);

describe('other tools', () => {
  const run = (tool, input, text = lines(TAX)) => {
    const { repo, claude } = start();
    const id = claude.read('cart.js').call(tool, input);
    repo.append('cart.js', text);
    claude.result(id, 'OK');
    repo.commit();
    return repo.owners('cart.js').slice(3);
  };

  test.for([
    ['mcp__acp__Edit', { file_path: 'cart.js', old_string: HAND, new_string: `${HAND}\n${TAX}` }],
    ['mcp__files__write_file', { path: 'cart.js', content: CART + lines(HAND, TAX) }],
    ['mcp__files__edit_file', { path: 'cart.js', edits: [{ oldText: HAND, newText: `${HAND}\n${TAX}` }] }],
    ['mcp__ide__replace_text_in_file', { pathInProject: 'cart.js', oldText: HAND, newText: `${HAND}\n${TAX}` }],
    ['mcp__serena__insert_after_symbol', { name_path: 'count', relative_path: 'cart.js', body: TAX }],
    ['mcp__desktop__write_file', { path: 'cart.js', content: TAX, mode: 'append' }],
    ['Monitor', { command: `echo '${TAX}' >> cart.js` }],
  ])('%s has the text in its input', ([tool, input]) => {
    expect(run(tool, input)).toEqual(['Dev', 'claude']);
  });

  test.for([
    ['mcp__ide__search_in_file', { path: 'cart.js', text: TAX }],
    ['mcp__github__add_review_comment', { path: 'cart.js', body: TAX }],
    ['mcp__files__edit_file', { path: 'cart.js', edits: [{ oldText: HAND, newText: TAX }], dryRun: true }],
    ['mcp__remote__write_file', { path: 'cart.js', content: 'export const somewhereElse = true;' }],
  ])('%s has no line that it did not put there', ([tool, input]) => {
    expect(run(tool, input)).toEqual(['Dev', 'Dev']);
  });
});

describe('in the interactive client', () => {
  const REFUSAL = "The user doesn't want to proceed with this tool use.";

  test.for([
    [{ toolCallEnded: 'stopped_during_run' }, 'claude'],
    [{ toolDenialBeforeRun: true }, 'Dev'],
  ])('a command that ends with %j', ([fields, owner]) => {
    const { repo, claude } = start();
    const id = claude.call('Bash', { command: `echo '${TAX}' >> cart.js; sleep 60` });
    repo.append('cart.js', lines(TAX));
    claude.failure(id, REFUSAL, { toolDenialKind: 'user-rejected', ...fields });
    expect(ownerOf(repo, TAX)).toBe(owner);
  });

  test('a rejected edit is not one in an unknown format', () => {
    const { repo, claude } = start();
    const input = { file_path: repo.path('cart.js'), old_string: HAND, new_string: TAX };
    claude.denied('Edit', input).record({ type: 'declined-call', call: { name: 'Edit', input }, message: REFUSAL });
    expect(repo.json('archive').unreadable).toBe(0);
  });
});
