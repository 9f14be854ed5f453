// The process that waits for the end of a session. Another process stands in for the client.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { isRunning, pidFileOf } from '../../src/recorder/cleanup.ts';
import { filesBelow, HookedSession } from '../support/hooks.mjs';
import { lines, World } from '../support/world.mjs';

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;

function start({ tellsPid = true } = {}) {
  const repo = new World({ start: null }).repository({ 'a.js': lines('one') });
  const { storeFolder } = repo.world;
  const client = spawn(process.execPath, ['-e', 'process.stdin.resume()']);
  onTestFinished(() => client.kill());
  const env = tellsPid ? { CLAUDE_PID: String(client.pid) } : {};
  const claude = new HookedSession(repo, { cleansUp: true, env });
  const cleanupPid = () => Number(fs.readFileSync(pidFileOf(storeFolder, claude.id), 'utf8'));
  const pid = cleanupPid();
  claude.prompt(`Use ${TOKEN}`);
  expect(cleanupPid()).toBe(pid);
  const isClean = () =>
    vi.waitFor(() => expect(Object.values(filesBelow(storeFolder)).join()).not.toContain(TOKEN), 15_000);
  const hasExited = () => vi.waitUntil(() => !isRunning(pid), 15_000);
  const goQuiet = () => fs.utimesSync(`${storeFolder}/spool`, 1, 1);
  return { repo, claude, client, pid, isClean, hasExited, goQuiet };
}

test('the end of a session empties the spool, although the client lives on and its folder is gone', async () => {
  const { repo, claude, isClean, hasExited } = start();
  claude.hook('SessionEnd');
  fs.rmSync(repo.root, { recursive: true });
  await isClean();
  await hasExited();
  expect(repo.world.folder('.').text('log', '--all')).toContain('Use [redacted]');
});

test('a killed client leaves no snapshot, and its command stays a gap', async () => {
  const { repo, claude, client, isClean, hasExited } = start();
  claude.call('Bash', { command: `make TOKEN=${TOKEN}` });
  client.kill('SIGKILL');
  await isClean();
  await hasExited();
  repo.write('late.js', lines('generated'));
  expect(repo.owners('late.js')).toEqual(['unknown']);
});

test('a quiet spool is archived, and a command that is running keeps its snapshot', async () => {
  const { repo, claude, pid, goQuiet } = start();
  const call = claude.call('Bash', { command: 'make' });
  goQuiet();
  await vi.waitUntil(() => fs.readdirSync(`${repo.world.storeFolder}/spool`).length === 0, 15_000);
  repo.append('a.js', lines('generated'));
  claude.result(call, '');
  expect([repo.owners('a.js'), isRunning(pid)]).toEqual([['Dev', 'claude?'], true]);
});

test('for a client that does not tell its process id, it ends once the spool is quiet', async () => {
  const { goQuiet, isClean, hasExited } = start({ tellsPid: false });
  goQuiet();
  await isClean();
  await hasExited();
});
