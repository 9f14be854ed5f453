import type { BlamedFile } from '../../engine/index.ts';
import type { Verdict } from '../../model/verdict.ts';
import { maxBy, unique } from '../../util/collections.ts';
import { paint, type Screen } from '../terminal/screen.ts';
import { widthOf } from '../terminal/width.ts';
import { pad, truncate } from '../text.ts';
import { day } from '../time.ts';
import { ACTOR_COLOURS, briefNames, who } from '../who.ts';
import { codeText } from './blame.ts';

interface Layout {
  hasCommit: boolean;
  hasDay: boolean;
  nameOf(verdict: Verdict): string;
}

const MAX_NAME_COLUMNS = 24;
const MIN_CODE_COLUMNS = 20;
/** The part of a terminal that code gets, if it needs it, before the gutter gets any more than a name. */
const CODE_SHARE = 2 / 3;
const TAB = '    ';

/** Every line, with who made it. The commit and the day are there in a pipe, and where a terminal has room. */
export function renderLines(screen: Screen, { lines }: BlamedFile): string[] {
  const verdicts = unique(lines.map((line) => line.verdict));
  const texts = lines.map(({ text }) => (screen.terminal ? codeText(text).replaceAll('\t', TAB) : codeText(text)));
  const numberWidth = String(lines.at(-1)?.number ?? 0).length;
  const briefName = briefNames(verdicts);
  const fullName = (verdict: Verdict): string =>
    widthOf(who(verdict)) > MAX_NAME_COLUMNS ? briefName(verdict, MAX_NAME_COLUMNS) : who(verdict);
  const narrowest: Layout = { hasCommit: false, hasDay: false, nameOf: briefName };
  const layouts: Layout[] = [
    { hasCommit: true, hasDay: true, nameOf: fullName },
    { hasCommit: false, hasDay: true, nameOf: fullName },
    { hasCommit: false, hasDay: true, nameOf: briefName },
  ];

  const roomIn = (layout: Layout): number => {
    const [sample = ''] = guttersOf({ ...screen, colour: false }, verdicts, layout).values();
    return screen.width - widthOf(sample) - numberWidth - 2;
  };
  const needed = Math.min(CODE_SHARE * screen.width, screen.terminal ? widthOf(maxBy(texts, widthOf) ?? '') : 0);
  const layout = layouts.find((one) => !screen.terminal || roomIn(one) >= needed) ?? narrowest;
  const gutters = guttersOf(screen, verdicts, layout);
  const room = Math.max(MIN_CODE_COLUMNS, roomIn(layout));
  const rendered = lines.map(({ number, verdict }, index) => {
    const code = screen.terminal ? truncate(texts[index] ?? '', room) : texts[index];
    return `${gutters.get(verdict)}${String(number).padStart(numberWidth)}  ${code}`.trimEnd();
  });
  const legend = '~ marks a line that was only reformatted; -w shows who wrote it.';
  return verdicts.some((verdict) => verdict.reformatted) ? [...rendered, paint(screen, 'dim', legend)] : rendered;
}

function guttersOf(screen: Screen, verdicts: Verdict[], { hasCommit, hasDay, nameOf }: Layout): Map<Verdict, string> {
  const names = verdicts.map((verdict) => nameOf(verdict));
  const nameWidth = widthOf(maxBy(names, widthOf) ?? '');
  return new Map(
    verdicts.map((verdict, index) => {
      const parts = [
        hasCommit && paint(screen, 'dim', verdict.commit?.id.slice(0, 7) ?? '-------'),
        paint(screen, ACTOR_COLOURS[verdict.actor], pad(names[index] ?? '', nameWidth)),
        hasDay && paint(screen, 'dim', day(verdict.time)),
      ];
      return [verdict, parts.filter(Boolean).join(' ') + (verdict.reformatted ? '~' : ' ')];
    }),
  );
}
