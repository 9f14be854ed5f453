import { type Contribution, verdictsOf } from '../model/contributors.ts';
import { sessionOf } from '../model/session.ts';
import { type BlamedFile, blameFiles } from '../pipeline/blame-files.ts';
import { UserError } from '../util/errors.ts';
import type { Context } from './context.ts';
import { rankContributors } from './contributors.ts';
import { type EvidenceSummary, summarizeEvidence } from './evidence.ts';
import type { Words } from './reasons.ts';
import { type BlameSettings, resolveBlameOptions, selectFiles } from './selection.ts';

export interface BlameRequest extends BlameSettings {
  /** Files or folders. */
  paths: string[];
  /** Only this session's lines: any unique start of its id, or `last`. */
  session?: string;
  /** How many of a file's largest contributors need their purpose. The default is all. */
  purposes?: number;
}

export interface BlameResult {
  files: BlamedFile[];
  /**
   * The contributors of each file that was named itself. A session that touched the file last and left no lines comes
   * last.
   */
  contributors: Map<BlamedFile, Contribution[]>;
  /** The full id of the session that was asked for. */
  session: string | null;
  evidence: EvidenceSummary;
}

export async function blame(context: Context, request: BlameRequest): Promise<BlameResult> {
  const selections = await selectFiles(context, request, request.paths);
  const files: BlamedFile[] = [];
  const contributors: BlameResult['contributors'] = new Map();
  let session: string | null = null;
  for (const { snapshot, targets } of selections) {
    if (request.ranges?.length && targets.some((target) => target.folder !== null))
      throw new UserError('-L does not apply to a folder', 'Name one file.');
    let blamed = await blameFiles(snapshot, targets, await resolveBlameOptions(snapshot, request));
    if (request.session !== undefined) {
      const { keepSessionLines } = await import('./session/lines.ts');
      ({ session, files: blamed } = await keepSessionLines(
        snapshot,
        request.folder,
        session ?? request.session,
        blamed,
      ));
    }
    for (const file of blamed) {
      files.push(file);
      if (file.folder === null) contributors.set(file, listContributors(snapshot, file, request));
    }
  }
  return {
    files,
    contributors,
    session,
    evidence: summarizeEvidence(selections[0].snapshot),
  };
}

function listContributors(words: Words, file: BlamedFile, { purposes, ranges }: BlameRequest): Contribution[] {
  const writers = rankContributors(words, verdictsOf([file]), { purposes });
  const last = sessionOf(file.lastTouched);
  if (last === null || ranges?.length || !writers.length || writers.some(({ verdict }) => sessionOf(verdict) === last))
    return writers;
  return [
    ...writers,
    ...rankContributors(words, [file.lastTouched], { purposes }).map((one) => ({ ...one, lines: 0 })),
  ];
}
