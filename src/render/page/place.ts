import type { PageVerdict } from './data.ts';
import { report } from './report.ts';

/** What is on the screen. It lives in the address, so that links and the back button work. */
export interface Place {
  path: string | null;
  /** From 1. */
  line: string | null;
  /** A shade, or the id of a party. */
  who: string | null;
  /** What is typed in the search box. */
  find: string | null;
  sort: string | null;
}

export function currentPlace(): Place {
  const values = new URLSearchParams(location.hash.slice(1));
  const get = (name: keyof Place): string | null => values.get(name) || null;
  return { path: values.get('path'), line: get('line'), who: get('who'), find: get('find'), sort: get('sort') };
}

/** The address of the current place with these changes. */
export function linkTo(changes: Partial<Place>): string {
  const values = Object.entries({ ...currentPlace(), ...changes }).filter(([, value]) => value !== null);
  const query = new URLSearchParams(values.map(([name, value]) => [name, String(value)]));
  return `#${query.toString().replaceAll('%2F', '/').replaceAll('%3A', ':')}`;
}

export function linkToPath(path: string): string {
  return linkTo({ path, line: null, find: null });
}

/** The attributes of a link that sets the filter, or with null clears it, and keeps all else. */
export function filterLink(who: string | null): Record<string, string> {
  return { href: linkTo({ who }), 'data-who': who ?? '' };
}

/** Changes the address without a step in the history. */
export function amendPlace(changes: Partial<Place>): void {
  history.replaceState(null, '', linkTo(changes));
  for (const link of document.querySelectorAll<HTMLAnchorElement>('a[data-who]'))
    link.href = linkTo({ who: link.dataset.who || null });
}

/** A line that the filter picked stays when the filter is cleared, and gives way to another filter's. */
export function keepOnClearing(line: string): void {
  for (const link of document.querySelectorAll<HTMLAnchorElement>('a[data-who=""]'))
    link.href = linkTo({ who: null, line });
}

export function matches(who: string | null, { shade, party }: PageVerdict): boolean {
  return who === null || who === shade || who === report.parties[party]?.id;
}
