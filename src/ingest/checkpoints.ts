import { findPresentBlobs, readObjects } from '../git/blobs.ts';
import type { Repository } from '../git/repository.ts';
import { type Listing, listSmallTree } from '../git/trees.ts';
import { markId } from '../model/checkpoint.ts';
import type { AgentEvent } from '../model/event.ts';
import type { EventSink } from '../sources/agents/adapter.ts';
import { type CheckpointLog, findLogs } from '../sources/entire/layout.ts';
import { readCheckpoint } from '../sources/entire/read-checkpoint.ts';
import { claimCheckpoint, findCheckpoint } from '../store/checkpoints.ts';
import { saveEvents, saveSession, saveSubagent } from '../store/save.ts';
import { saveSourceFile } from '../store/source-files.ts';
import type { Store } from '../store/store.ts';
import { UserError } from '../util/errors.ts';

/** The most that is read of one checkpoint. A log that would exceed it is skipped. */
const MAX_CHECKPOINT_BYTES = 200 * 2 ** 20;
const MAX_LISTED_FAULTS = 3;

export interface CheckpointPlace {
  id: string;
  tree: string;
}

export interface IngestedCheckpoints {
  /** What is wrong with each checkpoint that could not be read in full, by its id. */
  faults: Map<string, string>;
  /** The ids of the checkpoints whose files a partial clone has not fetched. */
  unfetched: string[];
}

/** Reads checkpoints into the repository's own store. With `mayLackBlobs`, git is asked only for blobs that are here. */
export async function ingestCheckpoints(
  repository: Repository,
  store: Store,
  places: readonly CheckpointPlace[],
  mayLackBlobs: boolean,
): Promise<IngestedCheckpoints> {
  const result: IngestedCheckpoints = { faults: new Map(), unfetched: [] };
  const listings = new Map<CheckpointPlace, Listing>();
  for (const place of places) listings.set(place, await listSmallTree(repository, place.tree));
  const present = mayLackBlobs
    ? await findPresentBlobs(repository, [...listings.values()].flatMap(listLogBlobs))
    : null;
  for (const [place, listing] of listings) {
    if (present && !listLogBlobs(listing).every((id) => present.has(id))) result.unfetched.push(place.id);
    else {
      const fault = await ingestCheckpoint(repository, store, place, listing);
      if (fault) result.faults.set(place.id, fault);
    }
  }
  return result;
}

/** Returns the note on what could not be read. */
async function ingestCheckpoint(
  repository: Repository,
  store: Store,
  place: CheckpointPlace,
  listing: Listing,
): Promise<string | null> {
  const loaded = await loadLogs(repository, listing).catch((error: unknown) => {
    if (error instanceof UserError) return null;
    throw error;
  });
  // The checkpoint is not saved as read, so that it is tried again once the repository has been repaired.
  if (!loaded) return 'git cannot read its files';
  const { roots, firstEdit, faults, send } = await readCheckpoint(loaded.logs, loaded.files);
  const note = [...loaded.faults, ...faults].slice(0, MAX_LISTED_FAULTS).join('; ') || null;
  store.transaction(() => {
    // Another process may have read the checkpoint meanwhile.
    if (findCheckpoint(store, place)) return;
    const input = claimCheckpoint(store, place);
    if (firstEdit !== null) send(makeMarkingSink(store, input.id));
    saveSourceFile(store, { ...input, note, state: { roots, firstEdit, missing: loaded.missing } });
  });
  return note;
}

/** The logs that git has whole and that fit the limit, with the bytes of their files by path. */
async function loadLogs(
  repository: Repository,
  listing: Listing,
): Promise<{ logs: CheckpointLog[]; files: Map<string, Buffer>; faults: string[]; missing: string[] }> {
  const [logs, files, missing] = [[] as CheckpointLog[], new Map<string, Buffer>(), [] as string[]];
  const faults = listing.isComplete ? [] : ['it has too many files'];
  let room = MAX_CHECKPOINT_BYTES;
  const mayRead = (type: string, size: number): boolean => {
    if (type !== 'blob' || size > room) return false;
    room -= size;
    return true;
  };
  for (const log of findLogs([...listing.files.keys()])) {
    let fault: string | undefined;
    for (const path of pathsOf(log, listing)) {
      const id = listing.files.get(path) as string;
      const [found] = await readObjects(repository, [id], mayRead);
      if (!found) missing.push(id);
      if (found?.bytes) files.set(path, found.bytes);
      else if (path !== log.metadata) fault = `${log.name} is ${found ? 'too large' : 'missing'}`;
      if (fault) break;
    }
    if (fault) faults.push(fault);
    else logs.push(log);
  }
  return { logs, files, faults, missing };
}

function pathsOf({ metadata, parts }: CheckpointLog, { files }: Listing): string[] {
  return metadata !== null && files.has(metadata) ? [metadata, ...parts] : parts;
}

function listLogBlobs(listing: Listing): string[] {
  const paths = findLogs([...listing.files.keys()]).flatMap((log) => pathsOf(log, listing));
  return paths.map((path) => listing.files.get(path) as string);
}

/** Saves what a checkpoint's logs report, with the checkpoint's number in every id. Saving redacts secrets. */
function makeMarkingSink(store: Store, number: number): EventSink {
  const mark = <Id extends string | null | undefined>(id: Id): Id => (id && markId(id, number)) as Id;
  return {
    event(event) {
      if (!isWorthKeeping(event)) return;
      const { id, session, prompt, subagent } = event;
      const marked = { id: mark(id), session: mark(session), prompt: mark(prompt) };
      saveEvents(
        store,
        [{ ...event, ...marked, subagent: subagent && { ...subagent, id: mark(subagent.id) } }],
        number,
      );
    },
    subagent({ id, session, prompt, call, parent, ...facts }) {
      const ids = { session: mark(session), prompt: mark(prompt), call: mark(call), parent: mark(parent) };
      saveSubagent(store, { ...facts, ...ids, id: mark(id) });
    },
    session(id, { closing, ...facts }) {
      saveSession(store, mark(id), { ...facts, closing: closing && { ...closing, prompt: mark(closing.prompt) } });
    },
  };
}

/**
 * Whether a teammate's event is worth keeping. No answer lists a teammate's calls, so a call is kept only if it
 * edits, has reasons, or is shown beside an edit.
 */
function isWorthKeeping({ kind, edits, reasons }: AgentEvent): boolean {
  return edits.length > 0 || reasons.length > 0 || !/^(?:shell|tool|stop|instructions)$/.test(kind);
}
