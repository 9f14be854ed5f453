// Gives actionlint the project's GitHub Actions workflows, and each one that the docs show.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';

const pages = ['README.md', ...fs.readdirSync('docs').map((name) => `docs/${name}`)];
const workflows = pages
  .filter((page) => page.endsWith('.md') && fs.existsSync(page))
  .flatMap((page) =>
    [...fs.readFileSync(page, 'utf8').matchAll(/^```ya?ml\n(.*?)^```/gms)].map(([, text]) => [page, text]),
  )
  .filter(([, text]) => /^jobs:/m.test(text));

assert.ok(workflows.length > 0, 'the docs show no workflow');
const own = fs.readdirSync('.github/workflows').map((name) => `.github/workflows/${name}`);
for (const [page, input] of [...own.map((file) => [file, fs.readFileSync(file, 'utf8')]), ...workflows]) {
  execFileSync('actionlint', ['-stdin-filename', page, '-'], { input, stdio: ['pipe', 'inherit', 'inherit'] });
  console.log(`${page}: ok`);
}
