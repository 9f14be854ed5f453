import type { ReportedFile, ReportResult } from '../../engine/index.ts';
import { type Contribution, contributorOf, listAgentVerdicts, sessionKey } from '../../model/contributors.ts';
import { sessionOf } from '../../model/session.ts';
import { tally } from '../../model/tally.ts';
import type { Verdict } from '../../model/verdict.ts';
import { count } from '../../util/numbers.ts';
import { listShares } from '../shares.ts';
import { paint, renderParagraphs, type Screen } from '../terminal/screen.ts';
import { measureWidest, widthOf } from '../terminal/width.ts';
import { joinParts, oneLine, pad, shortSession, truncate } from '../text.ts';
import { describeTouches } from '../totals.ts';
import { sortForReading } from './concerns.ts';
import { describeWork, fileName } from './report.ts';
import { shortenPaths } from './short-names.ts';

const MAX_SESSIONS = 5;
const MAX_FILES = 10;
const MIN_NAME_COLUMNS = 16;

/**
 * Renders the pre-commit hook's report: the files that agents touched, under their sessions, or nothing if there are
 * none.
 */
export function renderHook(screen: Screen, { files, scope, concerns, sessions }: ReportResult): string[] {
  if (sessions.length === 0) return [];
  const { counted, apart } = sortForReading(files, concerns);
  const shown = sessions.slice(0, MAX_SESSIONS);
  const groups = shown.map((session) => {
    const own = [...counted, ...apart].flatMap((file) => describeFile(file, sessionKey(session.verdict)) ?? []);
    const rows = own.slice(0, Math.floor(MAX_FILES / shown.length));
    return { session, rows, more: own.length - rows.length };
  });
  const all = groups.flatMap(({ rows }) => rows);
  const room = Math.max(MIN_NAME_COLUMNS, screen.width - 6 - measureWidest(all.map(({ work }) => work)));
  const paths = all.map(({ name }) => name);
  const width = Math.min(room, measureWidest(paths));
  const names = shortenPaths(paths, width);
  const rest = (indent: string, amount: number, noun: string): string[] =>
    amount ? [`${indent}and ${count(amount, `more ${noun}`)}; see \`cc-blame report\``] : [];
  return [
    ...renderParagraphs(screen, null, [
      `cc-blame: ${describeTouches(files, scope === 'staged' ? 'staged file' : 'file')}`,
    ]),
    ...groups.flatMap(({ session, rows, more }) => [
      `  ${describeSession(screen, session)}`,
      ...rows.map((row) => `    ${pad(names[all.indexOf(row)] ?? '', width)}  ${row.work}`),
      ...rest('    ', more, 'file'),
    ]),
    ...rest('  ', sessions.length - shown.length, 'session'),
  ];
}

function describeSession(screen: Screen, { verdict, prompt }: Contribution): string {
  const { tool, owner } = contributorOf(verdict);
  const id = sessionOf(verdict);
  const agent = (owner ? `${oneLine(owner.name)}'s ` : '') + oneLine(tool);
  if (id === null) return truncate(`${agent}, in no known session`, screen.width - 2);
  const session = `${verdict.session ? '' : 'inferred '}session ${shortSession(id)}`;
  if (!prompt) return truncate(`${agent}, ${session}`, screen.width - 2);
  const label = `(${agent === 'Claude' ? '' : `${agent} `}${session})`;
  const purpose = truncate(oneLine(prompt), Math.max(MIN_NAME_COLUMNS, screen.width - widthOf(label) - 5));
  return `"${purpose}" ${paint(screen, 'dim', label)}`;
}

/** Says what one session did to a file. Returns null if the session did not touch it. */
function describeFile(file: ReportedFile, session: string): { name: string; work: string } | null {
  const isOwn = (verdict: Verdict): boolean => sessionKey(verdict) === session;
  const verdicts = listAgentVerdicts(file).filter(isOwn);
  if (verdicts.length === 0) return null;
  const own = {
    ...file,
    lines: file.lines.filter(({ verdict }) => isOwn(verdict)),
    removed: file.removed.filter(isOwn),
  };
  const parts = listShares(tally(verdicts)).flatMap((share) => {
    const work = describeWork(own, share);
    if (share.actor === 'mixed') return work && `${work} since edited by hand`;
    return work && (share.isGuess ? `probably ${work}` : work);
  });
  return { name: fileName(file), work: joinParts(', ', ...parts, file.generated && 'generated') };
}
