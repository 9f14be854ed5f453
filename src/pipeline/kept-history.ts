import { countCommits, type LoggedCommit, logAllSince } from '../git/log.ts';
import { firstEventTime } from '../store/coverage.ts';
import { deleteValues, readSomeValues, readValue, WORKINGS, writeValue, writeValues } from '../store/kv.ts';
import { entry, groupBy, sum, unique } from '../util/collections.ts';
import { hashOf } from '../util/hash.ts';
import { type ChangeRef, refOfDelta } from './change-ref.ts';
import { CommitGraph, type GraphData, type Node } from './history/commit-graph.ts';
import { historyState, keepCommits } from './kept-commits.ts';
import { perSnapshot, type RepoSnapshot } from './snapshot.ts';

/** What some commits did to some files, and how those commits descend from each other. */
export interface Walk {
  nodes: Node[];
  refs: ChangeRef[];
}

interface Index {
  state: number;
  /** Tells this index's parts from those of one that another process has put in its place. */
  generation: number;
  since: number;
  /** Null when the repository is too busy for an index. */
  graph: GraphData | null;
}

type Row = [path: string, commit: string, before: string | null, after: string | null, isMerge: boolean];

interface Part {
  generation: number;
  rows: Row[];
}

interface Loaded {
  index: Index;
  graph: CommitGraph;
  /** What this run has read from git, which may not have reached the store. */
  fresh: Row[];
}

const PARTS = 64;
/** Past these, keeping the index up to date would cost more than asking git each time. */
const MOST_COMMITS = 5000;
const MOST_ROWS_AT_ONCE = 50_000;

const loaded = perSnapshot(() => new Map<string, Promise<Loaded | null>>());

/**
 * What the commits since a time, and maybe some before, did to the named files, from an index in the store that is extended as commits are made.
 * Git takes longer to find that out than to blame a file. Null when the index cannot tell.
 */
export async function walkKeptHistory(
  snapshot: RepoSnapshot,
  tips: string[],
  names: ReadonlySet<string>,
  since: number,
): Promise<Walk | null> {
  const { index, graph, fresh = [] } = (await entry(loaded(snapshot), tips.join(), () => load(snapshot, tips))) ?? {};
  if (!index || !graph || since < index.since) return null;
  const parts = readParts(snapshot, index, [...names]);
  if (!parts) {
    // Lost with a damaged page. The next run makes a new index.
    deleteValues(snapshot.store, WORKINGS, keyOf(snapshot));
    return null;
  }
  const rows = fresh.concat(...[...parts.values()].map((part) => part.rows)).filter((row) => names.has(row[0]));
  const nodes = graph.behind(tips, new Set(rows.map((row) => row[1])));
  const behind = new Set(nodes.map(({ id }) => id));
  const refs = rows
    .filter((row) => behind.has(row[1]))
    .map((row) => ({ commit: row[1], path: row[0], oldPath: row[0], before: row[2], after: row[3], isMerge: row[4] }));
  return { nodes, refs };
}

async function load(snapshot: RepoSnapshot, tips: string[]): Promise<Loaded | null> {
  const state = historyState(snapshot);
  if (state === null) return null;
  const since = Math.max(0, firstEventTime(snapshot.store) - 2000);
  const index = readValue<Index>(snapshot.store, WORKINGS, keyOf(snapshot));
  if (index?.state !== state || index.since > since) return build(snapshot, tips, state, since);
  if (!index.graph) return null;
  const graph = new CommitGraph(index.graph);
  if (tips.every((tip) => graph.has(tip))) return { index, graph, fresh: [] };

  const room = MOST_COMMITS - graph.size;
  const commits = await logAllSince(snapshot.repository, tips, graph.tips(), index.since, room + 1);
  // A new index leaves out the commits that were amended or rebased away.
  if (commits.length > room || isTooMuch(commits)) return build(snapshot, tips, state, since);
  return commits.length ? extend(snapshot, index, graph, commits) : { index, graph, fresh: [] };
}

async function build(snapshot: RepoSnapshot, tips: string[], state: number, since: number): Promise<Loaded | null> {
  const { repository, store } = snapshot;
  const index = { state, since, generation: Math.random(), graph: null };
  const isSmall = (await countCommits(repository, tips, since, MOST_COMMITS)) < MOST_COMMITS * 0.9;
  const commits = isSmall ? await logAllSince(repository, tips, [], since, MOST_COMMITS) : null;
  if (commits && !isTooMuch(commits)) return extend(snapshot, index, new CommitGraph(), commits);
  writeValue(store, WORKINGS, keyOf(snapshot), index);
  return null;
}

async function extend(
  snapshot: RepoSnapshot,
  index: Index,
  graph: CommitGraph,
  logged: LoggedCommit[],
): Promise<Loaded> {
  const { store } = snapshot;
  const commits = logged.filter(({ id }) => !graph.has(id));
  const sizeBefore = graph.size;
  graph.add(commits);
  const fresh = commits.flatMap(({ id, files }) => files.map((file) => rowOf(refOfDelta(id, file))));
  const isNew = index.graph === null;
  store.tryTransaction(() => {
    const stored = readValue<Index>(store, WORKINGS, keyOf(snapshot));
    const isAsRead = stored?.generation === index.generation && stored.graph?.ids.length === sizeBefore;
    const parts = isNew
      ? emptyParts(snapshot, index)
      : isAsRead &&
        readParts(
          snapshot,
          index,
          fresh.map(([path]) => path),
        );
    if (!parts) return;
    for (const [key, rows] of groupBy(fresh, ([path]) => partOf(snapshot, path)))
      parts.set(key, { generation: index.generation, rows: [...(parts.get(key)?.rows ?? []), ...rows] });
    writeValues(
      store,
      WORKINGS,
      new Map<string, unknown>([...parts, [keyOf(snapshot), { ...index, graph: graph.data }]]),
    );
  });
  await keepCommits(snapshot, commits);
  return { index, graph, fresh };
}

/** The parts that hold these paths. Null when one is missing. */
function readParts(snapshot: RepoSnapshot, index: Index, paths: string[]): Map<string, Part> | null {
  // All that a new index has is still in memory.
  if (!index.graph) return new Map();
  const keys = unique(paths.map((path) => partOf(snapshot, path)));
  const parts = readSomeValues<Part>(snapshot.store, WORKINGS, keys);
  return keys.every((key) => parts.get(key)?.generation === index.generation) ? parts : null;
}

function emptyParts(snapshot: RepoSnapshot, { generation }: Index): Map<string, Part> {
  return new Map(Array.from({ length: PARTS }, (_, part) => [`${keyOf(snapshot)} ${part}`, { generation, rows: [] }]));
}

function isTooMuch(commits: LoggedCommit[]): boolean {
  return sum(commits, ({ files }) => files.length) > MOST_ROWS_AT_ONCE;
}

function rowOf({ path, commit, before, after, isMerge }: ChangeRef): Row {
  return [path, commit ?? '', before, after, Boolean(isMerge)];
}

const keyOf = perSnapshot(({ repository }) => `history ${hashOf(repository.commonFolder)}`);

function partOf(snapshot: RepoSnapshot, path: string): string {
  return `${keyOf(snapshot)} ${hashOf(path) % PARTS}`;
}
