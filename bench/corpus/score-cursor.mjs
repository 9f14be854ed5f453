#!/usr/bin/env node
// Scores a cc-blame command on a repository of one commit that holds the Cursor transcript that wrote it.
// README.md beside this file gives the label rules.
//
// usage: score-cursor.mjs [--misses] <git directory of a clone> <path of the transcript in it> <command> [argument…]
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const DISTINCTIVE = 40;
const LINES_BETWEEN_INSERTS = 25;
const DAY_SECONDS = 86_400;

const argv = process.argv.slice(2);
const listsMisses = argv[0] === '--misses' && argv.shift();
const [source, transcript, ...words] = argv;
const [command, ...args] = words.map((word) => (word.includes('/') ? path.resolve(word) : word));
const home = fs.mkdtempSync(path.join(os.tmpdir(), 'cc-blame-score-'));
const repo = path.join(home, 'repo');
const run = (cwd, program, ...rest) =>
  execFileSync(program, rest, {
    cwd,
    env: { PATH: process.env.PATH, HOME: home },
    maxBuffer: 2 ** 30,
    encoding: 'utf8',
  });
const squeeze = (line) => line.replace(/\s+/g, '');
const longLinesOf = (text = '') =>
  text
    .split('\n')
    .map(squeeze)
    .filter((key) => key.length >= DISTINCTIVE);

run(home, 'git', 'clone', '--quiet', path.resolve(source), repo);
const [name, email, authored] = run(repo, 'git', 'log', '-1', '--format=%an%n%ae%n%at').split('\n');
fs.writeFileSync(path.join(home, '.gitconfig'), `[user]\nname = ${name}\nemail = ${email}\n`);
const text = fs.readFileSync(path.join(repo, transcript), 'utf8');
const calls = text
  .trim()
  .split('\n')
  .flatMap((line) => JSON.parse(line).message?.content ?? [])
  .filter((block) => block.name === 'Write' || block.name === 'StrReplace')
  .map(({ input }) => input);
const files = run(repo, 'git', 'ls-files', '-z').split('\0').filter(Boolean);
const longestFirst = files.toSorted((a, b) => b.length - a.length);
const fileOf = (call) => longestFirst.find((file) => call.path.endsWith(`/${file}`));

// The log keeps the paths of the writer's machine, and is dated a day before the commit.
const first = calls.find(fileOf);
const project = first.path.slice(1, -fileOf(first).length - 1).replace(/[^A-Za-z\d]+/g, '-');
const log = path.join(home, '.cursor/projects', project, 'agent-transcripts/sample.jsonl');
fs.mkdirSync(path.dirname(log), { recursive: true });
fs.writeFileSync(log, text);
fs.utimesSync(log, authored - DAY_SECONDS, authored - DAY_SECONDS);

const labelled = [];
for (const file of new Set(calls.map(fileOf).filter(Boolean))) {
  const own = calls.filter((call) => fileOf(call) === file);
  const written = new Set(own.flatMap((call) => longLinesOf(call.contents ?? call.new_string)));
  const lines = fs.readFileSync(path.join(repo, file), 'utf8').split('\n');
  for (let at = LINES_BETWEEN_INSERTS; at < lines.length; at += LINES_BETWEEN_INSERTS + 1)
    lines.splice(at, 0, `typed_by_hand_${labelled.length + at} = remember_this_value(${at}, "later")`);
  fs.writeFileSync(path.join(repo, file), lines.join('\n'));
  for (const [index, line] of lines.entries()) {
    const kind = line.startsWith('typed_by_hand_') ? 'inserted' : written.has(squeeze(line)) && 'distinctive';
    if (kind) labelled.push({ file, number: index + 1, kind });
  }
}
run(repo, 'git', 'commit', '--quiet', '--all', '--amend', '--no-edit');

const answer = JSON.parse(run(repo, command, ...args, '--json', '--', ...new Set(labelled.map(({ file }) => file))));
fs.rmSync(home, { recursive: true });
const ranges = new Map(answer.files.map((file) => [file.path, file.ranges]));
const verdictOf = ({ file, number }) => ranges.get(file).find(({ start, end }) => start <= number && number <= end);
const isCursors = (line) => verdictOf(line).actor === 'bot' && verdictOf(line).agent === 'cursor';
const [distinctive, inserted] = ['distinctive', 'inserted'].map((wanted) =>
  labelled.filter(({ kind }) => kind === wanted),
);
const [found, spared] = [distinctive.filter(isCursors), inserted.filter((line) => verdictOf(line).actor === 'human')];
const certain = found.filter((line) => verdictOf(line).confidence === 'certain');
const right = new Set([...found, ...spared]);
for (const { file, number, kind } of listsMisses ? labelled.filter((line) => !right.has(line)) : [])
  console.log(`${kind}\t${file}:${number}`);
console.log(
  `distinctive ${found.length}/${distinctive.length} (${certain.length} certain), inserted ${spared.length}/${inserted.length}`,
);
process.exitCode = found.length >= 0.99 * distinctive.length && spared.length >= 0.99 * inserted.length ? 0 : 1;
