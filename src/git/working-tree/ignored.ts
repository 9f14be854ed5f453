import { splitAtNul } from '../quoting.ts';
import { tryGit } from '../run.ts';

/**
 * Finds those of `names`, which need not exist, that git ignores in the checkout at `root`. A tracked file is never
 * ignored.
 */
export async function findIgnored(root: string, names: string[], { detached = false } = {}): Promise<Set<string>> {
  const ignored = new Set<string>();
  for (let rest = names; rest.length > 0; ) {
    const input = rest.map((name) => `./${name}\0`).join('');
    const args = ['check-ignore', '-z', '--stdin', '--verbose', '--non-matching'];
    const { exitCode, stdout } = await tryGit(root, args, { input, detached });
    // Git prints four fields for each name: the file with the rule, its line, the rule and the name.
    const fields = stdout.toString().split('\0');
    const answered = Math.floor(fields.length / 4);
    for (const [index, name] of rest.slice(0, answered).entries())
      if (/^[^!]/.test(fields[4 * index + 2] ?? '')) ignored.add(name);
    if (exitCode <= 1) break;
    // Git stops at a name inside a submodule or behind a link. The other names in that folder are skipped, because they
    // would stop git again.
    const folder = rest[answered]?.replace(/[^/]*$/, '') ?? '';
    rest = rest.slice(answered + 1).filter((name) => !name.startsWith(folder));
  }
  return ignored;
}

/** Those of `names` that git tracks. */
export async function findTracked(root: string, names: string[]): Promise<Set<string>> {
  if (names.length === 0) return new Set();
  const { stdout } = await tryGit(root, ['ls-files', '-z', '--', ...names.map((name) => `:(literal)${name}`)]);
  return new Set(splitAtNul(stdout));
}
