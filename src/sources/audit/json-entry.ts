import { type Fields, isFields } from '../json.ts';
import { isFromOtherAgent } from '../spool/hooks.ts';
import { isCut, type LooseJson, parseLoosely, uncut } from './cut-json.ts';
import {
  type Field,
  isPlaceholder,
  KEYS,
  type LogEntry,
  normalizeWord,
  type Phase,
  phaseNamed,
  toolNamed,
} from './entry.ts';
import { parseLeadingStamp } from './times.ts';

/** Scripts put the hook's payload under one of these keys. */
const WRAPPERS = [
  'input',
  'hookdata',
  'attrs',
  'attributes',
  'data',
  'payload',
  'event',
  'hookinput',
  'raw',
  'details',
];
const PLAIN_FIELDS = [
  'callId',
  'promptId',
  'session',
  'agentId',
  'agentType',
  'cwd',
  'branch',
  'model',
  'permissionMode',
] as const;

/** A record's values, by the `normalizeWord` of their keys. */
type Keyed = Map<string, unknown>;

/** Reads a hook's payload, or a record with its author's own key names. */
export function parseJsonEntry({ value, whole }: LooseJson): LogEntry {
  const fields = unwrapPayload(value);
  const log = fields.get('transcriptpath');
  const sender = { transcript_path: log, ...(fields.has('cursorversion') && { cursor_version: true }) };
  if (isFromOtherAgent(sender)) return { phase: 'other' };
  const entry: LogEntry = {};
  for (const field of PLAIN_FIELDS) entry[field] = wholeTextsOf(fields, field)[0];
  entry.time = findTime(fields);
  entry.tool = findTool(fields);
  entry.response = valuesOf(fields, 'response')[0];
  entry.phase = findPhase(fields, entry.response);
  entry.path = textsOf(fields, 'path')[0];

  const [input] = valuesOf(fields, 'input');
  if (isFields(input)) return withInput(entry, { value: input, whole });
  // Some logs put the edit's texts beside the path, with no input object around them.
  if (entry.path && ['old_string', 'new_string', 'content'].some((key) => key in value)) {
    return withInput(entry, { value, whole: false });
  }
  const detail = [...textsOf(fields, 'input'), ...textsOf(fields, 'text'), ...textsOf(fields, 'detail')][0];
  return detail ? withDetail(entry, detail) : entry;
}

/** Adds a tool's input, and the path or the text in it. */
function withInput(entry: LogEntry, { value, whole }: LooseJson): LogEntry {
  const fields = indexFields(value);
  const task = typeof value.description === 'string' && /^(?:Task|Agent)$/.test(entry.tool ?? '') && value.description;
  const [path, text] = [textsOf(fields, 'path')[0] ?? entry.path, task || textsOf(fields, 'text')[0]];
  return { ...entry, input: value, inputIsWhole: whole, path, text };
}

/** Adds a value that holds whatever suits the tool: its input as JSON, its path or its command. */
export function withDetail(entry: LogEntry, detail: string): LogEntry {
  const input = detail.startsWith('{') ? parseLoosely(uncut(detail)) : null;
  if (input) return withInput(entry, input);
  const takesPath = /^(?:Read|Write|Edit|MultiEdit|Notebook\w+)$/.test(entry.tool ?? '');
  return takesPath ? { ...entry, path: entry.path ?? detail } : { ...entry, text: detail };
}

function indexFields(value: Fields): Keyed {
  return new Map(Object.entries(value).map(([key, field]) => [normalizeWord(key), field]));
}

function unwrapPayload(value: Fields): Keyed {
  const fields = indexFields(value);
  for (const key of WRAPPERS) {
    const wrapped = fields.get(key);
    const inner = isFields(wrapped) ? indexFields(wrapped) : null;
    const isPayload = ['toolname', 'toolinput', 'hookeventname', 'sessionid', 'tool'].some((name) => inner?.has(name));
    // Under `input`, anything else is the tool's own input.
    if (!inner || (key === 'input' && !isPayload)) continue;
    fields.delete(key);
    for (const [name, field] of inner) if (isPayload || !fields.has(name)) fields.set(name, field);
  }
  return fields;
}

function valuesOf(fields: Keyed, field: Field): unknown[] {
  return KEYS[field].map((key) => fields.get(key)).filter((value) => value !== undefined && value !== null);
}

function textsOf(fields: Keyed, field: Field): string[] {
  return valuesOf(fields, field).filter(
    (value): value is string => typeof value === 'string' && !isPlaceholder(uncut(value)),
  );
}

function wholeTextsOf(fields: Keyed, field: Field): string[] {
  return textsOf(fields, field).filter((text) => !isCut(text));
}

function findTime(fields: Keyed): number | null | undefined {
  const spelled = valuesOf(fields, 'time').flatMap((value) => (typeof value === 'object' ? [] : String(value).trim()));
  const apart = fields.has('date') && fields.has('time') ? wholeTextsOf(fields, 'time').reverse().join(' ') : '';
  const stamps = [...spelled, apart].flatMap((text) => (isCut(text) ? [] : (parseLeadingStamp(text) ?? [])));
  return (stamps.find(({ time }) => time !== null) ?? stamps[0])?.time;
}

function findTool(fields: Keyed): string | undefined {
  const stated = [fields.get('toolname'), fields.get('tool')].find((name) => typeof name === 'string');
  if (stated && !isPlaceholder(stated) && !isCut(stated)) return toolNamed(stated) ?? stated;
  return [...wholeTextsOf(fields, 'tool'), ...wholeTextsOf(fields, 'phase')].map(toolNamed).find(Boolean);
}

function findPhase(fields: Keyed, response: unknown): Phase | undefined {
  const stated = wholeTextsOf(fields, 'phase').map(phaseNamed).find(Boolean);
  if (stated && stated !== 'pre' && stated !== 'post') return stated;
  const statuses = [...valuesOf(fields, 'status'), isFields(response) && response.success === false ? false : null];
  const ends = statuses.map((status) =>
    status === false ? 'failed' : phaseNamed(typeof status === 'string' ? status : ''),
  );
  const refusal = ends.find((end) => end === 'denied' || end === 'failed');
  if (refusal) return refusal;
  return stated ?? (response !== undefined || ends.includes('post') ? 'post' : undefined);
}
