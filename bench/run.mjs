// Measures cc-blame side by side with its yardsticks. docs/speed.md explains each figure.
// usage: npm run bench -- [--only PART,…] [BED]
import fs from 'node:fs';
import os from 'node:os';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { addOtherProjects, Code, generateBed, openBed, transcriptsIn } from './bed.mjs';
import { measureLarge } from './large.mjs';
import { median, medians, spread, time, timeCommand, timeGitBlames, timeNode, timeWithMemory } from './measure.mjs';
import { measureRecorder } from './recorder.mjs';

const PARSE_LINES = fileURLToPath(new URL('parse-lines.cjs', import.meta.url));
const PARTS = { first: firstRun, file: oneFile, tree: wholeTree, activity, report, tenfold, large, recorder };

const { values, positionals } = parseArgs({ options: { only: { type: 'string' } }, allowPositionals: true });
const parts = values.only?.split(',') ?? Object.keys(PARTS);
if (!parts.every((part) => Object.hasOwn(PARTS, part))) throw new Error(`the parts are ${Object.keys(PARTS)}`);

const repo = positionals[0] ? openBed(positionals[0]) : generateBed();
const { world } = repo;
const projects = `${world.claudeFolder}/projects`;
const sizeOf = (files) => files.reduce((bytes, file) => bytes + fs.statSync(file).size, 0);
const transcripts = transcriptsIn(projects);
const tracked = repo.git('ls-files', '-z').split('\0').filter(Boolean);
console.log(`Node ${process.version}, ${repo.git('--version')}, ${os.availableParallelism()} × ${os.cpus()[0].model}`);
console.log(
  `${transcripts.length} transcripts of ${Math.round(sizeOf(transcripts) / 1e6)} MB; ${tracked.length} files\n`,
);
let edited;
try {
  edited = filesByEdits();
  for (const part of parts) await PARTS[part]();
} finally {
  fs.rmSync(world.home, { recursive: true });
}

function show(work, amount, ratio, limit) {
  const verdict = limit === undefined ? '' : `at most ${limit}${ratio > limit ? '  OVER' : ''}`;
  const figure = typeof amount === 'number' ? `${Math.round(amount)} ms` : amount;
  console.log(
    `${work.padEnd(66)} ${figure.padStart(9)} ${(ratio?.toFixed(2) ?? '').padStart(6)}  ${verdict}`.trimEnd(),
  );
}

/** The files that Claude has lines in, those with the most edits behind them last. */
function filesByEdits() {
  const edits = ({ ranges }) => new Set(ranges.flatMap((range) => range.event ?? [])).size;
  const files = repo.json('.').files.filter(edits);
  return files.sort((a, b) => edits(a) - edits(b)).map((file) => file.path);
}

function emptyStore() {
  fs.rmSync(world.storeFolder, { recursive: true, force: true });
}

function refillStore(...options) {
  emptyStore();
  repo.text('archive', ...options);
}

async function measureFirstRun(rounds) {
  const peaks = [];
  const { parsing, intake } = await medians(rounds, {
    parsing: () => time(repo, process.execPath, PARSE_LINES, projects),
    intake() {
      emptyStore();
      const { ms, megabytes } = timeWithMemory(repo, 'archive');
      peaks.push(megabytes);
      return ms;
    },
  });
  return { parsing, intake, megabytes: median(peaks) };
}

async function firstRun() {
  const { parsing, intake, megabytes } = await measureFirstRun(5);
  show('First run, against parsing every line', intake, intake / parsing, 1.5);
  show('  memory, against 300 MB', `${Math.round(megabytes)} MB`, megabytes / 300, 1);
  repo.text('archive', '--prepare');
  repo.text('.');
  const bytes = sizeOf([`${world.storeFolder}/store.db`]);
  show('Store size, against the transcripts', `${(bytes / 1e6).toFixed(1)} MB`, bytes / sizeOf(transcripts), 0.1);
}

async function oneFile() {
  const files = [...spread(tracked, 9), edited.at(-1)];
  const results = [];
  // A first time comes once, so each round starts from a new store.
  const firstTimes = (name, ...options) => {
    const rounds = Array.from({ length: 5 }, () => {
      refillStore(...options);
      return files.map((file) => timeCommand(repo, '--', file) / timeBudget(file));
    });
    results.push([name, files.map((_, index) => median(rounds.map((round) => round[index])))]);
  };
  firstTimes('prepared', '--prepare');
  firstTimes('not prepared, asked first');
  const again = [];
  for (const file of files) {
    const { budget, ms } = await medians(11, {
      budget: () => timeBudget(file),
      ms: () => timeCommand(repo, '--', file),
    });
    again.push(ms / budget);
  }
  for (const [name, ratios] of [...results, ['asked again', again]]) {
    const busiest = ratios.pop();
    show(`One file, against git blame + 4 × node: ${name}`, '', median(ratios), 1);
    show('  the worst of those nine', '', Math.max(...ratios), 1);
    show('  the most edited file', '', busiest, 1);
  }
}

function timeBudget(file) {
  const node = median([timeNode(repo), timeNode(repo), timeNode(repo)]);
  return time(repo, 'git', 'blame', '--porcelain', '--', file) + 4 * node;
}

async function wholeTree() {
  refillStore();
  show('Preparing all files, in the background', timeCommand(repo, 'archive', '--prepare'));
  show('  with nothing new', timeCommand(repo, 'archive', '--prepare'));
  const afterRefill = (...options) => {
    refillStore(...options);
    return timeCommand(repo, '.');
  };
  const { git, ...times } = await medians(5, {
    prepared: () => afterRefill('--prepare'),
    git: () => timeGitBlames(repo, tracked),
    'not prepared, asked first': () => afterRefill(),
    'asked again': () => timeCommand(repo, '.'),
  });
  for (const [name, ms] of Object.entries(times))
    show(`Whole tree, against git blame of each: ${name}`, ms, ms / git, 3);
}

async function activity() {
  const ids = repo.json('sessions').sessions.map(({ id }) => id);
  const calls = {
    'log, as much as a terminal gets': ['log', '-n', '100'],
    sessions: ['sessions'],
    'compare A B': ['compare', ...ids.slice(0, 2)],
    surprises: ['surprises'],
    'sessions last': ['sessions', 'last'],
  };
  for (const [name, args] of Object.entries(calls)) {
    const { node, ms } = await medians(9, { node: () => timeNode(repo), ms: () => timeCommand(repo, ...args) });
    show(`cc-blame ${name}, against node`, ms, ms / node, 10);
  }
  const piped = await medians(9, { node: () => timeNode(repo), ms: () => timeCommand(repo, 'log') });
  show('cc-blame log, all of it into a pipe, against node', piped.ms, piped.ms / piped.node);
  const firsts = spread(ids, 9).map((id) => timeCommand(repo, 'sessions', id) / timeNode(repo));
  show('A session asked for the first time: median of nine', '', median(firsts), 10);
  show('  the worst of those', '', Math.max(...firsts), 10);
}

/** New text in 20 files from the least edited to the most: Claude writes to its own, then a person to any others. */
async function report() {
  const code = new Code();
  const files = spread(edited, 20);
  const start = repo.git('rev-parse', 'HEAD');
  let session = repo.claude('Benchmark');
  const timeReport = () => timeCommand(repo, 'report', '--hook');
  const afterWork = async (claudes, inBetween = ['archive']) => {
    // Real work does not start in the very second of the last commit.
    await setTimeout(1000 - (Date.now() % 1000));
    for (const file of claudes) session.write(file, repo.read(file) + code.block());
    if (inBetween) repo.text(...inBetween);
    for (const file of files.filter((one) => !claudes.includes(one))) repo.append(file, code.block());
    repo.git('add', '-A');
    return timeReport();
  };
  const row = async (work, rounds, ms, after = () => repo.commit()) => {
    const times = await medians(rounds, { ms, node: () => timeNode(repo), after });
    show(work, times.ms, times.ms / times.node, 6);
  };
  const startOver = () => {
    repo.git('reset', '-q', '--hard', start);
    fs.rmSync(session.transcript);
    session = repo.claude('Benchmark');
    refillStore();
  };
  for (const [whose, claudes] of [
    ["all Claude's", files],
    ["half a person's", files.filter((_, index) => index % 2 === 0)],
  ]) {
    startOver();
    await row(`Report of 20 files, ${whose}, against node: prepared`, 21, () =>
      afterWork(claudes, ['archive', '--prepare']),
    );
    await row('  not prepared, after a report on the commit before', 11, () => afterWork(claudes));
    await row('  the same, with the edits still to take in', 11, () => afterWork(claudes, null));
    startOver();
    await row('  not prepared, asked first', 5, () => afterWork(claudes), startOver);
    await afterWork(claudes);
    await row('  asked again', 21, timeReport, () => {});
  }
  repo.git('reset', '-q', '--hard', start);
  fs.rmSync(session.transcript);
}

async function tenfold() {
  const measure = async () => {
    const run = await measureFirstRun(3);
    const file = edited[edited.length >> 1];
    const { node, ms } = await medians(21, { node: () => timeNode(repo), ms: () => timeCommand(repo, '--', file) });
    // Minutes lie between the two measurements, so each is taken against a yardstick of its own time.
    return { ...run, ms, perByte: run.intake / run.parsing, perStart: ms / node };
  };
  const once = await measure();
  addOtherProjects(world);
  const ten = await measure();
  show('Ten times the history: first run', ten.intake, (10 * ten.perByte) / once.perByte, 11);
  show('  memory', `${Math.round(ten.megabytes)} MB`, ten.megabytes / once.megabytes, 1.5);
  show('  one file', ten.ms, ten.perStart / once.perStart, 1.5);
}

function large() {
  for (const { work, ms } of measureLarge()) show(work, ms);
}

function recorder() {
  for (const { work, ms, ratio, limit } of measureRecorder()) show(work, ms, ratio, limit);
}
