import { namesSession } from '../../model/agent.ts';
import { ACTORS } from '../../model/verdict.ts';
import { unique } from '../../util/collections.ts';
import type { PageVerdict } from './data.ts';
import { verdicts } from './report.ts';
import { shadeOf } from './shares.ts';

const SHADES = new Set([...ACTORS, 'guess', 'bot-guess', 'unrecorded', ...verdicts.map(shadeOf)]);
export const authors = unique(verdicts.map(({ author }) => author));

/** What is on the screen. It lives in the address, so that links and the back button work. */
export interface Place {
  path: string | null;
  /** A line from 1, or a range such as 10-20. */
  line: string | null;
  /** A shade, or the id of an author. */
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

export function linkToPath(path: string, line: string | null = null): string {
  return linkTo({ path, line, find: null });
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

/** The filter that an address means by `who`, which may give just the start of a session's id or label. */
export function findFilter(who: string): string | null {
  if (SHADES.has(who) || authors.some(({ id }) => id === who)) return who;
  const [found, other] = authors.filter(
    ({ kind, id }) => kind === 'session' && namesSession(who.replace(/^session:/, ''), id.replace('session:', '')),
  );
  return found && !other ? found.id : null;
}

export function matches(who: string | null, verdict: PageVerdict): boolean {
  return who === null || who === shadeOf(verdict) || who === verdict.author.id;
}

/** Splits `cart.js:8`, `cart.js:8-10` or a compiler's `cart.js:8:3` into the path and its lines. */
export function splitLocation(location: string): { path: string; line: string | null } {
  const [, path = location, line = null] = /^(.+?):(\d+(?:[-,]\d+)?)(?::\d+)?:?$/.exec(location) ?? [];
  return { path, line };
}

/** The first and the last line of `8` or `8-10`, if a file of this length has the first. */
export function parseLines(lines: string | null, length: number): [first: number, last: number] | null {
  const [, first, last = first] = /^([1-9]\d*)(?:[-,](\d+))?$/.exec(lines ?? '') ?? [];
  return Number(first) <= Math.min(length, Number(last)) ? [Number(first), Number(last)] : null;
}
