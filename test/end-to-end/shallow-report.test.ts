import { expect, test } from 'vitest';
import { Team } from '../support/team.mjs';
import { lines } from '../support/world.mjs';

test('in a shallow clone, report says that history is missing, and its advice gets it', () => {
  const team = new Team();
  const { ana } = team;
  const base = ana.git('rev-parse', 'HEAD');
  ana.git('switch', '-qc', 'topic');
  for (const name of ['a.js', 'b.js']) {
    ana.write(name, lines(`load('${name}');`));
    ana.commit();
  }
  ana.git('push', '-q', 'origin', 'topic');
  const thin = ana.world.clone(team.remote, 'thin', '--depth=1', '--branch=topic');
  const ranges = [`${base}..HEAD`, 'origin/main..HEAD', 'HEAD'];
  const failures = ranges.map((range) => thin.ask('report', range));
  for (const failure of failures)
    expect(failure).toMatchObject({ status: 2, stderr: expect.stringMatching(/shallow.*missing.*--unshallow/s) });

  thin.git('fetch', '-q', '--deepen=1');
  expect(thin.ask('report', 'HEAD')).toMatchObject({ status: 0, stderr: expect.stringContaining('is shallow') });
  expect(thin.spawn('sh', ['-c', /`(.*?)`/.exec(failures[0].stderr)[1]]).status).toBe(0);
  expect(ranges.map((range) => thin.json('report', range).files.length)).toEqual([2, 2, 1]);

  // A first commit lacks nothing, although git lists it as the end of the history.
  expect(ana.world.clone(team.remote, 'first', '--depth=1').json('report', 'HEAD').files).toHaveLength(1);
});
