import type { EvidenceSummary, Explanation } from '../../engine/index.ts';
import { tally } from '../../model/tally.ts';
import type { Verdict } from '../../model/verdict.ts';
import { describeUnreadableEdits, explainNoEvidence, explainUnrecorded } from '../coverage.ts';
import { describeShares } from '../shares.ts';
import { plainScreen } from '../terminal/screen.ts';
import { joinParts, oneLine, truncate } from '../text.ts';
import { ago } from '../time.ts';
import { who } from '../who.ts';

const MAX_PURPOSE_COLUMNS = 50;

export function whoAndWhen(verdict: Verdict, isSaved: boolean): string {
  return `${who(verdict)}, ${isSaved ? ago(verdict.time) : 'not saved yet'}`;
}

/** Says who wrote a line, when and what for, in the note that an editor shows after the line. */
export function renderLineNote({ verdict, purpose }: Explanation): string {
  return `${whoAndWhen(verdict, true)} · ${truncate(oneLine(purpose ?? 'not committed yet'), MAX_PURPOSE_COLUMNS)}`;
}

/** Gives each actor's share of a file, and says what the evidence lacks. */
export function summarizeFile(verdicts: Verdict[], evidence: EvidenceSummary): string {
  const lacks =
    explainNoEvidence(plainScreen(0), evidence, verdicts) ??
    describeUnreadableEdits(evidence) ??
    explainUnrecorded(evidence, verdicts);
  return joinParts('. ', describeShares(tally(verdicts)), lacks);
}
