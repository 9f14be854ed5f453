// The .txt files are what Node 20, Python 3.11, Go, rustc, OpenJDK, gcc and tsc printed, with the folders renamed.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { findFrames } from '../../../src/sources/trace/frames.ts';
import { matchPaths, toPath } from '../../../src/sources/trace/match-paths.ts';

const OURS = [
  'my lib/cart.mjs',
  'my lib/(old).cjs',
  'src/main.mjs',
  'src/old.cjs',
  'main.py',
  'app/cart.py',
  'main.go',
];
const MORE = [
  'pkg/cart/cart.go',
  'src/main.rs',
  'java/com/shop/cart/Cart.java',
  'src/cart.c',
  'src/cart.h',
  'src/cart.ts',
];
/** These have the names of library files in the traces. */
const NAMESAKES = ['app/__init__.py', 'json/decoder.py', 'src/option.rs', 'java/com/shop/lang/Integer.java'];

function match(paths, files, isOnThisMachine = () => false) {
  const matches = matchPaths(paths.map(toPath), new Set(files), isOnThisMachine);
  return paths.map((path) => matches.get(toPath(path)).join(' or '));
}

test.each(
  Object.entries({
    node: 'my lib/cart.mjs:5, my lib/cart.mjs:5 withTax, my lib/cart.mjs:2 total, src/main.mjs:3, my lib/(old).cjs:1, my lib/(old).cjs:1 exports.f, src/old.cjs:1 Object.<anonymous>',
    python: 'main.py:3 <module>, main.py:3 <lambda>, app/cart.py:2 total',
    go: 'pkg/cart/cart.go:4 cart.Total, main.go:6 main.main, pkg/cart/cart.go:4 cart.Total, main.go:6 main.main',
    rust: 'src/main.rs:5, src/main.rs:2, src/main.rs:2 main::total, src/main.rs:6 main::main',
    java: ['3 Cart$Tax.of', '5 Cart.lambda$main$0', '5 Cart.main'].map((end) => `${MORE[2]}:${end}`).join(', '),
    gcc: 'src/cart.c:1, src/cart.h:1, src/cart.h:1, src/cart.c:3',
    tsc: 'src/cart.ts:1',
  }),
)('the output of %s gives the frames that are ours, and none of its library', (name, expected) => {
  const frames = findFrames(fs.readFileSync(new URL(`${name}.txt`, import.meta.url), 'utf8'));
  const paths = match(
    frames.map(({ file }) => file),
    [...OURS, ...MORE, ...NAMESAKES],
  );
  const ours = frames.flatMap(({ line, name }, at) => (paths[at] ? `${paths[at]}:${line} ${name ?? ''}`.trim() : []));
  expect(ours.join(', ')).toBe(expected);
});

test.each([
  ['    at async Cart.total [as sum] (C:\\ci\\my shop\\cart.js:8:22) {', 'C:\\ci\\my shop\\cart.js 8 22 Cart.total'],
  ['2026-12-24T10:00:00.1Z     at new Cart (/app/cart.js:8:22)', '/app/cart.js 8 22 Cart'],
  ['2026-12-24T10:00:00.1Z     at /app/cart.js:8:22', '/app/cart.js 8 22 '],
  ['    withTax (/app/cart.js:8:22)', '/app/cart.js 8 22 withTax'],
  ['\x1b[36m ❯ withTax src/cart.js:\x1b[2m8:22\x1b[22m', 'src/cart.js 8 22 withTax'],
  ['total@http://localhost:3000/src/cart.js?t=1:8:22', 'http://localhost:3000/src/cart.js?t=1 8 22 total'],
  ['{"stack":"Error: no\\n    at total (/app/cart.js:8:22)"}', '/app/cart.js 8 22 total'],
  ['app/(shop)/[id]/page.tsx:8:22 - error TS2322', 'app/(shop)/[id]/page.tsx 8 22 '],
  ['tests/test_cart.py:8: in test_total', 'tests/test_cart.py 8  '],
  ['    cart_test.go:8: got 1', 'cart_test.go 8  '],
  ['\tat app//com.shop.Cart.<init>(Cart.kt:8) ~[shop.jar:1.0]', 'com/shop/Cart.kt 8  Cart.<init>'],
  ['[ERROR] /ci/src/Cart.java:[8,22] cannot find symbol', '/ci/src/Cart.java 8 22 '],
  ['make: *** [Makefile:8: all] Error 1', 'Makefile 8  '],
  ['at 12:30:45 example.com:443 and http://10.0.0.1:80/x refused 3:2, see line 4', ''],
])('%j is read as %j', (row, expected) => {
  const frames = findFrames(row).map(({ file, line, column, name }) => [file, line, column, name].join(' '));
  expect(frames.join()).toBe(expected);
});

test('a path fits the file with the longest common ending, and several may fit equally', () => {
  const files = ['api/src/cart.js', 'web/src/cart.js', 'web/lib/cart.js'];
  expect(match(['/app/lib/cart.js'], files)).toEqual(['web/lib/cart.js']);
  expect(match(['file:///C:/ci/api/src/cart.js'], files)).toEqual(['api/src/cart.js']);
  expect(match(['/app/src/cart.js'], files)).toEqual(['api/src/cart.js or web/src/cart.js']);
});

test('the other frames show where the repository lay', () => {
  const files = ['api/src/tax.js', 'api/src/cart.js', 'web/src/cart.js', 'web/loader.js'];
  const paths = ['/app/src/cart.js', '/app/src/tax.js', '/opt/runtime/loader.js'];
  expect(match(paths, files)).toEqual(['api/src/cart.js', 'api/src/tax.js', '']);
});

test('a dependency, built code and another file of this machine do not fit by their names', () => {
  const files = ['index.js', 'lib/index.js', 'src/cart.js', 'src/shop/tax.py'];
  for (const path of ['/ci/node_modules/left/lib/index.js', '/ci/dist/cart.js', '/v/site-packages/other/tax.py'])
    expect(match([path], files)).toEqual(['']);
  expect(match(['/tools/cart.js'], files, () => true)).toEqual(['']);
  expect(match(['/v/lib/python3.11/site-packages/shop/tax.py'], files)).toEqual(['src/shop/tax.py']);
});

test('long rows of anything take little time', () => {
  const began = Date.now();
  for (const piece of ['a', 'a (', '/a ', 'at a.', ' (/', '[a]', 'File "'])
    findFrames(`${piece.repeat(400)}:1x\n`.repeat(20));
  expect(Date.now() - began).toBeLessThan(5000);
});
