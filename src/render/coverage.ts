import type { EvidenceSummary } from '../engine/index.ts';
import { isUnrecorded } from '../model/tally.ts';
import type { Verdict } from '../model/verdict.ts';
import { groupBy, unique } from '../util/collections.ts';
import { count, grouped } from '../util/numbers.ts';
import { canonicalPath } from '../util/paths.ts';
import { joinWithAnd } from './activity/words.ts';
import { renderParagraphs, type Screen } from './terminal/screen.ts';
import { oneLine, shortPath } from './text.ts';
import { ago, day } from './time.ts';

const MAX_NAMES = 4;

/** Renders the closing lines of an answer, which say how far the evidence reaches. */
export function renderFooter(screen: Screen, summary: EvidenceSummary, verdicts: Iterable<Verdict>): string[] {
  const all = unique(verdicts);
  const notes = [
    explainUnrecorded(summary, all),
    explainNoEvidence(screen, summary, all) ?? describeSourcesUsed(summary, all),
    describeSharedAge(summary, all),
    describeUnpulledCheckpoints(summary, all),
    summary.folders.length > 1 && describeOwnSources(summary) && describeFoldersRead(screen, summary),
    summary.damaged > 0 && `${count(summary.damaged, 'damaged record')} had to be skipped; see \`cc-blame doctor\`.`,
    describeUnreadableEdits(summary),
  ];
  return renderParagraphs(screen, 'dim', notes);
}

/**
 * Says what "unrecorded" means, and whose evidence is missing. `spellName` formats a name for a reader who is not the
 * user.
 */
export function explainUnrecorded(
  summary: EvidenceSummary,
  verdicts: readonly Verdict[],
  spellName?: (name: string) => string,
): string | null {
  const unrecorded = verdicts.filter(isUnrecorded);
  if (unrecorded.length === 0) return null;
  const start = findFirstRecordTime(summary);
  const people = [...groupBy(unrecorded, ({ mine, author }) => (mine ? null : oneLine(author.name || author.email)))];
  const names = people
    .sort(([a, some], [b, others]) => Number(b === null) - Number(a === null) || others.length - some.length)
    .map(([name, own]) => {
      if (name !== null) return spellName?.(name) ?? name;
      const user = spellName?.(oneLine(own[0]?.author.name ?? '')) ?? 'you';
      return start !== null && own.every(({ time }) => time < start) ? `${user} (before ${day(start)})` : user;
    });
  const shown = names.length > MAX_NAMES ? names.slice(0, MAX_NAMES - 1) : names;
  const more = names.length > shown.length ? [`${grouped(names.length - shown.length)} others`] : [];
  return `Unrecorded lines show their git author but may be an agent's: evidence is missing for ${joinWithAnd([...shown, ...more])}.`;
}

export function describeUnreadableEdits({ unreadable }: EvidenceSummary): string | null {
  return unreadable ? `${count(unreadable, 'edit')} in an unknown format could not be read; update cc-blame.` : null;
}

/** Says that neither this machine nor git holds evidence for these verdicts. Returns null if either does. */
export function explainNoEvidence(
  screen: Screen,
  summary: EvidenceSummary,
  verdicts: readonly Verdict[],
): string | null {
  if (describeOwnSources(summary) || listTeamSources(verdicts).length) return null;
  const places = summary.folders
    .flatMap((folder) => [folder, `${folder}/../audit.log`])
    .map((place) => shortPath(screen, canonicalPath(place)));
  return (
    `No Claude Code evidence was found in ${places.join(' or ')}, so lines show ${describeFallback(verdicts)}. ` +
    'If it is kept elsewhere, set CLAUDE_CONFIG_DIR or pass --audit-log FILE; `cc-blame init` records from now on.'
  );
}

export function describeSourcesUsed(summary: EvidenceSummary, verdicts: readonly Verdict[]): string {
  const sources = [describeOwnSources(summary), ...listTeamSources(verdicts)].filter(Boolean);
  return `Evidence: ${sources.join('; ') || 'none'}. Lines it does not explain show ${describeFallback(verdicts)}.`;
}

/** Says how old the shared evidence is, if the user works with such evidence and a pull could change the answer. */
function describeSharedAge({ pulled, isSharing }: EvidenceSummary, verdicts: readonly Verdict[]): string | null {
  const restsOnIt = verdicts.some(({ shared }) => shared && !shared.isNote && !shared.checkpoint);
  if (!restsOnIt && !((pulled !== null || isSharing) && verdicts.some(({ mine }) => !mine))) return null;
  const age = pulled === null ? 'may be out of date' : `was fetched ${ago(pulled)}, on ${day(pulled)}`;
  return `Shared evidence ${age}; \`cc-blame pull\` refreshes it.`;
}

/**
 * Suggests a pull when commits name checkpoints in Entire's newer layout, whose refs a clone does not fetch. Such a
 * checkpoint is recognized by its longer id.
 */
function describeUnpulledCheckpoints(
  { usesShared, pulled }: EvidenceSummary,
  verdicts: readonly Verdict[],
): string | null {
  const namesRef = ({ mine, commit }: Verdict): boolean =>
    !mine && Boolean(commit?.checkpoints?.some(({ length }) => length > 12));
  const mayLack = usesShared && pulled === null && !verdicts.some(({ shared }) => shared?.checkpoint);
  return mayLack && verdicts.some(namesRef)
    ? 'These commits name checkpoints of Entire’s; `cc-blame pull` fetches them.'
    : null;
}

function describeFoldersRead(screen: Screen, { folders }: EvidenceSummary): string {
  return `Transcripts are read from ${folders.map((folder) => shortPath(screen, canonicalPath(folder))).join(', ')}.`;
}

function findFirstRecordTime({ periods }: EvidenceSummary): number | null {
  const starts = Object.values(periods).flatMap((period) => period?.first ?? []);
  return starts.length ? Math.min(...starts) : null;
}

function describeOwnSources(summary: EvidenceSummary): string | null {
  const [{ sessions, periods }, start] = [summary, findFirstRecordTime(summary)];
  const kinds = [sessions > 0 && 'sessions', periods['audit-log'] && 'an audit log'].filter(Boolean);
  return start === null ? null : `${kinds.join(' and ')} since ${day(start)} on this machine`;
}

function listTeamSources(verdicts: readonly Verdict[]): string[] {
  const shared = verdicts.flatMap((verdict) => verdict.shared ?? []);
  const publishers = shared.flatMap(({ by, isNote, checkpoint }) => (isNote || checkpoint ? [] : by));
  const names = unique(publishers.map(({ name, email }) => oneLine(name || email))).sort();
  const named = names.length > MAX_NAMES ? count(names.length, 'teammate') : names.join(', ');
  return [
    ...(named ? [`what ${named} shared`] : []),
    ...(shared.some(({ isNote }) => isNote) ? ['git-ai notes'] : []),
    ...(shared.some(({ checkpoint }) => checkpoint) ? ['Entire’s checkpoints'] : []),
  ];
}

function describeFallback(verdicts: readonly Verdict[]): string {
  const isCredited = verdicts.some(({ source }) => source === 'commit');
  return `the git author${isCredited ? ', or the tool that their commit credits' : ''}`;
}
