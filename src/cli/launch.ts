// Runs program.cjs from compiled code that an earlier run kept, which halves the start-up. Node 20 cannot do that itself.
import { existsSync, mkdirSync, readFileSync, renameSync, unlinkSync, writeFileSync } from 'node:fs';
import { Script } from 'node:vm';
import { BUILD } from '../util/build.ts';
import { isCommand } from './command-names.ts';

const [first = '', ...rest] = process.argv.slice(2);
const program = `${__dirname}/program.cjs`;
const folder = `${__dirname}/compiled`;
// V8 compiles only what is called, so each command has its own, and so has each form of its output.
const form =
  ['--json', '--hook', '--html', '--line-porcelain', '--prepare'].find((flag) => process.argv.includes(flag)) ?? '';
const file = `${folder}/${isCommand(first) ? first : 'blame'}${form}-${BUILD}-${process.version}-${process.arch}`;

const script = new Script(readFileSync(program, 'latin1'), { filename: program, cachedData: readCompiled() });
const doesRealWork = first !== '' && ![first, ...rest].some((arg) => /^(?:help|--help|-h|--version|-V)$/.test(arg));
if (script.cachedDataRejected !== false && doesRealWork) process.once('exit', (status) => status || keepCompiled());
script.runInThisContext()(require, __dirname, program);

function readCompiled(): Buffer | undefined {
  try {
    return readFileSync(file);
  } catch {
    return undefined;
  }
}

function keepCompiled(): void {
  const draft = `${file}.${process.pid}`;
  try {
    mkdirSync(folder, { recursive: true });
    // V8 runs these bytes unchecked, so they must be whole before they get their name.
    writeFileSync(draft, script.createCachedData(), { flush: true });
    renameSync(draft, file);
  } catch {
    // An installation that cannot be written only starts more slowly.
    if (existsSync(draft)) unlinkSync(draft);
  }
}
