// What `import … from 'cc-blame'` gives. Each function resolves to what its command prints with `--json`.

import path from 'node:path';
import type { BlameSettings, Engine, EvidenceSummary } from '../engine/index.ts';
import { parseWhen } from '../engine/when.ts';
import type { BlameJson, PeriodJson, ReportJson, WhyJson } from '../model/json/lines.ts';
import { chooseScope } from '../model/report-scope.ts';
import { describeUnreadableEdits } from '../render/coverage.ts';
import { blameJson } from '../render/json.ts';
import { periodJson } from '../render/review/period.ts';
import { reportJson } from '../render/review/report.ts';
import { checkPeriod } from '../render/time.ts';
import { whyJson } from '../render/why.ts';
import { attempt, UserError } from '../util/errors.ts';
import { realPath, statIfThere } from '../util/fs.ts';
import { checkOptions, isTrace, listNames } from './check-arguments.ts';
import type { BlameOptions, CommonOptions, PeriodOptions, ReportOptions, WhyOptions } from './options.ts';
import { withThread } from './threads.ts';

export type * from '../model/json/common.ts';
export type * from '../model/json/lines.ts';
export type * from '../model/json/verdicts.ts';
export type * from './options.ts';

/** Who wrote each line of these files or folders, as `cc-blame --json PATH…` prints it. */
export async function blame(paths: string | readonly string[], options: BlameOptions = {}): Promise<BlameJson> {
  checkOptions('blame', options);
  const { lines, session, contents } = options;
  const result = await ask('blame', options, {
    ...toBlameSettings(options),
    paths: listNames(paths),
    ranges: lines && [...lines],
    session,
    contents: typeof contents === 'string' ? Buffer.from(contents) : contents,
  });
  return copyJson(blameJson(result.files));
}

/**
 * What the lines at these places, such as `src/cart.js:12`, are for, as `cc-blame why PLACE… --json` prints it.
 * With `{ trace }`, the places are those of a stack trace or a compiler's output, as for `why -`.
 */
export async function why(
  places: string | readonly string[] | { trace: string },
  options: WhyOptions = {},
): Promise<WhyJson> {
  checkOptions('why', options);
  const asked = isTrace(places) ? { trace: places.trace } : { places: listNames(places) };
  return copyJson(whyJson(await ask('why', options, { ...toBlameSettings(options), ...asked })));
}

/** How many lines were written in a period and how many still stand, as `cc-blame report --by GROUP --json` prints it. */
export function report(options: PeriodOptions): Promise<PeriodJson>;
/** Who wrote a change, as `cc-blame report --json` prints it. */
export function report(options?: ReportOptions): Promise<ReportJson>;
export async function report(options: ReportOptions | PeriodOptions = {}): Promise<ReportJson | PeriodJson> {
  const { since, until, by } = { ...options } as PeriodOptions;
  const isPeriod = [since, until, by].some((value) => value !== undefined);
  return isPeriod ? reportPeriod(options as PeriodOptions) : reportChange(options);
}

async function reportChange(options: ReportOptions): Promise<ReportJson> {
  checkOptions('report', options);
  const { range, staged, worktree, paths = [], session } = options;
  const request = { of: chooseScope(range, { staged, worktree }), paths: [...paths], session };
  return copyJson(reportJson(await ask('report', options, request)));
}

async function reportPeriod(options: PeriodOptions): Promise<PeriodJson> {
  checkOptions('report on a period', options);
  const { range, by = 'month', paths = [], session } = options;
  const [since, until] = [readMoment(options.since, 'start'), readMoment(options.until, 'end')];
  checkPeriod(since, until);
  const request = { range, paths: [...paths], session, since, until, by };
  return copyJson(periodJson(await ask('period', options, request)));
}

function readMoment(moment: string | Date | undefined, edge: 'start' | 'end'): number | null {
  return typeof moment === 'string' ? parseWhen(moment, edge) : (moment?.getTime() ?? null);
}

function toBlameSettings(options: WhyOptions): Omit<BlameSettings, 'folder'> {
  const { rev, ignoreWhitespace, detectMoves, detectCopies, ignoreRevs = [], ignoreRevsFiles = [] } = options;
  return {
    revision: rev,
    ignoreWhitespace,
    detectMoves,
    detectCopies,
    ignoreRevisions: [...ignoreRevs],
    ignoreRevisionsFiles: [...ignoreRevsFiles],
  };
}

async function ask<Name extends 'blame' | 'why' | 'report' | 'period'>(
  name: Name,
  { cwd = '.', env = process.env, signal, auditLogs = [], prompts = true, onWarning }: CommonOptions,
  request: Omit<Parameters<Engine[Name]>[0], 'folder'>,
): Promise<Awaited<ReturnType<Engine[Name]>>> {
  signal?.throwIfAborted();
  const folder = attempt(() => realPath(cwd));
  if (!folder || !statIfThere(folder)?.isDirectory())
    throw new UserError(`'${cwd}' is not a folder`, 'Give `cwd` one that exists.');
  if (auditLogs.includes('')) throw new UserError('--audit-log was given an empty name', 'Name a file or a folder.');
  const settings = { variables: { ...env }, auditLogs: auditLogs.map((file) => path.resolve(folder, file)) };
  // The warnings are passed on afterwards, so that an error in the caller's handler rejects this call alone.
  const warnings: string[] = [];
  const result = await withThread({ kind: 'user', prompts }, settings, (thread) =>
    thread.ask(name, { ...request, folder } as Parameters<Engine[Name]>[0], signal, (text) => warnings.push(text)),
  );
  const unreadable = describeUnreadableEdits((result as { evidence: EvidenceSummary }).evidence);
  for (const warning of unreadable ? [...warnings, unreadable] : warnings) onWarning?.(warning);
  return result;
}

/**
 * Makes a deep copy. The engine's results share objects, such as an author, so a caller's change to one line would
 * otherwise show in others.
 */
function copyJson<Json>(value: Json): Json {
  return JSON.parse(JSON.stringify(value));
}
