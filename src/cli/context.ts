import fs from 'node:fs';
import { findRepository, readConfig } from '../git/repository.ts';
import { whileGitWorks } from '../git/run.ts';
import { UserError } from '../model/errors.ts';
import { type Context, isProject, openProject, type Project } from '../queries/project.ts';
import { openEvidence } from './evidence.ts';

/** The options that `addEvidenceOptions` adds. */
export interface EvidenceOptions {
  auditLog: string[];
}

/** The evidence, up to date, and the repository that `folder` lies in, if any. */
export async function openContext({ auditLog }: EvidenceOptions, folder = currentFolder()): Promise<Context> {
  // An inherited GIT_DIR is about the current folder only.
  const place = Promise.all([findRepository(folder, folder !== currentFolder()), readConfig(folder)]).then(
    ([repository, config]) => ({ repository, config, auditLogs: auditLog }),
  );
  const [{ repository, config }, store] = await Promise.all([place, whileGitWorks(() => openEvidence(place))]);
  return openProject(repository, config, store);
}

/** For commands that make no sense outside a repository. */
export async function openCurrentProject(options: EvidenceOptions, command: string): Promise<Project> {
  const context = await openContext(options);
  if (isProject(context)) return context;
  throw new UserError(`${currentFolder()} is not in a git repository`, `Run \`cc-blame ${command}\` inside one.`);
}

export function currentFolder(): string {
  try {
    return fs.realpathSync('.');
  } catch {
    throw new UserError('the current folder no longer exists', 'Change to another folder.');
  }
}
