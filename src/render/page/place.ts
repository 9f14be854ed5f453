import type { PageVerdict } from './data.ts';

/** What is on the screen. It lives in the address, so that links and the back button work. */
export interface Place {
  path: string | null;
  /** From 1. */
  line: number | null;
  /** A shade, or the index of a party. */
  who: string | null;
}

export function currentPlace(): Place {
  const values = new URLSearchParams(location.hash.slice(1));
  return { path: values.get('path'), line: Number(values.get('line')) || null, who: values.get('who') };
}

/** The address of the current place with these changes. */
export function linkTo(changes: Partial<Place>): string {
  const values = Object.entries({ ...currentPlace(), ...changes }).filter(([, value]) => value !== null);
  const query = new URLSearchParams(values.map(([name, value]) => [name, String(value)]));
  return `#${query.toString().replaceAll('%2F', '/')}`;
}

export function linkToPath(path: string): string {
  return linkTo({ path, line: null });
}

export function matches(who: string | null, { shade, party }: PageVerdict): boolean {
  return who === null || who === shade || who === String(party);
}
