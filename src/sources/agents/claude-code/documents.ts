// "Implement docs/spec.md" gives a plan by its name. The opening of that document says what the work is for.

import { unique } from '../../../util/collections.ts';
import { baseName } from '../../../util/paths.ts';
import { type Fields, fieldsOf, textOf } from '../../json.ts';

const DOCUMENT_NAME = /[^\s/\\@"'`([<]{1,200}\.(?:md|mdx|markdown|rst|adoc)\b/gi;
/** These documents are about a whole project or a way of working, and explain no particular change. */
const GENERAL_DOCUMENT = /^(?:README|CONTRIBUTING|CHANGELOG|CLAUDE|AGENTS|SKILL)\./i;
/** A prompt that names more documents than this is a list of files to change. */
const MAX_NAMES = 3;
const NOT_SHOWN = /^---\r?\n[\s\S]*?\n---\r?\n|<!--[\s\S]*?-->/g;

export interface Document {
  path: string;
  /** The document's text, with its file name as a heading. */
  text: string;
}

export function findDocumentNames(prompt: string): string[] {
  const names = unique(prompt.match(DOCUMENT_NAME) ?? []).filter((name) => !GENERAL_DOCUMENT.test(name));
  return names.length > MAX_NAMES ? [] : names;
}

/** Whether a file has one of these names. A pattern such as `2-7-*.md` counts as a name, but `*.md` does not. */
export function isNamed(file: string, names: string[]): boolean {
  const name = baseName(file);
  return names.some((one) => {
    const [start = '', ...rest] = one.split('*');
    return rest.length ? start !== '' && name.startsWith(start) && name.endsWith(rest.at(-1) ?? '') : name === one;
  });
}

/**
 * Reads a document from the record of a Read's result, or of a file that the client attached for an `@`. Returns null
 * unless the record shows the document's start.
 */
export function readDocument(record: Fields): Document | null {
  const file = fieldsOf(fieldsOf(record.toolUseResult ?? fieldsOf(record.attachment).content).file);
  const [path, content] = [textOf(file.filePath), textOf(file.content)];
  if (path === null || !content || Number(file.startLine ?? 1) > 1) return null;
  return { path, text: `# ${baseName(path)}\n${content.replace(NOT_SHOWN, '').trim()}` };
}
