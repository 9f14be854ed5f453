import type { EditContent, Hunk } from '../../../model/edit.ts';
import { groupBy } from '../../../util/collections.ts';
import { type Fields, fieldsOf, numberOf, textOf } from '../../json.ts';
import { plainText } from '../../patch.ts';
import { keptLines } from '../claude-code/file-tools.ts';
import { type Action, editOf, pathIn, replaced, shellOf, written } from '../common/actions.ts';
import { type Result, timeIn } from '../common/conversation.ts';
import { changesOfPatch, hunksOfDiff } from '../common/patches.ts';

/** The text of each file as far as the session has read it. */
export type SeenTexts = Map<string | null, string>;

const REFUSAL = /^(?:Error: )?The user (?:rejected permission|has specified a rule|dismissed)(?:.*? feedback: (.+))?/s;

/** From the `state` of a tool's part. */
export function actionOf(tool: string, state: Fields, cwd: string | null, seen: SeenTexts): Action {
  const [input, metadata] = [fieldsOf(state.input), fieldsOf(state.metadata)];
  const diff = fieldsOf(metadata.filediff);
  const path = pathIn(diff.file ?? metadata.filepath ?? input.filePath, cwd);
  switch (tool) {
    case 'write': {
      const content = written(input.content, typeof metadata.exists === 'boolean' ? !metadata.exists : null);
      // The old text is not recorded, but lines that it had read there are not its own.
      const kept = content?.form === 'write' && !content.created ? keptLines(seen.get(path) ?? '', content.text) : [];
      return editOf(path, content?.form === 'write' && kept.length ? { ...content, kept } : content);
    }
    case 'edit': {
      const patch = patchOf(hunksOfDiff(diff.patch ?? metadata.diff), textOf(input.newString) ?? '');
      return editOf(path, patch ?? replaced(input.oldString, input.newString, input.replaceAll === true), !!patch);
    }
    case 'apply_patch':
    case 'patch':
      return { kind: 'edit', files: changesOfPatch(input.patchText, cwd) };
    case 'read': {
      const lines = textOf(state.output)?.match(/(?<=^\d+[:|] ).*/gm);
      if (lines) seen.set(path, lines.join('\n'));
      return { kind: 'read', path };
    }
    case 'bash':
      return shellOf(input.command, pathIn(input.workdir, cwd) ?? cwd);
    case 'task':
      return { kind: 'subagent', title: textOf(input.description), task: textOf(input.prompt) };
    case 'question':
      return { kind: 'question' };
    default:
      // A tool that we have never heard of has written.
      return 'filediff' in metadata ? { kind: 'edit', files: [] } : { kind: 'tool', input };
  }
}

/** Null until the call has finished. */
export function resultOf({ status, metadata, output, error, time }: Fields): Result | null {
  const ended = timeIn(fieldsOf(time).end);
  if (status === 'completed')
    return { outcome: numberOf(fieldsOf(metadata).exit) ? 'failed' : 'ok', ended, words: textOf(output) };
  if (status !== 'error') return null;
  const refusal = REFUSAL.exec(textOf(error) ?? '');
  return { outcome: refusal ? 'denied' : 'failed', ended, words: refusal?.[1] };
}

/**
 * The client matches the old text loosely, so its patch is the better record. But it takes the common indent off all
 * lines. A whole line of the new text shows how much that was; without one, the patch is of no use.
 */
function patchOf(hunks: Hunk[] | null, newText: string): EditContent | null {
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
