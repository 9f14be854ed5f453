// Every way of asking gets a line's verdict by one route, so all of them have to name the same author.
import { expect, test } from 'vitest';
import { unpack } from '../../src/render/page/packing.ts';
import { editorIn } from '../lsp/editor.mjs';
import { connect } from '../mcp/client.mjs';
import { NOTE, TAX } from '../support/cart.mjs';
import { lines } from '../support/world.mjs';
import { FILE, RandomHistory, SCRIPT_MOVES } from './random-history.mjs';

const numbersIn = ({ start, end }) => Array.from({ length: end - start + 1 }, (_, step) => start + step);
const gist = ({ actor, confidence, session, event }) => ({ actor, confidence, session, event });

test.for([3, 8])('blame, why, report, history, the page, the editor and MCP agree on history %i', async (seed) => {
  const { repo } = new RandomHistory(seed).play(30, SCRIPT_MOVES);
  // The last change has to add lines, whatever the history ended with.
  repo
    .claude('add tax')
    .read(FILE)
    .write(FILE, repo.read(FILE) + TAX);
  repo.append(FILE, lines(NOTE));
  if (seed % 2) repo.commit();
  const texts = repo.read(FILE).split('\n');
  const blamed = repo.verdicts(FILE);
  expect(new Set(blamed.map(({ actor }) => actor))).toContain('claude');
  expect(new Set(blamed.map(({ actor }) => actor))).toContain('human');
  /** `answers` are pairs of a line's number and what was said of it. */
  const expectSame = (question, answers, said = gist) => {
    expect(answers.length, question).toBeGreaterThan(0);
    expect(answers, question).toEqual(answers.map(([number]) => [number, said(blamed[number - 1], number)]));
  };
  const byLine = (ranges) => ranges.flatMap((range) => numbersIn(range).map((number) => [number, gist(range)]));

  const explained = repo.json('why', `${FILE}:1-${blamed.length}`).files[0].ranges;
  expectSame('why', byLine(explained));

  // Git's diff and its blame can call different ones of two equal lines added, so these two compare unique lines.
  const isUnique = (number) => texts.indexOf(texts[number - 1]) === texts.lastIndexOf(texts[number - 1]);
  const scope = repo.git('status', '--porcelain', FILE) ? '--worktree' : 'HEAD~..HEAD';
  const reported = byLine(repo.json('report', scope).files.find(({ path }) => path === FILE).ranges);
  expectSame(
    'report',
    reported.filter(([number]) => isUnique(number)),
  );
  const added = repo
    .json('history', FILE, '--grep', '(')
    .entries.flatMap(({ type, matches }) => (type === 'change' ? matches : []))
    .filter(({ change }) => change === 'added')
    .map((match) => [texts.indexOf(match.text) + 1, match])
    .filter(([number, { commit }]) => number && isUnique(number) && blamed[number - 1].commit === commit);
  expectSame(
    'history',
    added.map(([number, match]) => [number, gist(match)]),
  );

  // The other three name the author in words, which hold the session.
  const sessionIn = (words) => /\b[\da-f]{8}\b/.exec(words)?.[0] ?? null;
  const named = ({ actor, session }) => [actor, session?.slice(0, 8) ?? null];
  const page = JSON.parse(/id="data">(.*)<\/script>/.exec(repo.text('--html', '-', FILE))[1]);
  const verdicts = unpack(page);
  const shown = page.files[0].runs.flatMap(([length, index]) => Array(length).fill(verdicts[index]));
  expectSame(
    'the page',
    shown.map(({ actor, who }, index) => [index + 1, [actor, sessionIn(who)]]),
    named,
  );

  const editor = await editorIn(repo);
  await editor.open(FILE);
  const { runs } = await editor.ask('cc-blame/lines', FILE);
  const marked = runs.flatMap(({ start, end, actor, who }) =>
    numbersIn({ start: start + 1, end }).map((number) => [number, [actor, sessionIn(who)]]),
  );
  expect(marked).toHaveLength(blamed.length);
  expectSame('the editor', marked, named);

  const { call } = await connect(repo);
  const rows = [...(await call('blame', { path: FILE })).matchAll(/^([^>\n].*): lines? ([\d, -]+)$/gm)];
  const told = rows.flatMap(([, who, ranges]) =>
    ranges.split(', ').flatMap((range) => {
      const [start, end = start] = range.split('-').map(Number);
      return numbersIn({ start, end }).map((number) => [number, sessionIn(who)]);
    }),
  );
  expect(told).toHaveLength(blamed.length);
  expectSame('MCP', told, (verdict) => named(verdict)[1]);
});
