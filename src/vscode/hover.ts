import * as vscode from 'vscode';
import { HoverRequest, type LanguageClient, MarkupContent } from 'vscode-languageclient/node';
import { actionsFor } from './actions.ts';
import type { Blames } from './blames.ts';
import { DOCUMENTS, lineParams } from './client.ts';

/** The hover opens past the end of a line that has a note or a mark, and leaves the code to other hovers. */
export function hoverOverNote(client: LanguageClient, blames: Blames, isMarked: () => boolean): vscode.Disposable {
  return vscode.languages.registerHoverProvider(DOCUMENTS, {
    async provideHover(document, position) {
      const settings = vscode.workspace.getConfiguration('ccBlame', document);
      const editor = vscode.window.activeTextEditor;
      const isCurrent = editor?.document === document && editor.selection.active.line === position.line;
      const isAtEnd = position.isEqual(document.lineAt(position).range.end);
      if (!settings.get('hover') || !isAtEnd || !(isCurrent || isMarked())) return undefined;
      const markdown = await hoverAt(client, blames, document, position.line);
      return markdown && new vscode.Hover(markdown, new vscode.Range(position, position));
    },
  });
}

/** The server's hover, with links to the line's commands below its heading. */
export async function hoverAt(
  client: LanguageClient,
  blames: Blames,
  document: vscode.TextDocument,
  line: number,
): Promise<vscode.MarkdownString | undefined> {
  const run = blames.runAt(document, line);
  const contents = run && (await client.sendRequest(HoverRequest.type, lineParams(client, document, line)))?.contents;
  if (!run || !MarkupContent.is(contents) || contents.kind !== 'markdown') return undefined;
  const actions = actionsFor(run);
  // Parentheses in a file's name would end the link.
  const target = encodeURIComponent(JSON.stringify([{ document: document.uri.toString(), line }]))
    .replaceAll('(', '%28')
    .replaceAll(')', '%29');
  const links = actions.map(({ label, command }) => `[${label}](command:${command}?${target})`).join(' · ');
  const [heading, ...rest] = contents.value.split('\n\n');
  const markdown = new vscode.MarkdownString([heading, links, ...rest, ''].join('\n\n'));
  markdown.isTrusted = { enabledCommands: actions.map(({ command }) => command) };
  return markdown;
}
