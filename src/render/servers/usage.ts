import { version } from '../../../package.json';
import { printable } from '../text.ts';

/** What a server prints in place of serving. Null when every argument is one that it `accepts`. */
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
