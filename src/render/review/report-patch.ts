import type { ReportedHunk, ReportResult } from '../../engine/index.ts';
import { listDistinctVerdicts } from '../../model/contributors.ts';
import type { Verdict } from '../../model/verdict.ts';
import { unique } from '../../util/collections.ts';
import { printableCode } from '../blame/blame.ts';
import { paint, renderParagraphs, type Screen } from '../terminal/screen.ts';
import { measureWidest } from '../terminal/width.ts';
import { joinParts, oneLine, pad, truncate } from '../text.ts';
import { ACTOR_COLOURS, describePurpose, explainGuesses, who, whom } from '../who.ts';
import { describeConcerns, sortForReading } from './concerns.ts';
import { fileName, renderHeadline } from './report.ts';

const MAX_NAME_COLUMNS = 24;
const SIGN_COLOURS = { '+': 'green', '-': 'red', ' ': null } as const;
const TAB = '    ';

/** Renders the diff in reading order, with who added or removed each line in front of it. No line of code is cut. */
export function renderPatch(screen: Screen, report: ReportResult): string[] {
  const { files, concerns, patch } = report;
  const { counted, apart } = sortForReading(files, concerns);
  const purposeOf = (verdict: Verdict): string =>
    describePurpose({ verdict, lines: 0, prompt: patch?.purposes.get(verdict) ?? null });
  const body = [...counted, ...apart].flatMap((file) => {
    const hunks = patch?.hunks.get(file) ?? [];
    const own = concerns.get(file);
    const notes = joinParts(', ', file.status, file.binary && 'binary', file.generated && 'generated');
    const whole = `No lines to show. By ${whom(file.lastTouched)}: ${purposeOf(file.lastTouched)}`;
    return [
      '',
      paint(screen, 'bold', `=== ${fileName(file)} (${notes})`),
      ...renderParagraphs(screen, 'yellow', own ? [`${describeConcerns(own)}.`] : []),
      ...(hunks.length ? renderHunks(screen, hunks, purposeOf) : [truncate(whole, screen.width)]),
    ];
  });
  return [
    ...renderHeadline(screen, report),
    ...body,
    ...renderParagraphs(screen, 'dim', [explainGuesses(listDistinctVerdicts(files))]),
  ];
}

/** A purpose is given above the first row that it explains, and again only when its author's purpose changes. */
function renderHunks(screen: Screen, hunks: ReportedHunk[], purposeOf: (verdict: Verdict) => string): string[] {
  const verdicts = unique(hunks.flatMap(({ rows }) => rows.flatMap(({ verdict }) => verdict ?? [])));
  const names = new Map(verdicts.map((verdict) => [verdict, fitName(who(verdict))]));
  const width = measureWidest([...names.values()]);
  const purposes = new Map(verdicts.map((verdict) => [verdict, purposeOf(verdict)]));
  const room = Math.max(20, screen.width - width - 6);
  return hunks.flatMap((hunk) => {
    const said = new Map<string, string>();
    const rows = hunk.rows.flatMap(({ sign, text, verdict }) => {
      const name = (verdict && names.get(verdict)) ?? '';
      const gutter = paint(screen, verdict && ACTOR_COLOURS[verdict.actor], pad(name, width));
      const code = screen.terminal ? printableCode(text).replaceAll('\t', TAB) : printableCode(text);
      const row = `${gutter} ${paint(screen, SIGN_COLOURS[sign], `${sign} ${code}`.trimEnd())}`.trimEnd();
      const why = verdict && (verdict.commit || verdict.edit) && purposes.get(verdict);
      if (!why || said.get(name) === why) return row;
      said.set(name, why);
      return [paint(screen, 'dim', `${pad(name, width)} for: ${truncate(oneLine(why), room)}`), row];
    });
    return [paint(screen, 'cyan', formatHunkHeader(hunk)), ...rows];
  });
}

/** Cuts a name to the column's width, and keeps the `?` that marks a guess. */
function fitName(name: string): string {
  return name.endsWith('?') ? `${truncate(name.slice(0, -1), MAX_NAME_COLUMNS)}?` : truncate(name, MAX_NAME_COLUMNS);
}

/** As in git's diffs, a side with no lines is numbered by the line before it. */
function formatHunkHeader(hunk: ReportedHunk): string {
  const range = (start: number, other: string): string => {
    const { length } = hunk.rows.filter(({ sign }) => sign !== other);
    return `${length ? start + 1 : start},${length}`;
  };
  return `@@ -${range(hunk.oldStart, '+')} +${range(hunk.newStart, '-')} @@`;
}
