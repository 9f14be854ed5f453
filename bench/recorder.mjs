// What the recorder costs, each figure side by side with its baseline.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const FILES_IN_A_FOLDER = 100;
const DIRTY_FILES = 20;
const TEXT = 'export const value = compute(first, second);\n'.repeat(200);

/** Returns `{ work, ms, baseline, limit }` for each kind of hook call. Times are medians of `rounds`. */
export function measureRecorder(launcher, rounds, sizes = [100, 30_000]) {
  const recorder = path.join(launcher, '../../dist/recorder.cjs');
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'cc-blame-bench-')));
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    CLAUDE_CONFIG_DIR: path.join(home, '.claude'),
    CC_BLAME_HOME: path.join(home, 'store'),
    GIT_CONFIG_NOSYSTEM: '1',
  };
  try {
    return sizes.flatMap((size, index) => {
      const run = runnerIn(path.join(home, `repository-${size}`), env);
      makeRepository(run, size);
      const times = measure(run, recorder, rounds);
      const row = (work, ms, baseline, limit) => ({ work, ms, baseline, limit });
      const shell = ['before', 'after'].map((side) =>
        row(`Recorder ${side} a shell command, ${size} files`, times[side], times.node + times.status, 1.5),
      );
      const calls = ['read', 'edit'].map((call) => row(`Recorder, one ${call}`, times[call], times.node, 1.3));
      return index === 0 ? [...calls, ...shell] : shell;
    });
  } finally {
    fs.rmSync(home, { recursive: true, force: true });
  }
}

/** A function that runs a program in `root`, and returns the milliseconds that it took. */
function runnerIn(root, env) {
  fs.mkdirSync(root);
  const run = (program, args, input) => {
    const start = performance.now();
    const { status, stderr } = spawnSync(program, args, { cwd: root, env, input });
    if (status !== 0) throw new Error(`${program} failed: ${stderr}`);
    return performance.now() - start;
  };
  return Object.assign(run, { root });
}

const fileAt = (root, index) => path.join(root, `part${Math.floor(index / FILES_IN_A_FOLDER)}`, `file${index}.js`);

function makeRepository(run, size) {
  // Git reads again any file that is as new as its index.
  const earlier = new Date(Date.now() - 60_000);
  for (let index = 0; index < size; index++) {
    const file = fileAt(run.root, index);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, TEXT.slice(0, 450));
    fs.utimesSync(file, earlier, earlier);
  }
  run('git', ['init', '-q']);
  run('git', ['add', '.']);
  run('git', ['-c', 'user.name=Dev', '-c', 'user.email=dev@example.com', 'commit', '-qm', 'Start']);
  for (let index = 0; index < DIRTY_FILES; index++) fs.writeFileSync(fileAt(run.root, index), TEXT);
}

function measure(run, recorder, rounds) {
  const hook = (hook_event_name, call) =>
    run(process.execPath, [recorder], JSON.stringify({ hook_event_name, session_id: 's', cwd: run.root, ...call }));
  const file_path = fileAt(run.root, 0);
  const read = { tool_name: 'Read', tool_input: { file_path }, tool_response: { file: { content: TEXT } } };
  const edit = {
    tool_name: 'Edit',
    tool_input: { file_path, old_string: 'first', new_string: 'third' },
    tool_response: { originalFile: TEXT, structuredPatch: [{ newStart: 1, lines: ['-first', '+third'] }] },
  };
  const samples = Array.from({ length: rounds }, (_, round) => {
    const shell = { tool_name: 'Bash', tool_use_id: `b${round}`, tool_input: { command: 'npm run generate' } };
    const times = {
      node: run(process.execPath, ['-e', '0']),
      status: run('git', ['status']),
      read: hook('PostToolUse', { ...read, tool_use_id: `r${round}` }),
      edit: hook('PostToolUse', { ...edit, tool_use_id: `e${round}` }),
      before: hook('PreToolUse', shell),
    };
    // The command changes a clean file, whose earlier text has to be fetched from git.
    fs.appendFileSync(fileAt(run.root, DIRTY_FILES + round), 'generated();\n');
    return { ...times, after: hook('PostToolUse', shell) };
  });
  const median = (name) => samples.map((sample) => sample[name]).sort((a, b) => a - b)[rounds >> 1];
  return Object.fromEntries(Object.keys(samples[0]).map((name) => [name, median(name)]));
}
