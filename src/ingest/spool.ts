import fs from 'node:fs';
import path from 'node:path';
import { sessionFolder, snapshotFolder, spoolFolder } from '../sources/spool/format.ts';
import { readValues } from '../store/kv.ts';
import type { Store } from '../store/store.ts';
import { ageOf, listNames, removeFile } from '../util/small-files.ts';
import type { IngestOptions } from './options.ts';
import { MAX_PENDING_MS, PENDING_COMMANDS } from './types.ts';

/** These limit one transaction, so that other processes never wait long for the store. */
const MAX_BATCH_FILES = 500;
const MAX_BATCH_BYTES = 16 * 2 ** 20;
/** A temporary file this old is no longer being written, since Claude Code stops a hook long before that. */
const MAX_WRITING_MS = 60_000;
const MAX_SESSION_MS = 30 * 24 * 60 * 60_000;

/** Moves the recorder's records into the store. A file is deleted only once what it holds has been committed. */
export async function ingestSpool(store: Store, options: IngestOptions): Promise<void> {
  const folder = spoolFolder(store.folder);
  const files = listNames(folder)
    .filter((name) => name.endsWith('.json'))
    .map((name) => path.join(folder, name));
  if (files.length) {
    store.keepsReplies = (await options.keepsReplies?.()) ?? true;
    const { ingestRecords } = await import('./spool-records.ts');
    let newer = 0;
    for (const batch of splitIntoBatches(files)) {
      const done = store.transaction(() => ingestRecords(store, folder, batch));
      newer += done.newer;
      if (store.isOnDisk()) done.files.forEach(removeFile);
    }
    if (newer) options.warn(`a newer cc-blame wrote ${newer} of the records in ${folder}. Upgrade to read them.`);
  }
  if (readValues(store, PENDING_COMMANDS).size)
    (await import('./pending-commands.ts')).updatePendingGaps(store, options.environment);
  dropLeftovers(store.folder);
}

/** Deletes what killed processes have left: half-written records, snapshots, and the files that name those processes. */
function dropLeftovers(state: string): void {
  const drop = (folder: string, age: number, ending = ''): void => {
    for (const name of listNames(folder)) {
      const file = path.join(folder, name);
      if (name.endsWith(ending) && Math.abs(ageOf(file)) >= age) removeFile(file);
    }
  };
  drop(spoolFolder(state), MAX_WRITING_MS, '.tmp');
  drop(snapshotFolder(state), MAX_PENDING_MS);
  drop(sessionFolder(state), MAX_SESSION_MS);
}

function* splitIntoBatches(files: string[]): Generator<string[]> {
  let batch: string[] = [];
  let bytes = 0;
  for (const file of files) {
    batch.push(file);
    bytes += fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    if (batch.length < MAX_BATCH_FILES && bytes < MAX_BATCH_BYTES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length) yield batch;
}
