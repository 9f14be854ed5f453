import { canonicalPath } from '../../util/paths.ts';
import { isFields, listOf, nameOf, numberOf, textOf } from '../json.ts';
import { diffTexts, plainText } from '../patch.ts';
import { parseObject } from '../records.ts';
import type { ObservedChanges, ObservedFile } from '../shell/observed.ts';
import { SPOOL_VERSION, type SpooledChange, type SpoolRecord, type TreeRecord } from './format.ts';

/** Reads one file of the spool. A `newer` record is left for a later version to ingest. */
export function parseSpoolRecord(bytes: Buffer): SpoolRecord | 'damaged' | 'newer' {
  const { v, time, hook, branch, trees, late } = parseObject(bytes) ?? {};
  if (typeof v === 'number' && v > SPOOL_VERSION) return 'newer';
  if (v !== SPOOL_VERSION || !isTime(time) || !isFields(hook)) return 'damaged';
  return {
    v,
    time,
    hook,
    branch: nameOf(branch) ?? undefined,
    trees: listOf(trees).flatMap(readTree),
    late: late === true,
  };
}

function isTime(value: unknown): value is number {
  return typeof value === 'number' && value >= 0 && new Date(value).getTime() === value;
}

function readTree({ root, gap, changes, waited, unseen }: Record<string, unknown>): TreeRecord[] {
  const named = nameOf(root);
  if (named === null) return [];
  const tree = {
    root: named,
    gap: textOf(gap) ?? undefined,
    changes: Array.isArray(changes) ? listOf(changes).flatMap(readChange) : undefined,
    waited: waited === true,
    unseen: Array.isArray(unseen) ? unseen.flatMap((path) => nameOf(path) ?? []) : [],
  };
  return [tree];
}

function readChange(fields: Record<string, unknown>): SpooledChange[] {
  const path = nameOf(fields.path);
  const { change } = fields;
  if (path === null || (change !== 'created' && change !== 'modified' && change !== 'deleted')) return [];
  const [before, after, movedFrom] = [fields.before, fields.after, fields.movedFrom].map((v) => textOf(v) ?? undefined);
  return [{ path, change, before, after, movedFrom, saved: numberOf(fields.saved) ?? undefined }];
}

/**
 * Returns what the recorder saw in the trees that it could compare, or undefined when there are none. A file that was
 * saved after `until` may hold someone else's work as well.
 */
export function collectObserved(trees: TreeRecord[], until = Number.POSITIVE_INFINITY): ObservedChanges | undefined {
  const seen = trees.filter(({ changes }) => changes);
  if (!seen.length) return undefined;
  return {
    files: seen.flatMap(({ root, changes = [], waited }) =>
      changes.map((change) => ({ ...toObservedFile(root, change), waited, shared: (change.saved ?? 0) > until })),
    ),
    shared: false,
    complete: seen.map(({ root, unseen = [] }) => ({ root, except: unseen.map((path) => canonicalPath(path, root)) })),
  };
}

function toObservedFile(root: string, { path, change, before, after, movedFrom }: SpooledChange): ObservedFile {
  const file = { path: canonicalPath(path, root), change };
  if (movedFrom) return { ...file, movedFrom: canonicalPath(movedFrom, root) };
  if (after === undefined) return file;
  if (change === 'created') {
    const lines = after ? plainText(after).replace(/\n$/, '').split('\n') : [];
    return { ...file, hunks: lines.length ? [{ start: 1, lines: lines.map((line) => `+${line}`) }] : [] };
  }
  return { ...file, hunks: (before === undefined ? null : diffTexts(before, after)) ?? undefined };
}
