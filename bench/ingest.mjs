// Reading the transcripts, and the memory and the disk that it all takes.
import { fileURLToPath } from 'node:url';
import { addOtherProjects } from './bed.mjs';
import { Build } from './build.mjs';
import { median, medians, show, time, timeNode } from './measure.mjs';

const PARSE_LINES = fileURLToPath(new URL('parse-lines.cjs', import.meta.url));
const MAX_ROUNDS = 3;
const MAX_MEGABYTES = 300;

export async function measureIngest(bed, rounds) {
  const { repo, builds, bytes, edited } = bed;
  const { parsing, times, megabytes } = await ingestAnew(bed, rounds);
  show('Ingesting, against parsing every line', times, parsing, 1.5);
  show(`  memory, against ${MAX_MEGABYTES} MB`, megabytes, MAX_MEGABYTES, 1, 'MB');
  const idle = builds.map((build) => () => build.restore('ingested').time('archive', '--quiet'));
  const [node, ...checks] = await medians(rounds, [() => timeNode(repo), ...idle]);
  show('  with nothing new, against node', checks, node);
  for (const [work, path] of Object.entries({ 'the file': edited.at(-1), 'the whole tree': '.' })) {
    const peaks = builds.map((build) => build.restore('ingested').measure('--', path).megabytes);
    show(`Memory for ${work}, first`, peaks, undefined, undefined, 'MB');
  }
  const sizes = builds.map((build) => build.bytes() / 1e6);
  show('The store and the cache after that, against the transcripts', sizes, bytes / 1e6, 0.1, 'MB');
}

/** It adds to the test bed, so nothing can be measured after it. */
export async function measureTenfold(bed, rounds) {
  const { repo, edited } = bed;
  const measure = async () => {
    const run = await ingestAnew(bed, rounds);
    const turns = run.builds.map((build) => () => build.time('--', edited[edited.length >> 1]));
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

/** Ingests everything into empty stores, apart from those of the bed's own builds. */
async function ingestAnew({ repo, projects, builds: others }, rounds) {
  const builds = others.map(({ launcher }) => new Build(launcher, repo));
  const peaks = builds.map(() => []);
  const turns = builds.map((build, index) => () => {
    const { ms, megabytes } = build.restore().measure('archive');
    peaks[index].push(megabytes);
    return ms;
  });
  const parse = () => time(repo, process.execPath, [PARSE_LINES, projects]);
  const [parsing, ...times] = await medians(Math.min(rounds, MAX_ROUNDS), [parse, ...turns]);
  return { builds, parsing, times, megabytes: peaks.map(median) };
}
