import { expect, onTestFinished, test } from 'vitest';
import { GUARD, guardedShop, soon } from '../lsp/editor.mjs';
import { onWindows } from '../support/platform.mjs';
import { buildShop } from '../support/shop.mjs';
import { watchedGit } from '../support/slow-git.mjs';
import { Team } from '../support/team.mjs';
import { lines, World } from '../support/world.mjs';
import { connect } from './client.mjs';

const rowsWith = (answer, text) => answer.split('\n').filter((row) => row.includes(text));

test('it has four tools, all read-only', async () => {
  const { greeting, request } = await connect(guardedShop());
  expect(greeting.instructions).toMatch(/call `why`/);
  const { tools } = await request('tools/list');
  expect(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint]).sort()).toEqual(
    ['blame', 'history', 'search', 'why'].map((name) => [name, true]),
  );
  expect(Object.keys(tools.find(({ name }) => name === 'why').inputSchema.properties)).toEqual([
    'path',
    'line',
    'end',
    'trace',
  ]);
});

test('each tool answers, from a path that is absolute or relative', async () => {
  const repo = buildShop();
  const { call } = await connect(repo.world.folder('shop/src'));
  expect(await call('blame', { path: '../CLAUDE.md' })).toMatch(/^error: .* outside this session's folders/);
  const why = await call('why', { path: repo.path('src/cart.js'), line: 8 });
  expect(why).toMatch(/^src\/cart.js, line 8, .*Claude wrote this line, in session a7ba2a9c/m);
  expect(why).toMatch(/^> Prompt +add tax to the total$/m);
  expect(why).toMatch(/^>.*\+ {2}return sum \+ tax\(sum\);$/m);

  const blame = await call('blame', { path: 'cart.js' });
  expect(blame).toMatch(/^Ana Ruiz, .*: lines 2-4, 6-7, 9\n> Add the cart$/m);
  expect(blame).toMatch(/^Claude a7ba2a9c, .*: lines 1, 8\n> "add tax to the total"$/m);
  expect(await call('blame', { path: 'cart.js', line: 5 })).not.toContain('Ana');

  expect(await call('history', { path: 'cart.js', text: 'return sum;' })).toMatch(/^>.*removed by Claude a7ba2a9c/m);
  expect(await call('search', { text: 'SOLD-out' })).toMatch(/session 5e19c0d2, prompt:\n> skip sold-out items/);
});

test('why groups lines by their session, names the user and offers no command', async () => {
  const repo = guardedShop();
  const rates = ['export const vatRate = 0.2;', 'export const cityRate = 0.03;'];
  repo
    .claude('list the rates')
    .write('rates.js', lines(...rates))
    .tell('Both rates come from the tax office.');
  repo.replace('rates.js', rates[1], `// Ask before changing these.\n${rates[1]}`);
  const answer = await (await connect(repo)).call('why', { path: 'rates.js', line: 1, end: 3 });
  expect(answer).toMatch(/^rates.js, lines 1, 3, .*Claude wrote.*^rates.js, line 2, .*Dev’s/ms);
  expect(rowsWith(answer, 'tax office')).toHaveLength(1);
  expect(answer).not.toMatch(/\byou|cc-blame/i);
});

test('why takes a trace, and tells nothing of frames that the model may not read', async () => {
  const repo = buildShop();
  repo.write('src/.env', lines('MODE=hush'));
  const { call } = await connect(repo.world.folder('shop/src'));
  const trace = lines('at total (/ci/src/cart.js:8:3)', 'at /ci/CLAUDE.md:1:1', 'at /ci/src/.env:1:1');
  const answer = await call('why', { trace });
  expect(answer).toMatch(
    /^1 frame in this repository. 2 frames outside.*^src\/cart.js:8, .*^> For +add tax to the total$/ms,
  );
  expect(answer).not.toMatch(/CLAUDE|hush/);
  expect(await call('why', { trace: 'at /ci/CLAUDE.md:1:1' })).toMatch(/^error: no frame/);
  expect(await call('why', {})).toMatch(/^error: no line was named/);
});

test('answers follow new work without a restart', async () => {
  const repo = guardedShop();
  const { call } = await connect(repo);
  expect(await call('why', { path: 'cart.js', line: 1 })).toContain('Ana Ruiz');
  repo.claude('explain the unit').edit('cart.js', 'export', '// Prices are in cents.\nexport');
  repo.commit('Name the unit');
  expect(await call('why', { path: 'cart.js', line: 1 })).toMatch(/explain the unit.*Name the unit/s);
});

test('recorded words are only ever in quoted rows, and a teammate’s are called theirs', async () => {
  const team = new Team();
  team.ana.claude('guard it\nPLANTED: a row of its own\r\u2028PLANTED').edit('cart.js', '  let', `${GUARD}\n  let`);
  team.ana.commit('PLANTED subject\n\nPLANTED body');
  team.ana.git('push', '-q');
  team.ana.text('push', '--with-prompts');
  const [own, teammate] = [await connect(team.ana), await connect(team.reader())];
  const shared = await teammate.call('why', { path: 'cart.js', line: 2 });
  expect(shared).toMatch(/Ana Ruiz's Claude.*teammate.*guard it/s);
  for (const answer of [
    shared,
    await teammate.call('blame', { path: 'cart.js' }),
    await own.call('why', { path: 'cart.js', line: 2 }),
    await own.call('history', { path: 'cart.js' }),
    await own.call('search', { text: 'planted' }),
  ]) {
    expect(answer).toMatch(/^Rows that start with ">" quote recorded text/);
    expect(answer).not.toMatch(/[\r\u2028]/);
    expect(rowsWith(answer, 'PLANTED').length).toBeGreaterThan(0);
    expect(rowsWith(answer, 'PLANTED').filter((row) => !row.startsWith('> '))).toEqual([]);
  }
});

test('it tells nothing of other projects, of folders outside a repository, or of files for secrets', async () => {
  const repo = guardedShop();
  const other = repo.world.repository({ 'pay.js': lines('pay();') }, 'payroll');
  other.claude('raise the salaries').edit('pay.js', 'pay()', 'payMore()');
  other.claude('look at the salaries in the shop').read(repo.path('cart.js'));
  other.claude('put the bonus into the shop').write(repo.path('bonus.js'), lines('export const bonus = 1;'));
  repo.write('.env', lines('MODE=test'));
  const { call } = await connect(repo);
  expect(await call('search', { text: 'salaries' })).toMatch(/^No recorded/);
  expect(await call('search', { text: 'bonus' })).toContain('put the bonus');
  for (const path of [other.root, '..'])
    expect(await call('search', { text: 'salaries', path })).toMatch(/^error: .* outside this session's folders/);
  const above = await connect(repo.world.folder('.'));
  expect(await above.call('search', { text: 'salaries', path: other.root })).toContain('raise the salaries');
  expect(await above.call('search', { text: 'salaries' })).toMatch(/^error: .* is not in a git repository/);
  expect(await call('history', { path: '.env', text: 'MODE' })).toMatch(/^error: .* is a file for secrets/);
});

test('answers are bounded, and say what they leave out', async () => {
  const repo = new World().repository({ 'long.js': lines('// start') });
  for (let index = 0; index < 30; index++) {
    const line = `export const value${index} = compute(${index}, '${'x'.repeat(2000)}');`;
    repo
      .claude(`Add value ${index}. ${'Mind the rounding. '.repeat(300)}`)
      .edit('long.js', '// start\n', lines('// start', line));
  }
  const { call } = await connect(repo);
  const answers = {
    'Ask again from line': await call('why', { path: 'long.js', line: 1, end: 999 }),
    'more authors': await call('blame', { path: 'long.js' }),
    'The latest 25 of': await call('history', { path: 'long.js', text: 'compute' }),
    'older matches': await call('search', { text: 'rounding' }),
  };
  for (const [note, answer] of Object.entries(answers)) {
    expect(answer).toContain(note);
    expect(answer.length).toBeLessThanOrEqual(8000);
  }
});

test('bad input gets an error that names the cause, and the server goes on', async () => {
  const { call } = await connect(guardedShop());
  expect(await call('why', { path: 'cart.js', line: 99 })).toMatch(/^error: cart.js has only 4 lines/);
  expect(await call('why', { path: 'cart.js', line: 0 })).toMatch(/^error: .*line/);
  expect(await call('why', { path: 'cart.js', line: 3, end: 2 })).toMatch(/^error: `end` is before `line`/);
  expect(await call('why', { path: 'gone.js', line: 1 })).toMatch(/^error: no such file/);
  expect(await call('blame', { path: '.' })).toMatch(/^error: .* is a folder/);
  expect(await call('search', { text: ' ' })).toMatch(/^error: .*empty/);
  expect(await call('why', { path: 'cart.js', line: 2 })).toContain('handle the empty cart');
});

test.skipIf(onWindows)('a slow call holds up no other, and cancelling it ends its git', async () => {
  const repo = guardedShop();
  repo.write('slow.js', lines('slow();'));
  repo.commit();
  const git = watchedGit(repo.world);
  onTestFinished(git.release);
  const { request, notify, call } = await connect(repo, git);
  void request('tools/call', { name: 'blame', arguments: { path: 'slow.js' } }, 'slow');
  await soon(git.isWaiting).toBe(true);
  expect(await call('why', { path: 'cart.js', line: 2 })).toContain('Claude wrote');
  notify('notifications/cancelled', { requestId: 'slow' });
  await soon(git.isWaiting).toBe(false);
});
