#!/usr/bin/env node
// Scores a command on a test bed as a stranger who has only cloned it, so that Entire's checkpoints are all the evidence.
// README.md beside this file gives the rules.
//
// usage: score-checkpoints.mjs <test bed> <command> [argument…]
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const BRANCH = 'origin/entire/checkpoints/v1';
const [bedName, ...words] = process.argv.slice(2);
const bed = path.resolve(bedName);
const [command, ...args] = words.map((word) => (word.includes('/') ? path.resolve(word) : word));
const home = fs.mkdtempSync(path.join(os.tmpdir(), 'cc-blame-score-'));
fs.writeFileSync(`${home}/.gitconfig`, '[user]\nname = Stranger\nemail = stranger@example.com\n');
const options = {
  cwd: `${bed}/repo`,
  env: { PATH: process.env.PATH, HOME: home },
  encoding: 'utf8',
  maxBuffer: 2 ** 30,
};

/** Each checkpoint's id with each of its sessions. Early versions put the date before a session's id. */
const metadata = spawnSync('git', ['grep', '"session_id"', BRANCH, '--', '*metadata.json'], options).stdout;
const held = new Set(
  Array.from(
    metadata.matchAll(/:(\w\w)\/(\w{10})\/.*"session_id": *"(.*?)"/g),
    ([, start, rest, session]) => `${start}${rest} ${session.slice(-36)}`,
  ),
);
const checkpointsOf = new Map(
  execFileSync('git', ['log', '-z', '--format=%H %B'], options)
    .split('\0')
    .map((entry) => [entry.slice(0, 40), Array.from(entry.matchAll(/Entire-Checkpoint: (\w+)/g), ([, id]) => id)]),
);

const people = JSON.parse(fs.readFileSync(`${bed}/labels.json`, 'utf8'));
const answer = JSON.parse(execFileSync(command, [...args, '--json', '.'], options));
fs.rmSync(home, { recursive: true });
const rangesOf = new Map(answer.files.map((file) => [file.path, file.ranges]));
const isClaimed = (range) => range.actor === 'claude' && range.source === 'shared';

let [all, found] = [0, 0];
for (const [file, { exact, distinctive }] of people.flatMap(({ labels }) => Object.entries(labels))) {
  for (const [line, sessions] of [...exact, ...distinctive]) {
    const range = rangesOf.get(file)?.find(({ start, end }) => start <= line && line <= end);
    const isHeld = (id) => sessions.some((session) => held.has(`${id} ${session}`));
    if (!checkpointsOf.get(range?.commit)?.some(isHeld)) continue;
    all++;
    if (isClaimed(range) && sessions.includes(range.session)) found++;
  }
}
const stray = [...rangesOf.values()]
  .flat()
  .filter((range) => isClaimed(range) && !checkpointsOf.get(range.commit)?.length)
  .reduce((sum, { start, end }) => sum + end - start + 1, 0);
console.log(`found ${found}/${all}, claimed in commits with no checkpoint ${stray}`);
process.exit(all > 0 && found >= 0.95 * all && stray <= 0.001 * all ? 0 : 1);
