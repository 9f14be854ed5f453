// Measures cc-blame side by side with its baselines, and exits with 1 if it misses a target. See README.md.
// usage: npm run bench -- [--only GROUP,…] [--commands PATTERN] [--file PATH] [--against LAUNCHER] [--rounds N] [BED]
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { LAUNCHER } from '../test/support/world.mjs';
import { generateBed, openBed, transcriptsIn } from './bed.mjs';
import { Build } from './build.mjs';
import { measureCommands } from './commands.mjs';
import { measureEditor } from './editor.mjs';
import { measureIngest, measureTenfold } from './ingest.mjs';
import { measureLarge } from './large.mjs';
import { measureMcp } from './mcp.mjs';
import { show } from './measure.mjs';
import { measureRecorder } from './recorder.mjs';
import { measureScale } from './scale.mjs';
import { measureTable } from './table.mjs';

const PREPARE_LIMIT_MS = 20_000;
const MAX_PREPARATIONS = 5;

const USUAL_GROUPS = {
  table: () => measureTable(bed(), rounds),
  ingest: () => measureIngest(bed(), rounds),
  recorder,
  commands: () => measureCommands(bed(), rounds, new RegExp(values.commands)),
  mcp: () => measureMcp(bed(), rounds),
  editor,
};
/** In the order in which they run. */
const GROUPS = { ...USUAL_GROUPS, scale, large, tenfold: () => measureTenfold(bed(), rounds) };

const { values, positionals } = parseArgs({
  options: {
    only: { type: 'string' },
    commands: { type: 'string', default: '' },
    file: { type: 'string' },
    against: { type: 'string' },
    rounds: { type: 'string', default: '5' },
  },
  allowPositionals: true,
});
const chosen = values.only?.split(',') ?? Object.keys(USUAL_GROUPS);
if (!chosen.every((name) => Object.hasOwn(GROUPS, name))) throw new Error(`the groups are ${Object.keys(GROUPS)}`);
const rounds = Number(values.rounds);
if (!Number.isInteger(rounds) || rounds < 1) throw new Error(`--rounds takes a count, not ${values.rounds}`);
const launchers = [LAUNCHER, ...(values.against ? [path.resolve(values.against)] : [])];

let opened;
console.log(`Node ${process.version}, ${os.availableParallelism()} × ${os.cpus()[0].model}`);
if (values.against) console.log(`Each row gives this build, then ${values.against}, then one as a share of the other.`);
try {
  for (const [name, measure] of Object.entries(GROUPS)) if (chosen.includes(name)) await measure();
} finally {
  opened?.repo.world.remove();
}

/** The test bed, which is opened only if a group needs it. Each build has saved the three states that rows start from. */
function bed() {
  if (opened) return opened;
  const repo = positionals[0] ? openBed(positionals[0]) : generateBed();
  repo.git('config', 'cc-blame.useShared', 'false');
  const projects = `${repo.world.claudeFolder}/projects`;
  const transcripts = transcriptsIn(projects);
  const bytes = transcripts.reduce((sum, one) => sum + fs.statSync(one).size, 0);
  const tracked = repo.git('ls-files', '-z').split('\0').filter(Boolean);
  opened = { repo, projects, bytes, tracked, builds: launchers.map((launcher) => new Build(launcher, repo)) };
  const steps = { ingested: ['archive'], checkouts: ['sessions'], prepared: ['archive', '--prepare'] };
  for (const build of opened.builds) {
    for (const [state, args] of Object.entries(steps)) {
      // On a slow machine, preparation stops at its time limit, and the next run goes on from there.
      for (let runs = 1; build.time(...args) >= PREPARE_LIMIT_MS && runs < MAX_PREPARATIONS; ) runs++;
      build.save(state);
    }
  }
  const edits = ({ ranges }) => new Set(ranges.flatMap((range) => range.event ?? [])).size;
  const files = opened.builds[0].json('.').files.filter(edits);
  // The files that Claude has lines in, those with the most edits behind them last.
  opened.edited = files.sort((a, b) => edits(a) - edits(b)).map((one) => one.path);
  if (values.file) opened.edited = [...opened.edited.filter((one) => one !== values.file), values.file];
  const sizes = `${transcripts.length} transcripts of ${Math.round(bytes / 1e6)} MB; ${tracked.length} files`;
  console.log(`${repo.git('--version')}; ${sizes}; the file is ${opened.edited.at(-1)}`);
  // A command's first short run saves its compiled code, which should be that of the everyday question.
  for (const build of opened.builds) {
    fs.rmSync(`${build.state}/compiled`, { recursive: true, force: true });
    build.time('--', opened.edited.at(-1));
  }
  return opened;
}

function recorder() {
  const results = launchers.map((launcher) => measureRecorder(launcher, 6 * rounds + 1));
  for (const [index, { work, limit }] of results[0].entries()) {
    const column = (name) => results.map((rows) => rows[index][name]);
    show(work, column('ms'), column('baseline'), limit);
  }
}

async function editor() {
  for (const row of await measureEditor(bed().builds[0].restore('prepared'), bed(), rounds)) show(...row);
}

async function scale() {
  console.log('50,000 commits and 300 unrelated projects, against none:');
  for (const { work, times, baselines, limit } of await measureScale(launchers, rounds))
    show(`  ${work}`, times, baselines, limit);
}

function large() {
  for (const { work, times } of measureLarge(launchers)) show(work, times);
}
