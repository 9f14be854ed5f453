// Installs the package outside the checkout by each route that users have, and blames a file with what arrived.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { lines, World } from '../test/support/world.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const world = new World();
const output = (program, args) => execFileSync(program, args, { cwd: root, encoding: 'utf8' }).trim();

// npm keeps its own settings and cache, so that it reaches the same registry from the scratch home folder.
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(CLAUDE|ANTHROPIC|CODEX|OPENCODE|COPILOT|GEMINI|CURSOR|PI_|GIT_|XDG_)/.test(name),
);
const npmEnv = {
  ...Object.fromEntries(inherited),
  ...world.env,
  npm_config_userconfig: output('npm', ['config', 'get', 'userconfig']),
  npm_config_globalconfig: output('npm', ['config', 'get', 'globalconfig']),
  npm_config_cache: output('npm', ['config', 'get', 'cache']),
};

try {
  const source = copyCheckout();
  const shop = shopWithEvidence();
  const tarball = path.join(world.home, npm(source, 'pack', '--pack-destination', world.home).split('\n').at(-1));
  for (const [route, spec] of Object.entries({ tarball, git: `git+file://${source.root}` })) {
    const prefix = world.folder(`${route}-global`);
    npm(prefix, 'install', '--global', '--prefix', prefix.root, spec);
    tryOut(shop, prefix.path('bin'), prefix.path('lib/node_modules/cc-blame'));
    console.log(`${route}, global: ok`);

    const project = world.folder(`${route}-local`);
    project.write('package.json', '{ "private": true }\n');
    npm(project, 'install', spec);
    tryOut(shop, project.path('node_modules/.bin'), project.path('node_modules/cc-blame'));
    console.log(`${route}, local: ok`);
  }
} finally {
  fs.rmSync(world.home, { recursive: true, force: true });
}

function npm(folder, ...args) {
  const options = { cwd: folder.root, env: npmEnv, encoding: 'utf8', stdio: 'pipe' };
  return execFileSync('npm', [...args, '--no-audit', '--no-fund', '--prefer-offline'], options).trim();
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

function shopWithEvidence() {
  const shop = world.repository({ 'cart.js': lines('export const items = [];') });
  shop.claude('add a total').edit('cart.js', '[];\n', '[];\nexport const total = () => items.reduce(addPrice, 0);\n');
  shop.commit('Add a total');
  return shop;
}

function tryOut(shop, bin, installed) {
  for (const file of ['dist/recorder.cjs', 'dist/THIRD-PARTY-NOTICES.txt', 'LICENSE']) {
    assert.ok(fs.existsSync(path.join(installed, file)), `${file} is not shipped`);
  }
  const env = { PATH: `${bin}:${process.env.PATH}`, CC_BLAME_HOME: `${bin}-store` };
  const call = (program, ...args) => {
    const { status, stdout, stderr, error } = shop.spawn(program, args, { env });
    assert.equal(status, 0, `${program} ${args.join(' ')}: ${error ?? stderr}`);
    return stdout;
  };
  const [{ ranges }] = JSON.parse(call(path.join(bin, 'cc-blame'), '--json', 'cart.js')).files;
  assert.deepEqual(
    ranges.map(({ actor }) => actor),
    ['human', 'claude'],
  );
  assert.match(call('git', 'cc-blame', 'cart.js'), /Claude 50%/);
  assert.match(call('git', 'cc-blame', '--html', '-'), /add a total/);
}
