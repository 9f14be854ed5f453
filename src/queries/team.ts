import { findUser } from '../git/identity.ts';
import { hasFetchedSincePull } from '../git/remote/last-pull.ts';
import { findRemote } from '../git/remote/remotes.ts';
import { withLazyFetching } from '../git/run.ts';
import type { PullResult, PushResult } from '../model/sharing-results.ts';
import { findAgreedRemote } from '../sharing/agreed-remote.ts';
import { fetchEvidence, listFetchedCheckpoints, pullCheckpoints, pullEvidence } from '../sharing/pull.ts';
import { type PushOptions, pushEvidence, retractEvidence } from '../sharing/push.ts';
import { usesShared } from '../snapshot/team/setting.ts';
import { type Context, locate, notInRepository, type Request } from './context.ts';

export interface PushRequest extends Request, PushOptions {
  /** A name or a URL. The default is the agreed remote, or else git's own. */
  remote?: string;
  retract?: boolean;
}

export async function push(context: Context, request: PushRequest): Promise<PushResult> {
  const snapshot = await context.repoSnapshot(request, 'push');
  const { repository, config } = snapshot;
  const name = request.remote ?? (await findAgreedRemote(repository, config));
  const remote = await findRemote(repository, config, name, 'push');
  if (request.retract) return retractEvidence(snapshot, remote, request.dryRun);
  return withLazyFetching(() => pushEvidence(snapshot, remote, request));
}

export async function pull(context: Context, request: Request & { remote?: string }): Promise<PullResult> {
  const { repository, config } = await locate(request.folder);
  if (!repository) throw notInRepository(request.folder, 'pull');
  const [remote, [user]] = await Promise.all([
    findRemote(repository, config, request.remote, 'pull'),
    findUser(repository, config, context.environment.variables),
  ]);
  return withLazyFetching(async () => ({
    ...(await pullEvidence(repository, remote, user)),
    checkpoints: usesShared(config) ? await pullCheckpoints(repository, remote) : { amount: 0, changed: 0 },
  }));
}

/**
 * Does the work of `pull` for a git hook, but only after git has fetched: a merge or a rebase of local work must not
 * reach the network.
 */
export async function refresh(context: Context, request: Request & { remote?: string }): Promise<void> {
  const { repository, config } = await locate(request.folder);
  if (!repository || !hasFetchedSincePull(repository)) return;
  // `git pull` leaves its command line here.
  const [command, ...words] = context.environment.variables.GIT_REFLOG_ACTION?.split(' ') ?? [];
  const pulled = words.find((word) => command === 'pull' && config.has(`remote.${word.toLowerCase()}.url`));
  const remote = await findRemote(repository, config, request.remote ?? pulled, 'pull');
  await fetchEvidence(repository, remote);
  // Checkpoints can take gigabytes, so a hook only keeps up those that the user has pulled before.
  if (usesShared(config) && (await listFetchedCheckpoints(repository, remote)).size)
    await pullCheckpoints(repository, remote);
}
