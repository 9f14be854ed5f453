import { lines } from '../support/world.mjs';

const quote = JSON.stringify;

/** Node scripts that all make the same change to `file`, and first check that it holds the line `checked`. */
export function scriptsFor(file, { oldText, newText, row, removed, added, checked }) {
  const replace = "fs.writeFileSync(name, fs.readFileSync(name, 'utf8').replace(a, b))";
  const ways = [
    [`const swap = (name, a, b) => ${replace};`, `swap(file, ${quote(oldText)}, ${quote(newText)});`],
    [`for (const [name, a, b] of [${quote([file, oldText, newText])}]) {`, `  ${replace};`, '}'],
    [
      "const rows = fs.readFileSync(file, 'utf8').split('\\n');",
      `rows.splice(${row}, ${removed}, ...${quote(added)});`,
      "fs.writeFileSync(file, rows.join('\\n'));",
    ],
  ];
  return ways.map((way) =>
    lines(
      "node - <<'END'",
      "const fs = require('fs'), path = require('path'), assert = require('assert');",
      `const file = path.join(${file.split('/').map((part) => quote(part))});`,
      `assert(fs.readFileSync(file, 'utf8').includes(${quote(checked)}));`,
      ...way,
      'END',
    ),
  );
}
