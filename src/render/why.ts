import type { Reason, Why } from '../engine/index.ts';
import type { Verdict } from '../model/verdict.ts';
import { splitLines } from '../util/text.ts';
import { codeText } from './blame.ts';
import { SCHEMA, verdictJson } from './json.ts';
import { paint, type Screen } from './screen.ts';
import { grounds, sentence } from './sentences.ts';
import { count, oneLine, printable, shortPath, truncate, wrap } from './text.ts';
import { ago, day, dayAndMinute } from './time.ts';

const LABEL_WIDTH = 10;
const MAX_CODE_LINES = 8;
const MAX_DIFF_ROWS = 30;
const MAX_TEXT_LINES = 12;

export function whyJson(why: Why): Record<string, unknown> {
  const rangeJson = (reason: Reason): Record<string, unknown> => {
    const { lines, verdict, evidence } = reason;
    return {
      start: lines[0]?.number,
      end: lines.at(-1)?.number,
      ...verdictJson(verdict),
      summary: sentence(reason),
      grounds: grounds(reason, why.evidenceSince),
      subject: verdict.commit?.subject ?? null,
      prompt: evidence?.prompt ?? verdict.shared?.prompt ?? null,
      task: evidence?.task ?? null,
      title: evidence?.title ?? null,
      permissionMode: evidence?.permissionMode ?? null,
      command: evidence?.command ?? null,
      hunks: evidence?.hunks ?? [],
      reads: evidence?.reads ?? null,
      resume: evidence?.resume ? `claude --resume ${shellWord(evidence.resume.session)}` : null,
      resumeFolder: evidence?.resume?.folder ?? null,
      auditLog: evidence?.log ?? null,
    };
  };
  return { schema: SCHEMA, files: [{ path: why.path, ranges: why.reasons.map(rangeJson) }] };
}

/** `root` is the repository's, from which paths are shown. */
export function renderWhy(screen: Screen, why: Why, root: string | null): string[] {
  return why.reasons.flatMap((reason, index) => {
    const { lines } = reason;
    const [first, last] = [lines[0]?.number, lines.at(-1)?.number];
    const code = lines
      .slice(0, MAX_CODE_LINES)
      .map(({ number, text }) =>
        fitCode(screen, `  ${String(number).padStart(String(last).length)}  ${codeText(text)}`),
      );
    const more = lines.length - code.length;
    return [
      ...(index ? [''] : []),
      ...wrap(
        `${shortPath(screen, why.path)}:${first === last ? first : `${first}-${last}`}: ${sentence(reason)}`,
        screen.width,
      ).map((line) => paint(screen, 'bold', line)),
      ...code,
      ...(more ? [`  and ${count(more, 'more line')}`] : []),
      '',
      ...field(screen, 'Why', grounds(reason, why.evidenceSince)),
      ...details(screen, reason, root),
    ];
  });
}

function details(screen: Screen, { verdict, evidence }: Reason, root: string | null): string[] {
  const { session, subagent, model, time, edit, shared } = verdict;
  const title = evidence?.title && `"${oneLine(evidence.title)}"`;
  const mode = evidence?.permissionMode && `${evidence.permissionMode} mode`;
  const named = session ?? (edit?.inferredSession && 'not logged; inferred from pauses in the log');
  const reads =
    evidence?.reads &&
    (evidence.reads.map((file) => shortPath(screen, file, root)).join(', ') || 'nothing before this edit');
  const { resume } = evidence ?? {};
  const goThere = resume?.folder && resume.folder !== root ? `cd ${shellWord(resume.folder)} && ` : '';
  return [
    ...field(screen, 'Prompt', evidence?.prompt ?? shared?.prompt),
    ...field(screen, 'Subagent', subagent && [subagent.type, subagent.id].filter(Boolean).join(' ')),
    ...field(screen, 'Its task', evidence?.task),
    ...field(screen, 'Session', [named, title].filter(Boolean).join(' ')),
    ...field(screen, 'Model', [model, mode].filter(Boolean).join(', ')),
    ...field(screen, 'Time', `${dayAndMinute(time)} (${ago(time)})`),
    ...field(screen, 'Log', evidence?.log && shortPath(screen, evidence.log, root)),
    ...field(screen, 'Read', reads),
    ...field(screen, 'Commit', commitName(verdict)),
    ...field(screen, 'Command', evidence?.command),
    ...labelled(screen, 'Edit', evidence ? diff(screen, evidence) : []),
    ...labelled(screen, 'Resume', resume ? [printable(`${goThere}claude --resume ${shellWord(resume.session)}`)] : []),
  ];
}

function commitName({ commit }: Verdict): string {
  return commit
    ? `${commit.id.slice(0, 7)} ${commit.subject} (${commit.author.name}, ${day(commit.authored)})`
    : 'not committed';
}

/** The rows around the line asked about, when there are too many to show. */
function diff(screen: Screen, { hunks, rows: [place] }: NonNullable<Reason['evidence']>): string[] {
  const rows = hunks.flatMap((hunk, index) => (index ? ['…', ...hunk] : hunk));
  const focus = place ? hunks.slice(0, place.hunk).flat().length + place.hunk + place.row : 0;
  const start = Math.max(0, Math.min(focus - MAX_DIFF_ROWS / 3, rows.length - MAX_DIFF_ROWS));
  const shown = rows.slice(start, start + MAX_DIFF_ROWS).map((row) => {
    const text = fitCode({ ...screen, width: screen.width - LABEL_WIDTH }, codeText(row));
    return paint(screen, row[0] === '+' ? 'green' : row[0] === '-' ? 'red' : 'dim', text);
  });
  return shown.length < rows.length
    ? [...shown, `(${shown.length} of ${count(rows.length, 'line')}; --json has all)`]
    : shown;
}

function field(screen: Screen, label: string, text: string | null | undefined): string[] {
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

function shellWord(word: string): string {
  return /^[\w./:][\w./:-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
