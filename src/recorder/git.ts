import { gitStart } from '../util/git-start.ts';

/** What `git status` knows of a working tree. Paths are from its root. */
export interface Status {
  /** The commit is null until the repository has its first one. */
  head: string | null;
  /** Every file that may differ from `head`. */
  dirty: string[];
  /** The dirty files that `head` does not have. */
  added: string[];
  /** Ignored files and folders. */
  ignored: string[];
  /** Repositories inside this one that it does not track. */
  nested: string[];
}

/** The message of any error that keeps the recorder from seeing a working tree becomes the text of a gap. */
export const OUT_OF_TIME = 'comparing the working tree took too long';

const STATUS = `status --porcelain=v2 -z --branch --no-ahead-behind --untracked-files=all --ignored=matching
  --no-renames --ignore-submodules=all`.split(/\s+/);
/** How many fields come before the path, in each kind of entry. */
const FIELDS_BEFORE_PATH: Record<string, number> = { '1': 8, u: 10, '?': 1, '!': 1 };
/** These variables would point git at another repository or index, as they do inside a git hook. */
const REPOSITORY_VARIABLES = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/;

export function readStatus(root: string, deadline: number): Status {
  const status: Status = { head: null, dirty: [], added: [], ignored: [], nested: [] };
  const unstaged = new Set<string>();
  for (const entry of runGit(root, STATUS, deadline).toString().split('\0')) {
    status.head ??= /^# branch\.oid (\w+)/.exec(entry)?.[1] ?? null;
    const skipped = FIELDS_BEFORE_PATH[entry.charAt(0)];
    if (skipped === undefined) continue;
    const file = entry.split(' ').slice(skipped).join(' ');
    const list = entry[0] === '!' ? status.ignored : file.endsWith('/') ? status.nested : status.dirty;
    list.push(file.replace(/\/$/, ''));
    // A file taken out of the index is listed twice: as deleted, then as untracked.
    if (entry.startsWith('1 D')) unstaged.add(file);
    else if (entry.startsWith('1 A') || (entry[0] === '?' && !unstaged.has(file))) status.added.push(file);
  }
  return status;
}

/** Lists the files that differ between two commits, either of which may be missing. */
export function listChangedFiles(root: string, from: string | null, to: string | null, deadline: number): string[] {
  if (from === to) return [];
  const args = from && to ? ['diff-tree', '--ignore-submodules', from, to] : ['ls-tree', `${from ?? to}`];
  const names = runGit(root, [...args.slice(0, 1), '-r', '-z', '--name-only', ...args.slice(1)], deadline);
  return names.toString().split('\0').filter(Boolean);
}

/** Returns each file's bytes in `commit`, or null where the commit has no such file. */
export function readCommitted(root: string, commit: string, files: string[], deadline: number): (Buffer | null)[] {
  // Git before 2.38 refuses NUL-separated names, and the tree then gets a gap.
  const needsNul = files.some((file) => /[\r\n]/.test(file));
  const input = files.map((file) => `${commit}:${file}${needsNul ? '\0' : '\n'}`).join('');
  const output = runGit(root, ['cat-file', '--batch', ...(needsNul ? ['-z'] : [])], deadline, input);
  let at = 0;
  return files.map((file) => {
    const missing = Buffer.from(`${commit}:${file} missing\n`);
    const isMissing = missing.equals(output.subarray(at, at + missing.length));
    const start = isMissing ? at + missing.length : output.indexOf('\n', at) + 1;
    const [, type, size] = /^\w+ (\w+) (\d+)\n$/.exec(output.toString('latin1', at, start)) ?? [];
    at = size === undefined ? start : start + Number(size) + 1;
    return type === 'blob' ? output.subarray(start, at - 1) : null;
  });
}

/** Runs a git command that only reads. Without `--no-optional-locks`, `git status` would rewrite the index. */
function runGit(root: string, args: string[], deadline: number, input?: string): Buffer {
  const { spawnSync } = require('node:child_process') as typeof import('node:child_process');
  const timeout = Math.floor(deadline - Date.now());
  if (timeout <= 0) throw new Error(OUT_OF_TIME);
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name)));
  const { cwd, first } = gitStart(root);
  const { status, stdout, stderr, error } = spawnSync('git', [...first, '--no-optional-locks', ...args], {
    cwd,
    // A partial clone must not fetch from its remote. Git 2.29 ignores `GIT_NO_LAZY_FETCH`, so every protocol is
    // barred as well.
    env: { ...env, GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' },
    input,
    timeout,
    killSignal: 'SIGKILL',
    maxBuffer: 2 ** 27,
    windowsHide: true,
  });
  if (status === 0 && !error) return stdout;
  if ((error as NodeJS.ErrnoException | undefined)?.code === 'ETIMEDOUT') throw new Error(OUT_OF_TIME);
  throw new Error(`git ${args[0]} failed: ${error?.message ?? stderr.toString().split('\n')[0]}`);
}
