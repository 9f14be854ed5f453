/// <reference lib="dom" />

export type Child = Node | string | null | undefined | false;

/**
 * Creates an element from a selector such as `'a.tile.small'`. Strings become text nodes, so nothing on the page is
 * ever parsed as HTML.
 */
export function element(
  selector: string,
  children: Child | Child[] = [],
  attributes: Record<string, string> = {},
): HTMLElement {
  const [tag = 'div', ...classes] = selector.split('.');
  const made = document.createElement(tag);
  if (classes.length) made.className = classes.join(' ');
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  for (const child of [children].flat()) if (child) made.append(child);
  return made;
}

/** Turns each cc-blame command that a text quotes in backticks into a `code` element. */
export function withCode(text: string): Child[] {
  return text.split(/`(cc-blame [^`]*)`/).map((part, index) => (index % 2 ? element('code', part) : part));
}

export function readJson<Value>(id: string): Value {
  return JSON.parse(document.getElementById(id)?.textContent ?? 'null') as Value;
}
