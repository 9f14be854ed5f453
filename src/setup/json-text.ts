// jsonc-parser's own `modify` lays out the neighbouring lines anew and can drop comments, so edits are made here.
import { type Node, type ParseError, parseTree, printParseErrorCode, stripComments } from 'jsonc-parser';
import { type Extended, insert } from './insertions.ts';

/**
 * Parses JSON that may have comments, trailing commas and a byte-order mark. Throws a SyntaxError for anything else.
 */
export function parseJsonText(text: string): Node {
  const errors: ParseError[] = [];
  const tree = parseLeniently(text.replace(/^\ufeff/, ' '), errors);
  const [first] = errors;
  if (tree && !first) return tree;
  const problem = first ? printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&') : 'no value';
  throw new SyntaxError(`${problem.toLowerCase()} on line ${lineAt(text, first?.offset)}`);
}

/**
 * Describes the first comment or trailing comma, which strict JSON forbids. The text must be one that `parseJsonText`
 * accepts.
 */
export function findNonStrictSyntax(text: string): string | null {
  const errors: ParseError[] = [];
  parseTree(text.replace(/^\ufeff/, ' '), errors, { disallowComments: true });
  const [first] = errors;
  if (!first || text.trim() === '') return null;
  const what = text[first.offset] === '/' ? 'a comment on' : 'a trailing comma before the bracket on';
  return `${what} line ${lineAt(text, first.offset)}`;
}

function lineAt(text: string, offset?: number): number {
  return text.slice(0, offset).split('\n').length;
}

function parseLeniently(text: string, errors: ParseError[]): Node | undefined {
  try {
    return parseTree(text, errors, { allowTrailingComma: true });
  } catch (error) {
    throw error instanceof RangeError ? new SyntaxError('it is nested too deeply') : error;
  }
}

/** Returns the value of an object's member. Of several members with one name the last counts, as in `JSON.parse`. */
export function valueNamed(object: Node | undefined, name: string): Node | undefined {
  if (object?.type !== 'object') return undefined;
  return object.children?.findLast(({ children }) => children?.[0]?.value === name)?.children?.[1];
}

/** Adds to the end of an array, or of an object under `name`, in the layout that the file already has. */
export function addMember(json: Extended, container: Node, name: string | null, value: unknown): Extended {
  const { text } = json;
  const close = container.offset + container.length - 1;
  const last = container.children?.at(-1);
  const end = text.slice(0, close).trimEnd().length;
  const spansLines = /[\r\n]/.test(text.slice(container.offset, close));
  const label = name === null ? '' : `${JSON.stringify(name)}: `;
  let addition = ` ${label}${JSON.stringify(value)}`;
  if (spansLines || (!last && (!container.parent || text.trim().includes('\n')))) {
    const newline = text.includes('\r\n') ? '\r\n' : '\n';
    const indentUnit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
    const outer = indentAt(text, container.offset);
    const isOnOwnLine = last && text.slice(container.offset, last.offset).includes('\n');
    const indent = isOnOwnLine ? indentAt(text, last.offset) : outer + indentUnit;
    const member = `\n${label}${JSON.stringify(value, null, indentUnit)}`.replaceAll('\n', newline + indent);
    addition = spansLines ? member : member + newline + outer;
  }
  if (!last) return insert(json, end, addition);
  if (commaAfter(text, last) >= 0) return insert(json, end, `${addition},`);
  return insert(insert(json, end, addition), last.offset + last.length, ',');
}

/** Takes an item or a property out, with one comma and the white space before it. */
export function removeMember(text: string, member: Node): string {
  const siblings = member.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const own = commaAfter(text, member);
  const comma = own < 0 && previous ? commaAfter(text, previous) : own;
  const blanked = comma < 0 ? text : `${text.slice(0, comma)}\0${text.slice(comma + 1)}`;
  const [before, after] = [blanked.slice(0, member.offset), blanked.slice(member.offset + member.length)];
  // The newline that ends a line comment has to stay when more follows on the member's line.
  const keepsBreak = /\/\/.*\s*$/.test(before) && !/^\0?[ \t]*\r?\n/.test(after);
  return ((keepsBreak ? before : before.trimEnd()) + after).replace('\0', '');
}

/** Whether `outer` holds a comment outside `inner`. */
export function hasCommentAround(text: string, inner: Node, outer: Node): boolean {
  const around =
    text.slice(outer.offset, inner.offset) + text.slice(inner.offset + inner.length, outer.offset + outer.length);
  return stripComments(around) !== around;
}

function commaAfter(text: string, { offset, length }: Node): number {
  const skipped = /^(?:\s|\/\/.*|\/\*[\s\S]*?\*\/)*/.exec(text.slice(offset + length))?.[0] ?? '';
  const at = offset + length + skipped.length;
  return text[at] === ',' ? at : -1;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '';
}
