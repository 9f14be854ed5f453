// Runs every check, also after one has failed, and ends with the counts: each test is one, and so is each other check.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

/** The Debian package of each program that the tests run. */
const SYSTEM_PACKAGES = {
  bwrap: 'bubblewrap',
  chromium: 'chromium',
  ip: 'iproute2',
  jq: 'jq',
  socat: 'socat',
  tmux: 'tmux',
};

const CLIENTS = ['test/client', 'test/agent-clients', 'editors/vscode'];
/** The tests that depend on the version of Node or git: the command, the store, the platform and git's hooks. */
const VERSION_SENSITIVE = [
  ...['launch', 'archive', 'reference'].map((name) => `test/cli/${name}`),
  ...['end-to-end/blame', 'end-to-end/oddities', 'sharing/push-hooks', 'lsp/exit'].map((name) => `test/${name}`),
  ...['action', 'compatibility', 'git', 'library', 'platforms', 'store'].map((name) => `test/${name}/`),
];
const IS_BUILT = { CC_BLAME_TEST_BUILT: '1' };

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'ci-'));
const withTools = { PATH: `${scratch}/tools/bin:${process.env.PATH}` };
const failures = [];
const counts = { passed: 0, failed: 0 };

// Downloads leave the processor idle, so they run beside the tests.
const tools = fromCondaForge('tools', 'nodejs=24 git actionlint');
const editors = tools.then(() => fromCondaForge('editors', 'code-server=4.114.0 nvim=0.12.2 helix=25.07.1'));
const system = run(installSystemPackages());
const clients = run(CLIENTS.map((folder) => `npm ci --ignore-scripts --prefix ${folder}`).join(' && '));
await prerequisite('npm packages', run('npm ci'));
await prerequisite('system packages', system);
await tests('unit tests', 'npm test');
await check('Biome', run('npx biome ci .'));
await check('tsc', run('npm run typecheck'));
await check('demo', run('npm run demo', { TMPDIR: scratch }));
const hasTools = await prerequisite('Node 24, current git and actionlint', tools);
const hasClients = await prerequisite("the agents' clients", clients);

// The real programs wait much of the time, so two lanes of them share the processor. Both use the build that exists now.
await Promise.all([checkAgents(), checkFrontEnds()]);
if (hasTools) {
  await check('documented workflows', run('node .ci/workflow-check.mjs', withTools));
  const command = `node --version && git --version && npm test -- ${VERSION_SENSITIVE.join(' ')}`;
  await tests('unit tests on Node 24 and current git', command, withTools);
}

fs.rmSync(scratch, { recursive: true, force: true });
// A long log is often shown only by its end, so the failures are repeated there.
for (const { name, output } of failures) console.log(`\n== ${name} failed with:\n${lastLines(output)}`);
if (failures.length) console.log(`\nFailed: ${failures.map(({ name }) => name).join(', ')}`);
console.log(`${counts.passed} passed, ${counts.failed} failed`);
process.exitCode = counts.failed ? 1 : 0;

async function checkAgents() {
  if (!hasClients) return;
  await tests('real client', 'npm run test:client', IS_BUILT);
  await tests('other agents', 'npm run test:agents', { ...IS_BUILT, NEWER_NODE: `${scratch}/tools/bin/node` });
}

async function checkFrontEnds() {
  await check('install', run('node .ci/install-check.mjs'));
  await tests('browser', 'npm run test:browser', IS_BUILT);
  if (await prerequisite('code-server, Neovim and Helix', editors))
    await tests('editors', 'npm run test:editors', { ...IS_BUILT, EDITORS: `${scratch}/editors/bin` });
}

/** Keeps the output back, so that commands that run at once do not mix theirs. */
async function run(command, env = {}) {
  const started = Date.now();
  const child = spawn('sh', ['-c', command], { env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  const output = [];
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => output.push(chunk));
  const [status] = await once(child, 'close');
  return { ok: status === 0, output: Buffer.concat(output), seconds: Math.round((Date.now() - started) / 1000) };
}

/** Counts only if it fails. */
async function prerequisite(name, running) {
  const { ok, output, seconds } = await running;
  console.log(`\n== ${name}: ${ok ? 'ok' : 'FAILED'} (${seconds} s)\n${output}`.trimEnd());
  if (!ok) {
    failures.push({ name, output });
    counts.failed++;
  }
  return ok;
}

async function check(name, running) {
  if (await prerequisite(name, running)) counts.passed++;
}

async function tests(name, command, env = {}) {
  const file = path.join(scratch, `${name}.json`);
  const ok = await prerequisite(name, run(command, { ...env, TEST_REPORT: file }));
  if (!fs.existsSync(file)) return;
  const { numPassedTests, numFailedTests } = JSON.parse(fs.readFileSync(file, 'utf8'));
  counts.passed += numPassedTests;
  // A run that failed has been counted once already. It may have no failed test, as when a file does not load.
  if (!ok) counts.failed += Math.max(0, numFailedTests - 1);
}

function lastLines(output) {
  return `${output}`.trimEnd().split('\n').slice(-80).join('\n');
}

function fromCondaForge(folder, packages) {
  return run(`micromamba create -q -y -p '${scratch}/${folder}' -c conda-forge ${packages}`);
}

function installSystemPackages() {
  const env = { PATH: `${process.env.PATH}:/usr/sbin:/sbin` };
  const missing = Object.entries(SYSTEM_PACKAGES)
    .filter(([program]) => spawnSync('sh', ['-c', `command -v ${program}`], { env }).status !== 0)
    .map(([, name]) => name);
  if (missing.length === 0) return 'true';
  const apt = `${process.getuid() === 0 ? '' : 'sudo -n '}env DEBIAN_FRONTEND=noninteractive apt-get -qq`;
  return `${apt} update && ${apt} install -y --no-install-recommends ${missing.join(' ')} >/dev/null`;
}
