import { afterEach, expect, test } from 'vitest';
import { openEngine } from '../../src/engine/index.ts';
import { USER } from '../../src/model/reader.ts';
import { lines, World } from '../support/world.mjs';

const FIRST = 'export const subtotal = (items) => sum(items.map(priceOf));';
const SECOND = 'export const shipping = (weight) => Math.ceil(weight / 500) * rate;';
const engines = [];

afterEach(() => {
  for (const engine of engines.splice(0)) engine.close();
});

/** The test's own folder is not the repository, as in a server. */
function open() {
  const world = new World();
  const engine = openEngine(USER, { variables: world.env });
  engines.push(engine);
  const repo = world.repository({ 'cart.js': lines(FIRST) });
  return { engine, repo, folder: repo.root };
}

test('questions in one process see the edits and commits made between them', async () => {
  const { engine, repo, folder } = open();
  const blame = async () => {
    const { files } = await engine.blame({ folder, paths: ['cart.js'] });
    return files[0].lines.map(({ verdict }) => [verdict.actor, verdict.commit?.id]);
  };
  const start = repo.git('rev-parse', 'HEAD');
  expect(await blame()).toEqual([['human', start]]);

  repo.claude('Add shipping').edit('cart.js', FIRST, `${FIRST}\n${SECOND}`);
  expect(await blame()).toEqual([
    ['human', start],
    ['claude', undefined],
  ]);
  expect((await engine.report({ folder })).files.map(({ path }) => path)).toEqual(['cart.js']);

  const commit = repo.commit();
  expect(await blame()).toEqual([
    ['human', start],
    ['claude', commit],
  ]);
  expect((await engine.report({ folder })).files).toEqual([]);
});

test('the count of unseen surprises follows the ignore rules and what has been seen', async () => {
  const { engine, repo, folder } = open();
  const unseen = async () =>
    (await engine.report({ folder, of: 'staged', countSurprises: 'if-staged' })).unseenSurprises;
  // Only the surprises of a session that has a part in the commit are counted.
  repo.claude().write('dist/cart.js', lines(SECOND)).write('tax.js', lines(SECOND));
  repo.git('add', 'tax.js');
  expect(await unseen()).toBe(0);
  repo.write('.gitignore', 'dist/\n');
  expect(await unseen()).toBe(1);
  await engine.surprises({ folder, markSeen: true });
  expect(await unseen()).toBe(0);
});

test("relative paths start from the request's folder", async () => {
  const { engine, repo, folder } = open();
  repo.write('cart.js', lines(`  ${FIRST}`));
  repo.write('skip.txt', lines(repo.commit('Indent')));
  const { files } = await engine.blame({ folder, paths: ['cart.js'], ignoreRevisionsFiles: ['skip.txt'] });
  expect(files[0].lines[0].verdict.commit.subject).toBe('Start');
});

test('results are plain data, which a worker thread can send', async () => {
  const { engine, repo, folder } = open();
  const first = repo.claude('Add shipping').edit('cart.js', FIRST, `${FIRST}\n${SECOND}`);
  repo.commit();
  const second = repo.claude('Add a key').read('cart.js').write('.env', 'KEY=1\n');
  const [path, paths] = ['cart.js', ['cart.js']];
  const results = [
    await engine.blame({ folder, paths }),
    await engine.porcelain({ folder, path }),
    await engine.page({ folder, paths, exclude: () => false }),
    await engine.why({ folder, places: [`${path}:1-2`] }),
    await engine.history({ folder, path }),
    await engine.report({ folder }),
    await engine.report({ folder, of: { range: 'HEAD' } }),
    await engine.log({ folder, paths: [] }),
    await engine.sessions({ folder }),
    await engine.session({ folder, id: first.id }),
    await engine.compare({ folder, ids: [first.id, second.id] }),
    await engine.surprises({ folder }),
    await engine.archive({ folder, describe: true }),
    await engine.doctor({ folder }),
  ];
  for await (const commit of engine.commits({ folder, range: 'HEAD' })) results.push(commit);
  expect(results).toHaveLength(15);
  for (const result of results) expect(structuredClone(result)).toStrictEqual(result);
});

test.each([
  ['page', ['page']],
  ['model', ['blame', 'history', 'place', 'search', 'why']],
  ['others', ['commits', 'period', 'report']],
])('the reader %s can ask only the questions that are meant for it', async (kind, allowed) => {
  const { repo, folder } = open();
  const { pager, close, ...questions } = openEngine(
    { kind, prompts: false, folders: [folder] },
    { variables: repo.world.env },
  );
  engines.push({ close });
  const admitted = [];
  for (const [name, question] of Object.entries(questions)) {
    const answer = question({ folder });
    const outcome = await (answer.next?.() ?? answer).catch((error) => error);
    if (!/not open to the reader/.test(outcome?.message)) admitted.push(name);
  }
  expect(admitted.sort()).toEqual(allowed);
});
