import fs from 'node:fs';
import path from 'node:path';
import type { PageResult } from '../engine/index.ts';
import { listDistinctVerdicts } from '../model/contributors.ts';
import { renderFooter } from '../render/coverage.ts';
import { isPage, renderHtml } from '../render/html.ts';
import type { PageOptions } from '../render/html-data.ts';
import { printable } from '../render/text.ts';
import { dayAndMinute } from '../render/time.ts';
import { messageOf, UserError } from '../util/errors.ts';
import { count } from '../util/numbers.ts';
import { replaceFile } from '../util/replace-file.ts';
import { ask } from './ask.ts';
import { type BlameFlags, toBlameSettings } from './options.ts';
import { currentScreen, show, warn } from './output.ts';

const MAX_NAMED_FILES = 5;
const PRIVATE_MODE = 0o600;

/** Runs `cc-blame --html FILE [PATH…]`. */
export async function writePage(
  output: string,
  paths: string[],
  options: BlameFlags & { prompts: boolean },
): Promise<void> {
  if (output !== '-') checkOutput(output);
  // Pages written earlier are excluded, because their prompts would end up in this one.
  const request = { ...toBlameSettings(options), paths: paths.length ? paths : ['.'], exclude: isPage };
  const page = await ask('page', request, options, { kind: 'page', prompts: options.prompts });
  const { files, strays } = page;
  const readAsset = (name: string): string => fs.readFileSync(path.join(__dirname, name), 'utf8');
  const assets = { script: readAsset('page.js'), style: readAsset('page.css') };
  const parts = renderHtml(files, describePage(page), assets);
  const secret = files.filter(({ absence }) => absence === 'secret').map((file) => file.path);
  if (secret.length) {
    const names = secret.slice(0, MAX_NAMED_FILES).join(', ') + (secret.length > MAX_NAMED_FILES ? ', …' : '');
    warn(`left out the text of ${count(secret.length, 'file')} that may hold secrets: ${names}`);
  }
  if (strays) warn(`left out ${count(strays, 'untracked file')} that no agent touched; name a file to include it`);
  if (output === '-') {
    // With `--html - > blame.html` the shell creates the file, usually readable by everyone, so its mode is tightened
    // here. In a worker thread, stdout has no descriptor.
    const { fd }: { fd?: number } = process.stdout;
    if (options.prompts && fd !== undefined && fs.fstatSync(fd).isFile())
      whileWriting('the page', () => fs.fchmodSync(fd, PRIVATE_MODE));
    for (const part of parts) process.stdout.write(part);
    return;
  }
  whileWriting(output, () => replaceFile(output, parts, options.prompts ? { mode: PRIVATE_MODE } : {}));
  const contents = options.prompts
    ? 'their code, and prompts; --no-prompts leaves those out'
    : 'their code, and no prompts';
  await show([`Wrote ${printable(output)}. It contains ${count(files.length, 'file')}, ${contents}.`]);
}

function describePage({ files, root, head, commit, user, evidence }: PageResult): PageOptions {
  const { home } = currentScreen();
  const onHead = head ? ` on ${head.slice(0, 7)}` : '';
  return {
    title: printable(path.basename(root)),
    subtitle: `${commit ? `commit ${commit.slice(0, 7)}` : `working tree${onHead}`} · ${dayAndMinute(Date.now())}`,
    notes: renderFooter(
      { width: Number.POSITIVE_INFINITY, terminal: false, colour: false, home },
      evidence,
      listDistinctVerdicts(
        files.map(({ runs, lastTouched }) => ({ lines: runs.map(({ account }) => account), lastTouched })),
      ),
    ),
    home,
    user,
  };
}

/** Refuses to overwrite anything but an earlier page, because `cc-blame --html src/cart.js` is an easy slip. */
function checkOutput(output: string): void {
  const hint = 'Name the page to write first, as in `cc-blame --html blame.html src`.';
  if (output === '') throw new UserError('--html was given an empty name', hint);
  if (output.startsWith('-')) throw new UserError(`--html was given the option ${output} in place of a name`, hint);
  const found = whileWriting(output, () => fs.statSync(output, { throwIfNoEntry: false }));
  if (found?.isDirectory()) throw new UserError(`${output} is a folder`, hint);
  if (found?.isFile() && found.size > 0 && !isPage(whileWriting(output, () => fs.readFileSync(output))))
    throw new UserError(`${output} exists and is not a page that cc-blame wrote, so it was left alone`, hint);
  if (!found) whileWriting(output, () => fs.accessSync(path.dirname(output), fs.constants.W_OK));
}

function whileWriting<Result>(output: string, act: () => Result): Result {
  try {
    return act();
  } catch (error) {
    throw new UserError(
      `cannot write ${output}: ${messageOf(error)}`,
      'Name a file in a folder that you can write to.',
    );
  }
}
