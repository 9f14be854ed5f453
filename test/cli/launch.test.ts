import fs from 'node:fs';
import { expect, test } from 'vitest';
import { onWindows } from '../support/platform.mjs';
import { LAUNCHER, lines, World } from '../support/world.mjs';

function shop() {
  const repo = new World().repository({ 'cart.js': lines('export const items = [];') });
  return { repo, compiled: `${repo.world.storeFolder}/compiled` };
}

const modeOf = (file) => fs.statSync(file).mode & 0o777;

test('each command saves its compiled code once, privately, whatever its flags', () => {
  const { repo, compiled } = shop();
  fs.mkdirSync(repo.world.storeFolder, { mode: 0o755 });
  repo.processText('cart.js');
  const [name] = fs.readdirSync(compiled);
  const { ino } = fs.statSync(`${compiled}/${name}`);
  repo.processText('cart.js', '--json');
  repo.processText('report');
  const commands = new Set(fs.readdirSync(compiled).map((one) => one.split('-').at(-1)));
  expect(commands).toEqual(new Set(['blame', 'report']));
  expect(fs.statSync(`${compiled}/${name}`).ino).toBe(ino);
  if (onWindows) return;
  expect([repo.world.storeFolder, compiled, `${compiled}/${name}`].map(modeOf)).toEqual([0o700, 0o700, 0o600]);
});

test('a repeated blame loads only the first part of the program', () => {
  const { repo, compiled } = shop();
  repo.claude().write('cart.js', lines('export const total = (items) => items.reduce(addPrice, 0);'));
  repo.commit();
  const answer = repo.processText('cart.js');
  fs.rmSync(compiled, { recursive: true });
  expect(repo.processText('cart.js')).toBe(answer);
  expect(fs.readdirSync(compiled)).toEqual([expect.stringMatching(/-program-blame$/)]);
});

test('help makes no state folder', () => {
  const { repo } = shop();
  repo.processText('--help');
  expect(fs.existsSync(repo.world.storeFolder)).toBe(false);
});

test("another build's compiled code is removed, and nothing else", () => {
  const { repo, compiled } = shop();
  fs.mkdirSync(compiled, { recursive: true });
  for (const name of ['0123456789ab-v20.0.0-x64-log', 'notes.txt']) fs.writeFileSync(`${compiled}/${name}`, '');
  repo.processText('cart.js');
  expect(fs.readdirSync(compiled).filter((name) => !name.endsWith('-blame'))).toEqual(['notes.txt']);
});

test('compiled code that V8 rejects is replaced', () => {
  const { repo, compiled } = shop();
  const stdout = repo.processText('cart.js');
  const file = `${compiled}/${fs.readdirSync(compiled)[0]}`;
  fs.writeFileSync(file, 'x'.repeat(100));
  expect(repo.run('cart.js')).toMatchObject({ status: 0, stdout, stderr: '' });
  expect(fs.statSync(file).size).toBeGreaterThan(100);
});

test('a command that cannot save compiled code still answers', () => {
  const { repo, compiled } = shop();
  const stdout = repo.processText('cart.js');
  fs.rmSync(compiled, { recursive: true });
  fs.writeFileSync(compiled, 'not a folder');
  expect(repo.run('cart.js')).toMatchObject({ status: 0, stdout, stderr: '' });
});

test('a long run saves no compiled code, since V8 has dropped some of it by then', () => {
  const { repo, compiled } = shop();
  const busy = 'data:text/javascript,while (process.cpuUsage().user < 2.1e6) for (let step = 0; step < 1e7; step++);';
  expect(repo.spawn(process.execPath, ['--import', busy, LAUNCHER, 'archive']).status).toBe(0);
  expect(fs.existsSync(compiled)).toBe(false);
});
