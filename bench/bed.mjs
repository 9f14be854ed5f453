import fs from 'node:fs';
import path from 'node:path';
import { ANA, DAY, HOUR, World } from '../test/support/world.mjs';

const WORDS = 'order cart price stock invoice ledger refund coupon parcel region tariff basket'.split(' ');

/** A repeatable stream of made-up code. */
export class Code {
  #seed = 1;
  #count = 0;

  below(limit) {
    this.#seed = (Math.imul(this.#seed, 1103515245) + 12345) >>> 0;
    return (this.#seed >>> 8) % limit;
  }

  /** A function of eight lines, whose first line occurs nowhere else. */
  block() {
    const word = () => WORDS[this.below(WORDS.length)];
    const name = `${word()}Of${word()}${this.#count++}`;
    return [
      `export function ${name}(${word()}, options) {`,
      `  if (!options.${word()}) {`,
      '    return null;',
      '  }',
      `  const total = lookUp('${name}', ${this.below(10_000)});`,
      `  return ${word()}Rate(total, options.${word()});`,
      '}\n\n',
    ].join('\n');
  }

  blocks(count) {
    return Array.from({ length: count }, () => this.block()).join('');
  }

  /** The old and the new text of an edit that puts a new block somewhere into `text`. */
  insertion(text) {
    const heads = text.match(/^export function .*/gm);
    const head = heads[this.below(heads.length)];
    return [head, this.block() + head];
  }
}

/** Two months of a team's work: 200 files, 400 commits and 100 sessions, with a few files far busier than the rest. */
export function generateBed() {
  const code = new Code();
  const names = Array.from({ length: 200 }, (_, index) => `src/part${index % 10}/file${index}.js`);
  const world = new World({ start: Date.now() - 62 * DAY });
  const repo = world.repository(Object.fromEntries(names.map((name) => [name, code.blocks(40)])));
  const anyFile = () => names[code.below(1 + code.below(1 + code.below(names.length)))];
  for (let number = 0; number < 100; number++) {
    const session = repo.claude(`Task ${number}`);
    for (let turn = 0; turn < 3; turn++) {
      session.prompt(`Step ${turn} of task ${number}`);
      for (let read = 0; read < 12; read++) session.read(anyFile());
      for (const name of [anyFile(), anyFile(), anyFile()]) session.edit(name, ...code.insertion(repo.read(name)));
      repo.append(anyFile(), code.block());
      repo.commit(`Task ${number}, step ${turn}`);
    }
    repo.append(anyFile(), code.block());
    repo.commit('Work of a colleague', ANA);
    world.tick(13 * HOUR);
  }
  repo.git('gc', '-q');
  world.time = null;
  return repo;
}

/** A scratch clone of `folder`/repo, with the transcripts in `folder`/everyone, as the author of the most commits. */
export function openBed(folder) {
  const world = new World({ start: null });
  const repo = world.folder('repo');
  repo.git('clone', '-q', '--shared', path.resolve(folder, 'repo'), '.');
  const [, name, email] = /\t(.*) <(.*)>/.exec(repo.git('shortlog', '-sne', '--no-merges', 'HEAD'));
  repo.git('config', 'user.name', name);
  repo.git('config', 'user.email', email);
  const projects = path.resolve(folder, 'everyone/projects');
  fs.mkdirSync(`${world.claudeFolder}/projects`);
  for (const project of fs.readdirSync(projects))
    fs.symlinkSync(`${projects}/${project}`, `${world.claudeFolder}/projects/${project}`);
  return repo;
}

/** Adds `count` commits by a colleague to `main`, quickly. `changeAt(index)` gives `{ time, file, text }` for each. */
export function importHistory(repo, count, changeAt) {
  const data = (text) => `data ${text.length}\n${text}\n`;
  const parent = repo.spawn('git', ['rev-parse', '--verify', '--quiet', 'HEAD']).stdout;
  const commits = Array.from({ length: count }, (_, index) => {
    const { time, file, text } = changeAt(index);
    const header = `commit refs/heads/main\ncommitter ${ANA.name} <${ANA.email}> ${time / 1000} +0000\n`;
    const from = index === 0 && parent ? `from ${parent}` : '';
    return `${header}${data(`Change ${index}`)}${from}M 644 inline ${file}\n${data(text)}`;
  });
  const { status, stderr } = repo.spawn('git', ['fast-import', '--quiet'], { input: commits.join('') });
  if (status !== 0) throw new Error(`git fast-import failed: ${stderr}`);
  repo.git('reset', '-q', '--hard');
}

export function transcriptsIn(folder) {
  return fs.readdirSync(folder).flatMap((name) => {
    const place = `${folder}/${name}`;
    return fs.statSync(place).isDirectory() ? transcriptsIn(place) : name.endsWith('.jsonl') ? place : [];
  });
}

/** Adds nine copies of every transcript, each with ids and paths of its own, as from other projects. */
export function addOtherProjects({ claudeFolder }) {
  const projects = `${claudeFolder}/projects`;
  for (const file of transcriptsIn(projects)) {
    const text = fs.readFileSync(file, 'latin1');
    for (let copy = 1; copy < 10; copy++) {
      const withOwnIds = (some) => some.replace(/(-[\da-f]{4}-)[\da-f]{4}(?=-[\da-f]{4}-)/g, `$1000${copy}`);
      const target = withOwnIds(`${projects}/other${copy}${file.slice(projects.length)}`);
      const changed = withOwnIds(text)
        .replaceAll('toolu_01', `toolu_${copy}x`)
        .replace(/("(?:file_path|filePath|cwd)":")(\/[^"]*)/g, `$1/other${copy}$2${copy}`)
        .replaceAll('"agentId":"', `"agentId":"${copy}`);
      fs.mkdirSync(path.dirname(target), { recursive: true });
      fs.writeFileSync(target, changed, 'latin1');
    }
  }
}
