// macOS and Windows take a name in any case, and macOS in either Unicode form. Logs keep it as the model spelled it.

import { splitAtNul } from '../git/quoting.ts';
import { isOff } from '../git/repository.ts';
import { git } from '../git/run.ts';
import { listTree } from '../git/working-tree/files.ts';
import { editedPathsNamed, recordedBaseNames } from '../store/edits.ts';
import { groupBy } from '../util/collections.ts';
import { pathWithin } from '../util/paths.ts';
import { perSnapshot, type RepoSnapshot, type Snapshot } from './snapshot.ts';

/**
 * Git probes the file system when it makes a repository, and keeps the result in its settings. Outside a repository,
 * the system's default applies.
 */
const rulesOf = perSnapshot(({ repository, config }: Snapshot) => {
  const isOn = (key: string, systems: string[]): boolean =>
    repository ? config.has(key) && !isOff(config, key) : systems.includes(process.platform);
  return { anyCase: isOn('core.ignorecase', ['darwin', 'win32']), anyForm: isOn('core.precomposeunicode', ['darwin']) };
});

/** Returns a form of the name that is equal for all spellings that lead to one file. */
export function folded(snapshot: Snapshot, name: string): string {
  const { anyCase, anyForm } = rulesOf(snapshot);
  const composed = anyForm ? name.normalize('NFC') : name;
  return anyCase ? composed.toLowerCase() : composed;
}

/** Finds the edited paths that end in any spelling of a base name. */
export function findEditedPathsLike(snapshot: Snapshot, base: string): string[] {
  const bases = folds(snapshot) ? (baseNames(snapshot).get(folded(snapshot, base)) ?? []) : [base];
  return bases.flatMap((spelling) => editedPathsNamed(snapshot.store, spelling));
}

/** Respells absolute paths of files or folders as git has them in the working tree or in `commit`. */
export async function spellAsGitDoes(
  snapshot: RepoSnapshot,
  paths: string[],
  commit: string | null,
): Promise<string[]> {
  const { root } = snapshot.repository;
  const names = paths.map((file) => pathWithin(root, file));
  if (!folds(snapshot) || !names.some(Boolean)) return paths;
  const listed = commit ? [...(await listTree(snapshot.repository, commit)).keys()] : await listLike(snapshot, names);
  return paths.map((file, index) => {
    const name = names[index];
    if (!name || listed.some((known) => pathWithin(name, known) !== null)) return file;
    const wanted = folded(snapshot, name);
    const like = listed.find((known) => pathWithin(wanted, folded(snapshot, known)) !== null);
    return like ? `${root}/${like.split('/', name.split('/').length).join('/')}` : file;
  });
}

function folds(snapshot: Snapshot): boolean {
  return Object.values(rulesOf(snapshot)).includes(true);
}

const baseNames = perSnapshot((snapshot: Snapshot) =>
  groupBy(recordedBaseNames(snapshot.store), (base) => folded(snapshot, base)),
);

async function listLike({ repository }: RepoSnapshot, names: (string | null)[]): Promise<string[]> {
  const [name, ...others] = names.filter(Boolean);
  // Git folds only ASCII letters.
  const limit = others.length || /[^ -~]/.test(name ?? '') ? [] : [`:(icase,literal)${name}`];
  const args = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--', ...limit];
  return splitAtNul(await git(repository.root, args));
}
