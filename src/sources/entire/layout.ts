// This file knows which files one of Entire's checkpoints has, by their paths inside it.

/** A session has a numbered folder. A log that was too large for one file goes on in `full.jsonl.001` and so on. */
const SESSION_FILE = /^(\d{1,4}\/)?(?:metadata\.json|full\.jsonl(?:\.\d{3})?)$/;
const SUBAGENT_LOG = /^(?:\d{1,4}\/)?tasks\/[^/]+\/agent-[\w-]{1,100}\.jsonl$/;

export interface CheckpointLog {
  /** The log's path in the checkpoint. Only the parts that are safe to print are kept. */
  name: string;
  /** The path of the session's `metadata.json`. It is null for the log of a subagent, which only Claude Code has. */
  metadata: string | null;
  /** The paths of the log's pieces, in order. */
  parts: string[];
}

/** Returns each session's log, and then the subagents'. */
export function findLogs(paths: readonly string[]): CheckpointLog[] {
  const sorted = paths.filter((path) => SESSION_FILE.test(path)).sort();
  const folderOf = (path: string): string => path.slice(0, path.indexOf('/') + 1);
  const sessions = [...new Set(sorted.map(folderOf))].map((folder) => ({
    name: `${folder}full.jsonl`,
    metadata: `${folder}metadata.json`,
    parts: sorted.filter((path) => path.startsWith(`${folder}full.jsonl`)),
  }));
  const subagents = paths
    .filter((path) => SUBAGENT_LOG.test(path))
    .map((path) => ({ name: path.slice(path.lastIndexOf('/') + 1), metadata: null, parts: [path] }));
  return [...sessions.filter(({ parts }) => parts.length > 0), ...subagents];
}

/** Entire cuts a log between lines, and drops the newline at the cut. */
export function joinParts(parts: readonly Buffer[]): Buffer {
  const [first, second] = parts;
  return first && !second ? first : Buffer.concat(parts.flatMap((part) => [part, Buffer.from('\n')]));
}
