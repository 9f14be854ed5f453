import { type Coverage, coverageOf } from '../../queries/activity/coverage.ts';
import { openScope } from '../../queries/activity/scope.ts';
import {
  findSurprises,
  markSurprisesSeen,
  type Surprises,
  type WrittenFile,
} from '../../queries/activity/surprises.ts';
import type { Context, Request } from '../context.ts';

export async function surprises(
  context: Context,
  request: Request & { all?: boolean; since?: number; onlyNew?: boolean; markSeen?: boolean },
): Promise<Surprises & { coverage: Coverage }> {
  const { folder, since = 0, onlyNew, markSeen } = request;
  const scope = await openScope(await context.snapshot(request), folder, request);
  const found = await findSurprises(scope);
  const isRecent = ({ latest }: WrittenFile): boolean => latest.event.time >= since;
  const surprises = found.surprises.filter((file) => isRecent(file) && !(onlyNew && file.seen));
  if (markSeen) markSurprisesSeen(scope.snapshot, surprises);
  return { surprises, housekeeping: onlyNew ? [] : found.housekeeping.filter(isRecent), coverage: coverageOf(scope) };
}
