import type { Repository } from '../git/repository.ts';
import { type Finding, findingsOn } from '../model/finding.ts';
import { textOrNull } from '../util/small-files.ts';
import { isExecutable } from './git-hooks.ts';
import { localSetting } from './git-settings.ts';
import { type HookName, hasBlock, LAUNCHER_KEY, PULL_HOOK_KEY, PULL_HOOKS, PUSH_HOOK_KEY } from './hook-blocks.ts';
import { hookLocation } from './hook-locations.ts';
import { hookManager } from './hook-managers.ts';
import { launcherWorks } from './programs.ts';

const { ok, warning, problem } = findingsOn('git-hooks');

export async function checkGitHooks(repository: Repository): Promise<Finding[]> {
  const [launcher, shares, fetches] = await Promise.all(
    [LAUNCHER_KEY, PUSH_HOOK_KEY, PULL_HOOK_KEY].map((key) => localSetting(repository.commonFolder, key)),
  );
  const manager = await hookManager(repository);
  const findings: Finding[] = [];
  if (manager?.runsCcBlame) findings.push(ok(`${manager.name} runs the pre-commit report.`));
  else if (!launcher) findings.push(warning('The pre-commit report is not set up here.', 'Run `cc-blame init`.'));
  else findings.push(await checkHook(repository, 'pre-commit', launcher));
  if (launcher && shares === 'true') findings.push(await checkHook(repository, 'pre-push', launcher));
  if (launcher && fetches === 'true')
    for (const name of PULL_HOOKS) findings.push(await checkHook(repository, name, launcher));
  else if (shares === 'true' && fetches === null)
    findings.push(warning('`git pull` does not fetch your team’s evidence.', 'Run `cc-blame init --share`.'));
  return findings;
}

async function checkHook(repository: Repository, name: HookName, launcher: string): Promise<Finding> {
  const { file, isHusky } = await hookLocation(repository, name);
  const init = name === 'pre-commit' ? 'Run `cc-blame init`.' : 'Run `cc-blame init --share`.';
  if (!hasBlock(textOrNull(file) ?? '', name)) return problem(`${file} does not run cc-blame.`, init);
  if (!isHusky && !isExecutable(file)) return problem(`${file} is not executable.`, 'Run `chmod +x` on it.');
  if (!launcherWorks(launcher)) return problem(`The ${name} hook cannot find cc-blame through ${launcher}.`, init);
  return ok(`The ${name} hook is installed in ${file}.`);
}
