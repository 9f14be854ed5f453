import { expect, test } from 'vitest';
import { parseWhen } from '../../../src/engine/when.ts';
import { makePathMatcher } from '../../../src/queries/activity/globs.ts';
import { makeNamer } from '../../../src/snapshot/path-names.ts';

const local = (...fields) => new Date(2026, 2, ...fields).getTime();
const NOW = local(4, 12);

test.each([
  ['2 hours ago', 'start', NOW - 7_200_000],
  ['an hour ago', 'start', NOW - 3_600_000],
  ['90m', 'start', NOW - 5_400_000],
  ['2.days.ago', 'start', NOW - 172_800_000],
  ['Yesterday', 'start', local(3)],
  ['2026-03-01', 'start', local(1)],
  ['2026-03-01', 'end', local(2) - 1],
  ['2026-03-01 10:30', 'end', local(1, 10, 30)],
  ['9:15', 'start', local(4, 9, 15)],
  ['2026-03-01T10:30:00+01:00', 'start', Date.UTC(2026, 2, 1, 9, 30)],
])('%j as the %s of a period', (text, edge, expected) => {
  expect(parseWhen(text, edge, NOW)).toBe(expected);
});

test.each(['', '2', '2026-02-30', '03/04/2026 10:00', '2 fortnights ago'])('%j is not guessed at', (text) => {
  expect(() => parseWhen(text, 'start', NOW)).toThrow('is not a time');
});

test.each([
  ['.env', ['/ws/shop/.env', '/old/shop/api/.env', '/etc/.env'], ['/ws/shop/.envrc']],
  ['src', ['/ws/shop/src/a.js', '/old/shop/src/x/a.js'], ['/ws/shop/srcs/a.js']],
  ['shop', [], ['/ws/shop/a.js']],
  ['src/*.js', ['/ws/shop/src/a.js', '/ws/shop/api/src/a.js'], ['/ws/shop/test/src/a.js', '/ws/shop/src/a.ts']],
  ['./a.js', ['/ws/shop/api/a.js', '/old/shop/api/a.js'], ['/ws/shop/a.js']],
  ['.claude/**', ['/ws/shop/.claude/x', '/home/dev/.claude/plans/p.md'], ['/ws/shop/claude/x']],
  ['/ws/**/*.sql', ['/ws/shop/a.sql', '/ws/other/a.sql'], ['/x/a.sql']],
  ['/dist', ['/ws/shop/dist/a.js'], ['/ws/shop/api/dist/a.js']],
  ['app/[id]/page.tsx', ['/ws/shop/app/[id]/page.tsx'], ['/ws/shop/app/id/page.tsx']],
])('the pattern %s, typed in api/', (pattern, matching, others) => {
  const matches = makePathMatcher(pattern, {
    folder: '/ws/shop/api',
    home: '/home/dev',
    nameOf: makeNamer(['/ws/shop', '/old/shop']),
  });
  expect([...matching, ...others].filter(matches)).toEqual(matching);
});
