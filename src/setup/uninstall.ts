import fs from 'node:fs';
import type { Repository } from '../git/repository.ts';
import { unique } from '../util/collections.ts';
import type { Environment } from '../util/environment.ts';
import { UserError } from '../util/errors.ts';
import { removeFile } from '../util/small-files.ts';
import { planRemoval, type Target } from './additions.ts';
import { planUnsetting } from './git-settings.ts';
import { HOOK_NAMES } from './hook-blocks.ts';
import { findHookLocation } from './hook-locations.ts';
import { readManifest, updateManifest } from './manifest.ts';
import type { Plan, SetupAction } from './plan.ts';
import { findPlugin } from './plugin.ts';
import { findPrograms } from './programs.ts';
import { projectSettings, userSettings } from './settings.ts';

export interface UninstallPlan extends Plan {
  /** The settings files from which the recorder is removed. */
  settings: string[];
  /** Drops the manifest's record of what has been undone or was gone already. Call it once the actions are done. */
  finish: () => void;
}

const SUMMARIES: Record<Target['what'], string> = {
  recorder: 'remove the recorder',
  exclusion: 'remove the line for .claude/settings.local.json',
  'pre-commit': 'remove the report',
  'pre-push': 'remove the publishing of evidence',
  'reference-transaction': 'remove the publishing of evidence',
  'post-merge': 'remove the fetching of evidence',
  'post-rewrite': 'remove the fetching of evidence',
};

/** Undoes every `init` of this user, or with `project` what serves the current repository alone. */
export async function planUninstall(
  environment: Environment,
  found: Repository | null,
  project: boolean,
): Promise<UninstallPlan> {
  const repository = found?.bare ? null : found;
  if (project && !repository) throw new UserError('--project needs a repository', 'Run it inside a git working tree.');
  const isChosen = (gitFolder: string | null): boolean => !project || gitFolder === repository?.commonFolder;
  const manifest = readManifest(environment.stateFolder);
  // Additions are undone in reverse order, because two hooks can be links to one script.
  const candidates = [...manifest.additions.toReversed(), ...(await findUsualTargets(environment, repository))];
  const targets = candidates.filter(
    ({ file, what }, index) => index === candidates.findIndex((other) => other.file === file && other.what === what),
  );

  const plan = { actions: [] as SetupAction[], notes: [] as string[], settings: [] as string[] };
  const unparsed: string[] = [];
  for (const { file, what, repository: owner } of targets.filter((target) => isChosen(target.repository))) {
    try {
      const action = planRemoval(environment.stateFolder, { file, what, repository: owner }, SUMMARIES[what]);
      if (action) plan.actions.push(action);
      if (action && what === 'recorder') plan.settings.push(file);
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      unparsed.push(file);
      plan.notes.push(
        `${file} is left alone, since it cannot be parsed (${error.message}). Fix it, and run this again.`,
      );
    }
  }
  const gitFolders = unique([...manifest.repositories, ...(repository ? [repository.commonFolder] : [])]);
  for (const gitFolder of gitFolders.filter((folder) => isChosen(folder) && fs.existsSync(`${folder}/config`))) {
    plan.actions.push(...(await planUnsetting(gitFolder)));
  }
  const { launcher } = findPrograms(environment);
  if (!project && fs.existsSync(launcher)) {
    plan.actions.push({ file: launcher, summary: 'remove the launcher', apply: () => removeFile(launcher) });
  }
  const plugin = findPlugin(environment, repository?.root ?? null);
  if (plugin) plan.notes.push(`The plugin goes on recording. \`claude plugin uninstall ${plugin.id}\` removes it.`);
  const finish = (): void =>
    updateManifest(environment.stateFolder, ({ additions, repositories }) => ({
      additions: additions.filter((addition) => !isChosen(addition.repository) || unparsed.includes(addition.file)),
      repositories: repositories.filter((folder) => !isChosen(folder)),
    }));
  return { ...plan, finish };
}

/** Lists the places to look in when the manifest is lost or the repository has moved. */
async function findUsualTargets(environment: Environment, repository: Repository | null): Promise<Target[]> {
  const targets: Target[] = [{ file: userSettings(environment), what: 'recorder', repository: null }];
  if (!repository) return targets;
  const { root, commonFolder } = repository;
  targets.push({ file: projectSettings(root), what: 'recorder', repository: commonFolder });
  targets.push({ file: `${commonFolder}/info/exclude`, what: 'exclusion', repository: commonFolder });
  for (const what of HOOK_NAMES.toReversed()) {
    const { file, isTracked } = await findHookLocation(repository, what);
    // A block that a teammate committed is left alone, since it does nothing here without the git settings.
    if (!isTracked) targets.push({ file, what, repository: commonFolder });
  }
  return targets;
}
