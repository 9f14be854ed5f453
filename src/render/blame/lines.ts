import type { BlamedFile } from '../../engine/index.ts';
import type { Verdict } from '../../model/verdict.ts';
import { unique } from '../../util/collections.ts';
import { type Colour, paint, plainScreen, renderParagraphs, type Screen } from '../terminal/screen.ts';
import { measureWidest, widthOf } from '../terminal/width.ts';
import { pad, truncate } from '../text.ts';
import { day } from '../time.ts';
import { createBriefNamer, who } from '../who.ts';
import { printableCode } from './blame.ts';
import { colourSessions } from './colours.ts';

interface Layout {
  hasCommit: boolean;
  hasDay: boolean;
  nameOf: (verdict: Verdict) => string;
}

const MAX_NAME_COLUMNS = 24;
const MIN_CODE_COLUMNS = 20;
/** Code gets up to this share of the terminal's width before the gutter shows more than a name. */
const CODE_SHARE = 2 / 3;
const UNCOMMITTED = 'uncommitted';
const TAB = '    ';

/**
 * Renders every line with who wrote it. The commit and the day are shown in a pipe, and on a terminal that has room.
 */
export function renderLines(screen: Screen, { lines }: BlamedFile): string[] {
  const verdicts = unique(lines.map((line) => line.verdict));
  const texts = lines.map(({ text }) =>
    screen.terminal ? printableCode(text).replaceAll('\t', TAB) : printableCode(text),
  );
  const numberWidth = String(lines.at(-1)?.number ?? 0).length;
  const briefName = createBriefNamer(verdicts);
  const fullName = (verdict: Verdict): string => {
    const name = who(verdict);
    return widthOf(name) > MAX_NAME_COLUMNS ? briefName(verdict, MAX_NAME_COLUMNS) : name;
  };
  const narrowest: Layout = { hasCommit: false, hasDay: false, nameOf: briefName };
  const layouts: Layout[] = [
    { hasCommit: true, hasDay: true, nameOf: fullName },
    { hasCommit: false, hasDay: true, nameOf: fullName },
    { hasCommit: false, hasDay: true, nameOf: briefName },
  ];

  const roomIn = (layout: Layout): number => {
    const [sample = ''] = renderGutters(plainScreen(0), verdicts, layout, () => null).values();
    return screen.width - widthOf(sample) - numberWidth - 2;
  };
  const needed = Math.min(CODE_SHARE * screen.width, screen.terminal ? measureWidest(texts) : 0);
  const layout = layouts.find((one) => !screen.terminal || roomIn(one) >= needed) ?? narrowest;
  const gutters = renderGutters(screen, verdicts, layout, colourSessions(screen, lines));
  const room = screen.terminal ? Math.max(MIN_CODE_COLUMNS, roomIn(layout)) : Infinity;
  const rendered = lines.map(({ number, verdict }, index) => {
    const code = screen.terminal ? truncate(texts[index] ?? '', room) : texts[index];
    return `${gutters.get(verdict)}${String(number).padStart(numberWidth)}  ${code}`.trimEnd();
  });
  const legend = '~ marks a line that was only reformatted; -w shows who wrote it.';
  return [...rendered, ...renderParagraphs(screen, 'dim', [verdicts.some(({ reformatted }) => reformatted) && legend])];
}

function renderGutters(
  screen: Screen,
  verdicts: Verdict[],
  { hasCommit, hasDay, nameOf }: Layout,
  colourOf: (verdict: Verdict) => Colour | null,
): Map<Verdict, string> {
  const commitWidth = verdicts.every(({ commit }) => commit) ? 0 : UNCOMMITTED.length;
  const names = verdicts.map((verdict) => nameOf(verdict));
  const nameWidth = measureWidest(names);
  return new Map(
    verdicts.map((verdict, index) => {
      const parts = [
        hasCommit && paint(screen, 'dim', pad(verdict.commit?.id.slice(0, 7) ?? UNCOMMITTED, commitWidth)),
        paint(screen, colourOf(verdict), pad(names[index] ?? '', nameWidth)),
        hasDay && paint(screen, 'dim', day(verdict.time)),
      ];
      return [verdict, parts.filter(Boolean).join(' ') + (verdict.reformatted ? '~' : ' ')];
    }),
  );
}
