// Node starts a program by forking, which costs a test's large process more than most git commands take. So the tests'
// own calls of git are started by one small shell that stays open.
import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';

const END = randomUUID();
const ENDING = new RegExp(`${END} (\\d+)\\n$`);
const chunk = Buffer.alloc(2 ** 16);
let shell;

/** Runs a program with no input, and gives `{ status, stdout, stderr }` as `spawnSync` would. Not for Windows. */
export function runFromShell(program, args, cwd, env) {
  shell ??= startShell();
  const variables = Object.entries(env).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${quote(value)}`,
  );
  const words = [...variables, ...[program, ...args].map(quote)].join(' ');
  fs.writeSync(shell.commands, `cd -P ${quote(cwd)} && ${words} </dev/null; echo "${END} $?"\n`);
  let output = Buffer.alloc(0);
  while (!ENDING.test(output.subarray(-50).toString())) {
    const size = fs.readSync(shell.stdout, chunk);
    if (size === 0) throw new Error(`the shell ended during ${program} ${args.join(' ')}`);
    output = Buffer.concat([output, chunk.subarray(0, size)]);
  }
  const [stdout, status] = output.toString().split(ENDING);
  return { status: Number(status), stdout, stderr: fs.readFileSync(shell.stderr, 'utf8') };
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
