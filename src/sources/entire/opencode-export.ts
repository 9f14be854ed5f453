import { type EventSink, type ReadResult, UNKNOWN_FORMAT } from '../agents/adapter.ts';
import { pathIn } from '../agents/common/actions.ts';
import { Conversation, newContext, parseTime } from '../agents/common/conversation.ts';
import { wholeLogResult } from '../agents/common/jsonl.ts';
import { SessionReader } from '../agents/opencode/session.ts';
import { fieldsOf, listOf, nameOf, textOf } from '../json.ts';
import { parseObject } from '../records.ts';

/** opencode keeps its sessions in a database, so a checkpoint holds what `opencode export` prints: the same rows as JSON. */
export function readOpencodeExport(bytes: Buffer, sink: EventSink): ReadResult {
  const document = fieldsOf(parseObject(bytes));
  const info = fieldsOf(document.info);
  const session = nameOf(info.id);
  if (session === null) return wholeLogResult({ note: UNKNOWN_FORMAT });
  let unreadable = 0;
  const context = { ...newContext(), session, cwd: pathIn(info.directory, null) };
  const conversation = new Conversation('opencode', context, { ...sink, unreadable: () => unreadable++ });
  const reader = new SessionReader(conversation, parseTime(fieldsOf(info.time).created) ?? 0);
  for (const { info: message, parts } of listOf(document.messages)) {
    const id = nameOf(fieldsOf(message).id);
    if (id !== null) reader.read(id, fieldsOf(message), listOf(parts));
  }
  conversation.pause();
  if (!textOf(info.title)?.startsWith('New session - ')) conversation.reportTitle(textOf(info.title));
  return wholeLogResult({ unreadable });
}
