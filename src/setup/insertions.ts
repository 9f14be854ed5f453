/** A text, and the stretches that were put into it, in order. Taking them out again gives the original exactly. */
export interface Extended {
  text: string;
  inserted: [at: number, length: number][];
}

export function unextended(text: string): Extended {
  return { text, inserted: [] };
}

export function insert({ text, inserted }: Extended, at: number, addition: string): Extended {
  return { text: text.slice(0, at) + addition + text.slice(at), inserted: [...inserted, [at, addition.length]] };
}

export function removeInsertions({ text, inserted }: Extended): string {
  return inserted.reduceRight((rest, [at, length]) => rest.slice(0, at) + rest.slice(at + length), text);
}
