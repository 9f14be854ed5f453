import { describe, expect, test } from 'vitest';
import { listEditRows } from '../../../src/diff/edit-hunks.ts';
import { findShellEdits } from '../../../src/sources/shell/edits.ts';

const ROOT = '/home/dev/shop';
const heredoc = (program) => (script) => `${program} <<'SCRIPT'\n${script}\nSCRIPT`;
const [python, node, ruby, perl] = ['python3 -', 'node', 'ruby', 'perl'].map(heredoc);
const editsOf = (command, observed) => findShellEdits(command, ROOT, { succeeded: true, observed });

/** For each file, the lines that the command can be said to have added. */
function claims(command) {
  const found = {};
  for (const { path, content } of editsOf(command).filter((edit) => edit.path.startsWith(ROOT))) {
    const name = [path.slice(ROOT.length + 1), content.files].filter(Boolean).join('/');
    const added = listEditRows(content).flatMap((rows) => rows.filter((row) => /^\+.*\S/.test(row)));
    found[name] = [
      ...(found[name] ?? []),
      ...added.map((row) => row.slice(1)),
      ...(content.reach === 'any' || content.form === 'copy' ? ['any'] : []),
    ];
  }
  return found;
}

describe('a script has the new text that it spells out, in the file that it names', () => {
  test.each([
    python(
      `def swap(new, name, was):\n    p = Path(name)\n    p.write_text(p.read_text().replace(was, new))\nswap('NEW', 'lib/a.js', 'OLD')`,
    ),
    python(
      `for was, now in [('OLD', 'NEW')]:\n    s = open('lib/a.js').read().replace(was, now)\n    open('lib/a.js', 'w').write(s)`,
    ),
    python(
      `p = 'lib/a.js'\ns = open(p).read()\ntable = {'OLD': 'NEW'}\nfor a, b in table.items():\n    s = s.replace(a, b)\nopen(p, 'w').write(s)`,
    ),
    python(
      `root = Path.cwd() / 'lib'\nfor name, text in {'a.js': 'NEW\\n'}.items():\n    (root / name).write_text(text)`,
    ),
    python(
      `base, name = 'lib', 'a'\nwith open(f'{base}/{name}.js', 'a', encoding='utf-8') as f:\n    print('NEW', file=f)\nprint('done')`,
    ),
    python(
      `p = os.path.join('lib', 'a.js')\ns = open(p).read()\ni = s.index('OLD')\nopen(p, 'w').write(s[:i] + 'NEW\\n' + s[i:])`,
    ),
    python(`p = Path('lib/a.js')\nmark = 'OLD\\n'\np.write_text(p.read_text().replace(mark, mark + 'NEW\\n'))`),
    python(`p = Path('lib/a.js')\np.write_text(re.sub(r'(OLD)', r'\\1NEW', p.read_text()))`),
    python(
      `def after(path, line, text):\n    rows = open(path).readlines()\n    rows.insert(rows.index(line) + 1, text)\n    open(path, 'w').writelines(rows)\nafter('lib/a.js', 'OLD\\n', 'NEW\\n')`,
    ),
    python(
      `for line in fileinput.input('lib/a.js', inplace=True):\n    print(line, end='')\n    if 'OLD' in line:\n        print('NEW')`,
    ),
    `python3 -c "for f in sys.argv[1:]: open(f, 'a').write('NEW')" lib/a.js`,
    node(
      `const edits = [['lib/a.js', 'OLD', 'NEW']];\nfor (const [f, a, b] of edits) {\n  fs.writeFileSync(f, fs.readFileSync(f, 'utf8').replace(a, b));\n}`,
    ),
    node(
      `const f = path.join('lib', 'a.js'), rows = fs.readFileSync(f, 'utf8').split('\\n');\nrows.splice(rows.findIndex((r) => /OLD's/.test(r)), 0, 'NEW');\nfs.writeFileSync(f, rows.join('\\n'));`,
    ),
    node(
      `const edit = (f, a, b) => fs.writeFileSync(\`lib/\${f}\`, fs.readFileSync(\`lib/\${f}\`, 'utf8').replace(a, b));\nedit('a.js', 'OLD', 'NEW');`,
    ),
    ruby(`f = 'lib/a.js'\nFile.write(f, File.read(f).sub('OLD', 'NEW'))`),
    ruby(`File.open("lib/a.js", "a") do |f|\n  f.puts <<~JS\n    NEW\n  JS\nend\nputs 'done'`),
    `ruby -pi -e 'gsub(/OLD/, "NEW")' lib/a.js`,
    perl(`my $f = 'lib/a.js';\nopen(my $out, '>>', $f) or die "no $f";\nprint $out "NEW\\n";\nprint "done\\n";`),
    perl(
      `open my $in, '<', 'lib/a.js'; local $/; my $s = <$in>;\n$s =~ s/OLD/NEW/;\nopen my $out, '>', 'lib/a.js'; print $out $s;`,
    ),
    `perl -pi -e 'print "NEW\\n" if /OLD/' lib/a.js`,
    `awk -v text=NEW '/OLD/ { print text } { print }' lib/a.js > /tmp/t.js && mv /tmp/t.js lib/a.js`,
    'add() { local file="lib/$1"; echo "$2" >> "$file"; }; add a.js NEW',
    python(
      `def edit(name, pairs):\n    p = Path('lib') / name\n    s = p.read_text()\n    for a, b in pairs:\n        s = s.replace(a, b)\n    p.write_text(s)\nedit('a.js', [('OLD', 'NEW')])`,
    ),
    python(
      `edits = {'lib/a.js': ('OLD', 'NEW')}\nfor f, (a, b) in edits.items():\n    s = open(f).read()\n    open(f, 'w').write(s.replace(a, b))`,
    ),
    python(
      `class File:\n    def swap(self, a, b):\n        open(self.p, 'w').write(self.read().replace(a, b))\nfile = File('lib/a.js')\nfile.swap('OLD', 'NEW')`,
    ),
    python(`os.chdir('lib')\nopen('a.js', 'a').write('NEW%d' % count)`),
    python(`Path('lib').joinpath('a.js').write_text('NEW\\n')`),
    node(
      `import { writeFile } from 'node:fs/promises';\nfor (const [name, text] of Object.entries({ 'a.js': 'NEW' })) await writeFile(\`lib/\${name}\`, text);`,
    ),
    node(`fs.writeFileSync('lib/a.js', fs.readFileSync('lib/a.js', 'utf8').split('OLD').join('NEW'));`),
    `php -r 'file_put_contents("lib/a.js", "NEW\\n", FILE_APPEND);'`,
  ])('%s', (command) => expect(claims(command)).toEqual({ 'lib/a.js': ['NEW'] }));

  test.each([
    python(`for name, text in [('a.js', 'ONE\\n'), ('b.js', 'TWO\\n')]:\n    open(name, 'a').write(text)`),
    python(`with open('a.js', 'a') as f:\n    f.write('ONE')\ntext = 'TWO'\nopen('b.js', 'a').write(text)`),
    node(`function add(f, text) {\n  fs.appendFileSync(f, text);\n}\nadd('a.js', 'ONE');\nadd('b.js', 'TWO');`),
  ])('each file has its own text: %s', (command) => {
    expect(claims(command)).toEqual({ 'a.js': ['ONE'], 'b.js': ['TWO'] });
  });

  test.each([
    python(`for p in Path('.').rglob('*.js'):\n    p.write_text(p.read_text().replace('OLD', 'NEW'))`),
    'for f in *.js; do echo NEW >> "$f"; done',
  ])('files that only the running script knew are kept as a pattern: %s', (command) => {
    expect(claims(command)).toEqual({ '*.js': ['NEW'] });
  });
});

test.each([
  python(`assert 'THEIRS' in open('a.js').read()`),
  python(`s = open('a.js').read()\nopen('notes.md', 'w').write('THEIRS\\n')`),
  python(
    `def save(name, text):\n    open(name, 'w').write(text)\nsave('a.test.js', 'THEIRS\\n')\nprint(open('a.js').read())`,
  ),
  python(
    `p = 'a.js'\ns = open(p).read()\nassert s.count('THEIRS') == 1, 'THEIRS is gone'\nopen(p, 'w').write(s + 'NEW')`,
  ),
  python(`p = 'a.js'\nline = 'THEIRS'\ns = open(p).read()\nopen(p, 'w').write(s + 'NEW')\nprint('kept', line)`),
  python(
    `p = 'a.js'\nkeep = ['THEIRS', 'x']\nrows = [r for r in open(p) if r.strip() in keep]\nopen(p, 'w').writelines(rows)`,
  ),
  python(`open('a.js', 'a').write('NEW')\nfor want in ['THEIRS', 'x y']:\n    assert want in open('a.js').read()`),
  python(`"""THEIRS"""\n# THEIRS\nopen('a.js', 'a').write('NEW')\nsubprocess.run(['git', 'commit', '-m', 'THEIRS'])`),
  python(`d = Path(tempfile.mkdtemp())\n(d / 'a.js').write_text('THEIRS\\n')`),
  python(`p = Path('a.js')\np.write_text(re.sub(r'THEIRS\\n', 'THEIRS\\nNEW\\n', p.read_text()))`),
  python(
    `p = Path('a.js')\nblock = 'THEIRS, which is a whole block\\n'\ns = p.read_text().replace(block, '')\np.write_text(s.replace('end', block + 'end'))`,
  ),
  node(
    `const s = fs.readFileSync('a.js', 'utf8');\nif (!s.includes('THEIRS')) throw new Error('THEIRS');\nfs.writeFileSync('a.js', s + 'NEW');`,
  ),
  python(
    `def load(name):\n    return open(name).read()\ndef save(name, text):\n    open(name, 'w').write(text)\nn = len(load('a.js'))\nsave('a.test.js', 'THEIRS')`,
  ),
  `awk '$0 == "THEIRS" { print "NEW" } { print }' a.js > t && mv t a.js`,
  python(
    `for e in [{'file': 'a.js', 'old': 'THEIRS', 'new': 'NEW'}]:\n    open(e['file'], 'w').write(open(e['file']).read().replace(e['old'], e['new']))`,
  ),
  `tr -d '\\r' < a.js > t.js && mv t.js a.js`,
  `awk 'NR != 3' a.js > t.js && mv t.js a.js`,
  `echo NEW >> a.js && grep -q THEIRS a.js && git commit -am THEIRS`,
  `sed -i 's/THEIRS/THEIRS\\nNEW/' a.js`,
  'echo THEIRS >> "$(mktemp)"',
])('text that is only read, looked for or quoted is not claimed: %s', (command) => {
  const ofFile = Object.entries(claims(command)).flatMap(([name, added]) => (/^a\.js$|\*/.test(name) ? added : []));
  expect(ofFile.filter((line) => /THEIRS|^any$/.test(line))).toEqual([]);
});

test('a script that spells out all of a file writes it, though it read the file first', () => {
  const [edit] = editsOf(python(`p = Path('a.js')\nold = p.read_text()\np.write_text('one\\ntwo\\n')`));
  expect(edit.content).toEqual({ form: 'write', text: 'one\ntwo\n', created: null });
});

test.each(['a + ', "'x' ", 'f(', "'a.js', ", 'for a in ', 'if x in ', '<<A\n', '"${', 'x = x + x\n', '(/', 'or '])(
  'a script of many `%s` is read in little time',
  (piece) => {
    const started = process.cpuUsage();
    for (const run of [python, node, ruby, perl])
      editsOf(run(`x = 'ab'\nopen(x, 'w').write(x)\n${piece.repeat(10_000)}`));
    expect(process.cpuUsage(started).user).toBeLessThan(5_000_000);
  },
);

test('a script that changes only white space owns nothing', () => {
  expect(editsOf(python(`p = Path('a.js')\np.write_text(p.read_text().replace('\\t', '  '))`))).toEqual([]);
  expect(editsOf(python(`p = Path('a.js')\np.write_text(re.sub(r'[ \\t]+\\n', '\\n', p.read_text()))`))).toEqual([]);
});

describe('a file that was saved while the command ran', () => {
  const hunks = [{ start: 1, lines: ['-let sum = 0;', '+var sum = 0;', ' end();', '+byHand();'] }];
  const observed = { files: [{ path: `${ROOT}/a.js`, change: 'modified', hunks }], shared: false };

  test.each([
    ["sed -i 's/let sum/var sum/' a.js", 'unknown'],
    [python(`p = Path('a.js')\np.write_text(p.read_text().replace('let', 'var'))`), 'unknown'],
    ["sed -i 's/let sum/var sum/' a.js && npm run generate", 'likely'],
  ])('is certain only as far as `%s` explains it', (command, rest) => {
    expect(editsOf(command, observed).map(({ strength, content }) => [strength, content.hunks[0].lines])).toEqual([
      [rest, [' let sum = 0;', ' end();', '+byHand();']],
      ['certain', ['-let sum = 0;', '+var sum = 0;', ' end();', ' byHand();']],
    ]);
  });
});
