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
  TRANSCRIPTS,
} from '../support/cart.mjs';
import { expectNewLines, reportRows } from '../support/pictures.mjs';
import { lines, World } from '../support/world.mjs';

describe.each(TRANSCRIPTS)('%s', (_, options) => {
  test('owners follow a file that is renamed before the commit', () => {
    const repo = shop();
    bothEdit(repo, options);
    repo.git('mv', 'cart.js', 'basket.js');
    repo.git('add', '-A');
    expectNewLines(repo, 'basket.js', BOTH);
    expect(reportRows(repo)).toEqual(['renamed basket.js: claude +1, human +1']);
    repo.commit();
    expectNewLines(repo, 'basket.js', BOTH);
  });

  test('owners follow a file that is renamed after the commit, and the rename adds no lines', () => {
    const repo = shop();
    bothEdit(repo, options);
    repo.commit();
    repo.git('mv', 'cart.js', 'basket.js');
    expect(reportRows(repo)).toEqual(['renamed basket.js:']);
    repo.commit();
    expectNewLines(repo, 'basket.js', BOTH);
  });

  test("a new file that is renamed before its first commit stays Claude's", () => {
    const repo = shop();
    repo.claude('add tax', options).write('tax.js', TAX);
    fs.renameSync(repo.path('tax.js'), repo.path('levy.js'));
    repo.commit();
    expect(repo.owners('levy.js')).toEqual(Array(5).fill('claude'));
  });

  test('a rename that git misses, because the file changed much, loses nothing', () => {
    const repo = shop({ 'stub.js': lines('// To do.') });
    repo.claude('add tax', options).edit('stub.js', '// To do.\n', TAX);
    repo.git('mv', 'stub.js', 'tax.js');
    repo.commit();
    expect(repo.owners('tax.js')).toEqual(Array(5).fill('claude'));
  });

  test.for(['../elsewhere', '.claude/worktrees/feat'])('work in the worktree %s outlives it', (place) => {
    const repo = shop();
    repo.git('worktree', 'add', '-qb', 'feat', place);
    const worktree = repo.world.folder(repo.path(place));
    bothEdit(worktree, options);
    worktree.commit();
    repo.git('merge', '-q', 'feat');
    repo.git('worktree', 'remove', place);
    repo.git('branch', '-qd', 'feat');
    expectNewLines(repo, 'cart.js', BOTH);
  });

  test('verdicts survive a move of the whole folder', () => {
    const repo = shop();
    bothEdit(repo, options);
    repo.commit();
    const moved = repo.world.folder('store-front');
    fs.renameSync(repo.root, moved.root);
    expectNewLines(moved, 'cart.js', BOTH);
  });

  test('a transcript with Windows paths explains this checkout', () => {
    const repo = shop({ 'src/cart.js': CART });
    bothEdit(repo, { ...options, file: 'src/cart.js', recordedRoot: 'C:\\Users\\A B\\shop' });
    repo.commit();
    expectNewLines(repo, 'src/cart.js', BOTH);
  });

  test.for(['on disk', 'gone'])('the same boilerplate in another repository, %s, claims nothing', (state) => {
    const repo = shop();
    const other = repo.world.repository({ 'README.md': lines('# Blog') }, 'blog');
    const ignored = lines('node_modules/', 'dist/', '.DS_Store');
    const main = (call) =>
      lines("import express from 'express';", '', 'const app = express();', call, 'app.listen(3000);');
    other
      .claude('set up', options)
      .write('.gitignore', ignored)
      .write('index.js', main("app.use('/posts', renderArticles);"));
    other.commit();
    if (state === 'gone') fs.rmSync(other.root, { recursive: true });
    repo.write('.gitignore', ignored);
    repo.write('index.js', main("app.get('/cart', showBasket);"));
    repo.commit();
    expect(reportRows(repo, 'HEAD~..HEAD')).toEqual(['added .gitignore: human +3', 'added index.js: human +5']);
  });
});

describe('a former name counts where the rules for moved text do not reach', () => {
  test('for a file of one line', () => {
    const repo = shop();
    repo.claude().write('tax.js', lines('export const taxRateFor = (country) => standardRates[country];'));
    fs.renameSync(repo.path('tax.js'), repo.path('levy.js'));
    repo.commit();
    expect(repo.owners('levy.js')).toEqual(['claude']);
  });

  test('for committed text, when git misses the rename', () => {
    const repo = shop();
    repo.claude().write('tax.js', TAX);
    repo.commit();
    repo.git('mv', 'tax.js', 'levy.js');
    const typed = Array.from({ length: 12 }, (_, index) => `export const shelf${index} = stock[${index}];`);
    repo.append('levy.js', lines(...typed));
    repo.commit();
    expect(repo.owners('levy.js')).toEqual([...Array(5).fill('claude'), ...Array(12).fill('Dev')]);
  });
});

test("an unrelated repository's identical file claims nothing", () => {
  const repo = shop();
  const other = repo.world.repository({ 'README.md': lines('# Blog') }, 'blog');
  other.claude().write('tax.js', TAX);
  other.commit();
  repo.write('tax.js', TAX);
  repo.commit();
  expect(repo.owners('tax.js')).toEqual(Array(5).fill('Dev'));
});

test('a session busy in one repository gets nothing typed meanwhile in another', () => {
  const repo = shop();
  const session = repo.world.repository({ 'cart.js': CART }, 'blog').claude().read('cart.js');
  repo.append('cart.js', lines(NOTE));
  session.edit('cart.js', ...SKIP_SOLD_OUT).bash("sed -i.bak 's/sum/amount/' cart.js");
  repo.commit();
  expectNewLines(repo, 'cart.js', `Dev | ${NOTE}`);
});

test('repositories that share a transcript folder do not share edits', () => {
  const world = new World();
  const repos = ['a_b', 'a-b', 'a/b'].map((name) => shop({}, world, name));
  claudeSkipsSoldOut(repos[0]);
  for (const repo of repos.slice(1)) repo.replace('cart.js', ...SKIP_SOLD_OUT);
  expect(repos.map((repo) => repo.owners('cart.js')[3])).toEqual(['claude', 'Dev', 'Dev']);
});

test("an edit in one worktree does not claim what is typed in another's working tree", () => {
  const repo = shop();
  repo.git('worktree', 'add', '-qb', 'feat', '../feat');
  const worktree = repo.world.folder('feat');
  worktree.claude().bash("sed -i.bak 's/sum/amount/' cart.js");
  repo.append('cart.js', lines(NOTE));
  expectNewLines(repo, 'cart.js', `Dev | ${NOTE}`);
});

test('a file of the same name in another folder of the repository claims nothing', () => {
  const repo = shop({ 'legacy/cart.js': CART });
  claudeSkipsSoldOut(repo);
  repo.replace('legacy/cart.js', ...SKIP_SOLD_OUT);
  repo.commit();
  expectNewLines(repo, 'legacy/cart.js', `Dev | ${SOLD_OUT}`);
  expectNewLines(repo, 'cart.js', `claude | ${SOLD_OUT}`);
});

test.for(['another repository', 'a plain folder'])('a session started in %s is credited where it edits', (start) => {
  const repo = shop();
  const origin = start === 'a plain folder' ? repo.world.folder('notes') : shop({}, repo.world, 'blog');
  bothEdit(origin, { file: repo.path('cart.js') });
  repo.commit();
  expectNewLines(repo, 'cart.js', BOTH);
});

test('paths through a symbolic link name the same file, recorded or asked about', () => {
  const repo = shop();
  const link = `${repo.world.home}/link`;
  fs.symlinkSync(repo.root, link);
  bothEdit(repo, { recordedRoot: link });
  expectNewLines(repo, 'cart.js', BOTH);
  expectNewLines(repo, `${link}/cart.js`, BOTH);
});

test("a project from the same template, gone from disk, does not claim the template's files here", () => {
  const repo = shop();
  const other = repo.world.repository({ 'README.md': lines('# Blog') }, 'blog');
  const files = {
    'src/main.jsx': lines(
      "import { createRoot } from 'react-dom/client';",
      "import App from './App.jsx';",
      '',
      "createRoot(document.getElementById('root')).render(<App />);",
    ),
    'src/App.jsx': lines('export default function App() {', '  return <Articles feed={latestPosts} />;', '}'),
  };
  const session = other.claude('set up a blog');
  for (const [file, text] of Object.entries(files)) session.write(file, text);
  fs.rmSync(other.root, { recursive: true });
  for (const [file, text] of Object.entries(files))
    repo.write(file, text.replace('Articles feed={latestPosts}', 'Basket total={sum}'));
  repo.commit();
  expect(reportRows(repo, 'HEAD')).toEqual(['added src/App.jsx: human +3', 'added src/main.jsx: human +4']);
});

describe.for(['still there', 'gone'])(
  'a history that was rewritten to another depth, with the original %s',
  (state) => {
    const rewritten = (original, ...filter) => {
      const copy = original.world.clone(original, 'rewritten');
      copy.git('remote', 'remove', 'origin');
      copy.spawn('git', ['filter-branch', ...filter, 'HEAD'], { env: { FILTER_BRANCH_SQUELCH_WARNING: '1' } });
      if (state === 'gone') fs.rmSync(original.root, { recursive: true });
      return copy;
    };
    const expectClaude = (repo, folder) => {
      expect(repo.owners(`${folder}tax.js`)).toEqual(Array(5).fill('claude'));
      expect(repo.owners(`${folder}cart.js`).slice(2, 5)).toEqual(['Ana Ruiz', 'claude', 'Ana Ruiz']);
    };

    test.for(['packages/shop', 'apps/store'])('keeps its edits under %s', (folder) => {
      const repo = shop();
      claudeSkipsSoldOut(repo).write('tax.js', TAX);
      repo.commit();
      expectClaude(rewritten(repo, '--tree-filter', `mkdir -p ${folder} && mv *.js ${folder}`), `${folder}/`);
    });

    test('keeps them when a folder becomes a repository', () => {
      const repo = shop({ 'lib/cart.js': CART });
      claudeSkipsSoldOut(repo, { file: 'lib/cart.js' }).write('lib/tax.js', TAX);
      repo.commit();
      expectClaude(rewritten(repo, '--subdirectory-filter', 'lib'), '');
    });

    test('is not a file that was copied from another project into a folder', () => {
      const repo = shop();
      const other = repo.world.repository({ 'post.md': '# Post' }, 'blog');
      other.claude().write('tax.js', TAX);
      other.commit();
      repo.write('lib/tax.js', TAX);
      repo.commit();
      if (state === 'gone') fs.rmSync(other.root, { recursive: true });
      expect(repo.owners('lib/tax.js')).toEqual(Array(5).fill('Dev'));
    });
  },
);

test.for(['alone', 'beside another'])('a file that a failing command renamed in a removed worktree, %s', (company) => {
  const repo = shop();
  const topic = repo.world.folder('topic');
  repo.git('worktree', 'add', '-q', topic.root, '-b', 'topic');
  const session = (company === 'alone' ? topic.claude() : claudeSkipsSoldOut(topic)).write('tax.test.js', TAX);
  const call = session.call('Bash', { command: 'mv tax.test.js tax.spec.js\nnpm test' });
  fs.renameSync(topic.path('tax.test.js'), topic.path('tax.spec.js'));
  session.failure(call, 'Exit code 1');
  topic.commit();
  repo.git('merge', '-q', 'topic');
  repo.git('worktree', 'remove', topic.root);
  expect(repo.owners('tax.spec.js')).toEqual(Array(5).fill('claude'));
});

test('a copy in a command that failed claims nothing that a person typed there', () => {
  const repo = shop();
  const session = repo.claude();
  session.failure(session.call('Bash', { command: 'cp missing.js tax.js' }), 'Exit code 1');
  repo.write('tax.js', TAX);
  repo.commit();
  expect(repo.owners('tax.js')).toEqual(Array(5).fill('Dev'));
});
