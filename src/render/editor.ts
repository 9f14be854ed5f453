import type { AnnotatedLine, EvidenceSummary } from '../engine/index.ts';
import { tally } from '../model/tally.ts';
import type { Verdict } from '../model/verdict.ts';
import { noEvidence, unreadableEdits } from './coverage.ts';
import { plainScreen } from './screen.ts';
import { oneLine, truncate } from './text.ts';
import { ago } from './time.ts';
import { shares } from './totals.ts';
import { who } from './who.ts';

const MAX_PURPOSE_COLUMNS = 50;

/** Who, when and what for, to stand after a line. `line` is null for one that is not saved. */
export function note(verdict: Verdict, line: AnnotatedLine | null): string {
  if (!line) return `${who(verdict)}, not saved yet`;
  const purpose = truncate(oneLine(line.explanation.purpose ?? 'not committed yet'), MAX_PURPOSE_COLUMNS);
  return `${who(verdict)}, ${ago(verdict.time)} · ${purpose}`;
}

/** Each actor's share of a file, and what the evidence lacks. */
export function fileSummary(verdicts: Verdict[], evidence: EvidenceSummary): string {
  const lacks = noEvidence(plainScreen(0), evidence, verdicts) ?? unreadableEdits(evidence);
  return [shares(tally(verdicts)), lacks].filter(Boolean).join('. ');
}
