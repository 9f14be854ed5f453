import fs from 'node:fs';
import { homedir } from 'node:os';
import { Cache } from '../cache/cache.ts';
import { findRepository, readConfig } from '../git/repository.ts';
import { isInRepository, openSnapshot, type RepoSnapshot, type Snapshot } from '../pipeline/snapshot.ts';
import { environmentOf } from '../util/environment.ts';
import { UserError } from '../util/errors.ts';
import { openEvidence } from './evidence.ts';

/** The options that `addEvidenceOptions` adds. */
export interface EvidenceOptions {
  auditLog: string[];
}

/** The evidence, up to date, and the repository that `folder` lies in, if any. */
export async function openContext({ auditLog }: EvidenceOptions, folder = currentFolder()): Promise<Snapshot> {
  // An inherited GIT_DIR is about the current folder only.
  const place = Promise.all([findRepository(folder, folder !== currentFolder()), readConfig(folder)]).then(
    ([repository, config]) => ({ repository, config, auditLogs: auditLog }),
  );
  const [{ repository, config }, store] = await Promise.all([place, openEvidence(place)]);
  const environment = environmentOf(process.env, homedir());
  return openSnapshot({ repository, config, environment, store, cache: new Cache(store) });
}

/** For commands that make no sense outside a repository. */
export async function openCurrentProject(options: EvidenceOptions, command: string): Promise<RepoSnapshot> {
  const context = await openContext(options);
  if (isInRepository(context)) return context;
  throw new UserError(`${currentFolder()} is not in a git repository`, `Run \`cc-blame ${command}\` inside one.`);
}

export function currentFolder(): string {
  try {
    return fs.realpathSync('.');
  } catch {
    throw new UserError('the current folder no longer exists', 'Change to another folder.');
  }
}
