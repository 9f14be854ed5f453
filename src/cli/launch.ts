// Runs the program from the compiled code of an earlier run, which halves the start-up. Node 20 cannot do that itself.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename } from 'node:path';
import { Script } from 'node:vm';
import { BUILD } from '../util/build.ts';
import { environmentOf } from '../util/environment.ts';
import { attempt } from '../util/errors.ts';
import { replaceFile } from '../util/replace-file.ts';
import { isCommand } from './command-names.ts';

/**
 * After this much processor time V8 has dropped the start-up code, and saving what is left would slow every later
 * start.
 */
const MAX_CPU_SECONDS_TO_SAVE = 2;

const [first = '', ...rest] = process.argv.slice(2);
const { stateFolder } = environmentOf(process.env, homedir());
const folder = `${stateFolder}/compiled`;
const doesRealWork = first !== '' && ![first, ...rest].some((arg) => /^(?:help|--help|-h|--version|-V)$/.test(arg));
const parts = new Map<string, { exports: unknown; script: Script; file: string }>();

process.once('exit', (status) => status === 0 && doesRealWork && saveCompiled());
(loadPart('program') as typeof import('./main.ts')).main();

/** Runs one of the files that scripts/program-parts.mjs has cut the program into, and returns its exports. */
function loadPart(part: string): unknown {
  if (parts.has(part)) return parts.get(part)?.exports;
  const filename = `${__dirname}/${part}.cjs`;
  // V8 compiles only the functions that are called, so each command has its own file of compiled code.
  const file = `${folder}/${BUILD}-${process.version}-${process.arch}-${part}-${isCommand(first) ? first : 'blame'}`;
  // `compileFunction` would not do, because it gives its compiled code only before anything has run.
  const source = `(function (exports, require, module, __filename, __dirname) {${readFileSync(filename, 'latin1')}\n})`;
  const script = new Script(source, { filename, cachedData: attempt(() => readFileSync(file)) ?? undefined });
  const load = (name: string): unknown => (name.startsWith('./') ? loadPart(basename(name, '.cjs')) : require(name));
  const own = { exports: {} };
  script.runInThisContext()(own.exports, load, own, filename, __dirname);
  parts.set(part, { exports: own.exports, script, file });
  return own.exports;
}

/**
 * Saves the compiled code of every part if any part had none. A newly loaded part calls functions of the other parts
 * for the first time, so their saved code is incomplete too.
 */
function saveCompiled(): void {
  if ([...parts.values()].every(({ script }) => script.cachedDataRejected === false)) return;
  if (process.cpuUsage().user / 1e6 > MAX_CPU_SECONDS_TO_SAVE) return;
  // Nothing is saved before the store exists, because the store makes the state folder private only if it is empty.
  if (!existsSync(`${stateFolder}/store.db`)) return;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const name of readdirSync(folder)) if (isOfOtherBuild(name)) rmSync(`${folder}/${name}`, { force: true });
    // V8 runs compiled code without checking it, so each file is written whole before it gets its name.
    for (const { script, file } of parts.values()) replaceFile(file, script.createCachedData(), { mode: 0o600 });
  } catch {
    // If the compiled code cannot be saved, commands only start more slowly.
  }
}

/**
 * Matches only the names that `loadPart` makes, because CC_BLAME_HOME may name a folder with the user's own files too.
 */
function isOfOtherBuild(name: string): boolean {
  return /^[\da-f]{12}-v\d/.test(name) && !name.startsWith(BUILD);
}
