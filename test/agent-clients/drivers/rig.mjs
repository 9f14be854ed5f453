// What the drivers share: a scripted model on 127.0.0.1, and a client run with an emptied environment.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { networkInterfaces, userInfo } from 'node:os';
import { dirname, join, resolve } from 'node:path';

export const KEY = 'made-up-key-for-the-mock';
export const newId = (prefix) => `${prefix}_${randomBytes(8).toString('hex')}`;
/** One tool call. A string `input` is sent as a free-form call, as `apply_patch` is. */
export const tool = (name, input) => ({ name, input });
/** A call that starts a subagent, which plays `script`. No other prompt of the run may hold `prompt`. */
export const delegate = (call, prompt, script) => ({ ...call, child: { prompt, script } });
export const patchText = (...lines) => ['*** Begin Patch', ...lines, '*** End Patch', ''].join('\n');
export const filesUnder = (dir, pattern) =>
  existsSync(dir)
    ? readdirSync(dir, { recursive: true })
        .filter((f) => pattern.test(f))
        .sort()
        .map((f) => join(dir, f))
    : [];
export const jsonLines = (text) =>
  text.split('\n').flatMap((line) => {
    try {
      return [JSON.parse(line)];
    } catch {
      return [];
    }
  });

/** `client` has `setUp(url, home)`, giving `{ args, env }`, and `wire(path)`, naming the protocol to speak. */
export async function drive(options, client) {
  const { bin, cwd, prompt, script = [], timeoutMs = 120_000 } = options;
  for (const name of ['bin', 'cwd', 'home', 'prompt']) if (!options[name]) throw new TypeError(`"${name}" is required`);
  const home = resolve(options.home);
  if (home === userInfo().homedir) throw new Error('"home" must be a scratch folder');
  if (
    Object.values(networkInterfaces())
      .flat()
      .some((a) => !a.internal)
  )
    throw new Error('run inside `unshare -n`');
  mkdirSync(join(home, 'tmp'), { recursive: true });

  const scripts = [{ prompt, turns: [...script] }];
  const requests = [];
  let failure;
  async function nextTurn(body, userText) {
    const { turns } = scripts.findLast((s) => userText.includes(s.prompt)) ?? scripts[0];
    while (turns.length) {
      const step = turns.shift();
      const turn = typeof step === 'function' ? await step(body) : step;
      if (!turn) continue;
      const parts = [turn].flat();
      const calls = parts.filter((p) => typeof p !== 'string').map((p) => ({ id: newId('call'), ...p }));
      for (const { child } of calls) if (child) scripts.push({ prompt: child.prompt, turns: [...child.script] });
      return { text: parts.filter((p) => typeof p === 'string').join('\n'), calls };
    }
    return { text: 'Done.', calls: [] };
  }
  const server = createServer(async (req, res) => {
    try {
      const body = JSON.parse(Buffer.concat(await req.toArray()).toString() || '{}');
      requests.push({ path: req.url, body });
      const wire = req.method === 'POST' && client.wire(req.url);
      if (!wire) return res.writeHead(404).end('{}');
      // A request that offers no tools is the client's own housekeeping, such as a title.
      const turn = wire.hasTools(body) ? await nextTurn(body, wire.userText(body)) : { text: 'Shop work', calls: [] };
      wire.reply(res, turn, body, req.url);
    } catch (error) {
      failure ??= error;
      res.writeHead(400).end('{}');
    }
  });
  await new Promise((done) => server.listen(0, '127.0.0.1', done));
  try {
    const { args, env } = client.setUp(`http://127.0.0.1:${server.address().port}`, home);
    const PATH = [dirname(process.execPath), '/usr/local/bin', '/usr/bin', '/bin'].join(':');
    const base = { PATH, SHELL: '/bin/bash', LANG: 'C.UTF-8', TMPDIR: join(home, 'tmp'), PWD: resolve(cwd) };
    const child = spawn(resolve(bin), args, {
      cwd,
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
      env: { ...base, ...options.env, ...env, HOME: home },
    });
    const out = { stdout: '', stderr: '' };
    for (const name of Object.keys(out)) child[name].setEncoding('utf8').on('data', (text) => (out[name] += text));
    const timer = setTimeout(() => {
      failure ??= new Error(`timed out after ${timeoutMs} ms`);
      process.kill(-child.pid, 'SIGKILL');
    }, timeoutMs);
    const exitCode = await new Promise((done, fail) => child.on('close', done).on('error', fail)).finally(() =>
      clearTimeout(timer),
    );
    const result = { exitCode, ...out, requests, unplayedTurns: scripts.reduce((n, s) => n + s.turns.length, 0) };
    if (failure) throw Object.assign(failure, { result });
    return result;
  } finally {
    server.closeAllConnections();
    server.close();
  }
}

export function sendEvents(res, events, last = '') {
  res.writeHead(200, { 'content-type': 'text/event-stream' });
  res.end(events.map((e) => `${e.type ? `event: ${e.type}\n` : ''}data: ${JSON.stringify(e)}\n\n`).join('') + last);
}

/** The OpenAI Chat Completions protocol. */
export const chatWire = {
  hasTools: (body) => body.tools?.length > 0,
  userText: (body) => JSON.stringify(body.messages.filter((m) => m.role === 'user')),
  reply(res, { text, calls }, body) {
    const tool_calls = calls.map(({ id, name, input }, index) => ({
      index,
      id,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    }));
    const message = { role: 'assistant', content: text || null, ...(calls.length && { tool_calls }) };
    const finish_reason = calls.length ? 'tool_calls' : 'stop';
    const usage = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 };
    const head = {
      id: newId('chatcmpl'),
      object: 'chat.completion.chunk',
      created: Math.floor(Date.now() / 1000),
      model: body.model,
    };
    if (!body.stream) {
      res.writeHead(200, { 'content-type': 'application/json' });
      return res.end(
        JSON.stringify({ ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage }),
      );
    }
    const chunks = [
      { ...head, choices: [{ index: 0, delta: message, finish_reason: null }] },
      { ...head, choices: [{ index: 0, delta: {}, finish_reason }], usage },
    ];
    sendEvents(res, chunks, 'data: [DONE]\n\n');
  },
};

/** The OpenAI Responses protocol. */
export const responsesWire = {
  hasTools: (body) => body.tools?.length > 0 || body.input.some((item) => item.tools?.length > 0),
  userText: (body) => JSON.stringify(body.input.filter((m) => m.role === 'user' || m.type === 'agent_message')),
  reply(res, { text, calls }, body) {
    const output = calls.map(({ id, name, namespace, input }) =>
      typeof input === 'string'
        ? { type: 'custom_tool_call', id: newId('ctc'), call_id: id, name, namespace, input, status: 'completed' }
        : {
            type: 'function_call',
            id: newId('fc'),
            call_id: id,
            name,
            namespace,
            arguments: JSON.stringify(input),
            status: 'completed',
          },
    );
    const content = [{ type: 'output_text', text, annotations: [] }];
    if (text) output.unshift({ type: 'message', id: newId('msg'), role: 'assistant', status: 'completed', content });
    const response = { id: newId('resp'), object: 'response', model: body.model, output: [] };
    const usage = { input_tokens: 10, output_tokens: 5, total_tokens: 15 };
    sendEvents(res, [
      { type: 'response.created', response: { ...response, status: 'in_progress' } },
      ...output.flatMap((item, output_index) =>
        ['added', 'done'].map((stage) => ({ type: `response.output_item.${stage}`, output_index, item })),
      ),
      { type: 'response.completed', response: { ...response, status: 'completed', output, usage } },
    ]);
  },
};
