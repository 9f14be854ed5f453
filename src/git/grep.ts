import { splitAtNul } from './quoting.ts';
import type { Repository } from './repository.ts';
import { tryGit } from './run.ts';

const PLAIN = ['--no-color', '--no-line-number', '--no-column', '--no-recurse-submodules', '--text', '-z', '-F'];

/**
 * Finds, for each of these one-line texts, a file that holds it in one of the commits. Files are given as
 * `COMMIT:PATH`.
 */
export async function findTexts(
  { root }: Repository,
  commits: readonly string[],
  texts: readonly string[],
): Promise<Map<string, string>> {
  const args = ['grep', ...PLAIN, '--only-matching', '-f', '-', ...commits, '--'];
  const { stdout } = await tryGit(root, args, { input: `${texts.join('\n')}\n` });
  const rows = stdout.toString().matchAll(/^(\S+)\0(.*)$/gm);
  return new Map([...rows].map(([, file = '', text = '']) => [text, file]));
}

/** Lists the files in these commits that hold a one-line text, ignoring case. Files are given as `COMMIT:PATH`. */
export async function listFilesHolding(
  { root }: Repository,
  commits: readonly string[],
  text: string,
): Promise<string[]> {
  if (commits.length === 0) return [];
  const args = ['grep', ...PLAIN, '--files-with-matches', '--ignore-case', '-e', text, ...commits, '--'];
  return splitAtNul((await tryGit(root, args)).stdout);
}
