import type { EditContent, Hunk } from '../../../model/edit.ts';
import { groupBy } from '../../../util/collections.ts';
import { type Fields, fieldsOf, listOf, numberOf, textOf } from '../../json.ts';
import { plainText } from '../../patch.ts';
import { parseListing } from '../../shown/view.ts';
import {
  type Action,
  describeOtherTool,
  editAction,
  pathIn,
  replaceContent,
  shellAction,
  writeContent,
} from '../common/actions.ts';
import { parseTime, type Result } from '../common/conversation.ts';
import { parseDiff, parseOpenAiPatch } from '../common/patches.ts';

const REFUSAL = /^(?:Error: )?The user (?:rejected permission|has specified a rule|dismissed)(?:.*? feedback: (.+))?/s;

/** Reads a call's action from the `state` of a tool's part. */
export function readAction(tool: string, state: Fields, cwd: string | null): Action {
  const [input, metadata] = [fieldsOf(state.input), fieldsOf(state.metadata)];
  const diff = fieldsOf(metadata.filediff);
  const path = pathIn(diff.file ?? metadata.filepath ?? input.filePath ?? input.path, cwd);
  switch (tool) {
    case 'write':
      return editAction(path, writeContent(input.content, wasCreated(state)));
    case 'edit': {
      // Version 2 lists the files, and leaves their indent alone.
      const hunks = parseDiff(listOf(metadata.files)[0]?.patch);
      const patch: EditContent | null = hunks?.length
        ? { form: 'patch', hunks }
        : restoreIndent(parseDiff(diff.patch ?? metadata.diff), textOf(input.newString) ?? '');
      return editAction(
        path,
        patch ?? replaceContent(input.oldString, input.newString, input.replaceAll === true),
        !!patch,
      );
    }
    case 'apply_patch':
    case 'patch':
      return { kind: 'edit', files: parseOpenAiPatch(input.patchText, cwd) };
    case 'read':
      return { kind: 'read', path };
    case 'bash':
    case 'shell':
      return shellAction(input.command, pathIn(input.workdir, cwd) ?? cwd);
    case 'task':
    case 'subagent':
      return { kind: 'subagent', title: textOf(input.description), task: textOf(input.prompt) };
    case 'question':
      return { kind: 'question' };
    default:
      // An unknown tool has written a file. An edit with no files is counted as unreadable.
      if ('filediff' in metadata || listOf(metadata.files).some((file) => 'patch' in file))
        return { kind: 'edit', files: [] };
      return describeOtherTool(tool, input, cwd);
  }
}

function wasCreated({ metadata, output }: Fields): boolean | null {
  const { exists } = fieldsOf(metadata);
  if (typeof exists === 'boolean') return !exists;
  const verb = /^(Created|Wrote) file successfully: /.exec(textOf(output) ?? '')?.[1];
  return verb === undefined ? null : verb === 'Created';
}

/** Version 1 says when a read has reached the file's end, and version 2 when it has not. */
function reachesEnd(listing: string): boolean {
  return listing.startsWith('Read file ') ? !/^\[Output truncated/m.test(listing) : /^\(End of file/m.test(listing);
}

/** Returns null until the call has finished. */
export function readResult({ status, metadata, output, error, time }: Fields, { kind }: Action): Result | null {
  const ended = parseTime(fieldsOf(time).end);
  if (status === 'completed') {
    const text = textOf(output);
    const viewOf = kind === 'read' && text !== null ? () => parseListing(text, () => reachesEnd(text)) : undefined;
    const outcome = numberOf(fieldsOf(metadata).exit) ? 'failed' : 'ok';
    return { outcome, ended, words: text, output: text === '(no output)' ? '' : text, viewOf };
  }
  if (status !== 'error') return null;
  const { type, message } = fieldsOf(error);
  if (type === 'permission.rejected')
    return { outcome: 'denied', ended, words: REFUSAL.exec(textOf(message) ?? '')?.[1] };
  const refusal = REFUSAL.exec(textOf(error) ?? '');
  return { outcome: refusal ? 'denied' : 'failed', ended, words: refusal?.[1] };
}

/**
 * The client matches the old text loosely, so its patch is the better record. But the patch lacks the indent that all
 * its lines have in common. A whole line of the new text shows that indent, and without such a line this returns null.
 */
function restoreIndent(hunks: Hunk[] | null, newText: string): EditContent | null {
  const added = hunks?.flatMap((hunk) => hunk.lines).flatMap((row) => (row[0] === '+' ? row.slice(1) : [])) ?? [];
  const shownByText = groupBy(added, (line) => line.trim());
  const [first = '', ...wholeLines] = plainText(newText).split('\n');
  for (const [text, [line, ...copies]] of groupBy(wholeLines, (one) => one.trim())) {
    const [shown] = shownByText.get(text) ?? [];
    if (!hunks || !text || text === first.trim() || copies.length || !shown || !line?.endsWith(shown)) continue;
    const indent = line.slice(0, -shown.length);
    const indented = (row: string): string => (row.length > 1 ? row[0] + indent + row.slice(1) : row);
    return { form: 'patch', hunks: hunks.map(({ start, lines }) => ({ start, lines: lines.map(indented) })) };
  }
  return null;
}
