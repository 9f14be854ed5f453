import { UserError } from '../util/errors.ts';

/** The groups by which a report on a period can count lines. */
export const GROUPINGS = ['month', 'person', 'agent', 'model', 'session'] as const;

/** The change that a report is about. */
export type ReportScope = 'staged' | 'worktree' | { range: string };

/** Returns the scope that a user's options name, if they name one. */
export function chooseScope(
  range: string | undefined,
  { staged, worktree }: { staged?: boolean; worktree?: boolean },
): ReportScope | undefined {
  if (range !== undefined && (staged || worktree))
    throw new UserError('a range cannot be combined with --staged or --worktree', 'Ask for one of them.');
  if (staged && worktree) throw new UserError('--staged cannot be combined with --worktree', 'Ask for one of them.');
  if (range === '') throw new UserError('an empty string is not a range', 'Name one such as main..HEAD.');
  if (range !== undefined) return { range };
  return worktree ? 'worktree' : staged ? 'staged' : undefined;
}
