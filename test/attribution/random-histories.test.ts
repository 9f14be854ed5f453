import { expect, test } from 'vitest';
import { getOrInsert } from '../../src/util/collections.ts';
import { ALL_MOVES, BASIC_MOVES, FILE, isClaudes, OTHER_FILE, RandomHistory, SCRIPT_MOVES } from './random-history.mjs';

// For a long run: HISTORIES=1000 npm test -- random-histories. FIRST_SEED picks where to start.
const HISTORIES = Number(process.env.HISTORIES ?? 12);
const FIRST_SEED = Number(process.env.FIRST_SEED ?? 1);
const STEPS = 30;
const BLOCK = 8;

/**
 * The lines that the history tells apart from their twins. Git has to trace the line to the change that really added
 * it, and that change must not have added or removed the same text for someone else close by. Nothing tells an edit
 * of boilerplate that was thrown away from one that was kept, or a deletion that was undone from a line typed again.
 */
function distinguishableLines(history) {
  const versions = new Map();
  const linesIn = (commit) => getOrInsert(versions, commit, () => history.linesIn(commit));
  const origins = [...history.repo.git('blame', '--porcelain', FILE).matchAll(/^([0-9a-f]{40}) (\d+) \d+/gm)];
  return linesIn(null).flatMap((line, index) => {
    if (!line || line.wasPutBack || (!line.isUnique && history.discardedBoilerplate.has(line.text))) return [];
    const commit = /^0+$/.test(origins[index][1]) ? null : origins[index][1];
    const place = origins[index][2] - 1;
    const [after, before] = [linesIn(commit), linesIn(commit ? `${commit}^` : 'HEAD')];
    if (after[place] !== line || before.includes(line)) return [];
    const near = after.slice(Math.max(0, place - BLOCK), place + BLOCK + 1);
    const hasTwin = near.some(
      (other) => other?.text === line.text && other.owner !== line.owner && !before.includes(other),
    );
    // Only -M follows committed text that a person moves.
    return hasTwin ? [] : [{ ...line, number: index + 1, isAnchored: !line.wasMoved && isAnchored(after, place) }];
  });
}

/** Boilerplate proves nothing by itself, so it has to be found only while it touches a unique line of its own edit. */
function isAnchored(lines, place) {
  const { block } = lines[place];
  return [-1, 1].some((step) => {
    for (let index = place; block && lines[index]?.block === block; index += step)
      if (lines[index].isUnique) return true;
    return false;
  });
}

const isProven = ({ actor, confidence }) => actor === 'claude' && confidence === 'certain';
const show = ({ number, text, actor, basis }) => `${number} ${actor} (${basis}): ${text}`;

function expectRightOwners(judged, mayMiss = () => false) {
  const others = judged.filter((line) => !isClaudes(line));
  expect(others.filter(isProven).map(show), 'wrongly blamed on Claude').toEqual([]);
  const wrongSession = judged.filter((line) => line.isUnique && isProven(line) && line.session !== line.owner);
  expect(wrongSession.map(show), 'given to the other session').toEqual([]);
  const missed = judged.filter((line) => isClaudes(line) && (!isProven(line) || line.session !== line.owner));
  expect(missed.filter((line) => line.isAnchored && !mayMiss(line)).map(show), 'missed').toEqual([]);
}

/** `why` asks about some lines alone, and `report` about one change alone. Neither may alter a verdict. */
function expectAgreement({ repo, random }, verdicts) {
  const byLine = (ranges) =>
    ranges.flatMap((range) =>
      Array.from({ length: range.end - range.start + 1 }, (_, step) => [range.start + step, range]),
    );
  const gist = ([number, { actor, confidence, session, event }]) => ({ number, actor, confidence, session, event });
  const expectSame = (question, answers, blamed) =>
    expect(answers.map(gist), question).toEqual(answers.map(([number]) => gist([number, blamed[number - 1]])));
  const reported = (...scope) =>
    byLine(repo.json('report', ...scope).files.find(({ path }) => path === FILE)?.ranges ?? []);

  const first = 1 + random(verdicts.length);
  const last = Math.min(verdicts.length, first + BLOCK);
  expectSame('why', byLine(repo.json('why', `${FILE}:${first}-${last}`).files[0].ranges), verdicts);
  const isUncommitted = repo.git('status', '--porcelain', FILE) !== '';
  // Git's diff and its blame can call different ones of two equal lines added.
  const answers = reported(isUncommitted ? '--worktree' : 'HEAD');
  expectSame(
    'report',
    answers.filter(([number, { commit }]) => verdicts[number - 1].commit === commit),
    verdicts,
  );
}

function check(history, mayMiss) {
  const { repo, extracted } = history;
  const verdicts = repo.verdicts(FILE);
  const judged = distinguishableLines(history).map((line) => ({ ...line, ...verdicts[line.number - 1] }));
  expect(judged.length).toBeGreaterThan(0);
  expectRightOwners(judged, mayMiss);
  expect(verdicts.filter(({ actor, confidence }) => actor !== 'claude' && confidence === 'certain')).toEqual([]);
  const moved = extracted.length ? repo.verdicts(OTHER_FILE) : [];
  expectRightOwners(extracted.map((line, index) => ({ ...line, ...moved[index], number: index + 1 })));
  expectAgreement(history, verdicts);
}

test.for(Array.from({ length: HISTORIES }, (_, index) => FIRST_SEED + index))(
  'random history %i blames no one else’s line on Claude, and finds Claude’s',
  (seed) => check(new RandomHistory(seed).play(STEPS)),
);

test.for(Array.from({ length: Math.ceil(HISTORIES / 3) }, (_, index) => FIRST_SEED + index))(
  'so does history %i with scripts',
  (seed) => check(new RandomHistory(seed).play(STEPS, SCRIPT_MOVES)),
);

test.for([
  [102, 'edits and moves', ALL_MOVES],
  [103, 'scripts', SCRIPT_MOVES],
])('so does history %i of %s', ([seed, , moves]) => check(new RandomHistory(seed).play(STEPS, moves)));

// Claude's function loses most of its distinctive text, goes into a commit by an amend, and is then rebased. What is left
// could as well be a person's function that Claude modelled its own on after that commit.
test('history 1891 of the basic moves misses one function at most', () =>
  check(new RandomHistory(1891).play(STEPS, BASIC_MOVES), ({ block }) => block[0].text.includes('courier_stock55')));
