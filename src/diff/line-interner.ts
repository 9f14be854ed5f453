/** How many lines are compared with the text before at once. */
const BLOCK = 16;

/** Gives equal lines one item. `exactId` counts the items from 0. */
export class LineInterner<Item extends { readonly exactId: number }> {
  readonly #make: (text: string, exactId: number) => Item;
  readonly #items = new Map<string, Item>();
  /** The text that was split last. `starts` has the offset of each line. */
  #last = { text: '', items: [] as Item[], starts: [] as number[] };
  /** By `exactId`: an index that the item has had, most likely in that text. */
  readonly #indexes: number[] = [];

  constructor(make: (text: string, exactId: number) => Item) {
    this.#make = make;
  }

  line(text: string): Item {
    let item = this.#items.get(text);
    if (!item) {
      item = this.#make(text, this.#items.size);
      this.#items.set(text, item);
      this.#indexes.push(0);
    }
    return item;
  }

  /**
   * As `splitLines` cuts them. Versions of a file are mostly alike, so after each line that is
   * looked up, whole blocks are taken over for as long as the last text went on in the same way.
   */
  lines(text: string): readonly Item[] {
    const last = this.#last;
    const items: Item[] = [];
    const starts: number[] = [];
    for (let start = 0; start < text.length; ) {
      const newline = text.indexOf('\n', start);
      const end = newline < 0 ? text.length : newline;
      const item = this.line(text.slice(start, end));
      items.push(item);
      starts.push(start);
      start = end + 1;
      for (let from = (this.#indexes[item.exactId] as number) + 1; from + BLOCK < last.items.length; from += BLOCK) {
        const [first, next] = [last.starts[from] as number, last.starts[from + BLOCK] as number];
        if (text.slice(start, start + next - first) !== last.text.slice(first, next)) break;
        for (let index = from; index < from + BLOCK; index++) {
          items.push(last.items[index] as Item);
          starts.push(start + (last.starts[index] as number) - first);
        }
        start += next - first;
      }
    }
    if (items.length > BLOCK) {
      for (let index = 0; index < items.length; index++) this.#indexes[(items[index] as Item).exactId] = index;
      this.#last = { text, items, starts };
    }
    return items;
  }
}
