import { findPresentBlobs } from '../git/blobs.ts';
import { type FoundObject, findObjects, readObjects } from '../git/objects.ts';
import type { Repository } from '../git/repository.ts';
import { listSmallTrees } from '../git/trees.ts';
import { markId } from '../model/checkpoint.ts';
import type { AgentEvent } from '../model/event.ts';
import type { EventSink } from '../sources/agents/adapter.ts';
import { type CheckpointLog, findLogs } from '../sources/entire/layout.ts';
import { type ReadCheckpoint, readCheckpoint } from '../sources/entire/read-checkpoint.ts';
import { claimCheckpoint, findCheckpoint } from '../store/checkpoints.ts';
import { saveEvents, saveSession, saveSubagent } from '../store/save.ts';
import { saveSourceFile } from '../store/source-files.ts';
import type { Store } from '../store/store.ts';
import { sum, unique } from '../util/collections.ts';
import { UserError } from '../util/errors.ts';

/** The most that is read of one checkpoint. A log that would exceed it is skipped. */
const MAX_CHECKPOINT_BYTES = 200 * 2 ** 20;
const MAX_METADATA_BYTES = 2 ** 20;
const MAX_LISTED_FAULTS = 3;
/** The bytes that one git process fetches and one transaction saves, unless one checkpoint has more. */
const BATCH_BYTES = 24e6;

export interface CheckpointPlace {
  id: string;
  tree: string;
}

export interface IngestedCheckpoints {
  /** What is wrong with each checkpoint that could not be read in full, by its id. */
  faults: Map<string, string>;
  /** The ids of those whose files a partial clone has not fetched. */
  unfetched: string[];
}

/** The part of a checkpoint that is going to be read. */
interface Plan extends CheckpointPlace {
  logs: CheckpointLog[];
  blobs: Map<string, FoundObject>;
  faults: string[];
}

/** Reads checkpoints into the repository's own store. With `mayLackBlobs`, git is asked only for blobs that are here. */
export async function ingestCheckpoints(
  repository: Repository,
  store: Store,
  places: readonly CheckpointPlace[],
  mayLackBlobs: boolean,
): Promise<IngestedCheckpoints> {
  const result: IngestedCheckpoints = { faults: new Map(), unfetched: [] };
  const plans = await planReading(repository, places, mayLackBlobs, result.unfetched);
  const ingestBatch = async (batch: Plan[]): Promise<void> => {
    const contents = await readObjects(
      repository,
      batch.flatMap(({ blobs }) => [...blobs.values()]),
    ).catch((error: unknown) => {
      if (error instanceof UserError) return null;
      throw error;
    });
    if (!contents) {
      if (batch.length > 1) for (const plan of batch) await ingestBatch([plan]);
      // Nothing is saved, because the repository can be repaired.
      else for (const { id } of batch) result.faults.set(id, 'git cannot read its files');
      return;
    }
    const readings: ReadCheckpoint[] = [];
    for (const { logs, blobs } of batch) {
      const files = new Map([...blobs].map(([path, { id }]) => [path, contents.get(id) as Buffer]));
      readings.push(await readCheckpoint(logs, files));
    }
    store.transaction(() => {
      for (const [index, plan] of batch.entries()) {
        const note = saveCheckpoint(store, plan, readings[index] as ReadCheckpoint);
        if (note) result.faults.set(plan.id, note);
      }
    });
  };
  for (const batch of divideIntoBatches(plans)) await ingestBatch(batch);
  return result;
}

async function planReading(
  repository: Repository,
  places: readonly CheckpointPlace[],
  mayLackBlobs: boolean,
  unfetched: string[],
): Promise<Plan[]> {
  const listings = await listSmallTrees(
    repository,
    places.map(({ tree }) => tree),
  );
  const listed = listings.map(({ files, isComplete }, index) => {
    const logs = findLogs([...files.keys()]);
    const ids = logs.flatMap(pathsOf).flatMap((path) => files.get(path) ?? []);
    return { place: places[index] as CheckpointPlace, files, isComplete, logs, ids };
  });
  const wanted = unique(listed.flatMap(({ ids }) => ids));
  const present = mayLackBlobs ? await findPresentBlobs(repository, wanted) : null;
  const found = await findObjects(repository, present ? wanted.filter((id) => present.has(id)) : wanted, 'blob');
  const byId = new Map(found.map((blob) => [blob.id, blob]));

  return listed.flatMap(({ place, files, isComplete, logs, ids }) => {
    if (present && !ids.every((id) => present.has(id))) {
      unfetched.push(place.id);
      return [];
    }
    const plan: Plan = { ...place, logs: [], blobs: new Map(), faults: isComplete ? [] : ['it has too many files'] };
    for (const log of logs) {
      const blobs = pathsOf(log).flatMap((path): [string, FoundObject][] => {
        const blob = byId.get(files.get(path) ?? '');
        return blob && (path !== log.metadata || blob.size <= MAX_METADATA_BYTES) ? [[path, blob]] : [];
      });
      const grown = new Map([...plan.blobs, ...blobs]);
      if (!log.parts.every((part) => grown.has(part))) plan.faults.push(`${log.name} is missing`);
      else if (sizeOf(grown) > MAX_CHECKPOINT_BYTES) plan.faults.push(`${log.name} is too large`);
      else Object.assign(plan, { blobs: grown, logs: [...plan.logs, log] });
    }
    return plan;
  });
}

function pathsOf({ metadata, parts }: CheckpointLog): string[] {
  return metadata === null ? parts : [metadata, ...parts];
}

function sizeOf(blobs: Plan['blobs']): number {
  return sum(blobs.values(), ({ size }) => size);
}

function divideIntoBatches(plans: readonly Plan[]): Plan[][] {
  const batches: Plan[][] = [];
  let room = 0;
  for (const plan of plans) {
    const size = sizeOf(plan.blobs);
    if (size >= room) {
      batches.push([]);
      room = BATCH_BYTES;
    }
    batches.at(-1)?.push(plan);
    room -= size;
  }
  return batches;
}

/** Returns the note on what could not be read. */
function saveCheckpoint(store: Store, plan: Plan, { roots, firstEdit, faults, send }: ReadCheckpoint): string | null {
  // Another process may have read it meanwhile.
  if (findCheckpoint(store, plan)) return null;
  const input = claimCheckpoint(store, plan);
  if (firstEdit !== null) send(markingSink(store, input.id));
  const note = [...plan.faults, ...faults].slice(0, MAX_LISTED_FAULTS).join('; ') || null;
  saveSourceFile(store, { ...input, note, state: { roots, firstEdit } });
  return note;
}

/** Saves what a checkpoint's logs report, with the checkpoint's number in every id. Saving redacts secrets. */
function markingSink(store: Store, number: number): EventSink {
  const mark = <Id extends string | null | undefined>(id: Id): Id => (id && markId(id, number)) as Id;
  return {
    event(event) {
      if (!bearsOnEdits(event)) return;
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

/** No answer lists a teammate's calls, so one is kept only if it edits, has reasons, or is shown beside an edit. */
function bearsOnEdits({ kind, edits, reasons }: AgentEvent): boolean {
  return edits.length > 0 || reasons.length > 0 || !/^(?:shell|tool|stop|instructions)$/.test(kind);
}
