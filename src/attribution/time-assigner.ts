import { at, idsOf, type LineTable } from '../diff/line-table.ts';
import type { Edit, EditContent } from '../model/edit.ts';
import { getOrInsert } from '../util/collections.ts';
import { earliestCommitAfter } from '../util/git-time.ts';
import {
  type Candidate,
  type Change,
  type ChangeInfo,
  descends,
  type NeedsTexts,
  precedes,
  reachesUnseen,
} from './change.ts';
import { isImport } from './distinctiveness.ts';
import { isFiltered } from './filtered.ts';
import { MAX_COMMIT_DELAY_MS, MAX_REBASE_MS, MIN_FRAGMENT_CHARS } from './thresholds.ts';

type Fit = 'confirmed' | 'possible' | 'ruled out';
type Loader = (changes: readonly ChangeInfo[]) => NeedsTexts<Change[]>;

/**
 * Assigns each edit that is known only by time and path to changes by the person whose edit it is. The edit goes to the
 * change that shows its logged fragment of text. Without such a change, it goes to each change that may well hold it:
 * the next one, a merge before that, and a commit that was amended after the edit.
 */
export class TimeAssigner {
  readonly #byAuthorTime: readonly ChangeInfo[];
  readonly #edits: readonly Candidate[];
  readonly #table: LineTable;
  readonly #load: Loader;
  readonly #assigned = new Map<Edit, Change[]>();
  readonly #normalized = new Map<string, string>();
  readonly #newLines = new Map<Change, Set<number>>();

  constructor(changes: readonly ChangeInfo[], edits: readonly Candidate[], table: LineTable, load: Loader) {
    this.#byAuthorTime = changes.toSorted((a, b) => a.authored - b.authored);
    this.#edits = edits.filter(goesByTime);
    this.#table = table;
    this.#load = load;
  }

  /** Returns the edits that are assigned to the change, oldest first. */
  *findAssignedEdits(change: Change): NeedsTexts<Candidate[]> {
    const edits = this.#edits.filter((edit) => isOpenTo(change, edit));
    const unassigned = edits.filter((edit) => !this.#assigned.has(edit));
    const competing = yield* this.#load(
      this.#byAuthorTime.filter((one) => unassigned.some((edit) => isOpenTo(one, edit))),
    );
    for (const edit of unassigned) this.#assigned.set(edit, this.#assign(edit, competing));
    return edits.filter((edit) => this.#assigned.get(edit)?.includes(change));
  }

  #assign(edit: Candidate, competing: Change[]): Change[] {
    const open = competing.filter((change) => isOpenTo(change, edit));
    const fits = new Map<Change, Fit>();
    const fitIn = (change: Change): Fit => getOrInsert(fits, change, () => this.#rateFit(change, edit));
    const later = open.filter((change) => precedes(edit, change.authored));
    // Git keeps whole seconds. If a commit from the edit's own second cannot hold the edit, the commit came first.
    const cameBefore = (change: Change): boolean => change.authored <= edit.time && fitIn(change) === 'ruled out';
    const next = later.find((change) => change.kind !== 'merge' && !cameBefore(change));
    const confirmed = [...later, ...open.toReversed()].find(
      (change) => change.kind !== 'merge' && fitIn(change) === 'confirmed',
    );
    const amended = findAmended(open.filter((change) => !precedes(edit, change.authored)));
    // A rebase changes the commit time just as amending does. The commit was only rebased if a later commit is there to
    // take the edit.
    const wasOnlyRebased = amended && next && next.authored <= amended.committed && this.#holdsOldText(next, edit);
    const merge = later.find(
      (change) => change.kind === 'merge' && change.authored <= (next?.authored ?? Number.POSITIVE_INFINITY),
    );
    const guesses = [wasOnlyRebased ? undefined : amended, merge, next, ...changesAfterSameSecondCommit(edit, later)];
    const chosen = confirmed ? [confirmed] : guesses.filter((change) => change && fitIn(change) !== 'ruled out');
    return open.filter((change) => chosen.some((original) => original && this.#isCopyOf(change, original)));
  }

  /**
   * Whether `change` is `original` itself, or a cherry-pick or squash that was made while `original` is still on a
   * branch.
   */
  #isCopyOf(change: Change, original: Change): boolean {
    if (change.identity === original.identity) return true;
    if (change.kind === 'merge' || change.authored < original.authored || descends(change, original)) return false;
    const lines = [...this.#newLinesOf(original)];
    return 2 * lines.filter((id) => this.#newLinesOf(change).has(id)).length > lines.length;
  }

  #newLinesOf(change: Change): Set<number> {
    return getOrInsert(this.#newLines, change, () => {
      const known = new Set(idsOf(this.#table.lines(change.before)));
      return new Set(idsOf(this.#table.lines(change.after).filter((line) => line.hasWords && !known.has(line.id))));
    });
  }

  #rateFit(change: Change, { content }: Edit): Fit {
    if (content.form === 'delete') return change.deletesFile ? 'possible' : 'ruled out';
    if (change.deletesFile) return 'ruled out';
    const fragment = content.form === 'touch' ? this.#fragmentOf(content.newStart) : '';
    if (fragment.length < MIN_FRAGMENT_CHARS || change.after === '') return 'possible';
    if (!this.#normalize(change.after).includes(fragment))
      return this.#isReordered(change, content) ? 'possible' : 'ruled out';
    return this.#normalize(change.before).includes(fragment) ? 'possible' : 'confirmed';
  }

  /**
   * Whether a fragment of imports is there in another order. A formatter sorts imports and their names, so only the
   * words are compared.
   */
  #isReordered({ before, after }: Change, content: EditContent): boolean {
    const start = content.form === 'touch' ? (content.newStart ?? '') : '';
    const words = start.match(/\w+/g) ?? [];
    return (
      isImport(start) && words.every((word) => after.includes(word)) && words.some((word) => !before.includes(word))
    );
  }

  #holdsOldText({ before }: Change, { content }: Edit): boolean {
    return content.form !== 'touch' || this.#normalize(before).includes(this.#fragmentOf(content.oldStart));
  }

  /**
   * Normalizes the start of a truncated text. A cut can fall inside a quoted key, which is dropped because the whole
   * text loses those quotes when it is normalized.
   */
  #fragmentOf(start = ''): string {
    return this.#normalize(start).replace(/"\w*"?$/, '');
  }

  #normalize(text: string): string {
    return getOrInsert(this.#normalized, text, () => this.#table.normalized(text));
  }
}

export function goesByTime(edit: Edit): boolean {
  if (edit.lacksResult && !leavesTrace(edit.content)) return false;
  // A command that failed may have stopped before its copy, so only the copied text can show that the copy was made.
  return edit.timed && reachesUnseen(edit) && !(edit.content.form === 'copy' && edit.outcome === 'failed');
}

/** Whether an edit is matched only where a change shows a trace of it: its new text, or a file that is gone. */
function leavesTrace(content: EditContent): boolean {
  if (content.form !== 'command') return content.form === 'delete';
  return content.texts.length > 0 && (content.reach === 'marked' || content.reach === 'pieces');
}

/**
 * Whether a later change can take the edit from the change that it was assigned to. The later change needs a fit of
 * `confirmed`, which is possible only if the log kept the start of the edit's new text.
 */
export function mayBeTakenLater(edit: Edit): boolean {
  return goesByTime(edit) && edit.content.form === 'touch' && Boolean(edit.content.newStart);
}

/** Whether an edit known by its time can belong to the change. */
function isOpenTo(change: ChangeInfo, edit: Candidate): boolean {
  if (!(edit.logOwners ? edit.logOwners.includes(change.author) : change.byUser)) return false;
  if (edit.isElsewhere && (change.kind === 'index' || change.kind === 'worktree')) return false;
  // A file not saved since the call shows that the call was denied. Moving a file keeps its time.
  const wasSaved = change.modified === null || change.modified >= earliestCommitAfter(edit.time);
  if (!wasSaved && edit.content.form !== 'copy') return false;
  const waited = (change.modified ?? change.authored) - edit.time;
  return (
    precedes(edit, change.committed) &&
    (waited <= MAX_COMMIT_DELAY_MS || change.kind === 'unversioned' || hasNoTimeLimit(edit))
  );
}

/**
 * Returns the changes that follow a commit made in a filtered edit's own second. No text shows whether that commit came
 * before the edit, so the next change may hold the edit too.
 */
function changesAfterSameSecondCommit(edit: Edit, later: readonly Change[]): Change[] {
  if (!isFiltered(edit)) return [];
  const changes = later.filter(({ kind }) => kind !== 'merge');
  return changes.filter((_, index) => index > 0 && at(changes, index - 1).authored <= edit.time);
}

function hasNoTimeLimit(edit: Edit): boolean {
  return edit.content.form === 'delete' || isFiltered(edit);
}

/** Returns every change that any of the edits, oldest first, could belong to, and possibly a few more. */
export function changesCompetingFor(edits: readonly Edit[], changes: readonly ChangeInfo[]): ChangeInfo[] {
  const [first, last] = [edits[0], edits.at(-1)];
  if (!first || !last) return [];
  const end = edits.some(hasNoTimeLimit) ? Infinity : last.time + MAX_COMMIT_DELAY_MS;
  return changes.filter((change) => precedes(first, change.committed) && (change.modified ?? change.authored) <= end);
}

/**
 * Finds the commit that a later edit was amended into. Amending and squashing keep the author time, and of commits that
 * were rewritten together, the newest is the one that was worked on.
 */
function findAmended(rewritten: Change[]): Change | undefined {
  const first = rewritten.reduce((earliest, change) => Math.min(earliest, change.committed), Number.POSITIVE_INFINITY);
  return rewritten.findLast((change) => change.committed <= first + MAX_REBASE_MS);
}
