import type { Hover, InlayHint, MarkupKind, Range } from 'vscode-languageserver/node';
import { note } from '../render/editor.ts';
import { hoverText, typedHoverText } from '../render/hover.ts';
import { printable } from '../render/text.ts';
import { who } from '../render/who.ts';
import { resumeCommand } from '../render/why.ts';
import type { EditTexts, FileLines, Run } from './protocol.ts';
import { runsOf, type View } from './view.ts';

/** Stands between the hunks of an edit. */
const BREAK = ' …';

export function hover({ lines, typed, summary }: View, index: number, kind: MarkupKind): Hover | null {
  const line = lines[index];
  if (line) return { contents: { kind, value: hoverText(line, kind === 'markdown') } };
  if (line === null && typed) return { contents: { kind, value: typedHoverText(kind === 'markdown') } };
  return lines.length ? null : { contents: { kind: 'plaintext', value: printable(summary) } };
}

/** A note at the end of each line where the author changes. */
export function inlayHints(view: View, { start, end }: Range): InlayHint[] {
  return runsOf(view)
    .filter((run, index, runs) => {
      const before = runs[index - 1];
      return run.start >= start.line && run.start <= end.line && !(before && who(before.verdict) === who(run.verdict));
    })
    .map((run) => ({
      position: { line: run.start, character: view.texts[run.start]?.length ?? 0 },
      label: note(run.verdict, run.line),
      paddingLeft: true,
    }));
}

export function fileLines(view: View): FileLines {
  const runs = runsOf(view).map(({ start, end, verdict, line }): Run => {
    const { actor, session, commit } = verdict;
    const resume = line?.explanation.evidence?.resume;
    return {
      start,
      end,
      actor,
      who: who(verdict),
      note: note(verdict, line),
      session,
      commit: commit?.id ?? null,
      hasEdit: Boolean(line?.hunks.length),
      resume: resume ? { command: printable(resumeCommand(resume)), folder: resume.folder } : null,
    };
  });
  return { version: view.version, runs, summary: printable(view.summary) };
}

/** The two sides of the edit behind a line, as far as it was recorded. */
export function editTexts({ lines }: View, index: number): EditTexts | null {
  const { hunks, editRow } = lines[index] ?? {};
  if (!hunks?.length) return null;
  const side = (some: string[][], leftOut: string): string[] =>
    some
      .flatMap((rows, at) => (at ? [BREAK, ...rows] : rows))
      .flatMap((row) => (row[0] === leftOut ? [] : `${row.slice(1)}\n`));
  const above = editRow ? [...hunks.slice(0, editRow.hunk), hunks[editRow.hunk]?.slice(0, editRow.row) ?? []] : [];
  return { before: side(hunks, '+').join(''), after: side(hunks, '-').join(''), line: side(above, '-').length };
}
