import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { createProtocolConnection } from 'vscode-languageserver/node';
import { LAUNCHER } from './world.mjs';

/** An editor, as far as the real language server can tell. */
export class Editor {
  /** The method of everything that the server sent unasked. */
  heard = [];
  #versions = new Map();

  constructor(checkout, { env, launcher = LAUNCHER } = {}) {
    const server = path.join(launcher, '../cc-blame-lsp.js');
    const options = {
      cwd: checkout.world.home,
      env: { ...checkout.world.env, ...env },
      stdio: ['pipe', 'pipe', 'inherit'],
    };
    this.checkout = checkout;
    this.process = spawn(process.execPath, [server, '--stdio'], options);
    this.exited = once(this.process, 'exit');
    this.connection = createProtocolConnection(this.process.stdout, this.process.stdin);
    this.connection.onRequest((method) => void this.heard.push(method));
    this.connection.onNotification(
      (method, params) => void this.heard.push(`${method} ${params.message ?? ''}`.trim()),
    );
    this.connection.listen();
  }

  async start({ contentFormat = ['markdown'], initializationOptions } = {}) {
    const capabilities = {
      textDocument: { hover: { contentFormat } },
      workspace: { inlayHint: { refreshSupport: true } },
    };
    const params = { processId: process.pid, rootUri: null, capabilities, initializationOptions };
    this.capabilities = (await this.connection.sendRequest('initialize', params)).capabilities;
    await this.connection.sendNotification('initialized', {});
    return this;
  }

  /** `file` is a path from the checkout, or a URI. */
  uri(file) {
    return /^\w+:/.test(file) ? file : pathToFileURL(this.checkout.path(file)).href;
  }

  open(file, text = fs.readFileSync(this.checkout.path(file), 'utf8')) {
    this.#versions.set(file, 1);
    return this.#notify('didOpen', file, { languageId: 'plaintext', version: 1, text });
  }

  /** Puts `text` in place of the lines from `start` up to `end`, which count from 0. Without those, of all. */
  change(file, text, start = undefined, end = start) {
    const version = this.#versions.get(file) + 1;
    this.#versions.set(file, version);
    const range =
      start === undefined ? undefined : { start: { line: start, character: 0 }, end: { line: end, character: 0 } };
    return this.#notify('didChange', file, { version }, { contentChanges: [{ range, text }] });
  }

  save(file, text) {
    this.checkout.write(file, text);
    return this.#notify('didSave', file);
  }

  close(file) {
    return this.#notify('didClose', file);
  }

  ask(method, file, line = 0, ...token) {
    const params = { textDocument: { uri: this.uri(file) }, position: { line, character: 0 } };
    return this.connection.sendRequest(method, params, ...token);
  }

  async hover(file, line) {
    return (await this.ask('textDocument/hover', file, line))?.contents.value ?? null;
  }

  hints(file, start = 0, end = 1e6) {
    const range = { start: { line: start, character: 0 }, end: { line: end, character: 0 } };
    return this.connection.sendRequest('textDocument/inlayHint', { textDocument: { uri: this.uri(file) }, range });
  }

  /** Who each line is by, without session ids. */
  async owners(file) {
    const { runs } = await this.ask('cc-blame/lines', file);
    return runs.flatMap(({ start, end, who }) => Array(end - start).fill(who.replace(/ [\da-f]{8}/, '')));
  }

  /** Gives the server's exit status. */
  async stop() {
    if (this.process.exitCode === null) {
      await this.connection.sendRequest('shutdown');
      await this.connection.sendNotification('exit');
    }
    const [status] = await this.exited;
    this.connection.dispose();
    return status;
  }

  #notify(method, file, document = {}, rest = {}) {
    const textDocument = { uri: this.uri(file), ...document };
    return this.connection.sendNotification(`textDocument/${method}`, { textDocument, ...rest });
  }
}
