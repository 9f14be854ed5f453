import * as vscode from 'vscode';
import { Blames } from './blames.ts';
import { createClient } from './client.ts';
import { registerCommands } from './commands.ts';
import { CurrentLine } from './current-line.ts';
import { registerHover } from './hover.ts';
import { Marks } from './marks.ts';

let stop: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const client = createClient(context.asAbsolutePath('dist/lsp.cjs'));
  const blames = new Blames(client);
  const currentLine = new CurrentLine(client, blames);
  const marks = new Marks(blames);
  const draw = (): void => {
    void currentLine.draw();
    marks.draw();
  };
  context.subscriptions.push(
    blames,
    currentLine,
    marks,
    registerHover(blames, () => marks.isOn),
    ...registerCommands(client, blames, marks),
    blames.onDidChange(draw),
    vscode.window.onDidChangeActiveTextEditor(draw),
    vscode.window.onDidChangeTextEditorSelection(() => currentLine.draw()),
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
