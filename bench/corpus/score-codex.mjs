#!/usr/bin/env node
// Scores a cc-blame command on the Codex logs that a public repository publishes on entire/checkpoints/v1.
// README.md beside this file gives the label rules.
//
// usage: score-codex.mjs [--misses] <git directory of a full clone> <command> [argument…]
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const argv = process.argv.slice(2);
const listsMisses = argv[0] === '--misses' && argv.shift();
const source = path.resolve(argv[0]);
const [command, ...args] = argv.slice(1).map((word) => (word.includes('/') ? path.resolve(word) : word));
const home = fs.mkdtempSync(path.join(os.tmpdir(), 'cc-blame-score-'));
const repo = path.join(home, 'repo');
const git = (dir, ...words) =>
  execFileSync('git', ['-C', dir, '-c', 'core.quotePath=false', ...words], {
    maxBuffer: 2 ** 30,
    stdio: ['ignore', 'pipe', 'ignore'],
  }).toString();
const attempt = (action) => {
  try {
    return action();
  } catch {
    return undefined;
  }
};
const squeeze = (line) => line.replace(/\s+/g, '');
const DISTINCTIVE = 40;

/** The branch stores a session again at every commit; the longest copy holds all the others. */
function readSessions() {
  const branch = git(source, 'for-each-ref', '--format=%(refname)')
    .split('\n')
    .find((ref) => ref.endsWith('entire/checkpoints/v1'));
  const blobs = new Set(
    Array.from(git(source, 'ls-tree', '-r', branch).matchAll(/ (\w{40})\t.*full\.jsonl$/gm), (match) => match[1]),
  );
  const sessions = new Map();
  for (const blob of blobs) {
    const text = attempt(() => git(source, 'cat-file', 'blob', blob)) ?? '';
    const first = attempt(() => JSON.parse(text.slice(0, text.indexOf('\n'))));
    if (first?.type === 'session_meta' && text.length > (sessions.get(first.payload.id)?.length ?? 0))
      sessions.set(first.payload.id, text);
  }
  return sessions;
}

/** For each long line that a successful patch added: to which files, and when. */
function readAdditions(sessions) {
  const additions = new Map();
  for (const text of sessions.values()) {
    for (const line of text.split('\n').filter((record) => record.includes('"patch_apply_end"'))) {
      const { timestamp, payload } = attempt(() => JSON.parse(line)) ?? {};
      for (const [file, change] of Object.entries((payload?.success && payload.changes) || {})) {
        const added = change.type === 'add' ? change.content?.split('\n') : change.unified_diff?.match(/(?<=^\+).*/gm);
        for (const key of (added ?? []).map(squeeze).filter((one) => one.length >= DISTINCTIVE)) {
          additions.set(key, [...(additions.get(key) ?? []), { file, time: Date.parse(timestamp) / 1000 }]);
        }
      }
    }
  }
  return additions;
}

function label(additions) {
  const firstSeen = new Map();
  let time;
  for (const line of git(repo, 'log', '--no-renames', '-p', '-U0', '--format=%x01%ct').split('\n')) {
    if (line[0] === '\x01') time = Number(line.slice(1));
    else if (line[0] === '+' && !(firstSeen.get(squeeze(line.slice(1))) < time))
      firstSeen.set(squeeze(line.slice(1)), time);
  }
  const edited = [...new Set([...additions.values()].flat().map(({ file }) => file))];
  const lines = [];
  for (const file of git(repo, 'ls-files')
    .split('\n')
    .filter((name) => name && edited.some((one) => one.endsWith(`/${name}`)))) {
    const records = git(repo, 'blame', '--line-porcelain', '--', file).matchAll(
      /^\w{40} \d+ (\d+).*\nauthor (.*)\nauthor-mail <(.*)>\n[\s\S]*?^committer-time (\d+)\n[\s\S]*?^\t(.*)/gm,
    );
    for (const [, number, name, email, committed, text] of records) {
      const key = squeeze(text);
      if (key.length < DISTINCTIVE) continue;
      const patches = additions.get(key) ?? [];
      const isCodex =
        firstSeen.get(key) === Number(committed) &&
        patches.some((patch) => patch.file.endsWith(`/${file}`) && patch.time <= Number(committed));
      if (isCodex || patches.length === 0) lines.push({ file, number: Number(number), name, email, isCodex });
    }
  }
  return lines;
}

git(home, 'clone', '--quiet', '--single-branch', source, repo);
const sessions = readSessions();
const folder = path.join(home, '.codex/sessions/2026/01/01');
fs.mkdirSync(folder, { recursive: true });
for (const [id, text] of sessions) fs.writeFileSync(path.join(folder, `rollout-2026-01-01T00-00-00-${id}.jsonl`), text);
const lines = label(readAdditions(sessions));
const written = lines.filter((line) => line.isCodex);
const user = written
  .map((line) => ({ ...line, count: written.filter(({ email }) => email === line.email).length }))
  .sort((a, b) => b.count - a.count)[0];
fs.writeFileSync(
  path.join(home, '.gitconfig'),
  `[user]\nname = ${user.name}\nemail = ${user.email}\n[cc-blame]\nuseShared = false\n`,
);

const result = spawnSync(command, [...args, '--json', '--', ...new Set(lines.map((line) => line.file))], {
  cwd: repo,
  env: { PATH: process.env.PATH, HOME: home },
  maxBuffer: 2 ** 30,
  encoding: 'utf8',
});
fs.rmSync(home, { recursive: true });
if (result.status !== 0) throw new Error(`the command failed: ${result.stderr}`);
const answers = new Map(JSON.parse(result.stdout).files.map((file) => [file.path, file.ranges]));
const isMine = (line) => line.email === user.email || line.name === user.name;
function score(kind, chosen, expected) {
  const misses = chosen.filter(({ file, number }) => {
    const range = answers.get(file).find(({ start, end }) => start <= number && number <= end);
    return (range.actor === 'bot' && range.agent === 'codex' && range.confidence === 'certain') !== expected;
  });
  if (listsMisses) for (const { file, number } of misses) console.log(`${kind}\t${file}:${number}`);
  return {
    share: chosen.length ? 1 - misses.length / chosen.length : 1,
    text: `${kind} ${chosen.length - misses.length}/${chosen.length}`,
  };
}
const found = score('distinctive', written.filter(isMine), true);
const innocent = score(
  'innocent',
  lines.filter((line) => !line.isCodex && !isMine(line)),
  false,
);
console.log(`${sessions.size} sessions: ${found.text}, ${innocent.text}`);
process.exit(found.share >= 0.99 && innocent.share >= 0.9995 ? 0 : 1);
