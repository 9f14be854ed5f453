import fs from 'node:fs';
import path from 'node:path';
import { blameTargets } from '../queries/blame.ts';
import { type ExplainedPageFile, explainForPage } from '../queries/html-page.ts';
import { footer } from '../render/coverage.ts';
import { isPage, renderHtml } from '../render/html.ts';
import type { PageOptions } from '../render/html-data.ts';
import { count, printable } from '../render/text.ts';
import { dayAndMinute } from '../render/time.ts';
import { evidenceSummary } from '../store/coverage.ts';
import { messageOf, UserError } from '../util/errors.ts';
import { type BlameFlags, readBlameOptions } from './blame-options.ts';
import { currentFolder, type EvidenceOptions } from './context.ts';
import { show, warn } from './output.ts';
import { type Selection, selectFiles } from './paths.ts';

const MOST_NAMED = 5;

/** `cc-blame --html FILE [PATH…]`. */
export async function writePage(
  output: string,
  paths: string[],
  options: EvidenceOptions & BlameFlags & { prompts: boolean },
): Promise<void> {
  if (output !== '-') checkOutput(output);
  const [selection, ...others] = await selectFiles(paths.length ? paths : ['.'], options);
  if (!selection || others.length)
    throw new UserError('the paths lie in more than one repository', 'Make one page for each.');
  const { snapshot } = selection;
  // An earlier page would bring its prompts along.
  const targets = selection.targets.filter((target) => !isPage(target.bytes));
  const blamed = await blameTargets(snapshot, targets, await readBlameOptions(snapshot, options, []));
  const files: ExplainedPageFile[] = [];
  for (const file of blamed) files.push(await explainForPage(snapshot, file));

  const asset = (name: string): string => fs.readFileSync(path.join(__dirname, name), 'utf8');
  const assets = { script: asset('page.js'), style: asset('page.css') };
  const parts = renderHtml(files, describe(selection, options.prompts), assets);
  const secret = files.filter(({ text }) => text === 'secret').map(({ file }) => file.path);
  if (secret.length) {
    const names = secret.slice(0, MOST_NAMED).join(', ') + (secret.length > MOST_NAMED ? ', …' : '');
    warn(`left out the text of ${count(secret.length, 'file')} that may hold secrets: ${names}`);
  }
  if (output === '-') {
    for (const part of parts) process.stdout.write(part);
    return;
  }
  save(output, parts, options.prompts ? 0o600 : 0o666);
  const contents = options.prompts
    ? 'their code, and prompts; --no-prompts leaves those out'
    : 'their code, and no prompts';
  await show([`Wrote ${printable(output)}. It contains ${count(files.length, 'file')}, ${contents}.`]);
}

function describe(
  { snapshot: { repository, store, environment, user }, commit }: Selection,
  prompts: boolean,
): PageOptions {
  const head = repository?.head ? ` on ${repository.head.slice(0, 7)}` : '';
  return {
    title: printable(path.basename(repository?.root ?? currentFolder())),
    subtitle: `${commit ? `commit ${commit.slice(0, 7)}` : `working tree${head}`} · ${dayAndMinute(Date.now())}`,
    notes: footer(
      { width: Number.POSITIVE_INFINITY, terminal: false, colour: false },
      evidenceSummary(store, environment),
      [],
    ),
    user,
    prompts,
  };
}

/** `cc-blame --html src/cart.js` is an easy slip, and must not cost the file. */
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

function save(output: string, parts: string[], mode: number): void {
  whileWriting(output, () => {
    const descriptor = fs.openSync(output, 'w', mode);
    for (const part of parts) fs.writeFileSync(descriptor, part);
    fs.closeSync(descriptor);
  });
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
