import { type Command, InvalidArgumentError } from 'commander';
import type { Activity, LogRequest } from '../../engine/index.ts';
import { EVENT_KINDS, type EventKind } from '../../model/event.ts';
import { USER } from '../../model/reader.ts';
import { renderCoverage } from '../../render/activity/coverage.ts';
import { createLogRenderer, eventJson } from '../../render/activity/log.ts';
import { wrapSentence } from '../../render/activity/words.ts';
import { checkPeriod } from '../../render/time.ts';
import { chunks } from '../../util/collections.ts';
import { count } from '../../util/numbers.ts';
import { parseLimit, parseSince, parseUntil } from '../activity-options.ts';
import { ask, withEngine } from '../ask.ts';
import { AUDIT_LOG, collect, type OptionsOf } from '../options.ts';
import { currentScreen, show, showJson, showWithoutPager } from '../output.ts';

type Options = OptionsOf<typeof define>;

const TERMINAL_LIMIT = 100;
const EVENTS_BEFORE_FOLLOWING = 10;
const MAX_TEXT_CHARS = 300;
const MAX_GREP_CHARS = 1000;
const LINES_PER_WRITE = 100;
const KIND_ALIASES: Record<string, EventKind> = {
  write: 'edit',
  bash: 'shell',
  loaded: 'instructions',
  done: 'subagent-stop',
};

export function define(command: Command) {
  return command
    .addOption(AUDIT_LOG)
    .option('--all', 'every session on this machine, not only those of this repository')
    .option('--session <id>', 'one session: any unique start of its id, or "last"')
    .option('--since <when>', 'from a date or a time: 2026-03-04, "2 hours ago", yesterday', parseSince)
    .option('--until <when>', 'up to a date or a time', parseUntil)
    .option('--path <glob>', 'what read, wrote or named a matching path (repeatable)', parsePaths)
    .option('--grep <text>', 'what has this text, in any case, in its prompt, reasons or command', parseText)
    .option('--kind <kinds>', `only these, with commas: ${EVENT_KINDS.join(', ')}`, parseKinds)
    .option(
      '-n, --limit <count>',
      `only the latest, or "all" (unfiltered on a terminal: ${TERMINAL_LIMIT})`,
      parseLimit,
    )
    .option('-f, --follow', 'keep printing events as they happen')
    .option('--json', 'one JSON object a line');
}

export async function run(options: Options): Promise<void> {
  const { json, all, session, since, until, grep, path: paths = [] } = options;
  checkPeriod(since, until);
  // Text output hides `stop` events by default, because the next prompt shows well enough where a turn ended.
  const kinds = options.kind ?? (json ? undefined : EVENT_KINDS.filter((kind) => kind !== 'stop'));
  const query = { all, session, since, until, kinds, paths, grep, textLength: json ? undefined : MAX_TEXT_CHARS };
  if (options.follow) return follow(query, options);

  const screen = currentScreen();
  const isFiltered = [session, since, until, grep, options.path, options.kind].some((filter) => filter !== undefined);
  const limit = options.limit ?? (screen.terminal && !json && !isFiltered ? TERMINAL_LIMIT : Number.POSITIVE_INFINITY);
  const { events, names, hasMore, coverage } = await ask('log', { ...query, limit }, options);
  if (json) return showEvents(events);
  const isEmpty = events.length === 0 && !hasMore;
  const covered = coverage.sessions || isEmpty ? renderCoverage(screen, coverage, session && '') : [];
  const cut = `The latest ${count(events.length, 'event')}; -n all shows them all.`;
  const lines = createLogRenderer(screen)(names, events);
  if (isEmpty) return show([isFiltered ? 'No event matches.' : 'No events.', ...covered]);
  // Pipes get the events alone, for grep and wc.
  if (!screen.terminal) return show(lines);
  const next =
    grep === undefined ? [] : wrapSentence(screen, '`cc-blame sessions ID` shows a session, and what it wrote.');
  return show([
    ...wrapSentence(screen, hasMore ? cut : `${count(events.length, 'event')}.`),
    ...lines,
    '',
    ...next,
    ...covered,
  ]);
}

async function follow(query: Omit<LogRequest, 'folder'>, options: Options): Promise<void> {
  const interruption = new AbortController();
  const limit = options.limit ?? (query.since === undefined ? EVENTS_BEFORE_FOLLOWING : undefined);
  const renderEvents = createLogRenderer(currentScreen());
  let isFirst = true;
  await withEngine(USER, options, async (engine, folder) => {
    for await (const { events, names } of engine.follow({ folder, ...query, limit, signal: interruption.signal })) {
      if (isFirst) for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interruption.abort());
      if (options.json) showEvents(events);
      else showWithoutPager(renderEvents(names, events));
      if (isFirst && process.stderr.isTTY) process.stderr.write('Waiting for Claude; Ctrl-C stops.\n');
      isFirst = false;
    }
  });
}

function showEvents(events: Activity[]): void {
  for (const batch of chunks(events, LINES_PER_WRITE)) showJson(...batch.map(eventJson));
}

function parseText(text: string): string {
  if (text === '' || text.length > MAX_GREP_CHARS)
    throw new InvalidArgumentError(`Give 1 to ${MAX_GREP_CHARS} characters to look for.`);
  return text;
}

function parsePaths(glob: string, earlier: string[] | undefined): string[] {
  if (glob === '') throw new InvalidArgumentError('Give a path or a pattern, such as "src/**".');
  return collect(glob, earlier);
}

function parseKinds(text: string, earlier: EventKind[] | undefined): EventKind[] {
  const kinds = text.split(',').map((spelled) => {
    const name = spelled
      .trim()
      .toLowerCase()
      .replace(/(?<!instruction)s$/, '');
    const kind = EVENT_KINDS.find((known) => known === name || known === KIND_ALIASES[name]);
    if (!kind) throw new InvalidArgumentError(`The kinds are ${EVENT_KINDS.join(', ')}.`);
    return kind;
  });
  return [...(earlier ?? []), ...kinds];
}
