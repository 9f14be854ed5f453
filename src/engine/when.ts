import { parseLeadingStamp } from '../sources/audit/times.ts';
import { UserError } from '../util/errors.ts';

const UNITS: [names: RegExp, seconds: number][] = [
  [/^s(?:ec(?:ond)?s?)?$/, 1],
  [/^m(?:in(?:ute)?s?)?$/, 60],
  [/^h(?:(?:ou)?rs?)?$/, 3600],
  [/^d(?:ays?)?$/, 86_400],
  [/^w(?:eeks?)?$/, 7 * 86_400],
  [/^mo(?:nths?)?$/, 30 * 86_400],
  [/^y(?:ears?)?$/, 365 * 86_400],
];

/** Parses a time that a person typed. A whole day stands for its first moment or, as an `end`, for its last. */
export function parseWhen(text: string, edge: 'start' | 'end', now = Date.now()): number {
  const spelled = text.trim().toLowerCase();
  const midnight = parseDay(spelled, new Date(now));
  if (midnight) return edge === 'start' ? midnight.getTime() : midnight.setDate(midnight.getDate() + 1) - 1;
  const time = spelled === 'now' ? now : (parseRelativeTime(spelled, now) ?? parseTimestamp(spelled, new Date(now)));
  if (time !== null) return time;
  throw new UserError(
    `'${text}' is not a time`,
    'Write it like 2026-03-04, "2026-03-04 10:30", 10:30, yesterday or "2 hours ago".',
  );
}

function parseDay(spelled: string, now: Date): Date | null {
  const back = ['today', 'yesterday'].indexOf(spelled);
  if (back !== -1) return new Date(now.getFullYear(), now.getMonth(), now.getDate() - back);
  const [year, month, day] = /^(\d{4})[-/](\d\d?)[-/](\d\d?)$/.exec(spelled)?.slice(1).map(Number) ?? [];
  if (year === undefined || month === undefined) return null;
  const date = new Date(year, month - 1, day);
  return date.getMonth() === month - 1 ? date : null;
}

/** Parses "2 hours ago", "an hour ago", "last week", "90m", and git's "2.days.ago". */
function parseRelativeTime(spelled: string, now: number): number | null {
  const [, amount = '', unit = ''] = /^(\d+(?:\.\d+)?|an? |last )[ .]*([a-z]+)(?:[ .]+ago)?$/.exec(spelled) ?? [];
  const seconds = UNITS.find(([names]) => names.test(unit))?.[1];
  return seconds === undefined ? null : now - 1000 * seconds * (/\d/.test(amount) ? Number(amount) : 1);
}

function parseTimestamp(spelled: string, now: Date): number | null {
  const full = /^\d\d?:\d\d/.test(spelled)
    ? `${now.getFullYear()}-${now.getMonth() + 1}-${now.getDate()} ${spelled}`
    : spelled;
  const stamp = parseLeadingStamp(full);
  return stamp?.length === full.length ? stamp.time : null;
}
