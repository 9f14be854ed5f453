import { stripVTControlCharacters } from 'node:util';
import type { BlamedLine, EditEvidence, Explanation, WhyResult } from '../engine/index.ts';
import { agentName } from '../model/agent.ts';
import type { ExplainedRangeJson, WhyJson } from '../model/json/lines.ts';
import { sum } from '../util/collections.ts';
import { pathWithin } from '../util/paths.ts';
import { splitLines } from '../util/text.ts';
import { codeText } from './blame/blame.ts';
import { type Exchange, exchangeRows } from './exchange.ts';
import { fitWords } from './fit-words.ts';
import { SCHEMA, verdictJson } from './json.ts';
import { grounds, sentence } from './sentences.ts';
import { paint, paragraphs, type Screen } from './terminal/screen.ts';
import { widthOf } from './terminal/width.ts';
import { count, oneLine, printable, shortPath, truncate, wrap } from './text.ts';
import { ago, day, dayAndMinute, isoTime } from './time.ts';

const LABEL_WIDTH = 10;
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
      summary: sentence(range),
      grounds: grounds(range, evidenceSince),
      purpose: range.purpose,
      reasons: range.reasons.map(({ kind, text, time }) => ({ kind, text, time: isoTime(time) })),
      subject: verdict.commit?.subject ?? null,
      prompt: range.prompt,
      task: evidence?.task ?? null,
      title: evidence?.title ?? null,
      permissionMode: evidence?.permissionMode ?? null,
      command: evidence?.command ?? null,
      hunks: hunksWith(range).map(([, rows]) => rows),
      reads: evidence?.reads ?? null,
      earlierReads: evidence?.reads ? evidence.earlierReads : null,
      resume: evidence?.resume ? resumeCommand(evidence.resume) : null,
      resumeFolder: evidence?.resume?.folder ?? null,
      auditLog: evidence?.log ?? null,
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
  return withGaps(files.flatMap((file) => file.ranges.map((range) => renderRange(screen, file, range, isFull))));
}

function renderRange(screen: Screen, file: WhyResult['files'][number], range: Explanation, isFull: boolean): string[] {
  const head = heading(screen, file.path, range);
  const evidence = field(screen, 'Evidence', grounds(range, file.evidenceSince));
  const [said, facts] = [exchange(screen, range), [...evidence, ...details(screen, range, file.root)]];
  // A terminal wraps a row that is too long.
  const findRoom = (rows: string[]): number =>
    MAX_ROWS +
    Math.min(range.lines.length - 1, MAX_CODE_LINES) -
    sum(rows, (row) => Math.ceil(widthOf(stripVTControlCharacters(row)) / screen.width) || 1);
  const whole = withGaps([head, said, change(screen, range), facts]);
  if (isFull || findRoom(whole) >= 0) return whole;

  const more = paint(screen, 'dim', 'This is shortened; `cc-blame why --full` shows more.');
  const diffRows = findRoom(withGaps([head, said, change(screen, range, 1), [...facts, more]])) + 1;
  if (diffRows >= MIN_DIFF_ROWS) return withGaps([head, said, change(screen, range, diffRows), [...facts, more]]);

  // The words matter most. An edit that only adds shows little beyond the line itself.
  const edit = labelled(screen, 'Edit', diff(screen, range, MIN_DIFF_ROWS));
  const showsEdit =
    range.verdict.actor === 'mixed' || edit.some((row) => stripVTControlCharacters(row)[LABEL_WIDTH + 2] === '-');
  const command = field(
    screen,
    'Command',
    range.evidence?.command && truncate(oneLine(range.evidence.command.slice(0, 1000)), screen.width - LABEL_WIDTH),
  );
  const rest = [...command, ...(showsEdit ? edit : []), ...evidence, ...details(screen, range, file.root, true), more];
  const layOut = (room: number): string[] =>
    withGaps([head, exchange(screen, fitWords(withoutRepeatedSubject(range), room, screen.width - LABEL_WIDTH)), rest]);
  for (let room = Math.max(0, findRoom(layOut(0))) + 3; ; room--) {
    const rows = layOut(room);
    if (room === 0 || findRoom(rows) >= 0) return rows;
  }
}

/** A subject that opens the purpose need not take a second row beside the commit's author. */
function withoutRepeatedSubject(range: Explanation): Explanation {
  const { commit } = range.verdict;
  if (!commit || range.reasons.length === 0 || !range.purpose?.startsWith(commit.subject)) return range;
  const subject = truncate(commit.subject, REPEATED_SUBJECT_COLUMNS);
  return { ...range, verdict: { ...range.verdict, commit: { ...commit, subject } } };
}

/** Puts an empty row between the parts that have any rows. */
function withGaps(parts: string[][]): string[] {
  return parts.filter((rows) => rows.length).flatMap((rows, index) => (index ? ['', ...rows] : rows));
}

function heading(screen: Screen, path: string, range: Explanation): string[] {
  const { lines } = range;
  const [first, last] = [lines[0]?.number, lines.at(-1)?.number];
  const place = `${shortPath(screen, path)}:${first === last ? first : `${first}-${last}`}`;
  const code = lines
    .slice(0, MAX_CODE_LINES)
    .map(({ number, text }) => fitCode(screen, `  ${String(number).padStart(String(last).length)}  ${codeText(text)}`));
  const more = lines.length - code.length;
  return [
    ...paragraphs(screen, 'bold', [`${place}: ${sentence(range)}`]),
    ...code,
    ...(more ? [`  and ${count(more, 'more line')}`] : []),
  ];
}

export function exchange(screen: Screen, range: Explanation): string[] {
  return exchangeRows({ ...range, ...describeSpeakers(range) }).flatMap(([label, text]) =>
    field(screen, truncate(label, LABEL_WIDTH - 1), text).map((row) =>
      paint(screen, label === 'For' ? 'bold' : null, row),
    ),
  );
}

/** The parts of an exchange that are the same for all lines of a verdict. */
export function describeSpeakers({
  verdict,
  evidence,
}: Pick<Explanation, 'verdict' | 'evidence'>): Pick<Exchange, 'agent' | 'task' | 'subject' | 'commit'> {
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

export function change(screen: Screen, range: Explanation, diffRows = MAX_DIFF_ROWS): string[] {
  const command = field(screen, 'Command', range.evidence?.command, MAX_COMMAND_ROWS);
  return [...command, ...labelled(screen, 'Edit', diff(screen, range, diffRows))];
}

function details(screen: Screen, { verdict, evidence }: Explanation, root: string | null, isBrief = false): string[] {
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
  const goThere = resume?.folder && resume.folder !== root ? `cd ${shellWord(resume.folder)} && ` : '';
  const when = field(screen, 'Time', `${dayAndMinute(time)} (${ago(time)})`);
  const howToResume = labelled(screen, 'Resume', resume ? [printable(goThere + resumeCommand(resume))] : []);
  if (isBrief) return [...(verdict.commit ? [] : when), ...(resume ? howToResume : field(screen, 'Session', named))];
  return [
    ...field(screen, 'Session', [named, title].filter(Boolean).join(' ')),
    ...field(screen, 'Subagent', subagents.join(', started by ')),
    ...field(screen, 'Model', [model, mode].filter(Boolean).join(', ')),
    ...when,
    ...field(screen, 'Log', evidence?.log && shortPath(screen, evidence.log, root)),
    ...field(screen, 'Read', evidence && readList(screen, evidence, root)),
    ...howToResume,
  ];
}

/** The last files read, those of the edit's own turn first. */
function readList(screen: Screen, { reads, earlierReads, checkout }: EditEvidence, root: string | null): string | null {
  if (reads === null) return null;
  const nameOf = (file: string): string =>
    shortPath(screen, file, checkout !== null && pathWithin(checkout, file) !== null ? checkout : root);
  const list = (files: string[], room: number): string => {
    const shown = files.slice(-room).map(nameOf).join(', ');
    return files.length > room ? `${shown} and ${files.length - room} more` : shown;
  };
  const earlier =
    earlierReads.length && `in earlier turns: ${list(earlierReads, Math.max(1, MAX_READS - reads.length))}`;
  return [list(reads, MAX_READS), earlier].filter(Boolean).join('\n') || 'nothing before this edit';
}

/** The hunks that hold the lines, or else all, each with its index in the edit. */
function hunksWith({ hunks, lines }: Explanation): [index: number, rows: string[]][] {
  const holding = new Set(lines.flatMap(({ editRow }) => editRow?.hunk ?? []));
  return [...hunks.entries()].filter(([index]) => holding.size === 0 || holding.has(index));
}

/** The rows around the lines asked about, which are marked. */
function diff(screen: Screen, range: Explanation, most: number): string[] {
  const marked = new Set(range.lines.map(({ editRow }) => `${editRow?.hunk} ${editRow?.row}`));
  const rows = hunksWith(range).flatMap(([index, hunk], position) => [
    ...(position ? [{ row: '…', isMarked: false }] : []),
    ...hunk.map((row, at) => ({ row, isMarked: marked.has(`${index} ${at}`) })),
  ]);
  const first = rows.findIndex(({ isMarked }) => isMarked);
  const start = Math.max(0, Math.min(first - Math.floor(most / 2), rows.length - most));
  const shown = rows.slice(start, start + most).map(({ row, isMarked }) => {
    const text = fitCode({ ...screen, width: screen.width - LABEL_WIDTH - 2 }, codeText(row));
    const colour = row[0] === '+' ? 'green' : row[0] === '-' ? 'red' : 'dim';
    return `${isMarked ? paint(screen, 'bold', '>') : ' '} ${paint(screen, colour, text)}`;
  });
  return shown.length < rows.length && most === MAX_DIFF_ROWS
    ? [...shown, `(${shown.length} of ${count(rows.length, 'line')}; --json has all)`]
    : shown;
}

export function field(screen: Screen, label: string, text: string | null | undefined, most = Infinity): string[] {
  const rows = splitLines(text ?? '').flatMap((line) =>
    wrap(codeText(line).replaceAll('\t', ' '), screen.width - LABEL_WIDTH),
  );
  return labelled(screen, label, rows.length > most ? [...rows.slice(0, most), '…'] : rows);
}

function labelled(screen: Screen, label: string, rows: string[]): string[] {
  return rows.map(
    (row, index) => (index ? ' '.repeat(LABEL_WIDTH) : paint(screen, 'dim', label.padEnd(LABEL_WIDTH))) + row,
  );
}

function fitCode(screen: Screen, code: string): string {
  return screen.terminal ? truncate(code.replaceAll('\t', '  '), screen.width) : code;
}

export function resumeCommand({ command, session }: NonNullable<EditEvidence['resume']>): string {
  return command + shellWord(session);
}

export function shellWord(word: string): string {
  return /^[\w./:][\w./:-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
