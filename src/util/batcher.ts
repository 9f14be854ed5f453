import { setImmediate } from 'node:timers/promises';

/** Makes a function that collects what it is given in one turn of the event loop, and then does `work` once for all. */
export function makeBatcher<Item, Result = void>(
  work: (items: Item[]) => Promise<Result> | Result,
): (item: Item) => Promise<Result> {
  const items: Item[] = [];
  let done: Promise<Result>;
  return (item) => {
    if (items.push(item) === 1) done = setImmediate().then(() => work(items.splice(0)));
    return done;
  };
}
