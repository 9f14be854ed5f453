import { parseJson } from '../../../util/json.ts';
import { type Fields, fieldsOf, isEscaped, isFields } from '../../json.ts';
import { parseRecords, type Records, SAFE_BYTES } from '../../records.ts';
import { blocksOf, unwrap } from './record.ts';

// Nine tenths of a transcript is text that no event needs: what files held, what commands printed, what Claude thought.
// Stepping over it is several times quicker than parsing it. Lines are searched as Latin-1, which needs no decoding.

const IRRELEVANT_RECORD = new RegExp(
  [
    /^\{"type":"(?:api-request|file-history-|queue-operation|last-prompt)/,
    /"type":"progress","data":\{"type":"(?:hook|bash|mcp)_progress"/,
    /"attachment":\{"type":"(?:hook_|async_hook_|task_reminder|skill_listing|deferred_tools|prompt_snapshot)/,
  ]
    .map(({ source }) => source)
    .join('|'),
);
const THOUGHT = '"role":"assistant","content":[{"type":"thinking"';
const MORE_THAN_THOUGHT = /"type":"(?:tool_use|text)"|"stop_reason":"end_turn"/;
const HEAD_CHARS = 600;
const REPEATED_MESSAGES = { start: '"normalizedMessages":[', end: '],"type":"agent_progress"' };
const BULKY_KEY = /"(?:content|text|thinking|signature|stdout|stderr|originalFile|data|prompt|snippet|rendered)":"$/;
const MIN_CUT_CHARS = 400;
const KEPT_CHARS = 200;
const NOTHING: Records = { records: [], damaged: false };

/** Like `parseRecords`, but without records that cannot matter, and with long texts cut short where none is needed. */
export function skimRecords(line: Buffer): Records {
  if (line.length > SAFE_BYTES) return parseRecords(line);
  const text = line.toString('latin1');
  const isAlone = (): boolean => !text.includes('{"parentUuid":', 1) && !text.includes('}{');
  const head = text.slice(0, HEAD_CHARS);
  const isIdle = IRRELEVANT_RECORD.test(head) || (head.includes(THOUGHT) && !MORE_THAN_THOUGHT.test(text));
  if (isIdle && text.endsWith('}') && isAlone()) return NOTHING;
  const repeats = head.includes('"type":"progress"') ? text.indexOf(REPEATED_MESSAGES.start) : -1;
  const end = repeats < 0 ? -1 : text.lastIndexOf(REPEATED_MESSAGES.end);
  const unrepeated =
    end > repeats && isAlone() ? text.slice(0, repeats + REPEATED_MESSAGES.start.length) + text.slice(end) : text;
  const short = abridge(unrepeated);
  const record = parseLatin1(short);
  const isEnough = record && (short === unrepeated || !needsWholeText(unwrap(record)));
  return isEnough ? { records: [record], damaged: false } : parseRecords(line);
}

function abridge(json: string): string {
  if (json.length < 5 * MIN_CUT_CHARS) return json;
  let kept = '';
  let from = 0;
  for (let open = json.indexOf('"'); open >= 0; ) {
    let close = json.indexOf('"', open + 1);
    while (close >= 0 && isEscaped(json, close)) close = json.indexOf('"', close + 1);
    if (close < 0) break;
    if (close - open > MIN_CUT_CHARS && BULKY_KEY.test(json.slice(Math.max(0, open - 20), open + 1))) {
      // Stopping at the first backslash keeps escapes whole.
      const head = json.slice(open, open + KEPT_CHARS);
      const escapeAt = head.indexOf('\\');
      kept += `${json.slice(from, open + (escapeAt < 0 ? KEPT_CHARS : escapeAt))}...`;
      from = close;
    }
    open = json.indexOf('"', close + 1);
  }
  return from === 0 ? json : kept + json.slice(from);
}

function parseLatin1(json: string): Fields | null {
  const isAscii = Buffer.byteLength(json) === json.length;
  const value = parseJson(isAscii ? json : Buffer.from(json, 'latin1').toString());
  return isFields(value) ? value : null;
}

function needsWholeText(record: Fields): boolean {
  if (record.type === 'attachment') return fieldsOf(record.attachment).type === 'queued_command';
  if (record.type === 'assistant')
    return (
      blocksOf(record, 'text').length > 0 ||
      blocksOf(record, 'tool_use').some(({ name }) => name !== 'Edit' && name !== 'Bash')
    );
  if (record.type !== 'user') return record.type === 'call-started';
  if (blocksOf(record, 'tool_result').length === 0) return !record.isNested;
  const details = fieldsOf(record.toolUseResult);
  const isPatchedEdit =
    'oldString' in details && Array.isArray(details.structuredPatch) && details.structuredPatch.length > 0;
  return 'filePath' in details && !isPatchedEdit;
}
