import * as vscode from 'vscode';
import { type LanguageClient, State } from 'vscode-languageclient/node';
import { CHANGED, type FileLines, LINE, LINES, type LineDetails } from '../lsp/protocol.ts';
import { DOCUMENTS, lineParams } from './client.ts';

/** The server's latest answer about each visible document. */
export class Blames implements vscode.Disposable {
  readonly #client: LanguageClient;
  readonly #known = new WeakMap<vscode.TextDocument, FileLines>();
  /** For each document that is being asked about, whether it has changed again meanwhile. */
  readonly #asking = new Map<vscode.TextDocument, boolean>();
  readonly #changed = new vscode.EventEmitter<void>();
  readonly #subscriptions: vscode.Disposable[];
  readonly onDidChange = this.#changed.event;

  constructor(client: LanguageClient) {
    this.#client = client;
    const askAbout = (isWanted: (document: vscode.TextDocument) => boolean): void => {
      const visible = new Set(vscode.window.visibleTextEditors.map(({ document }) => document));
      for (const document of visible) if (isBlamed(document) && isWanted(document)) void this.#ask(document);
    };
    this.#subscriptions = [
      this.#changed,
      client.onDidChangeState(() => {
        askAbout(() => true);
        this.#changed.fire();
      }),
      client.onNotification(CHANGED, ({ uri }) => askAbout((document) => document.uri.toString() === uri)),
      vscode.window.onDidChangeVisibleTextEditors(() => askAbout(() => true)),
      vscode.workspace.onDidChangeTextDocument((event) => askAbout((document) => document === event.document)),
    ];
  }

  /** It can be a keystroke behind the buffer: see its `version`. */
  of(document: vscode.TextDocument): FileLines | undefined {
    return this.#known.get(document);
  }

  async lineAt(document: vscode.TextDocument, line: number): Promise<LineDetails | null> {
    if (!this.of(document) || this.#client.state !== State.Running) return null;
    return this.#client.sendRequest<LineDetails | null>(LINE, lineParams(this.#client, document, line));
  }

  dispose(): void {
    for (const subscription of this.#subscriptions) subscription.dispose();
  }

  async #ask(document: vscode.TextDocument): Promise<void> {
    if (this.#client.state !== State.Running) return;
    const isAsking = this.#asking.has(document);
    this.#asking.set(document, isAsking);
    if (isAsking) return;
    try {
      // A start that is under way has not told the server of the open documents yet.
      await this.#client.start();
      const answer = await this.#client.sendRequest<FileLines | null>(LINES, lineParams(this.#client, document, 0));
      if (answer?.version === document.version) this.#known.set(document, answer);
      this.#changed.fire();
    } catch (error) {
      this.#client.error('Could not get the lines of a file', error, false);
    }
    const hasChanged = this.#asking.get(document);
    this.#asking.delete(document);
    if (hasChanged) await this.#ask(document);
  }
}

export function isBlamed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(DOCUMENTS, document) > 0;
}
