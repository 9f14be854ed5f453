import fs from 'node:fs';
import type { AgentAdapter, AgentLog, LogReader } from '../sources/agents/adapter.ts';
import { AGENTS } from '../sources/agents/index.ts';
import { findSourceFile, HIDDEN_PREFIX, hiddenPath, moveSourceFile, type SourceFile } from '../store/source-files.ts';
import type { Store } from '../store/store.ts';
import { groupBy, sum } from '../util/collections.ts';
import type { Environment } from '../util/environment.ts';
import { messageOf } from '../util/errors.ts';
import type { IngestOptions } from './options.ts';

/** The bytes ingested by one transaction. It bounds the work that a kill undoes, and how long the lock is held. */
const BATCH_BYTES = 24e6;
/** A backlog up to this size is read in full even when a commit is waiting. */
const MAX_HURRIED_BYTES = 50e6;

export async function ingestAgentLogs(store: Store, options: IngestOptions, agents = AGENTS): Promise<void> {
  const complain = (place: string, error: unknown): void =>
    options.warn(`skipped ${place}, which cannot be read (${messageOf(error)}). Check its permissions.`);
  const queue: ChangedLog[] = [];
  for (const agent of agents) {
    const errors: [string, unknown][] = [];
    const logs = agent.findLogs(options.environment, (...error) => errors.push(error));
    const changed = findChangedLogs(store, agent, logs);
    if (changed.length + errors.length === 0 || (await options.skippedAgents?.())?.includes(agent.id)) continue;
    for (const error of errors) complain(...error);
    for (const log of changed) queue.push(log);
  }
  if (queue.length === 0) return;

  store.keepsReplies = (await options.keepsReplies?.()) ?? true;
  const { ingestChunk } = await import('./agent-log-chunk.ts');
  const { dropSummariesWithoutEdits, nextReasonId } = await import('../store/summaries.ts');
  const readers = new Map<AgentAdapter, LogReader>();
  for (const { agent } of queue) if (!readers.has(agent)) readers.set(agent, await agent.loadReader());
  const total = sum(queue, (file) => file.unread);
  const deadline = total > MAX_HURRIED_BYTES ? options.deadline : undefined;
  // The queue is taken from its end. Originals are read before their copies, but under a deadline the latest work is
  // read first.
  queue.sort(deadline ? (a, b) => a.mtime - b.mtime : (a, b) => b.created - a.created);
  let done = 0;
  const skipped = new Map<string, string>();

  const firstNew = nextReasonId(store);
  const ingestBatch = (): void => {
    const end = done + BATCH_BYTES;
    for (let file = queue.at(-1); file && done < end; file = queue.at(-1)) {
      try {
        if (file.movedFrom) moveSourceFile(store, 'transcript', file.movedFrom, file.path);
        const reader = readers.get(file.agent) as LogReader;
        const { bytesRead, isAtEnd, cursor } = ingestChunk(store, file, reader, file.agent, BATCH_BYTES);
        if (cursor.note) skipped.set(file.path, cursor.note);
        done += bytesRead;
        if (isAtEnd) queue.pop();
      } catch (error) {
        const { syscall, code } = error as NodeJS.ErrnoException;
        if (!syscall) throw error;
        if (code !== 'ENOENT') complain(file.path, error);
        queue.pop();
      }
      options.progress('transcripts', Math.min(done, total), total);
    }
    if (queue.length === 0) dropSummariesWithoutEdits(store, firstNew);
  };
  while (queue.length > 0 && !(deadline && done > 0 && Date.now() > deadline)) store.transaction(ingestBatch);
  for (const [note, [first, ...others]] of groupBy(skipped.keys(), (path) => skipped.get(path))) {
    const more = others.length ? ` The same goes for ${others.length} more, which \`cc-blame doctor\` lists.` : '';
    options.warn(`skipped ${first}: ${note}.${more}`);
  }
  if (queue.length === 0) return;
  options.warn("older transcripts are not read yet, so Claude's part may be larger. Run `cc-blame archive`.");
}

/**
 * Clears the count of unreadable lines for logs that an older parser read and that are gone. The present parser might
 * have read those lines, and no upgrade can help now.
 */
export function dropStaleFaults(store: Store, environment: Environment): void {
  const rows = store.all<Pick<SourceFile, 'id' | 'path' | 'parser'>>(
    "SELECT id, path, parser FROM inputs WHERE (damaged OR unreadable) AND unreadable AND kind = 'transcript'",
  );
  for (const { id, path, parser } of rows) {
    const isOutdated = (agent: AgentAdapter): boolean =>
      parser < agent.parserVersion && agent.logFolders(environment).some((folder) => path.startsWith(folder.path));
    if (fs.existsSync(path) || !AGENTS.some(isOutdated)) continue;
    store.tryTransaction(() => store.run('UPDATE inputs SET unreadable = 0 WHERE id = ?', id));
  }
}

interface ChangedLog extends AgentLog {
  agent: AgentAdapter;
  /** About how many bytes there are to read. */
  unread: number;
  /** Where the log was before the agent moved it. */
  movedFrom?: string;
}

function findChangedLogs(store: Store, agent: AgentAdapter, files: AgentLog[]): ChangedLog[] {
  if (files.length === 0) return [];
  // Every command runs this query, and SQLite returns one JSON text faster than thousands of rows.
  const [json = '[]'] = store.column<string>(
    `SELECT json_group_array(size || ' ' || CAST(mtime AS INTEGER) || ' ' || path) FROM inputs
     WHERE kind = 'transcript' AND parser >= ?`,
    agent.parserVersion,
  );
  const current = new Set<string>(JSON.parse(json));
  const someAreHidden = json.includes(HIDDEN_PREFIX);
  const isCurrent = ({ size, mtime }: AgentLog, path: string): boolean =>
    current.has(`${size} ${Math.trunc(mtime)} ${path}`);
  const listPaths = (): string[] => store.column("SELECT path FROM inputs WHERE kind = 'transcript'");
  let pathsById: Map<string, string> | undefined;
  return files
    .filter((file) => !isCurrent(file, file.path) && !(someAreHidden && isCurrent(file, hiddenPath(file.path))))
    .map((file) => {
      const input = findSourceFile(store, 'transcript', file.path);
      if (input) {
        const hasGrown = input.parser >= agent.parserVersion && input.size <= file.size;
        return { ...file, agent, unread: hasGrown ? file.size - input.size : file.size };
      }
      pathsById ??= new Map(listPaths().map((path) => [agent.logId(path), path]));
      const earlier = pathsById.get(agent.logId(file.path));
      return { ...file, agent, unread: file.size, movedFrom: earlier && !fs.existsSync(earlier) ? earlier : undefined };
    });
}
