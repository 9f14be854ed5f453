import { getOrInsert } from '../../util/collections.ts';
import { parseJson } from '../../util/json.ts';
import { type Fields, fieldsOf, isFields, textOf } from '../json.ts';

export const MAX_NOTE_BYTES = 16 * 1024 * 1024;
const MAX_NAME_CHARS = 200;
const HUMAN_KEY = /^(?:h_|human$)/;

/** An AI session. The other fields are null when the note names a key that it does not explain. */
export interface NotedAgent {
  key: string;
  tool: string | null;
  session: string | null;
  model: string | null;
  /** Who ran the session, as `Name <address>` or a bare name. */
  person: string | null;
}

export interface NotedLines {
  author: NotedAgent | 'human';
  /** Line numbers from 1, inclusive, in the file as the commit left it. They may reach past its end. */
  ranges: [first: number, last: number][];
}

/** The entries of a note, by path. Where ranges overlap, the later entry stands. */
export type GitAiNote = Map<string, NotedLines[]>;

/** Reads a note of git-ai's authorship format, skipping what it cannot make sense of. */
export function readGitAiNote(bytes: Buffer): GitAiNote {
  const note: GitAiNote = new Map();
  const { attestations, metadata } = splitNote(bytes);
  if (!metadata) return note;
  const agents = new Map<string, NotedAgent | 'human'>();
  let path: string | undefined;
  for (const row of attestations.split(/\r?\n/)) {
    if (!/^[ \t]/.test(row)) {
      if (row) path = /^"(.*)"$/s.exec(row)?.[1] ?? row;
      continue;
    }
    const [key = '', ...rest] = row.trim().split(/\s+/);
    const ranges = rest.join('').split(',').flatMap(parseRange);
    if (path === undefined || ranges.length === 0) continue;
    const session = key.split('::')[0] ?? '';
    const author = getOrInsert(agents, session, () => findAuthor(session, metadata));
    getOrInsert(note, path, () => []).push({ author, ranges });
  }
  // An entry that names nobody gives way to one that does.
  for (const entries of note.values()) entries.sort((a, b) => Number(isNamed(a)) - Number(isNamed(b)));
  return note;
}

/**
 * Returns the author that a note gives for a key which another note uses, or null if this note does not explain the
 * key.
 */
export function explainKey(bytes: Buffer, key: string): NotedLines['author'] | null {
  const author = findAuthor(key, splitNote(bytes).metadata ?? {});
  return isNamed({ author }) ? author : null;
}

/** Returns the author of each of a file's lines, by index from 0. */
export function mapLinesToAuthors(entries: readonly NotedLines[], length: number): Map<number, NotedLines['author']> {
  const authors = new Map<number, NotedLines['author']>();
  // Jumping over lines that are settled keeps a note with a million overlapping ranges from taking quadratic time.
  const skips = new Int32Array(length);
  for (const { author, ranges } of entries.toReversed()) {
    for (const [first, last] of ranges) {
      const end = Math.min(last, length);
      for (let index = first - 1; index < end; ) {
        const skip = skips[index] ?? 0;
        if (!skip) authors.set(index, author);
        skips[index] = Math.max(skip, end);
        index = skip || index + 1;
      }
    }
  }
  return authors;
}

export function isNamed({ author }: Pick<NotedLines, 'author'>): boolean {
  return author === 'human' || author.tool !== null;
}

function splitNote(bytes: Buffer): { attestations: string; metadata: Fields | null } {
  const text = bytes.toString().replace(/^\ufeff/, '');
  const divider = /^---\r?$/m.exec(text);
  const metadata = divider && parseJson(text.slice(divider.index + 3));
  return { attestations: text.slice(0, divider?.index), metadata: isFields(metadata) ? metadata : null };
}

function parseRange(text: string): NotedLines['ranges'] {
  const [, first, last = first] = /^(\d{1,9})(?:-(\d{1,9}))?$/.exec(text) ?? [];
  return Number(first) >= 1 && Number(last) >= Number(first) ? [[Number(first), Number(last)]] : [];
}

function findAuthor(key: string, { sessions, prompts }: Fields): NotedAgent | 'human' {
  if (HUMAN_KEY.test(key)) return 'human';
  const record = fieldsOf(fieldsOf(sessions)[key] ?? fieldsOf(prompts)[key]);
  const agent = fieldsOf(record.agent_id);
  const name = (value: unknown): string | null => {
    const given = textOf(value)?.slice(0, MAX_NAME_CHARS);
    return given && given !== 'unknown' ? given : null;
  };
  if (agent.tool === 'human') return 'human';
  return {
    key,
    tool: name(agent.tool),
    session: name(agent.id),
    model: name(agent.model),
    person: name(record.human_author),
  };
}
