// A path that held several projects in turn, such as a container's /workspace.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { lines, World } from '../support/world.mjs';

const ITEMS = 'export const itemsOf = (basket) => basket.entries.filter(isInStock);';
const TOTAL = 'export const total = (items) => items.reduce(addPrice, 0);';
const IGNORED = lines('node_modules/', 'coverage-reports/', 'generated-bundles/', '.env');
const page = (name) => lines(`export const render${name} = (post) => template('${name}', post.paragraphs);`);
const logged = (repo) => repo.text('log');

/** Claude works on the shop and then on a blog with these files, both at /workspace. */
function inOneContainer(pages) {
  const world = new World();
  const shop = world.repository({ 'cart.js': lines(ITEMS), 'README.md': lines('# The shop sells parcels') });
  const blog = world.repository({ 'README.md': lines('# Notes') }, 'blog');
  const options = { recordedRoot: '/nowhere/workspace' };
  shop.claude('Shop', options).edit('cart.js', ITEMS, `${ITEMS}\n${TOTAL}`);
  const session = blog.claude('Blog', options).write('.gitignore', IGNORED);
  for (const name of pages) session.write(name, page(name.replace(/\W/g, '')));
  shop.write('.gitignore', IGNORED);
  shop.commit();
  return shop;
}

test.for([
  ['one file', ['post.js']],
  ['a file of the same name', ['README.md']],
  ['far more files', [...'abcdefgh'].map((name) => `${name}.js`)],
])('only the matching sessions count when the other project has %s', ([, pages]) => {
  const shop = inOneContainer(pages);
  for (let asked = 0; asked < 2; asked++) {
    expect(shop.owners('.gitignore')).toEqual(Array(4).fill('Dev'));
    expect(shop.owners('cart.js')).toEqual(['Dev', 'claude']);
  }
  if (!pages.includes('README.md')) expect(logged(shop)).not.toContain(pages[0]);
  expect(logged(shop)).toContain('cart.js');
});

test('a session that did not match counts once a file gains its text, however often that was saved before', () => {
  const world = new World();
  const shop = world.repository({ 'cart.js': lines(ITEMS), 'post.js': page('Draft'), 'tax.js': page('Tax') });
  const options = { recordedRoot: '/nowhere/workspace' };
  shop.claude('Shop', options).edit('cart.js', ITEMS, `${ITEMS}\n${TOTAL}`).write('tax.js', page('Rates'));
  const elsewhere = world.repository({ 'README.md': lines('# Notes') }, 'other').claude('Posts', options);
  elsewhere.write('.gitignore', IGNORED).write('post.js', page('Post') + page('Comments'));
  shop.write('.gitignore', IGNORED);
  shop.commit();
  for (const draft of ['Outline', 'Sketch']) {
    expect(shop.owners('.gitignore')).toEqual(Array(4).fill('Dev'));
    shop.write('post.js', page(draft));
  }
  expect(shop.owners('.gitignore')).toEqual(Array(4).fill('Dev'));
  shop.write('post.js', page('Post') + page('Comments'));
  expect(shop.owners('.gitignore')).toEqual(Array(4).fill('claude'));
});

test('a project that was in this very folder before claims nothing', () => {
  const world = new World();
  const blog = world.repository(undefined, 'scratch');
  blog.claude().write('.gitignore', IGNORED).write('post.js', page('Post'));
  fs.rmSync(blog.root, { recursive: true });
  const shop = world.repository({ '.gitignore': IGNORED, 'cart.js': lines(ITEMS) }, 'scratch');
  expect(shop.owners('.gitignore')).toEqual(Array(4).fill('Dev'));
  expect(logged(shop)).not.toContain('post.js');
});

test('a project that moved away keeps its sessions when another takes its folder', () => {
  const world = new World();
  const first = world.repository({ 'cart.js': lines(ITEMS) }, 'scratch');
  first.claude().edit('cart.js', ITEMS, `${ITEMS}\n${TOTAL}`);
  first.commit();
  fs.renameSync(first.root, `${world.home}/shop`);
  world.repository({ 'post.js': page('Post') }, 'scratch');
  expect(world.folder('shop').owners('cart.js')).toEqual(['Dev', 'claude']);
});

test.for([
  ['a file in a hidden folder', '.github/release.js', 'scratch'],
  ['a stock file, beside ignored notes', 'vite.config.js', 'notes'],
])('a session on another machine counts when all that was committed of it is %s', ([, file, folder]) => {
  const shop = new World().repository({ 'cart.js': lines(ITEMS), '.gitignore': lines('notes/') });
  const options = { recordedRoot: '/nowhere/shop' };
  shop.claude('Shop', options).edit('cart.js', ITEMS, `${ITEMS}\n${TOTAL}`).write('post.js', page('Post'));
  const session = shop.claude('Release', options).write(file, page('Release'));
  for (const name of ['Plan', 'Story']) session.write(`${folder}/${name}.md`, page(name));
  fs.rmSync(shop.path(folder), { recursive: true });
  shop.commit();
  expect(shop.owners(file)).toEqual(['claude']);
  expect(logged(shop)).toContain(file);
});

test('a folder that held a clone gives nothing of the project that is there next, even once that is gone', () => {
  const world = new World({ start: null });
  const shop = world.repository({ 'cart.js': lines(ITEMS) });
  const clone = world.clone(shop, 'scratch');
  clone.claude('Shop').edit('cart.js', ITEMS, `${ITEMS}\n${TOTAL}`);
  clone.commit();
  shop.git('pull', '-q', clone.root, 'main');
  expect(shop.owners('cart.js')).toEqual(['Dev', 'claude']);
  fs.rmSync(clone.root, { recursive: true });
  const blog = world.repository({ 'post.js': page('Post') }, 'scratch');
  blog.claude('Build the blog').write('cart.js', page('Draft') + page('Index'));
  shop.append('cart.js', page('Index'));
  for (let asked = 0; asked < 2; asked++) {
    expect(shop.owners('cart.js')).toEqual(['Dev', 'claude', 'Dev']);
    expect(logged(shop)).not.toContain('Build the blog');
    fs.rmSync(blog.root, { recursive: true, force: true });
  }
});
