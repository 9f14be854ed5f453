import { type Fields, fieldsOf, listOf, nameOf, textOf } from '../../json.ts';
import { mcpName, pathIn } from '../common/actions.ts';
import { type Context, type Conversation, newContext, parseTime } from '../common/conversation.ts';
import { type LineFormat, makeJsonLinesReader } from '../common/jsonl.ts';
import { readAction, readResult } from './calls.ts';

const FORMAT: LineFormat<Context> = {
  agent: 'copilot',
  initialState: newContext,
  follow(conversation) {
    const usersCalls = new Set<unknown>();
    return (record) => {
      const data = fieldsOf(record.data);
      // The user can run commands too, with `!`.
      if (record.type === 'tool.user_requested') usersCalls.add(data.toolCallId);
      else if (data.toolCallId === undefined || !usersCalls.has(data.toolCallId)) readRecord(conversation, record);
    };
  },
};

export const read = makeJsonLinesReader(FORMAT);

function readRecord(conversation: Conversation, record: Fields): void {
  const { context } = conversation;
  const [data, id, time] = [fieldsOf(record.data), nameOf(record.id), parseTime(record.timestamp)];
  if (id === null || time === null) return;
  const key = nameOf(data.toolCallId) ?? '';
  const call = conversation.openCall(key);
  // Subagents share the log.
  context.subagent = nameOf(record.agentId);
  switch (record.type) {
    case 'session.start':
    case 'session.resume':
      context.session ??= nameOf(data.sessionId);
      context.model = nameOf(data.selectedModel) ?? context.model;
      moveTo(context, fieldsOf(data.context));
      break;
    case 'session.context_changed':
      moveTo(context, data);
      break;
    case 'session.title_changed':
      conversation.reportTitle(textOf(data.title));
      break;
    case 'user.message':
      // A message with a source comes from an agent, a skill or the client itself.
      if (context.subagent !== null || (data.source ?? 'user') !== 'user') break;
      if (data.delivery === 'steering') conversation.reportInterjection(id, time, textOf(data.content) ?? '');
      else conversation.reportPrompt(id, time, textOf(data.content) ?? '');
      break;
    case 'assistant.message':
      context.model = nameOf(data.model) ?? context.model;
      conversation.noteRemark(time, textOf(data.content));
      if (listOf(data.toolRequests).length === 0) conversation.reportStop(time);
      break;
    case 'subagent.started':
      if (call && context.subagent !== null) conversation.reportLaunch(context.subagent, nameOf(data.agentName), call);
      break;
    case 'tool.execution_start': {
      const tool = data.mcpToolName ? mcpName(data.mcpServerName, data.mcpToolName) : (nameOf(data.toolName) ?? 'tool');
      context.model = nameOf(data.model) ?? context.model;
      conversation.open(key, { id, tool, time, action: readAction(tool, data.arguments, context.cwd) });
      break;
    }
    case 'tool.execution_complete':
      if (data.isUserRequested === true) conversation.discard(key);
      else if (call) conversation.close(key, { ...readResult(call.action, data, context.cwd), ended: time });
  }
  context.subagent = null;
}

function moveTo(context: Context, { cwd, branch }: Fields): void {
  if (cwd === undefined) return;
  context.cwd = pathIn(cwd, null);
  context.branch = nameOf(branch);
}
