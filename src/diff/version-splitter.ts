/** What a line's text is turned into. The splitter notes in `lastIndex` where the line stood in the latest version. */
export interface Interned {
  lastIndex: number;
}

/** A text, its lines, and where each of those starts. `starts` has one more item, for the end of the last line's LF. */
interface Version<Item> {
  text: string;
  items: readonly Item[];
  starts: readonly number[];
}

/**
 * Makes a function that splits a text as `splitLines` does, and interns each line. Versions of a file share long runs of
 * lines, so the runs that the previous text had are compared whole and their lines are not looked up again.
 */
export function makeVersionSplitter<Item extends Interned>(intern: (line: string) => Item): (text: string) => Item[] {
  let previous: Version<Item> = { text: '', items: [], starts: [0] };
  return (text) => {
    const items: Item[] = [];
    const starts = [0];
    for (let start = 0; start < text.length; start = starts[items.length] as number) {
      const end = text.indexOf('\n', start) + 1 || text.length + 1;
      const item = intern(text.slice(start, end - 1));
      items.push(item);
      starts.push(end);
      if (previous.items[item.lastIndex] !== item) continue;
      const first = item.lastIndex + 1;
      const last = findEndOfRun(previous, first, text, end);
      const shift = end - (previous.starts[first] as number);
      for (let index = first; index < last; index++) {
        items.push(previous.items[index] as Item);
        starts.push((previous.starts[index + 1] as number) + shift);
      }
    }
    for (let index = 0; index < items.length; index++) (items[index] as Item).lastIndex = index;
    previous = { text, items, starts };
    return items;
  };
}

/** Returns the index after the lines from `first` on that `text` repeats at `offset`, each with its LF. */
function findEndOfRun({ text: old, starts }: Version<unknown>, first: number, text: string, offset: number): number {
  const shift = offset - (starts[first] as number);
  let end = first;
  let isGrowing = true;
  for (let step = 1; step > 0; step = isGrowing ? step * 2 : step >> 1) {
    const from = starts[end] as number;
    const to = starts[end + step] ?? Infinity;
    if (to <= old.length && old.slice(from, to) === text.slice(from + shift, to + shift)) end += step;
    else isGrowing = false;
  }
  return end;
}
