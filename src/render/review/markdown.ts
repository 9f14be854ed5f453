import type { ReportedFile, ReportResult } from '../../engine/index.ts';
import { isAgent } from '../../model/agent.ts';
import { groupIntoRuns, listDistinctVerdicts, sessionKey, verdictsOf } from '../../model/contributors.ts';
import { REDACTED } from '../../model/edit.ts';
import { isGuess, tally } from '../../model/tally.ts';
import { isClaude, type Verdict } from '../../model/verdict.ts';
import { groupBy, sum } from '../../util/collections.ts';
import { count, grouped } from '../../util/numbers.ts';
import { explainUnrecorded } from '../coverage.ts';
import { describeAmount, describeShares, formatAddedAndRemoved, type Share } from '../shares.ts';
import { joinParts, makeFence, oneLine, printable, truncate } from '../text.ts';
import { describeLeftOut, describeTouches, listSharesOfChanges, tallyFiles, tallyForHeadline } from '../totals.ts';
import { whoInFull } from '../who.ts';
import { describeConcerns, foldOthers, sortForReading } from './concerns.ts';
import { describeScope, describeWork } from './report.ts';

/** GitHub takes 65,536 characters in a comment. This limit leaves some room for a heading of the user's own. */
const MAX_COMMENT_BYTES = 64_000;
const MAX_SESSIONS = 25;
const MAX_READ_FIRST = 20;
/** A table with more rows than this is folded away. */
const MAX_OPEN_ROWS = 10;
const MAX_RANGES = 6;
const MAX_PROMPT_COLUMNS = 140;
const MAX_NAME_COLUMNS = 100;

/** Renders the summary for a pull request. */
export function renderMarkdown(report: ReportResult): string[] {
  const { files, range, scope, session, concerns, evidence, webUrl } = report;
  const subject = range ? quote(oneLine(range.name)) : `the ${scope === 'staged' ? 'staged changes' : 'working tree'}`;
  const heading = [`### Who wrote ${describeScope(subject, report, quote)}`, ''];
  if (files.length === 0) return [...heading, 'No changes.'];

  const { counted, apart } = sortForReading(files, concerns);
  const { listed, folded } = foldOthers(counted);
  const shares = listSharesOfChanges(files);
  const newLines = tallyForHeadline(files);
  const unrecorded = explainUnrecorded(evidence, listDistinctVerdicts(files), quote);
  const headline = [
    `**${session === null ? describeTouches(files) : count(files.length, 'file')}.**`,
    newLines.length > 0 && `New lines: ${describeShares(newLines)}.`,
    describeLeftOut(files, 'new line'),
    unrecorded && `${unrecorded} \`cc-blame push\` shares evidence.`,
  ];
  const top = [...heading, joinParts(' ', ...headline), '', ...renderReadFirst(counted, concerns)];
  const sumRow = (name: string, members: ReportedFile[]): string[] => {
    const [added, removed] = [tallyFiles(members), tally(members.flatMap((file) => file.removed))];
    const cells = shares.map((share) => formatAddedAndRemoved(share, added, removed));
    return members.length ? [tableRow([name, ...cells, ''])] : [];
  };
  const tableHead = [
    tableRow(['File', ...shares.map(({ title }) => title), 'Claude’s line numbers']),
    tableRow([':--', ...shares.map(() => '--:'), ':--']),
    ...sumRow('**Total**', counted),
    ...sumRow('**Generated**', apart),
  ];
  const others = sumRow(count(folded.length, 'other file'), folded);
  const bottom = [...renderSessionTable(report), '', '<sub>By cc-blame.</sub>'];

  const blobs = webUrl && range ? locateBlobs(webUrl, range.end) : null;
  const rows = [...listed, ...apart].map((file) => renderFileRow(file, shares, blobs));
  const fileTable = (shown: string[]): string[] => {
    const more = rows.length - shown.length;
    const leftOut = more ? ['', `And ${count(more, 'more file')}, which the total includes.`] : [];
    return foldAway(count(files.length, 'file'), rows.length, [...tableHead, ...shown, ...others, ...leftOut]);
  };
  let room = MAX_COMMENT_BYTES - sum([...top, ...fileTable([]), ...bottom], sizeOf);
  const fitting = rows.filter((text) => {
    room -= sizeOf(text);
    return room >= 0;
  });
  return [...top, ...fileTable(fitting), ...bottom];
}

/** Puts a table of many rows behind its summary. */
export function foldAway(summary: string, rows: number, lines: string[]): string[] {
  return rows > MAX_OPEN_ROWS ? [`<details><summary>${summary}</summary>`, '', ...lines, '', '</details>'] : lines;
}

function quote(name: string): string {
  return codeSpan(truncate(name, MAX_NAME_COLUMNS));
}

function renderReadFirst(files: ReportedFile[], concerns: ReportResult['concerns']): string[] {
  const notable = files.filter((file) => concerns.has(file));
  const rows = notable
    .slice(0, MAX_READ_FIRST)
    .map(
      (file) =>
        `- ${codeSpan(truncate(file.path, 2 * MAX_NAME_COLUMNS, 'end'))}: ${describeConcerns(concerns.get(file) ?? [], quote)}`,
    );
  const more =
    notable.length > rows.length ? [`- And the table’s next ${count(notable.length - rows.length, 'file')}.`] : [];
  return rows.length ? ['**Read first**', '', ...rows, ...more, ''] : [];
}

/** Where the host shows the files of one commit, and what stands between the two numbers in a link to several lines. */
interface Blobs {
  url: string;
  rangeMark: string;
}

/**
 * Works out the links for GitHub or GitLab. A GitLab with no "gitlab" in its host name is recognized by a
 * `cc-blame.webUrl` that ends in `/-`.
 */
function locateBlobs(webUrl: string, commit: string): Blobs {
  const isGitLab = webUrl.endsWith('/-') || /^https?:\/\/[^/]*gitlab/i.test(webUrl);
  return isGitLab
    ? { url: `${webUrl.replace(/\/-$/, '')}/-/blob/${commit}`, rangeMark: '-' }
    : { url: `${webUrl}/blob/${commit}`, rangeMark: '-L' };
}

function renderFileRow(file: ReportedFile, shares: Share[], blobs: Blobs | null): string {
  const { path, oldPath, status } = file;
  // GitHub shows a Markdown file with no line numbers unless it is asked for plain text.
  const url =
    blobs &&
    status !== 'deleted' &&
    !path.includes(REDACTED) &&
    `${blobs.url}/${path.split('/').map(encodeURIComponent).join('/')}?plain=1`;
  const link = (text: string, anchor = ''): string => (url ? `[${text}](${escapeUrl(url + anchor)})` : text);
  const note = { added: ' (new)', deleted: ' (deleted)', renamed: ` (was ${codeSpan(oldPath)})`, modified: '' }[status];
  const own = file.lines.filter(({ verdict }) => isClaude(verdict));
  const ranges = groupIntoRuns(own, markOf);
  const links = ranges.slice(0, MAX_RANGES).map((run) => {
    const [{ start, end }, mark] = [run, markOf(run)];
    return start === end
      ? link(`${start}${mark}`, `#L${start}`)
      : link(`${start}–${end}${mark}`, `#L${start}${blobs?.rangeMark}${end}`);
  });
  const more = ranges.length > MAX_RANGES ? ` and ${count(ranges.length - MAX_RANGES, 'more range')}` : '';
  return tableRow([
    link(codeSpan(path)) + note + (file.generated ? ' (generated)' : ''),
    ...shares.map((share) => describeWork(file, share)),
    links.join(', ') + more,
  ]);
}

function markOf({ verdict }: { verdict: Verdict }): string {
  return verdict.actor === 'mixed' ? ' (hand-edited)' : isGuess(verdict) ? ' (probably)' : '';
}

function renderSessionTable({ sessions, files }: ReportResult): string[] {
  if (sessions.length === 0) return [];
  const added = groupBy(verdictsOf(files).filter(isAgent), sessionKey);
  const rows = sessions.slice(0, MAX_SESSIONS).map(({ verdict, prompt }) => {
    const purpose = prompt ? `"${oneLine(prompt)}"` : oneLine(verdict.commit?.subject ?? '');
    return tableRow([
      // Other people read the Markdown, so it names the user instead of saying "you".
      quote(whoInFull({ ...verdict, mine: false })),
      describeAmount(tally(added.get(sessionKey(verdict)) ?? [])),
      quote(oneLine(verdict.model ?? '')),
      codeSpan(truncate(purpose.slice(0, 4 * MAX_PROMPT_COLUMNS), MAX_PROMPT_COLUMNS)),
    ]);
  });
  const more = sessions.length > rows.length ? ['', `And ${grouped(sessions.length - rows.length)} more.`] : [];
  const head = [tableRow(['Session', 'Added', 'Model', 'What for']), tableRow([':--', '--:', ':--', ':--'])];
  return ['', ...foldAway(count(sessions.length, 'session'), rows.length, [...head, ...rows, ...more])];
}

/**
 * Puts outside text in a code span. Escapes would not do, because GitHub links @mentions, #references and URLs
 * everywhere but in code.
 */
export function codeSpan(text: string): string {
  if (text === '') return '';
  const shown = printable(text);
  const fence = makeFence(shown, 1);
  const padding = /^[` ]|[` ]$/.test(shown) ? ' ' : '';
  return fence + padding + shown + padding + fence;
}

function escapeUrl(url: string): string {
  return url.replace(/[()[\]<>`|\\"' ]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`);
}

export function tableRow(cells: string[]): string {
  return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
}

function sizeOf(line: string): number {
  return Buffer.byteLength(line) + 1;
}
