import { stripVTControlCharacters } from 'node:util';
import type { BlamedLine, CallWords, EditEvidence, Explanation, WhyResult } from '../engine/index.ts';
import { agentName } from '../model/agent.ts';
import type { ExplainedRangeJson, WhyJson } from '../model/json/lines.ts';
import { sum } from '../util/collections.ts';
import { isoTime } from '../util/json.ts';
import { count } from '../util/numbers.ts';
import { pathWithin } from '../util/paths.ts';
import { splitLines } from '../util/text.ts';
import { printableCode } from './blame/blame.ts';
import { type Exchange, listExchangeRows } from './exchange.ts';
import { fitWords } from './fit-words.ts';
import { SCHEMA, verdictJson } from './json.ts';
import { describeGrounds, describeVerdict } from './sentences.ts';
import { addLabel, LABEL_WIDTH, paint, renderParagraphs, type Screen } from './terminal/screen.ts';
import { widthOf } from './terminal/width.ts';
import { joinParts, oneLine, printable, shortPath, truncate, wrap } from './text.ts';
import { ago, day, dayAndMinute } from './time.ts';

/** With the shell's prompt, the answer for one line fits a terminal of 30 rows. */
const MAX_ROWS = 29;
const MIN_DIFF_ROWS = 3;
const MAX_CODE_LINES = 8;
const MAX_DIFF_ROWS = 15;
const MAX_COMMAND_ROWS = 17;
const REPEATED_SUBJECT_COLUMNS = 30;
const MAX_READS = 5;

export function whyJson({ files, frames }: WhyResult): WhyJson {
  const rangeJson = (range: Explanation, evidenceSince: number | null): ExplainedRangeJson => {
    const { lines, verdict, evidence } = range;
    return {
      start: (lines[0] as BlamedLine).number,
      end: (lines.at(-1) as BlamedLine).number,
      ...verdictJson(verdict),
      summary: describeVerdict(range),
      grounds: describeGrounds(range, evidenceSince),
      purpose: range.purpose,
      reasons: range.reasons.map(({ kind, text, time }) => ({ kind, text, time: isoTime(time) })),
      subject: verdict.commit?.subject ?? null,
      prompt: range.prompt,
      task: evidence?.task ?? null,
      title: evidence?.title ?? null,
      permissionMode: evidence?.permissionMode ?? null,
      command: evidence?.command ?? null,
      hunks: findRelevantHunks(range).map(([, rows]) => rows),
      reads: evidence?.reads ?? null,
      earlierReads: evidence?.reads ? evidence.earlierReads : null,
      resume: evidence?.resume ? resumeCommand(evidence.resume) : null,
      resumeFolder: evidence?.resume?.folder ?? null,
      auditLog: verdict.edit?.log ?? null,
    };
  };
  return {
    schema: SCHEMA,
    files: files.map(({ path, ranges, evidenceSince }) => ({
      path,
      ranges: ranges.map((range) => rangeJson(range, evidenceSince)),
    })),
    ...(frames && {
      frames: frames.map(({ file, line, column, name, status, path, candidates, isNewest }) => ({
        ...{ file, line, column, function: name },
        ...{ status, path, candidates, newest: isNewest },
      })),
    }),
  };
}

/** Unless `isFull`, each run of lines is cut down to one screen. */
export function renderWhy(screen: Screen, { files }: WhyResult, isFull: boolean): string[] {
  return joinWithGaps(files.flatMap((file) => file.ranges.map((range) => renderRange(screen, file, range, isFull))));
}

function renderRange(screen: Screen, file: WhyResult['files'][number], range: Explanation, isFull: boolean): string[] {
  const head = renderRangeHeading(screen, file.path, range);
  const evidence = renderField(screen, 'Evidence', describeGrounds(range, file.evidenceSince));
  const [said, facts] = [renderExchange(screen, range), [...evidence, ...renderDetails(screen, range, file.root)]];
  // Counts the rows left on the screen. A row that is too long counts as several, because the terminal wraps it.
  const findRoom = (rows: string[]): number =>
    MAX_ROWS +
    Math.min(range.lines.length - 1, MAX_CODE_LINES) -
    sum(rows, (row) => Math.ceil(widthOf(stripVTControlCharacters(row)) / screen.width) || 1);
  const whole = joinWithGaps([head, said, renderChange(screen, range), facts]);
  if (isFull || findRoom(whole) >= 0) return whole;

  const more = paint(screen, 'dim', 'This is shortened; `cc-blame why --full` shows more.');
  const diffRows = findRoom(joinWithGaps([head, said, renderChange(screen, range, 1), [...facts, more]])) + 1;
  if (diffRows >= MIN_DIFF_ROWS)
    return joinWithGaps([head, said, renderChange(screen, range, diffRows), [...facts, more]]);

  // The words matter most, so the edit is shown only if it removes a line or the line was edited by hand since. An edit
  // that only adds shows little beyond the line itself.
  const edit = addLabel(screen, 'Edit', renderDiff(screen, range, MIN_DIFF_ROWS));
  const showsEdit =
    range.verdict.actor === 'mixed' || edit.some((row) => stripVTControlCharacters(row)[LABEL_WIDTH + 2] === '-');
  const command = renderField(
    screen,
    'Command',
    range.evidence?.command && truncate(oneLine(range.evidence.command.slice(0, 1000)), screen.width - LABEL_WIDTH),
  );
  const rest = [
    ...command,
    ...(showsEdit ? edit : []),
    ...evidence,
    ...renderDetails(screen, range, file.root, true),
    more,
  ];
  const layOut = (room: number): string[] =>
    joinWithGaps([
      head,
      renderExchange(screen, fitWords(withoutRepeatedSubject(range), room, screen.width - LABEL_WIDTH)),
      rest,
    ]);
  for (let room = Math.max(0, findRoom(layOut(0))) + 3; ; room--) {
    const rows = layOut(room);
    if (room === 0 || findRoom(rows) >= 0) return rows;
  }
}

/** Shortens the commit's subject if the purpose already starts with it, so that it takes no second row. */
function withoutRepeatedSubject(range: Explanation): Explanation {
  const { commit } = range.verdict;
  if (!commit || range.reasons.length === 0 || !range.purpose?.startsWith(commit.subject)) return range;
  const subject = truncate(commit.subject, REPEATED_SUBJECT_COLUMNS);
  return { ...range, verdict: { ...range.verdict, commit: { ...commit, subject } } };
}

/** Puts an empty row between the parts that have any rows. */
function joinWithGaps(parts: string[][]): string[] {
  return parts.filter((rows) => rows.length).flatMap((rows, index) => (index ? ['', ...rows] : rows));
}

function renderRangeHeading(screen: Screen, path: string, range: Explanation): string[] {
  const { lines } = range;
  const [first, last] = [lines[0]?.number, lines.at(-1)?.number];
  const place = `${shortPath(screen, path)}:${first === last ? first : `${first}-${last}`}`;
  const code = lines
    .slice(0, MAX_CODE_LINES)
    .map(({ number, text }) =>
      fitCode(screen, `  ${String(number).padStart(String(last).length)}  ${printableCode(text)}`),
    );
  const more = lines.length - code.length;
  return [
    ...renderParagraphs(screen, 'bold', [`${place}: ${describeVerdict(range)}`]),
    ...code,
    ...(more ? [`  and ${count(more, 'more line')}`] : []),
  ];
}

export function renderExchange(screen: Screen, range: Explanation): string[] {
  return listExchangeRows({ ...range, ...describeSpeakers(range) }).flatMap(([label, text]) =>
    renderField(screen, truncate(label, LABEL_WIDTH - 1), text).map((row) =>
      paint(screen, label === 'For' ? 'bold' : null, row),
    ),
  );
}

/** Returns the parts of an exchange that are the same for all lines of a verdict. */
export function describeSpeakers({
  verdict,
  evidence,
}: Pick<Explanation, 'verdict'> & { evidence: CallWords | null }): Pick<
  Exchange,
  'agent' | 'task' | 'subject' | 'commit'
> {
  const { commit } = verdict;
  return {
    agent: oneLine(agentName(verdict)),
    task: evidence?.task ?? null,
    subject: commit?.subject ?? null,
    commit: commit
      ? `${commit.id.slice(0, 7)} ${commit.subject} (${commit.author.name}, ${day(commit.authored)})`
      : 'not committed',
  };
}

export function renderChange(screen: Screen, range: Explanation, diffRows = MAX_DIFF_ROWS): string[] {
  const command = renderField(screen, 'Command', range.evidence?.command, MAX_COMMAND_ROWS);
  return [...command, ...addLabel(screen, 'Edit', renderDiff(screen, range, diffRows))];
}

function renderDetails(
  screen: Screen,
  { verdict, evidence }: Explanation,
  root: string | null,
  isBrief = false,
): string[] {
  const { session, subagent, model, time, edit } = verdict;
  const title = evidence?.title && `"${oneLine(evidence.title)}"`;
  const mode = evidence?.permissionMode && `${evidence.permissionMode} mode`;
  const inferred = session
    ? `${session} (inferred from the history of prompts)`
    : 'not logged; inferred from pauses in the log';
  const named = edit?.inferredSession ? inferred : session;
  const subagents = [subagent ?? [], evidence?.parents ?? []]
    .flat()
    .map(({ type, id }) => (type ? `${type} ${id}` : id));
  const { resume } = evidence ?? {};
  const goThere = resume?.folder && resume.folder !== root ? `cd ${quoteForShell(resume.folder)} && ` : '';
  const when = renderField(screen, 'Time', `${dayAndMinute(time)} (${ago(time)})`);
  const howToResume = addLabel(screen, 'Resume', resume ? [printable(goThere + resumeCommand(resume))] : []);
  if (isBrief)
    return [...(verdict.commit ? [] : when), ...(resume ? howToResume : renderField(screen, 'Session', named))];
  return [
    ...renderField(screen, 'Session', joinParts(' ', named, title)),
    ...renderField(screen, 'Subagent', subagents.join(', started by ')),
    ...renderField(screen, 'Model', joinParts(', ', model, mode)),
    ...when,
    ...renderField(screen, 'Log', edit?.log && shortPath(screen, edit.log, root)),
    ...renderField(screen, 'Read', evidence && describeReads(screen, evidence, root)),
    ...howToResume,
  ];
}

/** Lists the last files that were read before the edit, those of the edit's own turn first. */
function describeReads(
  screen: Screen,
  { reads, earlierReads, checkout }: EditEvidence,
  root: string | null,
): string | null {
  if (reads === null) return null;
  const nameOf = (file: string): string =>
    shortPath(screen, file, checkout !== null && pathWithin(checkout, file) !== null ? checkout : root);
  const list = (files: string[], room: number): string => {
    const shown = files.slice(-room).map(nameOf).join(', ');
    return files.length > room ? `${shown} and ${files.length - room} more` : shown;
  };
  const earlier =
    earlierReads.length && `in earlier turns: ${list(earlierReads, Math.max(1, MAX_READS - reads.length))}`;
  return joinParts('\n', list(reads, MAX_READS), earlier) || 'nothing before this edit';
}

/** Returns the hunks that hold the lines, or else all hunks, each with its index in the edit. */
function findRelevantHunks({ hunks, lines }: Explanation): [index: number, rows: string[]][] {
  const holding = new Set(lines.flatMap(({ editRow }) => editRow?.hunk ?? []));
  return [...hunks.entries()].filter(([index]) => holding.size === 0 || holding.has(index));
}

/** Renders at most `most` rows of the edit around the lines that were asked about, and marks those lines. */
function renderDiff(screen: Screen, range: Explanation, most: number): string[] {
  const marked = new Set(range.lines.map(({ editRow }) => `${editRow?.hunk} ${editRow?.row}`));
  const rows = findRelevantHunks(range).flatMap(([index, hunk], position) => [
    ...(position ? [{ row: '…', isMarked: false }] : []),
    ...hunk.map((row, at) => ({ row, isMarked: marked.has(`${index} ${at}`) })),
  ]);
  const first = rows.findIndex(({ isMarked }) => isMarked);
  const start = Math.max(0, Math.min(first - Math.floor(most / 2), rows.length - most));
  const shown = rows.slice(start, start + most).map(({ row, isMarked }) => {
    const text = fitCode({ ...screen, width: screen.width - LABEL_WIDTH - 2 }, printableCode(row));
    const colour = row[0] === '+' ? 'green' : row[0] === '-' ? 'red' : 'dim';
    return `${isMarked ? paint(screen, 'bold', '>') : ' '} ${paint(screen, colour, text)}`;
  });
  return shown.length < rows.length && most === MAX_DIFF_ROWS
    ? [...shown, `(${shown.length} of ${count(rows.length, 'line')}; --json has all)`]
    : shown;
}

export function renderField(screen: Screen, label: string, text: string | null | undefined, most = Infinity): string[] {
  const rows = splitLines(text ?? '').flatMap((line) =>
    wrap(printableCode(line).replaceAll('\t', ' '), screen.width - LABEL_WIDTH),
  );
  return addLabel(screen, label, rows.length > most ? [...rows.slice(0, most), '…'] : rows);
}

function fitCode(screen: Screen, code: string): string {
  return screen.terminal ? truncate(code.replaceAll('\t', '  '), screen.width) : code;
}

export function resumeCommand({ command, session }: NonNullable<EditEvidence['resume']>): string {
  return command + quoteForShell(session);
}

export function quoteForShell(word: string): string {
  return /^[\w./:][\w./:-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
