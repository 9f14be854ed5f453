// Runs the built command in a thread of this process. The caller blocks meanwhile, so tests need no `await`.
import { createRequire } from 'node:module';
import { Readable } from 'node:stream';
import { MessageChannel, receiveMessageOnPort, SHARE_ENV, Worker, workerData } from 'node:worker_threads';

import { onWindows } from './platform.mjs';
import { spawnGitFromShells } from './small-shell.mjs';

const { CC_BLAME_TEST_SCRATCH: SCRATCH, PATH } = process.env;
const TIMEOUT_MS = 110_000;
let thread;

if (workerData?.runsCommands) serve(workerData);

/** Gives `{ status, stdout, stderr }`, as for a process with that folder, environment and stdin, and stdout's `bytes`. */
export function runInProcess(args, cwd, env, input = '') {
  return asIfIn(cwd, env, () => {
    // A thread keeps the time zone that it started in.
    if (thread?.zone !== env.TZ) stopThread();
    thread ??= startThread(env.TZ);
    Atomics.store(thread.done, 0, 0);
    thread.port.postMessage({ args, input });
    if (Atomics.wait(thread.done, 0, 0, TIMEOUT_MS) !== 'timed-out') return receiveMessageOnPort(thread.port).message;
    stopThread();
    throw new Error(`cc-blame ${args.join(' ')} did not end`);
  });
}

/** Gives this process another folder and environment while `work` runs. */
export function asIfIn(cwd, env, work) {
  const [ownFolder, ownEnv] = [process.cwd(), { ...process.env }];
  process.chdir(cwd);
  replaceEnvironment(env);
  try {
    return work();
  } finally {
    process.chdir(ownFolder);
    replaceEnvironment(ownEnv);
  }
}

function replaceEnvironment(env) {
  for (const name of Object.keys(process.env)) if (env[name] === undefined) delete process.env[name];
  for (const [name, value] of Object.entries(env)) if (value !== undefined) process.env[name] = value;
}

function startThread(zone) {
  const { port1, port2 } = new MessageChannel();
  const done = new Int32Array(new SharedArrayBuffer(4));
  const options = {
    workerData: { runsCommands: true, port: port2, done, scratch: SCRATCH, path: PATH },
    transferList: [port2],
    // Node does not notice when a socket closes a named pipe, and would close that descriptor again with the thread.
    trackUnmanagedFds: false,
  };
  const worker = new Worker(new URL(import.meta.url), { ...options, env: SHARE_ENV, execArgv: [] });
  worker.unref();
  return { worker, port: port1, done, zone };
}

function stopThread() {
  thread?.worker.terminate();
  thread = undefined;
}

function serve({ port, done, scratch, path }) {
  if (scratch && !onWindows) spawnGitFromShells(scratch, path);
  const { runCommand } = createRequire(import.meta.url)('../../dist/program.cjs');
  let output;
  for (const name of ['stdout', 'stderr'])
    process[name].write = (chunk) => {
      output[name].push(Buffer.from(chunk));
      return true;
    };
  // A process would end with an error here, so the next result says so.
  process.on('uncaughtException', (error) => {
    output.stderr.push(Buffer.from(error.stack));
    process.exitCode = 70;
    finish();
  });
  const finish = () => {
    const [bytes, stderr] = [Buffer.concat(output.stdout), Buffer.concat(output.stderr).toString()];
    port.postMessage({ status: process.exitCode ?? 0, stdout: bytes.toString(), stderr, bytes });
    process.exitCode = undefined;
    Atomics.store(done, 0, 1);
    Atomics.notify(done, 0);
  };
  port.on('message', async ({ args, input }) => {
    Object.defineProperty(process, 'stdin', { value: Readable.from([Buffer.from(input)]), configurable: true });
    output = { stdout: [], stderr: [] };
    await runCommand(args);
    finish();
  });
}
