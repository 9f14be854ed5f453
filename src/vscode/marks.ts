import * as vscode from 'vscode';
import type { FileLines, Run } from '../lsp/protocol.ts';
import { ACTORS, type Actor } from '../model/verdict.ts';
import { type Blames, TYPING_PAUSE_MS } from './blames.ts';

const MAX_NAME_COLUMNS = 26;
/** When the cursor is within this many characters of a line's start, the editor has room to show the names as well. */
const NEAR_START_CHARS = 40;
const NO_BREAK_SPACE = '\u00a0';

export type Marks = ReturnType<typeof createMarks>;

/**
 * Marks the whole file by author, with a column of names and a bar beside each line that is not a person's. The marks
 * stand before the text, because an icon in the gutter would take the click that sets a breakpoint.
 */
export function createMarks(blames: Blames, subscriptions: vscode.Disposable[]) {
  const types = new Map(ACTORS.map((actor) => [actor, createActorDecoration(actor)]));
  /** The decorations that indent the text, by the width of the column of names in characters. */
  const indents = new Map<number, vscode.TextEditorDecorationType>();
  /** The answer that each editor shows. Drawing it again could cross with a keystroke, and land on the wrong lines. */
  const drawn = new WeakMap<vscode.TextEditor, FileLines | undefined>();
  const marks = { isOn: false, draw };
  subscriptions.push(...types.values(), { dispose: () => vscode.Disposable.from(...indents.values()).dispose() });
  let revealing: NodeJS.Timeout | undefined;
  // Scrolling waits until the cursor rests, because a command for each keystroke delays VS Code's reports of the typing.
  const onCursorMove = (event: vscode.TextEditorSelectionChangeEvent): void => {
    clearTimeout(revealing);
    if (marks.isOn) revealing = setTimeout(revealNames, TYPING_PAUSE_MS, event);
  };
  subscriptions.push(vscode.window.onDidChangeTextEditorSelection(onCursorMove));

  function draw(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const file = marks.isOn ? blames.getLatest(editor.document) : undefined;
      // Until the answer to a keystroke comes, the editor moves the old marks with their lines.
      if (file === drawn.get(editor) || (file && file.version !== editor.document.version)) continue;
      drawn.set(editor, file);
      const runs = file?.runs ?? [];
      const columns = runs.reduce((most, run) => Math.max(most, fitName(run).length), 0);
      if (!indents.has(columns)) indents.set(columns, createIndentDecoration(columns));
      const whole = new vscode.Range(0, 0, editor.document.lineCount, 0);
      for (const [width, type] of indents) editor.setDecorations(type, runs.length && width === columns ? [whole] : []);
      for (const [actor, type] of types) {
        const own = runs.flatMap((run) => (run.actor === actor ? markLines(run, columns) : []));
        editor.setDecorations(type, own);
      }
    }
  }
  return marks;
}

/**
 * Scrolls back to the names when a key or a command brings the cursor near the start of a line. VS Code scrolls right
 * at the end of a long or a wrapped row, but comes back only as far as the code, which leaves the names out of view.
 */
function revealNames({ textEditor: editor, kind }: vscode.TextEditorSelectionChangeEvent): void {
  const { selection } = editor;
  const isMoved = kind !== undefined && kind !== vscode.TextEditorSelectionChangeKind.Mouse && selection.isEmpty;
  if (!isMoved || editor !== vscode.window.activeTextEditor || selection.active.character > NEAR_START_CHARS) return;
  // A user who has since scrolled away from the cursor is left there.
  const { line } = selection.active;
  if (!editor.visibleRanges.some(({ start, end }) => start.line <= line && line <= end.line)) return;
  const scrolling = vscode.commands.executeCommand('editorScroll', { to: 'left', by: 'column', value: 1000 });
  // In an editor too narrow for both, the cursor matters more than the names.
  void scrolling.then(() => editor.revealRange(editor.selection));
}

/**
 * Indents every row to make room for the names, including wrapped rows and newly typed lines, which have no name. VS
 * Code's API has no field for padding, so a nested CSS rule is appended to the value of `textDecoration`.
 */
function createIndentDecoration(columns: number): vscode.TextEditorDecorationType {
  return vscode.window.createTextEditorDecorationType({
    textDecoration: `none; .view-lines:has(&) > .view-line > span { --names: ${columns + 3}ch; padding-left: var(--names) }`,
    // With any letter spacing, the editor measures where a character is rather than counting columns.
    letterSpacing: 'inherit',
  });
}

function createActorDecoration(actor: Actor): vscode.TextEditorDecorationType {
  const isPerson = actor === 'human';
  const color = new vscode.ThemeColor(`ccBlame.${isPerson ? 'note' : actor}`);
  return vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
    before: {
      color,
      height: '100%',
      margin: '0 1.5ch 0 calc(-1 * var(--names, 0px))',
      // The API has no field for one side of a border.
      textDecoration: `none; box-sizing: border-box; overflow: hidden; vertical-align: top; border-right: 3px solid ${isPerson ? 'transparent' : 'currentColor'}`,
    },
    ...(isPerson ? {} : { overviewRulerColor: color, overviewRulerLane: vscode.OverviewRulerLane.Left }),
  });
}

/** Every line has its name, so that no scrolling, folding or sticky header can hide it. */
function markLines(run: Run, columns: number): vscode.DecorationOptions[] {
  const before = { contentText: fitName(run).replaceAll(' ', NO_BREAK_SPACE), width: `${columns + 1.5}ch` };
  return Array.from({ length: run.end - run.start }, (_, offset) => ({
    range: new vscode.Range(run.start + offset, 0, run.start + offset, 0),
    renderOptions: { before },
  }));
}

function fitName({ who }: Run): string {
  return who.length > MAX_NAME_COLUMNS ? `${who.slice(0, MAX_NAME_COLUMNS - 2)}…${who.endsWith('?') ? '?' : ''}` : who;
}
