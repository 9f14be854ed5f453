import fs from 'node:fs';
import path from 'node:path';
import { unique } from '../../util/collections.ts';
import { expandHome } from '../../util/environment.ts';
import { UserError } from '../../util/errors.ts';
import { decodeText } from '../../util/text.ts';
import { readTexts } from '../blobs.ts';
import { type GitConfig, lookUpCommits, type Repository, resolveCommit } from '../repository.ts';

const USUAL_FILE = '.git-blame-ignore-revs';

/** Finds the commits that blame is to look through. As in git, an empty file name cancels the files before it. */
export async function findIgnoredRevisions(
  repository: Repository,
  config: GitConfig,
  asked: { revisions: string[]; files: string[]; folder: string; home: string },
): Promise<string[]> {
  const configured = [USUAL_FILE, ...(config.get('blame.ignorerevsfile') ?? [])]
    // Git's `:(optional)` prefix is dropped, because cc-blame skips any configured file that is missing.
    .map((file) => expandHome(file.replace(/^:\(optional\)/, ''), asked.home))
    .map((file) => file && path.resolve(repository.root, file))
    .filter((file) => file === '' || fs.existsSync(file));
  const files = [...configured, ...asked.files];
  const texts = files.slice(files.lastIndexOf('') + 1).map((file) => readList(asked.folder, file));
  if (repository.bare && !files.includes(''))
    texts.push(...(await readTexts(repository, [`HEAD:${USUAL_FILE}`])).values());
  const listed = texts.flatMap((text) => text.match(/(?<=^[\uFEFF \t]*)[0-9a-f]{7,64}\b/gim) ?? []);
  // A list may name commits that this clone lacks.
  const found = (await lookUpCommits(repository, listed)).filter((id) => id !== null);
  const named = await Promise.all(asked.revisions.map((revision) => resolveCommit(repository, revision)));
  return unique([...found, ...named]);
}

function readList(folder: string, file: string): string {
  try {
    return decodeText(fs.readFileSync(path.resolve(folder, file))) ?? '';
  } catch {
    throw new UserError(`cannot read the list of revisions '${file}'`, 'Check the path given to --ignore-revs-file.');
  }
}
