import { InvalidArgumentError } from 'commander';
import { openScope, type Scope } from '../queries/activity/scope.ts';
import { parseWhen } from '../queries/activity/when.ts';
import { currentFolder, type EvidenceOptions, openContext } from './context.ts';

/** The options that log, sessions, compare and surprises share. */
export interface ActivityOptions extends EvidenceOptions {
  json?: boolean;
  all?: boolean;
}

export async function openActivity(options: ActivityOptions): Promise<Scope> {
  return openScope(await openContext(options), currentFolder(), options);
}

export const parseSince = (text: string): number => parseWhen(text, 'start');
export const parseUntil = (text: string): number => parseWhen(text, 'end');

export function parseLimit(text: string): number {
  if (text === 'all') return Number.POSITIVE_INFINITY;
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number, or "all".');
}
