import type { GitConfig, Repository } from './repository.ts';
import { tryGit } from './run.ts';

/** A longer move is not examined, since it leaves few files as they were. */
const MAX_COMMITS = 500;

export interface MovedCommit {
  id: string;
  /** False for a commit that only the old tip had, as after an amend, a rebase or a switch. */
  isNew: boolean;
  /** The earlier of the commit's author time and commit time. */
  time: number;
  /** The files that differ from any one of its parents. */
  paths: Set<string>;
}

/** How the history behind one commit differs from that behind another. */
export interface HeadMove {
  commits: MovedCommit[];
  /** The newest commit on both first-parent lines. Null when they part further back than `commits` show. */
  base: string | null;
  /** The newest commit on the old first-parent line that the new history has too. */
  oldBase: string;
}

/** Compares the histories behind `from` and `to`. Returns null when the old commit is gone, or too far away. */
export async function readHeadMove(
  { root }: Repository,
  config: GitConfig,
  from: string,
  to: string,
): Promise<HeadMove | null> {
  const plain = ['--no-notes', '--no-color', '--no-show-signature', '--no-follow', '--no-relative', '--no-renames'];
  // `log.diffMerges` can make `-m` compare a merge with its first parent alone. A git that knows the setting has the
  // longer flag too.
  const merges = config.has('log.diffmerges') ? '--diff-merges=separate' : '-m';
  const format = ['-z', '--left-right', '--format=%m %at %ct %H %P', merges, '--root', '--raw'];
  const args = ['log', ...plain, ...format, `-${MAX_COMMITS}`, `${from}...${to}`, '--'];
  const { exitCode, stdout } = await tryGit(root, args, { isProbe: true });
  if (exitCode !== 0) return null;
  const commits = new Map<string, MovedCommit>();
  const firstParents = new Map<string, string>();
  const fields = stdout.toString().split('\0');
  let commit: MovedCommit | undefined;
  for (let index = 0; index < fields.length; index++) {
    const field = (fields[index] as string).trim();
    if (field.startsWith(':')) commit?.paths.add(fields[++index] ?? '');
    else if (field) {
      const [side, authored, committed, id = '', parent = ''] = field.split(' ');
      const time = 1000 * Math.min(Number(authored), Number(committed));
      commit = commits.get(id) ?? { id, isNew: side === '>', time, paths: new Set() };
      commits.set(id, commit);
      firstParents.set(id, parent);
    }
  }
  if (commits.size >= MAX_COMMITS) return null;
  const [oldBase, newBase] = [from, to].map((tip) => {
    let id = tip;
    while (firstParents.has(id)) id = firstParents.get(id) as string;
    return id;
  });
  return oldBase ? { commits: [...commits.values()], base: oldBase === newBase ? oldBase : null, oldBase } : null;
}
