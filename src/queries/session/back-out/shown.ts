// The store does not keep the text that a session was shown, so it is read again from the session's logs.
import { listWorkingFiles } from '../../../git/working-tree/files.ts';
import type { RepoSnapshot } from '../../../snapshot/snapshot.ts';
import type { EventSink, ReportedCall } from '../../../sources/agents/adapter.ts';
import { AGENTS } from '../../../sources/agents/index.ts';
import { predictOutput } from '../../../sources/shell/file-output.ts';
import { HOLE, isLiteral, mayCover } from '../../../sources/shell/words.ts';
import type { StoredEvent } from '../../../store/events.ts';
import { listSourceFiles } from '../../../store/source-files.ts';
import { unique } from '../../../util/collections.ts';
import { statIfThere } from '../../../util/fs.ts';

/** What one call showed of one file. */
export interface ShownLines {
  time: number;
  /** The path as the log has it. */
  path: string;
  lines: string[];
}

/**
 * Lists what a session's calls showed of the files that may have changed since, oldest first. `isComplete` is false
 * when a log is gone, or does not hold the results of calls.
 */
export async function readShownLines(
  snapshot: RepoSnapshot,
  events: readonly StoredEvent[],
): Promise<{ shown: ShownLines[]; isComplete: boolean }> {
  const { repository, store } = snapshot;
  const inputs = new Set(events.map(({ input }) => input));
  const logs = listSourceFiles(store, 'transcript').filter(({ id, path }) => inputs.has(id) && statIfThere(path));
  const calls = await readCalls(events[0], logs);
  const printed = events
    .flatMap(({ kind, text, cwd }) => (kind === 'shell' && text ? predictOutput(text, cwd) : []))
    .flatMap((piece) => (typeof piece === 'string' || piece.isSearch || piece.path.includes(HOLE) ? [] : piece.path));
  const wasPrinted = (path: string): boolean => printed.some((pattern) => mayCover(pattern, path));
  // A diff or a search shows files that its command does not name.
  const unnamed = [...(await listWorkingFiles(repository, [''])).keys()]
    .map((name) => `${repository.root}/${name}`)
    .filter((path) => wasPrinted(path) || (statIfThere(path)?.ctimeMs ?? Infinity) >= (events[0]?.time ?? 0));
  const named = [...events, ...calls].flatMap(({ path }) => path ?? []);
  const paths = unique([...named, ...printed.filter(isLiteral), ...unnamed]);

  let isComplete = logs.length === inputs.size;
  const shown: ShownLines[] = [];
  for (const { time, call } of calls) {
    for (const path of paths) {
      for (const { extent, lines } of call(path).views ?? []) {
        isComplete &&= extent !== 'cut' || lines.length > 0;
        // A view is marked `perhaps` when any program was given the file, so it counts only if a command is known to
        // print that file.
        if (extent !== 'perhaps' || wasPrinted(path)) shown.push({ time, path, lines });
      }
    }
  }
  return { shown, isComplete };
}

/** Reads the calls of the session that made `event`, oldest first. */
async function readCalls(event: StoredEvent | undefined, logs: readonly { path: string }[]): Promise<ReportedCall[]> {
  const reader = await AGENTS.find(({ id }) => id === event?.agent)?.loadReader();
  const calls: ReportedCall[] = [];
  const sink: EventSink = { event() {}, subagent() {}, session() {}, pastCall: (call) => calls.push(call) };
  for (const { path } of logs) reader?.read(path, null, sink, Number.POSITIVE_INFINITY);
  // The store may have put the agent's id in front of the session's.
  return calls.filter(({ session }) => event?.session?.endsWith(session ?? '')).sort((a, b) => a.time - b.time);
}
