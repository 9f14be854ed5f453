import type { Command } from 'commander';
import { coverageOf } from '../../queries/activity/coverage.ts';
import { latest } from '../../queries/activity/log.ts';
import { findSession, type Scope } from '../../queries/activity/scope.ts';
import { summariseSessions } from '../../queries/activity/sessions.ts';
import { coverageJson, coverageLines } from '../../render/activity/coverage.ts';
import { sessionJson, sessionListLines } from '../../render/activity/sessions.ts';
import { sentence } from '../../render/activity/words.ts';
import { SCHEMA } from '../../render/json.ts';
import { count, grouped } from '../../render/text.ts';
import { type ActivityOptions, openActivity, parseLimit, parseSince, parseUntil } from '../activity.ts';
import { addEvidenceOptions } from '../evidence.ts';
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
      const scope = await openActivity(options);
      await (id === undefined ? list(scope, options) : tell(scope, id, options));
    });
}

async function list(
  scope: Scope,
  { since = 0, until = Number.POSITIVE_INFINITY, limit, json }: SessionsOptions,
): Promise<void> {
  const found = scope.sessions.filter(({ first, last }) => last >= since && first <= until);
  const sessions = summariseSessions(scope, latest(found, limit ?? (json ? found.length : RECENT)).reverse());
  const coverage = coverageOf(scope);
  if (json) return showJson({ schema: SCHEMA, sessions: sessions.map(sessionJson), coverage: coverageJson(coverage) });
  const screen = currentScreen();
  const covered = coverageLines(screen, coverage);
  if (found.length === 0) return show(coverage.sessions ? ['No session in that period.', ...covered] : covered);
  const more =
    sessions.length < found.length
      ? `The latest ${grouped(sessions.length)} of ${count(found.length, 'session')}; -n all shows them all. `
      : '';
  const next = sentence(screen, `${more}\`cc-blame sessions ID\` shows one turn by turn.`, 'dim');
  return show([...sessionListLines(screen, scope, sessions), '', ...next, ...covered]);
}

async function tell(scope: Scope, id: string, { json }: SessionsOptions): Promise<void> {
  const [{ tellSession }, { storyJson, storyLines }] = await Promise.all([
    import('../../queries/activity/session.ts'),
    import('../../render/activity/session.ts'),
  ]);
  const story = await tellSession(scope, findSession(scope, id));
  return json ? showJson(storyJson(story)) : show(storyLines(currentScreen(), story));
}
