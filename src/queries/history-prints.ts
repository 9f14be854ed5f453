import { branchesBeside, listAuthorTimes } from '../git/log.ts';
import { listBranchTips } from '../git/refs.ts';
import { groupBy } from '../model/collections.ts';
import { printOf, printOfNumbers } from '../model/print.ts';
import type { Project } from './project.ts';
import { remembered } from './remembered.ts';

const DAY = 24 * 60 * 60_000;

/**
 * Makes a function that gives a print of the commits from `since` to the day of a time: those behind `tips`, and those
 * on other branches. Later commits leave it as it is.
 */
export async function historyPrints(
  project: Project,
  tips: readonly string[],
  since: number,
): Promise<(until: number) => number> {
  const { repository } = project;
  const days = await remembered(project, 'days', [tips, await listBranchTips(repository), since], async () => {
    const walks = [tips, branchesBeside(tips)].map((range) => listAuthorTimes(repository, range, since));
    return (await Promise.all(walks)).flatMap((commits, walk) =>
      [...groupBy(commits, ({ authored }) => authored - (authored % DAY))]
        .map(([start, ofDay]) => ({ start, print: printOf(`${walk} ${ofDay.map(({ id }) => id).sort()}`) }))
        .sort((a, b) => a.start - b.start),
    );
  });
  return (until) => printOfNumbers(days.filter(({ start }) => start <= until).map(({ print }) => print));
}
