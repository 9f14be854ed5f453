import { addedRows, diffHunks, linesOf, makeHunk, type PatchHunk, type Row } from '../../diff/hunks.ts';
import { hashOfLine, IdSet, idsOf, type LineTable } from '../../diff/line-table.ts';
import type { Edit, Replacement } from '../../model/edit.ts';
import { concat, entry, groupBy, sum } from '../../util/collections.ts';
import type { EditUsage } from '../change.ts';
import { totalWeight, weightOf } from '../distinctiveness.ts';
import { DISTINCTIVE } from '../thresholds.ts';
import type { EditPatch } from './edit-patches.ts';
import {
  findUndeleted,
  intactRows,
  inventedWeight,
  linkedRows,
  matchExact,
  type Placement,
  type Plausibility,
  type Search,
} from './match-exact.ts';
import { isScrap, matchFuzzy } from './match-fuzzy.ts';
import { asPatchesShowIt, lineAt } from './replay.ts';
import type { WorkingLine, WorkingText } from './working-text.ts';

/** A line of the changed text, found in an edit. */
export interface RawMatch {
  edit: Edit;
  how: 'undone' | 'matched' | 'altered';
  /** The line's id in the edit. */
  id: number;
  /** The weight of the new words that were found of its hunk. */
  weight: number;
  /** Boilerplate is all that is left, word for word, of a hunk that had distinctive text. */
  isRemnant: boolean;
}

/** What is known of the edits before undoing them. */
export interface Background {
  table: LineTable;
  plausibilityOf(edit: Edit): Plausibility;
  /** What earlier changes took from the edit. */
  usageOf(edit: Edit): EditUsage | undefined;
}

/**
 * Whether hunks have to stand line for line. If not, those of which only boilerplate is found either wait until all
 * others have had their turn, or take it at once, which puts back what an older edit may need to be found.
 */
export type Manner = 'clean' | 'scraps last' | 'scraps in turn';

const SHORTEST_STRAY = 12;
/** An edit none of which is in its place needs this many characters to be recognised elsewhere. */
const SHORTEST_SORTED = 30;

/** Undoes steps from a draft, newest first, and notes which edit owned each line that went. */
export class ReverseApply {
  readonly draft: WorkingText;
  /** By index in the changed text: the edit that wrote the line. */
  readonly authors = new Map<number, RawMatch>();
  /** By the same index: the last edit that moved the line or changed its layout. */
  readonly carriers = new Map<number, RawMatch>();
  /** By the same index: lines that were already there when some edit was made. */
  readonly seen = new Set<number>();
  /** The lines put back, and the edit that had removed each. */
  readonly removers = new Map<WorkingLine, RawMatch>();
  readonly usage = new Map<Edit, EditUsage>();
  /** Hunks that the draft shows no trace of. */
  readonly missing: { edit: Edit; hunk: PatchHunk }[] = [];
  readonly #background: Background;
  readonly #manner: Manner;
  readonly #provenSessions = new Set<string | null>();
  readonly #scraps: { edit: Edit; hunk: PatchHunk; search: Search }[] = [];
  readonly #hearsay = new Set<WorkingLine>();
  #restored = new Map<Row, WorkingLine>();

  constructor(draft: WorkingText, steps: readonly EditPatch[], background: Background, manner: Manner) {
    this.draft = draft;
    this.#background = background;
    this.#manner = manner;
    const written = new IdSet(concat(steps.map(({ hunks }) => idsOf(linesOf(addedRows(hunks))))));
    const incomplete = new Set<Edit>();
    for (const step of steps.toReversed()) {
      if (!this.#undoStep(step, written)) incomplete.add(step.edit);
      if (this.usage.has(step.edit) && draft.isBack()) break;
    }
    for (const { edit, hunk, search } of this.#scraps) {
      this.#restored = new Map();
      const placement = matchFuzzy(hunk, search);
      if (placement) this.#undoHunk(edit, hunk, placement, search, 'matched');
    }
    for (const [edit, landing] of this.usage) landing.whole = !incomplete.has(edit);
  }

  get hasScraps(): boolean {
    return this.#scraps.length > 0;
  }

  get #loosely(): boolean {
    return this.#manner !== 'clean';
  }

  /** True when all of the step was found. */
  #undoStep({ edit, hunks, unplaced }: EditPatch, written: IdSet): boolean {
    this.#restored = new Map();
    const search = {
      draft: this.draft,
      plausibility: this.#background.plausibilityOf(edit),
      isOpen: this.#openRows(edit, hunks),
      written,
      hearsay: this.#hearsay,
    };
    const provesItself = (hunk: PatchHunk): boolean =>
      inventedWeight(hunk.added, search) >= DISTINCTIVE && Boolean(matchExact(hunk, search));
    // A change that holds one hunk of an edit, or the session's later work, is likely to hold the rest.
    if (
      search.plausibility === 'foreign-or-late' &&
      (this.#provenSessions.has(edit.session) || (hunks.length > 1 && hunks.some(provesItself)))
    )
      search.plausibility = 'skipped';
    const widened = unplaced && this.#widen(unplaced, hunks, search);
    const strays: PatchHunk[] = [];
    let isWhole = true;
    // Last hunk first, so that the positions of the others hold.
    for (const hunk of (widened ?? hunks).toReversed()) {
      const telling = hunk.added.some((row) => row.line.hasWords)
        ? hunk.added.filter((row) => row.line.hasWords)
        : hunk.added;
      if (telling.length && !telling.some(search.isOpen)) continue;
      // At either end of the file, a deletion's context is whole even when its lines are back.
      const isUndeleted = this.#loosely && findUndeleted(hunk, this.draft.ids).length > 0;
      const clean = isUndeleted ? undefined : matchExact(hunk, search);
      const placement = clean ?? (this.#loosely && !isUndeleted ? matchFuzzy(hunk, search) : undefined);
      if (placement && !clean && this.#manner === 'scraps last' && isScrap(placement.links, hunk, search)) {
        this.#scraps.push({ edit, hunk, search });
        isWhole = false;
        continue;
      }
      const left = placement ? this.#undoHunk(edit, hunk, placement, search, clean ? 'undone' : 'matched') : hunk.added;
      if (!placement) this.missing.push({ edit, hunk });
      if (!placement || left.length) isWhole = false;
      if (left.length) strays.push(makeHunk(null, left));
    }
    const mayBeSorted =
      search.plausibility === 'next-change' &&
      sum(addedRows(strays), (row) => row.line.normalized.length) >= SHORTEST_SORTED;
    if (this.#loosely && (this.usage.has(edit) || mayBeSorted))
      for (const stray of strays) this.#undoMoved(edit, stray, search);
    return isWhole;
  }

  #openRows(edit: Edit, hunks: PatchHunk[]): (row: Row) => boolean {
    const landed = this.#background.usageOf(edit)?.lines;
    if (!landed) return () => true;
    const rows = groupBy(addedRows(hunks), (row) => row.line.id);
    return ({ line }) => (landed.get(hashOfLine(line)) ?? 0) < (rows.get(line.id)?.length ?? 1);
  }

  /** Bare input as whole lines, by finding its new text in the draft. */
  #widen(replacement: Replacement, hunks: PatchHunk[], search: Search): PatchHunk[] | undefined {
    const { draft } = this;
    const { table } = this.#background;
    const [oldText, newText] = [asPatchesShowIt(replacement.oldText), asPatchesShowIt(replacement.newText)];
    if (!newText.trim()) return undefined;
    const text = draft.text(asPatchesShowIt);
    const index = text.indexOf(newText);
    const isRepeated = text.includes(newText, index + 1);
    const isTelling = inventedWeight(addedRows(hunks), search) >= DISTINCTIVE;
    if (
      index < 0 ||
      (isRepeated && !(replacement.all && isTelling)) ||
      !(isTelling || search.plausibility === 'next-change')
    )
      return undefined;
    if (isRepeated) return diffHunks(table.lines(text.split(newText).join(oldText)), table.lines(text));
    const start = index && text.lastIndexOf('\n', index - 1) + 1;
    const end = text.indexOf('\n', index + newText.length - 1) + 1;
    const old = text.slice(start, index) + oldText + text.slice(index + newText.length, end);
    return diffHunks(table.lines(old), table.lines(text.slice(start, end)), lineAt(text, start));
  }

  /** Returns the added rows that were not found. */
  #undoHunk(edit: Edit, hunk: PatchHunk, { links, start }: Placement, search: Search, how: RawMatch['how']): Row[] {
    const { slots } = this.draft;
    const found = linkedRows(hunk, links);
    const weight = inventedWeight(found, search);
    const intact = intactRows(hunk, links);
    const isRemnant =
      intact.length < hunk.result.length &&
      inventedWeight(intact, search) < DISTINCTIVE / 2 &&
      inventedWeight(hunk.added, search) >= DISTINCTIVE;
    if (weight >= DISTINCTIVE && how === 'undone' && edit.session) this.#provenSessions.add(edit.session);
    const landing = entry(this.usage, edit, () => ({ whole: false, lines: new Map() }));
    const isOwn = (row: Row): boolean =>
      row.sign === '+' && (how === 'undone' || !row.line.hasWords || search.isOpen(row));
    const isHearsay = this.#loosely && start !== hunk.start && totalWeight(linesOf(found)) < DISTINCTIVE / 2;
    const rebuilt: WorkingLine[] = [];
    let cursor = start;
    let next = 0;
    for (const row of hunk.rows) {
      if (row.sign === '-') {
        const slot = this.#restore(row);
        this.removers.set(slot, { edit, how, id: row.line.id, weight, isRemnant: false });
        if (isHearsay) this.#hearsay.add(slot);
        rebuilt.push(slot);
      }
      const link = links[next];
      if (!link || hunk.result[link.oldStart] !== row) continue;
      next++;
      for (; cursor < link.newStart; cursor++) rebuilt.push(slots[cursor] as WorkingLine);
      const rows = hunk.result.slice(link.oldStart, link.oldEnd);
      let main: Row | undefined;
      for (const one of rows) {
        if (!isOwn(one)) continue;
        const print = hashOfLine(one.line);
        landing.lines.set(print, (landing.lines.get(print) ?? 0) + 1);
        if (!main || (main.carries && !one.carries)) main = one;
      }
      const find: RawMatch | undefined = main && {
        edit,
        how: link.altered ? 'altered' : how,
        id: main.line.id,
        weight,
        isRemnant,
      };
      for (cursor = link.newStart; cursor < link.newEnd; cursor++) {
        const slot = slots[cursor] as WorkingLine;
        if (main && find) this.#claim(slot, main, find);
        else rebuilt.push(slot);
        if (!main && !link.altered) for (const final of slot.resultLines) this.seen.add(final);
      }
      // A formatter joined the edit's lines with others, which older edits still have to find.
      if (main && rows.length > 1)
        for (const one of rows)
          if (!isOwn(one)) rebuilt.push({ line: one.line, resultLines: [], isNew: true, isDisturbed: true });
    }
    this.draft.splice(start, cursor, rebuilt);
    if (found.length === hunk.result.length) return [];
    const placed = new Set(found);
    return hunk.added.filter((row) => !placed.has(row) && search.isOpen(row));
  }

  #claim({ resultLines }: WorkingLine, row: Row, find: RawMatch): void {
    for (const final of resultLines.slice()) {
      if (row.carries && find.how !== 'altered') {
        this.#restore(row.carries).resultLines.push(final);
        if (!this.carriers.has(final)) this.carriers.set(final, find);
      } else if (!row.carries) {
        this.authors.set(final, find);
      }
    }
  }

  #restore(row: Row): WorkingLine {
    return entry(this.#restored, row, () => ({ line: row.line, resultLines: [], isNew: true, isDisturbed: true }));
  }

  /** Looks for lines of an edit that did land, which someone then put in another order. */
  #undoMoved(edit: Edit, stray: PatchHunk, search: Search): void {
    let hunk = stray;
    while (totalWeight(linesOf(hunk.added)) >= DISTINCTIVE) {
      const placement = matchFuzzy(hunk, {
        ...search,
        plausibility: search.plausibility === 'next-change' ? 'partly-used' : search.plausibility,
      });
      if (!placement) break;
      hunk = makeHunk(null, this.#undoHunk(edit, hunk, placement, search, 'matched'));
    }
    // Sorted imports end up here.
    const singles = hunk.added.filter(({ line }) => weightOf(line) > 0 && line.normalized.length >= SHORTEST_STRAY);
    const isHere = (row: Row): boolean => this.draft.slots.some((slot) => slot.isNew && slot.line.id === row.line.id);
    if (search.plausibility !== 'next-change' || !(this.usage.has(edit) || singles.every(isHere))) return;
    for (const row of singles) {
      const start = this.draft.known.has(row.line.id) ? -1 : this.draft.ids.indexOf(row.line.id);
      const link = { oldStart: 0, oldEnd: 1, newStart: start, newEnd: start + 1, altered: false };
      if (start >= 0) this.#undoHunk(edit, makeHunk(null, [row]), { links: [link], start }, search, 'matched');
    }
  }
}
