import { findFormerName } from '../../attribution/similarity.ts';
import { type BlameOptions, blameLines, type OriginLine } from '../../git/blame/blame.ts';
import { readTexts } from '../../git/blobs.ts';
import { refOfOrigin } from '../../git/changes/change-refs.ts';
import type { Repository } from '../../git/repository.ts';
import { MissingObjects } from '../../git/run.ts';
import { listDeleted } from '../../git/working-tree/files.ts';
import type { ChangeRef } from '../../model/change-ref.ts';
import { uncommittedRef } from '../../model/change-ref.ts';
import { getOrInsert, groupBy } from '../../util/collections.ts';
import { UserError } from '../../util/errors.ts';
import { decodeText, isUtf16, splitLines } from '../../util/text.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import { isUnversioned, refOfTarget, type Target } from '../targets.ts';

/** A line, and the change that git says introduced it. */
export interface TracedLine {
  /** The line's index, from 0. */
  index: number;
  text: string;
  ref: ChangeRef;
  /** The line's index, from 0, in the file as that change left it. */
  originIndex: number;
}

export interface Trace {
  lines: TracedLine[];
  /** What the working tree has done to the file since HEAD, which may be nothing. Null for a file of a commit. */
  uncommitted: ChangeRef | null;
}

/** HEAD's text of each file that is gone from the working tree. */
export const deletedTexts = perSnapshot(async ({ repository }) => {
  const names = await listDeleted(repository);
  const texts = await readTexts(
    repository,
    names.map((name) => `${repository.head}:${name}`),
  );
  return new Map(names.map((name) => [name, texts.get(`${repository.head}:${name}`) ?? '']));
});

/** Asks git where lines of a file in a commit came from. In their texts, each character is a byte. */
export async function traceCommitted(
  repository: Repository,
  commit: string,
  path: string,
  options: BlameOptions,
): Promise<TracedLine[]> {
  return withRefs((await blameLines(repository, path, { commit }, options)) ?? [], refOfOrigin);
}

/** Asks git where each line of a file came from. Null when git has nothing to do with the file. */
export async function traceLines(snapshot: RepoSnapshot, target: Target, options: BlameOptions): Promise<Trace | null> {
  const { repository } = snapshot;
  const { path, commit, bytes } = target;
  let text = bytes && decodeText(bytes);
  if (!bytes || text === null) {
    if (!commit && bytes && (await isUnversioned(snapshot, target))) return null;
    return {
      lines: [],
      uncommitted: commit ? null : refOfTarget(target, repository.head && `${repository.head}:${path}`),
    };
  }
  const blameWith = async (name: string, source: Parameters<typeof blameLines>[2]): Promise<OriginLine[] | null> => {
    if (commit) return blameLines(repository, name, source, options);
    // Attribution needs the whole text as git sees it, after line endings are converted.
    const whole = await blameLines(repository, name, source, { ...options, ranges: [] });
    if (whole && !isUtf16(bytes))
      text = decodeText(Buffer.from(whole.map((line) => `${line.bytes}\n`).join(''), 'latin1')) ?? '';
    return whole && options.ranges.length ? blameLines(repository, name, source, options) : whole;
  };

  let oldPath: string | undefined = path;
  const source = commit ? { commit } : target.isUnsaved ? { contents: bytes } : null;
  let blamed = repository.head || commit ? await blameWith(path, source) : null;
  if (!blamed && (await isUnversioned(snapshot, target))) return null;
  if (!blamed || (!commit && blamed.length > 0 && blamed.every(({ origin }) => !origin.commit && !origin.previous))) {
    // Git does not see a rename until both names are staged.
    oldPath = findFormerName(text, await deletedTexts(snapshot));
    if (oldPath) {
      blamed = await blameWith(oldPath, { contents: bytes }).catch((error: unknown) => {
        if (error instanceof MissingObjects) throw error;
        return blamed;
      });
    }
  } else {
    oldPath = blamed.find(({ origin }) => !origin.commit)?.origin.previous?.path ?? path;
  }

  const before = repository.head && oldPath ? `${repository.head}:${oldPath}` : null;
  const uncommitted = {
    ...uncommittedRef(path, before, { kind: target.isStaged ? 'index' : 'worktree', text, modified: target.modified }),
    oldPath: oldPath ?? path,
  };
  const texts = splitLines(text);
  // In UTF-16, git takes the last byte of the final newline for one more line.
  const whole = blamed?.filter(({ index }) => index < texts.length);
  const lines = whole
    ? withRefs(whole, (origin) => (origin.commit ? refOfOrigin(origin) : uncommitted), texts)
    : pickLines(uncommitted, options.ranges);
  return { lines, uncommitted: commit ? null : uncommitted };
}

/** Gives each line the ref of its change. Lines of one origin share a ref, whose `added` lists them. */
export function withRefs<Origin>(
  blamed: (Omit<OriginLine, 'origin'> & { origin: Origin })[],
  makeRef: (origin: Origin) => ChangeRef,
  texts?: string[],
): TracedLine[] {
  const refs = new Map<Origin, ChangeRef>();
  const lines = blamed.map(({ index, bytes, origin, originIndex }) => {
    return { index, text: texts?.[index] ?? bytes, ref: getOrInsert(refs, origin, () => makeRef(origin)), originIndex };
  });
  for (const [ref, group] of groupBy(lines, (line) => line.ref)) ref.added = group.map((line) => line.originIndex);
  return lines;
}

/** Returns the lines that `-L` picks in a file that git cannot blame, all of which come from its one change. */
export function pickLines(ref: ChangeRef, ranges: readonly string[]): TracedLine[] {
  const texts = splitLines(ref.uncommitted?.text ?? '');
  const spans = ranges.map((range) => {
    const [, first, sign, last] = /^(\d*)(?:,([+-]?)(\d*))?$/.exec(range) ?? [];
    const start = Number(first || 1);
    if (first === undefined || start < 1) {
      throw new UserError(
        `-L ${range}: not a range of line numbers`,
        'For a file that is not in git, give -L a range such as 10,20 or 10,+5.',
      );
    }
    if (start > texts.length)
      throw new UserError(`-L ${range}: the file has only ${texts.length} lines`, 'Give a range inside the file.');
    const other = last
      ? ({ '+': start + Number(last) - 1, '-': start - Number(last) + 1 }[sign ?? ''] ?? Number(last))
      : texts.length;
    return { from: Math.min(start, other), to: Math.max(start, other) };
  });
  const lines = texts.map((text, index) => ({ index, text, ref, originIndex: index }));
  return lines.filter(
    ({ index }) => spans.length === 0 || spans.some(({ from, to }) => from <= index + 1 && index < to),
  );
}
