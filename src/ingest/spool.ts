import fs from 'node:fs';
import path from 'node:path';
import { snapshotFolder, spoolFolder } from '../sources/spool/format.ts';
import { readValues } from '../store/kv.ts';
import type { Store } from '../store/store.ts';
import { ageOf, namesIn, removeFile } from '../util/small-files.ts';
import type { IngestOptions } from './options.ts';
import { MAX_PENDING_MS, PENDING_COMMANDS } from './types.ts';

/** Of one transaction, so that others never wait long for the store. */
const MAX_BATCH_FILES = 500;
const MAX_BATCH_BYTES = 16 * 2 ** 20;

/** Moves the recorder's records into the store. A file is deleted only once what it holds has been committed. */
export async function ingestSpool(store: Store, options: IngestOptions): Promise<void> {
  const folder = spoolFolder(store.folder);
  const files = namesIn(folder)
    .filter((name) => name.endsWith('.json'))
    .map((name) => path.join(folder, name));
  if (files.length) {
    store.keepsReplies = (await options.keepsReplies?.()) ?? true;
    const { ingestRecords } = await import('./spool-records.ts');
    let newer = 0;
    for (const batch of batchesOf(files)) {
      const done = store.transaction(() => ingestRecords(store, folder, batch));
      newer += done.newer;
      if (store.isOnDisk()) done.files.forEach(removeFile);
    }
    if (newer) options.warn(`a newer cc-blame wrote ${newer} of the records in ${folder}. Upgrade to read them.`);
  }
  if (readValues(store, PENDING_COMMANDS).size)
    (await import('./pending-commands.ts')).reviewPending(store, options.environment);
  dropLeftovers(store.folder, MAX_PENDING_MS);
}

/** Deletes the snapshots and the half-written records that are at least `age` old. */
export function dropLeftovers(state: string, age: number): void {
  const filesIn = (folder: string): string[] => namesIn(folder).map((name) => path.join(folder, name));
  const partial = filesIn(spoolFolder(state)).filter((file) => file.endsWith('.tmp'));
  for (const file of [...partial, ...filesIn(snapshotFolder(state))])
    if (Math.abs(ageOf(file)) >= age) removeFile(file);
}

function* batchesOf(files: string[]): Generator<string[]> {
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
