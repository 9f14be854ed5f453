import * as vscode from 'vscode';
import type { Run } from '../lsp/protocol.ts';
import { ACTORS, type Actor } from '../model/verdict.ts';
import type { Blames } from './blames.ts';

const MAX_NAME_COLUMNS = 26;
const NO_BREAK_SPACE = '\u00a0';

/**
 * The whole file marked by author: a column of names, and a bar beside each line that is not a person's. They stand
 * before the text, because an icon in the gutter would take the click that sets a breakpoint.
 */
export class Marks implements vscode.Disposable {
  readonly #blames: Blames;
  readonly #types = new Map(ACTORS.map((actor) => [actor, decorationFor(actor)]));
  #isOn = false;

  constructor(blames: Blames) {
    this.#blames = blames;
  }

  get isOn(): boolean {
    return this.#isOn;
  }

  toggle(): void {
    this.#isOn = !this.#isOn;
    this.draw();
  }

  draw(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const file = this.#isOn ? this.#blames.of(editor.document) : undefined;
      // Until the answer to a keystroke comes, the editor moves the old marks with their lines.
      if (file && file.version !== editor.document.version) continue;
      const runs = file?.runs ?? [];
      const columns = runs.reduce((most, run) => Math.max(most, nameOf(run).length), 0);
      const width = `${columns + 1}ch`;
      for (const [actor, type] of this.#types) {
        const marks = runs.flatMap((run, index) => (run.actor === actor ? marksOf(run, runs[index - 1], width) : []));
        editor.setDecorations(type, marks);
      }
    }
  }

  dispose(): void {
    for (const type of this.#types.values()) type.dispose();
  }
}

function decorationFor(actor: Actor): vscode.TextEditorDecorationType {
  const isPerson = actor === 'human';
  const color = new vscode.ThemeColor(`ccBlame.${isPerson ? 'note' : actor}`);
  return vscode.window.createTextEditorDecorationType({
    before: {
      color,
      height: '100%',
      margin: '0 1.5ch 0 0',
      // The API has no field for one side of a border.
      textDecoration: `none; overflow: hidden; vertical-align: top; border-right: 3px solid ${isPerson ? 'transparent' : 'currentColor'}`,
    },
    ...(isPerson ? {} : { overviewRulerColor: color, overviewRulerLane: vscode.OverviewRulerLane.Left }),
  });
}

/** A name is not repeated on the lines below it. */
function marksOf(run: Run, above: Run | undefined, width: string): vscode.DecorationOptions[] {
  return Array.from({ length: run.end - run.start }, (_, offset) => {
    const isNamed = offset === 0 && above?.who !== run.who;
    const contentText = isNamed ? nameOf(run).replaceAll(' ', NO_BREAK_SPACE) : NO_BREAK_SPACE;
    const line = run.start + offset;
    return { range: new vscode.Range(line, 0, line, 0), renderOptions: { before: { contentText, width } } };
  });
}

function nameOf({ who }: Run): string {
  return who.length > MAX_NAME_COLUMNS ? `${who.slice(0, MAX_NAME_COLUMNS - 2)}…${who.endsWith('?') ? '?' : ''}` : who;
}
