import { diffHunks, linesOf, makeHunk, type PatchHunk, type Row, readHunks } from '../../diff/hunks.ts';
import type { Line, LineTable } from '../../diff/line-table.ts';
import type { Edit, EditContent, EditRow, Hunk, Replacement } from '../../model/edit.ts';
import { getOrInsert } from '../../util/collections.ts';
import { splitLines } from '../../util/text.ts';
import type { Change } from '../change.ts';
import { asJupyterSavesIt } from './notebook.ts';
import { fillSecrets, hasSecret } from './redacted-lines.ts';
import { asPatchesShowIt, replay } from './replay.ts';

/** One replacement, patch or write: the unit that is reverse-applied. */
export interface EditPatch {
  edit: Edit;
  hunks: PatchHunk[];
  /** The patch's index within its edit. Only a list of replacements has several patches. */
  part: number;
  /** Set when the hunks come from a tool's input, whose first and last line may be only a part of one. */
  replacement?: Replacement;
  /** `findEditRow` caches its answers here. */
  editRows?: Map<Row, EditRow | undefined>;
}

/** The lines that a hunk adds and removes, and those around them. */
export interface Outline {
  added: Line[];
  removed: () => Line[];
  context: () => Line[];
}

/** The edits to try on a change. */
export interface RelevantEdits {
  /** The edits, oldest first. */
  edits: Edit[];
  /** The ids of the edits that do not show in the change, because they were overwritten or thrown away. */
  traceless: ReadonlySet<number>;
}

/** Turns edits into hunks, caching those that are the same for every change of the file. */
export class EditPatches {
  /** Lines of the file that stood in for redacted lines of an edit. */
  readonly secretLines = new Set<string>();
  readonly #table: LineTable;
  readonly #patches = new Map<Edit, EditPatch[]>();
  readonly #outlines = new Map<Edit, Outline[]>();
  readonly #secrets = new Map<Edit, boolean>();

  constructor(table: LineTable) {
    this.#table = table;
  }

  /** Returns the patches of `edits`, in the same order. */
  buildPatches(change: Change, { edits, traceless }: RelevantEdits): EditPatch[] {
    const isInFile = (text: string): boolean => change.after.includes(text) || change.before.includes(text);
    const filled = edits.map((edit) => {
      let content = asJupyterSavesIt(edit.content, isInFile);
      if (getOrInsert(this.#secrets, edit, () => hasSecret(edit)))
        content = fillSecrets(content, splitLines(`${change.after}\n${change.before}`), this.secretLines);
      return content === edit.content ? edit : { ...edit, content };
    });
    const located = replay(change.before, filled, this.#table, traceless);
    return edits.flatMap((edit, index) => {
      const readable = filled[index] ?? edit;
      const replayed = located.get(readable);
      if (replayed)
        return replayed.map((hunks, part) => ({ edit, part, hunks: this.#withoutKept(readable.content, hunks) }));
      return readable === edit ? this.#asRecorded(edit) : this.#read(edit, readable.content);
    });
  }

  /** Returns enough of an edit's hunks to rule the edit out, for far less work than reading them in full. */
  readOutlines(edit: Edit): Outline[] {
    const { content } = edit;
    const signed = ({ lines }: Hunk, sign: string): Line[] =>
      lines.filter((row) => row[0] === sign).map((row) => this.#table.line(row.slice(1)));
    return getOrInsert(this.#outlines, edit, () =>
      content.form === 'patch' && asJupyterSavesIt(content, () => false) === content
        ? content.hunks.map((hunk) => ({
            added: signed(hunk, '+'),
            removed: () => signed(hunk, '-'),
            context: () => signed(hunk, ' '),
          }))
        : this.spellingsOf(edit)
            .flatMap((patch) => patch.hunks)
            .map(({ added, removed, rows }) => ({
              added: linesOf(added),
              removed: () => linesOf(removed),
              context: () => linesOf(rows.filter(({ sign }) => sign === ' ')),
            })),
    );
  }

  /** Returns an edit's patches as they were recorded and, for a notebook, also as Jupyter would save them. */
  spellingsOf(edit: Edit): EditPatch[] {
    const saved = asJupyterSavesIt(edit.content, () => false);
    return [...this.#asRecorded(edit), ...(saved === edit.content ? [] : this.#read(edit, saved))];
  }

  #asRecorded(edit: Edit): EditPatch[] {
    return getOrInsert(this.#patches, edit, () => this.#read(edit, edit.content));
  }

  /**
   * Turns the `kept` lines of a write into context. The agent saw those lines in the file before it wrote the file, so
   * they are not the agent's even if the parent commit lacks them.
   */
  #withoutKept(content: EditContent, hunks: PatchHunk[]): PatchHunk[] {
    if (content.form !== 'write' || !content.kept) return hunks;
    const kept = new Set(content.kept);
    return hunks.map(({ start, rows, result }) => {
      const isKept = (row: Row, step: number): boolean => !row.movedFrom && kept.has((start ?? 0) + step);
      const keptRows = new Set(result.filter(isKept));
      return makeHunk(
        start,
        rows.map((row) => (keptRows.has(row) ? { sign: ' ', line: row.line } : row)),
      );
    });
  }

  #read(edit: Edit, content: EditContent): EditPatch[] {
    const table = this.#table;
    switch (content.form) {
      case 'patch':
        return [{ edit, part: 0, hunks: readHunks(content.hunks, table) }];
      case 'write': {
        const kept = new Set(content.kept);
        const rows = table.lines(content.text).map((line, index): Row => ({ sign: kept.has(index) ? ' ' : '+', line }));
        return [{ edit, part: 0, hunks: rows.length ? [makeHunk(0, rows)] : [] }];
      }
      case 'replace':
        return content.replacements.map((replacement, part) => {
          const [old, now] = [replacement.oldText, replacement.newText].map((text) =>
            table.lines(asPatchesShowIt(text)),
          );
          return { edit, part, hunks: diffHunks(old ?? [], now ?? [], null), replacement };
        });
      case 'command':
        return content.texts.length
          ? [{ edit, part: 0, hunks: this.#readCommandTexts(content.texts, content.reach === 'marked') }]
          : [];
      default:
        return [];
    }
  }

  #readCommandTexts(texts: string[], arePieces: boolean): PatchHunk[] {
    const blocks = texts.filter((text) => !arePieces || text.includes('\n')).map((text) => this.#table.lines(text));
    const holders = new Map<number, number>();
    for (const lines of blocks) {
      for (const id of new Set(lines.map((line) => line.id))) holders.set(id, (holders.get(id) ?? 0) + 1);
    }
    // A line that occurs in two of a script's texts is treated as context, because it is usually what the script
    // searches for and then puts back.
    const isOwn = (id: number): boolean => holders.get(id) === 1;
    return blocks
      .map((lines) =>
        makeHunk(
          null,
          lines.map((line) => ({ sign: !line.hasWords || isOwn(line.id) ? '+' : ' ', line })),
        ),
      )
      .filter((hunk) => hunk.added.some((row) => row.line.hasWords));
  }
}
