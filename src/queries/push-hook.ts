// Evidence is published only after git's own push, and only to the agreed remote. The pre-push hook merely prepares that.
import {
  formatRefUpdates,
  movesTrackingBranch,
  notePendingPush,
  parseRefUpdates,
  selectAwaited,
  takePendingPush,
  waitForPush,
} from '../git/remote/pushes.ts';
import { findPushTarget, findRemote, listPushUrls, type Remote } from '../git/remote/remotes.ts';
import { type GitConfig, type Repository, readConfig } from '../git/repository.ts';
import { withLazyFetching } from '../git/run.ts';
import { isHookInstalled } from '../setup/git-hooks.ts';
import { AFTER_PUSH, LAUNCHER_KEY } from '../setup/hook-blocks.ts';
import { applyPlan } from '../setup/plan.ts';
import { planMigration } from '../setup/sharing.ts';
import { agreedUrls, findAgreedRemote, hasRecordedRemote, isAgreed } from '../sharing/agreed-remote.ts';
import type { PromptPolicy } from '../sharing/prompts.ts';
import { pushEvidence } from '../sharing/push.ts';
import { UserError } from '../util/errors.ts';
import { type Context, locate, notInRepository, type Request } from './context.ts';

export interface PushHookRequest extends Request {
  /** The pre-push hook, the hook after a push, or the process that waits where git runs no such hook. */
  stage: 'before' | 'after' | 'background';
  /** The arguments and the input of a pre-push hook, which git calls once for each of a remote's push URLs. */
  remote?: string;
  url?: string;
  input: string;
  prompts: PromptPolicy;
  /** The pre-push hook was given options, which the hook after a push would not know of. */
  hasOptions: boolean;
}

export interface PushHookResult {
  postponed?: number;
  /** The input for a `background` stage that the caller has to start. */
  awaited?: string;
}

export async function pushHook(context: Context, request: PushHookRequest): Promise<PushHookResult> {
  const { repository, config } = await locate(request.folder);
  if (!repository) throw notInRepository(request.folder, 'push');
  const publish = async (remote: Remote): Promise<PushHookResult> => {
    const snapshot = await context.repoSnapshot(request, 'push');
    const options = { prompts: request.prompts, dryRun: false, inHook: true };
    return { postponed: (await withLazyFetching(() => pushEvidence(snapshot, remote, options))).postponed };
  };
  if (request.stage === 'after') {
    const remote = takePendingPush(repository);
    // The remote's URL may have changed since the pre-push hook noted the pending push.
    const urls = remote ? await listPushUrls(repository, remote.address) : [];
    return remote && urls.every((url) => isAgreed(repository, config, url)) ? publish(remote) : {};
  }

  const remote = await findAgreedTarget(repository, await migrateSharing(context, repository, config), request);
  if (!remote) return {};
  const updates = parseRefUpdates(request.input);
  if (request.stage === 'background') return (await waitForPush(repository, remote, updates)) ? publish(remote) : {};
  const isFollowedByHook =
    !request.hasOptions &&
    config.has(LAUNCHER_KEY) &&
    (await movesTrackingBranch(repository, config, remote, updates)) &&
    (await isHookInstalled(repository, AFTER_PUSH));
  if (isFollowedByHook) {
    await notePendingPush(repository, remote, updates);
    return {};
  }
  const awaited = selectAwaited(updates);
  return awaited.length ? { awaited: formatRefUpdates(awaited) } : publish(remote);
}

/** Records the agreed remote for a set-up from before that setting existed, and returns git's updated settings. */
export async function migrateSharing(context: Context, repository: Repository, config: GitConfig): Promise<GitConfig> {
  if (hasRecordedRemote(config)) return config;
  await applyPlan(await planMigration(context.environment, repository));
  const migrated = await readConfig(repository.root);
  const urls = agreedUrls(migrated).join(' and ');
  if (urls) context.warn(`your evidence now goes to ${urls} alone, once a push there has succeeded`);
  return migrated;
}

/** Returns where this push goes, if that is the agreed remote. */
async function findAgreedTarget(
  repository: Repository,
  config: GitConfig,
  request: PushHookRequest,
): Promise<Remote | null> {
  const { name } = await findRemote(repository, config, request.remote, 'push');
  const url = request.url ?? (await listPushUrls(repository, name))[0] ?? name;
  if (isAgreed(repository, config, url)) return findPushTarget(repository, name, url);
  // A push to some other remote is no fault, but the user has to learn that sharing has stopped altogether.
  if (await findAgreedRemote(repository, config)) return null;
  const [agreed] = agreedUrls(config);
  const cause = agreed ? `it may go to ${agreed} alone, which is not where this push goes` : 'no remote is agreed';
  throw new UserError(`${cause}; \`cc-blame init --share REMOTE\` chooses one`, '');
}
