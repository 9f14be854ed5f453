import path from 'node:path';
import { queryKey } from '../../cache/keys.ts';
import { askGit } from '../../git/run.ts';
import { namesSession } from '../../model/agent.ts';
import type { SessionJson } from '../../model/json/activity.ts';
import { isInRepository } from '../../snapshot/snapshot.ts';
import { stampOf } from '../../util/fs.ts';
import type { Context, Request } from '../context.ts';
import { measureSurvival, type SessionSurvival } from '../session/survival.ts';
import { findInstructionUse } from './instructions.ts';
import { findSession, openScope, type Scope } from './scope.ts';
import { loadSessionEvents, type SessionSummary, summarizeSession } from './sessions.ts';
import { describeTurns, type Turn } from './turns.ts';

export interface SessionStory extends Pick<SessionJson, 'instructions' | 'sharedBy'> {
  summary: SessionSummary;
  turns: Turn[];
  /** What became of the session's lines, or null when it wrote nothing in this repository. */
  survival: SessionSurvival | null;
}

/** Describes one session turn by turn. `id` is any unique start of a session's id, or `last`. */
export async function session(
  context: Context,
  request: Request & { all?: boolean; id: string },
): Promise<SessionStory> {
  const scope = await openScope(await context.snapshot(request), request.folder, request);
  const isOwn =
    request.id === 'last' || scope.everySession.some(({ id }) => namesSession(request.id.replace(/\?$/, ''), id));
  const shared =
    !isOwn && (await (await import('../session/shared.ts')).describeSharedSession(scope.snapshot, request.id));
  if (shared) return { ...shared, instructions: null, survival: null };
  const session = findSession(scope, request.id);
  const events = loadSessionEvents(scope, [session]).get(session) ?? [];
  const summary = summarizeSession(scope, session, events);
  const [instructions, survival] = await Promise.all([
    findInstructionUse(scope, session, events),
    loadSurvival(scope, summary),
  ]);
  return {
    summary,
    turns: describeTurns(scope, events, survival?.commits ?? []),
    instructions,
    survival,
    sharedBy: null,
  };
}

async function loadSurvival(
  { snapshot, root }: Scope,
  { id, written }: SessionSummary,
): Promise<SessionSurvival | null> {
  const names = written.flatMap(({ name }) => name ?? []);
  if (!isInRepository(snapshot) || names.length === 0) return null;
  const { repository, worktrees, config } = snapshot;
  const files = [
    ...worktrees.flatMap((worktree) => names.map((name) => `${worktree}/${name}`)),
    `${repository.gitFolder}/index`,
    `${repository.commonFolder}/logs/refs/stash`,
    // The mailmap decides which commits are the user's.
    '.mailmap',
    ...(config.get('mailmap.file') ?? []),
  ];
  const versions = files.map((name) => stampOf(path.resolve(root, name)));
  const tips = await askGit(repository.root, ['rev-list', '--no-walk', '--ignore-missing', '--all']);
  return snapshot.cache.through(queryKey(snapshot, 'session-survival', id, versions, tips), () =>
    measureSurvival(snapshot, id),
  );
}
