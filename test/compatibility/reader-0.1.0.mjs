// How cc-blame 0.1.0 decides whether to use a shared ref and each file in it. Never update this: teammates run it.
import { createHash } from 'node:crypto';
import * as v from 'valibot';

const text = (longest) => v.pipe(v.string(), v.maxLength(longest));
const upTo = (most) => v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(most));
const name = text(200);
const identity = v.pipe(name, v.regex(/^[^<>\0\r\n]*$/));
const time = upTo(Date.UTC(9999, 0));
const commit = v.pipe(v.string(), v.regex(/^[0-9a-f]{40}(?:[0-9a-f]{24})?$/));
const prints = v.pipe(
  v.string(),
  v.transform((joined) => (joined ? joined.split(' ') : [])),
  v.everyItem((print) => /^(?:[0-9a-f]{10}|[$?^])$/.test(print)),
);
const neighbours = v.pipe(prints, v.maxLength(8));

const Manifest = v.object({
  format: v.literal(1),
  publisher: v.object({ name: identity, email: identity }),
  since: time,
  commits: v.array(commit),
});
const Edit = v.object({
  actor: v.picklist(['claude', 'mixed', 'unknown']),
  confidence: v.picklist(['certain', 'likely']),
  session: v.nullable(name),
  subagent: v.nullable(v.object({ id: name, type: v.nullable(name) })),
  model: v.nullable(name),
  time: v.nullable(time),
  prompt: v.nullish(text(2000), null),
});
const Hunk = v.object({
  start: upTo(2 ** 31),
  above: neighbours,
  below: neighbours,
  removed: prints,
  added: prints,
  edits: v.array(v.nullable(upTo(4 * 1024 * 1024))),
});
const Change = v.object({ commit, authored: time, from: v.nullish(text(4096), null), hunks: v.array(Hunk) });
const File = v.object({ path: text(4096), edits: v.array(Edit), changes: v.pipe(v.array(Change), v.maxLength(2000)) });

const digestOf = (value) => createHash('sha256').update(value).digest('hex');

/** What that version takes for Claude's in a published commit, by `path:line`. It throws where that would ignore anything. */
export function claimsIn(repo, ref, id) {
  const read = (schema, entry) => v.parse(schema, JSON.parse(repo.git('show', `${ref}:${entry}`)));
  const { since } = read(Manifest, 'manifest.json');
  if (since > 1000 * repo.git('log', '-1', '--format=%ct', id)) throw new Error('the commit is older than the ref');
  const claims = {};
  for (const entry of repo.git('ls-tree', '-r', '--name-only', ref, 'files').split('\n')) {
    const { path, edits, changes } = read(File, entry);
    if (entry !== `files/${digestOf(path).slice(0, 2)}/${digestOf(path).slice(2, 20)}.json`) throw new Error(entry);
    for (const change of changes) {
      for (const hunk of change.hunks) {
        if (hunk.edits.length !== hunk.added.length || hunk.edits.some((index) => index !== null && !edits[index]))
          throw new Error(`${path} is ill-formed`);
        for (const [offset, index] of hunk.edits.entries()) {
          if (index === null || change.commit !== id) continue;
          const line = repo.git('show', `${id}:${path}`).split('\n')[hunk.start + offset];
          if (digestOf(line.replace(/\s+/g, '')).startsWith(hunk.added[offset]))
            claims[`${path}:${hunk.start + offset + 1}`] = edits[index];
        }
      }
    }
  }
  return claims;
}
