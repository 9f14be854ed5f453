import fs from 'node:fs';
import os from 'node:os';
import { afterEach, expect, test, vi } from 'vitest';
import { openEngine } from '../../../src/engine/index.ts';
import { isTemporary } from '../../../src/model/activity.ts';
import { USER } from '../../../src/model/reader.ts';
import { logCall } from '../../support/audit-log.mjs';
import { World } from '../../support/world.mjs';

const FILES = { '.gitignore': 'dist/\n.env\n', 'src/cart.js': 'one\n' };
const reasons = ({ surprises }) =>
  Object.fromEntries(surprises.map(({ name, path, reasons }) => [name ?? path, reasons]));

afterEach(() => vi.unstubAllEnvs());

async function unseen(repo) {
  for (const [name, value] of Object.entries(repo.world.env)) vi.stubEnv(name, value);
  const engine = openEngine(USER);
  try {
    return (await engine.report({ folder: repo.root, of: 'staged', countSurprises: 'if-staged' })).unseenSurprises;
  } finally {
    engine.close();
  }
}

test('each write that is worth a look has its reason and its prompt, and ordinary or denied ones are left out', () => {
  const world = new World();
  const repo = world.repository(FILES);
  repo.git('config', 'cc-blame.unexpected', 'db/migrations');
  const session = repo.claude('Tidy up').write('src/cart.js', 'two\n').write('.claude/worktrees/x/src/new.js', '');
  for (const file of ['.env', 'dist/out.js', '.github/workflows/ci.yml', '.git/hooks/pre-push', 'db/migrations/1.sql'])
    session.write(file, 'x\n');
  session.write('../.claude/settings.json', '{}').denied('Write', { file_path: '../denied.txt', content: '' });
  session.prompt('Take notes').bash('echo hi > ../notes.txt');
  session.write('../.claude/projects/shop/memory/MEMORY.md', 'x'.repeat(1500)).write('../.claude/plans/p.md', 'plan');

  const found = repo.json('surprises', '--no-mark');
  expect(reasons(found)).toEqual({
    '.env': ['sensitive', 'ignored'],
    'dist/out.js': ['ignored'],
    '.github/workflows/ci.yml': ['sensitive'],
    '.git/hooks/pre-push': ['sensitive'],
    'db/migrations/1.sql': ['unexpected'],
    [`${world.claudeFolder}/settings.json`]: ['sensitive', 'outside'],
    [`${world.home}/notes.txt`]: ['outside'],
  });
  expect(found.surprises[0]).toMatchObject({ prompt: 'Take notes', session: session.id, seen: false });
  expect(found.housekeeping).toMatchObject([
    { kind: 'plan', bytes: 4 },
    { kind: 'memory', bytes: 1500 },
  ]);
  expect(repo.text('surprises')).toMatch(
    /^7 files worth a look, 7 new.*new ~\/notes\.txt\n.*"Take notes".*Memory: 1 file, 1 write, 1\.5 kB/s,
  );
  expect(repo.text('surprises', '--new')).toMatch(/^No new surprises/);
});

test('a write from one project into another surprises the first', () => {
  const world = new World();
  const [repo, other] = [world.repository(FILES), world.repository({ a: '' }, 'other')];
  other.claude().write('a', 'own').write(repo.path('src/cart.js'), 'two\n');
  expect(reasons(repo.json('surprises'))).toEqual({});
  expect(reasons(other.json('surprises'))).toEqual({ [repo.path('src/cart.js')]: ['outside'] });
  expect(reasons(repo.json('surprises', '--all'))).toEqual({ 'src/cart.js': ['outside'] });
});

test.skipIf(!isTemporary(`${os.tmpdir()}/`))(
  'scratch files and what an installation puts in node_modules are no surprises, but an edit to a package is',
  () => {
    const repo = new World().repository({ '.gitignore': 'node_modules\n' });
    const scratch = new World().folder('tmp').path('body.md');
    const session = repo.claude().write(scratch, 'x\n').write('node_modules/left/index.js', 'x\n');
    session.bash('echo x > node_modules/left/patched.js').bash('cd node_modules && mkdir pad && echo x > pad/index.js');
    const found = repo.json('surprises');
    expect(reasons(found)).toEqual({
      'node_modules/left/index.js': ['ignored'],
      'node_modules/left/patched.js': ['ignored'],
    });
    expect(found.housekeeping).toMatchObject([{ kind: 'scratch', path: scratch }]);
  },
);

test('a path behind a link does not hide the ignored files after it', () => {
  const repo = new World().repository(FILES);
  fs.symlinkSync('src', repo.path('a-link'));
  repo.claude().write('a-link/new.js', '').write('dist/out.js', '');
  expect(reasons(repo.json('surprises'))).toEqual({ 'dist/out.js': ['ignored'] });
});

test('a log alone shows them too, as writes that may not have been allowed', () => {
  const world = new World();
  const repo = world.repository(FILES);
  logCall(world, 'Edit', { file_path: repo.path('src/cart.js') });
  logCall(world, 'Write', { file_path: `${world.home}/notes.txt`, content: '' });
  expect(repo.json('surprises').surprises).toMatchObject([{ reasons: ['outside'], outcome: 'unknown', prompt: null }]);
});

test('the count for the pre-commit report falls when they are seen, and rises with a further write', async () => {
  const repo = new World().repository(FILES);
  const session = repo.claude().write('src/cart.js', 'two\n');
  repo.git('add', '-A');
  expect(await unseen(repo)).toBe(0);
  session.write('dist/out.js', '1').write('../.claude/plans/p.md', '');
  expect(await unseen(repo)).toBe(1);
  session.write('src/cart.js', 'three\n');
  expect(await unseen(repo)).toBe(1);
  repo.text('surprises');
  expect(await unseen(repo)).toBe(0);
  session.write('dist/out.js', '2');
  expect(await unseen(repo)).toBe(1);
  repo.git('config', 'cc-blame.unexpected', '*.js');
  expect(await unseen(repo)).toBe(2);
});
