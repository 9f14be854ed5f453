import type { Concern, ReportedFile, ReportResult } from '../../engine/index.ts';
import { listAgentVerdicts, listDistinctVerdicts } from '../../model/contributors.ts';
import type { ReportJson } from '../../model/json/lines.ts';
import { splitGenerated } from '../../model/tally.ts';
import { sum } from '../../util/collections.ts';
import { count } from '../../util/numbers.ts';
import { oneLine } from '../text.ts';

type Concerns = ReportResult['concerns'];

/** How much each concern matters, for a change of the same size. */
const WEIGHTS: Record<Concern['kind'], number> = {
  sensitive: 4,
  'deleted-tests': 4,
  'skipped-tests': 4,
  rewrote: 3,
  untested: 1,
};
/** A deleted or skipped test counts as this many lines. */
const LINES_OF_A_TEST = 10;
const WEIGHT_OF_A_GUESS = 0.5;
const SENSITIVE = {
  secrets: 'a file of secrets',
  ci: 'the CI set-up',
  git: "git's hooks or settings",
  'claude-settings': "Claude Code's settings",
  'shell-startup': "a shell's start-up file",
};

/**
 * Sorts the files with a concern first, the weightiest at the top, and then the others by size. Generated files are
 * returned separately.
 */
export function sortForReading(
  files: readonly ReportedFile[],
  concerns: Concerns,
): { counted: ReportedFile[]; apart: ReportedFile[] } {
  const weights = new Map([...concerns].map(([file, own]) => [file, sum(own, (concern) => weigh(concern, file))]));
  const weightOf = (file: ReportedFile): number => weights.get(file) ?? 0;
  const sizeOf = ({ lines, removed }: ReportedFile): number => lines.length + removed.length;
  return splitGenerated(
    files.toSorted(
      (a, b) => weightOf(b) - weightOf(a) || sizeOf(b) - sizeOf(a) || Number(hasAgent(b)) - Number(hasAgent(a)),
    ),
  );
}

/** A concern's weight grows with the logarithm of the lines that it is about. */
function weigh(concern: Concern, file: ReportedFile): number {
  const lines =
    'count' in concern
      ? concern.count * (concern.kind === 'rewrote' ? 1 : LINES_OF_A_TEST)
      : listAgentVerdicts(file).length;
  return WEIGHTS[concern.kind] * Math.log2(1 + lines) * (concern.isGuess ? WEIGHT_OF_A_GUESS : 1);
}

function hasAgent(file: ReportedFile): boolean {
  return listAgentVerdicts(file).length > 0;
}

/**
 * Splits the files into those that get a row each, and those that share one row because no agent is known or suspected
 * to have touched them.
 */
export function foldOthers(files: ReportedFile[]): { listed: ReportedFile[]; folded: ReportedFile[] } {
  const isOfNote = (file: ReportedFile): boolean =>
    hasAgent(file) || listDistinctVerdicts([file]).some(({ actor }) => actor === 'unknown');
  const [listed, folded] = [files.filter(isOfNote), files.filter((file) => !isOfNote(file))];
  return listed.length && folded.length > 1 ? { listed, folded } : { listed: files, folded: [] };
}

/** Says in a few words what the agent did. `quote` formats a person's name. */
export function describeConcerns(concerns: readonly Concern[], quote = (name: string): string => name): string {
  return concerns
    .map(
      (concern) => `${oneLine(concern.agent)} ${concern.isGuess ? 'probably ' : ''}${describeConcern(concern, quote)}`,
    )
    .join('; ');
}

export function concernJson(concern: Concern): ReportJson['files'][number]['readFirst'][number] {
  return {
    kind: concern.kind,
    guessed: concern.isGuess,
    count: 'count' in concern ? concern.count : null,
    summary: describeConcerns([concern]),
  };
}

function describeConcern(concern: Concern, quote: (name: string) => string): string {
  switch (concern.kind) {
    case 'rewrote': {
      const [first = '', ...others] = concern.people;
      const more = others.length ? ` and ${count(others.length, 'other author')}` : '';
      return `${concern.onlyRemoves ? 'removed' : 'rewrote'} ${count(concern.count, 'line')} by ${quote(oneLine(first))}${more}`;
    }
    case 'sensitive':
      return `changed ${SENSITIVE[concern.sensitivity]}`;
    case 'deleted-tests':
      return `deleted ${count(concern.count, 'test')}`;
    case 'skipped-tests':
      return `skipped ${count(concern.count, 'test')}`;
    case 'untested':
      return 'edited it after its last test run';
  }
}
