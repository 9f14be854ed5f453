import { concat, entry, groupBy, sum } from '../model/collections.ts';
import type { Edit, Replacement } from '../model/edit.ts';
import type { Landing } from './change.ts';
import { DISTINCTIVE, totalWeight, weightOf } from './distinctive.ts';
import type { Draft, Slot } from './draft.ts';
import { IdSet, idsOf, type LineTable, printOfLine } from './lines.ts';
import { addedRows, diffHunks, linesOf, makeHunk, type PatchHunk, type Row } from './patch.ts';
import {
  findUndeleted,
  intactRows,
  inventedWeight,
  linkedRows,
  type Placement,
  placeCleanly,
  type Search,
  type Standing,
} from './place.ts';
import { isScrap, placeLoosely } from './place-loosely.ts';
import { asPatchesShowIt, lineAt } from './replay.ts';
import type { Step } from './steps.ts';

/** A line of the changed text, found in an edit. */
export interface Find {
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
  standingOf(edit: Edit): Standing;
  /** What earlier changes took from the edit. */
  landed(edit: Edit): Landing | undefined;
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
export class Undoing {
  readonly draft: Draft;
  /** By index in the changed text: the edit that wrote the line. */
  readonly authors = new Map<number, Find>();
  /** By the same index: the last edit that moved the line or changed its layout. */
  readonly carriers = new Map<number, Find>();
  /** By the same index: lines that were already there when some edit was made. */
  readonly seen = new Set<number>();
  /** The lines put back, and the edit that had removed each. */
  readonly removers = new Map<Slot, Find>();
  readonly landings = new Map<Edit, Landing>();
  /** Hunks that the draft shows no trace of. */
  readonly missing: { edit: Edit; hunk: PatchHunk }[] = [];
  readonly #background: Background;
  readonly #manner: Manner;
  readonly #provenSessions = new Set<string | null>();
  readonly #scraps: { edit: Edit; hunk: PatchHunk; search: Search }[] = [];
  readonly #hearsay = new Set<Slot>();
  #restored = new Map<Row, Slot>();

  constructor(draft: Draft, steps: readonly Step[], background: Background, manner: Manner) {
    this.draft = draft;
    this.#background = background;
    this.#manner = manner;
    const written = new IdSet(concat(steps.map(({ hunks }) => idsOf(linesOf(addedRows(hunks))))));
    const incomplete = new Set<Edit>();
    for (const step of steps.toReversed()) {
      if (!this.#undoStep(step, written)) incomplete.add(step.edit);
      if (this.landings.has(step.edit) && draft.isBack()) break;
    }
    for (const { edit, hunk, search } of this.#scraps) {
      this.#restored = new Map();
      const placement = placeLoosely(hunk, search);
      if (placement) this.#undoHunk(edit, hunk, placement, search, 'matched');
    }
    for (const [edit, landing] of this.landings) landing.whole = !incomplete.has(edit);
  }

  get hasScraps(): boolean {
    return this.#scraps.length > 0;
  }

  get #loosely(): boolean {
    return this.#manner !== 'clean';
  }

  /** True when all of the step was found. */
  #undoStep({ edit, hunks, unplaced }: Step, written: IdSet): boolean {
    this.#restored = new Map();
    const search = {
      draft: this.draft,
      standing: this.#background.standingOf(edit),
      isOpen: this.#openRows(edit, hunks),
      written,
      hearsay: this.#hearsay,
    };
    const provesItself = (hunk: PatchHunk): boolean =>
      inventedWeight(hunk.added, search) >= DISTINCTIVE && Boolean(placeCleanly(hunk, search));
    // A change that holds one hunk of an edit, or the session's later work, is likely to hold the rest.
    if (
      search.standing === 'doubtful' &&
      (this.#provenSessions.has(edit.session) || (hunks.length > 1 && hunks.some(provesItself)))
    )
      search.standing = 'stale';
    const widened = unplaced && this.#widen(unplaced, hunks, search);
    const strays: PatchHunk[] = [];
    let isWhole = true;
    // Last hunk first, so that the positions of the others hold.
    for (const hunk of (widened ?? hunks).toReversed()) {
      const telling = hunk.added.some((row) => row.line.wordy)
        ? hunk.added.filter((row) => row.line.wordy)
        : hunk.added;
      if (telling.length && !telling.some(search.isOpen)) continue;
      // At either end of the file, a deletion's context is whole even when its lines are back.
      const isUndeleted = this.#loosely && findUndeleted(hunk, this.draft.ids).length > 0;
      const clean = isUndeleted ? undefined : placeCleanly(hunk, search);
      const placement = clean ?? (this.#loosely && !isUndeleted ? placeLoosely(hunk, search) : undefined);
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
      search.standing === 'fresh' && sum(addedRows(strays), (row) => row.line.essence.length) >= SHORTEST_SORTED;
    if (this.#loosely && (this.landings.has(edit) || mayBeSorted))
      for (const stray of strays) this.#undoMoved(edit, stray, search);
    return isWhole;
  }

  #openRows(edit: Edit, hunks: PatchHunk[]): (row: Row) => boolean {
    const landed = this.#background.landed(edit)?.lines;
    if (!landed) return () => true;
    const rows = groupBy(addedRows(hunks), (row) => row.line.id);
    return ({ line }) => (landed.get(printOfLine(line)) ?? 0) < (rows.get(line.id)?.length ?? 1);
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
    if (index < 0 || (isRepeated && !(replacement.all && isTelling)) || !(isTelling || search.standing === 'fresh'))
      return undefined;
    if (isRepeated) return diffHunks(table.lines(text.split(newText).join(oldText)), table.lines(text));
    const start = index && text.lastIndexOf('\n', index - 1) + 1;
    const end = text.indexOf('\n', index + newText.length - 1) + 1;
    const old = text.slice(start, index) + oldText + text.slice(index + newText.length, end);
    return diffHunks(table.lines(old), table.lines(text.slice(start, end)), lineAt(text, start));
  }

  /** Returns the added rows that were not found. */
  #undoHunk(edit: Edit, hunk: PatchHunk, { links, start }: Placement, search: Search, how: Find['how']): Row[] {
    const { slots } = this.draft;
    const found = linkedRows(hunk, links);
    const weight = inventedWeight(found, search);
    const intact = intactRows(hunk, links);
    const isRemnant =
      intact.length < hunk.result.length &&
      inventedWeight(intact, search) < DISTINCTIVE / 2 &&
      inventedWeight(hunk.added, search) >= DISTINCTIVE;
    if (weight >= DISTINCTIVE && how === 'undone' && edit.session) this.#provenSessions.add(edit.session);
    const landing = entry(this.landings, edit, () => ({ whole: false, lines: new Map() }));
    const isOwn = (row: Row): boolean =>
      row.sign === '+' && (how === 'undone' || !row.line.wordy || search.isOpen(row));
    const isHearsay = this.#loosely && start !== hunk.start && totalWeight(linesOf(found)) < DISTINCTIVE / 2;
    const rebuilt: Slot[] = [];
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
      for (; cursor < link.newStart; cursor++) rebuilt.push(slots[cursor] as Slot);
      const rows = hunk.result.slice(link.oldStart, link.oldEnd);
      let main: Row | undefined;
      for (const one of rows) {
        if (!isOwn(one)) continue;
        const print = printOfLine(one.line);
        landing.lines.set(print, (landing.lines.get(print) ?? 0) + 1);
        if (!main || (main.carries && !one.carries)) main = one;
      }
      const find: Find | undefined = main && {
        edit,
        how: link.altered ? 'altered' : how,
        id: main.line.id,
        weight,
        isRemnant,
      };
      for (cursor = link.newStart; cursor < link.newEnd; cursor++) {
        const slot = slots[cursor] as Slot;
        if (main && find) this.#claim(slot, main, find);
        else rebuilt.push(slot);
        if (!main && !link.altered) for (const final of slot.finals) this.seen.add(final);
      }
      // A formatter joined the edit's lines with others, which older edits still have to find.
      if (main && rows.length > 1)
        for (const one of rows)
          if (!isOwn(one)) rebuilt.push({ line: one.line, finals: [], isNew: true, isDisturbed: true });
    }
    this.draft.splice(start, cursor, rebuilt);
    if (found.length === hunk.result.length) return [];
    const placed = new Set(found);
    return hunk.added.filter((row) => !placed.has(row) && search.isOpen(row));
  }

  #claim({ finals }: Slot, row: Row, find: Find): void {
    for (const final of finals.slice()) {
      if (row.carries && find.how !== 'altered') {
        this.#restore(row.carries).finals.push(final);
        if (!this.carriers.has(final)) this.carriers.set(final, find);
      } else if (!row.carries) {
        this.authors.set(final, find);
      }
    }
  }

  #restore(row: Row): Slot {
    return entry(this.#restored, row, () => ({ line: row.line, finals: [], isNew: true, isDisturbed: true }));
  }

  /** Looks for lines of an edit that did land, which someone then put in another order. */
  #undoMoved(edit: Edit, stray: PatchHunk, search: Search): void {
    let hunk = stray;
    while (totalWeight(linesOf(hunk.added)) >= DISTINCTIVE) {
      const placement = placeLoosely(hunk, {
        ...search,
        standing: search.standing === 'fresh' ? 'split' : search.standing,
      });
      if (!placement) break;
      hunk = makeHunk(null, this.#undoHunk(edit, hunk, placement, search, 'matched'));
    }
    // Sorted imports end up here.
    const singles = hunk.added.filter(({ line }) => weightOf(line) > 0 && line.essence.length >= SHORTEST_STRAY);
    const isHere = (row: Row): boolean => this.draft.slots.some((slot) => slot.isNew && slot.line.id === row.line.id);
    if (search.standing !== 'fresh' || !(this.landings.has(edit) || singles.every(isHere))) return;
    for (const row of singles) {
      const start = this.draft.known.has(row.line.id) ? -1 : this.draft.ids.indexOf(row.line.id);
      const link = { oldStart: 0, oldEnd: 1, newStart: start, newEnd: start + 1, altered: false };
      if (start >= 0) this.#undoHunk(edit, makeHunk(null, [row]), { links: [link], start }, search, 'matched');
    }
  }
}
