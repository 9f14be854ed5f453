import type { Report, ReportedFile, ReportResult } from '../../engine/index.ts';
import { listAgentVerdicts, listClaudeVerdicts } from '../../model/contributors.ts';
import type { ReportJson } from '../../model/json/lines.ts';
import { type Tally, tally } from '../../model/tally.ts';
import { unique } from '../../util/collections.ts';
import { count } from '../../util/numbers.ts';
import { actorsJson, rangesJson, SCHEMA, totalsJson, verdictJson } from '../json.ts';
import { describeShares, formatAddedAndRemoved, joinOthers, type Share } from '../shares.ts';
import { paint, renderHeading, renderParagraphs, type Screen } from '../terminal/screen.ts';
import { type Cell, type Column, cutsPaths, renderTable } from '../terminal/table.ts';
import { measureWidest } from '../terminal/width.ts';
import { joinParts, oneLine, pad, printable, shortSession, truncate, wrap } from '../text.ts';
import { describeLeftOut, describeTouches, listSharesOfChanges, tallyFiles, tallyForHeadline } from '../totals.ts';
import { ACTOR_COLOURS, describePurpose, whoCell } from '../who.ts';
import { concernJson, describeConcerns, foldOthers, sortForReading } from './concerns.ts';
import { shortenPaths } from './short-names.ts';

const MAX_READ_FIRST = 10;
/** How much of a line a path may take beside its reasons. */
const NAME_SHARE = 0.45;
/** A renamed file needs no word, because its row shows both of its names. */
const STATUS_WORDS = { added: 'new', modified: '', deleted: 'deleted', renamed: '' };

export function reportJson({ scope, range, files, concerns }: ReportResult): ReportJson {
  const fileJson = (file: ReportedFile): ReportJson['files'][number] => ({
    path: file.path,
    oldPath: file.status === 'renamed' ? file.oldPath : null,
    status: file.status,
    kind: file.status === 'deleted' ? 'deleted' : file.binary ? 'binary' : 'text',
    added: actorsJson(tallyFiles([file])),
    removed: actorsJson(tally(file.removed)),
    generated: file.generated,
    filtered: file.filtered,
    readFirst: (concerns.get(file) ?? []).map(concernJson),
    ranges: rangesJson(file.lines),
    lastTouched: verdictJson(file.lastTouched),
  });
  return {
    schema: SCHEMA,
    scope,
    base: range?.base ?? null,
    end: range?.end ?? null,
    files: files.map(fileJson),
    totals: totalsJson(files),
  };
}

/** Renders the report's answer in a sentence, and says what that sentence leaves out. */
export function renderHeadline(screen: Screen, report: ReportResult): string[] {
  const { files, range, scope, session, dirtySubmodules, branchRange } = report;
  const name = range?.name ?? '';
  const subject = {
    staged: 'Staged',
    worktree: 'Working tree',
    range: printable(name.includes('..') ? name : `Commit ${name}`),
  }[scope];
  const title = describeScope(subject, report, printable);
  if (files.length === 0)
    return renderParagraphs(screen, null, [
      `${title}: no changes${dirtySubmodules.length ? ' outside submodules' : ''}.`,
      branchRange && `To report on this branch, run \`cc-blame report ${printable(branchRange)}\`.`,
    ]);
  const added = tallyForHeadline(files);
  const touches = session === null ? describeTouches(files) : count(files.length, 'file');
  return [
    ...renderHeading(screen, [title, touches], added.length ? `New lines: ${describeShares(added)}` : ''),
    ...renderParagraphs(screen, null, [describeLeftOut(files, 'new line')]),
  ];
}

/** Says what a report is about, and what it was narrowed down to. `quote` formats text that the user typed. */
export function describeScope(
  subject: string,
  { paths, session }: ReportResult,
  quote: (text: string) => string,
): string {
  const onlySession = session !== null && `only session ${quote(shortSession(session))}`;
  return joinParts(', ', subject, paths.length > 0 && `only ${quote(paths.join(' '))}`, onlySession);
}

export function renderReport(screen: Screen, report: ReportResult): string[] {
  const { files, concerns } = report;
  if (files.length === 0) return renderHeadline(screen, report);
  const { counted, apart } = sortForReading(files, concerns);
  const { listed, folded } = foldOthers(counted);
  const hasStatus = [...listed, ...apart].some(({ status }) => STATUS_WORDS[status]);

  const layOut = (shares: Share[], isTight: boolean): [Column[], Cell[][]] => {
    const start = (name: Cell, status = ''): Cell[] => (hasStatus ? [name, status] : [name]);
    const fileRow = (file: ReportedFile): Cell[] => [
      ...start(fileName(file), STATUS_WORDS[file.status]),
      ...shares.map((share) => ({
        text: describeWork(file, share),
        colour: share.actor && ACTOR_COLOURS[share.actor],
      })),
      listSessionNames(file),
    ];
    const sumRows = (name: Cell, members: ReportedFile[]): Cell[][] => {
      const [plus, minus] = [tallyFiles(members), tally(members.flatMap((file) => file.removed))];
      const row = (text: Cell, added: Tally, removed: Tally): Cell[] => [
        ...start(text),
        ...shares.map((share) => formatAddedAndRemoved(share, added, removed)),
      ];
      if (members.length === 0 || files.length === 1) return [];
      return isTight && plus.length && minus.length
        ? [row(name, plus, []), row('', [], minus)]
        : [row(name, plus, minus)];
    };
    const hasSessions = !isTight && files.some((file) => listAgentVerdicts(file).length);
    return [
      [
        { title: 'File', keep: 'end', holdsPaths: true },
        ...(hasStatus ? [{ title: '' }] : []),
        ...shares.map(({ title }) => ({ title, align: 'right' }) as const),
        ...(hasSessions ? [{ title: 'Sessions', keep: 'start' } as const] : []),
      ],
      [
        ...listed.map(fileRow),
        ...sumRows(count(folded.length, 'other file'), folded),
        ...sumRows({ text: 'Total', colour: 'bold' }, counted),
        ...apart.map(fileRow),
        ...sumRows({ text: 'Generated', colour: 'bold' }, apart),
      ],
    ];
  };
  // If paths would be cut short, the column of sessions is dropped and each sum takes two rows. If that is not enough,
  // all who are not agents share one column.
  const shares = listSharesOfChanges(files);
  const layout = [layOut(shares, false), layOut(shares, true)].find((one) => !cutsPaths(screen, ...one));
  return [
    ...renderHeadline(screen, report),
    ...renderReadFirst(screen, counted, concerns),
    ...renderTable(screen, ...(layout ?? layOut(joinOthers(shares), true))),
    ...listSessions(screen, report),
  ];
}

function listSessions(screen: Screen, report: ReportResult): string[] {
  const sessions = report.sessions.filter(({ prompt }) => prompt).map((one) => ({ one, ...whoCell(one.verdict) }));
  const width = measureWidest(sessions.map(({ text }) => text));
  const rows = sessions.map(
    ({ one, text, colour }) =>
      `  ${paint(screen, colour, pad(text, width))} ${truncate(describePurpose(one), screen.width - width - 3)}`,
  );
  return rows.length ? ['What each session was for:', ...rows] : [];
}

function renderReadFirst(screen: Screen, files: ReportedFile[], concerns: ReportResult['concerns']): string[] {
  const notable = files.filter((file) => concerns.has(file));
  if (notable.length === 0) return [];
  const shown = notable.slice(0, MAX_READ_FIRST);
  const names = shortenPaths(
    files.map(({ path }) => printable(path)),
    Math.floor(screen.width * NAME_SHARE),
  ).slice(0, shown.length);
  const width = measureWidest(names);
  const rows = shown.flatMap((file, index) =>
    wrap(describeConcerns(concerns.get(file) ?? []), screen.width - width - 4).map(
      (line, number) => `  ${pad(number ? '' : (names[index] ?? ''), width)}  ${paint(screen, 'yellow', line)}`,
    ),
  );
  const more = notable.length - shown.length;
  return [
    'Read first:',
    ...rows,
    ...(more ? [`  and the table's next ${count(more, 'file')}; -p gives every reason`] : []),
  ];
}

/** Renders one commit trailer for each session whose work is proven to be in the change. */
export function renderTrailers({ files }: Report): string[] {
  const proven = files
    .flatMap(listClaudeVerdicts)
    .filter((verdict) => verdict.session && (verdict.confidence === 'certain' || verdict.actor === 'mixed'));
  return unique(
    proven.toSorted((a, b) => a.time - b.time).map(({ session }) => `Claude-Session: ${oneLine(session ?? '')}`),
  );
}

/**
 * Returns a share's cell in a file's row. For a file with no lines to count, the cell says what was done to the file,
 * if anything.
 */
export function describeWork(file: ReportedFile, share: Share): string {
  const { lines, removed, status, binary, filtered, lastTouched, wholeChanges } = file;
  if (lines.length + removed.length > 0) return formatAddedAndRemoved(share, tallyFiles([file]), tally(removed));
  if (!tally([...wholeChanges, lastTouched]).some(share.includes)) return '';
  return binary && !filtered && status === 'modified' ? 'binary' : status;
}

export function fileName({ status, oldPath, path }: ReportedFile): string {
  return printable(status === 'renamed' ? `${oldPath} → ${path}` : path);
}

function listSessionNames(file: ReportedFile): string {
  const sources = { 'audit-log': 'audit log', commit: 'trailer' } as Record<string, string>;
  const names = listAgentVerdicts(file).map(({ session, source }) =>
    session ? shortSession(session) : (sources[source] ?? source),
  );
  return unique(names).join(', ');
}
