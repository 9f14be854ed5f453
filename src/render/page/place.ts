import { namesSession } from '../../model/agent.ts';
import { ACTORS } from '../../model/verdict.ts';
import { unique } from '../../util/collections.ts';
import type { PageVerdict } from './data.ts';
import { verdicts } from './report.ts';
import { shadeOf } from './shares.ts';

const SHADES = new Set([...ACTORS, 'guess', 'bot-guess', 'unrecorded', ...verdicts.map(shadeOf)]);
export const authors = unique(verdicts.map(({ author }) => author));

/** What is on the screen. It is kept in the URL's fragment, so that links and the back button work. */
export interface Place {
  path: string | null;
  /** A line number, counted from 1, or a range such as 10-20. */
  line: string | null;
  /** The filter: a value of `shadeOf`, or the id of an author. */
  who: string | null;
  /** What is typed in the search box. */
  find: string | null;
  sort: string | null;
}

export function readPlace(): Place {
  const values = new URLSearchParams(location.hash.slice(1));
  const get = (name: keyof Place): string | null => values.get(name) || null;
  return { path: values.get('path'), line: get('line'), who: get('who'), find: get('find'), sort: get('sort') };
}

/** Returns the URL of the current place with these changes. */
export function linkTo(changes: Partial<Place>): string {
  const values = Object.entries({ ...readPlace(), ...changes }).filter(([, value]) => value !== null);
  const query = new URLSearchParams(values.map(([name, value]) => [name, String(value)]));
  return `#${query.toString().replaceAll('%2F', '/').replaceAll('%3A', ':')}`;
}

export function linkToPath(path: string, line: string | null = null): string {
  return linkTo({ path, line, find: null });
}

/** Returns the attributes of a link that changes only the filter. A null `who` clears the filter. */
export function filterLink(who: string | null): Record<string, string> {
  return { href: linkTo({ who }), 'data-who': who ?? '' };
}

/** Changes the URL without adding a step to the browser's history. */
export function amendPlace(changes: Partial<Place>): void {
  history.replaceState(null, '', linkTo(changes));
  for (const link of document.querySelectorAll<HTMLAnchorElement>('a[data-who]'))
    link.href = linkTo({ who: link.dataset.who || null });
}

/**
 * Adds `line` to the links that clear the filter. A line that the filter selected then stays selected when the filter
 * is cleared, while another filter selects its own.
 */
export function keepLineOnClearingFilter(line: string): void {
  for (const link of document.querySelectorAll<HTMLAnchorElement>('a[data-who=""]'))
    link.href = linkTo({ who: null, line });
}

/** Finds the filter that a URL means by `who`, which may be just the start of a session's id or label. */
export function findFilter(who: string): string | null {
  if (SHADES.has(who) || authors.some(({ id }) => id === who)) return who;
  const [found, other] = authors.filter(
    ({ kind, id }) => kind === 'session' && namesSession(who.replace(/^session:/, ''), id.replace('session:', '')),
  );
  return found && !other ? found.id : null;
}

export function passesFilter(who: string | null, verdict: PageVerdict): boolean {
  return who === null || who === shadeOf(verdict) || who === verdict.author.id;
}

/** Splits `cart.js:8`, `cart.js:8-10` or a compiler's `cart.js:8:3` into the path and its lines. */
export function splitLocation(location: string): { path: string; line: string | null } {
  const [, path = location, line = null] = /^(.+?):(\d+(?:[-,]\d+)?)(?::\d+)?:?$/.exec(location) ?? [];
  return { path, line };
}

/** Parses `8` or `8-10` into the first and the last line. Returns null if a file of `length` lines lacks the first. */
export function parseLines(lines: string | null, length: number): [first: number, last: number] | null {
  const [, first, last = first] = /^([1-9]\d*)(?:[-,](\d+))?$/.exec(lines ?? '') ?? [];
  return Number(first) <= Math.min(length, Number(last)) ? [Number(first), Number(last)] : null;
}
