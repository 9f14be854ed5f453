import { type BlameOptions, PLAIN_BLAME } from '../git/blame/blame.ts';
import type { BlamedLine, Verdict } from '../model/verdict.ts';
import { loadTraits } from '../snapshot/path-traits.ts';
import { isInRepository, type RepoSnapshot, type Snapshot } from '../snapshot/snapshot.ts';
import type { Target } from '../snapshot/targets.ts';
import { isText } from '../util/text.ts';
import { type Earlier, type FileAnswer, readRecord } from './records/file-records.ts';
import { pickFromWholeFile } from './records/line-ranges.ts';

export interface BlamedFile {
  /** The path is relative to the repository's root, or absolute for a file outside any repository. */
  path: string;
  kind: 'text' | 'binary' | 'deleted';
  /** False when git does not know the file, and the answer comes from events alone. */
  versioned: boolean;
  /** A lock file, or one that git's attributes call generated or vendored. */
  generated: boolean;
  /** A git filter hides the file's text, so the file counts as binary. */
  filtered: boolean;
  /** The folder in which the file was found, or null if the file itself was named. */
  folder: string | null;
  /** The lines in ascending order. With `-L`, only the requested lines are listed. */
  lines: BlamedLine[];
  lastTouched: Verdict;
}

/** Gives a verdict on every line of each target. This is the pipeline's entry point for files. */
export async function blameFiles(
  snapshot: Snapshot,
  targets: readonly Target[],
  options: BlameOptions = PLAIN_BLAME,
): Promise<BlamedFile[]> {
  const inGit = targets.filter((target) => target.mayBeInGit);
  const [traits, answers] = await Promise.all([
    loadTraits(
      snapshot,
      targets.map((target) => target.path),
    ),
    isInRepository(snapshot) ? blameInGit(snapshot, inGit, options) : undefined,
  ]);
  const files: BlamedFile[] = [];
  for (const target of targets) {
    const { path, folder, filtered = false } = target;
    const versioned = answers?.get(target);
    const answer = versioned ?? (await import('./unversioned.ts')).blameUnversioned(snapshot, target, options);
    const { generated } = traits(path);
    files.push({ path, folder, kind: kindOf(target), filtered, versioned: Boolean(versioned), ...answer, generated });
  }
  return files;
}

async function blameInGit(
  snapshot: RepoSnapshot,
  targets: readonly Target[],
  options: BlameOptions,
): Promise<Map<Target, FileAnswer>> {
  const commit = targets.every((target) => target.commit) ? (targets[0]?.commit ?? null) : null;
  const blaming = { snapshot, commit, options };
  const answers = new Map<Target, FileAnswer>();
  const open = new Map<Target, Earlier | undefined>();
  const records = await Promise.all(
    targets.map(async (target) => {
      const answer = await pickFromWholeFile(blaming, target);
      return { target, ...(answer ? { answer } : await readRecord(blaming, target)) };
    }),
  );
  for (const { target, answer, earlier } of records) {
    if (answer) answers.set(target, answer);
    else open.set(target, earlier);
  }
  // A repeated question loads none of the code that attributes.
  if (open.size) await (await import('./blame-anew.ts')).blameAnew(blaming, open, answers);
  return answers;
}

function kindOf({ bytes }: Target): BlamedFile['kind'] {
  return !bytes ? 'deleted' : isText(bytes) ? 'text' : 'binary';
}
