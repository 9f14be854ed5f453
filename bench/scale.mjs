// A long history, on a machine where Claude has written a README.md in many unrelated projects, since deleted.
import fs from 'node:fs';
import { DAY, HOUR, World } from '../test/support/world.mjs';
import { Code, importHistory } from './bed.mjs';
import { Build } from './build.mjs';
import { medians } from './measure.mjs';

const COMMITS = 50_000;
const PROJECTS = 300;
const TIMEOUT_MS = 30_000;

/** Returns `{ work, limit, times, baselines }` for each question, with one figure for each launcher. */
export async function measureScale(launchers, rounds) {
  const world = new World();
  try {
    const { repo, code, alone } = scaleBed(world);
    const builds = [{}, alone].flatMap((env) =>
      launchers.map((launcher) => new Build(launcher, repo, { env, timeout: TIMEOUT_MS })),
    );
    for (const build of builds) build.time('archive');
    const stalled = new Set();
    const afterCommit = (build, args) => {
      if (stalled.has(build)) return Infinity;
      repo.git('commit', '-qm', 'Change', '--allow-empty');
      repo.append('README.md', code.block());
      repo.git('add', 'README.md');
      const ms = build.time(...args);
      if (ms === Infinity) stalled.add(build);
      return ms;
    };
    const row = async (work, args, count, limit) => {
      const times = await medians(
        count,
        builds.map((build) => () => afterCommit(build, args)),
      );
      return { work, limit, times: times.slice(0, launchers.length), baselines: times.slice(launchers.length) };
    };
    return [
      await row('the first question, which finds them unrelated', ['README.md'], 1),
      await row('one file after a commit', ['README.md'], rounds, 1.5),
      // Its times are short, and its first run saves compiled code.
      await row('the hook after a commit', ['report', '--hook'], 2 * rounds + 1, 1.5),
    ];
  } finally {
    fs.rmSync(world.home, { recursive: true });
  }
}

/** `alone` is the environment in which Claude has worked on this repository only. */
function scaleBed(world) {
  const code = new Code();
  const repo = longHistory(world, code);
  repo.claude('Explain the set-up').write('README.md', repo.read('README.md') + code.block());
  repo.commit();
  const alone = { CLAUDE_CONFIG_DIR: `${world.home}/alone` };
  fs.cpSync(world.claudeFolder, alone.CLAUDE_CONFIG_DIR, { recursive: true });
  addUnrelatedProjects(world, code);
  return { repo, code, alone };
}

/** A commit an hour, each to one of 50 files, and every 500th to README.md. */
function longHistory(world, code) {
  const repo = world.repository();
  let readme = '';
  importHistory(repo, COMMITS, (index) => {
    const time = world.time - DAY - (COMMITS - index) * HOUR;
    if (index % 500) return { time, file: `src/file${index % 50}.js`, text: code.block() };
    readme += code.block();
    return { time, file: 'README.md', text: readme };
  });
  return repo;
}

/** One a day, up to now. */
function addUnrelatedProjects(world, code) {
  const now = world.time;
  for (let index = 0; index < PROJECTS; index++) {
    world.time = now - (PROJECTS - index) * DAY;
    const project = world.folder(`project${index}`);
    project.claude('Write a README').write('README.md', code.blocks(3));
    fs.rmSync(project.root, { recursive: true });
  }
  world.time = now;
}
