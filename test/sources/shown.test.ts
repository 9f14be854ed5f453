import { expect, test } from 'vitest';
import { findHits, makeCommandViewer } from '../../src/sources/shown/command-views.ts';
import { ShownTexts } from '../../src/sources/shown/shown-texts.ts';

const PATH = '/shop/lib/a.js';

/** What writing `text` comes to after these commands, each with its output. */
function compare(commands, text) {
  const calls = commands.map(([command, output]) => {
    const viewsOf = makeCommandViewer({ command, cwd: '/shop/lib', output, succeeded: true });
    return (path) => ({ views: viewsOf(path) });
  });
  const write = { path: PATH, content: { form: 'write', text, created: null }, strength: 'certain' };
  const [{ content, strength }] = new ShownTexts(calls).compare([write]);
  return content.form === 'patch' ? content.hunks.flatMap(({ lines }) => lines) : { kept: content.kept, strength };
}

test.for([
  ['grep', 'lib/a.js:2:found\nother/a.js:3:elsewhere\nlib/a.js.map:1:mapped'],
  ['ripgrep', 'lib/a.js\n2:found\n\nlib/b.js\n3:elsewhere'],
  ['opencode', 'Found 2 matches\n/shop/lib/a.js:\n  Line 2: found\n\n/shop/lib/b.js:\n  Line 3: elsewhere'],
  ['Gemini CLI', '---\nFile: lib/a.js\nL2: found\n---\nFile: b.js\nL3: elsewhere'],
  ['git diff', '+++ b/lib/a.js\n@@ -1 +1 @@\n-gone\n+found\n--- a/b.js\n+++ b/b.js\n@@ -0,0 +1 @@\n+elsewhere'],
])('the output of %s shows only the lines under the name of the file', ([, output]) => {
  expect(findHits(output, PATH, '/shop').lines.map((line) => line.trim())).toEqual(['found']);
});

test('blank lines that a client trimmed off an output are not added by the write', () => {
  expect(compare([['cat a.js', 'one\ntwo']], '\none\nnew\ntwo\n\n')).toEqual([' ', ' one', '+new', ' two', ' ']);
});

test('a trimmed range that is just short of what was asked for does not show where the file ends', () => {
  expect(compare([['head -3 a.js', 'one\ntwo']], 'one\ntwo\n\nmore\n')).toMatchObject({ strength: 'likely' });
});

test('a heading that the file holds too does not split the output', () => {
  const shown = [['cat a.js; echo ---; cat b.js', 'one\n---\ntwo\n---\nother\n']];
  expect(compare(shown, 'one\n---\ntwo\nnew\n')).toEqual({ kept: [0, 1, 2], strength: 'certain' });
});

test('lines that were moved or indented are kept, and a second copy is not', () => {
  expect(compare([['ls; cat a.js', 'a.js\none\ntwo\n']], '  two\n  one\nnew\none\n').kept).toHaveLength(2);
});

test('a later look replaces the text, and a file that is not there was not shown', () => {
  const looks = [
    ['cat a.js', 'one\n'],
    ['cat a.js', 'two\n'],
  ];
  expect(compare(looks, 'two\none\n')).toEqual([' two', '+one']);
  const missing = [['cat a.js b.js; true', 'cat: a.js: No such file or directory\none\n']];
  expect(compare(missing, 'one\n')).toEqual({ kept: undefined, strength: 'certain' });
});
