// Measures cc-blame side by side with its yardsticks. docs/speed.md explains each figure.
// usage: npm run bench -- [--only PART,…] [BED]
import fs from 'node:fs';
import os from 'node:os';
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
    `${work.padEnd(62)} ${figure.padStart(9)} ${(ratio?.toFixed(2) ?? '').padStart(6)}  ${verdict}`.trimEnd(),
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

function refillStore() {
  emptyStore();
  repo.text('archive');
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
  repo.text('.');
  const bytes = sizeOf([`${world.storeFolder}/store.db`]);
  show('Store size, against the transcripts', `${(bytes / 1e6).toFixed(1)} MB`, bytes / sizeOf(transcripts), 0.1);
}

async function oneFile() {
  refillStore();
  const results = [];
  for (const file of [...spread(tracked, 9), edited.at(-1)]) {
    const first = timeCommand(repo, '--', file);
    const { node, git, again } = await medians(11, {
      node: () => timeNode(repo),
      git: () => time(repo, 'git', 'blame', '--porcelain', '--', file),
      again: () => timeCommand(repo, '--', file),
    });
    results.push({ first, again, budget: git + 4 * node });
  }
  const busiest = results.pop();
  const ranked = (time) => results.toSorted((a, b) => a[time] / a.budget - b[time] / b.budget);
  const row = (work, result, time, limit) => show(work, result[time], result[time] / result.budget, limit);
  row('One file, against git blame + 4 × node: median of nine', ranked('again')[results.length >> 1], 'again', 1);
  row('  worst of the nine', ranked('again').at(-1), 'again', 1);
  row('  the most edited file', busiest, 'again', 1);
  row('  asked for the first time: median', ranked('first')[results.length >> 1], 'first');
  row('  asked for the first time: the most edited file', busiest, 'first');
}

async function wholeTree() {
  const { git, first, again } = await medians(3, {
    git: () => timeGitBlames(repo, tracked),
    first() {
      refillStore();
      return timeCommand(repo, '.');
    },
    again: () => timeCommand(repo, '.'),
  });
  show('Whole tree, against git blame of every file', again, again / git, 3);
  show('  asked for the first time', first, first / git);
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

/** Stages new text, half of it Claude's, in 20 files from the least edited to the most. */
async function report() {
  refillStore();
  const code = new Code();
  const files = spread(edited, 20);
  const start = repo.git('rev-parse', 'HEAD');
  const session = repo.claude('Benchmark');
  const stage = () => {
    for (const [index, file] of files.entries()) {
      if (index % 2) repo.append(file, code.block());
      else session.write(file, repo.read(file) + code.block());
    }
    repo.git('add', '-A');
    repo.text('archive');
  };
  const measurements = { node: () => timeNode(repo), ms: () => timeCommand(repo, 'report', '--hook') };
  stage();
  const first = measurements.ms();
  const again = await medians(21, measurements);
  const next = await medians(11, { commit: () => repo.commit(), stage, ...measurements });
  show('Pre-commit report of 20 files, against node: asked again', again.ms, again.ms / again.node, 6);
  show('  after a commit and new edits in all 20', next.ms, next.ms / next.node, 6);
  show('  the first time for all 20', first, first / again.node, 6);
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
