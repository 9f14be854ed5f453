import fs from 'node:fs';
import path from 'node:path';
import type { Repository } from '../git/repository.ts';
import { pathWithin } from '../util/paths.ts';
import { readTextOrNull } from '../util/small-files.ts';
import { planAddition, readTarget, type Target } from './additions.ts';
import {
  AFTER_PUSH,
  addBlock,
  buildHookBlock,
  FORMER_HOOK_SUFFIX,
  type HookName,
  hasBlock,
  isShellScript,
  RUN_FORMER_HOOK,
  SHEBANG,
} from './hook-blocks.ts';
import { findHookLocation } from './hook-locations.ts';
import { findHookManager } from './hook-managers.ts';
import { unextended } from './insertions.ts';
import type { Plan } from './plan.ts';

const PURPOSES: Record<HookName, string> = {
  'pre-commit': 'report what Claude touched before each commit',
  'pre-push': 'note where each push goes',
  'reference-transaction': 'publish your evidence once a push has succeeded',
  'post-merge': 'fetch your team’s evidence after each pull',
  'post-rewrite': 'fetch your team’s evidence after a pull that rebases',
};

/** Plans how to make git run cc-blame at one hook, while whatever runs there now keeps working. */
export async function planGitHook(stateFolder: string, repository: Repository, name: HookName): Promise<Plan> {
  const manager = name === 'pre-commit' ? await findHookManager(repository) : null;
  if (manager?.runsCcBlame) return { actions: [], notes: [] };
  const { file, real, isHusky, isInWorkingTree, isTracked } = await findHookLocation(repository, name);
  const skipped = (reason: string): Plan => ({ actions: [], notes: [`The ${name} hook is not installed: ${reason}`] });
  if (fs.statSync(path.dirname(file), { throwIfNoEntry: false })?.isDirectory() === false) {
    return skipped(`core.hooksPath is ${path.dirname(file)}, which turns git hooks off.`);
  }
  const isOwn = [repository.root, repository.commonFolder].some((folder) => pathWithin(folder, file) !== null);
  const target: Target = { file, what: name, repository: isOwn ? repository.commonFolder : null };
  const script = readTarget(target);
  const block = buildHookBlock(name, path.parse(real).name !== name);
  const notes = manager
    ? [`${manager.name} may overwrite ${file}. To keep the report, add this to ${manager.file}:\n\n${manager.entry}`]
    : [];
  if (script?.includes(block)) return { actions: [], notes: [] };
  if (script !== null && !isHusky && !isExecutable(file)) {
    return skipped(`${file} is not executable, so git skips it. Delete it or \`chmod +x\` it, then run init again.`);
  }
  if (isInWorkingTree)
    notes.push(`${real} may be committed: it holds no path, and is silent for those without cc-blame.`);

  if (script === null || isHusky || isShellScript(script)) {
    const bare = SHEBANG + (script?.includes(RUN_FORMER_HOOK) ? RUN_FORMER_HOOK : '');
    const extend = (text: string | null): ReturnType<typeof addBlock> => addBlock(text ?? bare, block);
    return { actions: [planAddition(stateFolder, target, PURPOSES[name], extend)], notes };
  }
  const movedTo = file + FORMER_HOOK_SUFFIX;
  if ((isTracked && real === file) || fs.existsSync(movedTo)) {
    // Without the hook after a push, the pre-push hook publishes from the background.
    if (name === AFTER_PUSH) return { actions: [], notes: [] };
    const call = `cc-blame ${name === 'pre-commit' ? 'report' : name === 'pre-push' ? 'push' : 'pull'} --hook`;
    return skipped(`${file} is not a shell script. Make it run \`${call}\`.`);
  }
  const wrapper = SHEBANG + buildHookBlock(name) + RUN_FORMER_HOOK;
  const summary = `${PURPOSES[name]}, then run the present hook, renamed to ${path.basename(movedTo)}`;
  return {
    actions: [planAddition(stateFolder, { ...target, movedTo }, summary, () => unextended(wrapper))],
    notes: [],
  };
}

/** Whether git will run cc-blame's lines at this hook. */
export async function isHookInstalled(repository: Repository, name: HookName): Promise<boolean> {
  const { file, isHusky } = await findHookLocation(repository, name);
  return hasBlock(readTextOrNull(file) ?? '', name) && (isHusky || isExecutable(file));
}

export function isExecutable(file: string): boolean {
  return process.platform === 'win32' || ((fs.statSync(file, { throwIfNoEntry: false })?.mode ?? 0) & 0o100) !== 0;
}
