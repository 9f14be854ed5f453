// Writes checkpoints in the form in which Entire publishes them.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { ANA } from './world.mjs';

export const BRANCH = 'entire/checkpoints/v1';
export const refOf = (id) => `refs/entire/checkpoints/${id.slice(-2)}/${id}`;
export const newId = (layout) =>
  layout === 'refs' ? `01${randomBytes(12).toString('hex').toUpperCase()}` : randomBytes(6).toString('hex');

/** The files of a checkpoint with one session. */
export function sessionFiles(log, metadata) {
  return { '0/metadata.json': JSON.stringify({ agent: 'Claude Code', ...metadata }), '0/full.jsonl': log };
}

/** Commits `files` as the checkpoint with this id. A 26-character id gets a ref, and any other a folder on the branch. */
export function writeCheckpoint(repo, id, files, { author = ANA, message = `Checkpoint: ${id}` } = {}) {
  const [ref, folder] =
    id.length === 26 ? [refOf(id), ''] : [`refs/heads/${BRANCH}`, `${id.slice(0, 2)}/${id.slice(2)}/`];
  const data = (content) => [`data ${Buffer.byteLength(content)}\n`, content, '\n'];
  const stream = [
    `commit ${ref}\ncommitter ${author.name} <${author.email}> ${Math.floor(repo.world.tick() / 1000)} +0000\n`,
    ...data(message),
    repo.git('for-each-ref', ref) ? `from ${ref}^0\n` : '',
    ...Object.entries(files).flatMap(([name, content]) => [`M 100644 inline ${folder}${name}\n`, ...data(content)]),
  ];
  const input = Buffer.concat(stream.map((piece) => Buffer.from(piece)));
  const { status, stderr } = repo.spawn('git', ['fast-import', '--quiet'], { input });
  if (status !== 0) throw new Error(stderr);
}

/** Commits everything with a trailer, and saves the session so far as its checkpoint. `change` may alter the files. */
export function commitWithCheckpoint(repo, session, options = {}) {
  const { layout = 'branch', subject = 'Change', change = (files) => files, author } = options;
  const id = newId(layout);
  repo.commit(`${subject}\n\nEntire-Checkpoint: ${id}`);
  const touched = repo.git('diff-tree', '-r', '--name-only', '--no-commit-id', 'HEAD').split('\n');
  const files = sessionFiles(fs.readFileSync(session.transcript), { session_id: session.id, files_touched: touched });
  writeCheckpoint(repo, id, change(files), { author, message: `Checkpoint: ${id}\n\nEntire-Session: ${session.id}` });
  return id;
}

export function pushAll(repo) {
  repo.git('push', '-q', '--force', '--prune', 'origin', 'refs/heads/*:refs/heads/*', 'refs/entire/*:refs/entire/*');
}
