import type { Repository } from '../git/repository.ts';
import { tryGit } from '../git/run.ts';
import { findTracked } from '../git/working-tree/ignored.ts';
import { noteArchived } from '../recorder/archive.ts';
import { noteInstalled } from '../store/installations.ts';
import type { Store } from '../store/store.ts';
import type { Environment } from '../util/environment.ts';
import { UserError } from '../util/errors.ts';
import { readTextOrNull, writePrivate } from '../util/small-files.ts';
import { EXCLUSION, planAddition, readTarget, type Target } from './additions.ts';
import { planGitHook } from './git-hooks.ts';
import { planSetting } from './git-settings.ts';
import { LAUNCHER_KEY } from './hook-blocks.ts';
import { insert, unextended } from './insertions.ts';
import { findNonStrictSyntax } from './json-text.ts';
import { checkHookBan } from './managed.ts';
import type { Plan } from './plan.ts';
import {
  buildLauncherScript,
  buildRecorderCommand,
  findPrograms,
  type Programs,
  runsFromTemporaryCache,
} from './programs.ts';
import {
  addRecorder,
  disablesHooks,
  findRecorderCommands,
  hasRecorder,
  projectSettings,
  userSettings,
} from './settings.ts';
import { planSharing } from './sharing.ts';
import { checkClient, hasStrictClient } from './versions.ts';

export interface InitOptions {
  /** Whether to record in this repository alone. */
  project: boolean;
  /** Whether to also add the hooks that publish and fetch evidence. A string names the remote to publish to. */
  share: boolean | string;
}

export interface InitPlan extends Plan {
  /** Notes in the store that the recorder is on. Call it once the actions are done. */
  finish: (store: Store) => void;
}

export async function planInit(
  environment: Environment,
  found: Repository | null,
  { project, share }: InitOptions,
): Promise<InitPlan> {
  const repository = found?.bare ? null : found;
  if (!repository && (project || share)) {
    throw new UserError(`--${project ? 'project' : 'share'} needs a repository`, 'Run it inside a git working tree.');
  }
  const programs = findPrograms(environment);
  const own = project ? repository : null;
  const settings = own ? projectSettings(own.root) : userSettings(environment);
  const target: Target = { file: settings, what: 'recorder', repository: own?.commonFolder ?? null };
  const recorder = planRecorder(target, programs, hasStrictClient(environment));
  const parts: Plan[] = [recorder];
  if (own) parts.push(await planExclusion(programs.state, own, settings));
  if (repository)
    parts.push(await planGitHook(programs.state, repository, 'pre-commit'), await planLauncher(repository, programs));
  if (repository && share)
    parts.push(...(await planSharing(environment, repository, share === true ? undefined : share)));

  const notes = parts.flatMap((part) => part.notes);
  const obstacles = [...checkHookBan(environment), ...checkClient(environment)];
  notes.push(...obstacles.map(({ text, fix }) => `${text} ${fix}`));
  if (!repository) notes.push('For the pre-commit report, run `cc-blame init` inside each repository.');
  if (runsFromTemporaryCache(programs)) {
    notes.unshift(
      `cc-blame is running from a temporary cache, ${programs.command}. The hooks will stop without a word once that is cleared. Install cc-blame with \`npm install --global\`, and run \`cc-blame init\` from there.`,
    );
  }
  const finish = (store: Store): void => {
    noteInstalled(store, settings, recorder.wasOn);
    if (store.persistent) noteArchived(store.folder);
  };
  return { actions: parts.flatMap((part) => part.actions), notes, finish };
}

function planRecorder(target: Target, programs: Programs, forStrictClient: boolean): Plan & { wasOn: boolean } {
  const command = buildRecorderCommand(programs);
  try {
    const text = readTarget(target) ?? '';
    const wasOn = findRecorderCommands(text).length > 0;
    const nonStrictSyntax = findNonStrictSyntax(text);
    const obstacle = disablesHooks(text)
      ? '"disableAllHooks": true'
      : nonStrictSyntax && `${nonStrictSyntax}: Claude Code ignores a settings file that is not strict JSON`;
    const summary = 'add the recorder to Claude Code’s hooks';
    return {
      actions: hasRecorder(text, command, forStrictClient)
        ? []
        : [planAddition(programs.state, target, summary, (old) => addRecorder(old ?? '', command, forStrictClient))],
      notes: obstacle ? [`Nothing is recorded while ${target.file} has ${obstacle}.`] : [],
      wasOn,
    };
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new UserError(
      `could not parse ${target.file}: ${error.message}`,
      'Nothing was changed. Fix the file, then run `cc-blame init` again.',
    );
  }
}

async function planExclusion(stateFolder: string, { root, commonFolder }: Repository, settings: string): Promise<Plan> {
  if ((await findTracked(root, [settings])).size > 0) {
    throw new UserError(
      `git tracks ${settings}, and the recorder’s command holds this machine’s paths`,
      'Untrack it with `git rm --cached`, or run `cc-blame init` without --project.',
    );
  }
  if ((await tryGit(root, ['check-ignore', '--quiet', settings])).exitCode === 0) return { actions: [], notes: [] };
  const target: Target = { file: `${commonFolder}/info/exclude`, what: 'exclusion', repository: commonFolder };
  if (readTarget(target)?.includes(EXCLUSION)) return { actions: [], notes: [] };
  const action = planAddition(stateFolder, target, 'keep .claude/settings.local.json out of commits', (text) =>
    insert(unextended(text ?? ''), 0, EXCLUSION),
  );
  return { actions: [action], notes: [] };
}

/** Plans the script through which git hooks find cc-blame, and the setting that names it. */
async function planLauncher({ commonFolder }: Repository, programs: Programs): Promise<Plan> {
  const [{ launcher, state }, script] = [programs, buildLauncherScript(programs)];
  const actions = await planSetting(state, commonFolder, LAUNCHER_KEY, launcher);
  const apply = (): void => writePrivate(launcher, script, { mode: 0o700 });
  const summary = 'tell git hooks where cc-blame is';
  if (readTextOrNull(launcher) !== script) actions.unshift({ file: launcher, summary, apply });
  return { actions, notes: [] };
}
