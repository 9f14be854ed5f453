import fs from 'node:fs';
import path from 'node:path';
import MarkdownIt from 'markdown-it';
import { describe, expect, test } from 'vitest';
import { onWindows } from './support/platform.mjs';
import { buildShop } from './support/shop.mjs';
import { LAUNCHER } from './support/world.mjs';

const ROOT = path.resolve(import.meta.dirname, '..');
const MAX_PAGES = 15;
const MAX_WORDS = 15_000;
const GENERATED_PAGE = 'docs/commands.md';

const read = (page) => fs.readFileSync(path.resolve(ROOT, page), 'utf8');
const parse = (page) => new MarkdownIt().parse(read(page), {});
const listInlineTokens = (page) => parse(page).flatMap((token) => token.children ?? []);
const listPages = (folder) =>
  fs
    .readdirSync(path.join(ROOT, folder), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `${folder}/${name.replaceAll('\\', '/')}`);

const MANUAL = listPages('docs');
const NOTES = [...listPages('src'), ...listPages('bench'), 'test/README.md'];

function listLinks(page) {
  return listInlineTokens(page)
    .flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? [])
    .filter((link) => !link.includes(':'));
}

/** Returns the anchors that GitHub makes of a page's headings. */
function listAnchors(page) {
  const headings = parse(page).filter((_, index, all) => all[index - 1]?.type === 'heading_open');
  return headings.map(({ content }) =>
    content
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test.for(['README.md', 'CHANGELOG.md', ...MANUAL, ...NOTES])('the links of %s lead somewhere', (page) => {
  const broken = listLinks(page).filter((link) => {
    const [name, anchor] = link.split('#');
    const target = path.resolve(ROOT, page, name && `../${name}`);
    return !fs.existsSync(target) || (anchor && !listAnchors(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test('the README leads to every page of the manual, and the manual to all notes beside the code', () => {
  const listTargets = (page) => listLinks(page).map((link) => path.posix.join(page, '..', link.split('#')[0]));
  expect(listTargets('README.md')).toEqual(expect.arrayContaining(MANUAL));
  expect(MANUAL.flatMap(listTargets)).toEqual(expect.arrayContaining(NOTES));
});

test('every page that the source names exists', () => {
  const sources = fs.readdirSync(path.join(ROOT, 'src'), { recursive: true }).filter((name) => name.endsWith('.ts'));
  const named = sources.flatMap((name) => read(`src/${name}`).match(/(?<!"[\w ]*)\bdocs\/[\w-]+\.md/g) ?? []);
  expect(MANUAL).toEqual(expect.arrayContaining(named));
});

test('the manual stays short', () => {
  const pages = MANUAL.filter((page) => page !== GENERATED_PAGE);
  expect(pages.length).toBeLessThanOrEqual(MAX_PAGES);
  expect(pages.flatMap((page) => read(page).match(/\S+/g)).length).toBeLessThanOrEqual(MAX_WORDS);
});

test('the architecture page names every folder of the source, and only paths that exist', () => {
  const named = listInlineTokens('docs/architecture.md')
    .filter(({ type, content }) => type === 'code_inline' && /^[\w/.-]+(?:\/|\.ts)$/.test(content))
    .map(({ content }) => content);
  const exists = (name) => [name, `src/${name}`].some((file) => fs.existsSync(path.join(ROOT, file)));
  expect(named.filter((name) => !exists(name))).toEqual([]);
  expect(named).toEqual(expect.arrayContaining(fs.readdirSync(path.join(ROOT, 'src')).map((name) => `${name}/`)));
});

/** These examples never end, or need a program or a file that the demo lacks. */
const CANNOT_RUN = /--follow|\| (?:gh|jq) |cmd\/entire\//;
/** These commands ask before they act, and a test has no terminal to answer on. */
const ASKS_FIRST = /^cc-blame (?:init|forget)\b/;

/** Returns a page's examples in order. Only those from `console` blocks have an `output`. */
function listExamples(page) {
  return parse(page).flatMap(({ info, content }) => {
    if (info === 'console') {
      const [, command, output] = /^\$ (.*?)\n(.*)$/s.exec(content);
      return { command, output };
    }
    const lines = info === 'sh' ? content.split('\n') : [];
    return lines
      .filter((line) => line.startsWith('cc-blame ') && !CANNOT_RUN.test(line))
      .map((line) => ({ command: line.replace(/ +#.*/, '') }));
  });
}

/** Builds the demo's repository, with a remote and with its last commit on a branch. */
function buildDemo() {
  const repo = buildShop({ discussesTax: true });
  const remote = repo.world.folder('remote.git');
  remote.git('init', '-q', '--bare');
  repo.git('checkout', '-q', '-b', 'tax');
  repo.git('branch', '-f', 'main', 'HEAD~');
  repo.git('remote', 'add', 'origin', remote.root);
  repo.git('push', '-q', '-u', 'origin', 'main', 'tax');
  repo.world.env.COLUMNS = '100';
  return repo;
}

/** Runs a command line in this process, unless it has a pipe or a redirection and so needs a shell. */
function runExample(repo, command) {
  if (/[|>]/.test(command)) {
    const script = command.replace(/(?<=^|\| )cc-blame /g, '"$0" "$1" ');
    return repo.spawn('sh', ['-c', script, process.execPath, LAUNCHER]);
  }
  const args = command.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", ''));
  return repo.ask(...args.slice(1), ...(ASKS_FIRST.test(command) ? ['--yes'] : []));
}

/** Replaces what differs between two builds of the demo. */
function normalize(text) {
  return text
    .replace(/\b[0-9a-f]{7}\b/g, 'COMMIT')
    .replace(/\d{4}-\d\d-\d\d/g, 'DATE')
    .replace(/\d\d:\d\d(?::\d\d)?/g, 'TIME')
    .replace(/\d+ min ago/g, 'MINUTES ago');
}

/** In the output that a page shows, a row with only `…` stands for any rows. */
function buildPattern(shown) {
  const pieces = normalize(shown)
    .split(/^…\n/m)
    .map((piece) => piece.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return new RegExp(`^${pieces.join('(?:.*\n)*')}$`);
}

describe.skipIf(onWindows)('on the demo, the examples of', () => {
  const pages = ['README.md', ...MANUAL].filter((page) => listExamples(page).length > 0);

  test.for(pages)('%s run as shown', (page) => {
    const repo = buildDemo();
    for (const { command, output } of listExamples(page)) {
      const { status, stdout, stderr } = runExample(repo, command);
      expect.soft(status, `${command}\n${stdout}${stderr}`).toBe(0);
      if (output) expect.soft(normalize(stdout), command).toMatch(buildPattern(output));
    }
  });
});
