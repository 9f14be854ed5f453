import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { type LanguageClient, State } from 'vscode-languageclient/node';
import { CHANGED, type FileLines, LINE, LINES, type LineDetails } from '../lsp/protocol.ts';
import { DOCUMENTS, lineParams } from './client.ts';

/** VS Code reports keystrokes late, so what is drawn in the middle of typing would land on the wrong lines. */
export const TYPING_PAUSE_MS = 300;
/** Why a document of each scheme has no blame. */
const REASONS: Record<string, string> = {
  untitled: 'the file is not saved yet',
  'vscode-notebook-cell': 'this is a cell of a notebook. Reopen the notebook with the text editor',
};

/** The server's latest answer about each visible document. */
export class Blames {
  readonly #client: LanguageClient;
  readonly #known = new WeakMap<vscode.TextDocument, FileLines>();
  readonly #typing = new Map<vscode.TextDocument, NodeJS.Timeout>();
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changed.event;

  constructor(client: LanguageClient, subscriptions: vscode.Disposable[]) {
    this.#client = client;
    const askAbout = (isWanted: (document: vscode.TextDocument) => boolean): void => {
      const visible = new Set(vscode.window.visibleTextEditors.map(({ document }) => document));
      for (const document of client.state === State.Running ? visible : []) {
        if (isWanted(document) && !this.#typing.has(document))
          this.ask(document).catch((error: unknown) => client.error('Could not get the lines of a file', error, false));
      }
    };
    subscriptions.push(
      this.#changed,
      client.onDidChangeState(() => {
        askAbout(() => true);
        this.#changed.fire();
      }),
      client.onNotification(CHANGED, ({ uri }) => askAbout((document) => document.uri.toString() === uri)),
      vscode.window.onDidChangeVisibleTextEditors(() => askAbout(() => true)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        const onPause = (): void => {
          this.#typing.delete(document);
          askAbout((visible) => visible === document);
        };
        clearTimeout(this.#typing.get(document));
        this.#typing.set(document, setTimeout(onPause, TYPING_PAUSE_MS));
      }),
    );
  }

  /**
   * Returns the latest answer about a document. The answer can be some keystrokes behind the buffer, as its `version`
   * shows.
   */
  getLatest(document: vscode.TextDocument): FileLines | undefined {
    if (vscode.languages.match(DOCUMENTS, document)) return this.#known.get(document);
    const reason = REASONS[document.uri.scheme] ?? 'this document is not a file';
    return { version: document.version, runs: [], summary: `No blame: ${reason}.` };
  }

  /** Waits for the server to start and to blame the document. */
  async ask(document: vscode.TextDocument): Promise<FileLines | undefined> {
    if (!vscode.languages.match(DOCUMENTS, document)) return this.getLatest(document);
    // While the client is still starting, the server does not know the open documents yet.
    await this.#client.start();
    const answer = await this.#client.sendRequest<FileLines | null>(LINES, lineParams(this.#client, document, 0));
    await receivePendingKeystrokes();
    const isCurrent = answer?.version === document.version && !this.#typing.has(document);
    // An unchanged answer keeps its identity, by which the marks know that they need no drawing.
    if (isCurrent && !isDeepStrictEqual(answer, this.#known.get(document))) this.#known.set(document, answer);
    this.#changed.fire();
    return answer ?? undefined;
  }

  async lineAt(document: vscode.TextDocument, line: number): Promise<LineDetails | null> {
    if (this.#client.state !== State.Running) return null;
    return this.#client.sendRequest<LineDetails | null>(LINE, lineParams(this.#client, document, line));
  }
}

/**
 * A busy window holds back its reports of typing, which then looks like a pause. It sends its messages in order, so
 * its reply to an empty command comes after the last of those reports.
 */
async function receivePendingKeystrokes(): Promise<void> {
  await vscode.commands.executeCommand('noop');
}
