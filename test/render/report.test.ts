import { stripVTControlCharacters } from 'node:util';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { lines, World } from '../support/world.mjs';

test('the commit hook counts each party’s lines as the report does', () => {
  const repo = new World().repository({ 'a.js': lines('// Rates') });
  const rates = [
    'export const reducedRate = lookUpRate(region, category, DEFAULT_RATE);',
    'export const zeroRate = none();',
  ];
  repo.claude().write('a.js', lines('// Rates', ...rates));
  repo.replace('a.js', 'DEFAULT_RATE', 'FALLBACK_RATE');
  repo.append('a.js', lines('// typed by hand'));
  repo.git('add', '-A');
  expect(repo.json('report').files[0].added).toMatchObject({ claude: 1, mixed: 1, human: 1 });
  expect(repo.text('report', '--hook')).toMatch(/a\.js +Claude \+1, mixed \+1, people \+1 /);
});

test('a long table has one frame, every row, and straight edges around any script', () => {
  const names = [...Array.from({ length: 120 }, (_, index) => `part${index}.js`), '漢字.js', '🫠.js', 'น้ำ.js', '❤️.js'];
  const repo = new World().repository({ 'a.js': lines('one') });
  for (const name of names) repo.write(name, lines('two'));
  repo.git('add', '-A');
  const rows = stripVTControlCharacters(repo.text('report')).match(/^[┌│├└].*/gm);
  expect(rows.map((row) => row[0]).join('')).toBe(`┌│├${'│'.repeat(names.length + 1)}└`);
  expect(names.filter((name) => !rows.some((row) => row.includes(` ${name} `)))).toEqual([]);
  expect(new Set(rows.map((row) => stringWidth(row))).size).toBe(1);
});
