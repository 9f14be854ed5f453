import { type BlamedFile, blameTargets } from '../queries/blame.ts';
import { findLineRecords } from '../queries/porcelain.ts';
import { renderPorcelain } from '../render/porcelain.ts';
import { UserError } from '../util/errors.ts';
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
  const { snapshot, target } = await selectFile(path, options);
  const blameOptions = await readBlameOptions(snapshot, options, options.L ?? []);
  const [file] = (await blameTargets(snapshot, [target], blameOptions)) as [BlamedFile];
  const records = await findLineRecords(snapshot, target, file, blameOptions);
  if (!records && file.kind !== 'text') {
    const state = file.kind === 'binary' ? 'is binary' : 'was deleted';
    throw new UserError(
      `${file.path} ${state}, so it has no lines`,
      'Leave out --line-porcelain to see who touched it.',
    );
  }
  process.stdout.write(renderPorcelain(file, records, snapshot.repository?.head ?? null));
}
