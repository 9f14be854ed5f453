import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { homedir } from 'node:os';
import { type EvidenceSummary, openEngine } from '../engine/index.ts';
import { USER } from '../model/reader.ts';
import { describeUnreadableEdits } from '../render/coverage.ts';
import { SCHEMA } from '../render/json.ts';
import type { Screen } from '../render/terminal/screen.ts';
import { printable } from '../render/text.ts';
import { gitStart } from '../util/git-start.ts';

const WIDTH_OF_A_PIPE = 120;

export function currentScreen(): Screen {
  const { COLUMNS, FORCE_COLOR, NO_COLOR, TERM } = process.env;
  const terminal = Boolean(process.stdout.isTTY);
  const forced = Boolean(FORCE_COLOR) && FORCE_COLOR !== '0';
  return {
    terminal,
    home: homedir(),
    width: process.stdout.columns || Number(COLUMNS) || WIDTH_OF_A_PIPE,
    colour: !NO_COLOR && (forced || (terminal && TERM !== 'dumb')),
  };
}

/** Prints an answer, through git's pager when it is taller than the terminal. */
export async function show(lines: string[]): Promise<void> {
  const text = lines.length ? `${lines.join('\n')}\n` : '';
  const isTall = process.stdout.isTTY && lines.length >= process.stdout.rows;
  const pager = isTall ? await openEngine(USER).pager({ folder: process.cwd() }) : null;
  if (pager && pager !== 'cat' && (await runPager(pager, text))) return;
  process.stdout.write(text);
}

/** Prints lines directly, for output that a question or more lines will follow. */
export function showWithoutPager(lines: string[]): void {
  process.stdout.write(lines.map((line) => `${line}\n`).join(''));
}

/** Prints each value as JSON on a line of its own. */
export function showJson(...values: unknown[]): void {
  const json = values.map((value) => `${JSON.stringify(value)}\n`).join('');
  // JSON.stringify leaves these control characters unescaped, and terminals obey them.
  const text = json.replace(
    /[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  process.stdout.write(text);
}

/** Prints a result that has the fields of its command's JSON: as JSON if that was asked for, and otherwise as text. */
export async function showResult<Result extends object>(
  { json }: { json?: boolean },
  result: Result,
  render: (screen: Screen, result: Result) => string[],
): Promise<void> {
  if (json) showJson({ schema: SCHEMA, ...result });
  else await show(render(currentScreen(), result));
}

export function warn(message: string): void {
  process.stderr.write(`cc-blame: ${printable(message)}\n`);
}

/** Warns of edits that could not be read. It is for answers that have no footer to say so. */
export function warnOfUnreadable(summary: EvidenceSummary): void {
  const note = describeUnreadableEdits(summary);
  if (note) warn(note);
}

/**
 * Shows the text in the pager, and returns false if the pager failed. The pager runs as a git alias, so that it gets
 * git's shell, which on Windows is the one that finds `less`.
 */
async function runPager(pager: string, text: string): Promise<boolean> {
  const env = { LESS: 'FRX', LV: '-c', ...process.env };
  const { cwd, first } = gitStart('.');
  const args = [...first, '--no-pager', '-c', `alias.cc-blame-pager=!${pager}`, 'cc-blame-pager'];
  const child = spawn('git', args, { cwd, env, stdio: ['pipe', 'inherit', 'inherit'] });
  // Ctrl-C is the pager's to handle, and quitting it early closes the pipe.
  let wasInterrupted = false;
  process.on('SIGINT', () => {
    wasInterrupted = true;
  });
  child.stdin.on('error', () => {});
  child.stdin.end(text);
  const [status] = await once(child, 'close');
  return !status || wasInterrupted;
}
