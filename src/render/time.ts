import { UserError } from '../util/errors.ts';
import { count } from '../util/numbers.ts';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const twoDigits = (value: number): string => String(value).padStart(2, '0');

/** Formats the local date, as 2026-12-25. The time is in milliseconds, or as the JSON output has it. */
export function day(time: number | string): string {
  const date = new Date(time);
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
}

/** The local time of day, as 09:58:47. */
export function clock(time: number): string {
  const date = new Date(time);
  return [date.getHours(), date.getMinutes(), date.getSeconds()].map(twoDigits).join(':');
}

export function dayAndMinute(time: number): string {
  return `${day(time)} ${clock(time).slice(0, 5)}`;
}

export function ago(time: number): string {
  const age = Date.now() - time;
  if (age < -MINUTE) return day(time);
  if (age < MINUTE) return 'just now';
  if (age < HOUR) return `${Math.floor(age / MINUTE)} min ago`;
  if (age < DAY) return `${count(Math.floor(age / HOUR), 'hour')} ago`;
  if (age < 14 * DAY) return `${count(Math.floor(age / DAY), 'day')} ago`;
  if (age < 60 * DAY) return `${count(Math.floor(age / (7 * DAY)), 'week')} ago`;
  if (age < 730 * DAY) return `${count(Math.floor(age / (30.4 * DAY) + 0.1), 'month')} ago`;
  return `${count(Math.floor(age / (365 * DAY)), 'year')} ago`;
}

/** Refuses a period that ends before it starts. Either end may be open. */
export function checkPeriod(since?: number | null, until?: number | null): void {
  if (typeof since === 'number' && typeof until === 'number' && since > until)
    throw new UserError(`--since ${dayAndMinute(since)} is after --until ${dayAndMinute(until)}`, 'Swap the two.');
}
