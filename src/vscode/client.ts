import type * as vscode from 'vscode';
import { LanguageClient, RevealOutputChannelOn, TransportKind } from 'vscode-languageclient/node';
import type { Settings } from '../lsp/protocol.ts';

/** `git:` documents are the sides of a diff view. */
export const DOCUMENTS = [{ scheme: 'file' }, { scheme: 'git' }];

/** The server runs on VS Code's own Node. */
export function createClient(module: string): LanguageClient {
  // The extension draws its own hovers and hints.
  const initializationOptions: Settings = { hover: false, inlayHints: false };
  const client = new LanguageClient(
    'ccBlame',
    'cc-blame',
    { module, transport: TransportKind.stdio },
    { documentSelector: DOCUMENTS, initializationOptions, revealOutputChannelOn: RevealOutputChannelOn.Never },
  );
  client.registerFeature({
    fillClientCapabilities(capabilities) {
      capabilities.experimental = { ccBlame: true };
    },
    initialize() {},
    getState: () => ({ kind: 'static' }),
    clear() {},
  });
  return client;
}

/** The parameters of a request about one line. */
export function lineParams(client: LanguageClient, document: vscode.TextDocument, line: number) {
  const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(document);
  return { textDocument, position: { line, character: 0 } };
}
