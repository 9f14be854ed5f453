import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { ingestSpool } from '../../src/ingest/spool.ts';
import { pidFileOf } from '../../src/recorder/cleanup.ts';
import { findEvents } from '../../src/store/events.ts';
import { openStore } from '../../src/store/open.ts';
import { writePrivate } from '../../src/util/small-files.ts';
import { asIfIn } from './in-process.mjs';
import { Session } from './session.mjs';
import { environmentIn } from './store.mjs';

export const RECORDER = fileURLToPath(new URL('../../dist/recorder.cjs', import.meta.url));
/** A real hook takes longer than this, so the next record and the next saved file get a later time than its own. */
const FILE_CLOCK_TICK_MS = 12;

const require = createRequire(import.meta.url);
let recorder;

/**
 * A session that also calls the recorder as Claude Code 2.1.358 does, in a world that keeps real time.
 * With `transcript: false` it writes no transcript. With `cleansUp` the recorder is a real process, and starts
 * its cleanup process.
 */
export class HookedSession extends Session {
  constructor(checkout, { transcript = false, cleansUp = false, env = {}, ...options } = {}) {
    super(checkout, options);
    Object.assign(this, { keepsTranscript: transcript, cleansUp, env, calls: new Map() });
    this.prompt('Make the change');
  }

  hook(hook_event_name, fields = {}) {
    const agent = this.agentId && { agent_id: this.agentId, agent_type: 'general-purpose' };
    const common = { session_id: this.id, prompt_id: this.promptId, cwd: this.recordedRoot, ...agent };
    const input = JSON.stringify({ ...common, hook_event_name, ...fields });
    const { world } = this.checkout;
    holdOffArchiving(world);
    if (!this.cleansUp) holdOffCleanup(world, this.id);
    const { status, stdout, stderr } = (this.cleansUp ? runRecorder : recordInProcess)(world, input, this.env);
    if (status !== 0 || stdout || stderr) throw new Error(`the recorder exited with ${status}: ${stdout}${stderr}`);
    return this;
  }

  prompt(text) {
    return super.prompt(text).hook('UserPromptSubmit', { prompt: text });
  }

  interject(text) {
    return super.interject(text).hook('UserPromptSubmit', { prompt: text });
  }

  tell(text) {
    this.lastMessage = text;
    return super.tell(text);
  }

  stop() {
    return this.hook('Stop', { last_assistant_message: this.lastMessage });
  }

  call(tool_name, tool_input) {
    const tool_use_id = super.call(tool_name, tool_input);
    this.calls.set(tool_use_id, { tool_name, tool_input, tool_use_id });
    if (/^(?:Bash|PowerShell|Monitor|Skill|mcp__.*)$/.test(tool_name))
      this.hook('PreToolUse', this.calls.get(tool_use_id));
    return tool_use_id;
  }

  result(id, content, details = {}, fields = {}) {
    const { duration_ms, ...tool_response } = details;
    this.hook('PostToolUse', { ...this.calls.get(id), tool_response, duration_ms });
    return super.result(id, content, tool_response, fields);
  }

  failure(id, content, fields = {}) {
    const call = this.calls.get(id);
    if (fields.toolDenialKind) this.hook('PostToolBatch', { tool_calls: [{ ...call, tool_response: content }] });
    else this.hook('PostToolUseFailure', { ...call, error: content });
    return super.failure(id, content, fields);
  }

  /** The user presses Esc, which no hook reports. */
  interrupt(id) {
    const fields = { toolDenialKind: 'user-rejected', toolCallEnded: 'stopped_during_run' };
    return super.failure(id, "The user doesn't want to proceed with this tool use.", fields);
  }

  /** A command that runs for as long as `meanwhile` takes, which stands in for its work and for anyone else's. */
  during(command, meanwhile, details = {}) {
    const id = this.call('Bash', { command });
    meanwhile();
    return this.result(id, '', details);
  }

  record(line) {
    return this.keepsTranscript ? super.record(line) : this;
  }
}

/** Runs the recorder as a process, and returns `{ status, stdout, stderr }`. */
export function runRecorder(world, input, env = {}) {
  holdOffArchiving(world);
  return spawnSync(process.execPath, [RECORDER], { input, env: { ...world.env, ...env }, encoding: 'utf8' });
}

/** Runs the recorder's bundle afresh in this process, with stand-ins for its stdin, its output and its exit. */
function recordInProcess(world, input, env) {
  const result = { status: null, stdout: '', stderr: '' };
  const streamTo = (name) => ({ write: (text) => (result[name] += text) });
  const ownProcess = {
    ...{ env: process.env, execPath: process.execPath, pid: process.pid, platform: process.platform },
    ...{ argv: [process.execPath, RECORDER], stdout: streamTo('stdout'), stderr: streamTo('stderr') },
    kill: process.kill,
    uptime: () => 0,
    exit: (status) => Object.assign(result, { status }),
  };
  let unread = Buffer.from(input);
  const readSync = (descriptor, buffer, ...rest) => {
    if (descriptor !== 0) return fs.readSync(descriptor, buffer, ...rest);
    const size = unread.copy(buffer);
    unread = unread.subarray(size);
    return size;
  };
  const load = (name) => (name === 'node:fs' ? { ...fs, readSync } : require(name));
  recorder ??= new Function('require', 'process', '__dirname', fs.readFileSync(RECORDER, 'utf8'));
  asIfIn(process.cwd(), { ...world.env, ...env }, () => recorder(load, ownProcess, path.dirname(RECORDER)));
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, FILE_CLOCK_TICK_MS);
  return result;
}

/** Background archiving would outlive the test. */
function holdOffArchiving(world) {
  const stamp = path.join(world.storeFolder, 'archived');
  if (!fs.existsSync(world.storeFolder)) {
    fs.mkdirSync(world.storeFolder, { mode: 0o700 });
    fs.writeFileSync(stamp, '');
  }
  if (fs.existsSync(stamp)) fs.utimesSync(stamp, new Date(), new Date());
}

/** Makes the recorder take this process for the session's cleanup process. */
export function holdOffCleanup(world, session) {
  writePrivate(pidFileOf(world.storeFolder, session), String(process.pid));
}

/** Runs a handler from a settings file as Claude Code does. */
export function fireHook(checkout, { command, args }, options) {
  const filledIn = args?.map((arg) => arg.replace(/\$\{(\w+)\}/g, (_, name) => options.env[name]));
  return args ? checkout.spawn(command, filledIn, options) : checkout.spawn('sh', ['-c', command], options);
}

/** Ingests the spool, in this process, and returns what `look` makes of the store. */
export async function afterSpoolIngest(world, look = (store) => findEvents(store)) {
  const store = openStore(world.storeFolder);
  try {
    await ingestSpool(store, { environment: environmentIn(world), warn() {} });
    return look(store);
  } finally {
    store.close();
  }
}

/** The bytes of every file below a folder, by relative path. */
export function filesBelow(folder) {
  try {
    return readFilesBelow(folder);
  } catch (error) {
    // The thread that runs commands closes a store when it collects garbage, and SQLite then removes these two files.
    if (error.code === 'ENOENT' && /\.db-(?:shm|wal)$/.test(error.path)) return filesBelow(folder);
    throw error;
  }
}

function readFilesBelow(folder) {
  const files = fs
    .readdirSync(folder, { recursive: true })
    .map((name) => name.replaceAll(path.sep, '/'))
    .filter((name) => fs.lstatSync(`${folder}/${name}`).isFile());
  return Object.fromEntries(files.map((name) => [name, fs.readFileSync(`${folder}/${name}`, 'latin1')]));
}
