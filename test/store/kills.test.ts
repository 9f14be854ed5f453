import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { MIGRATIONS } from '../../src/store/schema.ts';
import { listSourceFiles } from '../../src/store/source-files.ts';
import { FILE, RandomHistory } from '../attribution/random-history.mjs';
import { logCall } from '../support/audit-log.mjs';
import { HookedSession } from '../support/hooks.mjs';
import { installCopy } from '../support/install.mjs';
import { copiesAtEachStep, killedCopies } from '../support/kills.mjs';
import { onWindows } from '../support/platform.mjs';
import { bulkHistory, contentsOf, ingestWorld, storeOf } from '../support/store.mjs';
import { LAUNCHER, lines, World } from '../support/world.mjs';

async function expectSameAfterEachKill(world, allowedWarning = /^$/) {
  const resumed = [];
  for (const copy of copiesAtEachStep(world)) {
    const warnings = [];
    resumed.push(contentsOf(await ingestWorld(copy, { warnings })));
    expect(warnings.join('\n')).toMatch(allowedWarning);
  }
  const expected = contentsOf(await ingestWorld(world));
  for (const [step, contents] of resumed.entries()) expect(contents, `step ${step + 1}`).toEqual(expected);
  return expected;
}

test('a kill at any step of a first run, with all three sources, loses and doubles nothing', async () => {
  const world = new World({ start: null });
  const repo = world.repository({ 'a.js': lines('one') });
  logCall(world, 'Read', { file_path: '/only/logged.js' });
  const claude = new HookedSession(repo, { transcript: true });
  claude.during('make', () => repo.write('made.js', lines('made')));
  logCall(world, 'Edit', { file_path: repo.path('a.js') });
  claude.edit('a.js', 'one', 'ONE');
  const contents = await expectSameAfterEachKill(world);
  expect(contents.map(({ kind, sources }) => `${kind} ${sources.length}`)).toEqual([
    'read 1',
    'prompt 2',
    'shell 2',
    'edit 3',
  ]);
});

function withFirstRelease(change = (bytes) => bytes) {
  const world = new World();
  const bytes = gunzipSync(fs.readFileSync(new URL('../fixtures/store-1/store.db.gz', import.meta.url)));
  fs.mkdirSync(world.storeFolder);
  fs.writeFileSync(`${world.storeFolder}/store.db`, change(bytes));
  bulkHistory(world, { sessions: 1, calls: 1 });
  return world;
}

test('a kill at any step of opening and adding to a store of the first release loses nothing', async () => {
  const archived = contentsOf(storeOf(withFirstRelease()));
  expect(await expectSameAfterEachKill(withFirstRelease())).toHaveLength(archived.length + 2);
});

test('a kill at any step of an upgrade leaves the old store or the new one, whole', () => {
  const steps = ['ALTER TABLE events ADD later; UPDATE events SET later = row', 'CREATE INDEX later ON events (later)'];
  const world = withFirstRelease();
  const expected = contentsOf(storeOf(withFirstRelease()));
  // Stands in for a later version, whose schema is two steps ahead.
  const program = installCopy(world, 'later').path('upgrade.cjs');
  const contents = `import { openStore } from './open.ts'; import { MIGRATIONS } from './schema.ts';
    MIGRATIONS.push(...${JSON.stringify(steps)}); openStore(process.env.CC_BLAME_HOME);`;
  const resolveDir = fileURLToPath(new URL('../../src/store', import.meta.url));
  buildSync({
    stdin: { contents, resolveDir },
    outfile: program,
    bundle: true,
    platform: 'node',
    packages: 'external',
  });

  const version = MIGRATIONS.length;
  onTestFinished(() => MIGRATIONS.splice(version));
  MIGRATIONS.push(...steps);
  for (const copy of copiesAtEachStep(world, [program])) {
    const store = storeOf(copy);
    const unfilled = store.column('SELECT row FROM events INDEXED BY later WHERE later IS NULL');
    expect([store.version(), unfilled, contentsOf(store)]).toEqual([version + 2, [], expected]);
  }
});

test.skipIf(onWindows)('a kill at any step of rebuilding a damaged store loses nothing', async () => {
  const archived = contentsOf(storeOf(withFirstRelease()));
  const world = withFirstRelease((bytes) => bytes.fill(0, 0, 100));
  expect(await expectSameAfterEachKill(world, /^$|^the store was damaged/)).toHaveLength(archived.length + 2);
});

test('a large transcript is read on from where a kill left it', async () => {
  const world = new World();
  onTestFinished(() => world.remove());
  const [{ transcript }] = bulkHistory(world, { sessions: 1, calls: 60, padding: 1e6 });
  const { size } = fs.statSync(transcript);
  let halfway;
  for (halfway of killedCopies(world)) if (listSourceFiles(storeOf(halfway), 'transcript').length) break;
  const [{ offset }] = listSourceFiles(storeOf(halfway), 'transcript');
  const totals = new Set();
  const store = await ingestWorld(halfway, { progress: (_what, _done, total) => totals.add(total) });
  expect([offset > 0 && offset < size, [...totals], contentsOf(store).length]).toEqual([true, [size - offset], 61]);
});

test('a kill at any step of preparing changes no answer', () => {
  const { repo } = new RandomHistory(1).play(20);
  repo.text('archive');
  const answerFrom = ({ storeFolder }) => repo.askWith({ env: { CC_BLAME_HOME: storeFolder } }, '--json', FILE).stdout;
  const answers = [...killedCopies(repo.world, [LAUNCHER, 'archive', '--prepare'], repo.root)].map(answerFrom);
  expect(repo.owners(FILE)).toContain('claude');
  expect(new Set(answers)).toEqual(new Set([answerFrom(repo.world)]));
});
