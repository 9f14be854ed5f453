import { version } from '../../../package.json';
import { printable } from '../text.ts';

/**
 * Returns what a server prints instead of serving: its version, its help or an error. Returns null when every argument
 * matches `accepts`.
 */
export function answerUsage(
  name: string,
  what: string,
  args: string[],
  accepts: RegExp,
): { text: string; status: number } | null {
  const other = args.find((arg) => !accepts.test(arg));
  if (other === undefined) return null;
  if (other === '--version' || other === '-V') return { text: `${version}\n`, status: 0 };
  const usage = `Usage: ${name} [--stdio]\n${what} that says who wrote each line, and why. It speaks on stdin and stdout.\n`;
  if (other === '--help' || other === '-h') return { text: usage, status: 0 };
  return { text: `${name}: unknown argument '${printable(other)}'\n${usage}`, status: 2 };
}
