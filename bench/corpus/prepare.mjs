#!/usr/bin/env node
// Turns a public repository that publishes its Claude Code transcripts on the branch
// entire/checkpoints/v1 into a labelled test bed. README.md beside this file gives the label rules.
//
// usage: prepare.mjs <git directory of a full clone> <empty output folder>
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const [source, outArg] = process.argv.slice(2);
if (!outArg) {
  console.error('usage: prepare.mjs <git directory of a full clone> <empty output folder>');
  process.exit(2);
}
const out = path.resolve(outArg);
const repo = path.join(out, 'repo');
const DISTINCTIVE = 40; // characters, white space aside
const PEOPLE = 3;
const WEEK = 7 * 86_400;

const run = (dir, args) =>
  execFileSync('git', ['-C', dir, '-c', 'core.quotePath=false', ...args], {
    maxBuffer: 2 ** 31,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
const git = (...args) => run(repo, args).toString();
const attempt = (action) => {
  try {
    return action();
  } catch {
    return undefined;
  }
};
const squeeze = (line) => line.replace(/\s+/g, '');
const unixText = (text) => text.replaceAll('\r\n', '\n');
const entry = (map, key, make) => map.get(key) ?? map.set(key, make()).get(key);

const commonest = (list) =>
  [...new Set(list)].sort((a, b) => list.filter((x) => x === b).length - list.filter((x) => x === a).length)[0];
const transcriptFile = (dir, { cwd, id }) =>
  path.join(out, dir, 'projects', cwd.replace(/[^A-Za-z0-9]/g, '-'), `${id}.jsonl`);
function write(file, data) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, data);
}

/** Joins names and addresses that belong to one person. */
const leaders = new Map();
const leader = (key) => (leaders.has(key) ? leader(leaders.get(key)) : key);
const join = (a, b) => leader(a) !== leader(b) && leaders.set(leader(a), leader(b));

/** The branch stores a session again at every commit; the longest copy holds all the others. */
function readSessions() {
  const branch = run(source, ['for-each-ref', '--format=%(refname)'])
    .toString()
    .split('\n')
    .find((ref) => ref.endsWith('entire/checkpoints/v1'));
  const log = run(source, [
    'log',
    '--no-merges',
    '--no-renames',
    '--raw',
    '--no-abbrev',
    '--format=%x01%an%x00%ae',
    branch,
  ]);
  const sessions = new Map();
  const publishers = new Map();
  const seen = new Set();
  for (const commit of log.toString().split('\x01').slice(1)) {
    const [name, email] = commit.slice(0, commit.indexOf('\n')).split('\0');
    for (const [, blob] of commit.matchAll(/ ([0-9a-f]{40}) [AM]\t.*full\.jsonl$/gm)) {
      if (seen.has(blob)) continue;
      seen.add(blob);
      const bytes = attempt(() => run(source, ['cat-file', 'blob', blob]));
      const text = bytes?.toString() ?? '';
      const id = /^"sessionId":"([0-9a-f-]{36})"/.exec(text.slice(text.lastIndexOf('"sessionId":"')))?.[1];
      const cwd = attempt(() => JSON.parse(/"cwd":("(?:[^"\\]|\\.)*")/.exec(text)[1]));
      if (!id || !cwd || !text.includes('"parentUuid"')) continue;
      join(name, email);
      const home = /^(?:\/Users|\/home|[A-Z]:\\Users)[/\\][^/\\]+/.exec(cwd)?.[0] ?? email;
      entry(publishers, home, () => []).push(email);
      if (bytes.length <= (sessions.get(id)?.size ?? 0)) continue;
      const session = { id, cwd: sessions.get(id)?.cwd ?? cwd, home, size: bytes.length };
      sessions.set(id, session);
      write(transcriptFile('everyone', session), bytes);
    }
  }
  // People publish each other's sessions now and then, so a home folder goes to its usual publisher.
  return [...sessions.values()].map((session) => ({ ...session, email: commonest(publishers.get(session.home)) }));
}

function readCommits() {
  const commits = new Map();
  const firstSeen = new Map();
  const paths = new Set();
  const log = git('log', '--no-renames', '-p', '-U0', '--format=%x01%H%x00%an%x00%ae%x00%at%x00%ct%x00%P');
  // biome-ignore lint/suspicious/noControlCharactersInRegex: the format above starts each commit with one
  for (const text of log.split(/^\x01/m).slice(1)) {
    const [sha, name, email, authored, time, parents] = text.slice(0, text.indexOf('\n')).split('\0');
    join(name, email);
    commits.set(sha, {
      name,
      email,
      authored: Number(authored),
      time: Number(time),
      parents: parents.split(' ').filter(Boolean),
    });
    for (const line of text.split('\n')) {
      if (line.startsWith('+++ b/')) paths.add(line.slice(6).trimEnd());
      else if (line.startsWith('+')) {
        const key = squeeze(line.slice(1));
        if (!(firstSeen.get(key) < Number(time))) firstSeen.set(key, Number(time));
      }
    }
  }
  return { commits, firstSeen, paths };
}

/** The path inside the repository, where `file` lies under the working directory or one of its parents. */
function repoPath(file, cwd, paths) {
  const [target, base] = [file, cwd].map((name) => name.replaceAll('\\', '/').split('/'));
  for (let depth = 1; depth < target.length; depth++) {
    const rest = target.slice(depth).join('/');
    const under = target.slice(0, depth).every((part, i) => part === base[i]);
    if (paths.has(rest) && (under || rest.includes('/'))) return rest;
  }
}

function editOf(result) {
  const before = result.originalFile ?? (result.type === 'create' ? '' : undefined);
  if (typeof before !== 'string' || result.userModified) return;
  let after = result.content;
  if (typeof result.oldString === 'string' && before.includes(result.oldString)) {
    after = before[result.replaceAll ? 'replaceAll' : 'replace'](result.oldString, () => result.newString);
  }
  if (typeof after !== 'string') return;
  const old = new Set(before.split('\n').map(squeeze));
  const fresh = after
    .split('\n')
    .map(squeeze)
    .filter((line) => !old.has(line));
  return { before: unixText(before), after: unixText(after), fresh: new Set(fresh) };
}

/** One person's edits by path, and the lines that a jq audit hook would have logged for them. */
function readActivity(sessions, paths) {
  const edits = new Map();
  const audit = new Set();
  const logged = new Map();
  for (const session of sessions) {
    for (const line of fs.readFileSync(transcriptFile('everyone', session), 'utf8').split('\n')) {
      const record = attempt(() => JSON.parse(line));
      if (!record?.timestamp) continue;
      const time = Date.parse(record.timestamp) / 1000;
      const locate = (file) => typeof file === 'string' && repoPath(file, record.cwd ?? session.cwd, paths);
      for (const call of Array.isArray(record.message?.content) ? record.message.content : []) {
        const file = /^(Read|Write|Edit)$/.test(call.name) && locate(call.input?.file_path);
        if (!file) continue;
        // Hooks get the input in the schema's order: the path first, replace_all last.
        const { file_path, replace_all, ...rest } = call.input;
        const input = JSON.stringify({ file_path: path.join(repo, file), ...rest, replace_all });
        if (call.name !== 'Read') entry(logged, path.basename(file), () => []).push(time);
        audit.add(`[${record.timestamp.slice(0, 19)}Z] ${call.name} ${[...input].slice(0, 120).join('')}\n`);
      }
      const result = record.toolUseResult;
      const file = result?.structuredPatch && locate(result.filePath);
      const edit = file && editOf(result);
      if (edit) entry(edits, file, () => []).push({ ...edit, time, session: record.sessionId ?? session.id });
    }
  }
  for (const list of edits.values()) list.sort((a, b) => b.time - a.time);
  return { edits, logged, audit: [...audit].sort().join('') };
}

/** The session as today's client saves a main agent's work, and as it saves a subagent's. */
function writeThinned(name, session) {
  const lines = fs.readFileSync(transcriptFile('everyone', session), 'utf8').split('\n');
  const thinned = (change) =>
    lines
      .map((line) => {
        const record = line.includes('"structuredPatch"') && attempt(() => JSON.parse(line));
        if (!record?.toolUseResult) return line;
        change(record);
        return JSON.stringify(record);
      })
      .join('\n');
  const dropLongOriginal = ({ toolUseResult }) => {
    if (toolUseResult.originalFile?.length > 10_000) toolUseResult.originalFile = null;
  };
  write(transcriptFile(`${name}-patches`, session), thinned(dropLongOriginal));
  write(
    transcriptFile(`${name}-inputs`, session),
    thinned((record) => delete record.toolUseResult),
  );
}

const blames = new Map();
function blame(file) {
  return entry(blames, file, () => {
    const text = git('blame', '--line-porcelain', 'HEAD', '--', file);
    const rows = text.matchAll(/^([0-9a-f]{40}) \d+ (\d+)[\s\S]*?^filename (.*)\n\t([^\n]*)/gm);
    return [...rows].map(([, sha, line, origin, code]) => ({ sha, line: Number(line), origin, key: squeeze(code) }));
  });
}

const blobs = new Map();
const blob = (sha, file) =>
  entry(blobs, `${sha}:${file}`, () => unixText(attempt(() => git('show', `${sha}:${file}`)) ?? ''));

/** The sessions whose edits lead byte for byte from `from` to `to`, if any do. Edits come newest first. */
function unbrokenChain(edits, from, to) {
  const sessions = new Set();
  let text = to;
  for (const edit of edits) {
    if (edit.after !== text) continue;
    sessions.add(edit.session);
    text = edit.before;
    if (text === from) return [...sessions];
  }
}

function label(person, { edits, logged }, files, { commits, firstSeen }) {
  const labels = {};
  for (const file of files) {
    const groups = new Map();
    for (const row of blame(file)) entry(groups, `${row.sha}:${row.origin}`, () => []).push(row);
    const marks = { exact: [], distinctive: [], innocent: [], unlogged: [] };
    for (const rows of groups.values()) {
      const { sha, origin } = rows[0];
      const commit = commits.get(sha);
      if (commit.parents.length !== 1) continue;
      const earlier = (edits.get(origin) ?? []).filter((edit) => edit.time <= commit.time);
      // Sessions that wrote this very line before any commit held it.
      const inventors = (key) =>
        earlier.filter((edit) => edit.fresh.has(key) && edit.time <= firstSeen.get(key)).map((edit) => edit.session);
      if (leader(commit.email) !== person) {
        const handedOver = rows.some(
          ({ key }) => key.length >= 20 && firstSeen.get(key) === commit.time && inventors(key).length,
        );
        if (!handedOver && edits.has(origin)) marks.innocent.push(...rows.map((row) => row.line));
        continue;
      }
      if (!logged.get(path.basename(origin))?.some((time) => time > commit.authored - WEEK && time < commit.time + 1)) {
        if (blob(commit.parents[0], origin)) marks.unlogged.push(...rows.map((row) => row.line));
      }
      const landed = earlier.length && earlier.some((edit) => edit.after === blob(sha, origin));
      const chain = landed && unbrokenChain(earlier, blob(commit.parents[0], origin), blob(sha, origin));
      for (const { line, key } of rows) {
        const writers = [...new Set(earlier.filter((edit) => edit.fresh.has(key)).map((edit) => edit.session))];
        if (chain) marks.exact.push([line, chain]);
        else if (key.length >= DISTINCTIVE && firstSeen.get(key) === commit.time && writers.length)
          marks.distinctive.push([line, writers]);
      }
    }
    if (Object.values(marks).some((list) => list.length)) labels[file] = marks;
  }
  return labels;
}

fs.mkdirSync(out, { recursive: true });
run(out, ['clone', '--quiet', path.resolve(source), repo]);
const sessions = readSessions();
const history = readCommits();
const textFiles = git('grep', '-I', '-l', '-e', '').split('\n').filter(Boolean);
const owners = new Map();
for (const session of sessions) entry(owners, leader(session.email), () => []).push(session);

const people = [...owners]
  .sort((a, b) => b[1].length - a[1].length)
  .slice(0, PEOPLE)
  .map(([person, own], index) => {
    const name = `person${index + 1}`;
    for (const session of own) writeThinned(name, session);
    const activity = readActivity(own, history.paths);
    write(path.join(out, `${name}-audit`, 'audit.log'), activity.audit);
    const authored = [...history.commits.values()].filter((commit) => leader(commit.email) === person);
    const usual = commonest(authored.map((commit) => commit.email));
    const user = authored.find((commit) => commit.email === usual) ?? { name, email: own[0].email };
    const labels = label(
      person,
      activity,
      textFiles.filter((file) => activity.edits.has(file)),
      history,
    );
    return { name, user: { name: user.name, email: user.email }, labels };
  });
write(path.join(out, 'labels.json'), JSON.stringify(people));
console.log(`${sessions.length} sessions of ${owners.size} people, ${history.commits.size} commits, in ${out}`);
