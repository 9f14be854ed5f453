import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import {
  BOTH,
  bothEdit,
  CART,
  claudeSkipsSoldOut,
  NOTE,
  SKIP_SOLD_OUT,
  SOLD_OUT,
  shop,
  TAX,
} from '../support/cart.mjs';
import { expectNewLines, expectRefusal, reportRows } from '../support/pictures.mjs';
import { isLegalName, onWindows } from '../support/platform.mjs';
import { ANA, lines, World } from '../support/world.mjs';

const OWNERS = ['Ana Ruiz', 'Ana Ruiz', 'Ana Ruiz', 'claude', 'Ana Ruiz', 'Ana Ruiz', 'Ana Ruiz', 'Ana Ruiz', 'Dev'];

/** Blame, report and history all see Claude's line 4 and the user's line 9, before and after the commit. */
function expectBothEdits(repo, file = 'cart.js') {
  const rows = [`modified ${file}: claude +1, human +1`];
  expect(repo.owners(file)).toEqual(OWNERS);
  expect(reportRows(repo)).toEqual(rows);
  const commit = repo.commit();
  expect(reportRows(repo, 'HEAD~..HEAD')).toEqual(rows);
  expect(repo.json('history', '--', file).entries).toMatchObject([
    { author: ANA },
    { type: 'edit', commits: [commit] },
    { commit, added: { claude: 1, human: 1 } },
  ]);
}

describe('repositories', () => {
  test("in a shallow clone, the oldest commit's author is not blamed for Claude's line, nor Claude for others'", () => {
    const origin = shop();
    bothEdit(origin);
    origin.commit();
    const repo = origin.world.clone(origin, 'shallow', '--depth=1');
    expect(repo.verdicts('cart.js').map(({ actor }) => actor === 'claude')).toEqual(
      OWNERS.map((owner) => owner === 'claude'),
    );
    const { stdout, stderr } = repo.ask('cart.js');
    expect(stdout + stderr).toMatch(/shallow/);
    expect(repo.json('history', 'cart.js').entries).toHaveLength(2);
    expectRefusal(repo.ask('report', 'HEAD~..HEAD'), /HEAD~/);
  });

  test('a sparse checkout does not call the files it leaves out deleted', () => {
    const repo = shop({ 'docs/guide.md': lines('Read me.'), 'src/a.js': lines('one') });
    repo.git('sparse-checkout', 'set', 'src');
    bothEdit(repo);
    expectBothEdits(repo);
    expect(repo.owners('docs/guide.md')).toEqual(['Ana Ruiz']);
    expect(repo.json('.').files.map(({ lastTouched }) => lastTouched.commit)).not.toContain(null);
    expect(repo.json('history', 'docs/guide.md').entries).toMatchObject([{ status: 'added' }]);
  });

  test('a bare repository answers with --rev or a range, and asks for one otherwise', () => {
    const origin = shop();
    bothEdit(origin);
    origin.commit();
    const repo = origin.world.clone(origin, 'shop.git', '--bare');
    expectNewLines(repo, 'cart.js', BOTH, '--rev', 'main');
    expect(reportRows(repo, 'main~..main')).toEqual(['modified cart.js: claude +1, human +1']);
    expect(repo.json('history', '--rev', 'main', 'cart.js').entries).toHaveLength(3);
    expectRefusal(repo.ask('report'), /range/);
  });

  test("a submodule's files are blamed in the submodule, and its pointer adds no lines", () => {
    const library = shop({}, new World(), 'library');
    const repo = library.world.repository({ 'README.md': lines('# Shop') });
    repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.root, 'lib');
    repo.commit();
    bothEdit(repo, { file: 'lib/cart.js' });
    expectNewLines(repo, 'lib/cart.js', BOTH);
    expectBothEdits(repo.world.folder('shop/lib'));
    expect(reportRows(repo)).toEqual(['modified lib:']);
    expect(repo.json('.').files.map(({ path }) => path)).toContain('README.md');
  });

  test.each(['cart.js', 'new.js'])('a report points to a submodule in which %s is not committed', (file) => {
    const library = shop({}, new World(), 'library');
    const repo = library.world.repository({ 'README.md': lines('# Shop') });
    repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.root, 'my lib');
    repo.commit();
    expect(repo.ask('report')).toMatchObject({ stdout: expect.stringContaining('no changes.'), stderr: '' });
    repo.claude().write(`my lib/${file}`, lines('export const rate = currentRate();'));
    expect(repo.ask('report')).toMatchObject({
      stdout: expect.stringContaining('no changes outside submodules.'),
      stderr: expect.stringContaining('the submodule my lib has changes of its own'),
    });
  });

  test('a repository nested in an untracked folder is no obstacle', () => {
    const repo = shop();
    shop({}, repo.world, 'shop/vendor/other');
    bothEdit(repo);
    expect(reportRows(repo)).toContain('modified cart.js: claude +1, human +1');
    expect(repo.json('.').files.map(({ path }) => path)).toEqual(['cart.js']);
  });

  test('SHA-256 commit ids work', () => {
    const world = new World();
    world.env.GIT_DEFAULT_HASH = 'sha256';
    const repo = shop({}, world);
    bothEdit(repo);
    expectBothEdits(repo);
    expect(repo.verdicts('cart.js')[3].commit).toHaveLength(64);
  });

  test.for(['merge', 'rebase', 'cherry-pick'])(
    'in a %s stopped by a conflict, each side keeps its owner',
    (command) => {
      const repo = shop();
      repo.git('checkout', '-qb', 'topic');
      repo.claude().edit('cart.js', 'return sum;', 'return sum + taxOn(sum, region);');
      repo.commit();
      repo.git('checkout', '-q', 'main');
      repo.replace('cart.js', 'return sum;', 'return roundToFiveCents(sum);');
      repo.commit('Round', ANA);
      repo.git('checkout', '-q', 'topic');
      expect(repo.spawn('git', [command, 'main']).status).toBe(1);
      const owners = repo.owners('cart.js');
      const ownerOf = (text) =>
        owners[
          repo
            .read('cart.js')
            .split('\n')
            .findIndex((line) => line.includes(text))
        ];
      expect(ownerOf('taxOn')).toBe('claude');
      expect(ownerOf('roundTo')).toMatch(command === 'cherry-pick' ? /^(Ana Ruiz|Dev)$/ : /^Ana Ruiz$/);
      expect(reportRows(repo)).toEqual([expect.stringMatching(/^modified cart\.js/)]);
      expect(repo.text('history', 'cart.js')).toContain('Add the cart');
    },
  );

  test('a symbolic link in the repository is one line, and a dangling one is no error', () => {
    const repo = shop();
    claudeSkipsSoldOut(repo);
    fs.symlinkSync('cart.js', repo.path('link.js'));
    fs.symlinkSync('nowhere', repo.path('dangling'));
    const rows = ['modified cart.js: claude +1', 'added dangling: human +1', 'added link.js: human +1'];
    expect(reportRows(repo)).toEqual(rows);
    repo.commit();
    expect(reportRows(repo, 'HEAD')).toEqual(rows);
    expect(repo.json('.').files).toHaveLength(3);
  });

  test.skipIf(onWindows)('a change of mode adds no lines, and `add -N` counts as unstaged', () => {
    const repo = shop();
    fs.chmodSync(repo.path('cart.js'), 0o755);
    repo.claude().write('tax.js', TAX);
    repo.git('add', '-N', 'tax.js');
    expect(reportRows(repo)).toEqual(['modified cart.js:', 'added tax.js: claude +5']);
    expect(repo.owners('tax.js')).toEqual(Array(5).fill('claude'));
  });

  test('a file that has become a folder is deleted, and its files added', () => {
    const repo = shop();
    fs.rmSync(repo.path('cart.js'));
    repo.claude().write('cart.js/tax.js', TAX);
    const rows = ['deleted cart.js: human -7', 'added cart.js/tax.js: claude +5'];
    expect(reportRows(repo)).toEqual(rows);
    expect(repo.json('.').files.map(({ path }) => path)).toContain('cart.js/tax.js');
    repo.commit();
    expect(reportRows(repo, 'HEAD')).toEqual(rows);
  });

  test('GIT_DIR and GIT_WORK_TREE are honoured, as for a repository of dotfiles', () => {
    const repo = shop();
    fs.renameSync(repo.path('.git'), repo.path('../dotfiles'));
    Object.assign(repo.world.env, { GIT_DIR: repo.path('../dotfiles'), GIT_WORK_TREE: repo.root });
    bothEdit(repo);
    expectBothEdits(repo);
  });

  test('with no git identity set, it still answers', () => {
    const repo = shop();
    bothEdit(repo);
    fs.rmSync(repo.path('../.gitconfig'));
    expect(reportRows(repo)).toEqual(['modified cart.js: claude +1, human +1']);
    expect(repo.text('cart.js')).toContain('You');
  });
});

describe('names', () => {
  test.for(
    [
      'my dir/a b.js',
      `it's "quoted"\\.js`,
      'new\nline\t.js',
      '-rf.js',
      'c[a]rt*.js',
      ':(top)cart.js',
      'größe/日本😀.js',
      'main',
    ].filter(isLegalName),
  )('a file may be called %j', (file) => {
    const repo = shop({ [file]: CART });
    bothEdit(repo, { file });
    expectBothEdits(repo, file);
  });

  test.for([`my "shop's" [1]*`, '-größe 😀', 'new\nline'].filter(isLegalName))(
    'the repository itself may be called %j',
    (name) => {
      const repo = shop({}, new World(), name);
      bothEdit(repo);
      expectBothEdits(repo);
    },
  );

  test('a name that is not UTF-8 does not stop a folder or a report', () => {
    const repo = shop();
    try {
      fs.writeFileSync(Buffer.from(repo.path('caf\xe9.txt'), 'latin1'), 'one\n');
    } catch {
      // Some file systems take only UTF-8.
    }
    bothEdit(repo);
    expect(reportRows(repo)).toContain('modified cart.js: claude +1, human +1');
    repo.commit();
    expect(reportRows(repo, 'HEAD')).toContain('modified cart.js: claude +1, human +1');
    expect(repo.text('.')).toContain('cart.js');
  });
});

describe('encodings', () => {
  test('a Latin-1 file reads as text', () => {
    const repo = shop({ 'menu.txt': Buffer.from('caf\xe9\n', 'latin1') });
    repo.claude().bash("echo 'Ask the waiter about allergens.' >> menu.txt");
    expect(repo.owners('menu.txt')).toEqual(['Ana Ruiz', 'claude']);
    expect(repo.text('menu.txt')).toContain('café');
    repo.commit();
    expect(reportRows(repo, 'HEAD')).toEqual(['modified menu.txt: claude +1']);
    expect(repo.text('history', '--grep', 'café', 'menu.txt')).toContain('added by Ana Ruiz');
  });

  test('in a file that is not UTF-8, lines that differ only in letters beyond ASCII are different lines', () => {
    const saying = (word) => Buffer.from(lines(`say("${word}");`), 'latin1');
    const repo = shop({ 'menu.js': saying('\xef\xf0\xe8\xe2\xe5\xf2') });
    repo.claude().bash("echo 'askTheWaiter(aboutAllergens);' >> menu.js");
    const appended = Buffer.from(lines('askTheWaiter(aboutAllergens);'));
    repo.write('menu.js', Buffer.concat([saying('\xef\xf0\xee\xf9\xe0\xe9'), appended]));
    repo.commit();
    expect(repo.owners('menu.js')).toEqual(['Dev', 'claude']);
  });

  test("Claude's lines stay Claude's when the file is saved as Latin-1", () => {
    const repo = shop();
    const text = lines('say("Gâteau à la crème fraîche");', 'say("Bûche de Noël glacée");');
    repo.claude().write('menu.js', text);
    repo.write('menu.js', Buffer.from(text, 'latin1'));
    expect(repo.owners('menu.js')).toEqual(['claude', 'claude']);
  });

  test.for([
    ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['UTF-16 with CRLF', (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['UTF-8 with a BOM and CRLF', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
  ])('a file in %s reads like a clean one', ([, encode]) => {
    const repo = shop({ 'cart.js': encode(CART) });
    const session = repo.claude();
    const [old_string, new_string] = SKIP_SOLD_OUT;
    const file_path = repo.path('cart.js');
    session.result(
      session.call('Edit', { file_path, old_string, new_string }),
      `The file ${file_path} has been updated.`,
    );
    repo.write('cart.js', encode(CART.replace(...SKIP_SOLD_OUT) + lines(NOTE)));
    expectBothEdits(repo);
  });

  test.for([
    ['Claude Code', (source) => source, ['"source": "rate']],
    ['Jupyter', (source) => source.split(/(?<=\n)/), ['"rate = rates', '"print(round(']],
  ])("a notebook's new cell is Claude's, as %s saves it", ([, spell, starts]) => {
    const notebook = (...sources) => {
      const cells = sources.map((source) => ({ cell_type: 'code', metadata: {}, source: spell(source) }));
      return `${JSON.stringify({ cells, nbformat: 4 }, null, 1)}\n`;
    };
    const [old, added, typed] = [
      'import shop',
      'rate = rates_by_region["EU"]\nprint(round(cents * rate))',
      'shop.close()',
    ];
    const repo = shop({ 'tax.ipynb': notebook(old) });
    const session = repo.claude();
    const input = { notebook_path: repo.path('tax.ipynb'), new_source: added, edit_mode: 'insert' };
    session.result(session.call('NotebookEdit', input), 'Inserted cell');
    repo.write('tax.ipynb', notebook(old, added, typed));
    repo.commit();
    const [owners, rows] = [repo.owners('tax.ipynb'), repo.read('tax.ipynb').split('\n')];
    const ownerOf = (text) => owners[rows.findIndex((row) => row.includes(text))];
    expect([old, ...starts, typed].map(ownerOf)).toEqual(['Ana Ruiz', ...starts.map(() => 'claude'), 'Dev']);
  });

  test('a last line with no newline is a line', () => {
    const repo = shop();
    repo.claude().write('tax.js', TAX.trimEnd());
    expect(reportRows(repo)).toEqual(['added tax.js: claude +5']);
    repo.append('tax.js', `\n${NOTE}`);
    repo.commit();
    expect(repo.owners('tax.js')).toEqual([...Array(5).fill('claude'), 'Dev']);
  });

  test('lines that look like parts of a diff are only text', () => {
    const repo = shop({ 'fix.patch': lines('-- a/cart.js') });
    const patch = lines('diff --git a/x b/x', '++ b/basket.js', '@@ -1 +1 @@', '\\ No newline at end of file');
    repo.claude().write('fix.patch', patch);
    repo.commit();
    expect(reportRows(repo, 'HEAD')).toEqual(['modified fix.patch: claude +4 -1']);
  });
});

describe('settings', () => {
  test('a list of revisions to ignore is read when git is told that it is optional', () => {
    const repo = shop();
    repo.write('cart.js', CART.replaceAll(';', '; // checked'));
    repo.commit('Reformat');
    expect(repo.owners('cart.js')).toContain('Dev');
    repo.write('../formatting', repo.git('rev-parse', 'HEAD'));
    repo.git('config', 'blame.ignoreRevsFile', ':(optional)../formatting');
    expect(repo.owners('cart.js')).not.toContain('Dev');
  });

  test.for([
    'color.ui=always diff.noprefix=true diff.mnemonicPrefix=true diff.relative=true diff.renames=false diff.context=9 diff.interHunkContext=9',
    'diff.external=false diff.upper.textconv=rev diff.algorithm=patience status.showUntrackedFiles=no',
    'log.showSignature=true log.decorate=full log.date=relative log.showRoot=false log.follow=true format.pretty=oneline i18n.logOutputEncoding=UTF-16',
    'blame.showEmail=true blame.blankBoundary=true blame.date=short blame.coloring=highlightRecent blame.markIgnoredLines=true core.abbrev=4',
    'blame.ignoreRevsFile=.git-blame-ignore-revs',
    'diff.suppressBlankEmpty=true diff.srcPrefix=x/ diff.dstPrefix=y/ diff.submodule=log diff.colorMoved=zebra color.diff=always core.quotePath=true',
    'log.mailmap=false log.abbrevCommit=true log.diffMerges=off notes.displayRef=* status.relativePaths=true core.ignoreCase=true',
  ])('the answers are the same with %s', (settings) => {
    const repo = shop({ '.gitattributes': lines('*.js diff=upper') });
    bothEdit(repo);
    for (const setting of settings.split(' ')) repo.git('config', ...setting.split('='));
    expectBothEdits(repo);
  });

  test.for([
    'GIT_DIFF_OPTS=-u9',
    'GIT_EXTERNAL_DIFF=false',
    'GIT_GLOB_PATHSPECS=1',
    'GIT_LITERAL_PATHSPECS=1',
    'GIT_ICASE_PATHSPECS=1',
    'GIT_TRACE=1',
  ])('the answers are the same with the variable %s', (variable) => {
    const repo = shop();
    bothEdit(repo);
    const [name, value] = variable.split('=');
    repo.world.env[name] = value;
    expectBothEdits(repo);
  });

  test.for(['-diff', 'text eol=crlf', 'ident'])('the answers are the same with the attribute `%s`', (attribute) => {
    const repo = shop({ '.gitattributes': lines(`*.js ${attribute}`) });
    bothEdit(repo);
    expectBothEdits(repo);
  });

  test('with core.autocrlf, a CRLF working copy differs only where it was edited', () => {
    const repo = shop();
    repo.git('config', 'core.autocrlf', 'true');
    fs.rmSync(repo.path('cart.js'));
    repo.git('checkout', '.');
    claudeSkipsSoldOut(repo);
    repo.append('cart.js', `${NOTE}\r\n`);
    expectBothEdits(repo);
  });

  test("a signed commit's signature stays out of the answer", () => {
    const repo = shop();
    claudeSkipsSoldOut(repo);
    repo.commit('Skip');
    const signature = 'gpgsig -----BEGIN PGP SIGNATURE-----\n \n made-up\n -----END PGP SIGNATURE-----';
    const input = `${repo.git('cat-file', 'commit', 'HEAD').replace('\n\n', `\n${signature}\n\n`)}\n`;
    repo.git('reset', '-q', repo.spawn('git', ['hash-object', '-wt', 'commit', '--stdin'], { input }).stdout.trim());
    repo.git('config', 'log.showSignature', 'true');
    expectNewLines(repo, 'cart.js', `claude | ${SOLD_OUT}`);
    expect(repo.json('history', 'cart.js').entries.at(-1).subject).toBe('Skip');
  });

  test('a German locale and a far time zone change nothing', () => {
    const repo = shop();
    Object.assign(repo.world.env, { LANGUAGE: 'de', LC_ALL: 'de_DE.UTF-8', TZ: 'Pacific/Kiritimati' });
    bothEdit(repo);
    expectBothEdits(repo);
    repo.world.env.LC_ALL = 'C.UTF-8';
    expectRefusal(repo.world.folder('plain').run('report'), /repository/);
    expectRefusal(repo.run('-L', '50,60', 'cart.js'), /\b9\b/);
  });
});
