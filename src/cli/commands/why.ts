import type { Command } from 'commander';
import { type BlamedFile, blameTargets } from '../../queries/blame.ts';
import { explainLines } from '../../queries/why.ts';
import { count } from '../../render/text.ts';
import { renderWhy, whyJson } from '../../render/why.ts';
import { evidenceSummary } from '../../store/coverage.ts';
import { UserError } from '../../util/errors.ts';
import { decodeText, splitLines } from '../../util/text.ts';
import { addBlameOptions, type BlameFlags, readBlameOptions } from '../blame-options.ts';
import type { EvidenceOptions } from '../context.ts';
import { addEvidenceOptions, warnOfUnreadable } from '../evidence.ts';
import { currentScreen, show, showJson } from '../output.ts';
import { selectFile } from '../paths.ts';

interface Options extends EvidenceOptions, BlameFlags {
  json?: boolean;
}

export function define(command: Command): void {
  command
    .argument('<file:line>', 'a line or a range of lines, such as src/cart.js:12 or src/cart.js:12-20')
    .option('--json', 'print JSON');
  addEvidenceOptions(addBlameOptions(command)).action(run);
}

async function run(place: string, options: Options): Promise<void> {
  const [, path, first, last = first] = /^(.+):(\d+)(?:[-,](\d+))?$/s.exec(place) ?? [];
  const [start, end] = [Number(first), Number(last)];
  if (!path || start < 1 || end < start)
    throw new UserError(`'${place}' does not name a line`, 'Write it as FILE:12 or FILE:12-20, counting from 1.');
  const { snapshot, target } = await selectFile(path, options);
  const text = target.bytes && decodeText(target.bytes);
  if (text === null) {
    throw new UserError(
      `${target.path} ${target.bytes ? 'is binary' : 'was deleted'}, so it has no lines`,
      '`cc-blame history FILE` shows who changed it.',
    );
  }
  const { length } = splitLines(text);
  if (start > length)
    throw new UserError(`${target.path} has only ${count(length, 'line')}`, 'Name a line inside the file.');

  const [file] = await blameTargets(
    snapshot,
    [target],
    await readBlameOptions(snapshot, options, [`${start},${Math.min(end, length)}`]),
  );
  const why = await explainLines(snapshot, file as BlamedFile);
  warnOfUnreadable(evidenceSummary(snapshot.store, snapshot.environment));
  if (options.json) showJson(whyJson(why));
  else await show(renderWhy(currentScreen(), why, snapshot.repository?.root ?? null));
}
