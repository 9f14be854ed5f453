import type { FileStatus } from '../../model/change-ref.ts';

/** One record of git's raw diff format. */
export interface FileDelta {
  status: FileStatus;
  path: string;
  /** The path before the change, which differs from `path` for a rename. */
  oldPath: string;
  /** Blob ids. Null where there is no file, for a submodule, and for text that is only in the working tree. */
  oldBlob: string | null;
  newBlob: string | null;
  changesMode: boolean;
  /** The file's blobs in a merge's other parents. `oldBlob` is the one in its first parent. */
  otherSides?: string[];
  isUnmerged: boolean;
}

const SUBMODULE = '160000';
const STATUSES: Record<string, FileStatus> = { A: 'added', C: 'added', D: 'deleted', R: 'renamed' };

/** Reads records from NUL-separated `fields`, beginning at `start`, until a field is not a record. */
export function readDeltas(fields: readonly string[], start: number): { deltas: FileDelta[]; next: number } {
  const deltas: FileDelta[] = [];
  // A merge's records come after an empty field.
  let next = fields[start] === '' && fields[start + 1]?.startsWith('::') ? start + 1 : start;
  for (;;) {
    const [, colons, record] = /^\n?(:+)(.*)/.exec(fields[next] ?? '') ?? [];
    if (!colons || !record) return { deltas, next };
    const words = record.split(' ');
    const sides = colons.length + 1;
    const letter = words.at(-1)?.[0] ?? '';
    const hasTwoPaths = sides === 2 && 'RC'.includes(letter);
    const blob = (side: number): string | null => {
      const id = words[sides + side] ?? '0';
      return words[side] === SUBMODULE || /^0+$/.test(id) ? null : id;
    };
    deltas.push({
      status: STATUSES[letter] ?? 'modified',
      oldPath: fields[next + 1] ?? '',
      path: fields[next + (hasTwoPaths ? 2 : 1)] ?? '',
      oldBlob: blob(0),
      newBlob: blob(sides - 1),
      changesMode: words[0] !== words[sides - 1],
      otherSides: sides > 2 ? Array.from({ length: sides - 2 }, (_, side) => blob(side + 1) ?? []).flat() : undefined,
      isUnmerged: letter === 'U',
    });
    next += hasTwoPaths ? 3 : 2;
  }
}
