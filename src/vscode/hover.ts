import * as vscode from 'vscode';
import type { LineDetails } from '../lsp/protocol.ts';
import { listActions } from './actions.ts';
import type { Blames } from './blames.ts';
import { DOCUMENTS } from './client.ts';

/** The hover opens past the end of a line that has a note or a mark, and leaves the code to other hovers. */
export function registerHover(blames: Blames, isMarked: () => boolean): vscode.Disposable {
  return vscode.languages.registerHoverProvider(DOCUMENTS, {
    async provideHover(document, position) {
      const settings = vscode.workspace.getConfiguration('ccBlame', document);
      const editor = vscode.window.activeTextEditor;
      const isCurrent = editor?.document === document && editor.selection.active.line === position.line;
      const isAtEnd = position.isEqual(document.lineAt(position).range.end);
      if (!settings.get('hover') || !isAtEnd || !(isCurrent || isMarked())) return undefined;
      // Other extensions' hovers should not wait for a file's first blame.
      const details = blames.getLatest(document) && (await blames.lineAt(document, position.line));
      return (
        details && new vscode.Hover(buildHover(details, document, position.line), new vscode.Range(position, position))
      );
    },
  });
}

/** The server's hover, with links to the line's commands below its heading. */
export function buildHover(details: LineDetails, document: vscode.TextDocument, line: number): vscode.MarkdownString {
  const actions = listActions(details);
  // Parentheses in a file's name would end the link.
  const target = encodeURIComponent(JSON.stringify([{ document: document.uri.toString(), line }]))
    .replaceAll('(', '%28')
    .replaceAll(')', '%29');
  const links = actions.map(({ label, command }) => `[${label}](command:${command}?${target})`).join(' · ');
  const [heading, ...rest] = details.hover.split('\n\n');
  const markdown = new vscode.MarkdownString([heading, links, ...rest, ''].join('\n\n'));
  markdown.isTrusted = { enabledCommands: actions.map(({ command }) => command) };
  return markdown;
}
