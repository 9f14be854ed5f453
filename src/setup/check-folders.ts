import { type Finding, findingsOn } from '../model/finding.ts';
import type { Environment } from '../util/environment.ts';
import { statIfThere } from '../util/fs.ts';

const { warning } = findingsOn('sources');

/** Warns of each extra config folder in git's settings that holds no transcripts. */
export function checkFolders({ otherClaudeFolders = [] }: Environment): Finding[] {
  const fix = 'Check `git config --get-all cc-blame.claudeFolder`: each value is a folder that holds `projects`.';
  return otherClaudeFolders
    .filter((folder) => !statIfThere(`${folder}/projects`))
    .map((folder) => warning(`The config folder ${folder} has no transcripts.`, fix));
}
