import fs from 'node:fs';
import path from 'node:path';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';

const ROOT = path.resolve(import.meta.dirname, '..');
const pagesIn = (folder) =>
  fs
    .readdirSync(path.join(ROOT, folder), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `${folder}/${name}`);
const PAGES = ['README.md', ...pagesIn('docs'), ...pagesIn('bench')];

const tokensOf = (file) => new MarkdownIt().parse(fs.readFileSync(file, 'utf8'), {});

function linksOf(file) {
  const inline = tokensOf(file).flatMap((token) => token.children ?? []);
  return inline
    .flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? [])
    .filter((to) => !to.includes(':'));
}

/** As GitHub makes them. */
function anchorsOf(file) {
  const headings = tokensOf(file).filter((_, index, all) => all[index - 1]?.type === 'heading_open');
  return headings.map(({ content }) =>
    content
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test.for(PAGES)('the links of %s lead somewhere', (page) => {
  const file = path.join(ROOT, page);
  const broken = linksOf(file).filter((link) => {
    const [name, anchor] = link.split('#');
    const target = name ? path.resolve(path.dirname(file), name) : file;
    return !fs.existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test('the README leads to every page of the manual', () => {
  const linked = linksOf(path.join(ROOT, 'README.md'));
  expect(PAGES.filter((page) => page.startsWith('docs/') && !linked.includes(page))).toEqual([]);
});
