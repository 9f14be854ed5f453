import type { ChangeAttribution, EditUsage, LineMatch } from '../attribution/change.ts';
import type { Edit, EditRow } from '../model/edit.ts';
import { getOrInsert } from '../util/collections.ts';

/** A run-length encoding: each three numbers are a first index, a count and a value. */
type Runs = number[];

/** An attribution as JSON. It holds no text. Matches are named by their index in `distinct`, and edits by their id. */
export interface Packed {
  mayBeRenamed: boolean;
  mayHoldMovedText: boolean;
  distinct: [LineMatch['actor'], LineMatch['confidence'], LineMatch['basis'], edit: number][];
  added: Runs;
  /** The values are the hunk, and how far the row is from the line's index. */
  editRows: [hunks: Runs, rows: Runs];
  removed: Runs;
  /** The value is how far the line has moved. */
  reformatted: Runs;
  wholeChangeMatch: number;
  latest: number;
  personMayBeLast: boolean;
  usage: [edit: number, lines?: [number, number][]][];
  matchedWeight: number;
}

export function pack({ matches, reformatted, mayBeRenamed, mayHoldMovedText }: ChangeAttribution): Packed {
  const distinct: Packed['distinct'] = [];
  const indexes = new Map<LineMatch, number>();
  const indexOf = (match: LineMatch | undefined): number =>
    match
      ? getOrInsert(
          indexes,
          match,
          () => distinct.push([match.actor, match.confidence, match.basis, match.edit.id]) - 1,
        )
      : -1;
  return {
    mayBeRenamed,
    mayHoldMovedText,
    distinct,
    added: toRuns(matches.added, indexOf),
    editRows: [toRuns(matches.editRows, ({ hunk }) => hunk), toRuns(matches.editRows, ({ row }, index) => row - index)],
    removed: toRuns(matches.removed, indexOf),
    reformatted: toRuns(reformatted, (source, index) => source - index),
    wholeChangeMatch: indexOf(matches.wholeChangeMatch),
    latest: indexOf(matches.latest),
    personMayBeLast: matches.personMayBeLast,
    usage: [...matches.usage].map(([{ id }, { whole, lines }]) => (whole ? [id] : [id, [...lines]])),
    matchedWeight: matches.matchedWeight,
  };
}

export function unpack(packed: Packed, edits: ReadonlyMap<number, Edit>): ChangeAttribution {
  const editOf = (id: number): Edit => edits.get(id) as Edit;
  const distinct = packed.distinct.map(([actor, confidence, basis, id]) => ({
    actor,
    confidence,
    basis,
    edit: editOf(id),
  }));
  const matchAt = (index: number): LineMatch => distinct[index] as LineMatch;
  const usage = packed.usage.map(([id, lines]): [Edit, EditUsage] => [
    editOf(id),
    { whole: !lines, lines: new Map(lines) },
  ]);
  // The maps are unpacked lazily, because only the usage is read of most changes.
  let added: Map<number, LineMatch> | undefined;
  let editRows: Map<number, EditRow> | undefined;
  let removed: Map<number, LineMatch> | undefined;
  return {
    mayBeRenamed: packed.mayBeRenamed,
    mayHoldMovedText: packed.mayHoldMovedText,
    reformatted: fromRuns(packed.reformatted, (shift, index) => index + shift),
    matches: {
      get added() {
        added ??= fromRuns(packed.added, matchAt);
        return added;
      },
      get editRows() {
        editRows ??= unpackRows(packed.editRows);
        return editRows;
      },
      get removed() {
        removed ??= fromRuns(packed.removed, matchAt);
        return removed;
      },
      wholeChangeMatch: distinct[packed.wholeChangeMatch],
      latest: distinct[packed.latest],
      personMayBeLast: packed.personMayBeLast,
      usage: new Map(usage),
      matchedWeight: packed.matchedWeight,
    },
  };
}

function unpackRows([hunks, rows]: Packed['editRows']): Map<number, EditRow> {
  const hunkAt = fromRuns(hunks, (hunk) => hunk);
  return fromRuns(rows, (shift, index) => ({ hunk: hunkAt.get(index) ?? 0, row: index + shift }));
}

function toRuns<Item>(items: Map<number, Item>, numberOf: (item: Item, index: number) => number): Runs {
  const runs: Runs = [];
  let [first, count, value] = [0, 0, 0];
  items.forEach((item, index) => {
    const next = numberOf(item, index);
    if (index !== first + count || next !== value) {
      if (count) runs.push(first, count, value);
      [first, count, value] = [index, 0, next];
    }
    count++;
  });
  if (count) runs.push(first, count, value);
  return runs;
}

function fromRuns<Item>(runs: Runs, itemOf: (value: number, index: number) => Item): Map<number, Item> {
  const items = new Map<number, Item>();
  for (let at = 0; at < runs.length; at += 3) {
    const first = runs[at] as number;
    const end = first + (runs[at + 1] as number);
    for (let index = first; index < end; index++) items.set(index, itemOf(runs[at + 2] as number, index));
  }
  return items;
}
