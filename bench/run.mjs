// Measures cc-blame side by side with its baselines, and exits with 1 if it misses a target. See README.md.
// usage: npm run bench -- [--only ROW,…] [--against LAUNCHER] [--rounds N] [BED]
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { DAY, LAUNCHER } from '../test/support/world.mjs';
import { addOtherProjects, Code, generateBed, openBed, transcriptsIn } from './bed.mjs';
import { Build } from './build.mjs';
import { measureEditor } from './editor.mjs';
import { measureLarge } from './large.mjs';
import { median, medians, spread, time, timeGitBlames, timeNode } from './measure.mjs';
import { measureRecorder } from './recorder.mjs';
import { measureScale } from './scale.mjs';

const PARSE_LINES = fileURLToPath(new URL('parse-lines.cjs', import.meta.url));
const USUAL_ROWS = { file, report, tree, ingest, recorder, scale };
// In the order in which they run. `tenfold` comes last, since it adds to the test bed.
const ROWS = { ...USUAL_ROWS, period, page, editor, activity, large, tenfold };

const { values, positionals } = parseArgs({
  options: { only: { type: 'string' }, against: { type: 'string' }, rounds: { type: 'string', default: '5' } },
  allowPositionals: true,
});
const chosen = values.only?.split(',') ?? Object.keys(USUAL_ROWS);
if (!chosen.every((row) => Object.hasOwn(ROWS, row))) throw new Error(`the rows are ${Object.keys(ROWS)}`);
const rounds = Number(values.rounds);
if (!Number.isInteger(rounds) || rounds < 1) throw new Error(`--rounds takes a count, not ${values.rounds}`);
const launchers = [LAUNCHER, ...(values.against ? [path.resolve(values.against)] : [])];

let opened;
console.log(`Node ${process.version}, ${os.availableParallelism()} × ${os.cpus()[0].model}`);
if (values.against) console.log(`Each row gives this build, then ${values.against}.`);
try {
  for (const [name, measure] of Object.entries(ROWS)) if (chosen.includes(name)) await measure();
} finally {
  if (opened) fs.rmSync(opened.repo.world.home, { recursive: true });
}

/** The test bed, which is opened only if a row needs it. */
function bed() {
  if (opened) return opened;
  const repo = positionals[0] ? openBed(positionals[0]) : generateBed();
  const projects = `${repo.world.claudeFolder}/projects`;
  const transcripts = transcriptsIn(projects);
  const bytes = transcripts.reduce((sum, one) => sum + fs.statSync(one).size, 0);
  const tracked = repo.git('ls-files', '-z').split('\0').filter(Boolean);
  opened = { repo, projects, bytes, tracked, builds: launchers.map((launcher) => new Build(launcher, repo)) };
  const sizes = `${transcripts.length} transcripts of ${Math.round(bytes / 1e6)} MB; ${tracked.length} files`;
  console.log(`${repo.git('--version')}; ${sizes}`);
  const edits = ({ ranges }) => new Set(ranges.flatMap((range) => range.event ?? [])).size;
  const files = repo.json('.').files.filter(edits);
  // The files that Claude has lines in, those with the most edits behind them last.
  opened.edited = files.sort((a, b) => edits(a) - edits(b)).map((one) => one.path);
  // Each build saves its compiled code.
  for (const build of opened.builds) build.reset().time('--', opened.edited.at(-1));
  return opened;
}

/** One amount for each build. `baseline` is one for all, or one for each. */
function show(work, amounts, baseline, limit, unit = 'ms') {
  const ratios = amounts.map((amount, index) => amount / (baseline?.[index] ?? baseline));
  const cells = amounts.map((amount, index) => {
    const figure = amount === Infinity ? 'timed out' : `${amount.toFixed(unit === 'MB' ? 1 : 0)} ${unit}`;
    return `${figure.padStart(10)} ${(Number.isFinite(ratios[index]) ? `${ratios[index].toFixed(2)} ×` : '').padStart(8)}`;
  });
  const isOver = limit !== undefined && !(ratios[0] <= limit);
  if (isOver) process.exitCode = 1;
  const target = limit === undefined ? '' : `at most ${limit}${isOver ? '  OVER' : ''}`;
  console.log(`${work.padEnd(66)} ${cells.join('  |')}  ${target}`.trimEnd());
}

async function compare(work, limit, timeBaseline, timeBuild) {
  const turns = bed().builds.map((build) => () => timeBuild(build));
  const [baseline, ...times] = await medians(rounds, [timeBaseline, ...turns]);
  show(work, times, baseline, limit);
}

/** Each round asks with nothing cached, and then once more. */
async function firstAndAgain(work, args, timeBaseline, limits) {
  const turns = bed().builds.flatMap((build) => [() => build.reset().time(...args), () => build.time(...args)]);
  const [baseline, ...times] = await medians(rounds, [timeBaseline, ...turns]);
  const [first, again] = [0, 1].map((side) => times.filter((_, index) => index % 2 === side));
  show(`${work}: first`, first, baseline, limits.first);
  show('  again', again, baseline, limits.again);
}

async function file() {
  const { repo, edited } = bed();
  const args = ['--', edited.at(-1)];
  const baseline = () => time(repo, 'git', ['blame', '--porcelain', ...args]) + 4 * timeNode(repo);
  await firstAndAgain('The most edited file, against git blame + 4 × node', args, baseline, { first: 3, again: 1.2 });
}

/** New text in 20 files from the least edited to the most: Claude writes to its own, then a person to any others. */
async function report() {
  const { repo, edited, builds } = bed();
  const code = new Code();
  const files = spread(edited, 20);
  const args = ['report', '--hook'];
  for (const [whose, claudes] of [
    ["all Claude's", files],
    ["half a person's", files.filter((_, index) => index % 2 === 0)],
  ]) {
    // Real work does not start in the very second of the last checkout.
    await setTimeout(1000);
    const session = repo.claude('Benchmark');
    for (const one of claudes) session.write(one, repo.read(one) + code.block());
    for (const one of files) if (!claudes.includes(one)) repo.append(one, code.block());
    repo.git('add', '-A');
    for (const build of builds) build.reset().time(...args);
    await firstAndAgain(`Report of 20 files, ${whose}, against node`, args, () => timeNode(repo), { first: 10 });
    repo.git('reset', '-q', '--hard');
    fs.rmSync(session.transcript);
  }
}

async function tree() {
  const { repo, tracked } = bed();
  const baseline = () => timeGitBlames(repo, tracked);
  await firstAndAgain('The whole tree, against git blame of each file', ['.'], baseline, { first: 3.5 });
}

async function period() {
  const lastCommit = 1000 * Number(bed().repo.git('log', '-1', '--format=%ct'));
  const args = ['report', '--since', new Date(lastCommit - 365 * DAY).toISOString(), '--by', 'month'];
  await compare(
    'A year by month, against the whole tree: first',
    2,
    () => bed().builds[0].reset().time('.'),
    (build) => build.reset().time(...args),
  );
}

async function page() {
  const { repo, tracked } = bed();
  const args = ['--html', `${repo.world.home}/page.html`, '.'];
  await firstAndAgain(
    'A page of the whole tree, against git blame of each file',
    args,
    () => timeGitBlames(repo, tracked),
    {},
  );
}

async function measureIngest() {
  const { repo, projects, builds } = bed();
  const peaks = builds.map(() => []);
  const turns = builds.map((build, index) => () => {
    const { ms, megabytes } = build.ingest();
    peaks[index].push(megabytes);
    return ms;
  });
  const [parsing, ...times] = await medians(rounds, [
    () => time(repo, process.execPath, [PARSE_LINES, projects]),
    ...turns,
  ]);
  return { parsing, times, megabytes: peaks.map(median) };
}

async function ingest() {
  const { builds, bytes } = bed();
  const { parsing, times, megabytes } = await measureIngest();
  show('Ingesting, against parsing every line', times, parsing, 1.5);
  show('  memory, against 300 MB', megabytes, 300, 1, 'MB');
  for (const build of builds) build.time('.');
  const sizes = builds.map((build) => build.bytes() / 1e6);
  show('The store and the cache, against the transcripts', sizes, bytes / 1e6, 0.1, 'MB');
}

async function scale() {
  console.log('50,000 commits and 300 unrelated projects, against none:');
  for (const { work, times, baselines, limit } of await measureScale(launchers, rounds))
    show(`  ${work}`, times, baselines, limit);
}

function recorder() {
  const results = launchers.map((launcher) => measureRecorder(launcher, 6 * rounds + 1));
  for (const [index, { work, limit }] of results[0].entries()) {
    const column = (name) => results.map((rows) => rows[index][name]);
    show(work, column('ms'), column('baseline'), limit);
  }
}

async function editor() {
  for (const row of await measureEditor(bed().builds[0].reset(), bed(), rounds)) show(...row);
}

async function activity() {
  const { repo } = bed();
  const ids = repo.json('sessions').sessions.map(({ id }) => id);
  const calls = {
    'log -n 100': ['log', '-n', '100'],
    'log, all of it': ['log'],
    sessions: ['sessions'],
    'sessions last': ['sessions', 'last'],
    'compare A B': ['compare', ...ids.slice(0, 2)],
    surprises: ['surprises'],
  };
  for (const [name, args] of Object.entries(calls))
    await compare(
      `${name}, against node`,
      undefined,
      () => timeNode(repo),
      (build) => build.time(...args),
    );
}

function large() {
  for (const { work, times } of measureLarge(launchers)) show(work, times);
}

async function tenfold() {
  const { repo, builds, edited } = bed();
  const measure = async () => {
    const run = await measureIngest();
    const turns = builds.map((build) => () => build.time('--', edited[edited.length >> 1]));
    const [node, ...blames] = await medians(4 * rounds + 1, [() => timeNode(repo), ...turns]);
    return { ...run, node, blames };
  };
  const once = await measure();
  addOtherProjects(repo.world);
  const ten = await measure();
  // Minutes lie between the two measurements, so the first is scaled by how the baseline has moved.
  const scaled = (times, factor) => times.map((ms) => ms * factor);
  show('Ten times the history: ingesting', ten.times, scaled(once.times, ten.parsing / 10 / once.parsing), 11);
  show('  memory', ten.megabytes, once.megabytes, 1.5, 'MB');
  show('  one file', ten.blames, scaled(once.blames, ten.node / once.node), 1.5);
}
