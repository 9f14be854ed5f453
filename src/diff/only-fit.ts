/**
 * Returns the index in `all` of each of `some` lines, if they occur there in their order and can do so in only one way.
 */
export function findOnlyFit(some: readonly string[], all: readonly string[]): number[] | null {
  const earliest: number[] = [];
  for (const line of some) {
    const index = all.indexOf(line, (earliest.at(-1) ?? -1) + 1);
    if (index < 0) return null;
    earliest.push(index);
  }
  // The fit is ambiguous if a line occurs again before the position of the next line.
  const isLatest = (index: number, at: number): boolean =>
    all.lastIndexOf(some[at] as string, (earliest[at + 1] ?? all.length) - 1) === index;
  return earliest.every(isLatest) ? earliest : null;
}
