// Every other command, on a small and a large input, against the nearest thing that git does.
import fs from 'node:fs';
import { DAY } from '../test/support/world.mjs';
import { medians, show, time } from './measure.mjs';

const MAX_ROUNDS = 3;

/** `pattern` picks commands by the names that are printed. */
export async function measureCommands(bed, rounds, pattern) {
  const { repo, builds } = bed;
  for (const [name, args, gitArgs] of listCommands(bed).filter(([name]) => pattern.test(name))) {
    const turns = builds.map((build) => () => build.time(...args));
    const [first, prepared] = ['ingested', 'prepared'].map((state) =>
      builds.map((build) => build.restore(state).time(...args)),
    );
    const [git, ...again] = await medians(Math.min(rounds, MAX_ROUNDS), [() => time(repo, 'git', gitArgs), ...turns]);
    show(`${name}, first, against git ${gitArgs[0]}`, first, git);
    show('  first after preparation', prepared, git);
    show('  again', again, git);
  }
}

function listCommands({ repo, builds, edited }) {
  const [small, large] = [edited[0], edited.at(-1)];
  const [one, other] = builds[0].json('sessions').sessions.map(({ id }) => id);
  const week = new Date(1000 * Number(repo.git('log', '-1', '--format=%ct')) - 7 * DAY).toISOString();
  const page = `${repo.world.home}/page.html`;
  const range = 'HEAD~20..HEAD';
  addRemote(repo);
  return [
    ['why, small file', ['why', `${small}:1`], ['blame', '-L1,1', '--', small]],
    ['why, busy file', ['why', `${large}:100`], ['blame', '-L100,100', '--', large]],
    ['history, small file', ['history', small], ['log', '--follow', '--', small]],
    ['history, busy file', ['history', large], ['log', '--follow', '--', large]],
    ['history --grep', ['history', '--grep', 'return', large], ['log', '-Sreturn', '--', large]],
    ['report, one commit', ['report', 'HEAD'], ['diff', '--stat', 'HEAD^', 'HEAD']],
    [`report ${range}`, ['report', range], ['diff', '--stat', range]],
    [`report -p ${range}`, ['report', '-p', range], ['diff', range]],
    ['report --since, a week', ['report', '--since', week], ['log', '--numstat', `--since=${week}`]],
    [`export ${range}`, ['export', range], ['log', '-p', range]],
    ['--html, busy file', ['--html', page, large], ['blame', '--', large]],
    ['--html .', ['--html', page, '.'], ['log', '--raw']],
    ['push --dry-run, nothing published', ['push', '--dry-run', 'bench'], ['push', '--dry-run', 'bench', 'HEAD:main']],
    ['log -n 100', ['log', '-n', '100'], ['log', '-n', '100']],
    ['log --grep', ['log', '--grep', 'test'], ['log', '--grep', 'test']],
    ['sessions', ['sessions'], ['shortlog', 'HEAD']],
    ['sessions ID', ['sessions', one], ['show', '--stat']],
    ['sessions --patch', ['sessions', one, '--patch'], ['show']],
    ['compare', ['compare', one, other], ['show', '--stat']],
    ['surprises', ['surprises'], ['status', '--ignored']],
  ];
}

/** A remote on this disk that has the whole history, and no evidence. */
function addRemote(repo) {
  const folder = `${repo.world.home}/remote.git`;
  repo.git('init', '-q', '--bare', folder);
  fs.writeFileSync(`${folder}/objects/info/alternates`, `${repo.root}/.git/objects\n`);
  repo.git('remote', 'add', 'bench', folder);
  repo.git('push', '-q', 'bench', 'HEAD:refs/heads/main');
}
