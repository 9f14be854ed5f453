import type { ChangeVerdicts } from '../../attribution/change-verdicts.ts';
import { groupCopies, type WrittenLine } from '../../attribution/copies.ts';
import { changedLines } from '../../diff/changed-lines.ts';
import { sessionOf } from '../../model/session.ts';
import type { Verdict } from '../../model/verdict.ts';
import { readChangeTexts } from '../../snapshot/history/change-loader.ts';
import type { RepoSnapshot } from '../../snapshot/snapshot.ts';
import { sum } from '../../util/collections.ts';
import { splitLines } from '../../util/text.ts';
import { sessionFiles } from './files.ts';

/** What became of the lines that one session wrote in this repository. */
export interface SessionSurvival {
  /** In the working tree, and not committed yet. */
  uncommitted: number;
  /** Added by commits behind HEAD. Each is either `stillThere` or `replaced`. */
  committed: number;
  stillThere: number;
  replaced: number;
  /** Some of the lines counted are guesses. */
  guessed: boolean;
  /** The committed lines that it deleted or replaced, most first. `guessed` counts those of them that are guesses. */
  deleted: { path: string; lines: number; guessed: number; wholeFile: boolean }[];
}

/** `session` is the agent's own id, or the label of a session inferred from an audit log. */
export async function sessionSurvival(snapshot: RepoSnapshot, session: string): Promise<SessionSurvival> {
  const files = (await sessionFiles(snapshot, session)).files.filter(
    ({ changes }) => changes.length && changes[0]?.change.kind !== 'unversioned',
  );
  const textsOf = await readChangeTexts(
    snapshot.repository,
    files.flatMap(({ changes }) => changes.map(({ change }) => change)),
  );
  const isOwn = (verdict: Verdict): boolean => sessionOf(verdict) === session;
  const isGuess = ({ confidence }: Verdict): boolean => confidence === 'likely';
  const linesOf = (changes: ChangeVerdicts[], side: 'added' | 'removed'): Verdict[] => {
    const sides = changes.toReversed().map((verdicts) => {
      const { before, after } = textsOf(verdicts.change);
      const texts = splitLines(side === 'added' ? after : before);
      const lines = changedLines(before, after)[side].map(
        (index): WrittenLine => ({ text: texts[index] ?? '', verdict: verdicts[side](index) }),
      );
      return { identity: verdicts.change.identity, lines: lines.filter(({ verdict }) => isOwn(verdict)) };
    });
    return groupCopies(sides).map(([first]) => first.verdict);
  };

  const present = files.flatMap(({ lines }) => lines.flatMap((line) => line?.verdict ?? [])).filter(isOwn);
  const written = files.flatMap(({ changes }) =>
    linesOf(
      changes.filter(({ change }) => change.commit),
      'added',
    ),
  );
  const deleted = files.flatMap(({ target, changes }) => {
    const lines = linesOf(changes, 'removed');
    const wholeFile = !target.bytes && changes.some((one) => one.change.deletesFile && isOwn(one.last()));
    const guessed = lines.filter(isGuess).length;
    return lines.length || wholeFile ? { path: target.path, lines: lines.length, guessed, wholeFile } : [];
  });
  const stillThere = sum(present, (verdict) => (verdict.commit ? 1 : 0));
  const committed = Math.max(stillThere, written.length);
  return {
    uncommitted: present.length - stillThere,
    committed,
    stillThere,
    replaced: committed - stillThere,
    guessed: [...present, ...written].some(isGuess),
    deleted: deleted.sort((a, b) => b.lines - a.lines),
  };
}
