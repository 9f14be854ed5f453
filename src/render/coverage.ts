import type { EvidenceSummary } from '../engine/index.ts';
import type { Verdict } from '../model/verdict.ts';
import { canonicalPath } from '../util/paths.ts';
import { paint, type Screen } from './screen.ts';
import { count, shortPath, wrap } from './text.ts';
import { day } from './time.ts';
import { who } from './who.ts';

/** The closing lines of an answer: what its marks mean, and how far the evidence reaches. */
export function footer(screen: Screen, summary: EvidenceSummary, verdicts: Iterable<Verdict>): string[] {
  const all = [...new Set(verdicts)];
  const notes = [
    all.some((verdict) => who(verdict).endsWith('?')) &&
      '? marks a guess; `cc-blame why FILE:LINE` says what it rests on.',
    coverage(screen, summary),
    summary.damaged > 0 && `${count(summary.damaged, 'damaged record')} had to be skipped; see \`cc-blame doctor\`.`,
    unreadableEdits(summary),
  ];
  return notes.flatMap((note) => (note ? wrap(note, screen.width) : [])).map((line) => paint(screen, 'dim', line));
}

export function unreadableEdits({ unreadable }: EvidenceSummary): string | null {
  return unreadable ? `${count(unreadable, 'edit')} in an unknown format could not be read; update cc-blame.` : null;
}

export function hasEvidence({ periods }: EvidenceSummary): boolean {
  return Object.values(periods).some(Boolean);
}

export function noEvidence(screen: Screen, { folders }: EvidenceSummary): string {
  const places = folders
    .flatMap((folder) => [folder, `${folder}/../audit.log`])
    .map((place) => shortPath(screen, canonicalPath(place)));
  return (
    `No Claude Code evidence was found in ${places.join(' or ')}, so lines show the git author. ` +
    'If it is kept elsewhere, set CLAUDE_CONFIG_DIR or pass --audit-log FILE; `cc-blame init` records from now on.'
  );
}

function coverage(screen: Screen, summary: EvidenceSummary): string {
  if (!hasEvidence(summary)) return noEvidence(screen, summary);
  const { sessions, periods } = summary;
  const since = Math.min(...Object.values(periods).flatMap((period) => period?.first ?? []));
  const kinds = [sessions > 0 && count(sessions, 'session'), periods['audit-log'] && 'an audit log']
    .filter(Boolean)
    .join(' and ');
  return `Evidence: ${kinds} since ${day(since)}. Lines it does not explain show the git author.`;
}
