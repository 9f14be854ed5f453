import type { Hover, InlayHint, MarkupKind, Range } from 'vscode-languageserver/node';
import type { ExplainedLine } from '../engine/index.ts';
import type { Verdict } from '../model/verdict.ts';
import { renderLineNote, whoAndWhen } from '../render/servers/editor.ts';
import { renderHover, renderUnsavedHover } from '../render/servers/hover.ts';
import { printable } from '../render/text.ts';
import { who } from '../render/who.ts';
import { resumeCommand } from '../render/why.ts';
import type { EditTexts, FileLines, LineDetails, Run } from './protocol.ts';
import { groupRuns, type View } from './view.ts';

/** This row separates the hunks of an edit. */
const BREAK = ' …';

/** One line of a view, with its verdict. Only a saved line has an explanation. */
export interface ViewLine {
  view: View;
  saved: ExplainedLine | null;
  verdict: Verdict | null;
}

export function buildHover({ view, saved, verdict }: ViewLine, kind: MarkupKind): Hover | null {
  const isMarkdown = kind === 'markdown';
  if (verdict)
    return { contents: { kind, value: saved ? renderHover(saved, isMarkdown) : renderUnsavedHover(isMarkdown) } };
  return view.lines.length ? null : { contents: { kind: 'plaintext', value: printable(view.summary) } };
}

/** Puts a name at the end of each line where the author changes. */
export function buildInlayHints(view: View, { start, end }: Range): InlayHint[] {
  return groupRuns(view)
    .filter((run, index, runs) => {
      const before = runs[index - 1];
      return run.start >= start.line && run.start <= end.line && !(before && who(before.verdict) === who(run.verdict));
    })
    .map((run) => ({
      position: { line: run.start, character: view.texts[run.start]?.length ?? 0 },
      label: whoAndWhen(run.verdict, run.verdict !== view.typed),
      paddingLeft: true,
    }));
}

export function describeFileLines(view: View): FileLines {
  const runs = groupRuns(view).map(({ start, end, verdict }): Run => ({ start, end: end + 1, ...authorOf(verdict) }));
  return { version: view.version, runs, summary: printable(view.summary) };
}

export function describeLine({ saved, verdict }: ViewLine, root: string | null): LineDetails | null {
  const resume = saved?.evidence?.resume;
  return (
    verdict && {
      ...authorOf(verdict),
      note: saved ? renderLineNote(saved) : whoAndWhen(verdict, false),
      hover: saved ? renderHover(saved, true) : renderUnsavedHover(true),
      commit: verdict.commit?.id ?? null,
      root,
      hasEdit: Boolean(saved?.hunks.length),
      resume: resume ? { command: printable(resumeCommand(resume)), folder: resume.folder } : null,
    }
  );
}

/** The two sides of the edit behind a line, as far as it was recorded. */
export function buildEditTexts({ saved }: ViewLine): EditTexts | null {
  if (!saved?.hunks.length) return null;
  const { hunks, place } = saved;
  const side = (some: string[][], leftOut: string): string[] =>
    some
      .flatMap((rows, at) => (at ? [BREAK, ...rows] : rows))
      .flatMap((row) => (row[0] === leftOut ? [] : `${row.slice(1)}\n`));
  const above = [...hunks.slice(0, place.hunk), hunks[place.hunk]?.slice(0, place.row) ?? []];
  return { before: side(hunks, '+').join(''), after: side(hunks, '-').join(''), line: side(above, '-').length };
}

function authorOf(verdict: Verdict): Omit<Run, 'start' | 'end'> {
  return { actor: verdict.actor, who: who(verdict), session: verdict.session };
}
