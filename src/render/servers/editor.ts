import type { EvidenceSummary, Explanation } from '../../engine/index.ts';
import { tally } from '../../model/tally.ts';
import type { Verdict } from '../../model/verdict.ts';
import { explainUnrecorded, noEvidence, unreadableEdits } from '../coverage.ts';
import { describeShares } from '../shares.ts';
import { plainScreen } from '../terminal/screen.ts';
import { oneLine, truncate } from '../text.ts';
import { ago } from '../time.ts';
import { who } from '../who.ts';

const MAX_PURPOSE_COLUMNS = 50;

export function whoAndWhen(verdict: Verdict, isSaved: boolean): string {
  return `${who(verdict)}, ${isSaved ? ago(verdict.time) : 'not saved yet'}`;
}

/** Who, when and what for, to stand after a line. */
export function note({ verdict, purpose }: Explanation): string {
  return `${whoAndWhen(verdict, true)} · ${truncate(oneLine(purpose ?? 'not committed yet'), MAX_PURPOSE_COLUMNS)}`;
}

/** Each actor's share of a file, and what the evidence lacks. */
export function fileSummary(verdicts: Verdict[], evidence: EvidenceSummary): string {
  const lacks =
    noEvidence(plainScreen(0), evidence, verdicts) ??
    unreadableEdits(evidence) ??
    explainUnrecorded(evidence, verdicts);
  return [describeShares(tally(verdicts)), lacks].filter(Boolean).join('. ');
}
