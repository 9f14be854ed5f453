import { attempt } from './errors.ts';

/** Returns null for text that is not strict JSON. */
export function parseJson(text: string): unknown {
  return attempt(() => JSON.parse(text));
}

/** Formats a time in UTC to the second, as the JSON output has it. */
export function isoTime(time: number): string {
  return new Date(time).toISOString().replace(/\.\d+Z$/, 'Z');
}
