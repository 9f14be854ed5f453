import type { FilePatch, LeftOut, SessionPatch } from '../../engine/index.ts';
import { count, shortPath } from '../text.ts';

const REASONS: Record<LeftOut['reason'], string> = {
  guess: 'only a guess',
  altered: 'someone has changed it since',
  inexact: 'the text from before was not kept exactly',
  merge: 'part of a merge',
  binary: 'binary, or a link',
  outside: 'outside the repository',
};

/** The patch in git's format. Each character is a byte. */
export function patchText({ files }: SessionPatch): string {
  return files.map(fileText).join('');
}

/** One line for each file and reason. */
export function leftOutLines(screen: { home: string }, { leftOut }: SessionPatch): string[] {
  return leftOut.map(({ path, reason, staying, missing, isRename }) => {
    const parts = [
      isRename && 'its new name stays',
      staying.length > 0 && (staying.length === 1 ? `line ${staying} stays` : `lines ${spans(staying)} stay`),
      missing > 0 && `${count(missing, 'removed line')} ${missing === 1 ? 'does' : 'do'} not return`,
    ].filter(Boolean);
    return `${shortPath(screen, path)}: ${parts.join(', and ') || 'the whole file'} (${REASONS[reason]})`;
  });
}

function spans(numbers: number[]): string {
  const starts = numbers.filter((number, index) => numbers[index - 1] !== number - 1);
  const ends = numbers.filter((number, index) => numbers[index + 1] !== number + 1);
  return starts.map((start, index) => (start === ends[index] ? start : `${start}-${ends[index]}`)).join(', ');
}

function fileText({ oldPath, path, mode, before, after, hunks }: FilePatch): string {
  const [from, to] = [quote(`a/${oldPath ?? path}`), quote(`b/${path ?? oldPath}`)];
  // A tab ends a name that has spaces in it.
  const side = (name: string, isThere: unknown): string =>
    isThere ? name + (name.includes(' ') ? '\t' : '') : '/dev/null';
  const header = [
    `diff --git ${from} ${to}`,
    ...(oldPath === null ? [`new file mode ${mode}`] : []),
    ...(path === null ? [`deleted file mode ${mode}`] : []),
    ...(oldPath && path && oldPath !== path ? [`rename from ${quote(oldPath)}`, `rename to ${quote(path)}`] : []),
    ...(hunks.length ? [`--- ${side(from, oldPath)}`, `+++ ${side(to, path)}`] : []),
  ];
  const body = hunks.flatMap((hunk) => [
    `${hunkHeader(hunk)}\n`,
    ...hunk.rows.map(({ sign, index }) => {
      const bytes = (sign === '-' ? before : after)[index] ?? '';
      return sign + bytes + (bytes.endsWith('\n') ? '' : '\n\\ No newline at end of file\n');
    }),
  ]);
  return `${header.join('\n')}\n${body.join('')}`;
}

/** A side with no lines is numbered by the line before it. */
export function hunkHeader(hunk: { oldStart: number; newStart: number; rows: readonly { sign: string }[] }): string {
  const range = (start: number, other: string): string => {
    const { length } = hunk.rows.filter(({ sign }) => sign !== other);
    return `${length ? start + 1 : start},${length}`;
  };
  return `@@ -${range(hunk.oldStart, '+')} +${range(hunk.newStart, '-')} @@`;
}

/** As git quotes a name with anything but plain ASCII in it. */
function quote(name: string): string {
  const escaped = Buffer.from(name)
    .toString('latin1')
    .replace(
      /[^ -~]|["\\]/g,
      (byte) => `\\${'"\\'.includes(byte) ? byte : byte.charCodeAt(0).toString(8).padStart(3, '0')}`,
    );
  return escaped === name ? name : `"${escaped}"`;
}
