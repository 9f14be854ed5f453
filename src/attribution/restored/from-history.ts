import { at, type Line, LineTable } from '../../diff/line-table.ts';
import { matchSequences, UNMATCHED } from '../../diff/patience.ts';
import type { Edit } from '../../model/edit.ts';
import type { Confidence, Verdict } from '../../model/verdict.ts';
import { getOrInsert, unique } from '../../util/collections.ts';
import { hashOf } from '../../util/hash.ts';
import { splitLines } from '../../util/text.ts';
import { ancestorsOf, type Change, type ChangeInfo, type ChangeTexts, latestTimeOf, precedes } from '../change.ts';
import { isImport, totalWeight } from '../distinctiveness.ts';
import { MAX_RESTORED_AGE_MS, MAX_RESTORED_VERSIONS } from '../thresholds.ts';
import { type RestoredRun, RestoredRunFinder, rateRestoring } from './runs.ts';

/** A run of lines that the change `lostBy` deleted. Its `sourceStart` is an index in the text before that change. */
export interface RunFromHistory extends RestoredRun {
  lostBy: Pick<ChangeInfo, 'ref'>;
}

/**
 * Whether a change has to be searched for restored text. Most files have no evidence, so restoring cannot change their
 * verdicts and their history is not read.
 */
export function mayRestoreText(change: ChangeInfo, edits: readonly Edit[], hasTeamEvidence: boolean): boolean {
  if (change.kind === 'merge' || change.deletesFile) return false;
  return hasTeamEvidence || isRevert(change) || edits.some((edit) => precedes(edit, latestTimeOf(change)));
}

/** Recognizes a revert by the subjects that `git revert` writes. */
function isRevert({ commit }: ChangeInfo): boolean {
  return /^(?:Revert|Reapply) "/.test(commit?.subject ?? '');
}

/** Text that was deleted before this time is not looked for in the change. */
export function restoresSince({ modified, committed }: ChangeInfo): number {
  return (modified ?? committed) - MAX_RESTORED_AGE_MS;
}

/** Finds those of a file's `changes` that may have deleted text which `change` restores, newest first. */
export function findPossibleDeletions(change: ChangeInfo, changes: readonly ChangeInfo[]): ChangeInfo[] {
  return ancestorsOf(change, changes)
    .filter(({ ref, kind, committed }) => ref.before && kind === 'commit' && committed >= restoresSince(change))
    .sort((a, b) => b.committed - a.committed || b.index - a.index)
    .slice(0, MAX_RESTORED_VERSIONS);
}

/** Stands for one trimmed text. Equal texts share one object, so they are compared by identity. */
interface Trimmed {
  text: string;
  lastSeenIn: readonly PlainLine[] | null;
}

/** A line that is not normalized, which is far quicker to make than a `Line`. */
interface PlainLine {
  text: string;
  trimmed: Trimmed;
}

/** Finds the text of earlier versions in the changes of one file. */
export class EarlierVersions {
  readonly #table: LineTable;
  readonly #trimmed = new Map<string, Trimmed>();
  readonly #lines = new Map<string, PlainLine>();
  readonly #versions = new Map<string, readonly PlainLine[]>();

  constructor(path: string) {
    this.#table = new LineTable(path);
  }

  /**
   * Returns hashes of the lines, without their indentation, that a file has on only one side of a change. Comparing
   * what one change gained with what another lost rules out nearly all deletions.
   */
  hashLinesOnly(side: keyof ChangeTexts, texts: ChangeTexts): number[] {
    const [lines, others] = [this.#linesIn(texts[side]), this.#linesIn(texts[side === 'after' ? 'before' : 'after'])];
    for (const { trimmed } of others) trimmed.lastSeenIn = others;
    const own = lines.filter(({ trimmed }) => trimmed.lastSeenIn !== others);
    return unique(own.map(({ trimmed }) => hashOf(trimmed.text) % 2 ** 30));
  }

  /**
   * Finds the runs that `change` restores from the text before one of the `sources`. `kept` are lines that only git's
   * diff calls added. Where runs overlap, the first one counts.
   */
  runsIn(change: Change, sources: readonly Change[], kept: readonly number[]): RunFromHistory[] {
    const { before, after } = change;
    const [old, now] = [this.#linesIn(before), this.#linesIn(after)];
    const unchanged = [...findKeptLines(kept, before, after), ...findReorderedImports(old, now)].map(
      ([start, sourceStart]): RunFromHistory => ({
        start,
        sourceStart,
        length: 1,
        confidence: 'certain',
        lostBy: change,
      }),
    );
    if (sources.length === 0) return unchanged;
    const finder = new RestoredRunFinder(this.#table.lines(before), this.#table.lines(after));
    const runsFrom = (lostBy: Change): RunFromHistory[] => {
      const earlier = lostBy.before;
      const source = this.#table.lines(earlier);
      const rate = (anchors: number[]): Confidence | undefined => {
        if (isRevert(change)) return 'certain';
        const confidence = rateRestoring(anchors.map((index) => at(source, index)));
        // Scattered single lines are only a guess, because they also come back when someone undoes a rename by hand.
        return confidence && after !== earlier && !hasNeighbours(anchors, source) ? 'likely' : confidence;
      };
      return finder.findRuns(source, rate).map((run) => ({ ...run, lostBy }));
    };
    return [...sources.flatMap(runsFrom), ...unchanged];
  }

  #linesIn(text: string): readonly PlainLine[] {
    return getOrInsert(this.#versions, text, () =>
      splitLines(text).map((line) => this.#lines.get(line) ?? this.#add(line)),
    );
  }

  #add(text: string): PlainLine {
    const bare = text.trim();
    const line = { text, trimmed: getOrInsert(this.#trimmed, bare, () => ({ text: bare, lastSeenIn: null })) };
    this.#lines.set(text, line);
    return line;
  }
}

/**
 * Whether a restored line goes back to its earlier owner. A single restored line is not enough to overrule an edit that
 * spells the line out, or to take the line from a colleague. An edit is never overruled in favour of an older edit.
 */
export function keepsEarlierOwner(own: Verdict, earlier: Verdict, confidence: Confidence): boolean {
  const wasWritten = own.actor !== 'human' && own.confidence === 'certain' && own.basis !== 'restored';
  if (confidence !== 'certain') return own.mine && !wasWritten;
  return !wasWritten || (own.basis !== 'carried' && (earlier.actor === 'human' || earlier.actor === 'bot'));
}

/** Returns the earlier verdict, but with the commit and author that git names for the line now. */
export function asRestored(own: Verdict, earlier: Verdict, confidence: Confidence): Verdict {
  const { commit, author, mine } = own;
  return {
    ...earlier,
    commit,
    author,
    mine,
    confidence: confidence === 'certain' ? earlier.confidence : 'likely',
    basis: 'restored',
    restoredFrom: earlier.restoredFrom ?? earlier.commit,
  };
}

/** Whether two of the lines at these ascending indexes have nothing but boilerplate between them. */
function hasNeighbours(indexes: readonly number[], lines: readonly Line[]): boolean {
  return indexes.slice(1).some((end, step) => totalWeight(lines.slice(at(indexes, step) + 1, end)) === 0);
}

/** A line's index in the text after a change, and in the text before it. */
type SameLine = [index: number, oldIndex: number];

function findKeptLines(indexes: readonly number[], before: string, after: string): SameLine[] {
  if (indexes.length === 0) return [];
  const oldIndexes = matchSequences(splitLines(before), splitLines(after));
  return indexes
    .map((index): SameLine => [index, oldIndexes[index] ?? UNMATCHED])
    .filter(([, old]) => old !== UNMATCHED);
}

/** Pairs the imports of a change that reordered them, since git calls some of those deleted and added again. */
function findReorderedImports(before: readonly PlainLine[], after: readonly PlainLine[]): SameLine[] {
  const start = before.findIndex((line, index) => line !== after[index]);
  const end = before.findLastIndex((line, index) => line !== after[index + after.length - before.length]);
  if (!before.slice(start, end + 1).some(({ text }) => isImport(text))) return [];
  const old = indexImports(before);
  const same = [...indexImports(after)].flatMap(([line, index]): SameLine[] => {
    const oldIndex = old.get(line);
    return oldIndex === undefined ? [] : [[index, oldIndex]];
  });
  return same.some(([, oldIndex], step) => oldIndex < (same[step - 1]?.[1] ?? 0)) ? same : [];
}

/** Returns the index of each import line that occurs only once in the text. */
function indexImports(lines: readonly PlainLine[]): Map<PlainLine, number> {
  const indexes = new Map<PlainLine, number>();
  lines.forEach((line, index) => {
    if (isImport(line.text)) indexes.set(line, indexes.has(line) ? -1 : index);
  });
  return new Map([...indexes].filter(([, index]) => index >= 0));
}
