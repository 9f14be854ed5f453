import fs from 'node:fs';
import path from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(?:licen[cs]e|copying|notice)/i;

/** The licence of every package that has a file among `inputs`, which are paths from `root`. */
export function licenceNotices(root, inputs) {
  const folders = new Set(inputs.flatMap((input) => input.match(PACKAGE_FOLDER) ?? []));
  const notices = [...folders].map((folder) => notice(path.resolve(root, folder)));
  const heading = 'The files in this folder hold code from the packages below, under these licences.';
  return `${[heading, ...new Set(notices.sort())].join(`\n\n${'='.repeat(80)}\n`)}\n`;
}

export function notice(folder) {
  const read = (file) => fs.readFileSync(path.join(folder, file), 'utf8').trim();
  const { name, version, license, author } = JSON.parse(read('package.json'));
  const texts = fs
    .readdirSync(folder)
    .filter((file) => LICENCE_FILE.test(file))
    .map(read);
  if (texts.length === 0 && !license) throw new Error(`${name} states no licence, so it cannot be bundled`);
  const stated = `The package has no licence file. Its author is ${author?.name ?? author ?? 'not named'}.`;
  return [`${name} ${version} (${license})`, ...(texts.length ? texts : [stated])].join('\n\n');
}
