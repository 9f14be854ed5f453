import { UserError } from '../../util/errors.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';

const warned = perSnapshot(() => new Set<string>());

export function warnOnce(snapshot: RepoSnapshot, message: string): void {
  if (!warned(snapshot).has(message)) snapshot.warn(message);
  warned(snapshot).add(message);
}

/** A damaged branch of checkpoints must not cost the user an answer that git can give without it. */
export async function unlessGitFails<Result>(snapshot: RepoSnapshot, work: Promise<Result>): Promise<Result | null> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    warnOnce(snapshot, `skipped Entire’s checkpoints: ${error.message}.`);
    return null;
  }
}
