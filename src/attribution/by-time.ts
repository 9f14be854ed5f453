import { at, idsOf, type LineTable } from '../diff/line-table.ts';
import type { TextDiff } from '../diff/text-diff.ts';
import type { Edit } from '../model/edit.ts';
import { entry } from '../util/collections.ts';
import { type Candidate, type Change, descends, type EditMatches, type LineMatch, precedes } from './change.ts';
import { MAX_COMMIT_DELAY_MS, MAX_REBASE_MS, MIN_FRAGMENT_CHARS, SAVED_LATER_MS } from './thresholds.ts';

type Fit = 'confirmed' | 'possible' | 'ruled out';

/** Whether an edit can have changed lines that its own text does not show. */
export function reachesUnseen({ content }: Edit): boolean {
  if (content.form === 'command') return content.reach !== 'texts' || content.texts.length === 0;
  return content.form === 'touch' || content.form === 'copy' || content.form === 'delete';
}

export function goesByTime(edit: Edit): boolean {
  return edit.timed && reachesUnseen(edit);
}

/** Gives each edit known only by time and path to the first change after it by the person whose edit it is. */
export class TimeAssigner {
  readonly #changes: readonly Change[];
  readonly #byAuthorTime: readonly Change[];
  readonly #edits: readonly Candidate[];
  readonly #table: LineTable;
  readonly #takers = new Map<Edit, Change[]>();
  readonly #essences = new Map<string, string>();
  readonly #newLines = new Map<Change, Set<number>>();

  constructor(changes: readonly Change[], edits: readonly Candidate[], table: LineTable) {
    this.#changes = changes;
    this.#byAuthorTime = changes.toSorted((a, b) => a.authored - b.authored);
    this.#edits = edits.filter(goesByTime);
    this.#table = table;
  }

  /** Oldest first. */
  editsOf(change: Change): Candidate[] {
    return this.#edits.filter(
      (edit) => isOpenTo(change, edit) && entry(this.#takers, edit, () => this.#takersOf(edit)).includes(change),
    );
  }

  #takersOf(edit: Candidate): Change[] {
    const normalize = (text: string): string => entry(this.#essences, text, () => this.#table.normalized(text));
    const open = this.#byAuthorTime.filter((change) => isOpenTo(change, edit));
    const fits = new Map<Change, Fit>();
    const fitIn = (change: Change): Fit => entry(fits, change, () => fitOf(change, edit, normalize));
    const later = open.filter((change) => precedes(edit, change.authored));
    const next = later.find((change) => change.kind !== 'merge');
    const confirmed = [...later, ...open.toReversed()].find(
      (change) => change.kind !== 'merge' && fitIn(change) === 'confirmed',
    );
    const amended = findAmended(open.filter((change) => !precedes(edit, change.authored)));
    // A plain rebase looks the same as a fix-up, but leaves a later commit to take the edit.
    const wasOnlyRebased = amended && next && next.authored <= amended.committed && holdsOldText(next, edit, normalize);
    const merge = later.find(
      (change) => change.kind === 'merge' && change.authored <= (next?.authored ?? Number.POSITIVE_INFINITY),
    );
    const takers = confirmed
      ? [confirmed]
      : [wasOnlyRebased ? undefined : amended, merge, next].filter((change) => change && fitIn(change) !== 'ruled out');
    return open.filter((change) => takers.some((taker) => taker && this.#carries(change, taker)));
  }

  /** A cherry-pick or a squash of the change that took the edit, made while that one is still on a branch. */
  #carries(change: Change, original: Change): boolean {
    if (change.identity === original.identity) return true;
    if (change.kind === 'merge' || change.authored < original.authored) return false;
    if (descends(change, this.#changes.indexOf(original))) return false;
    const newLinesOf = (one: Change): Set<number> => entry(this.#newLines, one, () => findNewLines(one, this.#table));
    const lines = [...newLinesOf(original)];
    return 2 * lines.filter((id) => newLinesOf(change).has(id)).length > lines.length;
  }
}

/** At least those changes that any of the edits, oldest first, could belong to. */
export function changesRivalling(edits: readonly Edit[], changes: readonly Change[]): Change[] {
  const [first, last] = [edits[0], edits.at(-1)];
  if (!first || !last) return [];
  const end = edits.some(({ content }) => content.form === 'delete') ? Infinity : last.time + MAX_COMMIT_DELAY_MS;
  return changes.filter((change) => precedes(first, change.committed) && (change.modified ?? change.authored) <= end);
}

/** Claims what content left unexplained for the edits, oldest first, that were assigned to the change. */
export function explainByTime(
  change: Change,
  sides: TextDiff,
  reformatted: ReadonlyMap<number, number>,
  edits: readonly Candidate[],
  matches: EditMatches,
  table: LineTable,
): void {
  const { added, removed } = matches;
  const relaid = new Set(reformatted.values());
  const { gaps } = sides;
  const lastCall = Math.max(edits.at(-1)?.time ?? 0, matches.latest?.edit.time ?? 0);
  const isSavedLater = change.modified !== null && change.modified > lastCall + SAVED_LATER_MS;

  for (const edit of edits.toReversed()) {
    const { content } = edit;
    const claim = claimOf(edit, isSavedLater);
    const reach = content.form === 'command' ? content.reach : 'any';
    const marks = content.form === 'command' ? content.texts.map((text) => table.normalized(text)).filter(Boolean) : [];
    // Lines that the log spells out are the edit's, however much later the file was saved.
    const fragment = content.form === 'touch' ? table.normalized(content.newStart ?? '') : '';
    const spelledClaim = fragment && claimOf(edit, false);
    const sizeBefore = added.size + removed.size;
    const claimAdded = (index: number): boolean => {
      const earlier = added.get(index);
      // What looked like a person's alteration may be this edit's doing.
      if (earlier && !(earlier.actor === 'mixed' && earlier.edit.time <= edit.time)) return false;
      const { normalized } = at(sides.after, index);
      added.set(
        index,
        spelledClaim && normalized.length >= MIN_FRAGMENT_CHARS && fragment.includes(normalized)
          ? spelledClaim
          : lineClaim,
      );
      return true;
    };
    const onlyMoves =
      content.form === 'copy' && content.moved && (change.renamesFile || (edit.isRename && !change.before));
    // With no earlier text to compare, nothing says which lines an edit in place changed.
    const isVague = change.kind === 'unversioned' && edit.tool !== 'Write' && content.form === 'touch';
    const lineClaim: LineMatch = isVague ? { ...claim, actor: 'unknown' } : claim;
    if (reach === 'any' && !onlyMoves) {
      if (content.form !== 'delete') for (const index of sides.after.keys()) claimAdded(index);
      for (const index of sides.before.keys()) if (!removed.has(index)) removed.set(index, claim);
    }
    for (const [oldStart, oldEnd, newStart, newEnd] of reach === 'any' ? [] : gaps) {
      let rewrote = reach === 'texts' && newStart === newEnd;
      if (reach === 'end' && newEnd === sides.after.length)
        for (let index = newStart; index < newEnd; index++) claimAdded(index);
      for (let index = newStart; index < newEnd; index++) {
        const isMarked = reach === 'marked' && marks.some((mark) => at(sides.after, index).normalized.includes(mark));
        if (isMarked || (reach === 'layout' && reformatted.has(index))) rewrote = claimAdded(index) || rewrote;
      }
      for (let index = oldStart; rewrote && index < oldEnd; index++) {
        if (!removed.has(index) && (reach !== 'layout' || relaid.has(index))) removed.set(index, claim);
      }
    }
    if (reach !== 'any' && added.size + removed.size === sizeBefore) continue;
    if (!matches.usage.has(edit)) matches.usage.set(edit, { whole: true, lines: new Map() });
    if (edit.time >= (matches.latest?.edit.time ?? 0)) matches.latest = claim;
    matches.personMayBeLast =
      !onlyMoves &&
      gaps.some(([, , start, end]) => sides.after.slice(start, end).some((_, step) => !added.has(start + step)));
  }
}

/** A command shows only the text it wrote. What stood in the very place of that text is probably its doing too. */
export function claimReplaced({ added, removed, usage }: EditMatches, sides: TextDiff): void {
  if (![...usage.keys()].some(({ content }) => content.form === 'command')) return;
  const { after, gaps } = sides;
  for (const [oldStart, oldEnd, newStart, newEnd] of gaps) {
    const claim = added.get(newStart);
    const fillsGap =
      newEnd > newStart && after.slice(newStart, newEnd).every((_, step) => added.get(newStart + step) === claim);
    if (!fillsGap || claim?.edit.content.form !== 'command') continue;
    const guess: LineMatch = { ...claim, confidence: 'likely', basis: 'command' };
    for (let index = oldStart; index < oldEnd; index++) if (!removed.has(index)) removed.set(index, guess);
  }
}

/** Amending and squashing keep the author time. Of commits rewritten together, the newest is the one worked on. */
function findAmended(rewritten: Change[]): Change | undefined {
  const first = rewritten.reduce((earliest, change) => Math.min(earliest, change.committed), Number.POSITIVE_INFINITY);
  return rewritten.findLast((change) => change.committed <= first + MAX_REBASE_MS);
}

function holdsOldText(change: Change, { content }: Edit, normalize: (text: string) => string): boolean {
  return normalize(change.before).includes(content.form === 'touch' ? fragmentOf(content.oldStart, normalize) : '');
}

/** A cut can fall inside a quoted key, whose quotes the normalized would drop. */
function fragmentOf(start: string | undefined, normalize: (text: string) => string): string {
  return normalize(start ?? '').replace(/"\w*"?$/, '');
}

function findNewLines({ before, after }: Change, table: LineTable): Set<number> {
  const known = new Set(idsOf(table.lines(before)));
  return new Set(idsOf(table.lines(after).filter((line) => line.hasWords && !known.has(line.id))));
}

function claimOf(edit: Edit, isSavedLater: boolean): LineMatch {
  const basis = edit.content.form === 'touch' ? 'time' : 'command';
  if (edit.strength === 'unknown') return { actor: 'unknown', confidence: 'likely', basis, edit };
  if (isSavedLater && basis === 'time') return { actor: 'unknown', confidence: 'likely', basis: 'saved-later', edit };
  // The recorder saw the file go while a command that names it ran.
  const isSeen = edit.content.form === 'delete' && edit.strength === 'certain';
  return { actor: 'claude', confidence: isSeen ? 'certain' : 'likely', basis, edit };
}

/** Whether an edit known by its time can belong to the change. */
export function isOpenTo(change: Change, edit: Candidate): boolean {
  if (!(edit.logOwners ? edit.logOwners.includes(change.author) : change.byUser)) return false;
  if (edit.isElsewhere && (change.kind === 'index' || change.kind === 'worktree')) return false;
  // A file not saved since the call shows that the call was denied. Moving a file keeps its time.
  if (change.modified !== null && edit.content.form !== 'copy' && change.modified < edit.time - 1000) return false;
  const waited = (change.modified ?? change.authored) - edit.time;
  return (
    precedes(edit, change.committed) &&
    (waited <= MAX_COMMIT_DELAY_MS || change.kind === 'unversioned' || edit.content.form === 'delete')
  );
}

function fitOf(change: Change, { content }: Edit, normalize: (text: string) => string): Fit {
  if (content.form === 'delete') return change.deletesFile ? 'possible' : 'ruled out';
  if (change.deletesFile) return 'ruled out';
  const fragment = content.form === 'touch' ? fragmentOf(content.newStart, normalize) : '';
  if (fragment.length < MIN_FRAGMENT_CHARS || change.after === '') return 'possible';
  if (!normalize(change.after).includes(fragment)) return 'ruled out';
  return normalize(change.before).includes(fragment) ? 'possible' : 'confirmed';
}
