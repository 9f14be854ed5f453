import { formatPatch } from 'diff';
import type { Conflict, FilePatch, SessionPatch } from '../../engine/index.ts';
import { sessionOf } from '../../model/session.ts';
import type { Verdict } from '../../model/verdict.ts';
import { groupBy, unique } from '../../util/collections.ts';
import { shortPath } from '../text.ts';
import { whom } from '../who.ts';

const REASONS: Record<Conflict['reason'], string> = {
  'built-on': 'changed since',
  guess: "it is only a guess that this is the session's work",
  inexact: 'the text from before was not kept exactly',
  merge: 'written in a merge',
  binary: 'binary, a link or behind a filter',
  sparse: 'outside the sparse checkout',
  'only-copy': 'it may hold the only copy of text that the session moved or copied',
};

const NOTES: Record<SessionPatch['notes'][number]['kind'], string> = {
  generated: 'generated, so you may have to generate it again',
  'generated-left': 'generated, and left as it is; generate it again',
  outside: 'outside the repository, and left as it is',
};

/** Formats the patch as git does. Each character of the result stands for one byte. */
export function formatSessionPatch({ files }: SessionPatch): string {
  return files.map(formatFile).join('');
}

/** Renders one line for each file and cause of a conflict. */
export function renderConflicts(screen: { home: string }, { conflicts }: SessionPatch, session: string): string[] {
  const name = (verdict: Verdict): string =>
    sessionOf(verdict) === session && verdict.actor !== 'mixed' ? 'another turn' : describeLaterAuthor(verdict);
  const cause = ({ reason, by }: Conflict): string =>
    by.length ? `built on by ${unique(by.map(name)).join(', ')}` : REASONS[reason];
  return [...groupBy(conflicts, ({ path }) => path)].flatMap(([path, own]) =>
    [...groupBy(own, cause)].map(
      ([why, same]) => `${shortPath(screen, path)}: ${same.map(describePlace).join(', ')}: ${why}`,
    ),
  );
}

export function renderNotes(screen: { home: string }, { notes }: SessionPatch): string[] {
  return notes.map(({ path, kind }) => `${shortPath(screen, path)}: ${NOTES[kind]}`);
}

function describeLaterAuthor(verdict: Verdict): string {
  // A mixed line is the session's, altered by the author of its commit.
  const name = whom(verdict.actor === 'mixed' ? { ...verdict, actor: 'human' } : verdict);
  return verdict.commit ? `${name} in ${verdict.commit.id.slice(0, 8)}` : name;
}

function describePlace({ place }: Conflict): string {
  if (typeof place === 'string') return place === 'file' ? 'the whole file' : 'its new name';
  const { start, end } = place;
  if (start === end) return start ? `after line ${start}` : 'at the top';
  return end === start + 1 ? `line ${end}` : `lines ${start + 1}-${end}`;
}

function formatFile({ oldPath, path, mode, before, after, hunks }: FilePatch): string {
  return formatPatch({
    isGit: true,
    isCreate: oldPath === null,
    isDelete: path === null,
    isRename: oldPath !== null && path !== null && oldPath !== path,
    oldFileName: oldPath === null ? '/dev/null' : `a/${oldPath}`,
    newFileName: path === null ? '/dev/null' : `b/${path}`,
    oldHeader: undefined,
    newHeader: undefined,
    ...(oldPath === null ? { newMode: mode } : path === null ? { oldMode: mode } : {}),
    hunks: hunks.map(({ oldStart, newStart, rows }) => ({
      oldStart: oldStart + 1,
      newStart: newStart + 1,
      oldLines: rows.filter(({ sign }) => sign !== '+').length,
      newLines: rows.filter(({ sign }) => sign !== '-').length,
      lines: rows.flatMap(({ sign, index }) => {
        const bytes = (sign === '-' ? before : after)[index] ?? '';
        return bytes.endsWith('\n') ? sign + bytes.slice(0, -1) : [sign + bytes, '\\ No newline at end of file'];
      }),
    })),
  });
}
