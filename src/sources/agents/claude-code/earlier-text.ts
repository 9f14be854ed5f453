import { entry } from '../../../util/collections.ts';
import { hashOf } from '../../../util/hash.ts';
import { type Fields, fieldsOf, listOf, nameOf, numberOf, textOf } from '../../json.ts';
import { plainText } from '../../patch.ts';
import { writtenAfter } from '../../shell/commands.ts';
import type { WrittenText } from '../../shell/file-text.ts';
import { applyReplacements, type KnownText, replacementsOf } from './file-tools.ts';
import { callIn, contentText, type RecordPosition, resultIn } from './record.ts';

/** A successful call that showed or changed a file: its id, and where its two records stand. */
export type TrailEntry = [id: string, call: RecordPosition, result: RecordPosition];

/**
 * For each file, the last call that showed or wrote all of it, and the calls since. It holds neither text nor paths,
 * so that it can be stored between runs.
 */
export type Trails = Record<string, TrailEntry[]>;

/** In a trail entry, in place of a call's id. */
const OUTSIDE_CHANGE = '';
const MAX_TRAIL_ENTRIES = 200;
/** Of commands that are replayed to learn what one file holds. */
const MAX_REPLAYED_COMMANDS = 8;
/** Older clients stop a Read here without saying so. */
const DEFAULT_READ_LIMIT = 2000;
const NUMBERED_LINE = /^ *(\d+)(?:\t|→)/;

export function addToTrail(trails: Trails, path: string, tool: string, input: Fields, step: TrailEntry): void {
  const key = keyOf(path);
  const isWhole = tool === 'Write' || (tool === 'Read' && !isPartial(input));
  if (isWhole) trails[key] = [step];
  else if (!trails[key] && (tool === 'Read' || tool === '')) trails[key] = [step];
  else if ((trails[key]?.push(step) ?? 0) > MAX_TRAIL_ENTRIES) delete trails[key];
}

/** The client noticed that something else changed the file, and showed Claude the changed parts at `place`. */
export function addOutsideChange(trails: Trails, path: string, place: RecordPosition): void {
  addToTrail(trails, path, '', {}, [OUTSIDE_CHANGE, place, place]);
}

/** A command has put text into the file, in place of what it held or at its end. */
export function addShellWrite(trails: Trails, path: string, step: TrailEntry): void {
  const key = keyOf(path);
  const earlier = (trails[key] ?? []).filter(([id]) => id !== step[0]);
  trails[key] = [...earlier.slice(1 - MAX_REPLAYED_COMMANDS), step];
}

/** For when a file was changed in a way that cannot be replayed. */
export function loseTrail(trails: Trails, path: string): void {
  delete trails[keyOf(path)];
}

/** The file's text as this transcript last knew it, read again from the records that its trail points at. */
export function earlierText(
  trails: Trails,
  path: string,
  recordAt: (place: RecordPosition) => Fields,
): KnownText | null {
  let text: string | null = '';
  let isWhole = false;
  for (const [id, callPlace, resultPlace] of trails[keyOf(path)] ?? []) {
    const call = callIn(recordAt(callPlace), id) ?? {};
    const record = recordAt(resultPlace);
    const input = fieldsOf(call.input);
    const details = fieldsOf(record.toolUseResult);
    if (id === OUTSIDE_CHANGE) text = withSnippet(text, textOf(fieldsOf(record.attachment).snippet) ?? '');
    else if (call.name === 'Bash') [text, isWhole] = ['', false];
    else if (call.name === 'Read') {
      const shown = contentText(resultIn(record, id)?.content);
      const whole = isPartial(input) ? null : shownText(shown, fieldsOf(details.file));
      text = whole ?? withSnippet(text, shown);
      isWhole ||= whole !== null;
    } else if (call.name === 'Write') [text, isWhole] = [textOf(details.content) ?? textOf(input.content), true];
    else {
      const replacements = replacementsOf(call.name === 'MultiEdit' ? listOf(input.edits) : [input]);
      text = (replacements && applyReplacements(plainText(text), replacements)) ?? (isWhole ? null : text);
    }
    if (text === null) return null;
  }
  return { text, isWhole };
}

/** The text that Claude itself put into files: a script to run, or a piece to splice in. What it only read is not its own. */
export function writtenText(trails: Trails, recordAt: (place: RecordPosition) => Fields): WrittenText {
  let replays = 0;
  const textAfter = (path: string, trail: TrailEntry[]): string | null => {
    const callOf = ([id, place]: TrailEntry): Fields => callIn(recordAt(place), id) ?? {};
    const start = trail.findLastIndex((step) => !/^(?:Edit|MultiEdit)$/.test(String(callOf(step).name)));
    const step = trail[start];
    if (!step) return null;
    const { name, input } = callOf(step);
    let text = name === 'Write' ? textOf(fieldsOf(input).content) : null;
    if (name === 'Bash' && replays++ < MAX_REPLAYED_COMMANDS) {
      const before: WrittenText = (file) => (file === path ? textAfter(path, trail.slice(0, start)) : written(file));
      text = writtenAfter(textOf(fieldsOf(input).command) ?? '', nameOf(recordAt(step[1]).cwd), before)(path);
    }
    const edits = trail.slice(start + 1).flatMap((later) => {
      const fields = fieldsOf(callOf(later).input);
      return 'edits' in fields ? listOf(fields.edits) : [fields];
    });
    return text && applyReplacements(plainText(text), replacementsOf(edits) ?? []);
  };
  const texts = new Map<string, string | null>();
  const written: WrittenText = (path) => entry(texts, path, () => textAfter(path, trails[keyOf(path)] ?? []));
  return written;
}

function isPartial(input: Fields): boolean {
  return Boolean(input.limit) || (numberOf(input.offset) ?? Number(textOf(input.offset))) > 1;
}

/** The text behind a Read's numbered lines; null when they are not the whole file. */
function shownText(shown: string, file: Fields): string | null {
  if (typeof file.content === 'string') return file.numLines === file.totalLines ? file.content : null;
  const rows = shown.split('\n');
  const lines: string[] = [];
  for (const row of rows) {
    const [prefix, number] = NUMBERED_LINE.exec(row) ?? [];
    if (prefix === undefined || Number(number) !== lines.length + 1) break;
    lines.push(row.slice(prefix.length));
  }
  const isCut = lines.length === DEFAULT_READ_LIMIT || /truncated|partial/i.test(rows.slice(lines.length).join());
  return lines.length === 0 || isCut ? null : lines.join('\n');
}

/** A snippet does not say what was removed. Adding its new lines is enough to keep them from passing as Claude's. */
function withSnippet(text: string, snippet: string): string {
  const lines = plainText(text).split('\n');
  const known = new Set(lines);
  for (const row of snippet.split('\n', DEFAULT_READ_LIMIT)) {
    const [prefix, number] = NUMBERED_LINE.exec(row) ?? [];
    const line = row.slice(prefix?.length);
    if (prefix !== undefined && !known.has(line)) lines.splice(Number(number) - 1, 0, line);
  }
  return lines.join('\n');
}

function keyOf(path: string): string {
  return hashOf(path).toString(36);
}
