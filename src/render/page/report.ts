import type { Tally } from '../../model/tally.ts';
import { getOrInsert, groupBy, sum } from '../../util/collections.ts';
import type { PageData, PageFile, PageVerdict } from './data.ts';
import { readJson } from './dom.ts';
import { unpack } from './packing.ts';

export const report = readJson<PageData>('data');
export const verdicts = unpack(report) as PageVerdict[];

export function verdictAt(index: number): PageVerdict {
  return verdicts[index] as PageVerdict;
}

const tallies = new Map<PageFile, Tally<PageVerdict>>();

export function tallyFile(file: PageFile): Tally<PageVerdict> {
  return getOrInsert(tallies, file, () =>
    [...groupBy(file.runs, ([, index]) => index)].map(([index, runs]) => ({
      ...verdictAt(index),
      lines: sum(runs, ([length]) => length),
    })),
  );
}

/** Reads a file's lines from the page. The list is empty when the page leaves the text out. */
export function readLines(file: PageFile): string[] {
  return readJson<string[] | null>(`text-${report.files.indexOf(file)}`) ?? [];
}
