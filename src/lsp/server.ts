import {
  type CancellationToken,
  type ClientCapabilities,
  type Connection,
  ErrorCodes,
  LSPErrorCodes,
  ResponseError,
  type TextDocumentIdentifier,
  type TextDocumentPositionParams,
  TextDocumentSyncKind,
  TextDocuments,
} from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { version } from '../../package.json';
import { EngineThread } from '../engine/thread.ts';
import { USER } from '../model/reader.ts';
import { printable } from '../render/text.ts';
import {
  buildEditTexts,
  buildHover,
  buildInlayHints,
  describeFileLines,
  describeLine,
  type ViewLine,
} from './answers.ts';
import { Files } from './files.ts';
import type { OpenFile } from './open-file.ts';
import { CHANGED, EDIT, LINE, LINES, SESSION_LINES, type Settings } from './protocol.ts';
import { findSessionLocations } from './session-locations.ts';
import { Watches } from './watches.ts';

/** Answers requests until the client leaves. */
export function serve(connection: Connection): void {
  const warned = new Set<string>();
  const warn = (message: string): void => {
    if (!warned.has(message)) connection.console.warn(printable(message));
    warned.add(message);
  };
  const engine = new EngineThread(USER, warn);
  const explainer = new EngineThread(USER, warn);
  const watches = new Watches(engine, warn);
  const documents = new TextDocuments(TextDocument);
  let client: ClientCapabilities = {};
  let settings: Settings = {};
  let phase: 'not initialized' | 'running' | 'shut down' = 'not initialized';
  const requirePhase = (wanted: typeof phase): void => {
    const code = phase === 'not initialized' ? ErrorCodes.ServerNotInitialized : ErrorCodes.InvalidRequest;
    if (phase !== wanted) throw new ResponseError(code, `the server is ${phase}`);
  };
  let listening: { dispose: () => void } | undefined;

  connection.onShutdown(() => {
    requirePhase('running');
    phase = 'shut down';
    listening?.dispose();
  });
  connection.onInitialize(({ capabilities, initializationOptions }) => {
    requirePhase('not initialized');
    phase = 'running';
    listening = documents.listen(connection);
    client = capabilities;
    settings = initializationOptions ?? {};
    return {
      serverInfo: { name: 'cc-blame', version },
      capabilities: {
        textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
        hoverProvider: settings.hover !== false,
        inlayHintProvider: settings.inlayHints !== false,
      },
    };
  });

  const announce = (uri: string): void => {
    if (client.experimental?.ccBlame) void connection.sendNotification(CHANGED, { uri });
    if (settings.inlayHints !== false && client.workspace?.inlayHint?.refreshSupport)
      connection.languages.inlayHint.refresh().catch(() => {});
  };
  const files = new Files({ engine, explainer, watches, warn }, announce);
  documents.onDidOpen(({ document }) => files.add(document));
  documents.onDidSave(({ document }) => files.open.get(document.uri)?.invalidate());
  documents.onDidClose(({ document }) => files.close(document.uri));

  /**
   * Makes a request handler that returns null for a document that is not open, and stops waiting when it is cancelled.
   */
  const about =
    <Params extends { textDocument: TextDocumentIdentifier }, Result>(
      answer: (file: OpenFile, params: Params, signal: AbortSignal) => Promise<Result>,
    ) =>
    (params: Params, token: CancellationToken): Promise<Result | null> =>
      new Promise((resolve, reject) => {
        requirePhase('running');
        const file = files.open.get(params.textDocument.uri);
        const controller = new AbortController();
        const cancel = (): void => {
          reject(new ResponseError(LSPErrorCodes.RequestCancelled, 'cancelled'));
          controller.abort();
        };
        token.onCancellationRequested(cancel);
        if (token.isCancellationRequested) cancel();
        else if (file) answer(file, params, controller.signal).then(resolve, reject);
        else resolve(null);
      });

  const aboutLine = <Result>(answer: (line: ViewLine, root: string | null) => Result) =>
    about(async (file, { position }: TextDocumentPositionParams, signal) =>
      answer(await file.line(position.line, signal), file.root),
    );

  connection.onHover(
    aboutLine((line) => buildHover(line, client.textDocument?.hover?.contentFormat?.[0] ?? 'plaintext')),
  );
  connection.languages.inlayHint.on(about(async (file, { range }) => buildInlayHints(await file.view(), range)));
  connection.onRequest(
    LINES,
    about(async (file) => describeFileLines(await file.view())),
  );
  connection.onRequest(LINE, aboutLine(describeLine));
  connection.onRequest(EDIT, aboutLine(buildEditTexts));
  connection.onRequest(
    SESSION_LINES,
    about((file, { position }: TextDocumentPositionParams, signal) =>
      findSessionLocations(engine, file, position.line, [...files.open.values()], signal),
    ),
  );

  connection.listen();
}
