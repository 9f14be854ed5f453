import type { Line } from '../../../diff/line-table.ts';
import { baseName, pathWithin } from '../../../util/paths.ts';
import type { SessionEdit, SessionFiles } from '../files.ts';
import { isDistinctive } from './place.ts';
import { type Plan, wasLost } from './plan.ts';
import type { Work } from './work.ts';

const PRINTS_FILE = /\b(?:cat|nl|head|tail|sed)\b/;

/** The signs that a line which the session wrote is a copy of someone else's. */
export interface CopySigns {
  /** The keys of the lines that `findOnlyCopies` found. */
  onlyCopies: ReadonlySet<string>;
  anyMayBeCopy: boolean;
}

/** Returns what is left of a text when its layout and quotes are ignored. */
export function stripLayout(text: string): string {
  return text.replace(/[\s,;'"()]+/g, '');
}

export function findResultKeys(plans: readonly Plan[]): Set<string> {
  return new Set(plans.flatMap(listResultLines).map(({ text }) => stripLayout(text)));
}

/**
 * Runs the last check, over all files together: text may disappear only if the session is proven to have invented it.
 * Any other line has to remain somewhere in the result. If such a line would be lost, its block gets an obstacle, or
 * its whole file is held back.
 */
export function keepOthersText(work: Work, plans: readonly Plan[], signs: CopySigns): void {
  const { onlyCopies, anyMayBeCopy } = signs;
  const result = findResultKeys(plans);
  for (const plan of plans.filter(({ held }) => !held)) {
    for (const block of plan.blocks) {
      for (const [offset, { line }] of plan.disk.lines.slice(block.start, block.end).entries()) {
        if (!line.hasWords || result.has(stripLayout(line.text))) continue;
        const verdict = plan.file.lines[block.start + offset]?.verdict;
        const isCopy = work.took(line) || onlyCopies.has(stripLayout(line.text)) || anyMayBeCopy;
        // A block in conflict keeps its lines between the markers. A file that the session created has no earlier text
        // to show beside them, so the whole file is held back.
        if (isCopy && (plan.oldPath === null || !(block.obstacle || anyMayBeCopy))) {
          plan.held = { reason: 'only-copy' };
          // Holding this file withdraws the lines that would have returned to it. Another file may have relied on
          // those, so the check starts again.
          keepOthersText(work, plans, signs);
          return;
        }
        // Only a distinctive line needs a certain verdict, because git's diff may attribute the session's boilerplate
        // to another commit.
        if (isCopy || (isDistinctive(line) && !(verdict && work.isCertainOf(verdict))))
          block.obstacle ??= { reason: 'guess' };
      }
    }
  }
}

/**
 * Whether the session removed uncommitted text that it had seen and that was not recorded. It may have moved that text
 * to any of the files that it wrote. `knowsShownText` says that `findOnlyCopies` had all that the session had seen.
 */
export function removedUnrecordedText(
  work: Work,
  { files, events, edits, restores }: SessionFiles,
  ignored: ReadonlySet<string>,
  knowsShownText: boolean,
): boolean {
  // A session that restores a file which it has not changed discards someone else's text. If the session had changed
  // the file, only the text that it was shown can tell whose lines were discarded.
  const discardsOthersText = ({ path, time }: SessionEdit): boolean => {
    const earlier = events.filter((event) => event.time < time);
    const read = earlier.flatMap((event) => (event.kind === 'read' && event.path) || []);
    const printed = earlier.some(({ text }) => text?.includes(baseName(path)) && PRINTS_FILE.test(text));
    const changed = [...edits.values()].flat().filter((edit) => knowsShownText && edit.time <= time);
    return [...read, ...(printed ? [path] : [])].some(
      (seen) => pathWithin(path, seen) !== null && !changed.some((edit) => pathWithin(seen, edit.path) !== null),
    );
  };
  if (restores.some(discardsOthersText)) return true;
  return files.some(({ target: { path, bytes }, changes, traceless }) => {
    const wasSeen = ({ event, path: recorded, time }: SessionEdit): boolean =>
      work.hadRead(recorded, time) ||
      (!ignored.has(path) &&
        events.some(
          (one) => one.kind === 'shell' && one.id !== event && one.time <= time && one.text?.includes(baseName(path)),
        ));
    const own = edits.get(path) ?? [];
    if (!bytes && changes.length === 0) return wasLost(own) && own.slice(-1).some(wasSeen);
    // A command that can remove lines and left no trace in any diff may have removed uncommitted lines.
    const mayRemove = ({ content }: SessionEdit): boolean =>
      content.form === 'command' && content.files === undefined && ['any', 'texts', 'pieces'].includes(content.reach);
    return [...traceless.values()].flat().some((edit) => edit.outcome === 'ok' && mayRemove(edit) && wasSeen(edit));
  });
}

/** Lists the lines that a file will have afterwards, without the present side of its conflicts. */
function listResultLines({ held, disk, blocks }: Plan): Line[] {
  const lines = disk.lines.map(({ line }): Line | null => line);
  const undone = held ? [] : blocks;
  for (const { start, end } of undone) lines.fill(null, start, end);
  const restored = undone.flatMap((block) => block.restored.filter(({ isInexact }) => !isInexact));
  return [...lines.filter((line) => line !== null), ...restored.map(({ line }) => line)];
}
