import type { PeriodGroup, PeriodResult, Survival } from '../../engine/index.ts';
import { agentById } from '../../model/agent.ts';
import { linesIn, type Part, type Party, type Tally } from '../../model/tally.ts';
import { maxBy, sum } from '../../util/collections.ts';
import { footer } from '../coverage.ts';
import { SCHEMA, tallyJson } from '../json.ts';
import { percent } from '../numbers.ts';
import { only, otherAgentsIn, partyName, shares, uncoveredNote } from '../shares.ts';
import { paragraphs, type Screen } from '../terminal/screen.ts';
import { type Cell, type Column, table } from '../terminal/table.ts';
import { widthOf } from '../terminal/width.ts';
import { count, grouped, oneLine, shortSession, truncate } from '../text.ts';
import { day, isoTime } from '../time.ts';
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

/** Some of the lines, which get a column of their own. */
interface Figure {
  title: string;
  isGuess: boolean;
  includes(part: Part): boolean;
}

export function periodJson({ by, since, until, end, groups, total, generated }: PeriodResult): Record<string, unknown> {
  const counts = (survival: Survival) => {
    const [written, surviving] = [tallyJson(survival.written), tallyJson(survival.surviving)];
    const both = (field: string): object => ({ written: written[field], surviving: surviving[field] });
    return { ...both('lines'), guessed: both('guessed'), uncovered: both('uncovered') };
  };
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
  const head = [...paragraphs(screen, 'bold', [headline(result)]), ...paragraphs(screen, null, notes(result))];
  if (groups.length === 0) return head;
  const hasPurposes = screen.width >= WIDE_SCREEN && groups.some(({ purpose }) => purpose);
  const names = groups.map((group) => nameOf(result, group));
  const nameWidth = Math.min(MAX_NAME_COLUMNS, widthOf(maxBy([...names, by], widthOf) ?? ''));
  const widthOfPart = (part: Figure): number =>
    3 + widthOf(maxBy([part.title, ...[...groups, total].flatMap((group) => cells([part], group))], widthOf) ?? '');
  // A figure that is cut would be a wrong one. So the smallest parts give way, then the names, then the bars.
  const fixed = 7 + nameWidth + BAR_COLUMNS.fewest;
  const all = figuresIn(total);
  const bySize = all.toSorted((a, b) => linesIn(total.written, b.includes) - linesIn(total.written, a.includes));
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
    ...paragraphs(screen, null, [leftOut.length > 0 && `With no room for a column: ${leftOut.join(', ')}.`]),
    ...paragraphs(screen, 'dim', [hasBars ? `${BRACKETS} ${BARS}` : BRACKETS]),
    ...footer(screen, result.evidence, result.verdicts),
  ];
}

export function renderPeriodMarkdown(screen: Screen, result: PeriodResult): string[] {
  const { by, groups, total, evidence, verdicts } = result;
  const head = [`### Lines written, by ${by}`, '', [`**${headline(result)}**`, ...notes(result)].join(' ')];
  if (groups.length === 0) return head;
  const parts = figuresIn(total);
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
  const what = [written.length ? count(linesIn(written), 'line') : 'No lines', 'written', ...when].join(' ');
  return written.length ? `${what}: ${shares(written)}.` : `${what}.`;
}

/** What someone who quotes the figures has to know. */
function notes({ end, total: { written, surviving }, generated }: PeriodResult): string[] {
  const [uncovered, mixed, standing] = [uncoveredNote(written), linesIn(only(written, 'mixed')), linesIn(surviving)];
  return [
    written.length > 0 &&
      `${grouped(standing)} of them (${percent(standing, linesIn(written))}) still stand at ${end.slice(0, 7)}${standing ? `: ${shares(surviving)}` : ''}.`,
    uncovered !== null && `${uncovered}, so an agent may have written them.`,
    mixed > 0 && `The column Claude includes ${count(mixed, 'mixed line')}.`,
    `Only commits count${generated.written.length ? `, without ${count(linesIn(generated.written), 'line')} of generated files` : ''}.`,
  ].filter((note) => note !== false);
}

/** Each party has a column for what is proven and one for what is guessed, if it has such lines. */
function figuresIn({ written }: Survival): Figure[] {
  const figure = (party: Party, isGuess: boolean): Figure => ({
    title: partyName(party, 'title') + (isGuess ? '?' : ''),
    isGuess,
    includes: (part) => (part.party === 'mixed' ? 'claude' : part.party) === party && part.isGuess === isGuess,
  });
  return (['claude', ...otherAgentsIn(written), 'bot', 'human', 'unknown'] as const)
    .flatMap((party) => [figure(party, false), figure(party, true)])
    .filter(({ includes }) => written.some(includes));
}

function cells(figures: Figure[], { written, surviving }: Survival): string[] {
  return figures.map(({ includes, isGuess }) => {
    const lines = linesIn(written, includes);
    return lines ? `${grouped(lines)}${isGuess ? '?' : ''} (${percent(linesIn(surviving, includes), lines)})` : '';
  });
}

function nameOf({ by }: PeriodResult, { key, written }: PeriodGroup): string {
  if (key === null) return NO_KEY[by];
  if (by === 'agent') return oneLine(agentById(key).name);
  const agents = otherAgentsIn(written).map((party) => partyName(party));
  return by === 'session' ? oneLine([...agents, shortSession(key)].join(' ')) : oneLine(key);
}

/** The lines with no agent, model or session would dwarf every bar, so they get none. */
function barDrawer(groups: readonly PeriodGroup[], columns: number): (group: PeriodGroup) => string {
  const most = groups.reduce(
    (lines, { key, written }) => (key === null ? lines : Math.max(lines, linesIn(written))),
    1,
  );
  return ({ key, written }) => {
    if (key === null) return '';
    const length = Math.max(1, Math.round((columns * linesIn(written)) / most));
    const cellsFor = (counts: Tally): number => Math.round((length * linesIn(counts)) / linesIn(written));
    const tools = written.filter(({ actor }) => actor !== 'human' && actor !== 'unknown');
    const proven = tools.filter(({ isGuess }) => !isGuess);
    return '█'.repeat(cellsFor(proven)).padEnd(cellsFor(tools), '▒').padEnd(length, '░');
  };
}

function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
