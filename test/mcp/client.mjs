import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { LAUNCHER } from '../support/world.mjs';

/** Starts the real server in a checkout, and speaks MCP to it. `roots` gives the client's roots at any moment. */
export async function connect(checkout, { env, roots } = {}) {
  const options = { cwd: checkout.root, env: { ...checkout.world.env, ...env }, stdio: ['pipe', 'pipe', 'inherit'] };
  const server = spawn(process.execPath, [LAUNCHER.replace(/\.js$/, '-mcp.js')], options);
  const exited = once(server, 'exit');
  onTestFinished(async () => {
    server.stdin.end();
    expect(await exited).toEqual([0, null]);
  });
  const waiting = new Map();
  createInterface(server.stdout).on('line', (line) => {
    const { id, method, result, error } = JSON.parse(line);
    if (method === 'roots/list') {
      const reply = { roots: roots().map((root) => ({ uri: pathToFileURL(root).href })) };
      server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, result: reply })}\n`);
    } else waiting.get(id)?.(result ?? { error });
  });
  const notify = (method, params, id = undefined) =>
    server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
  const request = (method, params, id = waiting.size) =>
    new Promise((resolve) => {
      waiting.set(id, resolve);
      notify(method, params, id);
    });
  const clientInfo = { name: 'test', version: '1' };
  const capabilities = roots ? { roots: { listChanged: true } } : {};
  const greeting = await request('initialize', { protocolVersion: '2025-11-25', capabilities, clientInfo });
  notify('notifications/initialized');

  /** The answer's text, after "error: " if it is one. */
  const call = async (name, input) => {
    const { content, isError, error } = await request('tools/call', { name, arguments: input });
    return `${isError || error ? 'error: ' : ''}${error?.message ?? content[0].text}`;
  };
  return { greeting, request, notify, call };
}
