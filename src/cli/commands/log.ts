import { type Command, InvalidArgumentError } from 'commander';
import { ingest } from '../../ingest/ingest.ts';
import { EVENT_KINDS, type EventKind } from '../../model/event.ts';
import { coverageOf } from '../../queries/activity/coverage.ts';
import { findLog, type LogQuery, latest } from '../../queries/activity/log.ts';
import { findSession, type Scope } from '../../queries/activity/scope.ts';
import { coverageLines } from '../../render/activity/coverage.ts';
import { eventJson, logWriter } from '../../render/activity/log.ts';
import { sentence } from '../../render/activity/words.ts';
import { count } from '../../render/text.ts';
import type { Activity } from '../../store/activity.ts';
import { lastRow } from '../../store/events.ts';
import { chunks } from '../../util/collections.ts';
import { UserError } from '../../util/errors.ts';
import { type ActivityOptions, openActivity, parseLimit, parseSince, parseUntil } from '../activity.ts';
import { addEvidenceOptions, ingestOptions } from '../evidence.ts';
import { currentScreen, show, showJson, warn } from '../output.ts';

interface LogOptions extends ActivityOptions {
  session?: string;
  since?: number;
  until?: number;
  path?: string[];
  kind?: EventKind[];
  limit?: number;
  follow?: boolean;
}

const ON_A_TERMINAL = 100;
const BEFORE_FOLLOWING = 10;
const LONGEST_TEXT_SHOWN = 300;
const LINES_A_WRITE = 100;
const OTHER_NAMES: Record<string, EventKind> = {
  write: 'edit',
  bash: 'shell',
  loaded: 'instructions',
  done: 'subagent-stop',
};

export function define(command: Command): void {
  addEvidenceOptions(command)
    .option('--all', 'every session on this machine, not only those of this repository')
    .option('--session <id>', 'one session: any unique start of its id, or "last"')
    .option('--since <when>', 'from a date or a time: 2026-03-04, "2 hours ago", yesterday', parseSince)
    .option('--until <when>', 'up to a date or a time', parseUntil)
    .option('--path <glob>', 'what read, wrote or named a matching path (repeatable)', parsePaths)
    .option('--kind <kinds>', `only these, with commas: ${EVENT_KINDS.join(', ')}`, parseKinds)
    .option('-n, --limit <count>', `only the latest, or "all" (unfiltered on a terminal: ${ON_A_TERMINAL})`, parseLimit)
    .option('-f, --follow', 'keep printing events as they happen')
    .option('--json', 'one JSON object a line')
    .action(run);
}

async function run(options: LogOptions): Promise<void> {
  const { json, since, until, path: paths = [] } = options;
  if (since !== undefined && until !== undefined && since > until) {
    throw new UserError('--since is later than --until', 'Swap them: --since is where the period starts.');
  }
  const scope = await openActivity(options);
  const session = options.session === undefined ? undefined : findSession(scope, options.session);
  // The next prompt shows well enough where a turn ended.
  const kinds = options.kind ?? (json ? undefined : EVENT_KINDS.filter((kind) => kind !== 'stop'));
  const query = { session, since, until, kinds, paths, textLength: json ? undefined : LONGEST_TEXT_SHOWN };
  if (options.follow) return follow(scope, query, options);

  const screen = currentScreen();
  const isFiltered = [session, since, until, options.path, options.kind].some((filter) => filter !== undefined);
  const limit = options.limit ?? (screen.terminal && !json && !isFiltered ? ON_A_TERMINAL : Number.POSITIVE_INFINITY);
  // One more tells whether any are left out.
  const found = findLog(scope, query, { limit: limit + 1 });
  const events = latest(found, limit);
  if (json) return showEvents(events);
  const coverage = coverageOf(scope, session && [session]);
  const covered = coverage.sessions || found.length === 0 ? coverageLines(screen, coverage, session && '') : [];
  const cut = `The latest ${count(events.length, 'event')}; -n all shows them all.`;
  const linesOf = logWriter(screen);
  const lines = events.flatMap((event) => linesOf(scope, event));
  if (found.length === 0) return show([isFiltered ? 'No event matches.' : 'No events.', ...covered]);
  // Pipes get the events alone, for grep and wc.
  if (!screen.terminal) return show(lines);
  return show([
    ...sentence(screen, events.length < found.length ? cut : `${count(found.length, 'event')}.`),
    ...lines,
    '',
    ...covered,
  ]);
}

async function follow(start: Scope, query: LogQuery, { json, limit, auditLog }: LogOptions): Promise<void> {
  const { followLog } = await import('../../queries/activity/follow.ts');
  const interruption = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interruption.abort());
  const linesOf = logWriter(currentScreen());
  const print = (scope: Scope, events: Activity[]): void => {
    if (json) showEvents(events);
    else process.stdout.write(events.flatMap((event) => linesOf(scope, event).map((line) => `${line}\n`)).join(''));
  };
  const after = lastRow(start.snapshot.store);
  const earlier = findLog(start, query, { limit: limit ?? (query.since === undefined ? BEFORE_FOLLOWING : undefined) });
  const shown = earlier.filter(({ row }) => row <= after);
  print(start, shown);
  if (process.stderr.isTTY) process.stderr.write('Waiting for Claude; Ctrl-C stops.\n');

  const said = new Set<string>();
  const warnOnce = (message: string): void => {
    if (!said.has(message)) warn(message);
    said.add(message);
  };
  const intake = { ...ingestOptions({ ...start.snapshot, auditLogs: auditLog }), warn: warnOnce };
  // What is wrong from the start was said when the evidence was opened.
  await ingest(start.snapshot.store, { ...intake, warn: (message) => said.add(message) });
  for await (const { scope, events } of followLog(start, query, { after, shown, intake, signal: interruption.signal }))
    print(scope, events);
}

function showEvents(events: Activity[]): void {
  for (const batch of chunks(events, LINES_A_WRITE)) {
    process.stdout.cork();
    for (const event of batch) showJson(eventJson(event));
    process.stdout.uncork();
  }
}

function parsePaths(glob: string, earlier: string[] = []): string[] {
  if (glob === '') throw new InvalidArgumentError('Give a path or a pattern, such as "src/**".');
  return [...earlier, glob];
}

function parseKinds(text: string, earlier: EventKind[] = []): EventKind[] {
  const kinds = text.split(',').map((spelled) => {
    const name = spelled
      .trim()
      .toLowerCase()
      .replace(/(?<!instruction)s$/, '');
    const kind = EVENT_KINDS.find((known) => known === name || known === OTHER_NAMES[name]);
    if (!kind) throw new InvalidArgumentError(`The kinds are ${EVENT_KINDS.join(', ')}.`);
    return kind;
  });
  return [...earlier, ...kinds];
}
