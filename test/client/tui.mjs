// Drives the real interactive Claude Code client in tmux against the scripted loopback model.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { networkInterfaces, userInfo } from 'node:os';
import { dirname, resolve } from 'node:path';
import { startMock } from './claude-driver.mjs';

const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
const KEY = 'made-up-key-for-the-mock';
let count = 0;

function skipOnboarding(configDir, cwd) {
  const file = `${configDir}/.claude.json`;
  const config = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : {};
  Object.assign(config, {
    hasCompletedOnboarding: true,
    theme: 'dark',
    customApiKeyResponses: { approved: [KEY.slice(-20)], rejected: [] },
  });
  config.projects = {
    ...config.projects,
    [cwd]: { ...config.projects?.[cwd], hasTrustDialogAccepted: true, hasCompletedProjectOnboarding: true },
  };
  fs.writeFileSync(file, JSON.stringify(config));
}

export async function openClaude({
  claudeBin,
  cwd,
  home,
  args = ['--permission-mode', 'default'],
  env = {},
  columns = 120,
  rows = 50,
}) {
  if (resolve(home) === userInfo().homedir) throw new Error('"home" must be a scratch folder');
  if (
    Object.values(networkInterfaces())
      .flat()
      .some((a) => !a.internal)
  )
    throw new Error('run inside unshare -n');
  const configDir = resolve(home, '.claude');
  for (const dir of [configDir, `${home}/tmp`]) fs.mkdirSync(dir, { recursive: true });
  skipOnboarding(configDir, cwd);
  const mock = await startMock();
  const clientEnv = {
    PATH: [dirname(process.execPath), '/usr/local/bin', '/usr/bin', '/bin'].join(':'),
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
    TMPDIR: `${home}/tmp`,
    ...env,
    HOME: home,
    CLAUDE_CONFIG_DIR: configDir,
    ANTHROPIC_BASE_URL: mock.url,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
  };
  // A tmux server of its own, started here, so that it lives in this network namespace.
  const socket = `claude-tui-${process.pid}-${count++}`;
  const tmux = (...a) =>
    execFileSync('tmux', ['-u', '-f', '/dev/null', '-L', socket, ...a], {
      encoding: 'utf8',
      env: { PATH: clientEnv.PATH, HOME: home, LANG: 'C.UTF-8' },
      stdio: 'pipe',
    });
  const alive = () => {
    try {
      tmux('has-session');
      return true;
    } catch {
      return false;
    }
  };
  const kill = () => {
    if (alive()) tmux('kill-server');
  };
  tmux(
    'new-session',
    '-d',
    '-x',
    String(columns),
    '-y',
    String(rows),
    '-c',
    cwd,
    'env',
    '-i',
    ...Object.entries(clientEnv).map(([k, v]) => `${k}=${v}`),
    claudeBin,
    ...args,
  );
  process.on('exit', kill);

  let turn = 0;
  const ui = {
    screen: () =>
      tmux('capture-pane', '-p')
        .replace(/\n{3,}/g, '\n\n')
        .trimEnd(),
    async keys(...keys) {
      for (const key of keys) {
        tmux('send-keys', key);
        await sleep(350);
      }
    },
    async type(text) {
      tmux('send-keys', '-l', '--', text);
      await sleep(500);
    },
    async waitFor(pattern, timeoutMs = 60_000) {
      for (const end = Date.now() + timeoutMs; Date.now() < end; await sleep(250))
        if (pattern.test(ui.screen())) return sleep(500);
      throw new Error(`timed out waiting for ${pattern}:\n${ui.screen()}`);
    },
    /** Types a prompt and queues the model's turns; does not wait. */
    async send(prompt, script = []) {
      mock.play(script);
      await ui.type(prompt);
      await ui.keys('Enter');
    },
    /** Queues the turns and a closing marker; returns a function that waits for that marker. */
    queue(script) {
      const mark = `Finished step ${++turn}.`;
      mock.play([...script, mark]);
      return () => ui.waitFor(new RegExp(mark));
    },
    /** A whole turn. `during` answers permission prompts. */
    async ask(prompt, script, during) {
      const finished = ui.queue(script);
      await ui.send(prompt);
      await during?.();
      await finished();
    },
    async reject() {
      await ui.waitFor(/Do you want to/);
      await ui.keys('Escape');
    },
    async close() {
      if (alive()) await ui.send('/exit').catch(() => {});
      for (let i = 0; i < 20 && alive(); i++) await sleep(250);
      kill();
      process.off('exit', kill);
      await mock.close();
    },
  };
  await ui.waitFor(/❯/);
  return ui;
}
