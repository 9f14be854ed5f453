// "Implement docs/spec.md" gives a plan by its name. The opening of that document says what the work is for.

import { unique } from '../../../util/collections.ts';
import { baseName } from '../../../util/paths.ts';
import { type Fields, fieldsOf, textOf } from '../../json.ts';

const DOCUMENT_NAME = /[^\s/\\@"'`([<]{1,200}\.(?:md|mdx|markdown|rst|adoc)\b/gi;
/** These are about a whole project or a way of working, and no change in particular. */
const GENERAL_DOCUMENT = /^(?:README|CONTRIBUTING|CHANGELOG|CLAUDE|AGENTS|SKILL)\./i;
/** A prompt that names more is a list of files to change. */
const MAX_NAMES = 3;
const NOT_SHOWN = /^---\r?\n[\s\S]*?\n---\r?\n|<!--[\s\S]*?-->/g;

export interface Document {
  path: string;
  /** Under its name, as a heading. */
  text: string;
}

export function findDocumentNames(prompt: string): string[] {
  const names = unique(prompt.match(DOCUMENT_NAME) ?? []).filter((name) => !GENERAL_DOCUMENT.test(name));
  return names.length > MAX_NAMES ? [] : names;
}

/** `2-7-*.md` names a document too, but `*.md` does not. */
export function isNamed(file: string, names: string[]): boolean {
  const name = baseName(file);
  return names.some((one) => {
    const [start = '', ...rest] = one.split('*');
    return rest.length ? start !== '' && name.startsWith(start) && name.endsWith(rest.at(-1) ?? '') : name === one;
  });
}

/** From the record of a Read's result, or of a file that the client attached for an `@`. Null for a later part of it. */
export function readDocument(record: Fields): Document | null {
  const file = fieldsOf(fieldsOf(record.toolUseResult ?? fieldsOf(record.attachment).content).file);
  const [path, content] = [textOf(file.filePath), textOf(file.content)];
  if (path === null || !content || Number(file.startLine ?? 1) > 1) return null;
  return { path, text: `# ${baseName(path)}\n${content.replace(NOT_SHOWN, '').trim()}` };
}
