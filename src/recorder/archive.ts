import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ageOf, writePrivate } from '../util/small-files.ts';

const INTERVAL_MS = 30_000;

const stampFileOf = (state: string): string => join(state, 'archived');

/** Starts `cc-blame archive` and leaves it to run on its own, unless that was done a short while ago. */
export function archiveIfDue(state: string, root: string | null): void {
  if (Math.abs(ageOf(stampFileOf(state))) >= INTERVAL_MS) startArchive(state, root, process.env);
}

/**
 * Starts `cc-blame archive` in the background. With a `root`, that command also prepares the answers about the
 * repository there.
 */
export function startArchive(state: string, root: string | null, variables: NodeJS.ProcessEnv): void {
  const program = join(__dirname, 'cc-blame.cjs');
  if (!existsSync(program)) return;
  noteArchived(state);
  const { spawn } = require('node:child_process') as typeof import('node:child_process');
  const env = { ...variables, CC_BLAME_HOME: state };
  const options = { cwd: root ?? undefined, env, detached: true, stdio: 'ignore', windowsHide: true } as const;
  spawn(process.execPath, [program, 'archive', '--quiet', ...(root ? ['--prepare'] : [])], options)
    .on('error', () => {})
    .unref();
}

export function noteArchived(state: string): void {
  writePrivate(stampFileOf(state), '');
}
