import { expect, test } from 'vitest';
import { entry } from '../../src/util/collections.ts';
import { FILE, RandomHistory } from './random-history.mjs';

// For a long run: HISTORIES=1000 npm test -- random-histories. FIRST_SEED picks where to start.
const HISTORIES = Number(process.env.HISTORIES ?? 12);
const FIRST_SEED = Number(process.env.FIRST_SEED ?? 1);
/** Seeds that play rare cases, each of which takes a rule of its own to get right. */
const HARD_SEEDS = process.env.FIRST_SEED ? [] : [169, 220, 365, 522, 865, 920];
const STEPS = 30;
const BLOCK = 8;

/**
 * The lines that the history tells apart from their twins. Git has to trace the line to the change that really added
 * it, and that change must not have added or removed the same text for someone else close by. Nothing tells an edit
 * of boilerplate that was thrown away from one that was kept, or a deletion that was undone from a line typed again.
 */
function distinguishableLines(history) {
  const versions = new Map();
  const linesIn = (commit) => entry(versions, commit, () => history.linesIn(commit));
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
    return hasTwin ? [] : [{ ...line, number: index + 1, isAnchored: isAnchored(after, place) }];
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

test.for([...new Set([...Array.from({ length: HISTORIES }, (_, index) => FIRST_SEED + index), ...HARD_SEEDS])])(
  'random history %i blames no person’s line on Claude, and finds Claude’s',
  (seed) => {
    const history = new RandomHistory(seed).play(STEPS);
    const verdicts = history.repo.verdicts(FILE);
    const judged = distinguishableLines(history).map((line) => ({ ...line, ...verdicts[line.number - 1] }));
    const isProven = ({ actor, confidence }) => actor === 'claude' && confidence === 'certain';
    const people = judged.filter(({ owner }) => owner === 'user' || owner === 'colleague');
    const claudes = judged.filter((line) => !people.includes(line));
    const show = ({ number, text, actor, basis }) => `${number} ${actor} (${basis}): ${text}`;

    expect(people.length).toBeGreaterThan(0);
    expect(people.filter(isProven).map(show), 'wrongly blamed on Claude').toEqual([]);
    const missed = claudes.filter((line) => !isProven(line) || line.session !== line.owner);
    expect(missed.filter((line) => line.isAnchored).map(show), 'missed').toEqual([]);
  },
);
