import { InvalidArgumentError } from 'commander';
import { parseWhen } from '../engine/when.ts';

export const parseSince = (text: string): number => parseWhen(text, 'start');
export const parseUntil = (text: string): number => parseWhen(text, 'end');

export function parseLimit(text: string): number {
  if (text === 'all') return Number.POSITIVE_INFINITY;
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number, or "all".');
}
