import { expect } from 'vitest';
import { ANA } from './world.mjs';

/** Holds a file's blame to a picture with one row for each line: `owner | text`. Indentation does not count. */
export function expectBlame(repo, file, picture, ...options) {
  expect(blameRows(repo, file, options)).toEqual(rowsOf(picture));
}

/** The same, for a picture that leaves out the lines that are Ana's. */
export function expectNewLines(repo, file, picture, ...options) {
  const rows = blameRows(repo, file, options).filter((row) => !row.startsWith(`${ANA.name} |`));
  expect(rows).toEqual(rowsOf(picture));
}

/** A report, one row for each file: `modified cart.js: claude +2 -1, human +1`. */
export function reportRows(repo, ...args) {
  return repo.json('report', ...args).files.map(reportRow);
}

export function reportRow({ status, path, added, removed }) {
  const counts = Object.keys(added)
    .sort()
    .filter((actor) => added[actor] || removed[actor])
    .map((actor) => `${actor}${added[actor] ? ` +${added[actor]}` : ''}${removed[actor] ? ` -${removed[actor]}` : ''}`);
  return `${status} ${path}: ${counts.join(', ')}`.trimEnd();
}

export function lastTouched(repo, file, ...options) {
  return repo.json(...options, '--', file).files[0].lastTouched;
}

/** A refusal exits with 2, prints no answer and no stack trace, and names the cause. */
export function expectRefusal({ status, stdout, stderr }, cause) {
  expect({ status, stdout, stderr }).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(cause) });
  expect(stderr).not.toMatch(/^\s+at .*:\d+/m);
}

function blameRows(repo, file, options) {
  const at = options.indexOf('--rev');
  const texts = (at < 0 ? repo.read(file) : repo.git('show', `${options[at + 1]}:${file}`)).split('\n');
  return repo.owners(file, ...options).map((owner, index) => row(owner, texts[index]));
}

function rowsOf(picture) {
  return [...picture.matchAll(/^([^|\n]*)\|(.*)$/gm)].map(([, owner, text]) => row(owner, text));
}

const row = (owner, text) => `${owner.trim()} | ${text.trim()}`;
