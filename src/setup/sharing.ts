import { findUser } from '../git/identity.ts';
import { listPushUrls, listRemoteNames, withoutPassword } from '../git/remote/remotes.ts';
import { type Repository, readConfig } from '../git/repository.ts';
import { chooseRemote, findAgreedRemote, PUSH_URL_KEY } from '../sharing/agreed-remote.ts';
import type { Environment } from '../util/environment.ts';
import { UserError } from '../util/errors.ts';
import { pathWithin } from '../util/paths.ts';
import { isHookInstalled, planGitHook } from './git-hooks.ts';
import { planSetting } from './git-settings.ts';
import { PULL_HOOK_KEY, PULL_HOOKS, PUSH_HOOK_KEY, PUSH_HOOKS } from './hook-blocks.ts';
import { findHookLocation } from './hook-locations.ts';
import type { Plan } from './plan.ts';
import { findPrograms } from './programs.ts';

/** Plans what `init --share` adds. */
export async function planSharing(environment: Environment, repository: Repository, named?: string): Promise<Plan[]> {
  const { state } = findPrograms(environment);
  if (named !== undefined && !(await listRemoteNames(repository)).includes(named))
    throw new UserError(`'${withoutPassword(named)}' is not a remote of this repository`, '`git remote` lists them.');
  const plans = [await planAgreement(environment, repository, named)];
  for (const key of [PUSH_HOOK_KEY, PULL_HOOK_KEY])
    plans.push({ actions: await planSetting(state, repository.commonFolder, key, 'true'), notes: [] });
  for (const name of [...PUSH_HOOKS, ...PULL_HOOKS]) plans.push(await planGitHook(state, repository, name));
  return plans;
}

/**
 * Migrates a set-up that has recorded no remote. Nobody is asked, so this touches no hook that could be committed or
 * that serves other repositories.
 */
export async function planMigration(environment: Environment, repository: Repository): Promise<Plan> {
  const { actions } = await planAgreement(environment, repository);
  for (const name of (await isHookInstalled(repository, 'pre-push')) ? PUSH_HOOKS : []) {
    const { real, isInWorkingTree } = await findHookLocation(repository, name);
    const isOwn = [repository.root, repository.commonFolder].some((folder) => pathWithin(folder, real) !== null);
    if (isOwn && !isInWorkingTree)
      actions.push(...(await planGitHook(findPrograms(environment).state, repository, name)).actions);
  }
  return { actions, notes: [] };
}

async function planAgreement(environment: Environment, repository: Repository, named?: string): Promise<Plan> {
  const config = await readConfig(repository.root);
  const [user] = await findUser(repository, config, environment.variables);
  const name = named ?? (await findAgreedRemote(repository, config)) ?? (await chooseRemote(repository, config, user));
  const urls = name === undefined ? [''] : (await listPushUrls(repository, name)).map(withoutPassword);
  const actions = await planSetting(findPrograms(environment).state, repository.commonFolder, PUSH_URL_KEY, ...urls);
  if (name === undefined)
    return { actions, notes: ['Nothing is published until you name a remote: `cc-blame init --share REMOTE`.'] };
  const summary = `set ${PUSH_URL_KEY}, so that your evidence goes to ${urls.join(' and ')} and to no other remote`;
  return { actions: actions.map((action) => ({ ...action, summary })), notes: [] };
}
