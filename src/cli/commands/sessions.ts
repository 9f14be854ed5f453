import path from 'node:path';
import { type Command, Option } from 'commander';
import { coverageJson, coverageLines } from '../../render/activity/coverage.ts';
import { sessionJson, sessionListLines } from '../../render/activity/sessions.ts';
import { sentence } from '../../render/activity/words.ts';
import { SCHEMA } from '../../render/json.ts';
import { count, grouped, printable, shortSession } from '../../render/text.ts';
import { UserError } from '../../util/errors.ts';
import { type ActivityOptions, parseLimit, parseSince, parseUntil } from '../activity-options.ts';
import { ask } from '../ask.ts';
import { addEvidenceOptions } from '../options.ts';
import { currentScreen, show, showJson, warn } from '../output.ts';

interface SessionsOptions extends ActivityOptions {
  since?: number;
  until?: number;
  limit?: number;
  patch?: boolean;
}

const RECENT = 20;

export function define(command: Command): void {
  addEvidenceOptions(command)
    .argument('[id]', 'show this session turn by turn: any unique start of its id, or "last"')
    .option('--all', 'every session on this machine, not only those of this repository')
    .option('--since <when>', 'those active since: 2026-03-04, "2 hours ago", yesterday', parseSince)
    .option('--until <when>', 'those active before a date or a time', parseUntil)
    .option('-n, --limit <count>', `only the latest, or "all" (without --json: ${RECENT})`, parseLimit)
    .option('--json', 'print JSON')
    .addOption(
      new Option('-p, --patch', "what still stands of that session's work; `| git apply -R` backs it out").conflicts(
        'json',
      ),
    )
    .action(async (id: string | undefined, options: SessionsOptions) => {
      if (id !== undefined && [options.since, options.until, options.limit].some((value) => value !== undefined))
        warn('--since, --until and --limit do not go with an id, and are ignored; `cc-blame log --session` takes them');
      if (id !== undefined) return options.patch ? printPatch(id, options) : tell(id, options);
      if (options.patch)
        throw new UserError('--patch needs a session', 'Give an id from `cc-blame sessions`, or "last".');
      return list(options);
    });
}

async function list(options: SessionsOptions): Promise<void> {
  const { all, since, until, json, limit = json ? undefined : RECENT } = options;
  const { sessions, total, coverage } = await ask(options, (engine, folder) =>
    engine.sessions({ folder, all, since, until, limit }),
  );
  if (json) return showJson({ schema: SCHEMA, sessions: sessions.map(sessionJson), coverage: coverageJson(coverage) });
  const screen = currentScreen();
  const covered = coverageLines(screen, coverage);
  if (total === 0) return show(coverage.sessions ? ['No session in that period.', ...covered] : covered);
  const more =
    sessions.length < total
      ? `The latest ${grouped(sessions.length)} of ${count(total, 'session')}; -n all shows them all. `
      : '';
  const next = sentence(screen, `${more}\`cc-blame sessions ID\` shows one turn by turn.`, 'dim');
  return show([...sessionListLines(screen, coverage.scope, sessions), '', ...next, ...covered]);
}

async function tell(id: string, options: SessionsOptions): Promise<void> {
  const { storyJson, storyLines } = await import('../../render/activity/session.ts');
  const story = await ask(options, (engine, folder) => engine.session({ folder, all: options.all, id }));
  return options.json ? showJson(storyJson(story)) : show(storyLines(currentScreen(), story));
}

async function printPatch(id: string, options: SessionsOptions): Promise<void> {
  const { leftOutLines, patchText } = await import('../../render/review/session-patch.ts');
  const { folder, ...patch } = await ask(options, async (engine, folder) => ({
    folder,
    ...(await engine.sessionPatch({ folder, all: options.all, id })),
  }));
  const screen = currentScreen();
  const bytes = Buffer.from(patchText(patch), 'latin1');
  if (!screen.terminal) process.stdout.write(bytes);
  else await show(bytes.toString().split(/\r?\n/).slice(0, -1).map(printable));
  const leftOut = leftOutLines(screen, patch);
  if (leftOut.length) {
    warn('left out of the patch:');
    process.stderr.write(leftOut.map((line) => `  ${line}\n`).join(''));
  }
  if (patch.files.length === 0) warn(`nothing of session ${shortSession(patch.session)} can be backed out here`);
  else if (path.relative(patch.root, folder))
    warn(`run \`git apply -R\` in ${patch.root}; from here it skips the files outside this folder`);
}
