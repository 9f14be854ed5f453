import type { Concern, ReportedFile, ReportResult } from '../../engine/index.ts';
import { isAgent } from '../../model/agent.ts';
import { splitGenerated } from '../../model/tally.ts';
import { count, grouped, oneLine } from '../text.ts';

type Concerns = ReportResult['concerns'];

const KINDS: Concern['kind'][] = ['rewrote', 'sensitive', 'deleted-tests', 'skipped-tests', 'untested'];
const SENSITIVE = {
  secrets: 'a file of secrets',
  ci: 'the CI set-up',
  git: "git's hooks or settings",
  'claude-settings': "Claude Code's settings",
  'shell-startup': "a shell's start-up file",
};

/** Files with a concern come first, those that are proven before guesses; then by size. Generated files stand apart. */
export function inReadingOrder(
  files: readonly ReportedFile[],
  concerns: Concerns,
): { counted: ReportedFile[]; apart: ReportedFile[] } {
  const rankOf = (file: ReportedFile): number =>
    Math.min(
      2 * KINDS.length,
      ...(concerns.get(file) ?? []).map(({ kind, isGuess }) => KINDS.indexOf(kind) + (isGuess ? KINDS.length : 0)),
    );
  const sizeOf = ({ lines, removed }: ReportedFile): number => lines.length + removed.length;
  return splitGenerated(
    files.toSorted(
      (a, b) => rankOf(a) - rankOf(b) || sizeOf(b) - sizeOf(a) || Number(hasAgent(b)) - Number(hasAgent(a)),
    ),
  );
}

export function hasAgent(file: ReportedFile): boolean {
  return isAgent(file.lastTouched) || file.removed.some(isAgent) || file.lines.some(({ verdict }) => isAgent(verdict));
}

/** What the agent did, in a few words. `quote` sets a person's name. */
export function concernsText(concerns: readonly Concern[], quote = (name: string): string => name): string {
  return concerns.map((concern) => describe(concern, quote) + (concern.isGuess ? '?' : '')).join('; ');
}

export function concernJson(concern: Concern): Record<string, unknown> {
  return {
    kind: concern.kind,
    guessed: concern.isGuess,
    count: 'count' in concern ? concern.count : null,
    summary: concernsText([concern]),
  };
}

function describe(concern: Concern, quote: (name: string) => string): string {
  switch (concern.kind) {
    case 'rewrote': {
      const [first = '', ...others] = concern.people;
      const more = others.length ? ` and ${grouped(others.length)} more` : '';
      return `removed or rewrote ${count(concern.count, 'line')} by ${quote(oneLine(first))}${more}`;
    }
    case 'sensitive':
      return `sensitive: ${SENSITIVE[concern.sensitivity]}`;
    case 'deleted-tests':
      return `deleted ${count(concern.count, 'test')}`;
    case 'skipped-tests':
      return `skipped ${count(concern.count, 'test')}`;
    case 'untested':
      return 'edited after the last test run';
  }
}
