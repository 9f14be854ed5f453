import { askGit, git } from '../git/run.ts';
import { PUSH_URL_KEY } from '../sharing/agreed-remote.ts';
import { unique } from '../util/collections.ts';
import { LAUNCHER_KEY, PULL_HOOK_KEY, PUSH_HOOK_KEY } from './hook-blocks.ts';
import { updateManifest } from './manifest.ts';
import type { SetupAction } from './plan.ts';

const configCall = (gitFolder: string, ...args: string[]): string[] => ['config', '-f', `${gitFolder}/config`, ...args];

/** Reads a setting from the repository's own config file. `gitFolder` is the git folder that its worktrees share. */
export function readLocalSetting(gitFolder: string, key: string): Promise<string | null> {
  return askGit(gitFolder, configCall(gitFolder, '--get', key));
}

export async function planSetting(
  stateFolder: string,
  gitFolder: string,
  key: string,
  ...values: string[]
): Promise<SetupAction[]> {
  if ((await askGit(gitFolder, configCall(gitFolder, '--get-all', key))) === values.join('\n')) return [];
  const apply = async (): Promise<void> => {
    updateManifest(stateFolder, ({ repositories }) => ({ repositories: unique([...repositories, gitFolder]) }));
    for (const [index, value] of values.entries())
      await changeSetting(gitFolder, index === 0 ? '--replace-all' : '--add', key, value);
  };
  return [{ file: `${gitFolder}/config`, summary: `set ${key}`, apply }];
}

export async function planUnsetting(gitFolder: string): Promise<SetupAction[]> {
  const actions: SetupAction[] = [];
  for (const key of [PUSH_HOOK_KEY, PUSH_URL_KEY, PULL_HOOK_KEY, LAUNCHER_KEY]) {
    if ((await readLocalSetting(gitFolder, key)) === null) continue;
    const apply = (): Promise<void> => changeSetting(gitFolder, '--unset-all', key);
    actions.push({ file: `${gitFolder}/config`, summary: `unset ${key}`, apply });
  }
  return actions;
}

async function changeSetting(gitFolder: string, action: string, key: string, ...value: string[]): Promise<void> {
  // simple-git warns of a write to any key that the call does not name among its settings.
  await git(gitFolder, configCall(gitFolder, action, key, ...value), { config: [`${key}=`] });
}
