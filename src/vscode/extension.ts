import * as vscode from 'vscode';
import { Blames } from './blames.ts';
import { createClient } from './client.ts';
import { registerCommands } from './commands.ts';
import { createCurrentLine } from './current-line.ts';
import { registerHover } from './hover.ts';
import { createMarks } from './marks.ts';

let stop: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const client = createClient(context.asAbsolutePath('dist/lsp.cjs'));
  const { subscriptions } = context;
  const blames = new Blames(client, subscriptions);
  const drawCurrentLine = createCurrentLine(client, blames, subscriptions);
  const marks = createMarks(blames, subscriptions);
  const draw = (): void => {
    void drawCurrentLine();
    marks.draw();
  };
  subscriptions.push(
    registerHover(blames, () => marks.isOn),
    ...registerCommands(client, blames, marks),
    blames.onDidChange(draw),
    vscode.window.onDidChangeActiveTextEditor(draw),
    vscode.window.onDidChangeTextEditorSelection(drawCurrentLine),
    vscode.workspace.onDidChangeConfiguration(draw),
  );
  // The client logs a failure, and the status bar tells of it.
  client.start().catch(() => {});
  stop = () => client.dispose();
  draw();
}

export function deactivate(): Promise<void> | undefined {
  return stop?.();
}
