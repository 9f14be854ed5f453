import { toolsNamedBy } from '../attribution/trailers.ts';
import { type LineRecord, readLineRecords } from '../git/blame/line-porcelain.ts';
import type { Verdict } from '../model/verdict.ts';
import { type BlamedFile, blameFiles } from '../pipeline/blame-files.ts';
import { UserError } from '../util/errors.ts';
import type { Context } from './context.ts';
import { type BlameSettings, resolveBlameOptions, selectFile } from './selection.ts';

export interface PorcelainResult {
  file: BlamedFile;
  /** Git's own blame, or null for a file that is untracked, ignored or outside the repository. */
  records: LineRecord[] | null;
  /** The verdicts that name a writer whom the commit's author field does not name. */
  beyondGit: Set<Verdict>;
  head: string | null;
}

export async function porcelain(context: Context, request: BlameSettings & { path: string }): Promise<PorcelainResult> {
  const { snapshot, target } = await selectFile(context, request);
  const { repository } = snapshot;
  const options = await resolveBlameOptions(snapshot, request);
  const [file] = (await blameFiles(snapshot, [target], options)) as [BlamedFile];
  const beyondGit = new Set(file.lines.map(({ verdict }) => verdict).filter(addsToGit));
  // Verdicts are about the file's own lines, which a textconv filter would renumber.
  const flags = [...options.flags, ...(beyondGit.size ? ['--no-textconv'] : [])];
  const records =
    repository && file.versioned ? await readLineRecords(repository, target, { ...options, flags }) : null;
  if (!records && file.kind !== 'text') {
    const state = file.kind === 'binary' ? 'is binary' : 'was deleted';
    throw new UserError(
      `${file.path} ${state}, so it has no lines`,
      'Leave out --line-porcelain to see who touched it.',
    );
  }
  return { file, records, beyondGit, head: repository?.head ?? null };
}

function addsToGit({ actor, source, commit }: Verdict): boolean {
  return actor !== 'human' && !(source === 'commit' && toolsNamedBy(commit)[0]?.isAuthor);
}
