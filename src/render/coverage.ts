import type { EvidenceSummary } from '../engine/index.ts';
import { isGuess } from '../model/tally.ts';
import type { Verdict } from '../model/verdict.ts';
import { unique } from '../util/collections.ts';
import { canonicalPath } from '../util/paths.ts';
import { paragraphs, type Screen } from './terminal/screen.ts';
import { count, oneLine, shortPath } from './text.ts';
import { ago, day } from './time.ts';

const MAX_NAMES = 4;

/** The closing lines of an answer: what its marks mean, and how far the evidence reaches. */
export function footer(screen: Screen, summary: EvidenceSummary, verdicts: Iterable<Verdict>): string[] {
  const all = unique(verdicts);
  const notes = [
    all.some(isGuess) && '? marks a guess; `cc-blame why FILE:LINE` says what it rests on.',
    noEvidence(screen, summary, all) ?? sourcesUsed(summary, all),
    ageOfShared(summary, all),
    summary.folders.length > 1 && ownSources(summary) && foldersRead(screen, summary),
    summary.damaged > 0 && `${count(summary.damaged, 'damaged record')} had to be skipped; see \`cc-blame doctor\`.`,
    unreadableEdits(summary),
  ];
  return paragraphs(screen, 'dim', notes);
}

export function unreadableEdits({ unreadable }: EvidenceSummary): string | null {
  return unreadable ? `${count(unreadable, 'edit')} in an unknown format could not be read; update cc-blame.` : null;
}

/** What to say when neither this machine nor git holds evidence that bears on these verdicts; else null. */
export function noEvidence(screen: Screen, summary: EvidenceSummary, verdicts: readonly Verdict[]): string | null {
  if (ownSources(summary) || teamSources(verdicts).length) return null;
  const places = summary.folders
    .flatMap((folder) => [folder, `${folder}/../audit.log`])
    .map((place) => shortPath(screen, canonicalPath(place)));
  return (
    `No Claude Code evidence was found in ${places.join(' or ')}, so lines show ${fallback(verdicts)}. ` +
    'If it is kept elsewhere, set CLAUDE_CONFIG_DIR or pass --audit-log FILE; `cc-blame init` records from now on.'
  );
}

function sourcesUsed(summary: EvidenceSummary, verdicts: readonly Verdict[]): string {
  const sources = [ownSources(summary), ...teamSources(verdicts)].filter(Boolean);
  return `Evidence: ${sources.join('; ')}. Lines it does not explain show ${fallback(verdicts)}.`;
}

/** Said wherever a pull could change the answer, to those who work with shared evidence. */
function ageOfShared({ pulled, isSharing }: EvidenceSummary, verdicts: readonly Verdict[]): string | null {
  const restsOnIt = verdicts.some(({ shared }) => shared && !shared.isNote);
  if (!restsOnIt && !((pulled !== null || isSharing) && verdicts.some(({ mine }) => !mine))) return null;
  const age = pulled === null ? 'may be out of date' : `was fetched ${ago(pulled)}, on ${day(pulled)}`;
  return `Shared evidence ${age}; \`cc-blame pull\` refreshes it.`;
}

function foldersRead(screen: Screen, { folders }: EvidenceSummary): string {
  return `Transcripts are read from ${folders.map((folder) => shortPath(screen, canonicalPath(folder))).join(', ')}.`;
}

function ownSources({ sessions, periods }: EvidenceSummary): string | null {
  const starts = Object.values(periods).flatMap((period) => period?.first ?? []);
  const kinds = [sessions > 0 && count(sessions, 'session'), periods['audit-log'] && 'an audit log'].filter(Boolean);
  return starts.length ? `${kinds.join(' and ')} since ${day(Math.min(...starts))} on this machine` : null;
}

function teamSources(verdicts: readonly Verdict[]): string[] {
  const shared = verdicts.flatMap((verdict) => verdict.shared ?? []);
  const names = unique(shared.filter(({ isNote }) => !isNote).map(({ by }) => oneLine(by.name || by.email))).sort();
  const named = names.length > MAX_NAMES ? count(names.length, 'teammate') : names.join(', ');
  return [...(named ? [`what ${named} shared`] : []), ...(shared.some(({ isNote }) => isNote) ? ['git-ai notes'] : [])];
}

function fallback(verdicts: readonly Verdict[]): string {
  const isCredited = verdicts.some(({ source }) => source === 'commit');
  return `the git author${isCredited ? ', or the tool that their commit credits' : ''}`;
}
