import type { ReportedFile, ReportResult } from '../../engine/index.ts';
import { isOtherAgent } from '../../model/agent.ts';
import { type Contribution, runsOf, verdictsIn } from '../../model/contributors.ts';
import { REDACTED } from '../../model/edit.ts';
import { isGuess, type Party, type Tally, tally } from '../../model/tally.ts';
import { isClaude, type Verdict } from '../../model/verdict.ts';
import { sum } from '../../util/collections.ts';
import { linesBy, only, partyName, shareOf, shares } from '../shares.ts';
import { count, grouped, oneLine, printable, truncate } from '../text.ts';
import { caveats, headlineTally, partiesOfChanges, tallyFiles, touchedFiles } from '../totals.ts';
import { who } from '../who.ts';
import { concernsText, hasAgent, inReadingOrder } from './concerns.ts';
import { describeWork } from './report.ts';

/** In bytes. GitHub takes 65,536 characters in a comment; the rest is left for a heading of the user's own. */
const MAX_COMMENT_CHARS = 64_000;
const MAX_SESSIONS = 25;
const MAX_READ_FIRST = 20;
const MAX_RANGES = 6;
const MAX_PROMPT_COLUMNS = 140;
const MAX_NAME_COLUMNS = 100;

/** A pull-request summary. */
export function renderMarkdown(report: ReportResult): string[] {
  const { files, range, scope, concerns, sessions, webUrl } = report;
  const subject = range
    ? code(truncate(oneLine(range.name), MAX_NAME_COLUMNS))
    : `the ${scope === 'staged' ? 'staged changes' : 'working tree'}`;
  const heading = [`### Who wrote ${subject}`, ''];
  if (files.length === 0) return [...heading, 'No changes.'];

  const { counted, apart } = inReadingOrder(files, concerns);
  const parties = partiesOfChanges(files);
  const newLines = headlineTally(files);
  const headline = [
    `**${touchedFiles(files)}.**`,
    ...(newLines.length ? [`New lines: ${shares(newLines)}.`] : []),
    ...caveats(files, 'new line'),
  ];
  const total = (name: string, members: ReportedFile[]): string => {
    const [added, removed] = [tallyFiles(members), tally(members.flatMap((file) => file.removed))];
    return row([name, claudeShare(added), ...parties.map((party) => linesBy(party, added, removed)), '']);
  };
  const top = [
    ...heading,
    headline.join(' '),
    '',
    ...readFirst(counted, concerns),
    row(['File', 'Claude’s share', ...parties.map((party) => partyName(party, 'title')), 'Claude’s lines']),
    row([':--', '--:', ...parties.map(() => '--:'), ':--']),
    total('**Total**', counted),
    ...(apart.length ? [total('**Generated**', apart)] : []),
  ];
  const hasGuess = verdictsIn(files).some(isGuess);
  const bottom = [
    ...sessionTable(sessions.adding),
    '',
    `<sub>By cc-blame. ${hasGuess ? '? marks a guess. ' : ''}A line counts as a person’s when no evidence here points at ${verdictsIn(files).some(isOtherAgent) ? 'an agent' : 'Claude'}.</sub>`,
  ];

  const blobUrl = webUrl && range && `${webUrl}/blob/${range.end}`;
  const rows = [...counted, ...apart].map((file) => ({
    isAgents: hasAgent(file),
    text: fileRow(file, parties, blobUrl),
  }));
  const leftOut = (amount: number): string[] =>
    amount ? ['', `And ${count(amount, 'more file')}, which the total includes.`] : [];
  let room = MAX_COMMENT_CHARS - sum([...top, ...leftOut(rows.length), ...bottom], sizeOf);
  const fitting = new Set(
    rows
      .toSorted((a, b) => Number(b.isAgents) - Number(a.isAgents))
      .filter(({ text }) => {
        room -= sizeOf(text);
        return room >= 0;
      }),
  );
  const shown = rows.filter((one) => fitting.has(one)).map(({ text }) => text);
  return [...top, ...shown, ...leftOut(rows.length - shown.length), ...bottom];
}

function readFirst(files: ReportedFile[], concerns: ReportResult['concerns']): string[] {
  const notable = files.filter((file) => concerns.has(file));
  const quote = (name: string): string => code(truncate(name, MAX_NAME_COLUMNS));
  const rows = notable
    .slice(0, MAX_READ_FIRST)
    .map(
      (file) =>
        `- ${code(truncate(file.path, 2 * MAX_NAME_COLUMNS, 'end'))}: ${concernsText(concerns.get(file) ?? [], quote)}`,
    );
  const more =
    notable.length > rows.length ? [`- And the next ${grouped(notable.length - rows.length)} in the table.`] : [];
  return rows.length ? ['**Read first**', '', ...rows, ...more, ''] : [];
}

function fileRow(file: ReportedFile, parties: Party[], blobUrl: string | null): string {
  const { path, oldPath, status } = file;
  // GitHub shows a Markdown file with no line numbers unless it is asked for plain text.
  const url =
    blobUrl &&
    status !== 'deleted' &&
    !path.includes(REDACTED) &&
    `${blobUrl}/${path.split('/').map(encodeURIComponent).join('/')}?plain=1`;
  const link = (text: string, anchor = ''): string => (url ? `[${text}](${destination(url + anchor)})` : text);
  const note = { added: ' (new)', deleted: ' (deleted)', renamed: ` (was ${code(oldPath)})`, modified: '' }[status];
  const own = file.lines.filter(({ verdict }) => isClaude(verdict));
  const ranges = runsOf(own, markOf);
  const links = ranges.slice(0, MAX_RANGES).map((run) => {
    const [{ start, end }, mark] = [run, markOf(run)];
    return start === end ? link(`${start}${mark}`, `#L${start}`) : link(`${start}–${end}${mark}`, `#L${start}-L${end}`);
  });
  const more = ranges.length > MAX_RANGES ? ` and ${grouped(ranges.length - MAX_RANGES)} more` : '';
  return row([
    link(code(path)) + note + (file.generated ? ' (generated)' : ''),
    claudeShare(tallyFiles([file])),
    ...parties.map((party) => describeWork(file, party)),
    links.join(', ') + more,
  ]);
}

function markOf({ verdict }: { verdict: Verdict }): string {
  return verdict.actor === 'mixed' ? ' mixed' : isGuess(verdict) ? '?' : '';
}

function sessionTable(sessions: Contribution[]): string[] {
  if (sessions.length === 0) return [];
  const rows = sessions.slice(0, MAX_SESSIONS).map(({ verdict, lines, prompt }) => {
    const purpose = prompt ? `"${oneLine(prompt)}"` : oneLine(verdict.commit?.subject ?? '');
    return row([
      // Others read this, so nobody is "you".
      code(truncate(who({ ...verdict, mine: false }), MAX_NAME_COLUMNS)),
      grouped(lines),
      code(truncate(oneLine(verdict.model ?? ''), MAX_NAME_COLUMNS)),
      code(truncate(purpose.slice(0, 4 * MAX_PROMPT_COLUMNS), MAX_PROMPT_COLUMNS)),
    ]);
  });
  const more = sessions.length > rows.length ? ['', `And ${grouped(sessions.length - rows.length)} more.`] : [];
  return ['', row(['Session', 'New lines', 'Model', 'What for']), row([':--', '--:', ':--', ':--']), ...rows, ...more];
}

/** Claude's part of these lines, with those that a person went on to alter. */
function claudeShare(counts: Tally): string {
  return counts.length ? shareOf(only(counts, 'claude', 'mixed'), counts) || '0%' : '';
}

/** Text from outside. Escapes would not do: GitHub finds @mentions, #references and addresses in all but code. */
export function code(text: string): string {
  if (text === '') return '';
  const shown = printable(text);
  const fence = '`'.repeat((shown.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0) + 1);
  const padding = /^[` ]|[` ]$/.test(shown) ? ' ' : '';
  return fence + padding + shown + padding + fence;
}

function destination(url: string): string {
  return url.replace(/[()[\]<>`|\\"' ]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`);
}

export function row(cells: string[]): string {
  return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
}

function sizeOf(line: string): number {
  return Buffer.byteLength(line) + 1;
}
