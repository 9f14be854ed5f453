import { notice } from '@actions/core';
import type { ReportResult } from '../engine/index.ts';
import { isAgent } from '../model/agent.ts';
import { groupIntoRuns } from '../model/contributors.ts';
import { REDACTED } from '../model/edit.ts';
import { describeConcerns, sortForReading } from '../render/review/concerns.ts';
import { printable, truncate } from '../render/text.ts';

/** GitHub shows no more than this many notices from one step. */
const MAX_NOTICES = 10;
const MAX_NAME_COLUMNS = 100;

/** Adds a notice to each file that a reviewer should read first, at the first lines that an agent added to it. */
export function annotateConcerns({ files, concerns }: ReportResult): void {
  const notable = sortForReading(files, concerns).counted.filter(
    (file) => concerns.has(file) && !file.path.includes(REDACTED),
  );
  for (const file of notable.slice(0, MAX_NOTICES)) {
    const [run] = groupIntoRuns(file.lines.filter(({ verdict }) => isAgent(verdict)));
    const text = describeConcerns(concerns.get(file) ?? [], (name) => truncate(name, MAX_NAME_COLUMNS));
    notice(printable(text), {
      title: 'Read first',
      file: file.path,
      startLine: run?.start,
      endLine: run?.end,
    });
  }
}
