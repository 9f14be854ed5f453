import { REDACTION_VERSION } from '../sources/secrets/version.ts';
import { lastRow } from '../store/events.ts';
import { faultOf } from '../store/faults.ts';
import { readValue, writeValue } from '../store/kv.ts';
import type { Store } from '../store/store.ts';
import type { IngestOptions } from './options.ts';

const DONE = ['redaction', 'version'] as const;

/** Redacts the store again if it was filled under older rules. It counts as done only once the old bytes are gone. */
export async function redactStored(store: Store, options: IngestOptions): Promise<void> {
  if ((readValue<number>(store, ...DONE) ?? 0) >= REDACTION_VERSION) return;
  if (lastRow(store) > 0) {
    const { redactAgain } = await import('../store/redact-again.ts');
    store.transaction(() => redactAgain(store));
    if (!store.persistent || !tryPurge(store)) return;
    options.clearCache?.();
  }
  writeValue(store, ...DONE, REDACTION_VERSION);
}

function tryPurge(store: Store): boolean {
  try {
    return store.purge();
  } catch (error) {
    if (faultOf(error) === null || faultOf(error) === 'damaged') throw error;
    return false;
  }
}
