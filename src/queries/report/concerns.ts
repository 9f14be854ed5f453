import { onlyLines } from '../../git/blame/blame.ts';
import { readBlobs } from '../../git/blobs.ts';
import { isAgent } from '../../model/agent.ts';
import { isGuess } from '../../model/tally.ts';
import type { Verdict } from '../../model/verdict.ts';
import { attributeChanges } from '../../pipeline/attribute-changes.ts';
import { traceLines } from '../../pipeline/line-origins.ts';
import { perSnapshot, type RepoSnapshot } from '../../snapshot/snapshot.ts';
import { findEvents } from '../../store/events.ts';
import { groupBy, unique } from '../../util/collections.ts';
import { type Sensitivity, sensitivityOf } from '../activity/path-kinds.ts';
import type { Report, ReportedFile } from './files.ts';
import { declaresTest, isTestFile, runsTests, skipsTest } from './tests.ts';

/** A fact about an agent's change to a file that a reviewer should not miss. */
export type Concern = { isGuess: boolean } & (
  | { kind: 'rewrote'; count: number; people: string[] }
  | { kind: 'sensitive'; sensitivity: Sensitivity }
  | { kind: 'deleted-tests' | 'skipped-tests'; count: number }
  | { kind: 'untested' }
);

const PROSE = /\.(?:md|mdx|markdown|rst|txt|adoc)$/i;

/**
 * The concerns of each file, the weightiest first. Whose lines were removed takes a blame of the old text, which a
 * commit hook is spared.
 */
export async function findConcerns(
  snapshot: RepoSnapshot,
  report: Report,
  { isQuick = false } = {},
): Promise<Map<ReportedFile, Concern[]>> {
  const files = report.files.filter((file) => !file.generated && agentVerdicts(file).length);
  const rewrites = isQuick ? undefined : await findRewrites(snapshot, report, files);
  const declared = new Set(files.flatMap(({ lines }) => lines.map(({ text }) => text.trim()).filter(declaresTest)));
  const concerns = files.map((file): [ReportedFile, Concern[]] => [
    file,
    [rewrites?.get(file), sensitive(snapshot, file), ...weakenedTests(file, declared), untested(snapshot, file)].filter(
      (concern) => concern !== undefined,
    ),
  ]);
  return new Map(concerns.filter(([, list]) => list.length));
}

function agentVerdicts({ lines, removed, lastTouched }: ReportedFile): Verdict[] {
  return [...lines.map(({ verdict }) => verdict), ...removed, lastTouched].filter(isAgent);
}

async function findRewrites(
  snapshot: RepoSnapshot,
  { range }: Report,
  files: ReportedFile[],
): Promise<Map<ReportedFile, Concern>> {
  const commit = range ? range.base : snapshot.repository.head;
  const asked = files.map((file) => ({ file, removed: reallyRemoved(file) })).filter(({ removed }) => removed.size);
  if (!commit || asked.length === 0) return new Map();
  const nameOf = ({ oldPath }: ReportedFile): string => `${commit}:${oldPath}`;
  const blobs = await readBlobs(
    snapshot.repository,
    asked.map(({ file }) => nameOf(file)),
  );
  const traced = await Promise.all(
    asked.map(async ({ file, removed }) => {
      const bytes = blobs.get(nameOf(file));
      if (!bytes) return [];
      const target = { path: file.oldPath, bytes, modified: null, commit, mayBeInGit: true, folder: null };
      const trace = await traceLines(snapshot, target, bytes, onlyLines([...removed.keys()]));
      return (trace?.lines ?? []).filter(({ index }) => removed.has(index));
    }),
  );
  const verdictsOf = await attributeChanges(
    snapshot,
    [commit],
    traced.map((lines) => unique(lines.map(({ ref }) => ref))).filter((refs) => refs.length),
  );
  const rewrites = new Map<ReportedFile, Concern>();
  for (const [at, { file, removed }] of asked.entries()) {
    const lines = (traced[at] ?? [])
      .map(({ ref, originIndex, index }) => ({
        owner: verdictsOf(ref).added(originIndex),
        remover: removed.get(index) as Verdict,
      }))
      .filter(({ owner }) => owner.actor === 'human' || owner.actor === 'mixed');
    const proven = lines.filter(({ remover }) => !isGuess(remover));
    const counted = proven.length ? proven : lines;
    const people = [...groupBy(counted, ({ owner }) => owner.author.name)].sort(([, a], [, b]) => b.length - a.length);
    if (lines.length)
      rewrites.set(file, {
        kind: 'rewrote',
        count: counted.length,
        people: people.map(([name]) => name),
        isGuess: !proven.length,
      });
  }
  return rewrites;
}

/** By old index: the lines that an agent removed, but for blank ones, lone punctuation, and those moved or indented. */
function reallyRemoved({ lines, removed, removedLines }: ReportedFile): Map<number, Verdict> {
  const bare = (text: string): string => text.replace(/\s+/g, '');
  const added = groupBy(lines, ({ text }) => bare(text));
  return new Map(
    removedLines.flatMap(({ number, text }, at) => {
      const verdict = removed[at] as Verdict;
      const counts = isAgent(verdict) && /[^\s!-/:-@[-`{-~]/.test(text) && !added.get(bare(text))?.pop();
      return counts ? [[number - 1, verdict] as const] : [];
    }),
  );
}

function sensitive({ repository, environment }: RepoSnapshot, file: ReportedFile): Concern | undefined {
  const [sensitivity] = [file.path, file.oldPath].flatMap(
    (path) => sensitivityOf(`${repository.root}/${path}`, environment.claudeFolder) ?? [],
  );
  return sensitivity && { kind: 'sensitive', sensitivity, isGuess: agentVerdicts(file).every(isGuess) };
}

/** `declared` holds the first lines of the tests that the change adds to any file: those have only moved. */
function weakenedTests(file: ReportedFile, declared: ReadonlySet<string>): Concern[] {
  const { path, oldPath, lines, removed, removedLines } = file;
  if (!isTestFile(path) && !isTestFile(oldPath) && !path.endsWith('.rs')) return [];
  const gone = removedLines.map(({ text }, at) => ({ text: text.trim(), verdict: removed[at] as Verdict }));
  const added = lines.map(({ text, verdict }) => ({ text: text.trim(), verdict }));
  const [goneTests, newTests] = [gone, added].map((side) => side.filter(({ text }) => declaresTest(text)));
  const deleted = (goneTests ?? []).filter(({ text, verdict }) => isAgent(verdict) && !declared.has(text));
  // A test under another name, or with a mark that skips it, is still there.
  const renamed = (newTests ?? []).filter(({ text }) => !gone.some((old) => old.text === text)).length;
  const skipped = added.filter(
    ({ text, verdict }) => isAgent(verdict) && skipsTest(text) && !gone.some((old) => old.text === text),
  );
  const concern = (kind: 'deleted-tests' | 'skipped-tests', count: number, own: typeof added): Concern[] =>
    count > 0 ? [{ kind, count, isGuess: own.every(({ verdict }) => isGuess(verdict)) }] : [];
  return [
    ...concern('deleted-tests', deleted.length - renamed, deleted),
    ...concern('skipped-tests', skipped.length, skipped),
  ];
}

/** A session that ran no tests at all has no last run, and may have had none to run. */
function untested(snapshot: RepoSnapshot, file: ReportedFile): Concern | undefined {
  if (PROSE.test(file.path)) return undefined;
  const late = unique(agentVerdicts(file)).filter(
    ({ edit }) => edit?.session && edit.timed && edit.time > lastTestRun(snapshot, edit.session),
  );
  return late.length ? { kind: 'untested', isGuess: late.every(isGuess) } : undefined;
}

const lastTestRun = perSnapshot(
  ({ store }, session: string) =>
    findEvents(store, { session, kinds: ['shell'] }).findLast(
      ({ text, outcome }) => outcome !== 'denied' && runsTests(text ?? ''),
    )?.time ?? Number.POSITIVE_INFINITY,
);
