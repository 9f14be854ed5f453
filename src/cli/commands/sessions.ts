import type { Command } from 'commander';
import { coverageJson, coverageLines } from '../../render/activity/coverage.ts';
import { sessionJson, sessionListLines } from '../../render/activity/sessions.ts';
import { sentence } from '../../render/activity/words.ts';
import { SCHEMA } from '../../render/json.ts';
import { count, grouped } from '../../render/text.ts';
import { type ActivityOptions, parseLimit, parseSince, parseUntil } from '../activity-options.ts';
import { ask } from '../ask.ts';
import { addEvidenceOptions } from '../options.ts';
import { currentScreen, show, showJson, warn } from '../output.ts';

interface SessionsOptions extends ActivityOptions {
  since?: number;
  until?: number;
  limit?: number;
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
    .action(async (id: string | undefined, options: SessionsOptions) => {
      if (id !== undefined && [options.since, options.until, options.limit].some((value) => value !== undefined))
        warn('--since, --until and --limit do not go with an id, and are ignored; `cc-blame log --session` takes them');
      await (id === undefined ? list(options) : tell(id, options));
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
