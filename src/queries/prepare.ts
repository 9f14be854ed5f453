import { blobIdOf } from '../git/blobs.ts';
import { listChangedOnDisk, listChangedSince } from '../git/diff.ts';
import { listWorkingFiles } from '../git/files.ts';
import { isOff } from '../git/repository.ts';
import { BUILD } from '../model/build.ts';
import { printOf } from '../model/print.ts';
import { decodeText } from '../model/text.ts';
import { editedNamesUnder } from '../store/edits.ts';
import { readNote, WORKINGS, writeNote } from '../store/notes.ts';
import { countUnseenSurprises } from './activity/surprises.ts';
import { blameTargets, tipsOf } from './blame.ts';
import type { ChangeRef } from './changes.ts';
import { Explainer } from './explain.ts';
import type { Project } from './project.ts';
import { filesAtHead } from './root-check.ts';
import { projectRoots } from './roots.ts';
import { readTextTarget, type TextTarget } from './targets.ts';

const MOST_FILES_AT_ONCE = 128;
/** Nobody asked for this work, so what is left after this long waits until somebody does. In milliseconds. */
const LONGEST = 20_000;

/** Asks the questions about a repository that are likely to come next, so that their results are kept. */
export async function prepare(project: Project): Promise<void> {
  if (!mayPrepare(project)) return;
  const deadline = Date.now() + LONGEST;
  const edited = await editedNames(project);
  const inTime = async (names: Iterable<string>, ask: (names: string[]) => Promise<unknown>): Promise<void> => {
    const waiting = [...names].filter((name) => edited.has(name));
    // In a large repository, git takes seconds over one file.
    for (let count = 4; waiting.length && Date.now() < deadline; count = Math.min(2 * count, MOST_FILES_AT_ONCE))
      await ask(waiting.splice(0, count));
  };
  await countUnseenSurprises(project);
  if (edited.size === 0) return;
  const explainer = new Explainer(project, tipsOf(project, null));
  const uncommitted = await findUncommitted(project);
  await inTime(uncommitted.keys(), (names) => {
    const changes = readTargets(project, names).flatMap((file) => asIfStaged(project, file, uncommitted));
    return explainer.explain(changes.map((change) => [change]));
  });
  const committed = await newlyCommitted(project);
  await inTime(committed, async (names) => explainer.workAhead(await explainer.changesSince(names, 0)));
  await inTime(committed, (names) => blameTargets(project, readTargets(project, names)));
}

/** Git would fetch each old version that a partial clone lacks. */
function mayPrepare({ repository, config }: Project): boolean {
  const isPartial = [...config.keys()].some((key) => /^(?:remote\..*\.promisor|extensions\.partialclone)$/.test(key));
  return !repository.bare && !isPartial && !isOff(config, 'cc-blame.prepare');
}

/** Those of the files that are text, and can be read. */
function readTargets(project: Project, paths: string[]): TextTarget[] {
  return paths.flatMap((path) => {
    try {
      return readTextTarget(project, path) ?? [];
    } catch {
      return [];
    }
  });
}

async function editedNames(project: Project): Promise<Set<string>> {
  return new Set((await projectRoots(project)).flatMap((root) => editedNamesUnder(project.store, root)));
}

/** For each file that may differ from HEAD, its blob there. */
async function findUncommitted({ repository }: Project): Promise<Map<string, string | null>> {
  const [changed, untracked] = await Promise.all([
    listChangedOnDisk(repository),
    listWorkingFiles(repository, [''], { untrackedOnly: true }),
  ]);
  const before = new Map<string, string | null>([...untracked.keys()].map((name) => [name, null]));
  for (const { path, oldBlob } of changed) before.set(path, oldBlob);
  return before;
}

/** The change that a report will ask about if the file is staged as it is now. */
function asIfStaged({ repository }: Project, file: TextTarget, blobs: Map<string, string | null>): ChangeRef[] {
  const { path, bytes, modified } = file;
  const [before, blob] = [blobs.get(path) ?? null, blobIdOf(repository, bytes)];
  const uncommitted = { kind: 'index', text: decodeText(bytes), blob, modified } as const;
  return blob === before ? [] : [{ commit: null, path, oldPath: path, before, after: null, uncommitted }];
}

/** The files that commits have changed since this was last asked; the first time, all of them. */
async function newlyCommitted(project: Project): Promise<string[]> {
  const { repository, store } = project;
  const key = `prepared ${printOf(repository.root)}`;
  const last = readNote<{ build: string; head: string }>(store, WORKINGS, key);
  const since = last?.build === BUILD ? last.head : null;
  if (!repository.head || repository.head === since) return [];
  writeNote(store, WORKINGS, key, { build: BUILD, head: repository.head });
  return (since && (await listChangedSince(repository, since))) || [...(await filesAtHead(project)).keys()];
}
