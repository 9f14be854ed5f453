import { AsyncLocalStorage } from 'node:async_hooks';
import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { availableParallelism } from 'node:os';
import type { Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import { simpleGit } from 'simple-git';
import type { Variables } from '../util/environment.ts';
import { messageOf, UserError } from '../util/errors.ts';
import { gitStart } from '../util/git-start.ts';
import { isOlder } from '../util/versions.ts';

export interface GitResult {
  exitCode: number;
  stdout: Buffer;
  stderr: string;
}

export interface GitOptions {
  input?: string | Buffer;
  /** Settings for this call alone, as `key=value`. simple-git takes milliseconds to vet them, so prefer a flag. */
  config?: string[];
  /**
   * The call is about another repository, so it leaves out inherited `GIT_*` variables, which would override `folder`.
   */
  detached?: boolean;
  /** The call names a remote, and is meant to reach it. Every other call is barred from all transports. */
  reachesRemote?: boolean;
  /** The call asks whether objects are here. It never fetches one, and a missing one is no error. */
  isProbe?: boolean;
}

/** A partial clone lacks an object that the answer needs. */
export class MissingObjects extends UserError {
  constructor() {
    super(
      'this partial clone lacks old versions that the answer needs, and cc-blame fetches nothing unasked',
      'Run the command again with GIT_NO_LAZY_FETCH=0 in its environment, which lets git fetch them from your remote.',
    );
  }
}

export const OLDEST_GIT = '2.29';

/**
 * Git exits with this status for an unknown option. The commands that walk history print a `fatal:` message instead.
 */
const USAGE_STATUS = 129;
/**
 * These variables change what our paths match, and add context to our diffs. Hooks inherit them from git's own flags.
 */
const MISLEADING = /^GIT_(?:\w+_PATHSPECS|DIFF_OPTS)$/;
/**
 * A partial clone asks its remote for any object that it lacks. Git 2.29 has no GIT_NO_LAZY_FETCH, and with that variable
 * a newer git can pass over a missing object in silence. A barred transport works in all versions, and leaves a message.
 */
const OFFLINE = { GIT_ALLOW_PROTOCOL: 'none', LANGUAGE: 'en' };
const BARRED_FETCH = /^fatal: transport '.*' not allowed$/m;
const limited = pLimit(availableParallelism() + 2);
const signals = new AsyncLocalStorage<AbortSignal>();
const lazyFetching = new AsyncLocalStorage<true>();
const givenVariables = new AsyncLocalStorage<Variables>();

/** Runs git in `folder` and returns its exact bytes and exit code, whatever that is. */
export function tryGit(folder: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const signal = signals.getStore();
  return unlessCancelled(() =>
    limited(async () => {
      signal?.throwIfAborted();
      const result = await spawnGit(folder, args, options, signal);
      const isRefused = result.exitCode === USAGE_STATUS || /^fatal: .* --[a-z-]+$/m.test(result.stderr);
      const version = isRefused && (await findOutdatedGitVersion(folder));
      if (version) throw new UserError(`git ${version} is too old`, `Install git ${OLDEST_GIT} or later.`);
      if (!options.reachesRemote && !options.isProbe && BARRED_FETCH.test(result.stderr)) throw new MissingObjects();
      return result;
    }),
  );
}

/**
 * Returns a promise that never settles if the work is cancelled. Work that went on could mistake a killed git's failure
 * for an answer, and cache it.
 */
export function unlessCancelled<Result>(call: () => Promise<Result>): Promise<Result> {
  const signal = signals.getStore();
  return signal ? call().finally(() => signal.aborted && new Promise(() => {})) : call();
}

/** A git process that answers requests for as long as it is needed. */
export interface GitSession {
  write: (input: string) => void;
  /** Sets whether the git process keeps Node from exiting. */
  setBusy: (isBusy: boolean) => void;
  /** Throws if git has called an object missing only because it was not allowed to fetch it. */
  checkFetches: () => Promise<void>;
  stop: () => void;
  /** Resolves with the reason once the process has ended. */
  failure: Promise<UserError>;
}

/** Starts git with its input left open, which simple-git cannot do. */
export function openGitSession(folder: string, args: string[], onOutput: (chunk: Buffer) => void): GitSession {
  const { cwd, first } = gitStart(folder);
  const options = { cwd, env: buildEnvironment({}), signal: signals.getStore(), windowsHide: true };
  const child = spawn('git', [...first, ...args], options);
  const pipes = [child.stdin, child.stdout, child.stderr] as Socket[];
  let stderr = '';
  child.stdout.on('data', onOutput);
  child.stderr.on('data', (chunk: Buffer) => {
    stderr += chunk;
  });
  // A broken pipe is ignored, because git's exit status and message say more.
  child.stdin.on('error', () => {});
  const exit = new Promise<number | null>((resolve) => child.on('error', () => resolve(null)).on('close', resolve));
  return {
    write: (input) => child.stdin.write(input),
    setBusy(isBusy) {
      for (const handle of [child, ...pipes]) handle[isBusy ? 'ref' : 'unref']();
    },
    async checkFetches() {
      // Git writes to stderr before it answers on stdout, so its message has arrived by the end of this turn of the
      // event loop.
      await setImmediate();
      if (BARRED_FETCH.test(stderr)) throw new MissingObjects();
    },
    stop() {
      for (const pipe of pipes) pipe.destroy();
      child.kill();
    },
    failure: exit.then((code) =>
      BARRED_FETCH.test(stderr) ? new MissingObjects() : gitFailure(args, { exitCode: code ?? 1, stderr }),
    ),
  };
}

export function isFetchingLazily(): boolean {
  return lazyFetching.getStore() === true;
}

/** Runs `work` until `signal` aborts. Then its git processes are killed, and it never gets past its next call of git. */
export function cancellable<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener('abort', () => reject(signal.reason));
    signals.run(signal, work).then(resolve, reject);
  });
}

/** Lets git fetch the objects that `work` reads and a partial clone lacks. It is for `push` and `pull`, never a question. */
export function withLazyFetching<Result>(work: () => Promise<Result>): Promise<Result> {
  return lazyFetching.run(true, work);
}

/** Gives git these variables during `work`. Without any, git gets the process's own. */
export function withVariables<Result>(variables: Variables | undefined, work: () => Result): Result {
  return variables ? givenVariables.run(variables, work) : work();
}

/** Like `tryGit`, for calls that have to succeed. */
export async function git(folder: string, args: string[], options?: GitOptions): Promise<Buffer> {
  const result = await tryGit(folder, args, options);
  if (result.exitCode !== 0) throw gitFailure(args, result);
  return result.stdout;
}

/** Git's output as text with no final newline, or null when it fails. */
export async function askGit(folder: string, args: string[], options?: GitOptions): Promise<string | null> {
  const { exitCode, stdout } = await tryGit(folder, args, options);
  return exitCode === 0 ? stdout.toString().replace(/\n$/, '') : null;
}

/** Git's version, if it is older than cc-blame needs. */
export async function findOutdatedGitVersion(folder: string): Promise<string | null> {
  const [version] = /\d+(?:\.\d+)+/.exec((await spawnGit(folder, ['version'], {})).stdout.toString()) ?? [];
  return version && isOlder(version, OLDEST_GIT) ? version : null;
}

export function gitFailure(args: string[], { stderr, exitCode }: Omit<GitResult, 'stdout'>): UserError {
  const reason = stderr.trim().split('\n')[0] || `exit status ${exitCode}`;
  const command = args.find((arg) => !arg.startsWith('-'));
  return new UserError(`git ${command} failed: ${reason}`, 'Fix what git reports, then try again.');
}

async function spawnGit(folder: string, args: string[], options: GitOptions, abort?: AbortSignal): Promise<GitResult> {
  const { config = [] } = options;
  const { cwd, first } = gitStart(folder);
  const env = buildEnvironment(options);
  const inheritedKeys = Object.keys(env).flatMap((name) => (/^GIT_CONFIG_KEY_/.test(name) && env[name]) || []);
  let exitCode: number | undefined;
  let output: Promise<[Buffer, Buffer]> | undefined;
  try {
    await simpleGit({
      baseDir: cwd,
      // The settings in the environment are the user's own, as from `git -c`.
      unsafe: { allowUnsafeConfigPaths: first.length > 0, allowUnsafeConfigEnvCount: true },
      abort,
      config,
      allowConfig: [...config.map((setting) => setting.slice(0, setting.indexOf('='))), ...inheritedKeys],
      // Inside a hook, GIT_INDEX_FILE names what is about to be committed; simple-git would drop it.
      allowEnvironment: Object.keys(env),
      // simple-git never frees a call if `onClose` or `onExit` is off. With both on it may finish before the output has
      // ended, so the output is awaited below.
      completion: { onClose: true, onExit: true },
      // An empty string would leave stdin open.
      input: () => (options.input === undefined ? undefined : Buffer.from(options.input)),
      errors: (error, result) => {
        if (result.exitCode < 0) return error;
        exitCode = result.exitCode;
        // The output is emptied, or simple-git would copy and decode it all for a result that we do not use.
        result.stdOut.length = 0;
        return undefined;
      },
    })
      .env(env)
      .outputHandler((_command, stdout, stderr) => {
        // An empty chunk is emitted because simple-git sleeps for 50 ms after a command that has printed nothing.
        process.nextTick(() => stdout.emit('data', Buffer.alloc(0)));
        output = Promise.all([readAll(stdout as Readable), readAll(stderr as Readable)]);
      })
      .raw([...first, ...args]);
  } catch (error) {
    const reason = messageOf(error).split('\n')[0];
    if (reason?.includes('ENOENT')) throw new UserError('git was not found', 'Install git, or add it to your PATH.');
    throw new UserError(`git could not be run: ${reason}`, 'Check that `git status` works in this folder.');
  }
  if (exitCode === undefined || !output) throw new Error(`git ${args[0]} ended without a result`);
  const [stdout, stderr] = await output;
  return { exitCode, stdout, stderr: stderr.toString() };
}

function buildEnvironment({ detached, reachesRemote, isProbe }: GitOptions): NodeJS.ProcessEnv {
  const { GIT_NO_LAZY_FETCH, ...inherited } = Object.fromEntries(
    Object.entries(givenVariables.getStore() ?? process.env).filter(
      ([name]) => !(detached ? /^GIT_/ : MISLEADING).test(name),
    ),
  );
  if (reachesRemote) return { ...inherited, GIT_NO_LAZY_FETCH };
  if (isProbe) return { ...inherited, ...OFFLINE, GIT_NO_LAZY_FETCH: '1' };
  const mayFetch = GIT_NO_LAZY_FETCH ? GIT_NO_LAZY_FETCH === '0' : !detached && lazyFetching.getStore();
  return mayFetch ? inherited : { ...inherited, ...OFFLINE };
}

function readAll(stream: Readable): Promise<Buffer> {
  const chunks: Buffer[] = [];
  stream.on('data', (chunk: Buffer) => chunks.push(chunk));
  return new Promise((resolve) => stream.once('close', () => resolve(Buffer.concat(chunks))));
}
