import type { Person } from '../model/verdict.ts';
import { maxAge } from './log.ts';
import type { Repository } from './repository.ts';
import { git } from './run.ts';

export interface NewCommit {
  parent: string | null;
  author: Person;
  message: string;
  /** Maps each file's name, which must need no quoting, to its new text, or to null to delete the parent's file. */
  files: ReadonlyMap<string, string | null>;
}

/** fast-import needs a ref to build its commit on. This ref is never written, because the last command resets it. */
const SCRATCH_REF = 'refs/cc-blame/unsent';

/** Writes a commit that no ref points at, without the index or any hook, and returns its id. */
export async function writeCommit(
  { root }: Repository,
  { parent, author, message, files }: NewCommit,
): Promise<string> {
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}`;
  const commands = [
    `commit ${SCRATCH_REF}`,
    'mark :1',
    `committer ${author.name} <${author.email}> ${Math.floor(Date.now() / 1000)} +0000`,
    data(`${message}\n`),
    ...(parent ? [`from ${parent}`] : []),
    ...[...files].map(([name, text]) => (text === null ? `D ${name}` : `M 100644 inline ${name}\n${data(text)}`)),
    '',
    'get-mark :1',
    `reset ${SCRATCH_REF}`,
  ];
  return (await git(root, ['fast-import', '--quiet'], { input: `${commands.join('\n')}\n` })).toString().trim();
}

/** Points a local ref at a commit, or deletes it. */
export async function setRef({ root }: Repository, ref: string, commit: string | null): Promise<void> {
  await git(root, commit ? ['update-ref', ref, commit] : ['update-ref', '-d', ref]);
}

/** Lists the commits behind `tips`, children first. A tip of the form `^id` leaves out what is behind that commit. */
export async function listCommits({ root }: Repository, tips: readonly string[], since = 0): Promise<string[]> {
  if (tips.length === 0) return [];
  const age = since > 0 ? [maxAge(since)] : [];
  const output = await git(root, ['rev-list', '--date-order', ...age, '--stdin'], { input: `${tips.join('\n')}\n` });
  return output.toString().split('\n').filter(Boolean);
}

/** The names of the local branches and of those that track a remote's, without that remote's name. */
export async function listBranchNames({ root }: Repository): Promise<Set<string>> {
  const output = await git(root, ['for-each-ref', '--format=%(refname)', 'refs/heads/', 'refs/remotes/']);
  return new Set(
    output
      .toString()
      .split('\n')
      .map((ref) => ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, '')),
  );
}
