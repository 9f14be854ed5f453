import { CommanderError } from 'commander';
import { printable } from '../render/text.ts';
import { UserError } from '../util/errors.ts';
import { warn } from './output.ts';
import { runProgram } from './program.ts';

// A reader such as `head` may leave early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') warn(`could not write the answer: ${error.message}`);
  process.exit(error.code === 'EPIPE' ? undefined : 2);
});

runProgram(process.argv.slice(2)).catch((error: unknown) => {
  // Commander has printed its help, its version or its own complaint.
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  // Status 1 is kept for checks that the user asked for.
  process.exitCode = 2;
  if (error instanceof UserError) {
    warn(error.message);
    process.stderr.write(`${printable(error.hint)}\n`);
  } else {
    warn('internal error; please report it with the lines below');
    const trace = error instanceof Error ? (error.stack ?? error.message) : String(error);
    process.stderr.write(`${trace.split('\n').map(printable).join('\n')}\n`);
  }
});
