import { UserError } from '../model/errors.ts';
import { type BlamedFile, blameTargets } from '../queries/blame.ts';
import { findLineRecords } from '../queries/line-records.ts';
import { renderPorcelain } from '../render/porcelain.ts';
import { type BlameFlags, readBlameOptions } from './blame-options.ts';
import type { EvidenceOptions } from './context.ts';
import { selectFile } from './paths.ts';

/** `cc-blame --line-porcelain FILE`. */
export async function showPorcelain(
  [path, ...others]: string[],
  options: EvidenceOptions & BlameFlags & { L?: string[] },
): Promise<void> {
  if (path === undefined || others.length)
    throw new UserError('--line-porcelain takes one file', 'Name a commit with --rev, or use --json for many files.');
  const { context, target } = await selectFile(path, options);
  const blameOptions = await readBlameOptions(context, options, options.L ?? []);
  const [file] = (await blameTargets(context, [target], blameOptions)) as [BlamedFile];
  const records = await findLineRecords(context, target, file, blameOptions);
  if (!records && file.kind !== 'text') {
    const state = file.kind === 'binary' ? 'is binary' : 'was deleted';
    throw new UserError(
      `${file.path} ${state}, so it has no lines`,
      'Leave out --line-porcelain to see who touched it.',
    );
  }
  process.stdout.write(renderPorcelain(file, records, context.repository?.head ?? null));
}
