import path from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Conflict } from '../../engine/index.ts';
import type { SessionsJson } from '../../model/json/activity.ts';
import { renderCoverage } from '../../render/activity/coverage.ts';
import { renderSessionList, sessionJson } from '../../render/activity/sessions.ts';
import { wrapSentence } from '../../render/activity/words.ts';
import { SCHEMA } from '../../render/json.ts';
import { printable, shortSession } from '../../render/text.ts';
import { groupBy } from '../../util/collections.ts';
import { UserError } from '../../util/errors.ts';
import { realPath } from '../../util/fs.ts';
import { count, grouped } from '../../util/numbers.ts';
import { parseLimit, parseSince, parseUntil } from '../activity-options.ts';
import { ask } from '../ask.ts';
import { AUDIT_LOG, type OptionsOf } from '../options.ts';
import { currentScreen, show, showJson, warn } from '../output.ts';

type Options = OptionsOf<typeof define>;

const DEFAULT_LIMIT = 20;

export function define(command: Command) {
  return command
    .addOption(AUDIT_LOG)
    .argument('[id]', 'show this session turn by turn: any unique start of its id, or "last"')
    .option('--all', 'every session on this machine, not only those of this repository')
    .option('--since <when>', 'those active since: 2026-03-04, "2 hours ago", yesterday', parseSince)
    .option('--until <when>', 'those active before a date or a time', parseUntil)
    .option('-n, --limit <count>', `only the latest, or "all" (without --json: ${DEFAULT_LIMIT})`, parseLimit)
    .option('--json', 'print JSON')
    .addOption(
      new Option(
        '-p, --patch',
        "all of that session's work, which `git apply -R` backs out; if someone has built on it, no patch and exit status 1",
      ).conflicts('json'),
    )
    .option('--conflicts', 'with --patch: a patch all the same, which leaves conflict markers')
    .option('--turn <number>', 'with --patch: only that turn', parseTurn);
}

export async function run(id: string | undefined, options: Options): Promise<void> {
  if (!options.patch && (options.conflicts || options.turn !== undefined))
    throw new UserError(
      `${options.conflicts ? '--conflicts' : '--turn'} needs --patch`,
      'Run `cc-blame sessions ID --patch` with it.',
    );
  if (id !== undefined && [options.since, options.until, options.limit].some((value) => value !== undefined))
    warn('--since, --until and --limit do not go with an id, and are ignored; `cc-blame log --session` takes them');
  if (id !== undefined) return options.patch ? printPatch(id, options) : showSession(id, options);
  if (options.patch) throw new UserError('--patch needs a session', 'Give an id from `cc-blame sessions`, or "last".');
  return showSessionList(options);
}

function parseTurn(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give the number of a turn, from 1, as `cc-blame sessions ID` shows it.');
}

async function showSessionList(options: Options): Promise<void> {
  const { all, since, until, json, limit = json ? undefined : DEFAULT_LIMIT } = options;
  const { sessions, total, coverage } = await ask('sessions', { all, since, until, limit }, options);
  if (json) return showJson({ schema: SCHEMA, sessions: sessions.map(sessionJson), coverage } satisfies SessionsJson);
  const screen = currentScreen();
  const covered = renderCoverage(screen, coverage);
  if (total === 0) return show(coverage.sessions ? ['No session in that period.', ...covered] : covered);
  const more =
    sessions.length < total
      ? `The latest ${grouped(sessions.length)} of ${count(total, 'session')}; -n all shows them all. `
      : '';
  const next = wrapSentence(screen, `${more}\`cc-blame sessions ID\` shows one turn by turn.`, 'dim');
  return show([...renderSessionList(screen, coverage.scope, sessions), '', ...next, ...covered]);
}

async function showSession(id: string, options: Options): Promise<void> {
  const { storyJson, renderSessionStory } = await import('../../render/activity/session.ts');
  const story = await ask('session', { all: options.all, id }, options);
  return options.json ? showJson(storyJson(story)) : show(renderSessionStory(currentScreen(), story));
}

async function printPatch(id: string, options: Options): Promise<void> {
  const { renderConflicts, renderNotes, formatSessionPatch } = await import('../../render/review/session-patch.ts');
  const { all, turn, conflicts: withConflicts } = options;
  const patch = await ask('sessionPatch', { all, id, turn, withConflicts }, options);
  const screen = currentScreen();
  const bytes = Buffer.from(formatSessionPatch(patch), 'latin1');
  if (!screen.terminal) process.stdout.write(bytes);
  else await show(bytes.toString().split(/\r?\n/).slice(0, -1).map(printable));
  const warnOf = (heading: string, lines: string[]): void => {
    if (lines.length === 0) return;
    warn(heading);
    process.stderr.write(lines.map((line) => `  ${line}\n`).join(''));
  };
  const work = `${turn ? `turn ${turn} of ` : ''}session ${shortSession(patch.session)}`;
  const isRefused = patch.files.length === 0 && patch.conflicts.length > 0;
  const headingOf = ({ place }: Conflict): string => {
    if (isRefused) return `no patch, since ${work} cannot be backed out whole:`;
    return typeof place === 'string'
      ? 'the patch cannot restore these, and leaves them as they are:'
      : 'reversing the patch puts conflict markers around these lines:';
  };
  for (const [heading, conflicts] of groupBy(patch.conflicts, headingOf))
    warnOf(heading, renderConflicts(screen, { ...patch, conflicts }, patch.session));
  warnOf('the work also touched these files:', renderNotes(screen, patch));
  if (isRefused) {
    process.exitCode = 1;
    if (!withConflicts)
      warn('with --conflicts, the patch backs out the rest and leaves conflict markers at those lines');
  } else if (patch.files.length === 0) warn(`nothing of ${work} is left to back out here`);
  else if (path.relative(patch.root, realPath('.')))
    warn(`run \`git apply -R\` in ${patch.root}; from here it skips the files outside this folder`);
}
