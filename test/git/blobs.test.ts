import { afterEach, expect, test } from 'vitest';
import { closeBlobReaders, readBlobs, readTexts } from '../../src/git/blobs.ts';
import { findRepository } from '../../src/git/repository.ts';
import { withVariables } from '../../src/git/run.ts';
import { onWindows } from '../support/platform.mjs';
import { watchedGit } from '../support/slow-git.mjs';
import { World } from '../support/world.mjs';

const FILES = { 'empty.txt': '', 'large.txt': 'A long line\n'.repeat(50_000), 'src/small.txt': 'A short one\n' };
const NAMES = ['HEAD:empty.txt', 'HEAD:large.txt', 'HEAD:no such file', 'HEAD:src', 'HEAD:src/small.txt'];

afterEach(closeBlobReaders);

test.skipIf(onWindows)('one process reads all blobs of a question, however they are asked for', async () => {
  const repo = new World().repository(FILES);
  const git = watchedGit(repo.world);
  await withVariables({ ...repo.world.env, ...git.env }, async () => {
    const repository = await findRepository(repo.root);
    const expected = new Map(Object.entries(FILES).map(([name, text]) => [`HEAD:${name}`, text]));
    const atOnce = await Promise.all([readTexts(repository, NAMES), readTexts(repository, NAMES.toReversed())]);
    expect([...atOnce, await readTexts(repository, NAMES)]).toEqual([expected, expected, expected]);
  });
  expect(git.calls().filter((call) => call.startsWith('cat-file'))).toHaveLength(1);
});

test('a blob over the limit is left out, and those after it are still read', async () => {
  const repo = new World().repository(FILES);
  await withVariables(repo.world.env, async () => {
    const repository = await findRepository(repo.root);
    const [limited, next] = await Promise.all([
      readBlobs(repository, NAMES, { each: 100, total: 1000 }),
      readTexts(repository, ['HEAD:large.txt']),
    ]);
    expect([...limited.keys()]).toEqual(['HEAD:empty.txt', 'HEAD:src/small.txt']);
    expect(next.get('HEAD:large.txt')).toBe(FILES['large.txt']);
  });
});
