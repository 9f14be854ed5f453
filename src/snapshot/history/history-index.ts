// History is read once: how commits descend from each other, and what each did to the paths that were asked about.
// The cache holds only facts about commit ids, so a new commit adds to the index and a rebase makes nothing in it wrong.
import type { CacheKey } from '../../cache/cache.ts';
import { type DatedCommit, listAncestry, listNewAncestry } from '../../git/ancestry.ts';
import { refOfDelta } from '../../git/changes/change-refs.ts';
import { MAX_WALKED_PATHS, readChangesTo } from '../../git/log.ts';
import type { ChangeRef } from '../../model/change-ref.ts';
import { groupBy, unique } from '../../util/collections.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import { historyCache } from './cached-log.ts';
import { CommitGraph } from './commit-graph.ts';
import { keepCommits } from './commits.ts';

/** The commits that can be reached from the tips without passing one that was committed before `since`. */
type Span = [since: number, ...tips: string[]];

/** A commit whose parents are null has not been read, and is only known to be older than that time. */
type Row = [id: string, committed: number, parents: string[] | null];

/** The changes to one path, which are complete within each of the spans. */
interface PathHistory {
  spans: Span[];
  changes: Omit<ChangeRef, 'path' | 'oldPath'>[];
}

/** The index remembers enough heads for the branches and worktrees that one person switches between. */
const MAX_HEADS = 8;
const MAX_SPANS = 4;
/**
 * Up to this many commits are read with all of their paths, which is quick and then serves every path of the question.
 */
const MAX_COMMITS_READ_WHOLE = 16;

const graphKey = ({ repository }: RepoSnapshot): CacheKey => ['git-log', 'graph', repository.commonFolder];
const pathKey = ({ repository }: RepoSnapshot, path: string): CacheKey => [
  'git-log',
  'path',
  repository.commonFolder,
  path,
];

const knownGraph = perSnapshot((snapshot) => {
  const { heads = [], rows = [] } =
    historyCache(snapshot).get<{ heads: string[]; rows: Row[] }>(graphKey(snapshot)) ?? {};
  return { heads, rows: new Map(rows.map((row) => [row[0], row])) };
});

/** Holds each commit's changes to all paths, by commit id. */
const wholeCommits = perSnapshot(() => new Map<string, ChangeRef[]>());

/**
 * Loads the commits of a span that starts at a whole second. Git is asked only about those that no earlier question has
 * met.
 */
export const loadGraph = perSnapshot(async (snapshot, since: number, ...tips: string[]): Promise<CommitGraph> => {
  const { repository } = snapshot;
  const known = knownGraph(snapshot);
  let { graph, unread } = walkKnown(snapshot, [since, ...tips]);
  if (unread.length === 0) return graph;
  const add = (commits: DatedCommit[]): void => {
    for (const { id, committed, parents } of commits) known.rows.set(id, [id, committed, parents]);
  };
  if (known.heads.length && unread.some((id) => !known.rows.has(id))) {
    add(await listNewAncestry(repository, unread, since, known.heads));
    ({ graph, unread } = walkKnown(snapshot, [since, ...tips]));
  }
  if (unread.length) {
    add(await listAncestry(repository, unread, since));
    ({ graph, unread } = walkKnown(snapshot, [since, ...tips]));
    for (const id of unread) known.rows.set(id, [id, since, null]);
  }
  known.heads = unique([...graph.heads, ...known.heads.filter((id) => !graph.has(id))]).slice(0, MAX_HEADS);
  historyCache(snapshot).put(graphKey(snapshot), { heads: known.heads, rows: [...known.rows.values()] });
  return graph;
});

/** Loads the commits since a time on the first-parent lines from `tips`. */
export async function loadFirstParents(snapshot: RepoSnapshot, tips: string[], since: number): Promise<string[]> {
  const graph = await loadGraph(snapshot, since, ...tips);
  const { rows } = knownGraph(snapshot);
  return new CommitGraph(tips, (id) => (graph.has(id) ? rows.get(id)?.[2]?.slice(0, 1) : undefined)).ids;
}

/** Walks as much of a span as the index has. `unread` are the commits at which it had to stop early. */
function walkKnown(snapshot: RepoSnapshot, [since, ...tips]: Span): { graph: CommitGraph; unread: string[] } {
  const { rows } = knownGraph(snapshot);
  const unread = new Set<string>();
  const graph = new CommitGraph(tips, (id) => {
    const row = rows.get(id);
    if (row?.[2]) return row[1] >= since ? row[2] : undefined;
    if (!row || row[1] > since) unread.add(id);
    return undefined;
  });
  return { graph, unread: [...unread] };
}

/** Loads what the commits of `graph`, which was loaded for `since`, did to each of the paths. Children come first. */
export async function loadPathChanges(
  snapshot: RepoSnapshot,
  graph: CommitGraph,
  since: number,
  paths: readonly string[],
): Promise<Map<string, ChangeRef[]>> {
  const cache = historyCache(snapshot);
  const histories = paths.map((path) => ({
    path,
    ...(cache.get<PathHistory>(pathKey(snapshot, path)) ?? { spans: [], changes: [] }),
  }));
  // Paths that were asked about together have the same spans.
  const groups = [...groupBy(histories, ({ spans }) => spans.join()).values()].flatMap((group) => {
    const { unseen, otherSpans } = compareSpans(snapshot, graph, since, group[0]?.spans ?? []);
    return unseen.length ? { group, unseen, otherSpans } : [];
  });
  const found = await readChanges(
    snapshot,
    unique(groups.flatMap(({ unseen }) => unseen)),
    groups.flatMap(({ group }) => group.map(({ path }) => path)),
  );
  for (const { group, otherSpans } of groups) {
    const spans = [[since, ...graph.heads] satisfies Span, ...otherSpans].slice(0, MAX_SPANS);
    for (const history of group) {
      const added = (found.get(history.path) ?? []).map(({ path, oldPath, ...change }) => change);
      history.changes = [...new Map([...history.changes, ...added].map((one) => [one.commit, one])).values()];
      cache.put(pathKey(snapshot, history.path), { spans, changes: history.changes } satisfies PathHistory);
    }
  }
  return new Map(
    histories.map(({ path, changes }) => [
      path,
      changes
        .filter(({ commit }) => graph.has(commit as string))
        .sort((a, b) => graph.indexOf(b.commit) - graph.indexOf(a.commit))
        .map((change) => ({ ...change, path, oldPath: path })),
    ]),
  );
}

/** Finds the commits of `graph` that none of the spans has, and the spans that have others than those of `graph`. */
function compareSpans(
  snapshot: RepoSnapshot,
  graph: CommitGraph,
  since: number,
  spans: Span[],
): { unseen: string[]; otherSpans: Span[] } {
  if (spans.some(([start, ...tips]) => start <= since && graph.heads.every((id) => tips.includes(id))))
    return { unseen: [], otherSpans: spans };
  const seen = spans.map((span) => walkKnown(snapshot, span).graph);
  return {
    unseen: graph.ids.filter((id) => !seen.some((other) => other.has(id))),
    otherSpans: spans.filter((_, index) => seen[index]?.ids.some((id) => !graph.has(id))),
  };
}

/** Reads the changes that some commits made to the paths, grouped by path. Other paths may be listed too. */
async function readChanges(snapshot: RepoSnapshot, ids: string[], paths: string[]): Promise<Map<string, ChangeRef[]>> {
  const whole = wholeCommits(snapshot);
  const unread = ids.filter((id) => !whole.has(id));
  const readsWhole = paths.length > MAX_WALKED_PATHS || unread.length <= MAX_COMMITS_READ_WHOLE;
  const commits = await readChangesTo(snapshot.repository, unread, readsWhole ? [''] : paths);
  const read = new Map(commits.map(({ id, files }) => [id, files.map((file) => refOfDelta(id, file))]));
  if (readsWhole) for (const id of unread) whole.set(id, read.get(id) ?? []);
  await keepCommits(
    snapshot,
    commits.filter(({ files }) => files.length),
  );
  return groupBy(
    ids.flatMap((id) => whole.get(id) ?? read.get(id) ?? []),
    ({ path }) => path,
  );
}
