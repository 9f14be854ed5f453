#!/usr/bin/env node
// Scores a cc-blame command on a test bed made by prepare.mjs.
//
// usage: score.mjs [--inputs | --audit | --alone] [--misses] <test bed> <command> [argument…]
//   --inputs  transcripts without tool results' details, as subagents leave them
//   --audit   the audit log alone, no transcripts
//   --alone   a mailmap makes every commit the person's own, so only content can clear a line
//   --misses  list every wrong line
// Exit status: 0 when the targets in README.md are met, 1 when not, 2 when the command failed.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const argv = process.argv.slice(2);
const flags = new Set();
while (argv[0]?.startsWith('--')) flags.add(argv.shift());
const [bedArg, ...words] = argv;
const bed = path.resolve(bedArg);
const [command, ...args] = words.map((word) => (word.includes('/') ? path.resolve(word) : word));
const auditOnly = flags.has('--audit');
const alone = flags.has('--alone');
const evidence = auditOnly ? 'audit' : flags.has('--inputs') ? 'inputs' : 'patches';

function blameAs({ name, user, labels }) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'cc-blame-score-'));
  const mailmap = path.join(home, 'mailmap');
  const authors = alone
    ? execFileSync('git', ['-C', path.join(bed, 'repo'), 'log', '--format=%ae'])
        .toString()
        .trim()
        .split('\n')
    : [];
  fs.writeFileSync(mailmap, [...new Set(authors)].map((email) => `${user.name} <${user.email}> <${email}>\n`).join(''));
  fs.writeFileSync(
    path.join(home, '.gitconfig'),
    `[user]\nname = ${user.name}\nemail = ${user.email}\n[cc-blame]\nuseShared = false\n[mailmap]\nfile = ${mailmap}\n`,
  );
  const result = spawnSync(command, [...args, '--json', '--', ...Object.keys(labels)], {
    cwd: path.join(bed, 'repo'),
    env: {
      PATH: process.env.PATH,
      HOME: home,
      CC_BLAME_HOME: path.join(home, 'store'),
      CLAUDE_CONFIG_DIR: path.join(bed, `${name}-${evidence}`),
    },
    maxBuffer: 2 ** 30,
    encoding: 'utf8',
  });
  fs.rmSync(home, { recursive: true });
  if (result.status !== 0) {
    console.log(`the command failed for ${name}: ${result.error ?? result.stderr.trim().split('\n').at(-1)}`);
    process.exit(2);
  }
  return new Map(JSON.parse(result.stdout).files.map((file) => [file.path, file.ranges]));
}

const tallies = Object.fromEntries(
  ['exact', 'distinctive', 'session', 'innocent', 'unlogged'].map((kind) => [kind, { right: 0, all: 0 }]),
);
const started = performance.now();
for (const person of JSON.parse(fs.readFileSync(path.join(bed, 'labels.json'), 'utf8'))) {
  if (!Object.keys(person.labels).length) continue;
  const answers = blameAs(person);
  for (const [file, marks] of Object.entries(person.labels)) {
    const at = (line) => answers.get(file)?.find((range) => range.start <= line && line <= range.end);
    const count = (kind, line, right) => {
      tallies[kind].all++;
      if (right) tallies[kind].right++;
      else if (flags.has('--misses'))
        console.log(`${kind}\t${person.name}\t${file}:${line}\t${JSON.stringify(at(line))}`);
    };
    for (const kind of ['exact', 'distinctive']) {
      for (const [line, sessions] of marks[kind]) {
        const range = at(line);
        // A commit trailer proves nothing about a line, so it earns nothing here.
        const found =
          range?.actor === 'claude' && range.source !== 'commit' && (auditOnly || range.confidence === 'certain');
        count(kind, line, found);
        if (found && !auditOnly) count('session', line, sessions.includes(range.session));
      }
    }
    for (const line of auditOnly ? marks.unlogged : []) {
      const range = at(line);
      count('unlogged', line, range && (range.actor !== 'claude' || range.source === 'commit'));
    }
    for (const line of marks.innocent) {
      const range = at(line);
      const cleared = range && (['human', 'bot'].includes(range.actor) || ['commit', 'shared'].includes(range.source));
      count('innocent', line, cleared || (alone && range?.confidence === 'likely'));
    }
  }
}

const targets = auditOnly
  ? { exact: 0.97, distinctive: 0.95, innocent: 0.9995, unlogged: 0.98 }
  : { exact: 0.999, distinctive: 0.995, session: 0.995, innocent: alone ? 0.999 : 0.9995 };
const rows = Object.entries(targets).map(([kind, target]) => {
  const { right, all } = tallies[kind];
  return {
    met: right >= all * target,
    text: `${kind} ${right}/${all}${all ? ` (${((100 * right) / all).toFixed(2)}%)` : ''}`,
  };
});
const met = rows.every((row) => row.met) && tallies.exact.all + tallies.distinctive.all > 0;
const seconds = ((performance.now() - started) / 1000).toFixed(1);
console.log(`${rows.map((row) => row.text + (row.met ? '' : ' SHORT')).join(', ')}, ${seconds} s`);
process.exit(met ? 0 : 1);
