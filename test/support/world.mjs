import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { runInProcess } from './in-process.mjs';
import { homeVariables, onWindows, resolvePath } from './platform.mjs';
import { Session } from './session.mjs';
import { runFromShell } from './small-shell.mjs';

export const LAUNCHER = resolvePath(fileURLToPath(new URL('../../bin/cc-blame.js', import.meta.url)));
export const DEV = { name: 'Dev', email: 'dev@example.com' };
export const ANA = { name: 'Ana Ruiz', email: 'ana@example.com' };
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Git's own template has a dozen sample hooks, which it would copy into every repository. */
const GIT_TEMPLATE = resolvePath(fileURLToPath(new URL('git-template', import.meta.url)));
const COMPILED_CODE = resolvePath(fileURLToPath(new URL('compiled-code.cjs', import.meta.url)));

/** Text with a newline after each line. */
export const lines = (...texts) => texts.map((text) => `${text}\n`).join('');

/**
 * One person's machine: a scratch home folder, and a clock that moves a minute with each step.
 * With `start: null` it keeps real time, as tests with real hooks or the real client need.
 */
export class World {
  constructor({ user = DEV, start = Date.now() - 20 * DAY } = {}) {
    this.home = resolvePath(fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'w'))));
    this.claudeFolder = `${this.home}/.claude`;
    this.storeFolder = `${this.home}/store`;
    this.time = start && Math.floor(start / 1000) * 1000;
    this.env = {
      PATH: process.env.PATH,
      ...homeVariables(this.home),
      CLAUDE_CONFIG_DIR: this.claudeFolder,
      CC_BLAME_HOME: this.storeFolder,
      CC_BLAME_MANAGED_SETTINGS: `${this.home}/managed`,
      GIT_CONFIG_NOSYSTEM: '1',
      LANG: 'C.UTF-8',
      TZ: 'UTC',
      ...shareCompiledCode(),
    };
    fs.mkdirSync(this.claudeFolder);
    const config = lines(
      `[user]\nname = ${user.name}\nemail = ${user.email}`,
      `[init]\ndefaultBranch = main\ntemplateDir = "${GIT_TEMPLATE}"`,
      // Git would start another process after each commit, fetch and push, to see whether it should tidy up.
      '[maintenance]\nauto = false\n[receive]\nautogc = false',
    );
    fs.writeFileSync(path.join(this.home, '.gitconfig'), config);
  }

  /** Moves the clock on and returns the new time. */
  tick(span = MINUTE) {
    if (this.time === null) return Date.now();
    this.time += span;
    return this.time;
  }

  /** Frees the disk early. Windows keeps a store that this process has opened until the run ends. */
  remove() {
    if (!onWindows) fs.rmSync(this.home, { recursive: true });
  }

  /** A plain folder in the home folder. */
  folder(name) {
    const root = resolvePath(this.home, name);
    fs.mkdirSync(root, { recursive: true });
    return new Checkout(this, root);
  }

  /** A new repository; `files`, if any, are its first commit. */
  repository(files, name = 'shop') {
    const repo = this.folder(name);
    repo.git('init', '-q');
    for (const [file, text] of Object.entries(files ?? {})) repo.write(file, text);
    if (files) repo.commit('Start');
    return repo;
  }

  clone(source, name, ...options) {
    const repo = this.folder(name);
    repo.git('clone', '-q', ...options, pathToFileURL(source.root).href, '.');
    return repo;
  }
}

export class Checkout {
  constructor(world, root) {
    this.world = world;
    this.root = root;
  }

  path(file) {
    return resolvePath(this.root, file);
  }

  read(file) {
    return fs.readFileSync(this.path(file), 'utf8');
  }

  /** Saves a file, as a person would. */
  write(file, text) {
    const saved = new Date(this.world.tick());
    fs.mkdirSync(path.dirname(this.path(file)), { recursive: true });
    fs.writeFileSync(this.path(file), text);
    fs.utimesSync(this.path(file), saved, saved);
  }

  append(file, text) {
    this.write(file, this.read(file) + text);
  }

  replace(file, oldText, newText) {
    const text = this.read(file);
    if (!text.includes(oldText)) throw new Error(`${file} does not hold ${JSON.stringify(oldText)}`);
    this.write(
      file,
      text.replace(oldText, () => newText),
    );
  }

  /** Runs any program here, with the world's environment and clock. */
  spawn(program, args, { env, cwd = '.', ...options } = {}) {
    return spawnSync(program, args, {
      cwd: this.path(cwd),
      env: { ...this.#environment(), ...env },
      encoding: 'utf8',
      maxBuffer: 2 ** 30,
      ...options,
    });
  }

  #environment() {
    const date = this.world.time && `${Math.floor(this.world.tick() / 1000)} +0000`;
    const dates = date ? { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date } : {};
    return { ...this.world.env, GIT_EDITOR: 'true', ...dates };
  }

  /** Like `spawn`, but several times as cheap. It is for a program that needs no input and leaves no process behind. */
  call(program, ...args) {
    return onWindows ? this.spawn(program, args) : runFromShell(program, args, this.root, this.#environment());
  }

  git(...args) {
    return succeeded(this.call('git', ...args)).trimEnd();
  }

  /** Commits everything, as the user or as `author`, and returns the commit's id. */
  commit(message = 'Change', author = undefined) {
    this.git('add', '-A');
    const identity = author ? ['-c', `user.name=${author.name}`, '-c', `user.email=${author.email}`] : [];
    this.git(...identity, 'commit', '-q', '-m', message);
    return this.#readHead() ?? this.git('rev-parse', 'HEAD');
  }

  /** Saves a process where the branch is a plain file in `.git`, as it is right after most commits. */
  #readHead() {
    try {
      return this.read(`.git/${this.read('.git/HEAD').match(/^ref: (.*)/)[1]}`).match(/^[\da-f]{40,}/)[0];
    } catch {
      return undefined;
    }
  }

  /** Starts a Claude Code session here. */
  claude(prompt = 'Make the change', options = {}) {
    return new Session(this, options).prompt(prompt);
  }

  /** Runs cc-blame as a process and returns `{ status, stdout, stderr }`. Use `ask` unless the process matters. */
  run(...args) {
    return this.spawn(process.execPath, [LAUNCHER, ...args]);
  }

  /** Like `run`, but in this process, which is several times as fast. */
  ask(...args) {
    return this.askWith({}, ...args);
  }

  /** Like `ask`, with more variables, with text on stdin or from another folder. */
  askWith({ env, input, cwd = '.' }, ...args) {
    return runInProcess(args, this.path(cwd), { ...this.#environment(), ...env }, input);
  }

  /** The output of a cc-blame call that has to succeed. */
  text(...args) {
    return succeeded(this.ask(...args));
  }

  /** The same from a real process, for a test that needs it to start afresh or to close its files. */
  processText(...args) {
    return succeeded(this.run(...args));
  }

  json(...args) {
    const end = args.includes('--') ? args.indexOf('--') : args.length;
    return JSON.parse(this.text(...args.toSpliced(end, 0, '--json')));
  }

  /** The verdict on each line of a file. */
  verdicts(file, ...options) {
    const [{ ranges }] = this.json(...options, '--', file).files;
    return ranges.flatMap((range) => Array(range.end - range.start + 1).fill(range));
  }

  /** Each line's actor, with `?` for a guess at Claude, and a person by name: `['claude', 'claude?', 'Dev']`. */
  owners(file, ...options) {
    return this.verdicts(file, ...options).map(({ actor, confidence, author }) => {
      if (actor === 'human') return author.name;
      return actor === 'claude' && confidence === 'likely' ? 'claude?' : actor;
    });
  }
}

/** Only `npm test` names a folder for that code, so the benchmarks and the real clients run the bundles as users do. */
function shareCompiledCode() {
  const { CC_BLAME_TEST_COMPILED } = process.env;
  return CC_BLAME_TEST_COMPILED && { CC_BLAME_TEST_COMPILED, NODE_OPTIONS: `--require "${COMPILED_CODE}"` };
}

function succeeded({ status, stdout, stderr, error }) {
  if (status !== 0) throw new Error(`exit status ${status}: ${error ?? (stderr || stdout)}`);
  return stdout;
}
