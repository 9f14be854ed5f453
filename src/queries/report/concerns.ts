import { agentName } from '../../model/agent.ts';
import { isGuess } from '../../model/tally.ts';
import type { Verdict } from '../../model/verdict.ts';
import { blameFiles } from '../../pipeline/blame-files.ts';
import type { BlamedChange } from '../../pipeline/load-changes.ts';
import { perSnapshot, type RepoSnapshot } from '../../snapshot/snapshot.ts';
import { findTargets } from '../../snapshot/targets.ts';
import { findEvents } from '../../store/events.ts';
import { groupBy, unique } from '../../util/collections.ts';
import { findSensitivity, type Sensitivity } from '../activity/path-kinds.ts';
import { declaresTest, isTestFile, runsTests, skipsTest } from './tests.ts';

/** A fact about an agent's change to a file that a reviewer should not miss. */
export type Concern = { agent: string; isGuess: boolean } & (
  | { kind: 'rewrote'; count: number; people: string[]; onlyRemoves: boolean }
  | { kind: 'sensitive'; sensitivity: Sensitivity }
  | { kind: 'deleted-tests' | 'skipped-tests'; count: number }
  | { kind: 'untested' }
);

/** Picks the verdicts of the agents, or of the one session, that a report is about. */
type VerdictFilter = (verdict: Verdict) => boolean;

const PROSE = /\.(?:md|mdx|markdown|rst|txt|adoc)$/i;

/**
 * Finds the concerns of each file, the most serious first. `isQuick` leaves out whose lines were removed, which takes a
 * blame of the old text and is too slow for a commit hook.
 */
export async function findConcerns(
  snapshot: RepoSnapshot,
  base: string | null,
  changes: BlamedChange[],
  { isQuick, isOwn }: { isQuick?: boolean; isOwn: VerdictFilter },
): Promise<Map<BlamedChange, Concern[]>> {
  const files = changes.filter((file) => listOwnVerdicts(file, isOwn).length);
  const rewrites = isQuick || !base ? undefined : await findRewrites(snapshot, base, files, isOwn);
  const declared = new Set(changes.flatMap(({ lines }) => lines.map(({ text }) => text.trim()).filter(declaresTest)));
  const concerns = files.map((file): [BlamedChange, Concern[]] => [
    file,
    [
      rewrites?.get(file),
      findSensitiveChange(snapshot, file, isOwn),
      ...findWeakenedTests(file, declared, isOwn),
      findUntestedEdits(snapshot, file, isOwn),
    ].filter((concern) => concern !== undefined),
  ]);
  return new Map(concerns.filter(([, list]) => list.length));
}

/** Names the agents behind a concern. A proven verdict outranks any number of guesses. */
function nameAgents(verdicts: Verdict[]): Pick<Concern, 'agent' | 'isGuess'> {
  const proven = verdicts.filter((verdict) => !isGuess(verdict));
  const names = unique((proven.length ? proven : verdicts).map(agentName));
  return { agent: names.sort().join(' and '), isGuess: proven.length === 0 };
}

function listOwnVerdicts({ lines, removedLines, verdicts }: BlamedChange, isOwn: VerdictFilter): Verdict[] {
  return [...[...lines, ...removedLines].map(({ verdict }) => verdict), verdicts.last()].filter(isOwn);
}

async function findRewrites(
  snapshot: RepoSnapshot,
  base: string,
  files: BlamedChange[],
  isOwn: VerdictFilter,
): Promise<Map<BlamedChange, Concern>> {
  const asked = files
    .map((file) => ({ file, removed: findRemovedLines(file, isOwn) }))
    .filter(({ removed }) => removed.size);
  if (asked.length === 0) return new Map();
  const targets = await findTargets(
    snapshot,
    asked.map(({ file }) => `${snapshot.repository.root}/${file.ref.oldPath}`),
    base,
  );
  const blamed = await blameFiles(
    snapshot,
    targets.map((target, at) => ({ ...target, indexes: [...(asked[at]?.removed.keys() ?? [])] })),
  );
  const rewrites = new Map<BlamedChange, Concern>();
  for (const [at, { file, removed }] of asked.entries()) {
    const lines = (blamed[at]?.lines ?? [])
      .filter(({ number }) => removed.has(number - 1))
      .map(({ number, verdict }) => ({ owner: verdict, remover: removed.get(number - 1) as Verdict }))
      .filter(({ owner }) => owner.actor === 'human' || owner.actor === 'mixed');
    const proven = lines.filter(({ remover }) => !isGuess(remover));
    const counted = proven.length ? proven : lines;
    const people = [...groupBy(counted, ({ owner }) => owner.author.name)].sort(([, a], [, b]) => b.length - a.length);
    if (lines.length)
      rewrites.set(file, {
        kind: 'rewrote',
        count: counted.length,
        people: people.map(([name]) => name),
        onlyRemoves: !file.lines.some(({ verdict }) => isOwn(verdict)),
        ...nameAgents(counted.map(({ remover }) => remover)),
      });
  }
  return rewrites;
}

/**
 * Finds the lines that an agent removed, by their old index. Blank lines, lone punctuation, and lines that were only
 * moved or indented do not count.
 */
function findRemovedLines({ lines, removedLines }: BlamedChange, isOwn: VerdictFilter): Map<number, Verdict> {
  const bare = (text: string): string => text.replace(/\s+/g, '');
  const added = groupBy(lines, ({ text }) => bare(text));
  return new Map(
    removedLines.flatMap(({ number, text, verdict }) => {
      const counts = isOwn(verdict) && /[^\s!-/:-@[-`{-~]/.test(text) && !added.get(bare(text))?.pop();
      return counts ? [[number - 1, verdict] as const] : [];
    }),
  );
}

function findSensitiveChange(
  { repository, environment }: RepoSnapshot,
  file: BlamedChange,
  isOwn: VerdictFilter,
): Concern | undefined {
  const [sensitivity] = [file.ref.path, file.ref.oldPath].flatMap(
    (path) => findSensitivity(`${repository.root}/${path}`, environment.claudeFolder) ?? [],
  );
  return sensitivity && { kind: 'sensitive', sensitivity, ...nameAgents(listOwnVerdicts(file, isOwn)) };
}

/**
 * Finds the tests that an agent deleted or skipped. `declared` holds the first line of each test that the change adds
 * to any file. A removed test that is among those has only moved.
 */
function findWeakenedTests(
  { ref: { path, oldPath }, lines, removedLines }: BlamedChange,
  declared: ReadonlySet<string>,
  isOwn: VerdictFilter,
): Concern[] {
  if (!isTestFile(path) && !isTestFile(oldPath) && !path.endsWith('.rs')) return [];
  const gone = removedLines.map(({ text, verdict }) => ({ text: text.trim(), verdict }));
  const added = lines.map(({ text, verdict }) => ({ text: text.trim(), verdict }));
  const [goneTests, newTests] = [gone, added].map((side) => side.filter(({ text }) => declaresTest(text)));
  const deleted = (goneTests ?? []).filter(({ text, verdict }) => isOwn(verdict) && !declared.has(text));
  // A test under another name, or with a mark that skips it, is still there.
  const renamed = (newTests ?? []).filter(({ text }) => !gone.some((old) => old.text === text)).length;
  const skipped = added.filter(
    ({ text, verdict }) => isOwn(verdict) && skipsTest(text) && !gone.some((old) => old.text === text),
  );
  const concern = (kind: 'deleted-tests' | 'skipped-tests', count: number, own: typeof added): Concern[] =>
    count > 0 ? [{ kind, count, ...nameAgents(own.map(({ verdict }) => verdict)) }] : [];
  return [
    ...concern('deleted-tests', deleted.length - renamed, deleted),
    ...concern('skipped-tests', skipped.length, skipped),
  ];
}

/**
 * Finds edits made after their session's last test run. A session that ran no tests is not reported, since it may have
 * had none to run.
 */
function findUntestedEdits(snapshot: RepoSnapshot, file: BlamedChange, isOwn: VerdictFilter): Concern | undefined {
  if (PROSE.test(file.ref.path)) return undefined;
  const late = unique(listOwnVerdicts(file, isOwn)).filter(
    ({ edit }) => edit?.session && edit.timed && edit.time > findLastTestRun(snapshot, edit.session),
  );
  return late.length ? { kind: 'untested', ...nameAgents(late) } : undefined;
}

const findLastTestRun = perSnapshot(
  ({ store }, session: string) =>
    findEvents(store, { session, kinds: ['shell'] }).findLast(
      ({ text, outcome }) => outcome !== 'denied' && runsTests(text ?? ''),
    )?.time ?? Number.POSITIVE_INFINITY,
);
