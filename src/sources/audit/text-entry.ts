import { parseLoosely } from './cut-json.ts';
import { fieldNamed, isPlaceholder, type LogEntry, phaseNamed, toolNamed } from './entry.ts';
import { parseJsonEntry, withDetail } from './json-entry.ts';
import { CELL_TEXT, MAX_ROW_CHARS } from './records.ts';
import { parseLeadingStamp } from './times.ts';

export const SESSION_ID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const ROOTED = /^(?:[A-Za-z]:[\\/]|~?[\\/]|\.\.?[\\/])/;
const RELATIVE = /^[^\s:=]*(?:[\\/][^\s:=]+|\.[A-Za-z]\w*)$/;
const LEVEL = /^(?:info|debug|log|audit|hook|claude|allow(?:ed)?|used?|file|on|to)$/i;
/** A word, a bracketed group or `key=value`, and the punctuation that sets it apart from the next. */
const WORD =
  /^(?:\[(?<group>[^\]]{0,300})\]|(?<word>[\w-]+="[^"]*"|[\w-]+=\S*|[\w-]+(?=[\s:,(]|$)))(?<after>:?,?\s*(?:(?:->?|=>|→|—)\s+)?)/;
const MAX_WORDS = 12;
/** A word with a digit, such as the start of a session's id. */
const IDENTIFIER = /^(?=.*\d)[\w.:-]+$/;

/** Reads a line of text: a time, a tool or a verb, and a path, a command or JSON, in columns or in a phrase. */
export function parseTextEntry(line: string): LogEntry {
  const { time, rest } = takeStamp(line);
  const entry: LogEntry = { time };
  // The usual jq hook writes this line for an event that has no tool, which is probably the start of a subagent.
  if (rest.trim() === 'null null') return { ...entry, phase: 'subagent' };
  const separator = findSeparator(rest, time !== undefined);
  return separator ? readColumns(entry, rest, separator) : readPhrase(entry, rest.replace(/^[\s:-]+/, ''));
}

/** Reads a line of a log of shell commands: a time and the command, or the command, a dash and its description. */
export function parseCommandEntry(line: string): LogEntry {
  const { time, rest } = takeStamp(line);
  const end = time === undefined && rest.includes(' - ') ? rest.lastIndexOf(' - ') : undefined;
  return { time, tool: 'Bash', text: rest.slice(0, end).replace(/^[\s:|-]+/, '') };
}

function isPath(text: string): boolean {
  return ROOTED.test(text) || (text.length < 1024 && RELATIVE.test(text));
}

function takeStamp(line: string): { time?: number | null; rest: string } {
  const opening = /^(?:\[[A-Za-z]+\] *|[A-Z]{4,5}:? +|[-*] +)?(?:(?:ts|time|timestamp)=)?[["(]?/.exec(line)?.[0] ?? '';
  const stamp = parseLeadingStamp(line.slice(opening.length));
  if (!stamp) return { rest: line };
  const label = /^\[?([A-Za-z]+)[\]: ]/.exec(opening)?.[1];
  const rest = line.slice(opening.length + stamp.length).replace(/^[\]")]/, '');
  return { time: stamp.time, rest: label ? `[${label}] ${rest}` : rest };
}

/**
 * Finds the character between a line's columns. The one beside the time decides, since a command or a path may hold any
 * separator.
 */
function findSeparator(rest: string, hasStamp: boolean): string | undefined {
  const beside = hasStamp ? /^ *([|\t,;]|:(?! ))/ : /([|\t,;]) ?"?\d{4}-\d\d-\d\d[T ]\d/;
  const isCommand = /^\W{0,9}(?:bash|shell|ran)\b[^|\t]*\w/i.test(rest);
  return beside.exec(rest)?.[1] ?? (isCommand ? undefined : /^ ?[\w:=[\] -]{1,80}?([|\t])/.exec(rest)?.[1]);
}

function readColumns(start: LogEntry, rest: string, separator: string): LogEntry {
  let entry = start;
  const paths: string[] = [];
  // An unknown word where the tool would stand shows that the line is not about a tool call.
  let isAboutElse = false;
  const columns = splitColumns(rest.slice(0, MAX_ROW_CHARS), separator);
  for (const [index, column] of columns.entries()) {
    const remainder = (): string => columns.slice(index).join(separator).trim();
    const text = column.trim().replace(/^"(.*)"$/s, '$1');
    if (isPlaceholder(text)) continue;
    if (text.startsWith('{')) return readPhrase(entry, remainder());
    const pair = /^(?<key>[A-Za-z_ -]{2,20})(?:=|: )\s*(?<value>.*)$/s.exec(text)?.groups;
    const known = (pair && withPair(entry, pair.key as string, pair.value as string)) ?? withWord(entry, text);
    const stamp = entry.time === undefined ? parseLeadingStamp(text) : null;
    if (known || stamp) entry = known ?? { ...entry, time: stamp?.time };
    else if (takesText(entry) && !/^[\w-]+=\S*$/.test(text)) return { ...entry, text: entry.text ?? remainder() };
    else if (isPath(text) || (entry.tool && /\.[A-Za-z]\w*$/.test(text) && !pair)) paths.push(text);
    else if (!entry.tool) {
      isAboutElse ||= paths.length === 0 && !pair && /\p{L}/u.test(text) && !IDENTIFIER.test(text);
      const read = readPhrase(entry, text);
      if (read.tool) entry = read;
    }
  }
  if (isAboutElse && !entry.tool) return entry;
  // Of two paths, one is the folder that Claude was in.
  const rooted = paths.filter((path) => ROOTED.test(path)).sort((a, b) => a.length - b.length);
  const file = entry.path ?? (rooted.length > 1 ? rooted.at(-1) : chooseFile(paths, rooted[0]));
  return { ...entry, path: file, cwd: entry.cwd ?? rooted.find((path) => path !== file) };
}

/**
 * Chooses the file among a line's paths. A relative path after a folder is the file, but after a file it is something
 * else, such as a branch.
 */
function chooseFile(paths: string[], rooted: string | undefined): string | undefined {
  const named = paths.filter((path) => /\.\w+$/.test(path));
  return rooted && named.includes(rooted) ? rooted : (named.at(-1) ?? rooted ?? paths.at(-1));
}

function splitColumns(rest: string, separator: string): string[] {
  // jq's @tsv doubles backslashes, and a drive letter has a colon of its own.
  if (separator === '\t')
    return rest.split('\t').map((column) => (/^[A-Za-z]:\\\\/.test(column) ? column.replaceAll('\\\\', '\\') : column));
  if (separator === ':') return rest.split(/(?<!:[A-Za-z]):|:(?![\\/])/);
  if (separator === '|') return rest.split('|');
  const cell = new RegExp(`${separator} *(?:"(${CELL_TEXT})"|([^${separator}]*))`, 'g');
  return [...(separator + rest).matchAll(cell)].map(
    ([, quoted, plain]) => quoted?.replaceAll('""', '"') ?? plain ?? '',
  );
}

function readPhrase(start: LogEntry, phrase: string): LogEntry {
  let entry = start;
  let rest = phrase;
  for (let taken = 0; taken < MAX_WORDS && rest; taken++) {
    const match = WORD.exec(rest);
    if (!match?.groups) break;
    const { group, word = group ?? '', after = '' } = match.groups;
    const next = rest.slice(match[0].length);
    const [, key, value] = /^([\w-]+)[=:] ?(.*)$/s.exec(word) ?? [];
    const field = fieldNamed(key ?? word);
    // These values may hold spaces, so they run on.
    if (field && ['path', 'text', 'input', 'detail'].includes(field) && !group && (key || after.startsWith(':'))) {
      const all = key ? rest.slice(key.length + 1) : next;
      const end = field === 'path' ? /,? +[\w-]+=/.exec(all)?.index : undefined;
      entry = withPair(entry, key ?? word, all.slice(0, end)) ?? entry;
      rest = end === undefined ? '' : all.slice(end).replace(/^,? +/, '');
    } else if (key) {
      if (takesText(entry) && !field) break;
      [entry, rest] = [withPair(entry, key, (value ?? '').replace(/,$/, '')) ?? entry, next];
    } else if (field && after.startsWith(':') && !toolNamed(word) && !takesText(entry)) {
      const [spelled = '', named = ''] = /^([^\s,]*)[\s,-]*/.exec(next) ?? [];
      [entry, rest] = [withPair(entry, word, named) ?? entry, next.slice(spelled.length)];
    } else {
      const known = takesText(entry) && !group ? null : withWord(entry, word);
      const isFiller = group !== undefined ? !isPath(group) : LEVEL.test(word) && !takesText(entry) && next !== '';
      if (!known && !isFiller) break;
      [entry, rest] = [known ?? entry, next];
    }
  }
  return rest ? withRemainder(entry, rest.trim()) : entry;
}

function withRemainder(entry: LogEntry, rest: string): LogEntry {
  if (rest.startsWith('{') && !entry.tool) {
    const payload = parseLoosely(rest);
    const stated = Object.entries(payload ? parseJsonEntry(payload) : {}).filter(([, value]) => value !== undefined);
    return { ...entry, ...Object.fromEntries(stated) };
  }
  // Some hooks log the input as Python prints a dictionary.
  const printed = /^\{.{0,200}?'(?:file_path|notebook_path)': '([^']*)'/.exec(rest)?.[1];
  if (printed) return { ...entry, path: printed.replaceAll('\\\\', '\\') };
  if (rest.startsWith('{') || takesText(entry)) return withDetail(entry, rest);
  const path = unquote(rest).replace(/ (?:\([^()]*\)|\[[^[\]]*\])$| [\w-]+=.*$/, '');
  if (entry.path || isPlaceholder(path)) return entry;
  const isFile = isPath(path) || (entry.tool !== undefined && /^\S+$|\.[A-Za-z]\w*$/.test(path));
  return isFile ? { ...entry, path } : entry;
}

/** Adds the meaning of a single word to the entry. Returns null for an unknown word. */
function withWord(entry: LogEntry, word: string): LogEntry | null {
  if (word.length > 100 || isPath(word)) return null;
  const [tool, phase] = [toolNamed(word), phaseNamed(word)];
  // In "Modified by Write", the tool is the later word.
  if (tool && (!entry.tool || tool === word)) return { ...entry, tool };
  if (phase) return { ...entry, phase: entry.phase === 'denied' || entry.phase === 'failed' ? entry.phase : phase };
  if (SESSION_ID.test(word)) return { ...entry, session: word };
  return /^toolu_\w+$/.test(word) ? { ...entry, callId: word } : null;
}

function withPair(entry: LogEntry, key: string, spelled: string): LogEntry | null {
  const field = fieldNamed(key);
  const value = unquote(spelled.trim());
  if (!field) return null;
  if (isPlaceholder(value) || field === 'response') return entry;
  if (field === 'time') return { ...entry, time: entry.time ?? parseLeadingStamp(value)?.time };
  if (field === 'phase' || field === 'status') return withWord(entry, value) ?? entry;
  if (field === 'tool') return { ...entry, tool: toolNamed(value) ?? (/^tool/i.test(key) ? value : entry.tool) };
  if (field === 'text' && /^prompt$/i.test(key) && !entry.tool) return { ...entry, phase: 'prompt', text: value };
  if (field === 'input' || field === 'detail' || field === 'text') return withDetail(entry, value);
  return { ...entry, [field]: value };
}

function takesText({ tool, phase }: LogEntry): boolean {
  return tool ? !/^(?:Read|Write|Edit|MultiEdit|Notebook\w+)$/.test(tool) : phase === 'prompt';
}

function unquote(text: string): string {
  return (
    /^(?:"(.*)"|'(.*)'|`(.*)`|\((.*)\)|\[(.*)\])$/s
      .exec(text)
      ?.slice(1)
      .find((inner) => inner !== undefined) ?? text
  );
}
