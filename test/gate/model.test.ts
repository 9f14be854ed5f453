// What the MCP server tells a model when a session, or the client, has more than one project.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { CART, GUARD } from '../lsp/editor.mjs';
import { connect } from '../mcp/client.mjs';
import { onWindows } from '../support/platform.mjs';
import { lines, World } from '../support/world.mjs';

function twoProjects() {
  const world = new World();
  const shop = world.repository({ 'cart.js': CART });
  const payroll = world.repository({ 'pay.js': lines('pay();') }, 'payroll');
  const guard = (session) => session.edit(shop.path('cart.js'), '  return sum', `${GUARD}\n  return sum`);
  const raise = (session) => session.edit(payroll.path('pay.js'), 'pay()', 'payMore()');
  return { world, shop, payroll, guard, raise };
}

/** All that the server's tools say about the shop. */
async function told(shop) {
  const { call } = await connect(shop);
  const answers = [
    await call('why', { path: 'cart.js', line: 2 }),
    await call('blame', { path: 'cart.js' }),
    await call('history', { path: 'cart.js' }),
    await call('search', { text: 'e' }),
  ];
  return answers.join('\n');
}

test.each(['shop', 'payroll', '.'])('a session begun in %s gives only the turns of this project', async (start) => {
  const { world, shop, payroll, guard, raise } = twoProjects();
  const session = world.folder(start).claude('we need to discuss the salaries at Initech').title('Initech');
  raise(session.prompt('raise the salaries at Initech').plan('# Initech: the empty cart has NOTHING_TO_PAY'));
  session.prompt('is the Initech change in?').bash(`git -C ${payroll.root} status`);
  session.tell('Initech is done. Shall I return NOTHING_TO_PAY for empty items in the cart?');
  guard(session.prompt('yes please').tell('The guard comes first.'));
  const answers = await told(shop);
  expect(answers).toMatch(/yes please.*The guard comes first/s);
  expect(answers).not.toMatch(/Initech|payroll/);
  expect(shop.text('report', '--format', 'markdown', '--with-prompts')).not.toContain('Initech');
  expect(shop.text('why', 'cart.js:2')).toContain('Initech');
});

test('of a turn that wrote in two projects, only the prompt that led to the edit here is given', async () => {
  const { shop, guard, raise } = twoProjects();
  const session = raise(shop.claude('raise the salaries at Initech'));
  guard(session.interject('then handle the empty cart').tell('Initech is done. Now the cart.'));
  const answers = await told(shop);
  expect(answers).toContain('then handle the empty cart');
  expect(answers).not.toContain('Initech');
});

test('a session that kept to the project is given whole, wherever it began and whatever scratch files it wrote', async () => {
  const { world, shop, guard } = twoProjects();
  const session = world.folder('.').claude('why does an empty cart crash at the checkout?');
  session.tell('Nothing guards it. Shall I return NOTHING_TO_PAY for empty items?').prompt('yes');
  session.result(session.call('Write', { file_path: '/Users/ana/.claude/plans/cart.md', content: '# Cart' }), 'Done.');
  guard(session.write(`${world.claudeFolder}/plans/cart.md`, lines('# Cart')).tell('The guard comes first.'));
  expect(await told(shop)).toMatch(/why does an empty cart crash.*Nothing guards it.*The guard comes first/s);
});

test("the client's roots take the place of the folder that the server was started in, and may change", async () => {
  const { world, shop, payroll, guard, raise } = twoProjects();
  guard(shop.claude('handle the empty cart'));
  raise(payroll.claude('raise the salaries'));
  let roots = [shop.root, world.folder('.').path('gone')];
  const { call } = await connect(world.folder('.'), { roots: () => roots });
  const askPayroll = () => call('why', { path: payroll.path('pay.js'), line: 1 });
  expect(await call('why', { path: 'cart.js', line: 2 })).toContain('handle the empty cart');
  expect(await askPayroll()).toMatch(/^error: .* outside this session's folders/);
  roots = [shop.root, payroll.root];
  expect(await askPayroll()).toContain('raise the salaries');
});

test('calls that overlap are each checked against the roots that the client gave for them', async () => {
  const { world, shop, payroll, guard, raise } = twoProjects();
  guard(shop.claude('handle the empty cart'));
  raise(payroll.claude('raise the salaries'));
  const given = [[shop.root], [payroll.root]];
  const { call } = await connect(world.folder('.'), { roots: () => given.shift() });
  const answers = [
    call('why', { path: shop.path('cart.js'), line: 2 }),
    call('why', { path: payroll.path('pay.js'), line: 1 }),
  ];
  expect(await Promise.all(answers)).toEqual([
    expect.stringContaining('empty cart'),
    expect.stringContaining('salaries'),
  ]);
});

test.skipIf(onWindows)('a link leads neither out of the folder nor to a file for secrets', async () => {
  const { shop, payroll } = twoProjects();
  shop.write('.env', lines('MODE=test'));
  for (const [link, target] of Object.entries({ out: payroll.root, 'pay.js': payroll.path('pay.js'), env: '.env' }))
    fs.symlinkSync(target, shop.path(link));
  const { call } = await connect(shop);
  for (const path of ['out/pay.js', 'pay.js']) expect(await call('history', { path })).toMatch(/^error: .* outside/);
  expect(await call('history', { path: 'env' })).toMatch(/^error: .* is a file for secrets/);
});

test('the history of a file does not show what it held under the name .env', async () => {
  const settings = ['PORT=80', 'HOST=shop.example.com', 'MODE=live', 'REGION=north', 'CURRENCY=EUR', 'LANGUAGE=en'];
  const repo = new World().repository({ '.env': lines(...settings, 'LOGIN=horse') });
  repo.git('mv', '.env', '.env.example');
  repo.write('.env.example', lines(...settings, 'LOGIN='));
  repo.commit();
  expect(repo.text('history', '.env.example', '--grep', 'LOGIN')).toContain('horse');
  const { call } = await connect(repo);
  for (const path of ['.', '.env.example'])
    expect(await call('history', { path, text: 'LOGIN' })).not.toContain('horse');
});

test("what Claude Code's settings keep it from reading, the server does not tell", async () => {
  const denied = ['private/deal.txt', 'src/deep/plan.sql', 'board/minutes.txt', 'hr/pay.txt', 'legal/case.txt'];
  const repo = new World().repository(
    Object.fromEntries([...denied, 'open.txt'].map((file) => [file, `about ${file}\n`])),
  );
  const absolute = repo.root.replace(/^(\w):/, '/$1');
  const rules = {
    '.claude/settings.json': { deny: ['Read(./private/**)', 'Read(*.sql)', 'Bash(rm *)'] },
    '.claude/settings.local.json': { ask: ['Read(/board/)'] },
    '../.claude/settings.json': { deny: ['Read(~/shop/hr/**)', `Read(/${absolute}/legal)`] },
  };
  for (const [file, permissions] of Object.entries(rules)) repo.write(file, JSON.stringify({ permissions }));
  repo.claude().bash("echo 'about the price of the deal' >> private/deal.txt");
  const { call } = await connect(repo);
  for (const path of denied) expect(await call('history', { path, text: 'about' })).toMatch(/^error: .* settings keep/);
  expect((await call('history', { path: '.', text: 'about' })).match(/about \S+/g)).toEqual(['about open.txt']);
  expect(await call('search', { text: 'price' })).toMatch(/^No recorded/);
});
