// Node starts a program by forking, which costs a test's large process more than most git commands take. So within
// such a process, git is started by small shells that stay open.
import childProcess from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import fs from 'node:fs';
import { Socket } from 'node:net';
import { PassThrough } from 'node:stream';

const { execFileSync, spawn, spawnSync } = childProcess;
const END = randomUUID();
const ENDING = new RegExp(`${END} (\\d+)\\n$`);
const PIPES = ['in', 'out', 'errors'];
const STUCK_MS = 5000;
const chunk = Buffer.alloc(2 ** 16);
let shell;

/** Runs a program with no input, and gives `{ status, stdout, stderr }` as `spawnSync` would. Not for Windows. */
export function runFromShell(program, args, cwd, env) {
  shell ??= startShell();
  fs.writeSync(shell.commands, `${spellCall(program, args, { cwd, env })} </dev/null; echo "${END} $?"\n`);
  let output = Buffer.alloc(0);
  while (!ENDING.test(output.subarray(-50).toString())) {
    const size = fs.readSync(shell.stdout, chunk);
    if (size === 0) throw new Error(`the shell ended during ${program} ${args.join(' ')}`);
    output = Buffer.concat([output, chunk.subarray(0, size)]);
  }
  const [stdout, status] = output.toString().split(ENDING);
  return { status: Number(status), stdout, stderr: fs.readFileSync(shell.stderr, 'utf8') };
}

/**
 * Has this thread's `spawn` pass calls of git to shells, which keep their files in `folder`. Calls still overlap as they
 * do for users. Node itself starts a git that is not looked up in `PATH`, and one that gets its input bit by bit if it
 * can be cancelled or the file system has no named pipes.
 */
export function spawnGitFromShells(folder, PATH) {
  const idle = [];
  const start = () => {
    const files = fs.mkdtempSync(`${folder}/shell`);
    const hasPipes = spawnSync('mkfifo', PIPES, { cwd: files }).status === 0;
    return { files, hasPipes, process: spawn('/bin/sh', { env: {}, stdio: ['pipe', 'pipe', 'ignore'] }) };
  };
  childProcess.spawn = (program, args, options) => {
    if (program !== 'git' || options.env.PATH !== PATH || options.stdio) return spawn(program, args, options);
    if (idle.length === 0) idle.push(start());
    const streams = args.includes('--batch');
    if (streams && (options.signal || !idle.at(-1).hasPipes)) return spawn(program, args, options);
    const one = idle.pop();
    const child = (streams ? streamFromShell : spawnFromShell)(one, spellCall(program, args, options));
    return child.once('exit', () => idle.push(one));
  };
}

/** Starts a git that gets its input bit by bit. It ends once the caller has closed the named pipes. */
function streamFromShell({ files, process: shell }, call) {
  const paths = PIPES.map((name) => `${files}/${name}`);
  // A pipe that is opened for both directions does not wait for its other end.
  const [stdin, stdout, stderr] = paths.map((path, index) => {
    const fd = fs.openSync(path, fs.constants.O_RDWR | fs.constants.O_NONBLOCK);
    return new Socket({ fd, readable: index > 0, writable: index === 0 });
  });
  const [from, to, errors] = paths.map(quote);
  shell.stdin.write(`{ ${call}; } <${from} >${to} 2>${errors}; echo $?\n`);
  let timer;
  // If the pipes were closed before the shell had opened them, it would wait for ever.
  const kill = () => (timer ??= setTimeout(() => shell.kill(), STUCK_MS));
  const child = Object.assign(new EventEmitter(), { stdin, stdout, stderr, kill, ref() {}, unref() {} });
  shell.stdout.once('data', (status) => {
    clearTimeout(timer);
    timer = 0;
    setImmediate(() => {
      for (const pipe of [stdin, stdout, stderr]) pipe.destroy();
      for (const event of ['exit', 'close']) child.emit(event, Number(status));
    });
  });
  return child;
}

function spawnFromShell({ files, process: { stdin: commands, stdout: statuses } }, call) {
  const child = Object.assign(new EventEmitter(), {
    stdin: new PassThrough(),
    stdout: new PassThrough(),
    stderr: new PassThrough(),
  });
  // The caller writes all of the input in this turn of the event loop.
  setImmediate(() => {
    const input = child.stdin.read();
    if (input) fs.writeFileSync(`${files}/stdin`, input);
    const [from, to, errors] = [input ? `${files}/stdin` : '/dev/null', `${files}/stdout`, `${files}/stderr`].map(
      quote,
    );
    commands.write(`{ ${call}; } <${from} >${to} 2>${errors}; echo $?\n`);
  });
  statuses.once('data', (status) => {
    for (const name of ['stdout', 'stderr']) {
      child[name].end(fs.readFileSync(`${files}/${name}`));
      // A process that a git hook has left behind may still write to the file.
      fs.unlinkSync(`${files}/${name}`);
    }
    setImmediate(() => {
      for (const event of ['exit', 'close']) child.emit(event, Number(status));
    });
  });
  return child;
}

function spellCall(program, args, { cwd, env }) {
  const variables = Object.entries(env).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${quote(value)}`,
  );
  return `cd -P ${quote(cwd ?? process.cwd())} && ${[...variables, ...[program, ...args].map(quote)].join(' ')}`;
}

function quote(word) {
  return `'${String(word).replaceAll("'", "'\\''")}'`;
}

/** Named pipes can be read and written while this thread blocks, which the pipes of `spawn` cannot. */
function startShell() {
  // TMPDIR may name a file system that has no named pipes, such as exFAT.
  const folder = fs.mkdtempSync('/tmp/sh');
  execFileSync('mkfifo', ['commands', 'stdout'], { cwd: folder });
  fs.writeFileSync(`${folder}/stderr`, '');
  // The shell ends with this process, which holds the only writing end of its input.
  const script = 'exec /bin/sh 2>>stderr <commands >stdout';
  spawn('/bin/sh', ['-c', script], { cwd: folder, env: {}, stdio: 'ignore' }).unref();
  const open = (name, flags) => fs.openSync(`${folder}/${name}`, flags);
  const ends = { commands: open('commands', 'w'), stdout: open('stdout', 'r'), stderr: open('stderr', 'r') };
  fs.rmSync(folder, { recursive: true });
  return ends;
}
