import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { onlyReads } from '../../../src/recorder/read-only.ts';
import { findShellEdits } from '../../../src/sources/shell/edits.ts';
import { seeded, textOf } from '../../support/fuzz.mjs';
import { World } from '../../support/world.mjs';

const run = (command, cwd = '/home/dev/shop') => findShellEdits(command, cwd, { succeeded: true });
const PUNCTUATION = [...'\'"`$(){}[]|&;<>\\\n*#=, '];
const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

test.each([
  ['a command', (text) => text, ['sed -i ', 's/a/', 'rm ', 'cp ', 'cd ', 'echo ', 'printf ', '%s', '<<E\n', 'E', 'a']],
  ['a script for sed', (text) => `sed -i ${quote(text)} a`, [...'sacidy/1!', 's/a/']],
  ['a script for perl', (text) => `perl -pi -e ${quote(text)} a`, [...'se/@1', 's/a/', ' if ']],
  [
    'a Python script',
    (text) => `python3 -c ${quote(text)}`,
    ['open(', "open(p,'w')", '.replace(', 'Path(', '"""', ...'pf§0'],
  ],
  [
    'a script for Node',
    (text) => `node -e ${quote(text)}`,
    ['writeFileSync(p,', '.replaceAll(', "p='a'", '//', ...'p§0'],
  ],
  ['a patch', (text) => `printf %s ${quote(text)} | git apply`, ['+++ ', 'b/', '/dev/null', '\n+', '\t', 'a']],
])('any text as %s gives only edits of absolute paths', (_, wrap, words) => {
  const property = fc.property(textOf([...PUNCTUATION, ...words, ...words]), (text) => {
    expect(run(wrap(text)).filter(({ path }) => !path.startsWith('/') || path.includes('\0'))).toEqual([]);
  });
  fc.assert(property, seeded(1000));
});

test('text that a command is said to write for certain is what Bash writes', () => {
  const folder = new World().folder('shop');
  const pieces = [
    'a',
    ' ',
    "'b  c'",
    '"d $x"',
    ' $x ',
    '"$x"',
    '\\$',
    '\\\\w',
    "'\\n'",
    "$'\\t'",
    '%s',
    '%%',
    '{1,2}',
    "''",
    '-n',
  ];
  const printer = fc.constantFrom('echo', 'echo -e', 'echo -n', 'printf', "printf '%s\\n'", 'cat <<<');
  const property = fc.property(printer, textOf(pieces, 6), (program, words) => {
    const command = `x='one  two'; ${program} ${words} > out`;
    const [{ content } = {}] = run(command, folder.root);
    fc.pre(content?.form === 'write');
    fs.rmSync(folder.path('out'), { force: true });
    fc.pre(folder.call('bash', '-c', command).status === 0);
    expect(content.text).toBe(folder.read('out'));
  });
  fc.assert(property, seeded(200));
});

test('a command that the recorder skips as only reading has no edits', () => {
  const pieces = [
    ...PUNCTUATION,
    'cat a',
    'ls',
    'sed ',
    ' -i',
    ' s/a/b/ a',
    'rm a',
    'echo ',
    '2>&1',
    '>/dev/null',
    'git diff',
  ];
  const property = fc.property(textOf(pieces, 6), (command) => {
    expect(onlyReads(command) ? run(command) : []).toEqual([]);
  });
  fc.assert(property, seeded(3000));
});

const DOUBLED = `x='a a a ';${'x=$x$x;'.repeat(17)}`;

test.each([
  ['loops in loops', `${'for a in 1 2 3 4 5 6 7 8 9; do '.repeat(12)}x=$x$x.; ${'done; '.repeat(12)}`],
  ['wrappers', `${'env '.repeat(30_000)}true;`],
  ['brackets', `${'('.repeat(100_000)}a${')'.repeat(100_000)};`],
  ['folders', 'cd a;'.repeat(40_000)],
  ['words', `${DOUBLED}cp $x b/;`],
  ['arguments', `${DOUBLED}echo ${'"$x" '.repeat(1000)};`],
  ['pieces of a word', `${DOUBLED}echo "${'$x'.repeat(1000)}";`],
  ['values for printf', `${DOUBLED}printf "$x%s" ${'a '.repeat(1000)};`],
  ['names for a path', `python3 -c "${'p=Path(p)\n'.repeat(15_000)}open(p,'w')";`],
  ['escaped quotes', `python3 -c '${'\\"'.repeat(90_000)}';`],
  ['characters in a patch', `git apply <<< '+++ ${'a'.repeat(900_000)}\r';`],
])('a command with very many %s comes to an end, and keeps what it did before', (_, rest) => {
  const kept = run(`echo first > a.js\n${rest}`).filter(({ path }) => path.endsWith('/a.js'));
  expect(kept.map(({ content }) => content.text)).toEqual(rest.startsWith('(') ? [] : ['first\n']);
});
