import { reachesUnseen } from '../../../attribution/change.ts';
import { fillSecrets } from '../../../attribution/content/redacted-lines.ts';
import { editRows } from '../../../diff/edit-hunks.ts';
import type { LineTable } from '../../../diff/line-table.ts';
import { diffRangesOf, UNMATCHED } from '../../../diff/patience.ts';
import { type Edit, REDACTED } from '../../../model/edit.ts';
import type { Verdict } from '../../../model/verdict.ts';
import { splitLines } from '../../../util/text.ts';
import { type LocatedRow, locateHunk, locateReplacement } from './locate.ts';
import { storedBytesFinder, type VersionLine, withTabsAsSpaces } from './versions.ts';
import { alignLines, type Obstacle, type Replacement, type Weave, type WovenLine } from './weave.ts';

/** A change in which the session had a part. */
export interface SessionChange {
  before: VersionLine[];
  after: VersionLine[];
  verdicts: { added(index: number): Verdict; removed(index: number): Verdict; edits: Edit[] };
  /** The session's own, oldest first. */
  edits: Edit[];
  /** Those of them that the change does not show. Only their deletions count, and what they lent to later edits. */
  traceless: Edit[];
}

/** Whether a verdict proves that a line is the session's, or why it falls short. Null for anyone else's. */
export type Judge = (verdict: Verdict) => 'proven' | Obstacle | null;

const CONFLICT_MARKER = /^-(?:<{7}|>{7}) /;

/**
 * Takes the session's work out of one change, newest first. Its edits show what it replaced between two commits, and
 * the verdicts cover whatever they do not: commands, and edits whose place is no longer to be found.
 */
export class Rewind {
  readonly replacements: Replacement[] = [];
  /** How many lines that no commit holds were removed by edits that could not be located. */
  unplaced = 0;
  readonly #weave: Weave;
  readonly #table: LineTable;
  readonly #change: SessionChange;
  readonly #judge: Judge;
  readonly #bytesOf: ReturnType<typeof storedBytesFinder>;
  readonly #indexesAfter: Map<WovenLine, number>;
  /** The edit that removed each line which has come back from stored text. */
  readonly #removers = new Map<WovenLine, Edit>();

  constructor(weave: Weave, table: LineTable, change: SessionChange, judge: Judge) {
    [this.#weave, this.#table, this.#change, this.#judge] = [weave, table, change, judge];
    this.#bytesOf = storedBytesFinder([...change.before, ...change.after], change.verdicts.edits);
    weave.show(change.after);
    this.#indexesAfter = new Map(weave.view.map((one, index) => [one, index]));
    for (const edit of change.edits.toReversed()) this.#undoEdit(edit);
    this.#undoRest();
  }

  #undoEdit(edit: Edit): void {
    const { content } = edit;
    // Undoing the resolution of a conflict would bring its markers back.
    if (editRows(content).some((rows) => rows.some((row) => CONFLICT_MARKER.test(row)))) return;
    if (content.form === 'replace') {
      const isOwn = (one: WovenLine): boolean => this.#removers.has(one) || this.#verdictOn(one)?.edit?.id === edit.id;
      for (const replacement of content.replacements.toReversed()) {
        const found = locateReplacement(this.#weave.view, replacement, isOwn);
        for (const rows of found) this.#undoRows(edit, rows);
        if (found.length === 0) this.#countUnplaced(edit, editRows({ ...content, replacements: [replacement] }).flat());
      }
      return;
    }
    const isNewFile = content.form === 'write' && content.created;
    const hunks =
      content.form === 'patch' ? content.hunks : isNewFile ? [{ start: 1, lines: editRows(content).flat() }] : [];
    for (const hunk of hunks.toReversed()) {
      const rows = locateHunk(this.#table, this.#weave.view, hunk);
      if (rows) this.#undoRows(edit, rows);
      else this.#countUnplaced(edit, hunk.lines);
    }
  }

  #undoRows(edit: Edit, rows: LocatedRow[]): void {
    // A line that was rebuilt around a fragment is only as exact as the rest of it.
    const isFromPatch =
      edit.content.form === 'patch' || rows.some(({ sign, woven }) => sign === '+' && woven?.bytes === null);
    for (let end = rows.length; end > 0; end--) {
      const start = rows.findLastIndex(({ sign }, index) => index < end && sign === ' ') + 1;
      const run = rows.slice(start, end);
      const nearest = (side: LocatedRow[]): WovenLine | undefined =>
        side.find(({ sign, woven }) => sign === ' ' && woven)?.woven ?? undefined;
      if (run.length) {
        const [previous, next] = [nearest(rows.slice(0, start).reverse()), nearest(rows.slice(end))];
        // Of two neighbours, the one that still stands right beside it gives the place.
        const isNextNearer = !rows[start - 1]?.woven && Boolean(rows[end]?.woven);
        this.#undoRun(edit, run, [isNextNearer ? undefined : previous, next], isFromPatch);
      }
      end = start;
    }
  }

  #undoRun(edit: Edit, run: LocatedRow[], neighbours: Replacement['neighbours'], isFromPatch: boolean): void {
    const side = (wanted: string) =>
      run.filter(({ sign }) => sign === wanted).map(({ text, woven }) => ({ line: this.#table.line(text), woven }));
    const [added, old] = [side('+'), side('-')];
    const { view } = this.#weave;
    const [from, to] = neighbours.map((one) => (one ? view.indexOf(one) : undefined));
    if (this.#change.traceless.includes(edit)) {
      for (const one of added) if (one.woven && !this.#removers.has(one.woven)) one.woven = null;
      const isClosedUp = (from ?? -1) + 1 === (to ?? view.length);
      if (added.length ? added.every(({ woven }) => !woven) : !isClosedUp) return;
    }
    const between = view.slice(
      from === undefined ? (to ?? 0) - old.length : from + 1,
      to ?? (from ?? 0) + 1 + old.length,
    );
    // The edit was taken back, or this part of it was left for a later commit.
    if (added.every(({ woven }) => !woven) && old.length && !alignLines(between, old).includes(UNMATCHED)) return;
    const removed = old.map(({ line }): WovenLine => {
      const bytes = this.#bytesOf(line.text, isFromPatch);
      return { line, bytes, kind: 'removed', isInView: true, isGuess: edit.strength !== 'certain' };
    });
    for (const one of removed) this.#removers.set(one, edit);
    this.replacements.push(this.#weave.undo(added, removed, neighbours));
  }

  /** Compares what is left with the text before the change. */
  #undoRest(): void {
    const { before, verdicts } = this.#change;
    const { view } = this.#weave;
    this.#fillSecrets(view);
    const matches = alignLines(before, view);
    const ranges = diffRangesOf(matches, before.length);
    const asRemoved = (index: number): WovenLine[] => {
      const judged = this.#judge(verdicts.removed(index));
      return judged
        ? [{ ...(before[index] as VersionLine), kind: 'removed', isInView: true, isGuess: judged !== 'proven' }]
        : [];
    };
    for (const [place, one] of view.entries()) {
      const index = matches[place] ?? UNMATCHED;
      const old = before[index];
      if (!old) continue;
      one.wasUnterminated ||= !old.bytes.endsWith('\n');
      if (this.#removers.has(one)) {
        if (![old.line.text, withTabsAsSpaces(old.line.text)].includes(one.line.text)) continue;
        one.bytes = old.bytes;
        one.isGuess ||= this.#judge(verdicts.removed(index)) === 'guess' && one.line.hasWords;
      } else if (old.bytes !== this.#change.after[this.#indexesAfter.get(one) ?? -1]?.bytes && this.#isOwn(one)) {
        const removed: WovenLine = { ...old, kind: 'removed', isInView: true };
        this.replacements.push(this.#weave.undo([{ line: one.line, woven: one }], [removed], [undefined, undefined]));
      }
    }
    for (const [oldStart, oldEnd, start, end] of ranges) {
      const removed = before.slice(oldStart, oldEnd).flatMap((_, offset) => asRemoved(oldStart + offset));
      const added = view.slice(start, end).map((one) => ({ line: one.line, woven: this.#isOwn(one) ? one : null }));
      for (const one of view.slice(start, end)) if (this.#mayBeFromCommand(one)) one.bytes = null;
      if (removed.length || added.some(({ woven }) => woven))
        this.replacements.push(this.#weave.undo(added, removed, [view[start - 1], view[end]]));
    }
  }

  /** A removed line with a secret in it is the committed one that fits around the secret. */
  #fillSecrets(view: readonly WovenLine[]): void {
    const redacted = view.filter((one) => this.#removers.has(one) && one.line.text.includes(REDACTED));
    if (redacted.length === 0) return;
    const { before, verdicts } = this.#change;
    const texts = before.flatMap(({ line }, index) => (this.#judge(verdicts.removed(index)) ? line.text : []));
    for (const one of redacted) {
      const filled = fillSecrets({ form: 'write', text: one.line.text, created: null }, texts, new Set());
      if (filled.form === 'write') one.line = this.#table.line(filled.text);
    }
  }

  #verdictOn(one: WovenLine): Verdict | undefined {
    const index = this.#indexesAfter.get(one);
    return index === undefined ? undefined : this.#change.verdicts.added(index);
  }

  /** Whether the session added a line that the text before the change does not have. */
  #isOwn(one: WovenLine): boolean {
    const [remover, verdict] = [this.#removers.get(one), this.#verdictOn(one)];
    return remover
      ? this.#wroteBefore(remover).has(one.line.id)
      : Boolean(verdict && this.#judge(verdict) === 'proven');
  }

  #mayBeFromCommand(one: WovenLine): boolean {
    const remover = this.#removers.get(one);
    const writesUnseen = (edit: Edit): boolean =>
      reachesUnseen(edit) && !(edit.content.form === 'command' && edit.content.reach === 'layout');
    return remover !== undefined && this.#editsBefore(remover).some(writesUnseen);
  }

  #editsBefore(edit: Edit): Edit[] {
    return this.#change.edits.slice(0, this.#change.edits.indexOf(edit));
  }

  #wroteBefore(edit: Edit): Set<number> {
    const rows = this.#editsBefore(edit).flatMap(({ content }) => editRows(content).flat());
    return new Set(rows.flatMap((row) => (row[0] === '+' ? this.#table.line(row.slice(1)).id : [])));
  }

  #countUnplaced(edit: Edit, rows: readonly string[]): void {
    const { before, after, traceless } = this.#change;
    if (traceless.includes(edit) && rows.some((row) => row[0] === '+')) return;
    const own = this.#editsBefore(edit).flatMap(({ content }) => editRows(content).flat());
    const known = this.#table.normalized([...own, ...[...before, ...after].map(({ line }) => line.text)].join(''));
    const removed = rows.flatMap((row) => (row[0] === '-' ? splitLines(row.slice(1)) : []));
    this.unplaced += removed
      .map((text) => this.#table.line(text))
      .filter((line) => line.hasWords && !line.text.includes(REDACTED) && !known.includes(line.normalized)).length;
  }
}
