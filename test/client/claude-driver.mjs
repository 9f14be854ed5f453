// Drives the real Claude Code client (`claude -p`) against a scripted, loopback-only
// stand-in for the Messages API. No dependencies.
import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { networkInterfaces, userInfo } from 'node:os';
import { dirname, join, resolve } from 'node:path';

const DEFAULT_ARGS = ['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash'];
const KILL_GRACE_MS = 2000;

/** One tool call. The key order of `input` is the order the client receives. */
export const tool = (name, input) => ({ name, input });
export const read = (file_path) => tool('Read', { file_path });
export const write = (file_path, content) => tool('Write', { file_path, content });
export const edit = (file_path, old_string, new_string, extra) =>
  tool('Edit', { file_path, old_string, new_string, ...extra });
export const bash = (command, extra) => tool('Bash', { command, ...extra });
/** A subagent that plays its own `script`. Its `prompt` must be unique within the run. */
export const agent = (prompt, script, extra) => ({
  ...tool('Agent', {
    description: prompt.slice(0, 40),
    prompt,
    subagent_type: 'general-purpose',
    run_in_background: false,
    ...extra,
  }),
  script,
});

/** Runs the client once. */
export async function runClaude(options) {
  const { claudeBin, cwd, home, prompt, script = [], followUps = [], timeoutMs = 60_000 } = options;
  for (const [name, value] of Object.entries({ claudeBin, cwd, home, prompt })) {
    if (!value) throw new TypeError(`runClaude: "${name}" is required`);
  }
  if (resolve(home) === userInfo().homedir) throw new Error('runClaude: "home" must be a scratch folder');
  if (
    !options.allowNetwork &&
    Object.values(networkInterfaces())
      .flat()
      .some((a) => !a.internal)
  ) {
    throw new Error('runClaude: run inside a network namespace (npm run test:client does) or pass allowNetwork');
  }
  const configDir = resolve(home, '.claude');
  mkdirSync(configDir, { recursive: true });

  const steps = [{ prompt, script }, ...followUps];
  const mock = await startMock();
  try {
    const run = await runClient(options, { steps, mock, configDir, timeoutMs });
    const sessionId = run.events.findLast((e) => e.session_id)?.session_id;
    const result = {
      ...run,
      sessionId,
      configDir,
      transcriptPath: findTranscript(configDir, sessionId),
      calls: mock.calls,
      requests: mock.requests,
      unplayedTurns: mock.unplayedTurns(),
    };
    const failure = mock.error() ?? run.failure;
    if (failure) throw Object.assign(failure, { result });
    return result;
  } finally {
    await mock.close();
  }
}

function findTranscript(configDir, sessionId) {
  const projects = join(configDir, 'projects');
  if (!sessionId || !existsSync(projects)) return undefined;
  return readdirSync(projects)
    .map((dir) => join(projects, dir, `${sessionId}.jsonl`))
    .find(existsSync);
}

// ---- the client process ----

function runClient(options, { steps, mock, configDir, timeoutMs }) {
  const { claudeBin, cwd, home, settings, resume, env, args = DEFAULT_ARGS } = options;
  const argv = ['-p', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];
  if (settings) argv.push('--settings', JSON.stringify(settings));
  if (resume) argv.push('--resume', resume);
  if (options.fork) argv.push('--fork-session');
  const tmp = resolve(home, 'tmp');
  mkdirSync(tmp, { recursive: true });

  const child = spawn(resolve(claudeBin), [...argv, ...args], {
    cwd,
    detached: true,
    env: {
      PATH: [dirname(process.execPath), '/usr/local/bin', '/usr/bin', '/bin'].join(':'),
      SHELL: '/bin/bash',
      LANG: 'C.UTF-8',
      TMPDIR: tmp,
      ...env,
      HOME: resolve(home),
      CLAUDE_CONFIG_DIR: configDir,
      ANTHROPIC_BASE_URL: mock.url,
      ANTHROPIC_API_KEY: 'made-up-key-for-the-mock',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
    },
  });

  return new Promise((done) => {
    const events = [];
    const pending = [...steps];
    let stderr = '';
    let buffer = '';
    let failure;
    let killTimer;
    let tree = [];

    const killNow = () => signalAll([...tree, ...descendants(child.pid), -child.pid], 'SIGKILL');
    const stop = (error) => {
      if (failure) return;
      failure = error;
      tree = descendants(child.pid); // Bash commands get process groups of their own
      signalAll([...tree, -child.pid], 'SIGTERM');
      killTimer = setTimeout(killNow, KILL_GRACE_MS);
    };
    const timer = setTimeout(() => stop(new Error(`runClaude: timed out after ${timeoutMs} ms`)), timeoutMs);
    const finish = (exitCode, signal) => {
      clearTimeout(timer);
      clearTimeout(killTimer);
      process.off('exit', killNow);
      if (child.pid) signalAll([...tree, -child.pid], 'SIGKILL');
      done({ exitCode, signal, events, stderr, failure });
    };
    const sendNext = async () => {
      const step = pending.shift();
      if (!step) return child.stdin.end();
      await step.before?.();
      mock.play(step.script ?? []);
      child.stdin.write(`${JSON.stringify({ type: 'user', message: { role: 'user', content: step.prompt } })}\n`);
    };

    child.on('error', (error) => {
      failure ??= error;
      finish(null, null);
    });
    if (!child.pid) return;
    process.on('exit', killNow);
    mock.onError(stop);
    // A stray grandchild can hold the pipes open, so do not wait long for 'close'.
    const closePipes = () => {
      child.stdout.destroy();
      child.stderr.destroy();
    };
    child.on('exit', () => setTimeout(closePipes, 1000).unref());
    child.on('close', finish);
    child.stdin.on('error', () => {}); // an early exit is reported through exitCode
    child.stderr.setEncoding('utf8').on('data', (chunk) => (stderr += chunk));
    child.stdout.setEncoding('utf8').on('data', (chunk) => {
      const lines = (buffer + chunk).split('\n');
      buffer = lines.pop();
      for (const event of lines.filter(Boolean).map(parseEvent)) {
        events.push(event);
        if (event.type === 'result' && !child.stdin.writableEnded) sendNext().catch(stop);
      }
    });
    sendNext().catch(stop);
  });
}

function parseEvent(line) {
  try {
    return JSON.parse(line);
  } catch {
    return { type: 'raw', line };
  }
}

function descendants(root) {
  let table;
  try {
    table = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' });
  } catch {
    return []; // no `ps`: the process group is still signalled
  }
  const rows = table
    .trim()
    .split('\n')
    .map((row) => row.trim().split(/\s+/).map(Number));
  const found = [root];
  for (const parent of found) found.push(...rows.filter(([, ppid]) => ppid === parent).map(([pid]) => pid));
  return found.slice(1);
}

function signalAll(pids, signal) {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // already gone
    }
  }
}

// ---- the mock API ----

const newId = (prefix) => `${prefix}_01${randomBytes(11).toString('hex')}`;
const blocksOf = ({ content }) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content);

export async function startMock() {
  const main = [];
  const subagents = []; // { prompt, turns, agentId }
  const calls = [];
  const requests = [];
  let firstError;
  let notify;

  /** The queue of turns a request draws from; none for side requests such as titles. */
  function route(headers, body) {
    if (!body.tools?.length) return undefined;
    const agentId = headers['x-claude-code-agent-id'];
    if (!agentId) return main;
    const text = body.messages
      .filter((m) => m.role === 'user')
      .flatMap(blocksOf)
      .map((b) => b.text ?? '')
      .join('\n');
    const sub =
      subagents.find((s) => s.agentId === agentId) ??
      subagents
        .filter((s) => !s.agentId && text.includes(s.prompt))
        .sort((a, b) => b.prompt.length - a.prompt.length)[0];
    if (sub) sub.agentId = agentId;
    return sub?.turns;
  }

  async function nextContent(turns, body) {
    while (turns?.length) {
      let turn = turns.shift();
      if (typeof turn === 'function') turn = await turn(body);
      if (turn != null) return [turn].flat().map(toBlock);
    }
    return [toBlock('Done.')];
  }

  function toBlock(item) {
    if (typeof item === 'string') return { type: 'text', text: item };
    if (!item.name || !item.input) throw new TypeError(`not a turn: ${JSON.stringify(item)}`);
    if (item.script) subagents.push({ prompt: item.input.prompt, turns: [...item.script] });
    const call = { id: item.id ?? newId('toolu'), name: item.name, input: item.input };
    calls.push(call);
    return { type: 'tool_use', ...call };
  }

  async function handle(req, res) {
    const chunks = [];
    for await (const chunk of req) chunks.push(chunk);
    const path = req.url.split('?')[0];
    if (path === '/v1/messages/count_tokens') return sendJson(res, 200, { input_tokens: 100 });
    if (path !== '/v1/messages') return sendJson(res, 404, apiError('not_found_error', path));

    const body = JSON.parse(Buffer.concat(chunks).toString('utf8'));
    requests.push({ headers: req.headers, body });
    for (const block of body.messages.flatMap(blocksOf)) {
      const call = block.type === 'tool_result' && calls.find((c) => c.id === block.tool_use_id);
      if (call && !('result' in call)) Object.assign(call, { result: block.content, isError: !!block.is_error });
    }
    const content = await nextContent(route(req.headers, body), body);
    const message = {
      id: newId('msg'),
      type: 'message',
      role: 'assistant',
      model: body.model,
      content,
      stop_reason: content.some((b) => b.type === 'tool_use') ? 'tool_use' : 'end_turn',
      stop_sequence: null,
      usage: { input_tokens: 100, output_tokens: 20 },
    };
    res.setHeader('request-id', newId('req'));
    return body.stream ? sendStream(res, message) : sendJson(res, 200, message);
  }

  const server = createServer((req, res) =>
    handle(req, res).catch((error) => {
      if (!req.complete) return; // the client hung up mid-request
      firstError ??= error;
      if (!res.headersSent) sendJson(res, 400, apiError('invalid_request_error', String(error)));
      notify?.(error);
    }),
  );
  await new Promise((ok, fail) => server.once('error', fail).listen(0, '127.0.0.1', ok));

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    calls,
    requests,
    play: (turns) => main.push(...turns),
    unplayedTurns: () => subagents.reduce((sum, s) => sum + s.turns.length, main.length),
    error: () => firstError,
    onError: (listener) => (notify = listener),
    close: () => new Promise((ok) => server.close(ok).closeAllConnections()),
  };
}

const apiError = (type, message) => ({ type: 'error', error: { type, message } });

function sendJson(res, status, value) {
  res.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
}

function sendStream(res, { content, stop_reason, ...message }) {
  res.writeHead(200, { 'content-type': 'text/event-stream' });
  const send = (type, data) => res.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  send('message_start', { message: { ...message, content: [], stop_reason: null } });
  content.forEach((block, index) => {
    const [empty, delta] =
      block.type === 'text'
        ? [{ text: '' }, { type: 'text_delta', text: block.text }]
        : [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }];
    send('content_block_start', { index, content_block: { ...block, ...empty } });
    send('content_block_delta', { index, delta });
    send('content_block_stop', { index });
  });
  send('message_delta', { delta: { stop_reason, stop_sequence: null }, usage: message.usage });
  send('message_stop');
  res.end();
}
