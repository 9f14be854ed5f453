#!/usr/bin/env node
// Checks `why` against itself on a test bed, with no labels: the edit shown for a proven line must add that line,
// and blame must give the same verdict.
//
// usage: check-why.mjs [--misses] <test bed> <command> [argument…]
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const argv = process.argv.slice(2);
const listsMisses = argv[0] === '--misses' && argv.shift();
const bed = path.resolve(argv[0]);
const [command, ...args] = argv.slice(1).map((word) => (word.includes('/') ? path.resolve(word) : word));
const [{ name, user }] = JSON.parse(fs.readFileSync(path.join(bed, 'labels.json'), 'utf8'));
const home = fs.mkdtempSync(path.join(os.tmpdir(), 'cc-blame-score-'));
fs.writeFileSync(
  path.join(home, '.gitconfig'),
  `[user]\nname = ${user.name}\nemail = ${user.email}\n[cc-blame]\nuseShared = false\n`,
);
const options = {
  cwd: path.join(bed, 'repo'),
  env: { PATH: process.env.PATH, HOME: home, CLAUDE_CONFIG_DIR: path.join(bed, `${name}-patches`) },
  maxBuffer: 2 ** 30,
  stdio: ['ignore', 'pipe', 'ignore'],
};
const ask = (...question) => JSON.parse(execFileSync(command, [...args, ...question], options)).files;
const words = (text) => text.replace(/[^\p{L}\p{N}]/gu, '');
const isProven = (range) => range.actor === 'claude' && range.confidence === 'certain';
const at = (ranges, line) => ranges.find((range) => range.start <= line && line <= range.end);

const tally = { proven: 0, absent: 0, disagree: 0 };
const miss = (kind, place) => {
  tally[kind]++;
  if (listsMisses) console.log(`${kind}\t${place}`);
};
for (const file of ask('--json', '.').filter(({ ranges }) => ranges.some(isProven))) {
  const texts = fs.readFileSync(path.join(options.cwd, file.path), 'utf8').split('\n');
  const [{ ranges }] = ask('why', '--json', `${file.path}:1-${file.ranges.at(-1).end}`);
  for (const range of ranges) {
    const added = (range.hunks ?? []).flat().filter((row) => row.startsWith('+'));
    const shown = words(added.join('') + (range.command ?? ''));
    for (let line = range.start; line <= range.end; line++) {
      const blamed = at(file.ranges, line);
      if (blamed.actor !== range.actor || blamed.confidence !== range.confidence)
        miss('disagree', `${file.path}:${line}`);
      if (!isProven(range) || words(texts[line - 1]).length < 10) continue;
      tally.proven++;
      if (!shown.includes(words(texts[line - 1]))) miss('absent', `${file.path}:${line}`);
    }
  }
}
fs.rmSync(home, { recursive: true });
console.log(
  `of ${tally.proven} proven lines, ${tally.absent} are not in the edit shown; blame and why disagree on ${tally.disagree}`,
);
// A formatter or redaction can change the words of a line now and then.
process.exit(tally.proven > 0 && tally.absent <= tally.proven / 3000 && tally.disagree === 0 ? 0 : 1);
