import path from 'node:path';
import { type Repository, readConfig } from '../git/repository.ts';
import { type Finding, findingsOn } from '../model/finding.ts';
import { agreedUrls, findAgreedRemote } from '../sharing/agreed-remote.ts';
import { readTextOrNull } from '../util/small-files.ts';
import { isExecutable, isHookInstalled } from './git-hooks.ts';
import { readLocalSetting } from './git-settings.ts';
import {
  AFTER_PUSH,
  buildHookBlock,
  type HookName,
  hasBlock,
  LAUNCHER_KEY,
  PULL_HOOK_KEY,
  PULL_HOOKS,
  PUSH_HOOK_KEY,
} from './hook-blocks.ts';
import { findHookLocation } from './hook-locations.ts';
import { findHookManager } from './hook-managers.ts';
import { findLaunched, isOtherBuild } from './programs.ts';

const { ok, warning, problem } = findingsOn('git-hooks');
const INIT_SHARE = 'Run `cc-blame init --share`.';

export async function checkGitHooks(repository: Repository): Promise<Finding[]> {
  const [launcher, shares, fetches] = await Promise.all(
    [LAUNCHER_KEY, PUSH_HOOK_KEY, PULL_HOOK_KEY].map((key) => readLocalSetting(repository.commonFolder, key)),
  );
  const manager = await findHookManager(repository);
  const findings: Finding[] = [];
  if (manager?.runsCcBlame) findings.push(ok(`${manager.name} runs the pre-commit report.`));
  else if (!launcher) findings.push(warning('The pre-commit report is not set up here.', 'Run `cc-blame init`.'));
  else findings.push(await checkHook(repository, 'pre-commit', launcher));
  if (launcher && shares === 'true') {
    findings.push(await checkHook(repository, 'pre-push', launcher), await checkAgreedRemote(repository));
    const text = `Without cc-blame in the ${AFTER_PUSH} hook, evidence is published in the background, and failures go unseen.`;
    if (!(await isHookInstalled(repository, AFTER_PUSH))) findings.push(warning(text, INIT_SHARE));
  }
  if (launcher && fetches === 'true')
    for (const name of PULL_HOOKS) findings.push(await checkHook(repository, name, launcher));
  else if (shares === 'true' && fetches === null)
    findings.push(warning('`git pull` does not fetch your team’s evidence.', INIT_SHARE));
  const launched = launcher && findLaunched(launcher);
  if (launched && isOtherBuild(path.dirname(launched))) {
    const text = `The git hooks run another version of cc-blame, ${launched}, which may not be able to open this store.`;
    findings.push(problem(text, 'Run `cc-blame init`.'));
  }
  return findings;
}

async function checkHook(repository: Repository, name: HookName, launcher: string): Promise<Finding> {
  const { file, isHusky } = await findHookLocation(repository, name);
  const init = name === 'pre-commit' ? 'Run `cc-blame init`.' : INIT_SHARE;
  const script = readTextOrNull(file) ?? '';
  if (!hasBlock(script, name)) return problem(`${file} does not run cc-blame.`, init);
  if (!isHusky && !isExecutable(file)) return problem(`${file} is not executable.`, 'Run `chmod +x` on it.');
  if (!findLaunched(launcher)) return problem(`The ${name} hook cannot find cc-blame through ${launcher}.`, init);
  if (![false, true].some((shared) => script.includes(buildHookBlock(name, shared))))
    return warning(`cc-blame’s lines in ${file} are not those that this version writes.`, init);
  return ok(`The ${name} hook is installed in ${file}.`);
}

async function checkAgreedRemote(repository: Repository): Promise<Finding> {
  const config = await readConfig(repository.root);
  const urls = agreedUrls(config).join(' and ');
  const fix = 'Run `cc-blame init --share REMOTE`.';
  if (!urls) return warning('No remote is recorded as the one to publish to.', fix);
  return (await findAgreedRemote(repository, config))
    ? ok(`The hooks publish to ${urls} alone.`)
    : warning(`The hooks publish to ${urls} alone, which is not where any remote pushes to.`, fix);
}
