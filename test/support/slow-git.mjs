import { execFileSync } from 'node:child_process';
import fs from 'node:fs';

/**
 * The real git behind a script that logs each call, and that makes a blame of `slow.js` wait for `release`.
 * Node on Windows starts no script in a program's place, so tests that use it are skipped there.
 */
export function watchedGit(world) {
  const real = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  const folder = world.folder('watched-git');
  const [log, gate, waiting] = ['log', 'gate', 'waiting'].map((name) => folder.path(name));
  const script = `#!/bin/sh
echo "$*" >>'${log}'
case "$*" in *blame*slow.js*) echo $$ >'${waiting}'; until [ -e '${gate}' ] || [ ! -e '${log}' ]; do sleep 0.1; done;; esac
exec '${real}' "$@"
`;
  fs.writeFileSync(folder.path('git'), script, { mode: 0o755 });
  fs.writeFileSync(log, '');
  return {
    env: { PATH: `${folder.root}:${world.env.PATH}` },
    calls: () => fs.readFileSync(log, 'utf8').split('\n').filter(Boolean),
    release: () => fs.writeFileSync(gate, ''),
    /** Whether a held blame is alive. */
    isWaiting() {
      try {
        return process.kill(Number.parseInt(fs.readFileSync(waiting, 'utf8'), 10), 0);
      } catch {
        return false;
      }
    },
  };
}
