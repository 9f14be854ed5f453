import type { PeriodGroup, PeriodResult, Survival } from '../../engine/index.ts';
import { agentById } from '../../model/agent.ts';
import type { Tally } from '../../model/tally.ts';
import { maxBy, sum } from '../../util/collections.ts';
import { capital } from '../blame/blame.ts';
import { footer } from '../coverage.ts';
import { SCHEMA } from '../json.ts';
import { percent } from '../percent.ts';
import { paint, type Screen } from '../terminal/screen.ts';
import { type Cell, type Column, table } from '../terminal/table.ts';
import { widthOf } from '../terminal/width.ts';
import { count, grouped, oneLine, shortSession, truncate, wrap } from '../text.ts';
import { day, isoTime } from '../time.ts';
import { shares, withoutAgents } from '../totals.ts';
import { code, row } from './markdown.ts';

const BAR_COLUMNS = { fewest: 7, modest: 12, most: 24 };
const MAX_NAME_COLUMNS = 28;
const MIN_NAME_COLUMNS = 8;
const MIN_PARTS = 3;
const WIDE_SCREEN = 110;
const MAX_MARKDOWN_GROUPS = 100;
const MAX_PURPOSE_COLUMNS = 100;
const NO_KEY = { month: '', person: '', agent: '(no agent)', model: '(not known)', session: '(no session)' };
const BRACKETS = 'Figures are lines written, with the share that still stands in brackets.';
const BARS = "Bars: █ proven to be an agent's or a bot's, ▒ guessed, ░ the rest.";

/** A part of the lines that gets a column of its own. */
interface Part {
  title: string;
  linesIn(counts: Tally): number;
  isGuess?: boolean;
}

const guesses = ({ guessed }: Tally): number => guessed.claude + guessed.bot;
const proven = ({ lines, guessed }: Tally): number =>
  lines.claude + lines.mixed + lines.bot - guessed.claude - guessed.bot;
const partsWith = (agents: string[]): Part[] => [
  { title: 'Claude', linesIn: ({ lines, guessed }) => lines.claude + lines.mixed - guessed.claude },
  { title: 'Claude?', linesIn: ({ guessed }) => guessed.claude, isGuess: true },
  ...agents.flatMap((name) => provenAndGuessed(oneLine(name), (counts) => counts.agents.get(name))),
  ...provenAndGuessed('Bots', (counts) => {
    const { lines, guessed } = withoutAgents(counts);
    return { lines: lines.bot, guessed: guessed.bot };
  }),
  { title: 'People', linesIn: ({ lines }) => lines.human },
  { title: 'Unknown', linesIn: ({ lines }) => lines.unknown },
];

export function periodJson({ by, since, until, end, groups, total, generated }: PeriodResult): Record<string, unknown> {
  const counts = ({ written, surviving }: Survival) => ({
    written: written.lines,
    surviving: surviving.lines,
    guessed: { written: written.guessed, surviving: surviving.guessed },
    uncovered: { written: written.uncovered, surviving: surviving.uncovered },
  });
  return {
    schema: SCHEMA,
    by,
    since: since === null ? null : isoTime(since),
    until: until === null ? null : isoTime(until),
    end,
    groups: groups.map((group) => ({ key: group.key, ...counts(group) })),
    total: counts(total),
    generated: counts(generated),
  };
}

export function renderPeriod(screen: Screen, result: PeriodResult): string[] {
  const { by, groups, total } = result;
  const wrapped = (texts: string[]): string[] => texts.flatMap((text) => wrap(text, screen.width));
  const head = [...wrapped([headline(result)]).map((line) => paint(screen, 'bold', line)), ...wrapped(notes(result))];
  if (groups.length === 0) return head;
  const hasPurposes = screen.width >= WIDE_SCREEN && groups.some(({ purpose }) => purpose);
  const names = groups.map((group) => nameOf(result, group));
  const nameWidth = Math.min(MAX_NAME_COLUMNS, widthOf(maxBy([...names, by], widthOf) ?? ''));
  const widthOfPart = (part: Part): number =>
    3 + widthOf(maxBy([part.title, ...[...groups, total].flatMap((group) => cells([part], group))], widthOf) ?? '');
  // A figure that is cut would be a wrong one. So the smallest parts give way, then the names, then the bars.
  const fixed = 7 + nameWidth + BAR_COLUMNS.fewest;
  const all = partsIn(total);
  const bySize = all.toSorted((a, b) => b.linesIn(total.written) - a.linesIn(total.written));
  const minor = bySize.filter(
    (_, index) => index >= MIN_PARTS && fixed + sum(bySize.slice(0, index + 1), widthOfPart) > screen.width,
  );
  const parts = all.filter((part) => !minor.includes(part));
  const needed = 4 + sum(parts, widthOfPart);
  const narrowest = needed + Math.min(nameWidth, MIN_NAME_COLUMNS);
  const hasBars = narrowest + 3 + BAR_COLUMNS.fewest <= screen.width;
  const room = Math.max(BAR_COLUMNS.fewest, screen.width - needed - nameWidth - 3);
  const barWidth = Math.min(hasPurposes ? BAR_COLUMNS.modest : BAR_COLUMNS.most, room);
  const leftOut = minor.map((part) => `${part.title} ${cells([part], total)}`);
  const bar = barDrawer(groups, barWidth);
  const columns: Column[] = [
    { title: capital(by), keep: 'start' },
    ...parts.map(({ title }) => ({ title, align: 'right' }) as const),
    ...(hasBars ? [{ title: 'Written' }] : []),
    ...(hasPurposes ? [{ title: 'What for', keep: 'start' } as const] : []),
  ];
  const rows = groups.map((group): Cell[] => [
    truncate(nameOf(result, group), nameWidth),
    ...cells(parts, group),
    ...(hasBars ? [{ text: bar(group), colour: 'magenta' } as const] : []),
    oneLine(group.purpose ?? ''),
  ]);
  const last: Cell[] = [{ text: 'Total', colour: 'bold' }, ...cells(parts, total)];
  return [
    ...head,
    ...table({ ...screen, width: Math.max(screen.width, narrowest) }, columns, [...rows, last]),
    ...wrapped(leftOut.length ? [`With no room for a column: ${leftOut.join(', ')}.`] : []),
    ...wrapped([hasBars ? `${BRACKETS} ${BARS}` : BRACKETS]).map((line) => paint(screen, 'dim', line)),
    ...footer(screen, result.evidence, result.verdicts),
  ];
}

export function renderPeriodMarkdown(screen: Screen, result: PeriodResult): string[] {
  const { by, groups, total, evidence, verdicts } = result;
  const head = [`### Lines written, by ${by}`, '', [`**${headline(result)}**`, ...notes(result)].join(' ')];
  if (groups.length === 0) return head;
  const parts = partsIn(total);
  const bar = barDrawer(groups, BAR_COLUMNS.modest);
  const extra = (text: string): string[] => (groups.some(({ purpose }) => purpose) ? [text] : []);
  const rows = groups
    .slice(0, MAX_MARKDOWN_GROUPS)
    .map((group) =>
      row([
        code(nameOf(result, group)),
        ...cells(parts, group),
        code(bar(group)),
        ...extra(code(truncate(oneLine(group.purpose ?? ''), MAX_PURPOSE_COLUMNS))),
      ]),
    );
  const more = groups.length - rows.length;
  const sources = footer({ ...screen, width: Number.POSITIVE_INFINITY, colour: false }, evidence, verdicts);
  return [
    ...head,
    '',
    row([capital(by), ...parts.map(({ title }) => title), 'Written', ...extra('What for')]),
    row([':--', ...parts.map(() => '--:'), ':--', ...extra(':--')]),
    ...rows,
    row(['**Total**', ...cells(parts, total), '', ...extra('')]),
    ...(more ? ['', `And ${grouped(more)} more, which the total includes.`] : []),
    '',
    `<sub>By cc-blame. ${BRACKETS} ${BARS}</sub>`,
    '',
    // They may hold teammates' names.
    ...sources.map((line) => `- ${code(line.replaceAll('`', ''))}`),
  ];
}

function headline({ since, until, total: { written } }: PeriodResult): string {
  const when = [since !== null && `since ${day(since)}`, until !== null && `until ${day(until)}`].filter(Boolean);
  const what = [written.total ? count(written.total, 'line') : 'No lines', 'written', ...when].join(' ');
  return written.total ? `${what}: ${shares(written)}.` : `${what}.`;
}

/** What someone who quotes the figures has to know. */
function notes({ end, total: { written, surviving }, generated }: PeriodResult): string[] {
  const { uncovered, lines } = written;
  return [
    written.total > 0 &&
      `${grouped(surviving.total)} of them (${percent(surviving.total, written.total)}) still stand at ${end.slice(0, 7)}${surviving.total ? `: ${shares(surviving)}` : ''}.`,
    uncovered > 0 &&
      `No evidence covers ${grouped(uncovered)} of people's ${count(lines.human, 'line')} (${percent(uncovered, lines.human)}), so an agent may have written them.`,
    lines.mixed > 0 && `The column Claude includes ${count(lines.mixed, 'mixed line')}.`,
    `Only commits count${generated.written.total ? `, without ${count(generated.written.total, 'line')} of generated files` : ''}.`,
  ].filter((note) => note !== false);
}

function provenAndGuessed(
  title: string,
  own: (counts: Tally) => { lines: number; guessed: number } | undefined,
): Part[] {
  const guessed = (counts: Tally): number => own(counts)?.guessed ?? 0;
  return [
    { title, linesIn: (counts) => (own(counts)?.lines ?? 0) - guessed(counts) },
    { title: `${title}?`, linesIn: guessed, isGuess: true },
  ];
}

function partsIn({ written }: Survival): Part[] {
  return partsWith([...written.agents.keys()].sort()).filter((part) => part.linesIn(written) > 0);
}

function cells(parts: Part[], { written, surviving }: Survival): string[] {
  return parts.map(({ linesIn, isGuess }) =>
    linesIn(written)
      ? `${grouped(linesIn(written))}${isGuess ? '?' : ''} (${percent(linesIn(surviving), linesIn(written))})`
      : '',
  );
}

function nameOf({ by }: PeriodResult, { key, written }: PeriodGroup): string {
  if (key === null) return NO_KEY[by];
  if (by === 'agent') return oneLine(agentById(key).name);
  return by === 'session' ? oneLine([...written.agents.keys(), shortSession(key)].join(' ')) : oneLine(key);
}

/** The lines with no agent, model or session would dwarf every bar, so they get none. */
function barDrawer(groups: readonly PeriodGroup[], columns: number): (group: PeriodGroup) => string {
  const most = groups.reduce((lines, { key, written }) => (key === null ? lines : Math.max(lines, written.total)), 1);
  return ({ key, written }) => {
    if (key === null) return '';
    const length = Math.max(1, Math.round((columns * written.total) / most));
    const upTo = (...parts: ((counts: Tally) => number)[]): number =>
      Math.round((length * sum(parts, (part) => part(written))) / written.total);
    return '█'.repeat(upTo(proven)).padEnd(upTo(proven, guesses), '▒').padEnd(length, '░');
  };
}
