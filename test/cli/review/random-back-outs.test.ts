import { expect, test } from 'vitest';
import { groupBy } from '../../../src/util/collections.ts';
import { ALL_MOVES, BASIC_MOVES, FILE, RandomHistory, SCRIPT_MOVES } from '../../attribution/random-history.mjs';
import { backOut, settle, tryBackOut } from '../../support/back-out.mjs';

// For a long run: HISTORIES=300 npm test -- random-back-outs. FIRST_SEED picks where to start.
const HISTORIES = Number(process.env.HISTORIES ?? 8);
const FIRST_SEED = Number(process.env.FIRST_SEED ?? 1);
const SEEDS = Array.from({ length: HISTORIES }, (_, index) => FIRST_SEED + index);
const SCRIPT_SEEDS = SEEDS.slice(0, Math.ceil(HISTORIES / 3));

/** Those of `wanted` that cannot be found in `found` in their order. */
function notInOrder(wanted, found) {
  let from = 0;
  return wanted.filter((text) => {
    const place = found.indexOf(text, from);
    from = Math.max(from, place + 1);
    return place < 0;
  });
}

const GAMES = SEEDS.flatMap((seed) => [
  [seed, 'edits', BASIC_MOVES],
  [seed, 'edits and moves', ALL_MOVES],
]).concat(SCRIPT_SEEDS.map((seed) => [seed, 'scripts', SCRIPT_MOVES]));

test.for(GAMES)('backing a session out of random history %i of %s loses no other author’s line', ([seed, , moves]) => {
  const history = new RandomHistory(seed).play(30, moves);
  const { repo, header, body } = history;
  const text = history.text();
  const [truth, blamed] = [history.linesIn(null), repo.verdicts(FILE)];
  for (const session of history.sessions.filter((one) => body.some(({ owner }) => owner === one.id))) {
    repo.write(FILE, text);
    const isWhole = tryBackOut(repo, session).status === 0;
    if (!isWhole) expect(repo.read(FILE)).toBe(text);
    const said = isWhole ? '' : tryBackOut(repo, session, '--conflicts').stderr;
    expect(/^<{7}/m.test(repo.read(FILE)), 'markers where lines were named').toBe(/: (?:lines?|after|at) /.test(said));

    const result = settle(repo.read(FILE), 'now').split('\n');
    const others = [...header, ...body].filter(({ owner }) => owner !== session.id);
    const unique = others.filter(({ isUnique }) => isUnique).map((line) => line.text);
    expect(notInOrder(unique, result), 'lost or moved').toEqual([]);
    const copies = groupBy(result, (line) => line);
    // An edit of boilerplate that was kept leaves the same records as one that was discarded and then typed again.
    const isRetyped = (line) =>
      history.discardedBoilerplate.has(line.text) && blamed[truth.indexOf(line)]?.session === session.id;
    const fewer = [
      ...groupBy(
        others.filter((line) => !isRetyped(line)),
        (line) => line.text,
      ),
    ].filter(([line, same]) => same.length > (copies.get(line)?.length ?? 0));
    expect(
      fewer.map(([line]) => line),
      'boilerplate lost',
    ).toEqual([]);
    expect(
      unique.filter((line) => copies.get(line).length > 1),
      'there twice',
    ).toEqual([]);

    if (said.includes(`${FILE}: the whole file`)) continue;
    const without = settle(repo.read(FILE), 'without').split('\n');
    const own = body.filter((line) => line.owner === session.id && line.isUnique && !line.wasPutBack);
    expect(
      own.map((line) => line.text).filter((line) => without.includes(line)),
      'neither gone nor between markers',
    ).toEqual([]);
  }
});

test.for(SEEDS)('the newest session of random history %i comes out whole, byte for byte', (seed) => {
  const history = new RandomHistory(seed + 1000).play(12);
  const before = history.text();
  const session = history.repo.claude('Three', { inputsOnly: seed % 3 === 0 });
  history.sessions = [session];
  for (let step = 0; step < 8; step++) {
    history[history.pick(['claude', 'claude', 'overwrite'])]();
    if (history.random(3) === 0) history.commit();
  }
  expect(backOut(history.repo, session)).toBe('');
  expect(history.repo.read(FILE)).toBe(before);
});

test.for(SCRIPT_SEEDS)('the scripts of random history %i come out byte for byte, unless some are guesses', (seed) => {
  const history = new RandomHistory(seed + 2000).play(6);
  history.commit();
  const before = history.text();
  const session = history.repo.claude('Three');
  history.sessions = [session];
  for (let step = 0; step < 4; step++) history[history.pick(['script', 'script', 'claude', 'commit'])]();
  const after = history.text();
  const { status } = tryBackOut(history.repo, session);
  expect(history.repo.read(FILE)).toBe(status === 0 ? before : after);
});
