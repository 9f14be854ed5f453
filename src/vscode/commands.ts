import path from 'node:path';
import * as vscode from 'vscode';
import type { LanguageClient, Location } from 'vscode-languageclient/node';
import { EDIT, type EditTexts, type LineDetails, SESSION_LINES } from '../lsp/protocol.ts';
import { listActions } from './actions.ts';
import type { Blames } from './blames.ts';
import { lineParams } from './client.ts';
import type { Marks } from './marks.ts';

const EDIT_SCHEME = 'cc-blame-edit';

interface Line {
  document: vscode.TextDocument;
  line: number;
  details: LineDetails;
}

type GitRepository = { rootUri: vscode.Uri } | null;

interface GitExtension {
  enabled: boolean;
  getAPI: (version: 1) => {
    openRepository: (root: vscode.Uri) => Promise<GitRepository>;
    getRepository: (file: vscode.Uri) => GitRepository;
  };
}

export function registerCommands(client: LanguageClient, blames: Blames, marks: Marks): vscode.Disposable[] {
  const { registerCommand, executeCommand } = vscode.commands;
  const editTexts = new Map<string, string>();
  let edits = 0;

  /** Registers a command about the line that a hover's link names, or else about the cursor's line. */
  const aboutLine = (name: string, act: (line: Line) => Promise<void>): vscode.Disposable =>
    registerCommand(`ccBlame.${name}`, async (link?: { document?: string; line?: number }) => {
      const editor = vscode.window.activeTextEditor;
      const document =
        vscode.workspace.textDocuments.find(({ uri }) => `${uri}` === link?.document) ?? editor?.document;
      const line = link?.line ?? editor?.selection.active.line ?? 0;
      if (!document) return;
      const file = await blames.ask(document);
      const details = await blames.lineAt(document, line);
      if (details) await act({ document, line, details });
      else tell(file?.runs.length ? 'There is no blame for this line.' : file?.summary);
    });

  const showEdit = async ({ document, line, details }: Line): Promise<void> => {
    const edit = await client.sendRequest<EditTexts | null>(EDIT, lineParams(client, document, line));
    if (!edit) return tell('No edit with text is recorded for this line.');
    const name = path.posix.basename(document.uri.path);
    edits++;
    const sides = (['before', 'after'] as const).map((side) => {
      const uri = vscode.Uri.from({ scheme: EDIT_SCHEME, path: `/${edits}/${side}/${name}` });
      editTexts.set(`${uri}`, edit[side]);
      return uri;
    });
    const selection = new vscode.Range(edit.line, 0, edit.line, 0);
    await executeCommand('vscode.diff', ...sides, `${name}: the edit by ${details.who}`, { selection });
  };

  const showSessionLines = async ({ document, line, details }: Line): Promise<void> => {
    if (!details.session) return tell('No recorded session wrote this line.');
    const found = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title: 'Finding the session’s lines', cancellable: true },
      async (_, token) => {
        const asking = client.sendRequest<Location[]>(SESSION_LINES, lineParams(client, document, line), token);
        return asking.catch((error: unknown) => (token.isCancellationRequested ? null : Promise.reject(error)));
      },
    );
    const locations = found?.map((location) => client.protocol2CodeConverter.asLocation(location));
    if (locations)
      await executeCommand('editor.action.showReferences', document.uri, new vscode.Position(line, 0), locations);
  };

  const showActions = async (): Promise<void> => {
    const editor = vscode.window.activeTextEditor;
    const file = editor && blames.getLatest(editor.document);
    const details = file && (await blames.lineAt(editor.document, editor.selection.active.line));
    const actions = [
      ...(details ? listActions(details) : []),
      { label: marks.isOn ? 'Hide the authors' : 'Mark the whole file by author', command: 'ccBlame.toggleMarks' },
      { label: 'Go to Claude’s next lines', command: 'ccBlame.nextLines' },
      { label: 'Show the log', command: 'ccBlame.showLog' },
    ];
    const chosen = await vscode.window.showQuickPick(actions, { placeHolder: file?.summary });
    if (chosen) await executeCommand(chosen.command);
  };

  return [
    aboutLine('showEdit', showEdit),
    aboutLine('showCommit', showCommit),
    aboutLine('showSessionLines', showSessionLines),
    aboutLine('resumeSession', resumeSession),
    registerCommand('ccBlame.nextLines', () => goToLines(blames, 1)),
    registerCommand('ccBlame.previousLines', () => goToLines(blames, -1)),
    registerCommand('ccBlame.toggleMarks', () => {
      marks.isOn = !marks.isOn;
      marks.draw();
    }),
    registerCommand('ccBlame.showActions', showActions),
    registerCommand('ccBlame.showLog', () => client.outputChannel.show()),
    vscode.workspace.registerTextDocumentContentProvider(EDIT_SCHEME, {
      provideTextDocumentContent: (uri) => editTexts.get(`${uri}`),
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => editTexts.delete(`${uri}`)),
  ];
}

async function showCommit({ document, details }: Line): Promise<void> {
  if (!details.commit || !details.root) return tell('This line is not committed yet.');
  const git = await vscode.extensions.getExtension<GitExtension>('vscode.git')?.activate();
  if (!git?.enabled) return tell(`The commit is ${details.commit}. Showing it needs VS Code’s own Git extension.`);
  // The Git extension opens only the workspace's own repositories by itself.
  const api = git.getAPI(1);
  // In a workspace that was opened through a link, only the document's own path leads to the repository.
  const repository = (await api.openRepository(vscode.Uri.file(details.root))) ?? api.getRepository(document.uri);
  if (!repository) return tell(`The commit is ${details.commit}. VS Code’s Git extension did not open its repository.`);
  await vscode.commands.executeCommand('git.viewCommit', repository.rootUri, details.commit);
}

async function resumeSession({ details: { resume, who } }: Line): Promise<void> {
  if (!resume) return tell('This line has no session whose transcript is still on this machine.');
  const terminal = vscode.window.createTerminal({ name: who, cwd: resume.folder ?? undefined });
  terminal.show();
  terminal.sendText(resume.command);
}

/**
 * Moves the cursor to the start of the next or the previous block that an agent had a hand in, wrapping round at the
 * ends.
 */
async function goToLines(blames: Blames, step: 1 | -1): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return;
  const file = await blames.ask(editor.document);
  const runs = file?.runs.filter((run) => run.session || /claude|mixed/.test(run.actor)) ?? [];
  const starts = runs.filter((run, index) => runs[index - 1]?.end !== run.start).map(({ start }) => start);
  if (step < 0) starts.reverse();
  const line = starts.find((start) => (start - editor.selection.active.line) * step > 0) ?? starts[0];
  if (line === undefined) tell(file?.runs.length ? 'Claude has no lines in this file.' : file?.summary);
  else {
    editor.selection = new vscode.Selection(line, 0, line, 0);
    editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }
}

function tell(message: string | undefined): void {
  if (message) void vscode.window.showInformationMessage(message);
}
