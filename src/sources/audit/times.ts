/** A stamp that was found in text. `time` is null when it has no date, or one that can be read in two ways. */
export interface Stamp {
  time: number | null;
  length: number;
}

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const MONTH = `(?<monthName>${MONTHS.join('|')})[a-z]*`;
const WEEKDAY = '(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?';
// macOS has no %N, so `date +%S.%3N` ends in a literal "3N" there.
const CLOCK = String.raw`(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:\.\d?N|[.,](?<fraction>\d{1,9}))?)?(?:\s?(?<half>[ap]m)\b)?`;
const OFFSET = String.raw`(?: ?(?<utc>Z|UTC|GMT)(?![a-z]))?(?: ?(?<offset>[+-]\d\d(?::?\d\d)?)(?!\d))?`;
// Names such as CST stand for several zones. The log was written on this machine, so its own zone is the best reading.
const ZONE_NAME = String.raw`(?: (?!edit\b)[a-z]{1,3}[sde]?t\b(?![:=/\\.]\S))?`;
const TIME = CLOCK + OFFSET + ZONE_NAME;

const SPELLINGS = [
  String.raw`(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)(?:T|_|,? +|\t)${TIME}`,
  String.raw`(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)[T_-](?<hour>\d\d)(?<minute>\d\d)(?<second>\d\d)${OFFSET}`,
  String.raw`${WEEKDAY}${MONTH} +(?<day>\d\d?) ${TIME} (?<year>\d{4})`,
  String.raw`${WEEKDAY}${MONTH} +(?<day>\d\d?),? (?<year>\d{4}),? ${TIME}`,
  String.raw`${WEEKDAY}(?<day>\d\d?)[ -]${MONTH}[ -](?<year>\d{4}),? ${TIME}`,
  String.raw`${WEEKDAY}(?<day>\d\d?) ${MONTH} ${TIME} (?<year>\d{4})`,
  String.raw`(?<day>\d\d?)\.(?<month>\d\d?)\.(?<year>\d{4}),? +${TIME}`,
  String.raw`${WEEKDAY}(?<either>\d\d?)[/-](?<other>\d\d?)[/-](?<year>\d{4}),? +${TIME}`,
  String.raw`\d{4}-\d\d-\d\d`,
  TIME,
].map((spelling) => new RegExp(`^${spelling}`, 'i'));

const EPOCH = /^(?<seconds>[12]\d{9})(?:\.?(?<fraction>\d{1,9})N?)?(?![\w])/;

/** Reads the stamp that `text` starts with. A stamp without a zone is in local time. */
export function parseLeadingStamp(text: string): Stamp | null {
  const epoch = EPOCH.exec(text);
  if (epoch) {
    const { seconds, fraction } = epoch.groups ?? {};
    return { time: Number(seconds) * 1000 + millisecondsOf(fraction), length: epoch[0].length };
  }
  for (const spelling of SPELLINGS) {
    const match = spelling.exec(text);
    if (match) return { time: toTime(match.groups ?? {}), length: match[0].length };
  }
  return null;
}

function toTime(parts: Record<string, string | undefined>): number | null {
  const [month, day] = monthAndDay(parts);
  const hour = parts.half ? (Number(parts.hour) % 12) + (/p/i.test(parts.half) ? 12 : 0) : Number(parts.hour);
  const [minute, second] = [Number(parts.minute), Number(parts.second ?? 0)];
  const year = Number(parts.year);
  if (!(isDay(year, month, day) && hour < 24 && minute < 60 && second <= 60)) return null;
  const fields = [year, month - 1, day, hour, minute, second, millisecondsOf(parts.fraction)] as const;
  if (!parts.utc && !parts.offset) return new Date(...fields).getTime();
  const digits = (parts.offset ?? '+00').replace(':', '');
  const minutesAhead = Number(digits.slice(1, 3)) * 60 + Number(digits.slice(3));
  return Date.UTC(...fields) - (digits.startsWith('-') ? -1 : 1) * minutesAhead * 60_000;
}

/** `Date` would take 30 February for a day in March, and the year 26 for 1926. */
function isDay(year: number, month: number, day: number): boolean {
  const date = new Date(Date.UTC(year, month - 1, day));
  return date.getUTCFullYear() === year && date.getUTCMonth() === month - 1;
}

function monthAndDay({ month, monthName, day, either, other }: Record<string, string | undefined>): [number, number] {
  if (monthName) return [MONTHS.indexOf(monthName.toLowerCase()) + 1, Number(day)];
  if (!either) return [Number(month), Number(day)];
  const [low, high] = [Math.min(Number(either), Number(other)), Math.max(Number(either), Number(other))];
  // 03/04/2026 is in March for some and in April for others.
  return high > 12 || low === high ? [low, high] : [Number.NaN, Number.NaN];
}

function millisecondsOf(fraction = ''): number {
  return Number(fraction.padEnd(3, '0').slice(0, 3));
}
