import * as vscode from 'vscode';
import { type LanguageClient, State } from 'vscode-languageclient/node';
import type { LineDetails } from '../lsp/protocol.ts';
import type { Blames } from './blames.ts';
import { buildHover } from './hover.ts';

/** Sets up the note after the cursor's line and the item in the status bar, and returns the function that draws both. */
export function createCurrentLine(client: LanguageClient, blames: Blames, subscriptions: vscode.Disposable[]) {
  const noteType = vscode.window.createTextEditorDecorationType({
    // A whole-line note stays at the end of its line, whatever was typed there before it was drawn.
    isWholeLine: true,
    after: { margin: '0 0 0 3em', color: new vscode.ThemeColor('ccBlame.note') },
  });
  const status = vscode.window.createStatusBarItem('line', vscode.StatusBarAlignment.Right, 200);
  status.name = 'cc-blame';
  status.command = 'ccBlame.showActions';
  subscriptions.push(noteType, status);
  let drawings = 0;

  const show = (text: string, tooltip: string | vscode.MarkdownString): void => {
    status.text = text;
    status.tooltip = tooltip;
    if (vscode.workspace.getConfiguration('ccBlame').get('statusBar')) status.show();
    else status.hide();
  };

  return async (): Promise<void> => {
    const editor = vscode.window.activeTextEditor;
    const drawing = ++drawings;
    for (const other of vscode.window.visibleTextEditors) if (other !== editor) other.setDecorations(noteType, []);
    if (!editor) return status.hide();
    const { document } = editor;
    const { line } = editor.selection.active;
    const file = blames.getLatest(document);
    // The server has yet to answer the last keystroke. The old note stays until then, because clearing it would
    // flicker.
    if (file && file.version !== document.version && client.state === State.Running) return;
    const details = file?.runs.length ? await blames.lineAt(document, line).catch(() => null) : null;
    if (drawing !== drawings || line >= document.lineCount) return;
    const contentText = details ? chooseNote(details, document) : undefined;
    const { end } = document.lineAt(line).range;
    const note = { range: new vscode.Range(end, end), renderOptions: { after: { contentText } } };
    editor.setDecorations(noteType, contentText ? [note] : []);

    if (client.state === State.Stopped) show('$(warning) cc-blame stopped', 'Its output channel says why.');
    else if (!file) show('$(loading~spin) cc-blame', 'Reading the history and the recorded sessions');
    else if (!details)
      show(file.runs.length ? 'cc-blame' : withoutIcons(file.summary.split(/\.(?: |$)/)[0] ?? ''), file.summary);
    else {
      const tooltip = buildHover(details, document, line).appendText(`This file: ${file.summary}`);
      show(`$(${details.actor === 'human' ? 'person' : 'sparkle'}) ${withoutIcons(details.who)}`, tooltip);
    }
  };
}

function chooseNote(details: LineDetails, document: vscode.TextDocument): string | undefined {
  const settings = vscode.workspace.getConfiguration(undefined, document);
  if (!settings.get('ccBlame.currentLine')) return undefined;
  // Two whole notes would run off the edge, so beside VS Code's own blame note only the agent is named.
  if (settings.get('git.blame.editorDecoration.enabled')) return details.actor === 'human' ? undefined : details.who;
  return details.note;
}

function withoutIcons(text: string): string {
  return text.replaceAll('$(', '\\$(');
}
