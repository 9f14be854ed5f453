import type { BlamedFile } from '../../engine/index.ts';
import { verdictsOf } from '../../model/contributors.ts';
import { isGuess } from '../../model/tally.ts';
import { renderLines } from '../blame/lines.ts';
import { paint, type Screen } from '../terminal/screen.ts';
import { count, grouped, shortPath, shortSession } from '../text.ts';

/** The lines of one session, file by file. The files hold no others. */
export function renderSessionLines(
  screen: Screen,
  session: string,
  files: BlamedFile[],
  { withCode }: { withCode: boolean },
): string[] {
  const amount = (some: BlamedFile[]): string => {
    const verdicts = verdictsOf(some);
    const guessed = verdicts.filter(isGuess).length;
    return count(verdicts.length, 'line') + (guessed ? ` (${grouped(guessed)} guessed)` : '');
  };
  const holding = files.filter(({ lines }) => lines.length);
  if (holding.length === 0) return [`Session ${shortSession(session)} has no lines there.`];
  return [
    paint(screen, 'bold', `Session ${shortSession(session)} · ${amount(holding)} in ${count(holding.length, 'file')}`),
    ...holding.flatMap((file) => {
      const title = `${shortPath(screen, file.path)} · ${amount([file])}`;
      return withCode ? ['', paint(screen, 'bold', title), ...renderLines(screen, file)] : [title];
    }),
  ];
}
