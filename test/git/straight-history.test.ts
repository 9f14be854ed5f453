import { expect, test } from 'vitest';
import { blameLines, PLAIN_BLAME } from '../../src/git/blame/blame.ts';
import { logPaths } from '../../src/git/log.ts';
import { withVariables } from '../../src/git/run.ts';
import { makeStraightTracer } from '../../src/snapshot/history/straight-history.ts';
import { lines, World } from '../support/world.mjs';

/** Gives the origins of a file's lines since `base` as the patches have them, and as git blame has them. */
function traceBothWays(repo, base, path) {
  return withVariables(repo.world.env, async () => {
    const commits = await logPaths(repo, `${base}..HEAD`, [''], ['-M', '--date-order', '--reverse']);
    const traced = await makeStraightTracer(repo, commits)(path, repo.git('rev-parse', `HEAD:${path}`));
    const blamed = await blameLines(repo, path, { commit: 'HEAD' }, PLAIN_BLAME);
    return [
      traced?.flatMap(({ ref, originIndex }, index) => (ref ? [[index, ref.commit, originIndex]] : [])),
      blamed
        .filter(({ origin }) => commits.some(({ id }) => id === origin.commit))
        .map(({ index, origin, originIndex }) => [index, origin.commit, originIndex]),
    ];
  });
}

test('the patches of a straight history give the origins that git blame gives, also among equal lines', async () => {
  let seed = 1;
  const below = (limit) => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
  const someLines = (count) =>
    Array.from({ length: count }, () => ['', '}', '  step();', `f(${below(99)}) {`][below(4)]);
  const text = someLines(60);
  const repo = new World().repository({ 'a.js': lines(...text) });
  const base = repo.git('rev-parse', 'HEAD');
  for (let commit = 0; commit < 12; commit++) {
    for (let hunk = 0; hunk < 3; hunk++) text.splice(below(text.length + 1), below(4), ...someLines(below(5)));
    repo.write('a.js', lines(...text));
    repo.commit();
  }
  const [traced, blamed] = await traceBothWays(repo, base, 'a.js');
  expect(blamed.length).toBeGreaterThan(20);
  expect(traced).toEqual(blamed);
});

test('git blame is left a reverted file, a renamed one and its copy, and one that git does not diff', async () => {
  const old = lines('one', 'two', 'three', 'four');
  const repo = new World().repository({ 'old.js': old, 'back.js': lines('a'), '.gitattributes': 'x.lock -diff\n' });
  const base = repo.git('rev-parse', 'HEAD');
  repo.write('back.js', lines('b'));
  repo.write('x.lock', lines('locked'));
  repo.commit();
  repo.write('back.js', lines('a'));
  repo.git('mv', 'old.js', 'new.js');
  repo.write('copy.js', `${old}five\n`);
  repo.commit();
  for (const path of ['back.js', 'new.js', 'copy.js', 'x.lock'])
    expect((await traceBothWays(repo, base, path))[0], path).toBeUndefined();
});
