import type { BlamedFile } from '../../engine/index.ts';
import { count } from '../../util/numbers.ts';
import { renderLines } from '../blame/lines.ts';
import { describeAmount } from '../shares.ts';
import { paint, type Screen } from '../terminal/screen.ts';
import { shortPath, shortSession } from '../text.ts';
import { tallyFiles } from '../totals.ts';

/** Renders the lines of one session, file by file. `files` must hold only that session's lines. */
export function renderSessionLines(
  screen: Screen,
  session: string,
  files: BlamedFile[],
  { withCode }: { withCode: boolean },
): string[] {
  const amount = (some: BlamedFile[]): string => describeAmount(tallyFiles(some));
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
