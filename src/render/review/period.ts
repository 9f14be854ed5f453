import type { PeriodGroup, PeriodResult, Survival } from '../../engine/index.ts';
import { agentById } from '../../model/agent.ts';
import type { PeriodJson, SurvivalJson } from '../../model/json/lines.ts';
import type { TallyJson } from '../../model/json/verdicts.ts';
import { linesIn } from '../../model/tally.ts';
import { sum } from '../../util/collections.ts';
import { isoTime } from '../../util/json.ts';
import { count, grouped, percent } from '../../util/numbers.ts';
import { describeSourcesUsed, explainUnrecorded, renderFooter } from '../coverage.ts';
import { SCHEMA, tallyJson } from '../json.ts';
import { capitalize, describeShares, listOtherAgents, listShares, type Share } from '../shares.ts';
import { renderHeading, renderParagraphs, type Screen } from '../terminal/screen.ts';
import { type Cell, type Column, measureColumn, renderTable } from '../terminal/table.ts';
import { measureWidest } from '../terminal/width.ts';
import { joinParts, oneLine, shortSession, truncate } from '../text.ts';
import { day } from '../time.ts';
import { codeSpan, foldAway, tableRow } from './markdown.ts';

const MAX_NAME_COLUMNS = 28;
const MIN_NAME_COLUMNS = 12;
const MIN_SHARES = 2;
const WIDE_SCREEN = 110;
const MAX_MARKDOWN_GROUPS = 100;
const MAX_PURPOSE_COLUMNS = 100;
const NO_KEY = { month: '', person: '', agent: '(no agent)', model: '(not known)', session: '(no session)' };

/** A column of figures. */
interface Figure {
  title: string;
  spell: (lines: Survival) => string;
}

export function periodJson({ by, since, until, end, groups, total, generated }: PeriodResult): PeriodJson {
  const counts = (survival: Survival): SurvivalJson => {
    const [written, surviving] = [tallyJson(survival.written), tallyJson(survival.surviving)];
    const both = <Field extends keyof TallyJson>(field: Field) => ({
      written: written[field],
      surviving: surviving[field],
    });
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
  const head = [
    ...renderHeading(screen, [describeHeadline(result)], describeShares(total.written)),
    ...renderParagraphs(screen, null, listCaveats(result)),
  ];
  if (groups.length === 0) return head;
  const hasPurposes = screen.width >= WIDE_SCREEN && groups.some(({ purpose }) => purpose);
  const names = groups.map((group) => truncate(nameGroup(result, group), MAX_NAME_COLUMNS));
  const nameWidth = Math.min(MIN_NAME_COLUMNS, measureWidest([...names, by]));
  const columnOf = ({ title }: Figure): Column => ({ title, align: 'right' });
  const widthWith = (some: Share[], isBrief = true): number =>
    4 +
    nameWidth +
    sum(
      listFigures(some, isBrief),
      (figure) => 3 + measureColumn(columnOf(figure), [...groups, total].map(figure.spell)),
    );
  // A figure that is cut would be wrong, so on a narrow screen the columns of the smallest shares are dropped.
  const all = listShares(total.written);
  const bySize = all.toSorted((a, b) => linesIn(total.written, b.includes) - linesIn(total.written, a.includes));
  const minor = bySize.filter(
    (_, index) => index >= MIN_SHARES && widthWith(bySize.slice(0, index + 1)) > screen.width,
  );
  const shown = all.filter((share) => !minor.includes(share));
  const figures = listFigures(shown, widthWith(shown, false) > screen.width);
  const columns: Column[] = [
    { title: capitalize(by), keep: 'start' },
    ...figures.map(columnOf),
    ...(hasPurposes ? [{ title: 'What for', keep: 'start' } as const] : []),
  ];
  const cells = (lines: Survival): string[] => figures.map(({ spell }) => spell(lines));
  const rows = groups.map((group, index): Cell[] => [
    names[index] ?? '',
    ...cells(group),
    oneLine(group.purpose ?? ''),
  ]);
  const last: Cell[] = [{ text: 'Total', colour: 'bold' }, ...cells(total)];
  const leftOut = minor.map(({ name, includes }) => `${name} ${count(linesIn(total.written, includes), 'line')}`);
  return [
    ...head,
    ...renderTable({ ...screen, width: Math.max(screen.width, widthWith(shown)) }, columns, [...rows, last]),
    ...renderParagraphs(screen, null, [leftOut.length > 0 && `Not shown above: ${leftOut.join(', ')}.`]),
    ...renderFooter(screen, result.evidence, result.verdicts),
  ];
}

export function renderPeriodMarkdown(result: PeriodResult): string[] {
  const { by, groups, total, evidence, verdicts } = result;
  const summary = [
    `**${joinParts(': ', describeHeadline(result), describeShares(total.written))}.**`,
    ...listCaveats(result),
    explainUnrecorded(evidence, verdicts, codeSpan),
  ];
  const head = [`### Lines written, by ${by}`, '', joinParts(' ', ...summary)];
  if (groups.length === 0) return head;
  const figures = listFigures(listShares(total.written));
  const cells = (lines: Survival): string[] => figures.map(({ spell }) => spell(lines));
  const hasPurposes = groups.some(({ purpose }) => purpose);
  const extra = (text: string): string[] => (hasPurposes ? [text] : []);
  const rows = groups
    .slice(0, MAX_MARKDOWN_GROUPS)
    .map((group) =>
      tableRow([
        codeSpan(nameGroup(result, group)),
        ...cells(group),
        ...extra(codeSpan(truncate(oneLine(group.purpose ?? ''), MAX_PURPOSE_COLUMNS))),
      ]),
    );
  const more = groups.length - rows.length;
  return [
    ...head,
    '',
    ...foldAway(`By ${by}`, rows.length, [
      tableRow([capitalize(by), ...figures.map(({ title }) => title), ...extra('What for')]),
      tableRow([':--', ...figures.map(() => '--:'), ...extra(':--')]),
      ...rows,
      tableRow(['**Total**', ...cells(total), ...extra('')]),
      ...(more ? ['', `And ${grouped(more)} more, which the total includes.`] : []),
    ]),
    '',
    // The sources go in a code span, because they may hold teammates' names.
    `<sub>By cc-blame. ${codeSpan(describeSourcesUsed(evidence, verdicts))}</sub>`,
  ];
}

function describeHeadline({ since, until, total: { written } }: PeriodResult): string {
  const when = [since !== null && `since ${day(since)}`, until !== null && `until ${day(until)}`].filter(Boolean);
  return [written.length ? count(linesIn(written), 'line') : 'No lines', 'written', ...when].join(' ');
}

/** Lists what someone who quotes the figures has to know. */
function listCaveats({ end, total: { written, surviving }, generated }: PeriodResult): string[] {
  const standing = linesIn(surviving);
  return [
    written.length > 0 &&
      `${grouped(standing)} of them are still there in commit ${end.slice(0, 7)}${standing ? `: ${describeShares(surviving)}` : ''}.`,
    `Uncommitted work is not counted${generated.written.length ? `, and nor are ${count(linesIn(generated.written), 'line')} of generated files` : ''}.`,
  ].filter((note) => note !== false);
}

/**
 * Lists two columns for each share: the lines written, and how many are still there. When `isBrief`, only agents get
 * the second.
 */
function listFigures(shares: Share[], isBrief = false): Figure[] {
  return shares.flatMap(({ title, includes, isAgents }) => {
    const spellIfAny = (spell: (written: number, surviving: number) => string) => (lines: Survival) => {
      const written = linesIn(lines.written, includes);
      return written ? spell(written, linesIn(lines.surviving, includes)) : '';
    };
    const lasting = { title: 'Still there', spell: spellIfAny((written, surviving) => percent(surviving, written)) };
    return [{ title, spell: spellIfAny(grouped) }, ...(isBrief && !isAgents ? [] : [lasting])];
  });
}

function nameGroup({ by }: PeriodResult, { key, written }: PeriodGroup): string {
  if (key === null) return NO_KEY[by];
  if (by === 'agent') return oneLine(agentById(key).name);
  const agents = listOtherAgents(written).map((party) => party.replace('agent:', ''));
  return by === 'session' ? oneLine([...agents, shortSession(key)].join(' ')) : oneLine(key);
}
