import { classifyTool, commandIn, pathIn } from '../sources/agents/common/tool-names.ts';
import { type Fields, fieldsOf, nameOf } from '../sources/json.ts';
import type { TreeRecord } from '../sources/spool/format.ts';
import { messageOf } from '../util/errors.ts';
import { canonicalPath } from '../util/paths.ts';
import { ageOf, readTextOrNull, removeFile, writePrivate } from '../util/small-files.ts';
import { OUT_OF_TIME } from './git.ts';
import { onlyReads } from './read-only.ts';
import { findRootsToWatch } from './repo-roots.ts';
import { saveWatch, type Watch, watchFileOf } from './saved-watches.ts';
import { compareWithSnapshot, takeSnapshot } from './snapshot.ts';

const DEFAULT_BUDGET_MS = 2000;
/** A tree that was too slow twice in a row is left alone for this long, so that not every command waits for it. */
const BACKOFF_MS = 5 * 60_000;
/** A call that starts later than this has waited for something, and a person had the time to save a file. */
const MAX_START_DELAY_MS = 1500;

/** Whether the working tree is compared around this call. That is done if the call can write, but reports no change. */
export function isWatched({ tool_name, tool_input, tool_use_id, cwd }: Fields): boolean {
  const tool = nameOf(tool_name);
  if (!tool || !nameOf(tool_use_id) || !nameOf(cwd)) return false;
  const command = commandIn(tool, fieldsOf(tool_input));
  return command === null ? (classifyTool(tool) ?? 'reads') !== 'reads' : !onlyReads(command);
}

/** Saves the state of the working trees that a call is about to run in. */
export function startWatch(state: string, hook: Fields): TreeRecord[] {
  const deadline = nextDeadline();
  const trees = findRootsToWatch(findPlaceText(hook), String(hook.cwd)).map((root) => {
    const marker = watchFileOf(state, 'slow', root);
    const strikes = ageOf(marker) < BACKOFF_MS ? Number(readTextOrNull(marker)) : 0;
    if (strikes >= 2) return { root, gap: OUT_OF_TIME };
    const attempt = runOrRecordGap(root, () => takeSnapshot(root, deadline));
    if ('gap' in attempt && attempt.gap === OUT_OF_TIME) writePrivate(marker, String(strikes + 1));
    else if (strikes) removeFile(marker);
    return attempt;
  });
  if (trees.length) saveWatch(state, { hook, trees, time: Date.now() });
  return trees.map(({ root }) => ({ root }));
}

/** Returns what has changed in the trees of a watch. `started` is when the call began to run, where that is known. */
export function compareTrees({ hook, trees, time }: Watch, started = Number.NaN): TreeRecord[] {
  const deadline = nextDeadline();
  // The working folder counts as mentioned, because a command that starts in an ignored folder need not name it.
  const mentions = `${findPlaceText(hook)} ${canonicalPath(String(hook.cwd))}`;
  const waited = started - time > MAX_START_DELAY_MS || undefined;
  return trees.map((before) =>
    'gap' in before
      ? before
      : runOrRecordGap(before.root, () => ({ ...compareWithSnapshot(before, mentions, started, deadline), waited })),
  );
}

/** Returns a gap for each tree of a call whose start the recorder missed. */
export function markTreesUnseen(hook: Fields): TreeRecord[] {
  const gap = 'the working tree was not seen before the command';
  return findRootsToWatch(findPlaceText(hook), String(hook.cwd)).map((root) => ({ root, gap }));
}

/** Returns the part of a call's input that can name a place. */
function findPlaceText({ tool_name, tool_input }: Fields): string {
  const input = fieldsOf(tool_input);
  return commandIn(String(tool_name), input) ?? pathIn(input) ?? '';
}

function runOrRecordGap<Result>(root: string, work: () => Result): Result | { root: string; gap: string } {
  try {
    return work();
  } catch (error) {
    return { root, gap: messageOf(error) };
  }
}

function nextDeadline(): number {
  return Date.now() + (Number(process.env.CC_BLAME_BUDGET_MS) || DEFAULT_BUDGET_MS);
}
