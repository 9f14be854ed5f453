import type { EditEvidence, Explanation, Why } from '../engine/index.ts';
import { agentName } from '../model/agent.ts';
import { pathWithin } from '../util/paths.ts';
import { splitLines } from '../util/text.ts';
import { codeText } from './blame/blame.ts';
import { type Exchange, exchangeRows } from './exchange.ts';
import { SCHEMA, verdictJson } from './json.ts';
import { grounds, sentence } from './sentences.ts';
import { paint, paragraphs, type Screen } from './terminal/screen.ts';
import { count, oneLine, printable, shortPath, truncate, wrap } from './text.ts';
import { ago, day, dayAndMinute, isoTime } from './time.ts';

const LABEL_WIDTH = 10;
const MAX_CODE_LINES = 8;
const MAX_DIFF_ROWS = 15;
const MAX_TEXT_LINES = 17;
const MAX_READS = 5;

export function whyJson(why: Why): Record<string, unknown> {
  const rangeJson = (range: Explanation): Record<string, unknown> => {
    const { lines, verdict, evidence } = range;
    return {
      start: lines[0]?.number,
      end: lines.at(-1)?.number,
      ...verdictJson(verdict),
      summary: sentence(range),
      grounds: grounds(range, why.evidenceSince),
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
  return { schema: SCHEMA, files: [{ path: why.path, ranges: why.ranges.map(rangeJson) }] };
}

/** `root` is the repository's, from which paths are shown. */
export function renderWhy(screen: Screen, why: Why, root: string | null): string[] {
  return why.ranges.flatMap((range, index) => {
    const parts = [
      heading(screen, why.path, range),
      exchange(screen, range),
      change(screen, range),
      [...field(screen, 'Evidence', grounds(range, why.evidenceSince)), ...details(screen, range, root)],
    ];
    return parts.filter((rows) => rows.length).flatMap((rows, part) => (index || part ? ['', ...rows] : rows));
  });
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

export function change(screen: Screen, range: Explanation): string[] {
  return [...field(screen, 'Command', range.evidence?.command), ...labelled(screen, 'Edit', diff(screen, range))];
}

function details(screen: Screen, { verdict, evidence }: Explanation, root: string | null): string[] {
  const { session, subagent, model, time, edit } = verdict;
  const title = evidence?.title && `"${oneLine(evidence.title)}"`;
  const mode = evidence?.permissionMode && `${evidence.permissionMode} mode`;
  const named = session ?? (edit?.inferredSession && 'not logged; inferred from pauses in the log');
  const subagents = [subagent ?? [], evidence?.parents ?? []]
    .flat()
    .map(({ type, id }) => (type ? `${type} ${id}` : id));
  const { resume } = evidence ?? {};
  const goThere = resume?.folder && resume.folder !== root ? `cd ${shellWord(resume.folder)} && ` : '';
  return [
    ...field(screen, 'Session', [named, title].filter(Boolean).join(' ')),
    ...field(screen, 'Subagent', subagents.join(', started by ')),
    ...field(screen, 'Model', [model, mode].filter(Boolean).join(', ')),
    ...field(screen, 'Time', `${dayAndMinute(time)} (${ago(time)})`),
    ...field(screen, 'Log', evidence?.log && shortPath(screen, evidence.log, root)),
    ...field(screen, 'Read', evidence && readList(screen, evidence, root)),
    ...labelled(screen, 'Resume', resume ? [printable(goThere + resumeCommand(resume))] : []),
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
function diff(screen: Screen, range: Explanation): string[] {
  const marked = new Set(range.lines.map(({ editRow }) => `${editRow?.hunk} ${editRow?.row}`));
  const rows = hunksWith(range).flatMap(([index, hunk], position) => [
    ...(position ? [{ row: '…', isMarked: false }] : []),
    ...hunk.map((row, at) => ({ row, isMarked: marked.has(`${index} ${at}`) })),
  ]);
  const first = rows.findIndex(({ isMarked }) => isMarked);
  const start = Math.max(0, Math.min(first - Math.floor(MAX_DIFF_ROWS / 2), rows.length - MAX_DIFF_ROWS));
  const shown = rows.slice(start, start + MAX_DIFF_ROWS).map(({ row, isMarked }) => {
    const text = fitCode({ ...screen, width: screen.width - LABEL_WIDTH - 2 }, codeText(row));
    const colour = row[0] === '+' ? 'green' : row[0] === '-' ? 'red' : 'dim';
    return `${isMarked ? paint(screen, 'bold', '>') : ' '} ${paint(screen, colour, text)}`;
  });
  return shown.length < rows.length
    ? [...shown, `(${shown.length} of ${count(rows.length, 'line')}; --json has all)`]
    : shown;
}

export function field(screen: Screen, label: string, text: string | null | undefined): string[] {
  const rows = splitLines(text ?? '').flatMap((line) =>
    wrap(codeText(line).replaceAll('\t', ' '), screen.width - LABEL_WIDTH),
  );
  return labelled(
    screen,
    label,
    rows.length > MAX_TEXT_LINES ? [...rows.slice(0, MAX_TEXT_LINES), '… (--json has all)'] : rows,
  );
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

function shellWord(word: string): string {
  return /^[\w./:][\w./:-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
