import { describe, expect, test } from 'vitest';
import { findCallEffects } from '../../../src/sources/agents/common/call-effects.ts';
import { findBlindSpots } from '../../../src/sources/shell/blind-spots.ts';
import { findShellEdits } from '../../../src/sources/shell/edits.ts';
import { readBashEditDiff } from '../../../src/sources/shell/observed.ts';

const ROOT = '/home/dev/shop';
const run = (command, call = {}) => findShellEdits(command, ROOT, { succeeded: true, ...call });
const brief = ({ path, content }) => `${content.reach ?? content.form} ${path.replace(`${ROOT}/`, '')}`;

describe('from the text alone', () => {
  test.each([
    ["cat > a.js <<'EOF'\nconst $a = `\\n`;\nEOF", 'const $a = `\\n`;\n'],
    ['N=7; cat <<EOF > a.js\nlet n = $N; \\$kept\nEOF', 'let n = 7; $kept\n'],
    ['cat > a.js <<-EOF\n\tone\n\tEOF', 'one\n'],
    ['echo one  "two  three" > a.js', 'one two  three\n'],
    ["echo -e 'one\\ntwo' >a.js", 'one\ntwo\n'],
    ["printf '%s\\n' one two > a.js", 'one\ntwo\n'],
    ['{ echo one; echo two; } > a.js', 'one\ntwo\n'],
    ['echo one | tee a.js > /dev/null', 'one\n'],
    ['bash -c "echo one > a.js"', 'one\n'],
  ])('spelled-out text is a write: %s', (command, text) => {
    const content = { form: 'write', text, created: null };
    expect(run(command)).toEqual([{ path: `${ROOT}/a.js`, content, strength: 'certain' }]);
  });

  test.each([
    ['echo more >> a', ['more\n'], 'texts'],
    ["sed -i '1i // header' a", ['// header'], 'texts'],
    ["sed -i '' '/x\\/y/a\\\n\t\"added\"\n' a", ['\t"added"'], 'pieces'],
    ["sed -i '3,5d;/gone/d' a", [], 'texts'],
    ["sed -i.bak -e 's|a|b/c|g' -e 's/\\(x\\)/pre\\1post/' a", ['b/c', 'pre', 'post'], 'marked'],
    ["sed -Ei 's/x+$//' a", [], 'marked'],
    ["sed -i 'y/ab/cd/' a", [], 'any'],
    ["perl -0pi -e 's{old(\\d)}{new$1()}g' a", ['new', '()'], 'marked'],
    ['cat > a <<EOF\nbuilt $(date) here\nEOF', ['built ', ' here\n'], 'any'],
    ["git apply <<'EOF'\n--- a/a\n+++ b/a\n@@ -1 +1,3 @@\n kept\n+one\n+two\nEOF", ['one\ntwo\n'], 'texts'],
    ['node gen.js > a', [], 'any'],
    ['npx prettier --write a.js', [], 'layout'],
    ["python3 -c \"open('a', 'a').write('one\\n')\"", ['one\n'], 'pieces'],
    ["node -e \"require('fs').writeFileSync('a', JSON.stringify({ k: 'value' }))\"", ['value'], 'any'],
  ])('a command reaches no further than its text: %s', (command, texts, reach) => {
    expect(run(command).map(({ content }) => content)).toEqual([{ form: 'command', texts, reach }]);
  });

  test('a script that swaps literal text is a replacement in each file', () => {
    const script = `python3 - <<'PY'
from pathlib import Path
p = Path('a.py')
old = '''x = 1'''
p.write_text(p.read_text().replace(old, "x = 2", 1))
p = 'b.py'
s = open(p).read().replace('y', 'z')
open(p, 'w').write(s)
PY`;
    expect(run(script).map(({ path, content }) => [path, content.replacements])).toEqual([
      [`${ROOT}/a.py`, [{ oldText: 'x = 1', newText: 'x = 2', all: false }]],
      [`${ROOT}/b.py`, [{ oldText: 'y', newText: 'z', all: true }]],
    ]);
  });

  test('text that a script only looks for is not its own', () => {
    const script = `python3 <<'PY'
def swap(path, old, new):
    open(path, 'w').write(re.sub(old, new, open(path).read()))
swap('a.py', 'typed by hand', 'typed by hand\\nadded by script')
PY`;
    expect(run(script)[0].content).toEqual({ form: 'command', texts: ['\nadded by script'], reach: 'pieces' });
  });

  test.each([
    ['cd src && rm a ../b', ['delete src/a', 'delete b']],
    ['(cd src; rm a); rm b', ['delete src/a', 'delete b']],
    ['D=lib; for f in a b; do rm "$D/$f.js"; done', ['delete lib/a.js', 'delete lib/b.js']],
    ['git -C src rm {a,b}.js', ['delete src/a.js', 'delete src/b.js']],
    ['rm ~/notes', ['delete /home/dev/notes']],
    ['git mv a.js b.js', ['copy b.js', 'delete a.js']],
    ['cp a.js lib', ['copy lib', 'copy lib/a.js']],
    ['cp a.js b.js lib/', ['copy lib/a.js', 'copy lib/b.js']],
    ['git checkout HEAD -- a && git restore b', ['restore a', 'restore b']],
    ['git reset --hard', [`restore ${ROOT}`]],
    ['cp a.js /tmp/keep.js; make; cp /tmp/keep.js a.js', ['copy /tmp/keep.js']],
  ])('files are followed through %s', (command, edits) => {
    expect(run(command).map(brief)).toEqual(edits);
  });

  test.each([
    'echo "a > b" 2>&1 >/dev/null',
    'rm $UNSET *.js "$(pick)"',
    'cd "$(mktemp -d)" && rm a',
    'git show main:a.js > a.js',
    'git restore --staged a',
    'prettier --check a.js > /dev/null',
    'make || rm a',
    "sed -Ei 's/[[:space:]]+$//; s/\\t/  /g' a",
    "perl -pi -e 's/\\r?\\n/\\r\\n/' a",
    'if [ -f a ]; then rm a; fi',
    'git commit -m "$(cat <<\'EOF\'\nrm a > b\nEOF\n)"',
    'rm a; echo "never closed',
  ])('nothing is claimed for %s', (command) => {
    expect(run(command)).toEqual([]);
  });

  test('a failed command keeps only what content can bear out', () => {
    const edits = run('echo one > a; echo two >> b; rm c; sed -i s/x/y/ d; false', { succeeded: false });
    expect(edits.map(brief)).toEqual(['write a', 'texts b', 'marked d']);
  });
});

describe('with changes observed', () => {
  const changed = (name, line = 'const total = price * quantity;') => ({
    path: `${ROOT}/${name}`,
    change: 'modified',
    hunks: [{ start: 1, lines: [`+${line}`] }],
  });
  const seen = (command, files, more = {}) =>
    run(command, { observed: { files, shared: false, ...more } }).map((edit) => `${brief(edit)} ${edit.strength}`);

  test.each([
    ['sed -i s/a/b/ a.js', 'likely'],
    ["sed -i '1i const total = price * quantity;' *.js", 'certain'],
    ['echo other >> a.js', 'unknown'],
    ["./insert 'const total = price * quantity;'", 'certain'],
    ['npm run generate', 'likely'],
    ['prettier --write .', 'likely'],
    ['grep -l x . | xargs sed -i s/a/b/', 'likely'],
    ['npx vitest run -u', 'likely'],
    ['jj describe -m wip && jj new && make', 'likely'],
    ['npm test 2>&1 | tail -5', 'unknown'],
    ['sleep 5; sed -i s/a/b/ $PWD/other.js; git commit -am x', 'unknown'],
  ])('a change during `%s` is %s', (command, strength) => {
    expect(seen(command, [changed('a.js')]).at(-1)).toBe(`patch a.js ${strength}`);
  });

  test.each([
    'git merge x',
    'git checkout x && echo done',
    'git stash; npm test; git stash pop',
    'git pull && make',
    'git apply theirs.patch',
    'jj edit count',
    'jj new main && jj status',
    'jj rebase -d main',
    'jj -R . undo',
    'jj file show -r main a.js > a.js',
  ])('`%s` authors nothing', (command) => expect(seen(command, [changed('a.js')])).toEqual([]));

  test('beside a git command that brings in text, only what the command spells out counts', () => {
    const files = [changed('a.js'), changed('b.js')];
    expect(seen('git merge x && echo one >> a.js', files)).toEqual(['texts a.js certain']);
    expect(seen('git checkout -- a.js && make', files)).toEqual(['restore a.js certain', 'patch b.js likely']);
    expect(seen('git checkout -b new && make', files)).toEqual(['patch a.js likely', 'patch b.js likely']);
    expect(
      findBlindSpots(findCallEffects('Bash', { command: 'git pull && make' }, ROOT), { files }).map(({ path }) => path),
    ).toEqual(files.map((f) => f.path));
    expect(findBlindSpots(findCallEffects('Bash', { command: 'git pull && npm test' }, ROOT), { files })).toEqual([]);
  });

  test('overlapping calls claim only what they spell out', () => {
    const files = [changed('a.js'), changed('b.js')];
    expect(seen('make; sed -i s/x/y/ a.js', files, { shared: true })).toEqual(['marked a.js certain']);
  });

  test('the text covers what the comparison cannot see, and not what it saw unchanged', () => {
    const complete = [{ root: ROOT, except: [`${ROOT}/dist`] }];
    const edits = seen('sed -i s/a/b/ same.js dist/out.js ../notes', [], { complete });
    expect(edits).toEqual(['marked dist/out.js certain', 'marked /home/dev/notes certain']);
  });

  test('a move in Claude Code’s own diff is a copy, and a file without hunks is touched', () => {
    const observed = readBashEditDiff({
      files: [
        { filePath: `${ROOT}/a`, deleted: true, hunks: [{ newStart: 0, lines: ['-one\r'] }] },
        { filePath: `${ROOT}/b`, created: true, hunks: [{ newStart: 1, lines: ['+one\r'] }] },
      ],
      changedFiles: [`${ROOT}/a`, `${ROOT}/b`, `${ROOT}/big`],
    });
    expect(run('./tidy', { observed }).map(brief)).toEqual(['delete a', 'copy b', 'touch big']);
    expect(run('mv a b', { observed }).map(brief)).toEqual(['copy b', 'copy b/a', 'delete a', 'touch big']);
    expect(readBashEditDiff({ files: [], skipped: true })).toBeUndefined();
  });
});
