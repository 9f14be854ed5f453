#!/usr/bin/env node
// Prints `why` for lines drawn at random from Claude's proven lines on a test bed, for a reader to judge whether each
// answer says what the line is for. Lines with no letter or digit are not drawn.
//
// usage: sample-why.mjs [--seed TEXT] [--count N] <test bed> <command> [argument…]
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';

const { values, positionals } = parseArgs({
  options: { seed: { type: 'string', default: '1' }, count: { type: 'string', default: '30' } },
  allowPositionals: true,
});
const bed = path.resolve(positionals[0]);
const [command, ...args] = positionals.slice(1).map((word) => (word.includes('/') ? path.resolve(word) : word));
const [{ name, user }] = JSON.parse(fs.readFileSync(path.join(bed, 'labels.json'), 'utf8'));
const home = fs.mkdtempSync(path.join(os.tmpdir(), 'cc-blame-score-'));
fs.writeFileSync(
  path.join(home, '.gitconfig'),
  `[user]\nname = ${user.name}\nemail = ${user.email}\n[cc-blame]\nuseShared = false\n`,
);
const options = {
  cwd: path.join(bed, 'repo'),
  env: { PATH: process.env.PATH, HOME: home, CLAUDE_CONFIG_DIR: path.join(bed, `${name}-patches`), COLUMNS: '100' },
  encoding: 'utf8',
  maxBuffer: 2 ** 30,
  stdio: ['ignore', 'pipe', 'ignore'],
};
const ask = (...question) => execFileSync(command, [...args, ...question], options);

const places = JSON.parse(ask('--json', '.')).files.flatMap((file) => {
  const proven = file.ranges.filter((range) => range.actor === 'claude' && range.confidence === 'certain');
  const texts = proven.length ? fs.readFileSync(path.join(options.cwd, file.path), 'utf8').split('\n') : [];
  return proven
    .flatMap(({ start, end }) => Array.from({ length: end - start + 1 }, (_, index) => start + index))
    .filter((line) => /[\p{L}\p{N}]/u.test(texts[line - 1]))
    .map((line) => `${file.path}:${line}`);
});
// Ranking by a hash keeps a seed's sample nearly the same when a few verdicts change.
const sample = places
  .map((place) => [createHash('sha256').update(`${values.seed} ${place}`).digest('hex'), place])
  .sort(([a], [b]) => (a < b ? -1 : 1))
  .slice(0, Number(values.count));
for (const [index, [, place]] of sample.entries())
  console.log(`=== ${index + 1} of ${sample.length}\n${ask('why', place)}`);
fs.rmSync(home, { recursive: true });
