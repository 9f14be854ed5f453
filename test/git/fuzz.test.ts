import fs from 'node:fs';
import fc from 'fast-check';
import { beforeEach, expect, test, vi } from 'vitest';
import { blameLines, PLAIN_BLAME } from '../../src/git/blame/blame.ts';
import { readBlobs } from '../../src/git/blobs.ts';
import { refOfDelta } from '../../src/git/changes/change-refs.ts';
import { diffRange, diffUncommitted, readPatches } from '../../src/git/changes/diff.ts';
import { readCommits } from '../../src/git/log.ts';
import { listRemote } from '../../src/git/remote/remotes.ts';
import { findRepository, readConfig } from '../../src/git/repository.ts';
import { listTree, listWorkingFiles, readIndexEntries } from '../../src/git/working-tree/files.ts';
import { readCommitted, readStatus } from '../../src/recorder/git.ts';
import { seeded, textOf } from '../support/fuzz.mjs';
import { onWindows } from '../support/platform.mjs';
import { lines, World } from '../support/world.mjs';

// Git's output cannot be spoiled, but what it quotes can look like its own syntax.
const NAME_PIECES = [...' "\\\n\r\t:*?-#é😀\x01', 'a', ' b', ' missing', '\\303', ' and ', '@@'];
const ROWS = [
  '',
  '\tindented',
  'plain\r',
  'diff --git a/x b/x',
  '++ b/x',
  '-- a/x',
  '@@ -1 +1 @@',
  'index 1234..5678',
  'Binary files a/x and b/x differ',
  '\\ No newline at end of file',
  'filename x',
  `${'a'.repeat(40)} 1 1 1`,
];
const names = fc.uniqueArray(textOf(NAME_PIECES, 4).filter(Boolean), { minLength: 4, maxLength: 4 });
const rows = fc.array(fc.constantFrom(...ROWS), { maxLength: 6 });
const subjects = textOf([...':"\x1f\\%é', 'x00', ':100644 M', 'a b'], 4);

let world;
let made;
beforeEach(() => {
  [world, made] = [new World(), 0];
  for (const [name, value] of Object.entries(world.env)) vi.stubEnv(name, value);
  return () => vi.unstubAllEnvs();
});

const without = (texts, indexes) => texts.filter((_, index) => !indexes.includes(index));
const span = (start, end) => Array.from({ length: end - start }, (_, index) => start + index);

test.skipIf(onWindows)("git's accounts of any names, lines and subjects read back as they went in", async () => {
  const property = fc.asyncProperty(names, rows, rows, subjects, async (files, oldRows, newRows, subject) => {
    const [edited, moved, target, gone] = files;
    const [before, after] = [
      ['only before', ...oldRows],
      [...newRows, 'only after'],
    ];
    const repo = world.repository(
      { [edited]: lines(...before), [moved]: lines('moved', 'as it is'), [gone]: lines('gone') },
      `shop${made++}`,
    );
    const base = repo.git('rev-parse', 'HEAD');
    repo.write(edited, lines(...after));
    fs.renameSync(repo.path(moved), repo.path(target));
    fs.rmSync(repo.path(gone));

    const deadline = Date.now() + 60_000;
    const status = readStatus(repo.root, deadline);
    expect([status.head, status.dirty.sort(), status.added]).toEqual([base, files.toSorted(), [target]]);
    const repository = await findRepository(repo.root);
    expect((await listWorkingFiles(repository, [target])).get(target)).toBe('untracked');
    repo.git('add', '-A');
    const staged = await diffUncommitted(repository, 'index');
    expect([...(await readIndexEntries(repository, [edited, target])).keys()].sort()).toEqual([edited, target].sort());
    repo.git('commit', '-q', '--allow-empty-message', '-m', subject);
    const end = repo.git('rev-parse', 'HEAD');

    const diffs = await diffRange(repository, { base, end });
    expect(staged).toEqual(diffs);
    const changes = [`modified ${edited} ${edited}`, `renamed ${moved} ${target}`, `deleted ${gone} ${gone}`].sort();
    const [commit, first] = await readCommits(repository, [end, base], { withFiles: true });
    for (const deltas of [diffs, commit.files]) {
      expect(deltas.map(({ status, oldPath, path }) => `${status} ${oldPath} ${path}`).sort()).toEqual(changes);
    }
    expect([commit.subject, commit.parents, first.subject]).toEqual([subject, [base], 'Start']);

    const delta = diffs.find(({ path }) => path === edited);
    const added = delta.patch.ranges.flatMap(([, , start, stop]) => span(start, stop));
    const removed = delta.patch.ranges.flatMap(([start, stop]) => span(start, stop));
    expect(without(after, added)).toEqual(without(before, removed));
    expect(delta.patch.added).toEqual(added.map((index) => after[index]));
    expect(await readPatches(repository, [refOfDelta(end, delta)])).toEqual([delta.patch]);
    expect(diffs.map(({ patch }) => patch.path)).toEqual(diffs.map(({ path }) => path));

    const blamed = await blameLines(repository, edited, { commit: end }, PLAIN_BLAME);
    expect(blamed.map(({ origin, bytes }) => [origin.commit, origin.path, bytes])).toEqual(
      after.map((row, index) => [added.includes(index) ? end : base, edited, row]),
    );
    expect((await blameLines(repository, target, { commit: end }, PLAIN_BLAME))[0].origin.path).toBe(moved);

    expect([...(await listTree(repository, end)).keys()].sort()).toEqual([edited, target].sort());
    const blobs = await readBlobs(repository, [`${end}:${gone}`, `${end}:${edited}`]);
    expect([...blobs].map(([name, bytes]) => [name, `${bytes}`])).toEqual([[`${end}:${edited}`, lines(...after)]]);
    const committed = readCommitted(repo.root, end, [gone, edited], deadline);
    expect(committed.map((bytes) => bytes && `${bytes}`)).toEqual([null, lines(...after)]);
  });
  await fc.assert(property, { ...seeded(15), endOnFailure: true });
});

test('any value of a setting reads back as it was set', async () => {
  const repo = world.repository();
  const property = fc.asyncProperty(
    fc.array(textOf([...NAME_PIECES, '=', ';'], 5), { minLength: 1, maxLength: 3 }),
    async (values) => {
      const key = `cc-blame.value${made++}`;
      // Git itself drops a CR that ends a value.
      const kept = values.map((value) => `${value}.`);
      for (const value of kept) repo.git('config', '--add', key, value);
      expect((await readConfig(repo.root)).get(key)).toEqual(kept);
    },
  );
  await fc.assert(property, seeded(15));
});

test.skipIf(onWindows)("any names of a remote's branches and tags read back, each with its commit", async () => {
  const pieces = [...'"\'é😀#-{}@!;$', 'a', 'refs', 'HEAD', '\u2028'];
  const isAllowed = (name) => name !== '' && !name.includes('@{');
  const refNames = fc.uniqueArray(textOf(pieces, 4).filter(isAllowed), { minLength: 1, maxLength: 5 });
  const property = fc.asyncProperty(refNames, async (names) => {
    const repo = world.repository({ 'a.js': lines('one') }, `shop${made++}`);
    const commit = repo.git('rev-parse', 'HEAD');
    repo.git('tag', '-a', '-m', 'Tag', 'annotated');
    const refs = names.flatMap((name) => [`refs/heads/x/${name}`, `refs/tags/x/${name}`]);
    for (const ref of refs) repo.git('update-ref', ref, ref.startsWith('refs/tags/') ? 'annotated' : commit);
    const remote = { name: repo.root, address: repo.root };
    const listed = await listRemote(await findRepository(repo.root), remote, ['refs/*/x/*']);
    expect(listed).toEqual(new Map(refs.map((ref) => [ref, commit])));
  });
  await fc.assert(property, seeded(10));
});
