import { reachesUnseen } from '../../../attribution/change.ts';
import { linesOf } from '../../../diff/hunks.ts';
import { at, idsOf, type Line, type LineTable } from '../../../diff/line-table.ts';
import { type DiffRange, findDiffRanges, matchIds } from '../../../diff/patience.ts';
import type { Edit } from '../../../model/edit.ts';
import type { Verdict } from '../../../model/verdict.ts';
import { getOrInsert, groupBy } from '../../../util/collections.ts';
import type { Block, DraftLine, Obstacle } from './draft.ts';
import { isDistinctive } from './place.ts';
import type { SessionChange, UndoEdits } from './undo-edits.ts';
import { hasMixedEndings, listSignedLines, withTabsAsSpaces } from './versions.ts';
import type { Work } from './work.ts';

/**
 * Undoes the session's lines that `UndoEdits` could not. It compares the draft with the text before the change, and
 * undoes each difference that the verdicts attribute to the session. That covers commands, and edits that a formatter
 * has made unrecognizable.
 */
export function undoByVerdicts(table: LineTable, change: SessionChange, work: Work, afterEdits: UndoEdits): void {
  const { before, after, verdicts, edits } = change;
  const { draft, undone, unplaced, verdictOn } = afterEdits;
  const { lines } = draft;

  const isOpen = (verdict: Verdict): boolean => work.owns(verdict) && !(verdict.edit && undone.has(verdict.edit.id));
  const openBefore = ({ removedBy }: DraftLine): Edit[] =>
    edits.slice(0, removedBy ? edits.indexOf(removedBy) : 0).filter(({ id }) => !undone.has(id));
  const addedIds = new Map<Edit, Set<number>>();
  const isOwn = (one: DraftLine): boolean => {
    const verdict = verdictOn(one);
    const added = (edit: Edit) =>
      getOrInsert(addedIds, edit, () => new Set(idsOf(listSignedLines(table, edit.content, '+'))));
    return verdict ? isOpen(verdict) : openBefore(one).some((edit) => added(edit).has(one.line.id));
  };

  function findObstacle(taken: readonly DraftLine[], restored: readonly Line[]): Obstacle['reason'] | undefined {
    const groups = [...groupBy(taken, verdictOn)].flatMap(([verdict, own]) => (verdict ? { ...verdict, own } : []));
    if (groups.some((verdict) => !work.owns(verdict) || verdict.actor === 'mixed')) return 'built-on';
    // Boilerplate alone, in a place that its edit's hunks do not fit, may be someone else's.
    const isBoilerplate = ![...linesOf(taken), ...restored].some(isDistinctive);
    const isProven = ({ edit, confidence, own }: (typeof groups)[number]): boolean =>
      confidence === 'certain' &&
      edit !== null &&
      !change.doubted.has(edit.id) &&
      !(isBoilerplate && unplaced.has(edit.id)) &&
      work.invented(edit, linesOf(own), restored);
    return groups.every(isProven) ? undefined : 'guess';
  }

  function findBlocks([oldStart, oldEnd, start, end]: DiffRange): Block[] {
    const old = before.slice(oldStart, oldEnd).map((one, offset) => ({ one, by: verdicts.removed(oldStart + offset) }));
    const removed = old.filter(({ by }) => isOpen(by));
    const runs: { start: number; end: number; edit?: Edit | null }[] = [];
    for (let index = start; index < end; index++) {
      const one = at(lines, index);
      const [last, edit] = [runs.at(-1), verdictOn(one)?.edit];
      // A line that came back from stored text may be the unseen work of an earlier command, and not a person's.
      if (!isOwn(one)) one.isInexact ||= openBefore(one).some(writesUnseen);
      else if (last && (last.end === index || last.edit === edit || removed.length))
        Object.assign(last, { end: index + 1, edit });
      else runs.push({ start: index, end: index + 1, edit });
    }
    if (removed.length && runs.length === 0) runs.push({ start, end: start });
    return runs.map(({ edit, ...run }) => {
      const taken = lines.slice(run.start, run.end);
      // When the session wrote every new line of a range, all the old lines of that range are restored, whoever removed
      // them.
      const replaced = taken.length > 0 && taken.length === end - start ? old : removed;
      const restored = replaced.map(({ one }): DraftLine => ({ ...one }));
      const areProven = replaced.every(
        ({ one, by }) => work.isCertainOf(by) || (edit && work.spellsOut(edit, [one.line], linesOf(taken))),
      );
      const reason = findObstacle(taken, linesOf(restored)) ?? (areProven ? undefined : 'guess');
      return { ...run, restored, obstacle: reason && { reason } };
    });
  }

  const matches = matchIds(idsOf(linesOf(before)), idsOf(linesOf(lines)));
  const blocks = findDiffRanges(matches, before.length).flatMap(findBlocks);
  // Some tools leave mixed line endings around an edit, and others even them out, whereas a person converts a whole
  // file. So changed endings are undone only if the file has mixed endings before or after the change.
  const changesEndings = undone.size > 0 && (hasMixedEndings(before) || hasMixedEndings(after));
  for (const [start, one] of lines.entries()) {
    const old = before[at(matches, start)];
    if (!old || (old.bytes === one.bytes && !one.isInexact)) continue;
    const verdict = verdictOn(one);
    const block = { start, end: start + 1, restored: [{ ...old }] };
    if (!verdict) {
      // The commit has the exact bytes of a line that came back from stored text.
      if ([old.line.text, withTabsAsSpaces(old.line.text)].includes(one.line.text))
        Object.assign(one, old, { isInexact: false });
    } else if (changesEndings && old.line === one.line) blocks.push(block);
    else if (work.owns(verdict)) {
      // No text is lost by taking back the white space that a formatter is thought to have changed.
      const isSpacing = verdict.basis === 'command' && old.bytes.replace(/\s/g, '') === one.bytes.replace(/\s/g, '');
      blocks.push(isSpacing || verdict.confidence === 'certain' ? block : { ...block, obstacle: { reason: 'guess' } });
    }
  }
  for (const block of blocks.sort((a, b) => b.start - a.start || b.end - a.end)) draft.undo(block);
}

function writesUnseen(edit: Edit): boolean {
  const { content } = edit;
  return (
    reachesUnseen(edit) && content.form !== 'delete' && !(content.form === 'command' && content.reach === 'layout')
  );
}
