import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { DatabaseSync } from '@photostructure/sqlite';
import { lines, World } from './world.mjs';

const FIXTURES = fileURLToPath(new URL('../fixtures/agents', import.meta.url));
const HOMES = {
  codex: '.codex',
  opencode: '.local/share/opencode',
  copilot: '.copilot',
  gemini: '.gemini',
  cursor: '.cursor',
  pi: '.pi/agent',
};
const RECORDED_ROOT = '/home/dev/shop';
/** The samples were all recorded in the ten minutes after this. */
const RECORDED = Date.parse('2026-12-26T10:34:00Z');

export const SAMPLES = ['codex', 'codex-0.130.0', 'opencode', 'opencode-2', 'copilot', 'gemini', 'pi'];
export const agentOf = (sample) => sample.split('-')[0];

/** How Cursor names a project's folder. */
export const cursorName = ({ root }) => root.replace(/^\W/, '').replace(/\W+/g, '-');

/** Puts a sample where its client keeps logs, as if it had worked in `repo`. Returns the paths of the logs. */
export function installSample(repo, sample, shift = 0) {
  const home = path.join(repo.world.home, HOMES[agentOf(sample)]);
  const placeOf = (name) => name.replace(/\.sql$/, '.db').replace('home-dev-shop', cursorName(repo));
  const files = fs.readdirSync(path.join(FIXTURES, sample), { recursive: true }).sort();
  return files.flatMap((name) => {
    const [from, to] = [path.join(FIXTURES, sample, name), path.join(home, placeOf(name))];
    if (!fs.statSync(from).isFile()) return [];
    const text = fs
      .readFileSync(from, 'utf8')
      .replaceAll(RECORDED_ROOT, repo.root)
      .replace(/2026-12-26T[\d:.]+Z/g, (time) => new Date(Date.parse(time) + shift).toISOString())
      .replace(/\b179828\d{7}\b/g, (time) => Number(time) + shift);
    fs.mkdirSync(path.dirname(to), { recursive: true });
    if (name.endsWith('.sql')) inDatabase(to, (database) => database.exec(text));
    else fs.writeFileSync(to, text);
    return name.endsWith('.project_root') ? [] : to;
  });
}

export function inDatabase(file, action) {
  const database = new DatabaseSync(file, { enableForeignKeyConstraints: false });
  try {
    return action(database);
  } finally {
    database.close();
  }
}

const cart = (result) =>
  lines(
    'export function total(items) {',
    '\tlet sum = 0;',
    '\tfor (const item of items) sum += item.price;',
    `\treturn ${result};`,
    '}',
  );

/** The files that each sample starts from. */
export const SHOP = {
  'cart.js': cart('sum'),
  'notes.md': lines('# Notes', 'Typed by a person.'),
  'old.js': lines('export const unused = true;'),
};

/** The repository in which a sample was recorded, with the agent's work not yet committed. */
export function shopAfter(sample, repo = new World().repository(SHOP)) {
  const logs = installSample(repo, sample, repo.world.tick() - RECORDED);
  repo.world.tick(10 * 60_000);
  repo.write('cart.js', cart('sum + tax(sum)'));
  if (sample !== 'copilot') repo.append('notes.md', lines('Tax is 20%.'));
  repo.write(
    'vat.js',
    lines(...(agentOf(sample) === 'codex' ? ['// VAT'] : []), 'export const tax = (sum) => sum * 0.2;'),
  );
  repo.write('ship.js', lines('export const shipping = 7;'));
  repo.write('half.txt', lines('tried'));
  if (sample !== 'codex-0.130.0') repo.write('coupon.js', lines('export const coupon = 10;'));
  fs.rmSync(repo.path('old.js'));
  return { repo, logs };
}
