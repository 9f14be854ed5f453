import { CommanderError } from 'commander';
import { printable } from '../render/text.ts';
import { UserError } from '../util/errors.ts';
import { warn } from './output.ts';
import { runProgram } from './program.ts';

export function main(): void {
  // A program such as `head` may close the pipe early, which is not a failure.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') warn(`could not write the answer: ${error.message}`);
    process.exit(error.code === 'EPIPE' ? undefined : 2);
  });
  void runCommand(process.argv.slice(2));
}

/** Runs one command line, and reports a failure on stderr and in `process.exitCode`. */
export async function runCommand(args: string[]): Promise<void> {
  try {
    await runProgram(args);
  } catch (error) {
    // Commander has printed its help, its version or its own complaint. Status 1 is kept for checks that the user asked for.
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
    if (!(error instanceof CommanderError)) printFailure(error);
  }
}

function printFailure(error: unknown): void {
  if (error instanceof UserError) {
    warn(error.message);
    process.stderr.write(`${printable(error.hint)}\n`);
    return;
  }
  warn('internal error; please report it with the lines below');
  const trace = error instanceof Error ? (error.stack ?? error.message) : String(error);
  process.stderr.write(`${trace.split('\n').map(printable).join('\n')}\n`);
}
