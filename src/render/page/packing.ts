import { getOrInsert } from '../../util/collections.ts';

/**
 * Data in which equal texts and equal objects are written once. Inside an object, "7" stands for `texts[7]` and "#7"
 * for `objects[7]`, which comes earlier in the list. The last object is the whole.
 */
export interface Packed {
  texts: string[];
  objects: object[];
}

/** Packs `whole`, and applies `tidy` to every text in it. */
export function pack(whole: object, tidy: (text: string) => string): Packed {
  const { texts, objects }: Packed = { texts: [], objects: [] };
  const [byValue, byJson] = [new Map<unknown, string>(), new Map<string, string>()];
  const refer = (value: unknown): unknown => {
    if (typeof value === 'string') return getOrInsert(byValue, value, () => String(texts.push(tidy(value)) - 1));
    if (typeof value !== 'object' || value === null) return value;
    return getOrInsert(byValue, value, () => {
      const flat = mapValues(value, refer);
      return getOrInsert(byJson, JSON.stringify(flat), () => `#${objects.push(flat) - 1}`);
    });
  };
  refer(whole);
  return { texts, objects };
}

export function unpack({ texts, objects }: Packed): unknown {
  const built: object[] = [];
  const resolve = (value: unknown): unknown =>
    typeof value !== 'string' ? value : value.startsWith('#') ? built[Number(value.slice(1))] : texts[Number(value)];
  for (const flat of objects) built.push(mapValues(flat, resolve));
  return built.at(-1);
}

function mapValues(object: object, map: (value: unknown) => unknown): object {
  if (Array.isArray(object)) return object.map(map);
  const copy: Record<string, unknown> = { ...object };
  for (const key in copy) copy[key] = map(copy[key]);
  return copy;
}
