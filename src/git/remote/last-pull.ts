import fs from 'node:fs';
import type { Repository } from '../repository.ts';

/**
 * This file's modification time is the time of the last pull, because git keeps no time for a fetch that moved no ref.
 */
export const PULL_MARK = 'CC_BLAME_PULLED';
const markOf = ({ commonFolder }: Repository): string => `${commonFolder}/${PULL_MARK}`;
const timeOf = (file: string): number | null => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? null;

export function notePull(repository: Repository): void {
  fs.writeFileSync(markOf(repository), 'cc-blame last fetched shared evidence when this file was written.\n');
}

/** When teammates' evidence was last fetched into this clone. */
export function lastPull(repository: Repository): number | null {
  return timeOf(markOf(repository));
}

/** Whether git has fetched anything since the evidence was last fetched. */
export function hasFetchedSincePull(repository: Repository): boolean {
  return (timeOf(`${repository.gitFolder}/FETCH_HEAD`) ?? -1) >= (lastPull(repository) ?? 0);
}
