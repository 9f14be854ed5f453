import type { Explanation, Why, WhyResult } from '../../engine/index.ts';
import { groupBy, sum, unique } from '../../util/collections.ts';
import { count } from '../../util/numbers.ts';
import { fitWords } from '../fit-words.ts';
import { describeGrounds, describeVerdict } from '../sentences.ts';
import { oneLine } from '../text.ts';
import { day } from '../time.ts';
import { describeProblem, findLine, placeOf, sumUpFrames } from '../trace.ts';
import { who } from '../who.ts';
import { renderChange, renderExchange } from '../why.ts';
import { describeLineRanges, joinWithinLimit, nameUser, quoteRows, SCREEN } from './for-model.ts';

/** This limit is below that of the whole answer, to leave room for the notes around the rows. */
const MAX_CHARS = 7300;
/** The words of all groups together get this many rows of this width. */
const WORDS = { rows: 48, width: 100 };
const MAX_PURPOSES = 4;
const MAX_CODE_CHARS = 160;

export function renderWhyAnswer(result: WhyResult): string {
  return joinWithinLimit(result.frames ? renderFrames(result) : result.files.flatMap(renderFile));
}

/** The lines are grouped by session, or else by commit, and no text is quoted twice. */
function renderFile({ path, ranges, evidenceSince }: Why): string[] {
  const byWork = groupBy(ranges, ({ verdict }) => `${verdict.session ?? verdict.commit?.id} ${who(verdict)}`);
  const groups = [...byWork.values()];
  const said = new Set<string>();
  const isNew = (text: string): boolean => !said.has(text) && Boolean(said.add(text));
  const rows: string[] = [];
  for (const group of groups) {
    const lines = group.flatMap((range) => range.lines);
    const byPurpose = [...groupBy(group, ({ purpose }) => purpose).values()];
    const parts = byPurpose.sort((a, b) => countLines(b) - countLines(a)).slice(0, MAX_PURPOSES);
    const main = parts[0]?.[0] as Explanation;
    const { verdict } = main;
    const untold = { ...main, reasons: main.reasons.filter(({ text }) => isNew(text)) };
    if (untold.message && !isNew(untold.message)) untold.message = null;
    const words = groups.length > 1 ? fitWords(untold, Math.floor(WORDS.rows / groups.length), WORDS.width) : untold;
    const purposes = (byPurpose.length > 1 ? parts : []).flatMap((part) => {
      // The purposes of one session's edits often open with the same summary.
      const fresh = oneLine(part[0]?.purpose ?? '')
        .split(' · ')
        .filter((piece) => piece && isNew(`For ${piece}`));
      return fresh.length ? `For ${describeLineRanges(part.flatMap((one) => one.lines))}: ${fresh.join(' · ')}` : [];
    });
    const others = unique(group.flatMap((one) => one.verdict.commit?.id ?? [])).filter(
      (id) => id !== verdict.commit?.id,
    );
    const doubts = group.filter((one) => one.verdict.confidence !== 'certain');
    const own = [
      `${path}, ${describeLineRanges(lines)}, ${day(verdict.time)}: ${describeVerdict({ ...nameUser(main), lines })}`,
      ...(verdict.shared ? ['This comes from a teammate’s record. Its words are not your user’s.'] : []),
      ...quoteRows([
        ...purposes,
        ...renderExchange(SCREEN, purposes.length ? { ...words, purpose: null } : words),
        ...(others.length ? [`Also in   ${others.map((id) => id.slice(0, 7)).join(', ')}`] : []),
        ...(ranges.length === 1 ? renderChange(SCREEN, main) : []),
        ...unique(
          doubts.map((one) => `Evidence  ${describeGrounds(one, evidenceSince, { withAdvice: false })}`),
        ).filter(isNew),
      ]),
    ];
    if (rows.length && sum([...rows, ...own], (row) => row.length + 1) > MAX_CHARS)
      return [...rows, `Ask again from line ${lines[0]?.number} for the rest.`];
    rows.push(...own);
  }
  return rows;
}

/** Renders each frame, and then the words behind the frame whose line is the newest. */
function renderFrames(result: WhyResult): string[] {
  const frames = result.frames ?? [];
  const purposes = new Map<string, string>();
  const rows = frames.flatMap((frame) => {
    const found = findLine(result, frame);
    if (!found) return quoteRows([describeProblem(frame, '') ?? []].flat());
    const { verdict, purpose } = nameUser(found.range);
    const earlier = purpose && purposes.get(purpose);
    if (purpose && !earlier) purposes.set(purpose, placeOf(frame));
    const code = oneLine(found.line.text.slice(0, MAX_CODE_CHARS));
    return [
      `${placeOf(frame)}, ${day(verdict.time)}: ${who(verdict)}`,
      ...quoteRows([
        `Code      ${code}`,
        ...(purpose ? [`For       ${earlier ? `the same as ${earlier}` : oneLine(purpose)}`] : []),
      ]),
    ];
  });
  const newest = frames.find(({ isNewest }) => isNewest);
  const range = newest && findLine(result, newest)?.range;
  const story = range
    ? [
        `The words behind ${placeOf(newest)}:`,
        ...quoteRows(renderExchange(SCREEN, { ...fitWords(range, WORDS.rows / 2, WORDS.width), purpose: null })),
      ]
    : [];
  const own = frames.filter(({ status }) => status !== 'outside').length;
  return [`${count(own, 'frame')} in this repository. ${sumUpFrames(frames)}`.trim(), ...rows, ...story];
}

function countLines(ranges: Explanation[]): number {
  return sum(ranges, ({ lines }) => lines.length);
}
