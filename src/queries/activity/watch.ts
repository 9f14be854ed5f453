import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { IngestOptions } from '../../ingest/ingest.ts';
import { AGENTS } from '../../sources/agents/index.ts';
import { spoolFolder } from '../../sources/spool/format.ts';
import { attempt } from '../../util/errors.ts';

/**
 * This pause lets a call's transcript line, its result and its audit log line all arrive, so that the call is shown
 * once.
 */
const SETTLING_MS = 200;
const POLL_MS = 600;
/** Some file systems, such as network mounts, accept a watch and never report a change, so a slow poll runs as well. */
const SAFETY_POLL_MS = 15_000;
const WITHOUT_EVENTS = new Set(['tool-results', 'memory']);

type Sources = Pick<IngestOptions, 'environment' | 'repositoryRoot' | 'auditLogs'>;

/**
 * Yields whenever a source of evidence may have changed, until `signal` aborts. It watches folders, which costs nothing
 * while Claude is idle, and polls only where the system refuses that.
 */
export async function* watchSources(
  options: Sources,
  signal: AbortSignal,
  { moreFolders = (): string[] => [], safetyPollMs = SAFETY_POLL_MS } = {},
): AsyncGenerator<void> {
  const watchers = new Map<string, fs.FSWatcher>();
  let hasNewEntries = true;
  let isBlind = false;
  let waking = new AbortController();
  const watch = (folder: string): void => {
    const drop = (): void => {
      watchers.get(folder)?.close();
      watchers.delete(folder);
    };
    const notice = (change: string, name: string | null): void => {
      hasNewEntries ||= change === 'rename';
      // The folder itself may be gone, and a new one of its name needs a new watch.
      if (change === 'rename' && name === path.basename(folder)) drop();
      waking.abort();
    };
    try {
      watchers.set(folder, fs.watch(folder, notice).on('error', drop));
    } catch (error) {
      isBlind ||= (error as NodeJS.ErrnoException).code !== 'ENOENT';
    }
  };
  signal.addEventListener('abort', () => waking.abort());
  try {
    while (!signal.aborted) {
      if (hasNewEntries || isBlind) {
        [hasNewEntries, isBlind] = [false, false];
        for (const folder of [...listFoldersToWatch(options), ...moreFolders()])
          if (!watchers.has(folder)) watch(folder);
      }
      waking = new AbortController();
      yield;
      await pause(isBlind ? POLL_MS : safetyPollMs, waking.signal);
      await pause(SETTLING_MS, signal);
    }
  } finally {
    for (const watcher of watchers.values()) watcher.close();
  }
}

/** Waits until the time is up or `signal` aborts. */
async function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  await setTimeout(milliseconds, null, { signal }).catch(() => {});
}

function listFoldersToWatch({ environment, repositoryRoot, auditLogs }: Sources): string[] {
  const inClaudeFolder = (folder: string): string[] => [folder, ...listFolderTree(path.join(folder, 'logs'), 1)];
  const inCheckout = (root: string): string[] => [
    ...inClaudeFolder(path.join(root, '.claude')),
    ...listFolderTree(path.join(root, '.claude/tsc-cache'), 1),
    ...listFolderTree(path.join(root, 'logs'), 1),
    root,
  ];
  return [
    // Claude's folder does not exist until Claude Code has run, so the nearest folder above it is watched.
    ...(fs.existsSync(environment.claudeFolder) ? [] : [findNearestFolder(environment.claudeFolder)]),
    ...inClaudeFolder(environment.claudeFolder),
    ...AGENTS.flatMap((agent) => agent.logFolders(environment)).flatMap(({ path, depth }) =>
      listFolderTree(path, depth),
    ),
    environment.stateFolder,
    spoolFolder(environment.stateFolder),
    ...(repositoryRoot === null ? [] : inCheckout(repositoryRoot)),
    ...auditLogs.flatMap((log) => [path.dirname(log), ...listFolderTree(log, 1)]),
  ];
}

function findNearestFolder(place: string): string {
  return fs.existsSync(place) || place === path.dirname(place) ? place : findNearestFolder(path.dirname(place));
}

function listFolderTree(folder: string, depth: number): string[] {
  const entries = attempt(() => fs.readdirSync(folder, { withFileTypes: true }));
  // The path does not exist yet, or is no folder. The watch on its parent will report when that changes.
  if (!entries) return [];
  const inner = entries.filter((entry) => depth > 0 && !entry.isFile() && !WITHOUT_EVENTS.has(entry.name));
  return [folder, ...inner.flatMap(({ name }) => listFolderTree(path.join(folder, name), depth - 1))];
}
