// Measures how much of one person's own blame reaches a teammate, before and after every merge is turned into a squash.
// usage: node bench/sharing.mjs REPOSITORY CLAUDE_FOLDER NAME EMAIL
import fs from 'node:fs';
import path from 'node:path';
import { World } from '../test/support/world.mjs';

const [source, claudeFolder, name, email] = process.argv.slice(2);
if (!email) throw new Error('usage: node bench/sharing.mjs REPOSITORY CLAUDE_FOLDER NAME EMAIL');

const owner = new World({ user: { name, email }, start: null });
const teammate = new World({ start: null });
owner.env.CLAUDE_CONFIG_DIR = path.resolve(claudeFolder);
const remote = owner.folder('remote.git');
remote.git('clone', '-q', '--bare', '--single-branch', '--no-tags', path.resolve(source), '.');
const [own, other] = [owner, teammate].map((world) => world.clone(remote, 'clone'));
own.text('archive');

const { ref, holds, sent } = timed('first push', () => own.json('push'));
timed('push with nothing new', () => own.text('push'));
console.log(holds, `${sent.reduce((bytes, entry) => bytes + entry.bytes, 0)} bytes in ${ref}`);
const expected = timed("the owner's blame", () => linesOf(own));
timed('blame with no evidence', () => linesOf(other));
timed('pull', () => other.text('pull'));
compare(
  'same commits',
  expected,
  timed('blame', () => linesOf(other)),
);
compare('removed lines, same commits', removalsOf(own), removalsOf(other));
other.git('reset', '-q', '--hard', squashMerges(other));
compare(
  'every merge squashed',
  expected,
  timed('blame after the squashes', () => linesOf(other)),
);
// A squash removes other lines than its commits did, so the owner is asked again.
own.git('fetch', '-q', other.root, 'HEAD');
own.git('reset', '-q', '--hard', 'FETCH_HEAD');
compare('removed lines, every merge squashed', removalsOf(own), removalsOf(other));
if (process.env.KEEP) console.log(owner.home, teammate.home);
else for (const { home } of [owner, teammate]) fs.rmSync(home, { recursive: true });

function timed(label, work) {
  const start = performance.now();
  const result = work();
  console.log(`${label}: ${((performance.now() - start) / 1000).toFixed(1)} s`);
  return result;
}

function linesOf(clone) {
  const lines = new Map();
  for (const file of clone.json('--rev', 'HEAD', '.').files)
    for (const range of file.ranges)
      for (let line = range.start; line <= range.end; line++) lines.set(`${file.path}:${line}`, range);
  return lines;
}

function removalsOf(clone) {
  const lines = new Map();
  const [root] = clone.git('rev-list', '--max-parents=0', 'HEAD').split('\n');
  for (const record of clone.text('export', `${root}..HEAD`).trimEnd().split('\n')) {
    const { vcs, metadata } = JSON.parse(record);
    for (const file of metadata['cc-blame'].files)
      for (const range of file.removed)
        for (let line = range.start; line <= range.end; line++)
          lines.set(`${vcs.revision}:${file.path}:${line}`, range);
  }
  return lines;
}

function compare(label, expected, found) {
  const counts = { claude: 0, arrived: 0, sameSession: 0, others: 0, claimed: 0 };
  for (const [place, verdict] of expected) {
    const { source, session } = found.get(place);
    const [isClaude, isShared] = [verdict.session !== null, source === 'shared'];
    counts[isClaude ? 'claude' : 'others']++;
    if (isShared) counts[isClaude ? 'arrived' : 'claimed']++;
    if (isShared && isClaude && session === verdict.session) counts.sameSession++;
    if (process.env.KEEP && isShared !== isClaude) console.error(label, isShared ? 'claimed' : 'missed', place);
  }
  console.log(label, counts);
}

/** The first-parent history with new ids throughout. A merge becomes one commit that credits its branch's authors. */
function squashMerges(clone) {
  let tip;
  for (const row of clone.git('log', '--first-parent', '--reverse', '--format=%H %ct %P').split('\n')) {
    const [id, time, first, second] = row.trim().split(' ');
    const format = '--format=%aN <%aE>';
    const authors = clone.git('log', format, ...(second ? [`${first}..${second}`] : ['-1', id])).split('\n');
    const [, GIT_AUTHOR_NAME, GIT_AUTHOR_EMAIL] = /(.*) <(.*)>/.exec(authors.at(-1)) ?? ['', name, email];
    const message = `Squash\n\n${[...new Set(authors)].map((author) => `Co-authored-by: ${author}\n`).join('')}`;
    const date = `${time} +0000`;
    const env = { GIT_AUTHOR_NAME, GIT_AUTHOR_EMAIL, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
    const args = ['commit-tree', '-m', message, ...(tip ? ['-p', tip] : []), `${id}^{tree}`];
    tip = clone.spawn('git', args, { env }).stdout.trim();
  }
  return tip;
}
