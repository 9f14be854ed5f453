import type { Grouping } from '../engine/index.ts';
import type { Reader } from '../model/reader.ts';
import { checkPeriod, periodJson, renderPeriod, renderPeriodMarkdown } from '../render/review/period.ts';
import { ask } from './ask.ts';
import type { EvidenceOptions } from './options.ts';
import { currentScreen, show, showJson, warnOfUnreadable } from './output.ts';

export interface PeriodOptions {
  since?: number;
  until?: number;
  by?: Grouping;
  session?: string;
}

/** Runs `cc-blame report --since WHEN --by GROUP`. */
export async function showPeriod(
  reader: Reader,
  { range, paths }: { range?: string; paths: string[] },
  format: 'text' | 'markdown' | 'json',
  options: EvidenceOptions & PeriodOptions,
): Promise<void> {
  const { since = null, until = null, by = 'month', session } = options;
  checkPeriod(since, until);
  const found = await ask('period', { range, paths, session, since, until, by }, options, reader);
  if (format !== 'json')
    return show(format === 'text' ? renderPeriod(currentScreen(), found) : renderPeriodMarkdown(found));
  warnOfUnreadable(found.evidence);
  showJson(periodJson(found));
}
