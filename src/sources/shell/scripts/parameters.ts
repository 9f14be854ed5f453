import { getOrInsert } from '../../../util/collections.ts';

/** A call, a list or a dictionary in a script. */
export interface Group {
  opener: string;
  /** The function that is called, or ''. */
  callee: string;
  items: string[];
  parent: Group | undefined;
  /** The code of the statement that the group stands in. */
  statement: string;
}

/** These functions look for the text in their first argument. */
export const SEEKS =
  /(?:^|\.)(?:replace(?:All)?|g?subn?!?|r?index|(?:last)?[iI]ndexOf|r?find(?:all|iter)?|count|r?split|r?partition|includes?\??|(?:start|end)s?_?[wW]ith\??|search|(?:full)?match(?:All|\?)?|test|compile|escape|RegExp|remove(?:prefix|suffix)?|delete|[lr]?strip|\w+_replace|strpos|str_contains)$/;
export const REPLACES = /(?:^|\.)(?:replace(?:All)?|g?subn?!?|\w+_replace)$/;
export const SOUGHT_NAME =
  /^(?:(?:old|anchor|marker|needle|expected|original|existing)\w*|\w*_old|(?:before|search|find|pattern|from)(?:_?(?:text|str|line))?)$/i;

const tableNameOf = ({ statement }: Group): string | undefined => /^(\w+) = (?:new Set)?[[({]/.exec(statement)?.[1];

/** The names by which a script's functions and loops receive their values, and what it does with each name. */
export class Parameters {
  /** Whether the script looks for any text that it holds under a name. */
  readonly seeksByName: boolean;
  readonly #functions = new Map<string, string[]>();
  readonly #loops: { names: string[]; statement: string }[] = [];
  /** The lists in which the script looks for a text. */
  readonly #searched = new Set<string>();
  readonly #sought = new Set<string>();
  readonly #replacements = new Map<string, Group>();
  readonly #names = new Map<Group, string[] | null>();

  constructor(code: string) {
    const split = (list: string): string[] => list.split(',').map((one) => /\w+/.exec(one)?.[0] ?? '');
    const definitions =
      /\b(?:def|function) (\w+) ?\(([^()]*)\)|\b(\w+) = (?:async )?(?:\(([^()]*)\) ?=>|lambda ([^:\n]*):)|\bsub (\w+)\s+my ?\(([^()]*)\)/g;
    for (const [, ...groups] of code.matchAll(definitions)) {
      const [name = '', list = ''] = groups.filter((part) => part !== undefined);
      this.#functions.set(name, split(list.replace(/^self, ?/, '')));
    }
    const loops =
      /\bfor ?\(?(?:(?:const|let|var) )?([\w ,()[\]]{1,200}?) (?:in|of)\b|\|([\w ,()]+)\||\(\[([\w ,]+)\]\) ?=>/g;
    for (const statement of code.split('\n')) {
      for (const [, ...lists] of statement.matchAll(loops)) {
        const list = lists.find(Boolean) ?? '';
        this.#loops.push({ names: split(/, ?[([](.*)/.exec(list)?.[1] ?? list), statement });
      }
      const searches = /\b(?:if|and|or) (?:(?! for )[^:]){1,80}? in (\w+)|\b(\w+)\.(?:includes|has|include\?)\(/g;
      for (const [, ...names] of statement.matchAll(searches)) this.#searched.add(names.find(Boolean) ?? '');
    }
    for (const { 1: callee = '', 2: list = '' } of code.matchAll(/(?<![\w.])([\w.!?]+)\((?=([^()]*))/g)) {
      const items = list.split(/, ?/);
      if (SEEKS.test(callee)) this.#sought.add(items[0] ?? '');
      if (REPLACES.test(callee))
        this.#replacements.set(items[1] ?? '', { opener: '(', callee, items, parent: undefined, statement: '' });
    }
    const tests = /\b(?:if|assert|and|or|while|not) (\w+) (?:not )?in\b|[=!]= ?(\w+)|\b(\w+) ?[=!]=|\bQ(\w+)/g;
    for (const [, ...names] of code.matchAll(tests)) this.#sought.add(names.find(Boolean) ?? '');
    this.seeksByName = [...this.#sought].some((name) => /^[A-Za-z_]/.test(name));
  }

  /**
   * Returns the names that receive the items of a group. For a dictionary, they are the names of a key and of its
   * value.
   */
  findNames(group: Group): string[] | undefined {
    const find = (): string[] | undefined => {
      if (group.callee) return this.#functions.get(group.callee.replace(/.*\./, ''));
      const length = group.opener === '{' ? 2 : group.parent ? group.items.length : 1;
      const table = new RegExp(String.raw`\b${tableNameOf(group) ?? '\\0'}\b`);
      const fitting = this.#loops.filter(({ names }) => names.length === length);
      const own = fitting.find(({ statement }) => statement === group.statement || table.test(statement));
      // A row that is nested in a table, or passed to a function, reaches its loop under another name.
      const isRow = length > 1 && group.opener !== '{';
      const seeking = isRow ? [own, ...fitting].find((loop) => loop?.names.some((name) => this.isSought(name))) : own;
      const { names } = seeking ?? own ?? {};
      return length === 1 && names ? group.items.map(() => names[0] ?? '') : names;
    };
    return getOrInsert(this.#names, group, () => find() ?? null) ?? undefined;
  }

  /** Whether the script looks among the items of a list for some text. */
  isSearched(group: Group): boolean {
    const name = tableNameOf(group);
    return !group.callee && !group.parent && name !== undefined && (this.#searched.has(name) || SOUGHT_NAME.test(name));
  }

  isSought(name: string | undefined): boolean {
    return (
      Boolean(name) &&
      !this.#replacements.has(name ?? '') &&
      (this.#sought.has(name ?? '') || SOUGHT_NAME.test(name ?? ''))
    );
  }

  /** Returns the call that puts the text with this name in place of another. */
  replacementWith(name: string | undefined): Group | undefined {
    return name ? this.#replacements.get(name) : undefined;
  }
}
