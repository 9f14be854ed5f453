import { LineTable } from '../../diff/line-table.ts';
import type { TeamChange, TeamEdit, TeamMatches } from '../../model/team.ts';
import type { Commit } from '../../model/verdict.ts';
import { getOrInsert } from '../../util/collections.ts';
import { listUsedKeys, matchRewrite } from './match.ts';

/** A commit's change to a file, which was not itself published. */
export interface UnpublishedChange {
  commit: Commit;
  before: readonly string[];
  after: readonly string[];
  /** The indexes in `after` of the added lines. */
  added: readonly number[];
  /** The indexes in `before` of the removed lines. */
  removed: readonly number[];
}

/**
 * Finds the published edits behind the lines of one file's unpublished changes, which come ancestors first. A published
 * line that one commit has used cannot match a similar line in a descendant.
 */
export function matchTrail(
  path: string,
  published: readonly TeamChange[],
  changes: readonly UnpublishedChange[],
  descends: (commit: string, ancestor: string) => boolean,
  fingerprint: (line: string) => string,
): TeamMatches<TeamEdit>[] {
  const table = new LineTable(path);
  const usedBy = new Map<string, string[]>();
  const use = (keys: Set<string>, commit: string): void => {
    for (const key of keys) getOrInsert(usedBy, key, () => []).push(commit);
  };
  for (const change of published) use(listUsedKeys(change), change.commit);
  return changes.map(({ commit, before, after, added, removed }) => {
    const rewrite = {
      lines: after.map((line) => table.line(line)),
      fingerprints: after.map(fingerprint),
      added: new Set(added),
      before,
      oldFingerprints: removed.length ? before.map(fingerprint) : [],
      removed,
      authored: commit.authored,
      committed: commit.committed,
    };
    const isUsed = (key: string): boolean => usedBy.get(key)?.some((id) => descends(commit.id, id)) ?? false;
    const { edits, usedKeys } = matchRewrite(rewrite, published, isUsed);
    use(usedKeys, commit.id);
    return edits;
  });
}
