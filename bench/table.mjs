// The everyday questions, each against what git alone takes, or against starting Node.
import fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { DAY, HOUR, World } from '../test/support/world.mjs';
import { Code, importHistory } from './bed.mjs';
import { Build } from './build.mjs';
import { median, show, spread, time, timeGitBlames, timeNode } from './measure.mjs';

const HOOK = ['report', '--hook'];
const RANGE = 'HEAD~10..HEAD';
/** A first question about the whole tree takes many seconds. */
const MAX_TREE_ROUNDS = 3;
const LONG_HISTORY = { commits: 3000, lines: 1000 };

export async function measureTable(bed, rounds) {
  const { repo, builds, tracked, edited } = bed;
  const file = edited.at(-1);
  const gitBlame = () => time(repo, 'git', ['blame', '--', file]);
  const blame = (build) => build.time('--', file);
  const node = () => timeNode(repo);
  const row = (work, limit, steps) => measureRow(builds, rounds, work, limit, steps);
  const restoreAll = (name) => {
    for (const build of builds) build.restore(name);
  };

  for (const build of builds) blame(build.restore('prepared'));
  await row('The file, again, against git blame', 1, { baseline: gitBlame, ask: blame });
  await row('The file, prepared, against git blame', 1, {
    before: () => restoreAll('prepared'),
    baseline: gitBlame,
    ask: blame,
  });
  await row('The file, first, with checkouts known, against git blame', 9, {
    before: () => restoreAll('checkouts'),
    baseline: gitBlame,
    ask: blame,
  });

  restoreAll('prepared');
  await withNewWork(repo, async (work) => {
    await row('The file, after a commit and one more edit, against git blame', 2, {
      async before() {
        await work.edit([file]);
        repo.commit();
        await work.edit([file]);
      },
      baseline: gitBlame,
      ask: blame,
    });
  });
  await measureLongHistory(builds, rounds);

  for (const [name, limit, files, isPrepared] of [
    ['The hook at the next commit, unprepared, 3 files', 9, [file, ...spread(edited.slice(0, -1), 2)], false],
    ['The hook, prepared, 20 files', 4, spread(edited, 20), true],
  ]) {
    restoreAll('prepared');
    await withNewWork(repo, async (work) => {
      const stage = async () => {
        repo.git('commit', '-qm', 'Change', '--allow-empty');
        await work.edit(files);
        if (isPrepared) for (const build of builds) build.time('archive', '--prepare');
        repo.git('add', '-A');
      };
      await stage();
      for (const build of builds) build.time(...HOOK);
      await row(`${name}, against node`, limit, { before: stage, baseline: node, ask: (build) => build.time(...HOOK) });
    });
  }

  const tree = { baseline: () => timeGitBlames(repo, tracked), ask: (build) => build.time('.') };
  const treeRounds = Math.min(rounds, MAX_TREE_ROUNDS);
  await measureRow(builds, treeRounds, 'The whole tree, first, against git blame of each file', 5, {
    ...tree,
    before: () => restoreAll('ingested'),
  });
  await measureRow(builds, treeRounds, 'The whole tree, again, against git blame of each file', 0.25, tree);

  const report = (build) => build.time('report', RANGE);
  for (const build of builds) report(build);
  await row(`report ${RANGE}, again, against git diff --stat`, 8, {
    baseline: () => time(repo, 'git', ['diff', '--stat', RANGE]),
    ask: report,
  });
}

/** Each round runs `before`, which is not timed, and then the baseline and every build, so that a busy moment hits all. */
async function measureRow(builds, rounds, work, limit, { before, baseline, ask }) {
  const samples = [];
  for (let round = 0; round < rounds; round++) {
    await before?.();
    samples.push([await baseline(), ...builds.map(ask)]);
  }
  const [base, ...times] = samples[0].map((_, column) => median(samples.map((sample) => sample[column])));
  show(work, times, base, limit);
}

/** Lets Claude work in the test bed, and then takes its commits, its edits and its transcript away again. */
async function withNewWork(repo, measure) {
  const [start, session, code] = [repo.git('rev-parse', 'HEAD'), repo.claude('Add the new rates'), new Code()];
  const edit = async (files) => {
    // Real work does not start in the very second of the last commit.
    await setTimeout(1000 - (Date.now() % 1000));
    for (const file of files) {
      const text = repo.read(file);
      const lines = text.split('\n');
      const isUnique = (line) => line && text.indexOf(line) === text.lastIndexOf(line);
      const anchor = lines.slice(code.below(lines.length)).find(isUnique) ?? lines.find(isUnique) ?? text;
      session.edit(file, anchor, `${anchor}\n${code.block().trim()}`);
    }
  };
  await measure({ edit });
  repo.git('reset', '-q', '--hard', start);
  fs.rmSync(session.transcript);
}

/** Claude writes a file, and then a colleague changes one of its lines every hour. */
async function measureLongHistory(others, rounds) {
  const { commits, lines: length } = LONG_HISTORY;
  const world = new World({ start: Date.now() - commits * HOUR - 2 * DAY });
  try {
    const code = new Code();
    const lineOf = (number) => `export const rate${number} = lookUp(${code.below(1e6)});\n`;
    const lines = Array.from({ length }, (_, number) => lineOf(number));
    const repo = world.repository({ 'README.md': 'Rates\n' });
    const session = repo.claude('List the rates').write('rates.js', lines.join(''));
    repo.commit();
    importHistory(repo, commits, (index) => {
      lines[code.below(length)] = lineOf(length + index);
      return { time: world.tick(HOUR), file: 'rates.js', text: lines.join('') };
    });
    const builds = others.map(({ launcher }) => new Build(launcher, repo));
    const ask = (build) => build.time('rates.js');
    // The second call is short enough to save its compiled code.
    for (const build of [...builds, ...builds]) ask(build);
    await measureRow(builds, rounds, 'A file with 3,000 commits, after one more, against git blame', 0.25, {
      before() {
        const line = lines[code.below(length)];
        session.edit('rates.js', line, line + lineOf(code.below(1e9)));
        repo.commit();
      },
      baseline: () => time(repo, 'git', ['blame', 'rates.js']),
      ask,
    });
  } finally {
    world.remove();
  }
}
