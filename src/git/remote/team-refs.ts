import type { Repository } from '../repository.ts';
import { git } from '../run.ts';

/** A remote, and so a mirror of one, has a ref here for each person and machine. */
export const PUBLISHED = 'refs/cc-blame/by/';
/** Fetched copies of the published refs are kept here, in a folder for each remote. */
export const FETCHED = 'refs/cc-blame/from/';
const NOTES = ['refs/notes/ai', 'refs/notes/ai-remote/'];

export interface TeamRef {
  name: string;
  commit: string;
}

export interface TeamRefs {
  evidence: TeamRef[];
  /** git-ai's notes refs, the local one first. */
  notes: TeamRef[];
}

export async function listTeamRefs({ root }: Repository): Promise<TeamRefs> {
  const format = '--format=%(objecttype) %(objectname) %(refname)';
  const rows = (await git(root, ['for-each-ref', format, PUBLISHED, FETCHED, ...NOTES])).toString().split('\n');
  const refs = rows.flatMap((row) => {
    const [type, commit = '', name = ''] = row.split(' ');
    return type === 'commit' ? { name, commit } : [];
  });
  const isNotes = ({ name }: TeamRef): boolean => name.startsWith('refs/notes/');
  return { evidence: refs.filter((ref) => !isNotes(ref)), notes: refs.filter(isNotes) };
}

/** The last part of a ref's name, which is the same on the remote and in every clone. */
export function publisherId({ name }: Pick<TeamRef, 'name'>): string {
  return name.slice(name.lastIndexOf('/') + 1);
}
