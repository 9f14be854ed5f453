import { expect, onTestFinished, test } from 'vitest';
import { ErrorCodes, LSPErrorCodes } from 'vscode-languageserver/node';
import { Editor } from '../support/lsp-client.mjs';
import { editorIn, guardedShop, soon } from './editor.mjs';

test('requests before initialize and after shutdown get errors, and notifications are dropped', async () => {
  const editor = new Editor(guardedShop());
  onTestFinished(() => void editor.process.kill());
  const { connection } = editor;
  await editor.open('cart.js');
  await expect(editor.hover('cart.js', 1)).rejects.toMatchObject({ code: ErrorCodes.ServerNotInitialized });
  await editor.start();
  expect(await editor.hover('cart.js', 1)).toBeNull();

  const invalid = { code: ErrorCodes.InvalidRequest };
  await expect(editor.start()).rejects.toMatchObject(invalid);
  await connection.sendRequest('shutdown');
  await expect(editor.hints('cart.js')).rejects.toMatchObject(invalid);
  await expect(connection.sendRequest('shutdown')).rejects.toMatchObject(invalid);
  await connection.sendNotification('exit');
  expect(await editor.exited).toEqual([0, null]);
});

test('a request that is cancelled while it is still queued is dropped', async () => {
  const editor = await editorIn(guardedShop());
  await editor.open('cart.js');
  await editor.owners('cart.js');
  let output = '';
  editor.process.stdout.on('data', (data) => (output += data));
  const framed = (message) => {
    const text = JSON.stringify({ jsonrpc: '2.0', ...message });
    return `Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`;
  };
  const params = { textDocument: { uri: editor.uri('cart.js') } };
  // The server takes one message a turn, so the last request is still waiting when its cancellation is read.
  const requests = Array.from({ length: 20 }, (_, index) => ({ id: `r${index}`, method: 'cc-blame/lines', params }));
  editor.process.stdin.write([...requests, { method: '$/cancelRequest', params: { id: 'r19' } }].map(framed).join(''));
  await soon(() => output).toContain('"r19"');
  expect(output).toContain(`"id":"r19","error":{"code":${LSPErrorCodes.RequestCancelled}`);
});
