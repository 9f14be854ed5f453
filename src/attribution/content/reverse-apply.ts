import { makeLink } from '../../diff/align.ts';
import { addedRows, diffHunks, linesOf, makeHunk, type PatchHunk, type Row } from '../../diff/hunks.ts';
import { hashOfLine, idsOf, type LineTable } from '../../diff/line-table.ts';
import { replaceText, widenToLines } from '../../diff/replace.ts';
import type { Edit, Replacement } from '../../model/edit.ts';
import { concat, getOrInsert, groupBy, sum } from '../../util/collections.ts';
import type { EditUsage } from '../change.ts';
import { isImport, totalWeight, weightOf } from '../distinctiveness.ts';
import { DISTINCTIVE, MIN_ANCHOR_WEIGHT, MIN_LONE_LINE_CHARS, MIN_REORDERED_CHARS } from '../thresholds.ts';
import type { EditPatch } from './edit-patches.ts';
import {
  findUndeleted,
  type HunkMatch,
  intactRows,
  linkedRows,
  matchExact,
  type Plausibility,
  type Search,
  weighNewRows,
} from './match-exact.ts';
import { isBoilerplateOnly, matchFuzzy, weighOwnText } from './match-fuzzy.ts';
import { asPatchesShowIt } from './replay.ts';
import type { WorkingLine, WorkingText } from './working-text.ts';

/** A line of the changed text, found in an edit. */
export interface RawMatch {
  edit: Edit;
  how: 'undone' | 'matched' | 'altered';
  /** The patch and row in which the line was found. */
  patch: EditPatch;
  row: Row;
  /** The weight of the new text that was found of the hunk which holds `row`. */
  weight: number;
  /** The hunk had distinctive text, but only its boilerplate is left unaltered. */
  isLeftover: boolean;
}

/** What is known of the edits before they are reverse-applied. */
export interface Background {
  table: LineTable;
  plausibilityOf: (edit: Edit) => Plausibility;
  /** An edit after this time is in the change only if someone went back to fix it up. */
  supersededAt: number;
  /** The git commands that threw work away. */
  restores: Edit[];
  /** Returns what earlier changes used of the edit. */
  usageOf: (edit: Edit) => EditUsage | undefined;
}

/**
 * `exact` needs each hunk line for line. The other two strategies also match fuzzily, and differ when only the
 * boilerplate of a hunk is found. `boilerplate-last` reverses such a hunk after all other hunks. `fuzzy` reverses it at
 * once, which puts back lines that an older edit may need in order to be found.
 */
export type Strategy = 'exact' | 'boilerplate-last' | 'fuzzy';

/**
 * Reverse-applies patches to a working text, newest first, and notes the edit behind each line that goes.
 *
 * Edit A added `tax()` and `log()`. Edit B then changed `log()` to `warn()`. A person typed `round()`.
 *
 *   after the change    B reversed         A reversed
 *   0 start()           start()  [0]       start()  [0]
 *   1 tax()             tax()    [1]       end()    [3]
 *   2 warn()            log()    []        round()  [4]
 *   3 end()             end()    [3]
 *   4 round()           round()  [4]
 *
 * In brackets are each line's `resultLines`. Reversing B takes out line 2, so B wrote it, and puts `log()` back. Only
 * now does A's hunk stand there whole. Reversing A takes out line 1, so A wrote it, and `log()`, which never reached
 * the result. Line 4 is left over and is not in the text before the change: no edit wrote it.
 */
export class ReverseApply {
  readonly working: WorkingText;
  /** By index in the changed text: the edit that wrote the line. */
  readonly writers = new Map<number, RawMatch>();
  /** By index in the changed text: the last edit that moved the line or changed its layout. */
  readonly movers = new Map<number, RawMatch>();
  /** The indexes in the changed text of lines that were already there when some edit was made. */
  readonly seen = new Set<number>();
  /** The lines put back, and the edit that had removed each. */
  readonly removers = new Map<WorkingLine, RawMatch>();
  readonly usage = new Map<Edit, EditUsage>();
  /** Hunks that the working text shows no trace of. */
  readonly missing: { edit: Edit; hunk: PatchHunk }[] = [];
  readonly #background: Background;
  readonly #strategy: Strategy;
  readonly #provenSessions = new Set<string | null>();
  readonly #boilerplateOnly: { patch: EditPatch; hunk: PatchHunk; search: Search }[] = [];
  readonly #weaklyPlaced = new Set<WorkingLine>();
  #restored = new Map<Row, WorkingLine>();

  constructor(working: WorkingText, patches: readonly EditPatch[], background: Background, strategy: Strategy) {
    this.working = working;
    this.#background = background;
    this.#strategy = strategy;
    const addedByEdits = new Set(concat(patches.map(({ hunks }) => idsOf(linesOf(addedRows(hunks))))));
    const incomplete = new Set<Edit>();
    for (const patch of patches.toReversed()) {
      if (!this.#reversePatch(patch, addedByEdits)) incomplete.add(patch.edit);
      if (this.usage.has(patch.edit) && working.equalsBefore()) break;
    }
    for (const { patch, hunk, search } of this.#boilerplateOnly) {
      this.#restored = new Map();
      const hunkMatch = matchFuzzy(hunk, search);
      if (hunkMatch) this.#reverseHunk(patch, hunk, hunkMatch, search, 'matched');
    }
    for (const [edit, usage] of this.usage) usage.whole = !incomplete.has(edit);
  }

  get hasBoilerplateOnly(): boolean {
    return this.#boilerplateOnly.length > 0;
  }

  get #isFuzzy(): boolean {
    return this.#strategy !== 'exact';
  }

  /** Reverse-applies one patch, and returns true if all of it was found. */
  #reversePatch({ edit, hunks, part, replacement }: EditPatch, addedByEdits: ReadonlySet<number>): boolean {
    this.#restored = new Map();
    const search = {
      working: this.working,
      plausibility: this.#background.plausibilityOf(edit),
      isUnused: this.#makeUnusedTest(edit, hunks),
      addedByEdits,
      weaklyPlaced: this.#weaklyPlaced,
    };
    const provesItself = (hunk: PatchHunk): boolean =>
      weighNewRows(hunk.added, search) >= DISTINCTIVE && Boolean(matchExact(hunk, search));
    // A change that holds one hunk of an edit, or the session's later work, is likely to hold the rest.
    if (
      search.plausibility === 'foreign-or-late' &&
      (this.#provenSessions.has(edit.session) || (hunks.length > 1 && hunks.some(provesItself)))
    )
      search.plausibility = 'skipped';
    const patch = { edit, part, hunks: (replacement && this.#widen(replacement, hunks, search)) ?? hunks };
    const unmatched: PatchHunk[] = [];
    let isWhole = true;
    // The last hunk is reversed first, so that the positions of the others stay valid.
    for (const hunk of patch.hunks.toReversed()) {
      const withWords = hunk.added.filter((row) => row.line.hasWords);
      const significant = withWords.length ? withWords : hunk.added;
      if (significant.length && !significant.some(search.isUnused)) continue;
      // A deletion whose lines are back is not matched. At either end of the file it would otherwise match, because its
      // context is on one side only.
      const isUndeleted = this.#isFuzzy && findUndeleted(hunk, this.working.ids).length > 0;
      const exact = isUndeleted ? undefined : matchExact(hunk, search);
      const hunkMatch = exact ?? (this.#isFuzzy && !isUndeleted ? matchFuzzy(hunk, search) : undefined);
      if (
        hunkMatch &&
        !exact &&
        this.#strategy === 'boilerplate-last' &&
        isBoilerplateOnly(hunkMatch.links, hunk, search)
      ) {
        this.#boilerplateOnly.push({ patch, hunk, search });
        isWhole = false;
        continue;
      }
      const left = hunkMatch
        ? this.#reverseHunk(patch, hunk, hunkMatch, search, exact ? 'undone' : 'matched')
        : hunk.added;
      if (!hunkMatch) this.missing.push({ edit, hunk });
      if (!hunkMatch || left.length) isWhole = false;
      if (left.length) unmatched.push(makeHunk(null, left));
    }
    const mayBeSorted =
      search.plausibility === 'next-change' &&
      (sum(addedRows(unmatched), (row) => row.line.normalized.length) >= MIN_REORDERED_CHARS ||
        addedRows(unmatched).every(({ line }) => !line.hasWords || isImport(line.text)));
    if (this.#isFuzzy && (this.usage.has(edit) || mayBeSorted))
      for (const unmatchedHunk of unmatched) this.#reverseReordered(patch, unmatchedHunk, search);
    return isWhole;
  }

  #makeUnusedTest(edit: Edit, hunks: PatchHunk[]): (row: Row) => boolean {
    const used = this.#background.usageOf(edit)?.lines;
    if (!used) return () => true;
    const rows = groupBy(addedRows(hunks), (row) => row.line.id);
    return ({ line }) => (used.get(hashOfLine(line)) ?? 0) < (rows.get(line.id)?.length ?? 1);
  }

  /** Widens a replacement, which may start and end inside a line, to whole lines of the working text. */
  #widen(replacement: Replacement, hunks: PatchHunk[], search: Search): PatchHunk[] | undefined {
    const { table } = this.#background;
    const [oldText, newText] = [asPatchesShowIt(replacement.oldText), asPatchesShowIt(replacement.newText)];
    const isSignificant = weighNewRows(addedRows(hunks), search) >= DISTINCTIVE;
    if (!newText.trim() || !(isSignificant || search.plausibility === 'next-change')) return undefined;
    const text = this.working.text();
    const undone = replaceText(text, { oldText: newText, newText: oldText, all: true });
    if (!undone) return undefined;
    // A second occurrence makes the place ambiguous even if it overlaps the first.
    const span = undone.span && !text.includes(newText, undone.span[0] + 1) ? undone.span : null;
    if (!span && !(replacement.all && isSignificant)) return undefined;
    const { before: now, after: old, firstLine } = widenToLines({ ...undone, span }, 0);
    return diffHunks(table.lines(old), table.lines(now), firstLine);
  }

  /** Reverse-applies one located hunk, and returns the added rows that were not found. */
  #reverseHunk(
    patch: EditPatch,
    hunk: PatchHunk,
    { links, start }: HunkMatch,
    search: Search,
    how: RawMatch['how'],
  ): Row[] {
    const { edit } = patch;
    const { lines } = this.working;
    const found = linkedRows(hunk, links);
    const weight = weighNewRows(found, search);
    const intact = intactRows(hunk, links);
    const isLeftover =
      intact.length < hunk.result.length &&
      weighNewRows(intact, search) < MIN_ANCHOR_WEIGHT &&
      weighNewRows(hunk.added, search) >= DISTINCTIVE &&
      (found.length < hunk.result.length || weighOwnText(links, hunk, search) < DISTINCTIVE);
    if (weight >= DISTINCTIVE && how === 'undone' && edit.session) this.#provenSessions.add(edit.session);
    const usage = getOrInsert(this.usage, edit, () => ({ whole: false, lines: new Map() }));
    const isOwn = (row: Row): boolean =>
      row.sign === '+' && (how === 'undone' || !row.line.hasWords || search.isUnused(row));
    const isWeaklyPlaced = this.#isFuzzy && start !== hunk.start && totalWeight(linesOf(found)) < MIN_ANCHOR_WEIGHT;
    const rebuilt: WorkingLine[] = [];
    let cursor = start;
    let next = 0;
    for (const row of hunk.rows) {
      if (row.sign === '-') {
        const workingLine = this.#restore(row);
        this.removers.set(workingLine, { edit, how, patch, row, weight, isLeftover: false });
        if (isWeaklyPlaced) this.#weaklyPlaced.add(workingLine);
        rebuilt.push(workingLine);
      }
      const link = links[next];
      if (!link || hunk.result[link.oldStart] !== row) continue;
      next++;
      for (; cursor < link.newStart; cursor++) rebuilt.push(lines[cursor] as WorkingLine);
      const rows = hunk.result.slice(link.oldStart, link.oldEnd);
      let main: Row | undefined;
      for (const one of rows) {
        if (!isOwn(one)) continue;
        const hash = hashOfLine(one.line);
        usage.lines.set(hash, (usage.lines.get(hash) ?? 0) + 1);
        if (!main || (main.movedFrom && !one.movedFrom)) main = one;
      }
      const match: RawMatch | undefined = main && {
        edit,
        how: link.altered ? 'altered' : how,
        patch,
        row: main,
        weight,
        isLeftover,
      };
      for (cursor = link.newStart; cursor < link.newEnd; cursor++) {
        const workingLine = lines[cursor] as WorkingLine;
        if (main && match) this.#assign(workingLine, main, match);
        else rebuilt.push(workingLine);
        if (!main && !link.altered) for (const resultLine of workingLine.resultLines) this.seen.add(resultLine);
      }
      // A formatter joined the edit's lines with other lines. Those others are put back, so that older edits can find
      // them.
      if (main && rows.length > 1) for (const one of rows) if (!isOwn(one)) rebuilt.push(makeRestoredLine(one));
    }
    this.working.splice(start, cursor, rebuilt);
    if (found.length === hunk.result.length) return [];
    const located = new Set(found);
    return hunk.added.filter((row) => !located.has(row) && search.isUnused(row));
  }

  #assign({ resultLines }: WorkingLine, row: Row, match: RawMatch): void {
    for (const resultLine of resultLines.slice()) {
      if (row.movedFrom && match.how !== 'altered') {
        this.#restore(row.movedFrom).resultLines.push(resultLine);
        if (!this.movers.has(resultLine)) this.movers.set(resultLine, match);
      } else if (!row.movedFrom) {
        this.writers.set(resultLine, match);
      }
    }
  }

  #restore(row: Row): WorkingLine {
    return getOrInsert(this.#restored, row, () => makeRestoredLine(row));
  }

  /** Looks for the rest of an edit's lines, which someone may have put in another order. */
  #reverseReordered(patch: EditPatch, unmatchedHunk: PatchHunk, search: Search): void {
    let hunk = unmatchedHunk;
    while (totalWeight(linesOf(hunk.added)) >= DISTINCTIVE) {
      const hunkMatch = matchFuzzy(hunk, {
        ...search,
        plausibility: search.plausibility === 'next-change' ? 'partly-used' : search.plausibility,
      });
      if (!hunkMatch) break;
      hunk = makeHunk(null, this.#reverseHunk(patch, hunk, hunkMatch, search, 'matched'));
    }
    // The remaining lines are looked for one by one, which finds imports that were sorted.
    const singles = hunk.added.filter(
      ({ line }) => isImport(line.text) || (weightOf(line) > 0 && line.normalized.length >= MIN_LONE_LINE_CHARS),
    );
    const isHere = (row: Row): boolean =>
      this.working.lines.some((workingLine) => workingLine.isNew && workingLine.line.id === row.line.id);
    if (search.plausibility !== 'next-change' || !(this.usage.has(patch.edit) || singles.every(isHere))) return;
    for (const row of singles) {
      const start = this.working.idSetBefore.has(row.line.id) ? -1 : this.working.ids.indexOf(row.line.id);
      const link = makeLink(0, start);
      if (start >= 0) this.#reverseHunk(patch, makeHunk(null, [row]), { links: [link], start }, search, 'matched');
    }
  }
}

function makeRestoredLine({ line }: Row): WorkingLine {
  return { line, resultLines: [], isNew: true, isNearChange: true };
}
