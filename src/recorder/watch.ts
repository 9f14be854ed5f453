import { join } from 'node:path';
import { snapshotFolder, type TreeRecord } from '../sources/spool/format.ts';
import { messageOf } from '../util/errors.ts';
import { canonicalPath } from '../util/paths.ts';
import { ageOf, removeFile, textOrNull, writePrivate } from '../util/small-files.ts';
import { OUT_OF_TIME } from './git.ts';
import { rootsFor } from './repo-roots.ts';
import { compare, type TreeSnapshot, takeSnapshot } from './snapshot.ts';

export interface ShellCall {
  /** Its tool-use id. */
  id: string;
  command: string;
  cwd: string;
}

type SnapshotOrGap = TreeSnapshot | { root: string; gap: string };

const DEFAULT_BUDGET_MS = 2000;
/** A tree that was too slow twice running is left alone for this long, so that not every command waits for it. */
const BACKOFF_MS = 5 * 60_000;

/** Records the state of the working trees that a command is about to run in. */
export function treesBefore(state: string, call: ShellCall): TreeRecord[] {
  const deadline = nextDeadline();
  const attempts = rootsFor(call.command, call.cwd).map((root): SnapshotOrGap => {
    const marker = fileFor(state, `slow ${root}`);
    const strikes = ageOf(marker) < BACKOFF_MS ? Number(textOrNull(marker)) : 0;
    if (strikes >= 2) return { root, gap: OUT_OF_TIME };
    const attempt = attemptIn(root, () => takeSnapshot(root, deadline));
    if ('gap' in attempt && attempt.gap === OUT_OF_TIME) writePrivate(marker, String(strikes + 1));
    else if (strikes) removeFile(marker);
    return attempt;
  });
  if (attempts.length) writePrivate(fileFor(state, call.id), JSON.stringify(attempts));
  return attempts.map(({ root }) => ({ root }));
}

/** What has changed in those trees. `started` is when the command began to run, or NaN. */
export function treesAfter(state: string, { id, command, cwd }: ShellCall, started: number): TreeRecord[] {
  const deadline = nextDeadline();
  const missing = (root: string): SnapshotOrGap => ({ root, gap: 'the working tree was not seen before the command' });
  const attempts = savedAttempts(state, id) ?? rootsFor(command, cwd).map(missing);
  // Paths in a command need not spell out an ignored folder that it starts in.
  const mentions = `${command} ${canonicalPath(cwd)}`;
  return attempts.map((before) =>
    'gap' in before ? before : attemptIn(before.root, () => compare(before, mentions, started, deadline)),
  );
}

export function dropSnapshots(state: string, id: string): void {
  removeFile(fileFor(state, id));
}

/** Null when there are none, or a power cut spoiled their file. */
function savedAttempts(state: string, id: string): SnapshotOrGap[] | null {
  try {
    return JSON.parse(textOrNull(fileFor(state, id)) ?? '');
  } catch {
    return null;
  }
}

function attemptIn<Result>(root: string, work: () => Result): Result | { root: string; gap: string } {
  try {
    return work();
  } catch (error) {
    return { root, gap: messageOf(error) };
  }
}

function nextDeadline(): number {
  return Date.now() + (Number(process.env.CC_BLAME_BUDGET_MS) || DEFAULT_BUDGET_MS);
}

function fileFor(state: string, name: string): string {
  return join(snapshotFolder(state), `${name.replace(/\W/g, '_').slice(-200)}.json`);
}
