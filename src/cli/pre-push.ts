import { execFileSync } from 'node:child_process';
import fs from 'node:fs';

/** Hook managers put a few processes between git and us. */
const MAX_ANCESTORS = 8;

/** The commits on their way to a branch or a tag, from the lines that git gives a pre-push hook. */
export function outgoingCommits(input: string): string[] {
  return input.split('\n').flatMap((line) => {
    // The first field is what the user typed, which may hold spaces.
    const [id = '', ref = ''] = line.trim().split(' ').slice(-3);
    return /^[0-9a-f]{40,64}$/.test(id) && /[^0]/.test(id) && /^refs\/(?:heads|tags)\//.test(ref) ? id : [];
  });
}

/** Git runs the hook for `git push --dry-run` too, and only its command line says so. */
export function isRehearsal(): boolean {
  let next = describeProcess(process.ppid);
  for (let depth = 0; next && depth < MAX_ANCESTORS; depth++, next = describeProcess(next.parent)) {
    const [program = '', ...words] = next.words;
    if (/(?:^|\/)git$/.test(program) && words.includes('push'))
      return words.some((word) => /^(?:--dr[-a-z]*|-[uvqfd46]*n[uvqfd46]*)$/.test(word));
  }
  return false;
}

function describeProcess(id: number): { parent: number; words: string[] } | null {
  try {
    if (process.platform === 'linux') {
      const parent = /^PPid:\s*(\d+)/m.exec(fs.readFileSync(`/proc/${id}/status`, 'utf8'))?.[1];
      return { parent: Number(parent), words: fs.readFileSync(`/proc/${id}/cmdline`, 'utf8').split('\0') };
    }
    const row = execFileSync('ps', ['-o', 'ppid=', '-o', 'args=', '-p', String(id)], { stdio: 'pipe' });
    const [parent, ...words] = row.toString().trim().split(/\s+/);
    return { parent: Number(parent), words };
  } catch {
    return null;
  }
}
