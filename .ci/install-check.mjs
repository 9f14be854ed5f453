// Installs the package outside the checkout by each route that users have, and runs what arrived.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { GitHub } from '../test/action/github.mjs';
import { Editor } from '../test/support/lsp-client.mjs';
import { Team } from '../test/support/team.mjs';
import { lines } from '../test/support/world.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const { version } = JSON.parse(fs.readFileSync(`${root}package.json`, 'utf8'));
const team = new Team({ 'cart.js': lines('export const items = [];') });
const shop = team.ana;
const { world } = shop;
const output = (program, args) => execFileSync(program, args, { cwd: root, encoding: 'utf8' }).trim();

// npm keeps its own settings and cache, so that it reaches the same registry from the scratch home folder.
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(CLAUDE|ANTHROPIC|CODEX|OPENCODE|COPILOT|GEMINI|CURSOR|PI_|GIT_|XDG_|GITHUB_|RUNNER_)/.test(name),
);
const npmEnv = {
  ...Object.fromEntries(inherited),
  ...world.env,
  npm_config_userconfig: output('npm', ['config', 'get', 'userconfig']),
  npm_config_globalconfig: output('npm', ['config', 'get', 'globalconfig']),
  npm_config_cache: output('npm', ['config', 'get', 'cache']),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
};

try {
  shop.claude('add a total').edit('cart.js', '[];\n', '[];\nexport const total = () => items.reduce(addPrice, 0);\n');
  const pullRequest = { base: shop.git('rev-parse', 'HEAD'), head: shop.commit('Add a total') };
  shop.git('push', '-q');
  const source = copyCheckout();

  // As on a runner, the action finds nothing built. Packing then reuses the packages that it installed.
  await check('the action, from its repository', async () => {
    const { outputs } = await runAction(source.root, pullRequest, npmEnv);
    assert.equal(outputs['new-lines'], '1');
  });
  const tarball = path.join(world.home, npm(source, 'pack', '--pack-destination', world.home).split('\n').at(-1));
  if (!fs.existsSync(`${root}.ci/node_modules/.package-lock.json`))
    npm(source, 'ci', '--ignore-scripts', '--prefix', `${root}.ci`);
  await check('publint', () => call(source, `${root}.ci/node_modules/.bin/publint`, ['--strict', tarball]));
  await check('arethetypeswrong', () => call(source, `${root}.ci/node_modules/.bin/attw`, [tarball]));

  for (const [route, spec] of Object.entries({ tarball, git: `git+file://${source.root}` })) {
    const prefix = world.folder(`${route}-global`);
    npm(prefix, 'install', '--global', '--prefix', prefix.root, spec);
    await check(`${route}, global`, () => tryCommand(prefix.path('bin'), prefix.path('lib/node_modules/cc-blame')));

    const project = world.folder(`${route}-local`);
    project.write('package.json', '{ "private": true }\n');
    npm(project, 'install', spec);
    await check(`${route}, local`, () =>
      tryCommand(project.path('node_modules/.bin'), project.path('node_modules/cc-blame')),
    );
  }

  const project = world.folder('tarball-local');
  const installed = project.path('node_modules/cc-blame');
  await check('npx', () => {
    const printed = call(world.folder('.'), 'npx', ['--yes', `./${path.basename(tarball)}`, '--version'], npmEnv);
    assert.equal(printed.trim(), version);
  });
  await check('the manual', () => checkManual(installed));
  await check('the library', () => tryLibrary(project));
  await check('the language server', () => tryLanguageServer(installed));
  await check('the MCP server', () => tryMcpServer(project.path('node_modules/.bin/cc-blame-mcp')));
  await check('the action, from the tarball', async () => {
    call(shop, project.path('node_modules/.bin/cc-blame'), ['push']);
    const { outputs } = await runAction(installed, pullRequest);
    assert.equal(outputs['claude-lines'], '1');
  });
} finally {
  for (const { home } of [world, team.remote.world]) fs.rmSync(home, { recursive: true, force: true });
}

async function check(name, work) {
  await work();
  console.log(`${name}: ok`);
}

function call(folder, program, args, env = {}) {
  const { status, stdout, stderr, error } = folder.spawn(program, args, { env });
  assert.equal(status, 0, `${program} ${args.join(' ')}: ${error ?? stdout + stderr}`);
  return stdout;
}

function npm(folder, ...args) {
  return call(folder, 'npm', args, npmEnv).trim();
}

/** A repository of the files as they are now, with nothing built or installed. */
function copyCheckout() {
  const source = world.repository(undefined, 'source');
  for (const file of output('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']).split('\0')) {
    if (file && fs.existsSync(root + file)) fs.cpSync(root + file, source.path(file));
  }
  source.commit();
  return source;
}

function tryCommand(bin, installed) {
  for (const file of [
    'dist/recorder.cjs',
    'dist/types/library/index.d.ts',
    'dist/THIRD-PARTY-NOTICES.txt',
    'LICENSE',
  ]) {
    assert.ok(fs.existsSync(path.join(installed, file)), `${file} is not shipped`);
  }
  const env = { PATH: `${bin}:${process.env.PATH}`, CC_BLAME_HOME: `${bin}-store` };
  const [{ ranges }] = JSON.parse(call(shop, path.join(bin, 'cc-blame'), ['--json', 'cart.js'], env)).files;
  assert.deepEqual(
    ranges.map(({ actor }) => actor),
    ['human', 'claude'],
  );
  assert.match(call(shop, 'git', ['cc-blame', 'cart.js'], env), /Claude 50%/);
  assert.match(call(shop, 'git', ['cc-blame', '--html', '-'], env), /add a total/);
}

/** Every link and picture of the manual has to lead to a file of the package. */
function checkManual(installed) {
  for (const page of ['README.md', ...fs.readdirSync(`${root}docs`).map((name) => `docs/${name}`)]) {
    const text = page.endsWith('.md') ? fs.readFileSync(path.join(installed, page), 'utf8') : '';
    for (const [, link] of text.matchAll(/\]\(([\w./-]+)[#)]/g))
      assert.ok(
        fs.existsSync(path.join(installed, page, '..', link)),
        `${page} links to ${link}, which is not shipped`,
      );
  }
}

/** The same program is compiled against the shipped types as a module and as CommonJS, and each is run. */
function tryLibrary(project) {
  const program = `
    import { blame, report, why } from 'cc-blame';
    const cwd = ${JSON.stringify(shop.root)};
    Promise.all([blame(['cart.js'], { cwd }), why(['cart.js:2'], { cwd }), report({ cwd, by: 'agent' })]).then(
      ([blamed, explained, period]) => {
        // @ts-expect-error A field that does not exist must not compile.
        blamed.files[0].ranges[0].invented;
        console.log(blamed.totals.lines.claude, explained.files[0].ranges[0].prompt, period.total.written.claude);
      },
    );`;
  for (const name of ['use.mts', 'use.cts']) project.write(name, program);
  call(project, `${root}node_modules/.bin/tsc`, ['--strict', '--module', 'node16', 'use.mts', 'use.cts']);
  for (const name of ['use.mjs', 'use.cjs']) assert.equal(call(project, process.execPath, [name]), '1 add a total 1\n');
}

async function tryLanguageServer(installed) {
  const editor = await new Editor(shop, { launcher: `${installed}/bin/cc-blame.js` }).start();
  await editor.open('cart.js');
  const hover = await editor.ask('textDocument/hover', 'cart.js', 1);
  assert.equal(await editor.stop(), 0);
  assert.match(JSON.stringify(hover), /add a total/);
}

async function tryMcpServer(program) {
  const server = spawn(program, { cwd: shop.root, env: world.env, stdio: ['pipe', 'pipe', 'inherit'] });
  const replies = createInterface(server.stdout)[Symbol.asyncIterator]();
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const clientInfo = { name: 'install-check', version };
  send({ id: 1, method: 'initialize', params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo } });
  await replies.next();
  send({ method: 'notifications/initialized' });
  send({ id: 2, method: 'tools/call', params: { name: 'why', arguments: { path: 'cart.js', line: 2 } } });
  const { value } = await replies.next();
  server.stdin.end();
  assert.match(value, /add a total/);
}

async function runAction(folder, pullRequest, env = {}) {
  const github = await new GitHub().start();
  const result = await github.runAction(shop, { ...pullRequest, root: folder, env });
  github.server.close();
  assert.deepEqual([result.status, github.comments.length], [0, 1], result.log);
  return result;
}
