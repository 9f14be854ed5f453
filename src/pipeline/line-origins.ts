import { findFormerName } from '../attribution/similarity.ts';
import { type BlameOptions, blameLines, type OriginLine } from '../git/blame/blame.ts';
import { readTexts } from '../git/blobs.ts';
import { refOfOrigin } from '../git/changes/change-refs.ts';
import { MissingObjects } from '../git/run.ts';
import { listDeleted } from '../git/working-tree/files.ts';
import type { ChangeRef } from '../model/change-ref.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot/snapshot.ts';
import { isUnversioned, type Target } from '../snapshot/targets.ts';
import { entry, groupBy } from '../util/collections.ts';
import { UserError } from '../util/errors.ts';
import { decodeText, isUtf16, splitLines } from '../util/text.ts';

/** A line, and the change that git says introduced it. */
export interface TracedLine {
  /** From 0. */
  index: number;
  text: string;
  ref: ChangeRef;
  /** From 0, in the file as that change left it. */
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

/**
 * Asks git where each line of a text file came from. Null when git has nothing to do with the file.
 * `staged` stands in for the file on disk.
 */
export async function traceLines(
  snapshot: RepoSnapshot,
  target: Target,
  bytes: Buffer,
  options: BlameOptions,
  staged: { contents: Buffer } | null = target.isUnsaved ? { contents: bytes } : null,
): Promise<Trace | null> {
  const { repository } = snapshot;
  const { path, commit } = target;
  let text = decodeText(bytes) ?? '';
  const blameWith = async (name: string, source: Parameters<typeof blameLines>[2]): Promise<OriginLine[] | null> => {
    if (commit) return blameLines(repository, name, source, options);
    // Attribution needs the whole text as git sees it, after line endings are converted.
    const whole = await blameLines(repository, name, source, { ...options, ranges: [] });
    if (whole && !isUtf16(bytes))
      text = decodeText(Buffer.from(whole.map((line) => `${line.bytes}\n`).join(''), 'latin1')) ?? '';
    return whole && options.ranges.length ? blameLines(repository, name, source, options) : whole;
  };

  let oldPath: string | undefined = path;
  let blamed = repository.head || commit ? await blameWith(path, commit ? { commit } : staged) : null;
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
  const uncommitted: ChangeRef = {
    commit: null,
    path,
    oldPath: oldPath ?? path,
    before,
    after: null,
    uncommitted: { kind: 'worktree', text, modified: target.modified },
  };
  const texts = splitLines(text);
  const refs = new Map<OriginLine['origin'], ChangeRef>();
  const lines = blamed
    ? blamed
        // In UTF-16, git takes the last byte of the final newline for one more line.
        .filter(({ index }) => index < texts.length)
        .map(({ index, origin, originIndex }) => {
          const ref = origin.commit ? entry(refs, origin, () => refOfOrigin(origin)) : uncommitted;
          return { index, text: texts[index] ?? '', ref, originIndex };
        })
    : pickLines(texts, options.ranges).map((index) => ({
        index,
        text: texts[index] ?? '',
        ref: uncommitted,
        originIndex: index,
      }));
  for (const [ref, group] of groupBy(lines, (line) => line.ref)) ref.added = group.map((line) => line.originIndex);
  return { lines, uncommitted: commit ? null : uncommitted };
}

/** The indexes that `-L` picks in a file that git cannot blame. */
export function pickLines(texts: readonly string[], ranges: readonly string[]): number[] {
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
  return [...texts.keys()].filter(
    (index) => spans.length === 0 || spans.some(({ from, to }) => from <= index + 1 && index < to),
  );
}
