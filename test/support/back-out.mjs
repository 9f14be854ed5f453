/** Runs `cc-blame sessions ID --patch`, and gives any patch that it prints to `git apply -R`. */
export function tryBackOut(repo, { id }, ...options) {
  const { status, bytes: stdout, stderr } = repo.ask('sessions', id, '--patch', ...options);
  if (status !== 0 && (status !== 1 || stdout.length)) throw new Error(`cc-blame failed: ${stderr}`);
  const applied = stdout.length ? repo.spawn('git', ['apply', '-R'], { input: stdout }) : { status: 0 };
  if (applied.status !== 0) throw new Error(`git apply failed: ${applied.stderr}\n${stdout}`);
  return { status, stderr };
}

/** Backs a session out, which has to succeed, and returns what cc-blame said on stderr. */
export function backOut(repo, session, ...options) {
  const { status, stderr } = tryBackOut(repo, session, ...options);
  if (status !== 0) throw new Error(`cc-blame refused: ${stderr}`);
  return stderr;
}

/** Settles every conflict in a text in favour of the side from `now`, or of the one `without` the session. */
export function settle(text, side) {
  const conflict = /^<{7} now\r?\n(.*?)^={7}\r?\n(.*?)^>{7} without .*?\n/gms;
  return text.replace(conflict, (_, now, without) => (side === 'now' ? now : without));
}
