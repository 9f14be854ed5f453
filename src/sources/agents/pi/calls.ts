import type { EditContent, Replacement } from '../../../model/edit.ts';
import { type Fields, fieldsOf, isFields, listOf, numberOf, textOf } from '../../json.ts';
import { plainText } from '../../patch.ts';
import { parseObject } from '../../records.ts';
import { guessHome } from '../../shell/words.ts';
import { linesIn, type View } from '../../shown/view.ts';
import { type Action, describeOtherTool, editAction, pathIn, shellAction, writeContent } from '../common/actions.ts';
import type { Result } from '../common/conversation.ts';
import { parseDiff, parseOpenAiPatch } from '../common/patches.ts';
import { contentText } from '../common/texts.ts';

const MORE_LINES = /\n\[(?:Showing lines \d|\d+ more lines in file)[^\n]*\]$/;
const EXIT_NOTICE = /\n\nCommand exited with code \d+$/;
const CUT_OUTPUT = /\n\n\[Showing (?:lines|last) [^\n]*\]$/;

/** Returns what a call asks for. Extensions can add any tool. */
export function readAction(tool: string, input: unknown, cwd: string | null): Action {
  const args = fieldsOf(input);
  const path = pathIn(expandTilde(args.path ?? args.file_path, cwd), cwd);
  switch (tool) {
    case 'write':
      return editAction(path, writeContent(args.content, null));
    case 'edit':
      return editAction(path, readReplacements(args));
    case 'apply_patch':
      return { kind: 'edit', files: parseOpenAiPatch(args.input ?? args.patch ?? args.patchText ?? input, cwd) };
    case 'read':
      return { kind: 'read', path, range: { start: numberOf(args.offset) || 1, limit: numberOf(args.limit) } };
    case 'bash':
    case 'powershell':
      return shellAction(args.command, cwd, tool === 'bash');
    default:
      return describeOtherTool(tool, args, cwd);
  }
}

/** The client expands `~`. */
function expandTilde(path: unknown, cwd: string | null): string | null {
  const home = guessHome(cwd ?? '');
  return home === undefined ? textOf(path) : (textOf(path)?.replace(/^~(?=[\\/])/, () => home) ?? null);
}

/** The client also accepts one edit in place of the list, the list as JSON text, and an edit beside the path. */
function readReplacements(args: Fields): EditContent | null {
  const listed =
    typeof args.edits === 'string' ? parseObject(Buffer.from(`{"edits":${args.edits}}`))?.edits : args.edits;
  const replacements = [...(isFields(listed) ? [listed] : listOf(listed)), args].flatMap(
    ({ oldText, newText }): Replacement[] =>
      typeof oldText === 'string' && typeof newText === 'string'
        ? [{ oldText: plainText(oldText), newText: plainText(newText), all: false }]
        : [],
  );
  return replacements.length ? { form: 'replace', replacements } : null;
}

/** Reads a result from a message with the role `toolResult`. */
export function readToolResult(action: Action, message: Fields): Omit<Result, 'ended'> {
  const outcome = message.isError === true ? 'failed' : 'ok';
  const text = contentText(message.content, 'text');
  switch (action.kind) {
    case 'edit': {
      // The client matches the old text loosely, so its patch is the better record.
      const hunks = action.files.length === 1 ? parseDiff(fieldsOf(message.details).patch) : null;
      if (!hunks?.length) return { outcome };
      return { outcome, action: editAction(action.files[0]?.path ?? null, { form: 'patch', hunks }, true) };
    }
    case 'read':
      return { outcome, viewOf: () => viewOfFile(text, action.range?.start ?? 1) };
    case 'shell': {
      const printed = text.replace(EXIT_NOTICE, '');
      return { outcome, output: printed === '(no output)' ? '' : printed.replace(CUT_OUTPUT, '\n... [truncated]') };
    }
    default:
      return { outcome, output: text };
  }
}

function viewOfFile(text: string, start: number): View | null {
  if (/^\[Line \d+ is /.test(text)) return null;
  const shown = text.replace(MORE_LINES, '');
  return { extent: 'range', lines: linesIn(shown), start, reachesEnd: shown === text };
}
