import { LAUNCHER } from './world.mjs';

/** Runs `cc-blame sessions ID --patch | git apply -R`, and returns what cc-blame said on stderr. */
export function backOut(repo, { id }) {
  const patch = repo.spawn(process.execPath, [LAUNCHER, 'sessions', id, '--patch'], { encoding: 'buffer' });
  if (patch.status !== 0) throw new Error(`cc-blame failed: ${patch.stderr}`);
  const applied = patch.stdout.length ? repo.spawn('git', ['apply', '-R'], { input: patch.stdout }) : { status: 0 };
  if (applied.status !== 0) throw new Error(`git apply failed: ${applied.stderr}\n${patch.stdout}`);
  return patch.stderr.toString();
}
