import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { Annotation, BlamedLine } from '../engine/index.ts';
import { followUnsaved, typedBy } from '../engine/unsaved.ts';
import { groupIntoRuns, type Run } from '../model/contributors.ts';
import type { Verdict } from '../model/verdict.ts';
import { summarizeFile } from '../render/servers/editor.ts';

/** The verdicts on one version of a buffer. */
export interface View {
  version: number;
  texts: string[];
  /** For each line of `texts`, the saved line that it matches, or null for a line that was typed since. */
  lines: (BlamedLine | null)[];
  /** The verdict on lines that are not saved. It is null for git's copy of a file, in which nobody types. */
  typed: Verdict | null;
  /**
   * Whether some lines were moved rather than typed. Only git can tell which moved lines would keep their authors once
   * saved.
   */
  hasMoves: boolean;
  /** A summary of the file's authors or, if there are no lines, the reason why. */
  summary: string;
}

export function buildView(document: TextDocument, saved: readonly Annotation[], isEditable: boolean): View {
  const [newest] = saved as [Annotation];
  // An untracked file, such as a library in node_modules, is not the user's work just because it is on their disk.
  if (!newest.versioned && newest.lines.every(({ verdict }) => verdict.actor === 'human'))
    return emptyView(document, 'No blame: the file is not in git, and no recorded session wrote it.');
  const texts = document
    .getText()
    .replace(/^\uFEFF/, '')
    .split(/\r\n|\r|\n/);
  if (texts.at(-1) === '') texts.pop();
  if (texts.length === 0) return emptyView(document, 'No blame: the file is empty.');
  const lines = followUnsaved(saved, texts);
  const typed = isEditable ? typedBy(newest.user, Date.now()) : null;
  const verdicts = lines.flatMap((line) => line?.verdict ?? typed ?? []);
  const hasMoves = isEditable && newest.isUtf8 && hasMovedLines(newest.lines, lines, texts);
  return {
    version: document.version,
    texts,
    lines,
    typed,
    hasMoves,
    summary: summarizeFile(verdicts, newest.evidence),
  };
}

function hasMovedLines(saved: BlamedLine[], found: View['lines'], texts: string[]): boolean {
  const added = new Set(texts.filter((_, index) => !found[index]));
  const kept = new Set(found);
  return saved.some((line) => !kept.has(line) && added.has(line.text.replace(/^\uFEFF|\r$/g, '')));
}

export function emptyView({ version }: TextDocument, summary: string): View {
  return { version, texts: [], lines: [], typed: null, hasMoves: false, summary };
}

/** Groups the lines that have a verdict into runs. A run's `start` and `end` both count from 0 and lie inside it. */
export function groupRuns({ lines, typed }: View): Run<unknown>[] {
  const judged = lines.map((line, number) => ({ number, verdict: line?.verdict ?? typed }));
  return groupIntoRuns(judged.filter((line): line is { number: number; verdict: Verdict } => line.verdict !== null));
}
