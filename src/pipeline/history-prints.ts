import { branchesBeside, listAuthorTimes } from '../git/log.ts';
import { listBranchTips } from '../git/refs.ts';
import { groupBy } from '../util/collections.ts';
import { hashNumbers, hashOf } from '../util/hash.ts';
import { remembered } from './remembered.ts';
import type { RepoSnapshot } from './snapshot.ts';

const DAY = 24 * 60 * 60_000;

/**
 * Makes a function that gives a print of the commits from `since` to the day of a time: those behind `tips`, and those
 * on other branches. Later commits leave it as it is.
 */
export async function historyPrints(
  snapshot: RepoSnapshot,
  tips: readonly string[],
  since: number,
): Promise<(until: number) => number> {
  const { repository } = snapshot;
  const days = await remembered(snapshot, 'days', [tips, await listBranchTips(repository), since], async () => {
    const walks = [tips, branchesBeside(tips)].map((range) => listAuthorTimes(repository, range, since));
    return (await Promise.all(walks)).flatMap((commits, walk) =>
      [...groupBy(commits, ({ authored }) => authored - (authored % DAY))]
        .map(([start, ofDay]) => ({ start, print: hashOf(`${walk} ${ofDay.map(({ id }) => id).sort()}`) }))
        .sort((a, b) => a.start - b.start),
    );
  });
  return (until) => hashNumbers(days.filter(({ start }) => start <= until).map(({ print }) => print));
}
