import fs from 'node:fs';
import { textOrNull } from '../util/small-files.ts';
import type { Repository } from './repository.ts';
import { askGit } from './run.ts';

/** False only when certainly no ref starts with one of these. It runs no git process, because every answer asks. */
export function mayHaveRefs({ commonFolder }: Repository, starts: readonly string[]): boolean {
  if ([...starts, 'reftable'].some((name) => fs.existsSync(`${commonFolder}/${name}`))) return true;
  const file = `${commonFolder}/packed-refs`;
  const packed = fs.existsSync(file) ? fs.readFileSync(file) : '';
  return starts.some((start) => packed.includes(` ${start}`));
}

/** The commits that the local branches are at, one to a line. */
export function listBranchTips({ root }: Repository): Promise<string | null> {
  return askGit(root, ['rev-parse', '--branches']);
}

/** The commits at which a shallow clone's history is cut off. */
export function readBoundary({ shallow, commonFolder }: Repository): string[] {
  return shallow ? (textOrNull(`${commonFolder}/shallow`)?.match(/^[0-9a-f]+$/gm) ?? []) : [];
}
