// These functions decide whether the edits under a folder show that the folder was a checkout of this repository.

import { hashOfLine, LineTable } from '../diff/line-table.ts';
import type { Edit, EditContent } from '../model/edit.ts';
import { baseName } from '../util/paths.ts';
import { weightOf } from './distinctiveness.ts';
import { linesFoundBy, linesLeftBy, makeShareTest, type Version } from './similarity.ts';
import {
  CHECKOUT_SAMPLE,
  MIN_CHECKOUT_FILES,
  MIN_CHECKOUT_SHARE,
  MIN_COMMON_NAME_SHARE,
  MIN_MATCHING_FILE_SHARE,
} from './thresholds.ts';

/** Files that unrelated projects have word for word. */
const STOCK_FILE = /^(?:\.|licen[cs]e|copying|code_of_conduct|tsconfig|.*\.config\.\w+$)/i;
/** Nested checkouts and the folders of tools say nothing about the checkout around them. */
const NESTED = /^\.[^/]*\/|(?:^|\/)(?:worktrees|node_modules)\//;

/** The edits to one file, and texts that the file has had in the repository, the one on disk last. */
export interface SampledFile {
  name: string;
  readonly edits: Edit[];
  readonly versions: Version[];
}

export interface NameSample {
  /** The files to compare. Empty when there are too few to show anything. */
  names: string[];
  /** Enough of the files edited in the folder have names that the repository has too. */
  hasCommonNames: boolean;
}

export function sampleNames(edited: readonly string[], isInRepository: (name: string) => boolean): NameSample {
  const common = edited.filter(isInRepository);
  const others = edited.filter((name) => !NESTED.test(name) && !isInRepository(name));
  const hasCommonNames = common.length >= MIN_COMMON_NAME_SHARE * (common.length + others.length);
  const names = pickSample(common);
  return { names: hasCommonNames || names.length >= MIN_CHECKOUT_FILES.otherNames ? names : [], hasCommonNames };
}

/**
 * Whether enough files hold their edits as the files are now. If so, their older versions need not be read, since those
 * could only add matches.
 */
export function matchesAsItIs(files: readonly SampledFile[]): boolean {
  let wanted = Math.max(MIN_CHECKOUT_FILES.otherNames, files.length * MIN_MATCHING_FILE_SHARE);
  let left = files.length;
  for (const file of files) {
    if (wanted <= 0 || left-- < wanted) break;
    if (fileMatches(file)) wanted--;
  }
  return wanted <= 0;
}

export function matchesVersions(files: readonly SampledFile[], { hasCommonNames }: NameSample): boolean {
  const telling = files.map((file) => ({ file, matches: fileMatches(file) })).filter(({ matches }) => matches !== null);
  const matching = telling.filter(({ matches }) => matches).length;
  const isWhole = ({ name, edits, versions }: SampledFile): boolean | null =>
    makeShareTest(name, versions)(latestContents(edits).map(linesLeftBy), MIN_CHECKOUT_SHARE.alone);
  const isShownAlone = telling.length === 1 && telling.every(({ file, matches }) => matches && isWhole(file));
  const isShown = hasCommonNames
    ? matching >= MIN_CHECKOUT_FILES.commonNames || isShownAlone
    : matching >= MIN_CHECKOUT_FILES.otherNames;
  return isShown && matching >= MIN_MATCHING_FILE_SHARE * telling.length;
}

/**
 * Whether one session belongs to this repository, in a folder that as a whole does not. If the session edited only one
 * file, its edit must have started from the repository's text, since a new file may just have been copied over.
 */
export function sessionMatches(files: readonly SampledFile[], sample: NameSample): boolean {
  const startedFromOurs = ({ name, edits, versions }: SampledFile): boolean => {
    const found = edits.map(({ content }) => linesFoundBy(content));
    return makeShareTest(name, versions)(found, MIN_CHECKOUT_SHARE.together) === true;
  };
  return matchesVersions(files, sample) && (files.length > 1 || files.every(startedFromOurs));
}

/**
 * Makes a function that picks the files by which to check a session, in a checkout that may have held other projects
 * too. The function takes the file that was asked about, and returns no files if the session needs no check. A stock
 * file would match in any project, so asking about one always checks the session's other files.
 */
export function filesToCompare(
  edited: readonly string[],
  isInRepository: (name: string) => boolean,
): (asked: string) => string[] {
  const own = edited.filter((name) => !isStock(name));
  const isMostlyHere = hasHalfHere(own, isInRepository);
  return (asked) => {
    if (isMostlyHere && !isStock(asked)) return [];
    const names = own.filter((name) => !NESTED.test(name) || isInRepository(name));
    const common = names.filter(isInRepository);
    return [...new Set([...common.filter((name) => name === asked), ...pickSample(common), ...pickSample(names)])];
  };
}

/** Whether at least half of the names are the repository's. It stops looking as soon as that is certain. */
function hasHalfHere(names: readonly string[], isInRepository: (name: string) => boolean): boolean {
  let [common, mayBeMissing] = [0, names.length];
  for (const name of names) {
    if (common >= mayBeMissing) break;
    const isHere = isInRepository(name);
    if (isHere) common++;
    if (isHere || NESTED.test(name)) mayBeMissing--;
  }
  return common >= mayBeMissing;
}

/**
 * Whether some of a session's edits are missing from the repository's versions of their files, and none is found there.
 */
export function sessionDiffers(files: readonly SampledFile[]): boolean {
  let differs = false;
  for (const file of files) {
    const matches = fileMatches(file);
    if (matches) return false;
    differs ||= matches === false;
  }
  return differs;
}

/**
 * Returns the hashes of the lines that edits to one file show and that are not `present`. The file cannot come to match
 * the edits without gaining one of these lines. Returns null when that does not hold, because the file matches already
 * or an edit holds only parts of lines.
 */
export function findMissingLines(samples: readonly SampledFile[], present: ReadonlySet<number>): number[] | null {
  const missing = new Set<number>();
  for (const { name, edits, versions } of samples) {
    if (fileMatches({ name, edits, versions: versions.slice(-1) })) return null;
    const table = new LineTable(name);
    for (const content of latestContents(edits)) {
      const lines = [...linesLeftBy(content), ...linesFoundBy(content)].map((text) => table.line(text));
      if (lines.length && content.form !== 'write' && content.form !== 'patch') return null;
      for (const line of lines) if (weightOf(line) && !present.has(hashOfLine(line))) missing.add(hashOfLine(line));
    }
  }
  return [...missing];
}

function isStock(name: string): boolean {
  return STOCK_FILE.test(baseName(name));
}

/** Picks a few evenly spaced names, leaving out stock files. */
export function pickSample(names: readonly string[]): string[] {
  const own = names.filter((name) => !isStock(name));
  return own.filter((_, index) => index % Math.ceil(own.length / CHECKOUT_SAMPLE.files) === 0);
}

/**
 * Whether one of a file's latest edits is in one of its versions. Returns null when the edits have too little text to
 * tell.
 */
function fileMatches({ name, edits, versions }: SampledFile): boolean | null {
  const { alone, together } = MIN_CHECKOUT_SHARE;
  const hasShare = makeShareTest(name, versions);
  const contents = latestContents(edits);
  const isLeft = hasShare(contents.map(linesLeftBy), together);
  // The text that an edit started from is tried too, because a truncated log line may hold nothing else, and the edit
  // may never have been merged. That text is weaker evidence, so it needs a higher share.
  return isLeft || hasShare(contents.map(linesFoundBy), alone) || isLeft;
}

/** Returns the contents of the last few edits, newest first. */
function latestContents(edits: readonly Edit[]): EditContent[] {
  return edits
    .slice(-CHECKOUT_SAMPLE.edits)
    .map((edit) => edit.content)
    .reverse();
}
