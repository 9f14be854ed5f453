import { deleteValue, readValues, writeValue } from './kv.ts';
import type { Store } from './store.ts';

/** The recorder has been in this Claude Code settings file since `from`, unless the entry has an end. */
interface Installation {
  settings: string;
  from: number;
  to: number | null;
}

export const INSTALLATIONS = 'recorder-period';

/**
 * Notes that the recorder is installed. `wasOn` says that it already ran from these settings, so a known start time is
 * kept.
 */
export function noteInstalled(store: Store, settings: string, wasOn: boolean): void {
  if (wasOn && installedSince(store, settings) !== null) return;
  noteUninstalled(store, settings);
  writeValue(store, INSTALLATIONS, settings, { settings, from: Date.now(), to: null } satisfies Installation);
}

export function noteUninstalled(store: Store, settings: string): void {
  for (const [key, one] of readValues<Installation>(store, INSTALLATIONS))
    if (one.settings === settings) deleteValue(store, INSTALLATIONS, key);
}

export function installedSince(store: Store, settings: string): number | null {
  const all = [...readValues<Installation>(store, INSTALLATIONS).values()];
  return all.find((one) => one.settings === settings && !one.to)?.from ?? null;
}
