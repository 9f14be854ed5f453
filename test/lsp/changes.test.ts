import fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { CancellationTokenSource, LSPErrorCodes } from 'vscode-languageserver/node';
import { onWindows } from '../support/platform.mjs';
import { watchedGit } from '../support/slow-git.mjs';
import { HOUR, lines, World } from '../support/world.mjs';
import { CART, editorIn, GUARD, guardedShop, soon } from './editor.mjs';

const ANA = 'Ana Ruiz';
const GUARDED = [ANA, 'Claude', ANA, ANA];

test.skipIf(onWindows)(
  'verdicts follow their lines through typing, typed lines are the user’s, and no process starts',
  async () => {
    const repo = guardedShop();
    const git = watchedGit(repo.world);
    const editor = await editorIn(repo, git);
    await editor.open('cart.js');
    // Once a commit has been noticed, the watch has made its own calls.
    await editor.owners('cart.js');
    repo.commit('Guard');
    await soon(() => editor.hover('cart.js', 1)).toContain('Guard (Dev');
    // A commit changes several of git's files, and the watch may hear of the last a little later.
    let calls;
    do {
      calls = git.calls();
      await setTimeout(2000);
    } while (git.calls().length > calls.length);

    await editor.change('cart.js', lines('// one', '// two'), 0);
    expect(await editor.owners('cart.js')).toEqual(['You', 'You', ...GUARDED]);
    expect(await editor.hover('cart.js', 3)).toContain('handle the empty cart');
    expect(await editor.hover('cart.js', 0)).toContain('not saved yet');
    await editor.change('cart.js', lines(`${GUARD} // mine`), 3, 4);
    expect(await editor.owners('cart.js')).toEqual(['You', 'You', ANA, 'You', ANA, ANA]);
    await editor.change('cart.js', repo.read('cart.js'));
    expect((await editor.hints('cart.js')).map(({ position }) => position.line)).toEqual([0, 1, 2]);
    expect(git.calls()).toEqual(calls);
  },
);

test('what Claude saves is never taken for typing, whether or not the editor reloads', async () => {
  const repo = guardedShop();
  const editor = await editorIn(repo);
  await editor.open('cart.js');
  await editor.owners('cart.js');
  repo.claude('round it').edit('cart.js', 'return sumOfPrices(items)', 'throw new Error("there is no price list")');
  expect(await editor.owners('cart.js')).toEqual(GUARDED);
  repo.claude('note it').edit('cart.js', 'export', '// Prices are in cents.\nexport');
  await editor.change('cart.js', repo.read('cart.js'));
  expect(await editor.owners('cart.js')).toEqual(['Claude', ANA, 'Claude', 'Claude', ANA]);
});

test.each([
  ['that are not committed', '', '\n'],
  ['that are committed, in a file with CRLF and a byte order mark', '\uFEFF', '\r\n'],
])('moving lines %s gives the verdicts that saving would', async (_, mark, ending) => {
  // A buffer is judged as if it were saved now, so the world's clock must not be weeks behind.
  const repo = guardedShop(undefined, new World({ start: Date.now() - HOUR }));
  const asSaved = (text) => mark + text.replaceAll('\n', ending);
  const texts = repo.read('cart.js').split(/(?<=\n)/);
  if (mark) {
    repo.write('cart.js', asSaved(texts.join('')));
    repo.commit('Convert', { name: ANA, email: 'ana@example.com' });
  }
  const editor = await editorIn(repo);
  await editor.open('cart.js', texts.join(''));
  const before = await editor.owners('cart.js');
  const ownersIn = async (order) => {
    await editor.change('cart.js', order.map((index) => texts[index]).join(''));
    return editor.owners('cart.js');
  };
  const [down, further] = [await ownersIn([0, 2, 1, 3]), await ownersIn([0, 2, 3, 1])];
  expect(await ownersIn([0, 1, 2, 3])).toEqual(before);
  expect([down[0], down[1], further[1], further[2]]).toEqual([ANA, ANA, ANA, ANA]);
  await ownersIn([0, 2, 1, 3]);
  await editor.save('cart.js', asSaved([0, 2, 1, 3].map((index) => texts[index]).join('')));
  expect(await editor.owners('cart.js')).toEqual(down);
});

test('a repository that is made around a file is noticed, whether the file is open or closed', async () => {
  const folder = new World().folder('plain');
  const editor = await editorIn(folder);
  for (const file of ['open.js', 'closed.js']) {
    folder.write(file, CART);
    await editor.open(file);
    expect(await editor.hover(file, 0)).toContain('not in git');
  }
  await editor.close('closed.js');
  folder.git('init', '-q');
  folder.commit('Begin', { name: ANA, email: 'ana@example.com' });
  await editor.open('closed.js');
  expect(await editor.owners('closed.js')).toEqual([ANA, ANA, ANA]);
  await editor.close('closed.js');
  await soon(() => editor.owners('open.js')).toEqual([ANA, ANA, ANA]);
  folder.git('commit', '-q', '--amend', '-m', 'Reworded');
  await soon(() => editor.hover('open.js', 0)).toContain('Reworded');
});

test('files read as they are really saved: CRLF, a byte order mark, a lone CR, Windows-1252', async () => {
  const repo = new World().repository();
  const files = {
    'crlf.txt': ['\uFEFFone\r\ntwo\r\n', 'one\ntwo\n'],
    'cr.txt': ['one\rtwo', 'one\rtwo'],
    'legacy.txt': [Buffer.from('\x93one\x94\ntwo\n', 'latin1'), '“one”\ntwo\n'],
    'a b#é%.txt': ['one\ntwo\n', 'one\r\ntwo\r\n'],
  };
  for (const [name, [saved]] of Object.entries(files)) repo.write(name, saved);
  repo.commit('Add', { name: ANA, email: 'ana@example.com' });
  const editor = await editorIn(repo);
  for (const [name, [, shown]] of Object.entries(files)) {
    await editor.open(name, shown);
    expect(await editor.owners(name), name).toEqual([ANA, ANA]);
  }
});

test('answers follow commits, checkouts and evidence that comes late, and the editor is told', async () => {
  const repo = guardedShop();
  const [projects, aside] = [`${repo.world.claudeFolder}/projects`, `${repo.world.home}/aside`];
  fs.renameSync(projects, aside);
  fs.rmSync(repo.world.claudeFolder, { recursive: true });
  const editor = await editorIn(repo);
  await editor.open('cart.js');
  expect(await editor.owners('cart.js')).toEqual([ANA, 'You', ANA, ANA]);

  fs.cpSync(aside, projects, { recursive: true });
  await soon(() => editor.heard).toContain('workspace/inlayHint/refresh');
  await soon(() => editor.owners('cart.js')).toEqual(GUARDED);
  repo.git('checkout', '-q', '-b', 'topic/guard');
  repo.commit('Guard the total');
  await soon(() => editor.hover('cart.js', 1)).toContain('Guard the total');
  repo.git('commit', '-q', '--amend', '-m', 'Reworded');
  await soon(() => editor.hover('cart.js', 1)).toContain('Reworded');
  repo.git('checkout', '-q', 'main');
  await editor.change('cart.js', CART);
  expect(await editor.owners('cart.js')).toEqual([ANA, ANA, ANA]);

  repo.git('checkout', '-q', 'topic/guard');
  await editor.change('cart.js', repo.read('cart.js'));
  expect(await editor.owners('cart.js')).toEqual(GUARDED);
  fs.rmSync(projects, { recursive: true });
  repo.text('forget', '--yes', '--repo');
  await soon(() => editor.owners('cart.js')).toEqual([ANA, 'You', ANA, ANA]);
});

test.skipIf(onWindows)(
  'a slow file holds up no other reply, its request can be cancelled, and closing it ends its git',
  async () => {
    const repo = guardedShop();
    repo.write('slow.js', CART);
    repo.commit();
    const git = watchedGit(repo.world);
    onTestFinished(git.release);
    const editor = await editorIn(repo, git);
    await editor.open('slow.js');
    const cancelling = new CancellationTokenSource();
    const slow = editor.ask('textDocument/hover', 'slow.js', 0, cancelling.token);
    await soon(git.isWaiting).toBe(true);
    await editor.open('cart.js');
    expect(await editor.owners('cart.js')).toEqual(GUARDED);

    cancelling.cancel();
    await expect(slow).rejects.toMatchObject({ code: LSPErrorCodes.RequestCancelled });
    await editor.close('slow.js');
    await soon(git.isWaiting).toBe(false);
    git.release();
    await editor.open('slow.js');
    expect(await editor.owners('slow.js')).toEqual(['You', 'You', 'You']);
  },
);

test.skipIf(onWindows)(
  'a file that is opened again is answered at once, unless something has changed meanwhile',
  async () => {
    const repo = guardedShop();
    const git = watchedGit(repo.world);
    const editor = await editorIn(repo, git);
    const reopen = () => editor.close('cart.js').then(() => editor.open('cart.js'));
    const blames = () => git.calls().filter((call) => /(?:^| )blame /.test(call)).length;
    await editor.open('cart.js');
    await editor.change('cart.js', lines('// not saved'), 0);
    await editor.owners('cart.js');
    const before = blames();
    expect(before).toBeGreaterThan(0);
    await reopen();
    expect(await editor.owners('cart.js')).toEqual(GUARDED);
    expect(blames()).toBe(before);

    await editor.close('cart.js');
    repo.claude('note it').edit('cart.js', 'export', '// Prices are in cents.\nexport');
    await editor.open('cart.js');
    expect(await editor.owners('cart.js')).toEqual(['Claude', ...GUARDED]);
    await editor.close('cart.js');
    repo.commit('Guard the total');
    await editor.open('cart.js');
    await soon(() => editor.hover('cart.js', 2)).toContain('Guard the total');
  },
);
