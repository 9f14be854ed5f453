import fs from 'node:fs';
import { readFailures } from '../recorder/failures.ts';
import { rootOf } from '../recorder/repo-roots.ts';
import { missedCalls, periodOf } from '../store/coverage.ts';
import { gaps } from '../store/edits.ts';
import { deleteValues, readValue, readValues, writeValue } from '../store/kv.ts';
import type { Store } from '../store/store.ts';
import { entry } from '../util/collections.ts';
import { pathWithin } from '../util/paths.ts';
import { textOrNull } from '../util/small-files.ts';

/** Where the recorder is hooked in. */
export interface Installation {
  /** The Claude Code settings file. */
  settings: string;
  /** The one working tree that those settings apply to; null for the user's own. */
  place: string | null;
  /** The files that the hook command runs. */
  needs: string[];
}

interface RecorderPeriod extends Installation {
  from: number;
  /** Null until the recorder is taken out. */
  to: number | null;
}

/** The files and folders of one working tree that held uncommitted work at `time`. */
interface Baseline {
  time: number;
  dirty: string[];
}

/** A period in which something may have changed files at `path` unseen. */
interface Outage {
  from: number;
  to: number;
  path: string | null;
}

const PERIODS = 'recorder-period';
const BASELINES = 'recorder-baseline';

/**
 * Tells whether the recorder would have seen any change that Claude made to `file` (absolute and canonical) between
 * two times. A file that was clean when `init` ran needs watching only from then on.
 */
export function recorderWatched(store: Store): (file: string, from: number, to: number) => boolean {
  const periods = [...readValues<RecorderPeriod>(store, PERIODS).values()].map((period) => asKnownNow(store, period));
  if (!periods.length) return () => false;
  const baselines = readValues<Baseline>(store, BASELINES);
  const roots = new Map<string, string | null>();
  let outages: Outage[] | undefined;

  return (file, from, to) => {
    const root = entry(roots, file, () => rootOf(file)) ?? file;
    const baseline = baselines.get(root);
    const wasClean = baseline?.dirty.every((path) => pathWithin(`${root}/${path}`, file) === null);
    const start = baseline && wasClean && baseline.time <= to ? Math.max(from, baseline.time) : from;
    const here = periods.filter(({ place }) => place === null || place === root);
    if (!covers(here, Math.min(start, to), to)) return false;
    outages ??= findOutages(store, Math.min(...periods.map((period) => period.from)));
    const bears = (path: string | null): boolean =>
      path === null || pathWithin(path, file) !== null || (pathWithin(root, path) !== null && rootOf(path) === root);
    return !outages.some((outage) => outage.from <= to && outage.to >= start && bears(outage.path));
  };
}

/** Records that the recorder is on from now. `wasOn` says that it ran from these settings until now too. */
export function startPeriod(store: Store, installation: Installation, wasOn: boolean): void {
  const [key, open] = openPeriod(store, installation.settings) ?? [];
  if (key && open && wasOn && open.needs.every((file) => fs.existsSync(file))) {
    writeValue(store, PERIODS, key, { ...open, ...installation });
    return;
  }
  if (key && open) writeValue(store, PERIODS, key, { ...open, to: lastSignOfLife(store, open) });
  const from = Date.now();
  writeValue(store, PERIODS, `${from} ${installation.settings}`, { ...installation, from, to: null });
}

/** Call it before the recorder is taken out of `settings`. */
export function endPeriod(store: Store, settings: string): void {
  const [key, open] = openPeriod(store, settings) ?? [];
  if (key && open) writeValue(store, PERIODS, key, { ...open, to: asKnownNow(store, open).to ?? Date.now() });
}

/** When the recorder was put into `settings`, if it has not been taken out since. */
export function installedSince(store: Store, settings: string): number | null {
  return openPeriod(store, settings)?.[1].from ?? null;
}

/** Records what is uncommitted in a working tree, unless the recorder has been on there since an earlier baseline. */
export function noteBaseline(store: Store, root: string, findDirty: () => string[]): void {
  const known = readValue<Baseline>(store, BASELINES, root);
  const periods = [...readValues<RecorderPeriod>(store, PERIODS).values()].filter(
    ({ place }) => !place || place === root,
  );
  if (known && covers(periods, known.time, Date.now())) return;
  writeValue(store, BASELINES, root, { time: Date.now(), dirty: findDirty() });
}

/** Once evidence from before `time` is forgotten, its absence no longer shows that Claude did nothing. */
export function restartPeriods(store: Store, time: number): void {
  for (const [key, period] of readValues<RecorderPeriod>(store, PERIODS)) {
    if (period.to !== null && period.to <= time) deleteValues(store, PERIODS, key);
    else if (period.from < time) writeValue(store, PERIODS, key, { ...period, from: time });
  }
}

function openPeriod(store: Store, settings: string): [string, RecorderPeriod] | undefined {
  return [...readValues<RecorderPeriod>(store, PERIODS)].find(
    ([, period]) => period.settings === settings && !period.to,
  );
}

/** The hook can be removed, switched off or broken without `uninstall`. Then it counts only as long as it fired. */
function asKnownNow(store: Store, period: RecorderPeriod): RecorderPeriod {
  if (period.to !== null) return period;
  const settings = textOrNull(period.settings) ?? '';
  const isHooked = settings.includes('recorder.cjs') && !/"disableAllHooks"\s*:\s*true/.test(settings);
  const works = isHooked && period.needs.every((file) => fs.existsSync(file));
  return works ? period : { ...period, to: lastSignOfLife(store, period) };
}

function lastSignOfLife(store: Store, { from }: RecorderPeriod): number {
  return Math.max(from, periodOf(store, 'hook')?.last ?? from);
}

function covers(periods: RecorderPeriod[], from: number, to: number): boolean {
  let reached = from;
  for (const period of periods.toSorted((a, b) => a.from - b.from)) {
    if (period.from > reached) return false;
    reached = Math.max(reached, period.to ?? Number.POSITIVE_INFINITY);
    if (reached >= to && (period.to ?? to) >= from) return true;
  }
  return false;
}

function findOutages(store: Store, since: number): Outage[] {
  return [
    ...gaps(store).map(({ time, ended, path }) => ({ from: time, to: ended ?? Number.POSITIVE_INFINITY, path })),
    ...missedCalls(store, since).map(({ time, ended, place }) => ({ from: time, to: ended ?? time, path: place })),
    ...readFailures(store.folder).map(({ time }) => ({ from: time, to: time, path: null })),
  ];
}

/** Infinite when the recorder was never installed. */
export function firstPeriodStart(store: Store): number {
  return Math.min(...[...readValues<RecorderPeriod>(store, PERIODS).values()].map(({ from }) => from));
}
