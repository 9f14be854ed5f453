import * as vscode from 'vscode';
import { type LanguageClient, State } from 'vscode-languageclient/node';
import type { LineDetails } from '../lsp/protocol.ts';
import type { Blames } from './blames.ts';
import { buildHover } from './hover.ts';

/** The note after the cursor's line, and the status bar. */
export class CurrentLine implements vscode.Disposable {
  readonly #client: LanguageClient;
  readonly #blames: Blames;
  readonly #note = vscode.window.createTextEditorDecorationType({
    // A whole-line note stays at the end of its line, whatever was typed there before it was drawn.
    isWholeLine: true,
    after: { margin: '0 0 0 3em', color: new vscode.ThemeColor('ccBlame.note') },
  });
  readonly #status = vscode.window.createStatusBarItem('line', vscode.StatusBarAlignment.Right, 200);
  #drawings = 0;

  constructor(client: LanguageClient, blames: Blames) {
    this.#client = client;
    this.#blames = blames;
    this.#status.name = 'cc-blame';
    this.#status.command = 'ccBlame.showActions';
  }

  async draw(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const drawing = ++this.#drawings;
    for (const other of vscode.window.visibleTextEditors) if (other !== editor) other.setDecorations(this.#note, []);
    if (!editor) {
      this.#status.hide();
      return;
    }
    const { document } = editor;
    const { line } = editor.selection.active;
    const file = this.#blames.of(document);
    // The answer to the last keystroke is on its way, and blanking until then would flicker.
    if (file && file.version !== document.version && this.#client.state === State.Running) return;
    const details = file?.runs.length ? await this.#blames.lineAt(document, line).catch(() => null) : null;
    if (drawing !== this.#drawings || line >= document.lineCount) return;
    const contentText = details ? noteOf(details, document) : undefined;
    const { end } = document.lineAt(line).range;
    const note = { range: new vscode.Range(end, end), renderOptions: { after: { contentText } } };
    editor.setDecorations(this.#note, contentText ? [note] : []);

    if (this.#client.state === State.Stopped) this.#show('$(warning) cc-blame stopped', 'Its output channel says why.');
    else if (!file) this.#show('$(loading~spin) cc-blame', 'Reading the history and the recorded sessions');
    else if (!details)
      this.#show(file.runs.length ? 'cc-blame' : withoutIcons(file.summary.split(/\.(?: |$)/)[0] ?? ''), file.summary);
    else {
      const tooltip = buildHover(details, document, line).appendText(`This file: ${file.summary}`);
      this.#show(`$(${details.actor === 'human' ? 'person' : 'sparkle'}) ${withoutIcons(details.who)}`, tooltip);
    }
  }

  dispose(): void {
    this.#note.dispose();
    this.#status.dispose();
  }

  #show(text: string, tooltip: string | vscode.MarkdownString): void {
    this.#status.text = text;
    this.#status.tooltip = tooltip;
    if (vscode.workspace.getConfiguration('ccBlame').get('statusBar')) this.#status.show();
    else this.#status.hide();
  }
}

function noteOf(details: LineDetails, document: vscode.TextDocument): string | undefined {
  const settings = vscode.workspace.getConfiguration(undefined, document);
  if (!settings.get('ccBlame.currentLine')) return undefined;
  // Two whole notes would run off the edge, so beside VS Code's own blame note only the agent is named.
  if (settings.get('git.blame.editorDecoration.enabled')) return details.actor === 'human' ? undefined : details.who;
  return details.note;
}

function withoutIcons(text: string): string {
  return text.replaceAll('$(', '\\$(');
}
