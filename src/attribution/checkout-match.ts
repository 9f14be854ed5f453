// Whether the edits under some folder show that it was a checkout of this repository.

import type { Edit } from '../model/edit.ts';
import { baseName } from '../util/paths.ts';
import { linesFoundBy, linesLeftBy, shareFinder } from './similarity.ts';
import {
  CHECKOUT_SAMPLE,
  MIN_CHECKOUT_FILES,
  MIN_CHECKOUT_SHARE,
  MIN_COMMON_NAME_SHARE,
  MIN_MATCHING_FILE_SHARE,
} from './thresholds.ts';

/** Files that unrelated projects have word for word. */
const STOCK_FILE = /^(?:\.|licen[cs]e|copying|code_of_conduct|tsconfig|.*\.config\.\w+$)/i;
/** Checkouts inside checkouts, and the tools' own folders, say nothing about the one around them. */
const NESTED = /^\.[^/]*\/|(?:^|\/)(?:worktrees|node_modules)\//;

export interface NameSample {
  /** The files to compare. Empty when there are too few to show anything. */
  names: string[];
  /** Enough of the names edited there are the repository's too. */
  hasCommonNames: boolean;
}

export function sampleNames(edited: readonly string[], isInRepository: (name: string) => boolean): NameSample {
  const common = edited.filter(isInRepository);
  const others = edited.filter((name) => !NESTED.test(name) && !isInRepository(name));
  const hasCommonNames = common.length >= MIN_COMMON_NAME_SHARE * (common.length + others.length);
  const telling = common.filter((name) => !STOCK_FILE.test(baseName(name)));
  const names = telling.filter((_, index) => index % Math.ceil(telling.length / CHECKOUT_SAMPLE.files) === 0);
  return { names: hasCommonNames || names.length >= MIN_CHECKOUT_FILES.otherNames ? names : [], hasCommonNames };
}

/** Whether so many files still hold their edits that older versions, which could only add to them, need not be read. */
export function matchesAsItIs(editsByName: ReadonlyMap<string, Edit[]>, textOf: (name: string) => string): boolean {
  const { together } = MIN_CHECKOUT_SHARE;
  let wanted = Math.max(MIN_CHECKOUT_FILES.otherNames, editsByName.size * MIN_MATCHING_FILE_SHARE);
  let left = editsByName.size;
  for (const [name, edits] of editsByName) {
    if (wanted <= 0 || left-- < wanted) break;
    if ((shareIn([textOf(name)], name, edits, together) ?? 0) >= together) wanted--;
  }
  return wanted <= 0;
}

/** `versions` are texts that each file has had in the repository. */
export function matchesVersions(
  files: readonly { name: string; edits: Edit[]; versions: string[] }[],
  { hasCommonNames }: NameSample,
): boolean {
  const { alone, together } = MIN_CHECKOUT_SHARE;
  const shares = files.flatMap(({ name, edits, versions }) => shareIn(versions, name, edits, alone) ?? []);
  const matching = shares.filter((share) => share >= together).length;
  const isShownAlone = shares.length === 1 && shares.every((share) => share >= alone);
  const isShown = hasCommonNames
    ? matching >= MIN_CHECKOUT_FILES.commonNames || isShownAlone
    : matching >= MIN_CHECKOUT_FILES.otherNames;
  return isShown && matching >= MIN_MATCHING_FILE_SHARE * shares.length;
}

/** How much of one of the latest edits is in one of the versions, looking no further once that is `enough`. */
function shareIn(versions: string[], name: string, edits: Edit[], enough: number): number | null {
  const { alone, together } = MIN_CHECKOUT_SHARE;
  const contents = edits
    .slice(-CHECKOUT_SAMPLE.edits)
    .map((edit) => edit.content)
    .reverse();
  const shareOf = shareFinder(name, versions);
  const share = shareOf(contents.map(linesLeftBy), enough);
  if (share !== null && share >= together) return share;
  // The text that an edit started from counts for less: it may be all that a cut log line holds, or never have been merged.
  return (shareOf(contents.map(linesFoundBy), alone) ?? 0) >= alone ? together : share;
}
