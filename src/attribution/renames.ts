import type { Edit } from '../model/edit.ts';
import { endOfSecond } from '../util/git-time.ts';
import { baseName } from '../util/paths.ts';
import type { ChangeInfo } from './change.ts';
import { linesLeftBy, makeShareTest } from './similarity.ts';
import { MAX_COMMIT_DELAY_MS, MIN_FORMER_NAME_SHARE } from './thresholds.ts';

export interface FormerName {
  name: string;
  /** The change that added the file under its new name also deleted this one. */
  wasDeleted: boolean;
}

/** Returns those edits under a former name that can have gone into a new file. */
export function editsBeforeRename<Found extends Edit>(
  edits: readonly Found[],
  { wasDeleted }: FormerName,
  { authored, committed }: ChangeInfo,
): Found[] {
  const since = wasDeleted ? 0 : authored - MAX_COMMIT_DELAY_MS;
  return edits.filter(
    ({ time, content }) => since <= time && time < endOfSecond(committed) && content.form !== 'delete',
  );
}

/** Finds the former names whose edits show that a new file, with this path and text, was written under them. */
export function findFittingNames(path: string, text: string, edits: ReadonlyMap<FormerName, Edit[]>): FormerName[] {
  const hasShare = makeShareTest(path, [{ text }]);
  const fits = ({ name, wasDeleted }: FormerName, made: Edit[]): boolean => {
    const isShared = hasShare(
      made.map((edit) => linesLeftBy(edit.content)),
      MIN_FORMER_NAME_SHARE,
    );
    return isShared ?? (wasDeleted && baseName(name) === baseName(path));
  };
  return [...edits].flatMap(([former, made]) => (former.name !== path && fits(former, made) ? former : []));
}
