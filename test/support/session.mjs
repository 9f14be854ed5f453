import { randomBytes, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { structuredPatch } from 'diff';

const LONGEST_ORIGINAL = 10_000;
const MODEL = 'claude-opus-5-6';

/**
 * Changes files and writes the transcript that Claude Code 2.1.358 writes for those calls.
 * test/client holds it to that by running the real client.
 *
 * Options: `id`; `inputsOnly` leaves out results' details, as in a subagent's file;
 * `recordedRoot` spells paths as another machine would, such as `C:\work\shop`.
 */
export class Session {
  constructor(checkout, { id = randomUUID(), inputsOnly = false, recordedRoot = path.resolve(checkout.root) } = {}) {
    Object.assign(this, { checkout, id, inputsOnly, recordedRoot, agentId: undefined });
    const project = recordedRoot.replace(/[^A-Za-z0-9]/g, '-');
    this.transcript = `${checkout.world.claudeFolder}/projects/${project}/${id}.jsonl`;
  }

  prompt(text) {
    this.promptId = randomUUID();
    this.checkout.world.tick();
    return this.say('user', text, { promptId: this.promptId, permissionMode: 'acceptEdits' });
  }

  /** Words of Claude's own. */
  tell(text) {
    this.checkout.world.tick(1000);
    return this.say('assistant', [{ type: 'text', text }]);
  }

  /** Ends the turn. A transcript needs no record of that. */
  stop() {
    return this;
  }

  /** A prompt that the person typed while Claude was working. */
  interject(prompt) {
    const timestamp = new Date(this.checkout.world.tick(1000)).toISOString();
    const attachment = { type: 'queued_command', prompt, commandMode: 'prompt' };
    return this.record({ type: 'attachment', attachment, uuid: randomUUID(), timestamp, sessionId: this.id });
  }

  /** A plan that the person approved. */
  plan(plan) {
    return this.result(this.call('ExitPlanMode', {}), `User has approved your plan.\n\n## Approved Plan:\n${plan}`, {
      plan,
    });
  }

  ask(question, answer) {
    const id = this.call('AskUserQuestion', { questions: [{ question }] });
    return this.result(id, `User has answered your questions: "${question}"="${answer}".`, {
      answers: { [question]: answer },
    });
  }

  title(customTitle) {
    return this.record({ type: 'custom-title', customTitle, sessionId: this.id });
  }

  read(file) {
    const content = this.checkout.read(file);
    const rows = content.split('\n');
    const filePath = this.recordedPath(file);
    const details = { filePath, content, numLines: rows.length, startLine: 1, totalLines: rows.length };
    const shown = rows.map((row, index) => `${index + 1}\t${row}`).join('\n');
    return this.result(this.call('Read', { file_path: filePath }), shown, { type: 'text', file: details });
  }

  write(file, content) {
    const filePath = this.recordedPath(file);
    const before = fs.existsSync(this.checkout.path(file)) ? this.checkout.read(file) : null;
    const type = before === null ? 'create' : 'update';
    const id = this.call('Write', { file_path: filePath, content });
    this.checkout.write(file, content);
    const change = before === null ? { structuredPatch: [], originalFile: null } : describeChange(before, content);
    const shown = before === null ? `File created successfully at: ${filePath}` : updated(filePath);
    return this.result(id, shown, { type, filePath, content, ...change }, { toolResultWriteKind: type });
  }

  edit(file, oldString, newString, { replaceAll = false } = {}) {
    const filePath = this.recordedPath(file);
    const onDisk = this.checkout.read(file);
    const before = onDisk.replaceAll('\r\n', '\n');
    const matches = before.split(oldString).length - 1;
    if (matches === 0 || (matches > 1 && !replaceAll)) throw new Error(`${matches} matches of ${oldString}`);
    const takesNewline = newString === '' && !oldString.endsWith('\n') && before.includes(`${oldString}\n`);
    const after = before.replaceAll(takesNewline ? `${oldString}\n` : oldString, () => newString);
    const input = { replace_all: replaceAll, file_path: filePath, old_string: oldString, new_string: newString };
    const id = this.call('Edit', input);
    this.checkout.write(file, onDisk.includes('\r\n') ? after.replaceAll('\n', '\r\n') : after);
    const details = { filePath, oldString, newString, ...describeChange(before, after), replaceAll };
    return this.result(id, updated(filePath), details);
  }

  /** Really runs `command`. `details` go into its result, such as a `bashEditDiff`. */
  bash(command, details = {}) {
    const id = this.call('Bash', { command });
    const { status, stdout, stderr } = this.checkout.call('bash', '-c', command);
    if (status !== 0) return this.failure(id, `Exit code ${status}\n${stderr}`);
    return this.result(id, stdout, { stdout, stderr, interrupted: false, ...details });
  }

  /** A command that the person typed after `!`. */
  typed(command) {
    this.say('user', `<bash-input>${command}</bash-input>`);
    this.checkout.call('bash', '-c', command);
    return this;
  }

  /** A call that the user turned down, maybe saying why. */
  denied(tool, input, feedback) {
    const id = this.call(tool, { ...input, file_path: input.file_path && this.recordedPath(input.file_path) });
    const refusal = { toolDenialKind: 'user-rejected', permissionDecision: { decision: 'reject' } };
    const said = feedback ? ` To tell you how to proceed, the user said:\n${feedback}` : '';
    return this.failure(id, `The user doesn't want to proceed with this tool use.${said}`, refusal);
  }

  /** Hands `task` to a subagent, whose calls `work` makes. */
  subagent(task, work, agentType = 'general-purpose', prompt = task) {
    const toolUseId = this.call('Agent', { description: task, prompt, subagent_type: agentType });
    const agentId = `a${randomBytes(8).toString('hex')}`;
    const file = this.transcript.replace(/(?:\/subagents\/.*)?\.jsonl$/, `/subagents/agent-${agentId}`);
    const agent = Object.assign(Object.create(this), { agentId, inputsOnly: true, transcript: `${file}.jsonl` });
    agent.say('user', task, { promptId: this.promptId });
    fs.writeFileSync(
      `${file}.meta.json`,
      JSON.stringify({ agentType, description: task, toolUseId, parentAgentId: this.agentId }),
    );
    work(agent);
    return this.result(toolUseId, 'Done.', { status: 'completed', prompt: task, agentId, agentType });
  }

  call(name, input) {
    const id = `toolu_01${randomBytes(11).toString('hex')}`;
    this.checkout.world.tick(1000);
    this.say('assistant', [{ type: 'tool_use', id, name, input }]);
    return id;
  }

  result(id, content, details, fields = {}) {
    const toolUseResult = this.inputsOnly ? undefined : details;
    const blocks = [{ tool_use_id: id, type: 'tool_result', content }];
    return this.say('user', blocks, { promptId: this.promptId, toolUseResult, ...fields });
  }

  failure(id, content, fields = {}) {
    const blocks = [{ type: 'tool_result', content, is_error: true, tool_use_id: id }];
    return this.say('user', blocks, { promptId: this.promptId, toolUseResult: `Error: ${content}`, ...fields });
  }

  say(role, content, fields = {}) {
    const parentUuid = this.lastUuid ?? null;
    this.lastUuid = randomUUID();
    return this.record({
      parentUuid,
      isSidechain: Boolean(this.agentId),
      agentId: this.agentId,
      type: role,
      message: role === 'user' ? { role, content } : { role, model: MODEL, content },
      uuid: this.lastUuid,
      timestamp: new Date(this.checkout.world.tick(0)).toISOString(),
      ...fields,
      cwd: this.recordedRoot,
      sessionId: this.id,
      version: '2.1.358',
      gitBranch: 'main',
    });
  }

  record(line) {
    fs.mkdirSync(path.dirname(this.transcript), { recursive: true });
    fs.appendFileSync(this.transcript, `${JSON.stringify(line)}\n`);
    return this;
  }

  recordedPath(file) {
    return (/^(?:[A-Za-z]:|\\)\\/.test(this.recordedRoot) ? path.win32 : path.posix).resolve(this.recordedRoot, file);
  }
}

const updated = (file) => `The file ${file} has been updated successfully.`;

function describeChange(before, after) {
  const original = before.replaceAll('\r\n', '\n');
  const spaced = (text) => text.replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length));
  return {
    originalFile: original.length > LONGEST_ORIGINAL ? null : original,
    structuredPatch: structuredPatch('', '', spaced(original), spaced(after), '', '', { context: 3 }).hunks,
    userModified: false,
  };
}
