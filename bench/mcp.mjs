// The MCP server's tools, as an agent calls them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { medians, show, time, timed } from './measure.mjs';

export async function measureMcp({ repo, builds, edited }, rounds) {
  const servers = await Promise.all(builds.map((build) => startServer(build.restore('prepared'))));
  try {
    const calls = Object.entries({ 'small file': edited[0], 'busy file': edited.at(-1) }).flatMap(([size, file]) => [
      [`why, ${size}`, 'why', { path: repo.path(file), line: 1 }, ['blame', '-L1,1', '--', file]],
      [`blame, ${size}`, 'blame', { path: repo.path(file) }, ['blame', '--', file]],
      [`history, ${size}`, 'history', { path: repo.path(file) }, ['log', '--follow', '--', file]],
    ]);
    for (const [work, name, input, gitArgs] of [
      ...calls,
      ['search', 'search', { text: 'test' }, ['log', '--grep=test']],
    ]) {
      const turns = servers.map((server) => () => timed(() => server.call(name, input)));
      for (const turn of turns) await turn();
      const [git, ...times] = await medians(rounds, [() => time(repo, 'git', gitArgs), ...turns]);
      show(`MCP ${work}, again, against git ${gitArgs[0]}`, times, git);
    }
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
  }
}

/** It is asked one thing at a time, so each line that it prints answers the latest request. */
async function startServer({ repo, launcher, options }) {
  const server = spawn(process.execPath, [launcher.replace(/\.js$/, '-mcp.js')], {
    cwd: repo.root,
    env: { ...repo.world.env, ...options.env },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const replies = createInterface(server.stdout)[Symbol.asyncIterator]();
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  let id = 0;
  const request = async (method, params) => {
    send({ id: ++id, method, params });
    const { value } = await replies.next();
    const { result } = JSON.parse(value);
    if (!result || result.isError) throw new Error(`${method} failed: ${value}`);
  };
  const clientInfo = { name: 'bench', version: '1' };
  await request('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo });
  send({ method: 'notifications/initialized' });
  return {
    call: (name, input) => request('tools/call', { name, arguments: input }),
    stop: () => Promise.all([once(server, 'exit'), server.stdin.end()]),
  };
}
