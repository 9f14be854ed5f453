import type { Report, ReportedFile, ReportResult } from '../../engine/index.ts';
import { agentVerdicts, type Contribution, claudeVerdicts } from '../../model/contributors.ts';
import { actorOf, linesIn, type Party, type Tally, tally } from '../../model/tally.ts';
import { unique } from '../../util/collections.ts';
import { actorsJson, rangesJson, SCHEMA, totalsJson, verdictJson } from '../json.ts';
import { linesBy, only, partiesIn, partyName, shares } from '../shares.ts';
import { heading, paint, paragraphs, type Screen } from '../terminal/screen.ts';
import { type Cell, fitWidths, table } from '../terminal/table.ts';
import { widthOf } from '../terminal/width.ts';
import { grouped, oneLine, pad, printable, shortSession, truncate, wrap } from '../text.ts';
import { caveats, headlineTally, partiesOfChanges, tallyFiles, touchedFiles } from '../totals.ts';
import { ACTOR_COLOURS, purpose, who, whoCell } from '../who.ts';
import { concernJson, concernsText, inReadingOrder } from './concerns.ts';
import { shortNames } from './short-names.ts';

const MAX_FILES_IN_HOOK = 10;
const MIN_NAME_COLUMNS = 24;
const MAX_READ_FIRST = 10;
/** How much of a line a path may take beside its reasons. */
const NAME_SHARE = 0.45;
const STATUS_LETTERS = { added: 'A', modified: 'M', deleted: 'D', renamed: 'R' };

export function reportJson({ scope, range, files, concerns }: ReportResult): Record<string, unknown> {
  const fileJson = (file: ReportedFile): Record<string, unknown> => ({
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

/** The answer in a sentence, and what it rests on. */
export function reportHeadline(screen: Screen, report: Report & { dirtySubmodules?: string[] }): string[] {
  const { files, range, scope, dirtySubmodules } = report;
  const name = range?.name ?? '';
  const title = {
    staged: 'Staged',
    worktree: 'Working tree',
    range: printable(name.includes('..') ? name : `Commit ${name}`),
  }[scope];
  if (files.length === 0) return [`${title}: no changes${dirtySubmodules?.length ? ' outside submodules' : ''}.`];
  const added = headlineTally(files);
  const facts = [title, touchedFiles(files), added.length > 0 && `new lines: ${shares(added)}`];
  return [...heading(screen, facts), ...paragraphs(screen, null, caveats(files, 'new line'))];
}

/** `sessions` are the contributors that are agents. */
export function renderReport(screen: Screen, report: ReportResult, sessions: Contribution[]): string[] {
  const { files, concerns } = report;
  if (files.length === 0) return reportHeadline(screen, report);
  const { counted, apart } = inReadingOrder(files, concerns);
  const parties = partiesOfChanges(files);

  const row = (file: ReportedFile): Cell[] => {
    const cell = (party: Party): Cell => ({ text: describeWork(file, party), colour: ACTOR_COLOURS[actorOf(party)] });
    return [STATUS_LETTERS[file.status], fileName(file), ...parties.map(cell), sessionNames(file)];
  };
  const totals = (text: string, members: ReportedFile[], isSplit: boolean): Cell[][] => {
    const [plus, minus] = [tallyFiles(members), tally(members.flatMap((file) => file.removed))];
    const total = (name: string, added: Tally, removed: Tally): Cell[] => [
      '',
      { text: name, colour: 'bold' },
      ...parties.map((party) => linesBy(party, added, removed)),
    ];
    if (members.length === 0 || files.length === 1) return [];
    return isSplit && minus.length ? [total(text, plus, []), total('', [], minus)] : [total(text, plus, minus)];
  };
  const rows = (isSplit: boolean): Cell[][] => [
    ...counted.map(row),
    ...totals('Total', counted, isSplit),
    ...apart.map(row),
    ...totals('Generated', apart, isSplit),
  ];
  const columns = [
    { title: '' },
    { title: 'File', keep: 'end', holdsPaths: true } as const,
    ...parties.map((party) => ({ title: partyName(party, 'title'), align: 'right' }) as const),
    { title: 'Sessions', keep: 'start' } as const,
  ];
  // Where names would be cut short, the sessions give way, and each total takes two rows.
  const wide = rows(false);
  const longestName = files.reduce((most, file) => Math.max(most, widthOf(fileName(file))), 0);
  const isTight = (fitWidths(screen, columns, wide)[1] ?? 0) < Math.min(MIN_NAME_COLUMNS, longestName);
  const nameWidth = Math.max(0, ...sessions.map(({ verdict }) => widthOf(who(verdict))));
  const prompts = sessions.map((one) => {
    const { text, colour } = whoCell(one.verdict);
    return `${paint(screen, colour, pad(text, nameWidth))}  ${truncate(purpose(one), screen.width - nameWidth - 2)}`;
  });
  return [
    ...reportHeadline(screen, report),
    ...readFirst(screen, counted, concerns),
    ...(isTight ? table(screen, columns.slice(0, -1), rows(true)) : table(screen, columns, wide)),
    ...prompts,
  ];
}

function readFirst(screen: Screen, files: ReportedFile[], concerns: ReportResult['concerns']): string[] {
  const notable = files.filter((file) => concerns.has(file));
  if (notable.length === 0) return [];
  const shown = notable.slice(0, MAX_READ_FIRST);
  const names = shortNames(
    files.map(({ path }) => printable(path)),
    Math.floor(screen.width * NAME_SHARE),
  ).slice(0, shown.length);
  const width = Math.max(...names.map(widthOf));
  const rows = shown.flatMap((file, index) =>
    wrap(concernsText(concerns.get(file) ?? []), screen.width - width - 4).map(
      (line, number) => `  ${pad(number ? '' : (names[index] ?? ''), width)}  ${paint(screen, 'yellow', line)}`,
    ),
  );
  const more = notable.length - shown.length;
  return ['Read first:', ...rows, ...(more ? [`  and the next ${grouped(more)} below; -p gives every reason`] : [])];
}

/** For a pre-commit hook: only the files that agents touched, and nothing when there are none. */
export function renderShortReport(screen: Screen, { files, scope, concerns }: ReportResult): string[] {
  const touched = files.filter((file) => agentVerdicts(file).length);
  if (touched.length === 0) return [];
  const { counted, apart } = inReadingOrder(touched, concerns);
  const shown = [...counted, ...apart].slice(0, MAX_FILES_IN_HOOK).map((file) => {
    const added = tallyFiles([file]);
    const present = [...tally(agentVerdicts(file)), ...only([...added, ...tally(file.removed)], 'human')];
    const parts = partiesIn(present, []).map(
      (party) => `${partyName(party)} ${describeWork(file, party) || wholeFile(file, party)}`,
    );
    const uncovered = linesIn(added, ({ isUncovered }) => isUncovered);
    const notes = `${uncovered ? ` (${grouped(uncovered)} with no evidence)` : ''}${file.generated ? ', generated' : ''}`;
    return { name: fileName(file), note: `${parts.join(', ')}${notes}  ${sessionNames(file)}`.trimEnd() };
  });
  const room = Math.max(16, screen.width - 4 - Math.max(...shown.map(({ note }) => widthOf(note))));
  const width = Math.min(room, Math.max(...shown.map(({ name }) => widthOf(name))));
  const more = touched.length - shown.length;
  const names = shortNames(
    shown.map(({ name }) => name),
    width,
  );
  return [
    `cc-blame: ${touchedFiles(files, scope === 'staged' ? 'staged file' : 'file')}`,
    ...shown.map(({ note }, index) => `  ${pad(names[index] ?? '', width)}  ${note}`),
    ...(more ? [`  and ${grouped(more)} more; see \`cc-blame report\``] : []),
  ];
}

/** One commit trailer for each session whose work is proven to be in the change. */
export function renderTrailers({ files }: Report): string[] {
  const proven = files
    .flatMap(claudeVerdicts)
    .filter((verdict) => verdict.session && (verdict.confidence === 'certain' || verdict.actor === 'mixed'));
  return unique(
    proven.toSorted((a, b) => a.time - b.time).map(({ session }) => `Claude-Session: ${oneLine(session ?? '')}`),
  );
}

/** A party's cell in a file's row. */
export function describeWork(file: ReportedFile, party: Party): string {
  const hasLines = file.lines.length + file.removed.length > 0;
  return hasLines ? linesBy(party, tallyFiles([file]), tally(file.removed)) : wholeFile(file, party);
}

/** For a file with no lines to count: what someone did to it, if anything. */
function wholeFile({ status, binary, filtered, lastTouched, wholeChanges = [] }: ReportedFile, party: Party): string {
  const own = only(tally([...wholeChanges, lastTouched]), party);
  if (own.length === 0) return '';
  return (
    (binary && !filtered && status === 'modified' ? 'binary' : status) +
    (own.every(({ isGuess }) => isGuess) ? '?' : '')
  );
}

export function fileName({ status, oldPath, path }: ReportedFile): string {
  return printable(status === 'renamed' ? `${oldPath} → ${path}` : path);
}

function sessionNames(file: ReportedFile): string {
  const sources = { 'audit-log': 'audit log', commit: 'trailer' } as Record<string, string>;
  const names = agentVerdicts(file).map(({ session, source }) =>
    session ? shortSession(session) : (sources[source] ?? source),
  );
  return unique(names).join(', ');
}
