// Text that a command takes from a file keeps the name of that file, so that `cat a part > tmp; mv tmp a` can be read
// as adding `part` to `a`.
import type { EditContent } from '../../model/edit.ts';
import { getOrInsert } from '../../util/collections.ts';
import { isSensitivePath } from '../secrets/sensitive.ts';
import { HOLE, isLiteral, listLiteralPieces } from './words.ts';

/**
 * Returns the text that the agent itself put into a file, which may have holes. Returns null for a file that the agent
 * did not write.
 */
export type WrittenText = (path: string) => string | null;

export const NOTHING_WRITTEN: WrittenText = () => null;

const FENCE = '\x02';
const FROM_FILE = new RegExp(`${HOLE}${FENCE}([^${FENCE}]*)${FENCE}([^${FENCE}]*)${FENCE}`, 'g');
/** This mark takes the place of a file's name when the text is a part of each line that a substitution changed. */
const SUBSTITUTION = 's///';
const MAX_WRITES = 1000;

const fromFile = (path: string, text: string): string => HOLE + FENCE + path + FENCE + text + FENCE;
/** This mark stands where lines may have been left out. */
const CUT = fromFile('', HOLE);

/** What one command has put into files so far, on top of what earlier calls did. */
export class WrittenFiles {
  readonly #earlier: WrittenText;
  readonly #writes = new Map<string, { order: number; text: string; append: boolean }[]>();
  #count = 0;

  constructor(earlier: WrittenText) {
    this.#earlier = earlier;
  }

  write(path: string, text: string, append: boolean): void {
    if (this.#count++ < MAX_WRITES)
      getOrInsert(this.#writes, path, () => []).push({ order: this.#count, text, append });
  }

  /** Returns a view of the files as they are now, which later writes do not change. */
  now(): WrittenText {
    const count = this.#count;
    return (path) => {
      if (count > MAX_WRITES || !isLiteral(path) || isSensitivePath(path)) return null;
      const writes = (this.#writes.get(path) ?? []).filter(({ order }) => order <= count);
      if (!writes.length) return this.#earlier(path);
      const start = writes.findLastIndex(({ append }) => !append);
      const texts = writes.slice(Math.max(0, start)).map(({ text }) => text);
      return (start < 0 ? (this.#earlier(path) ?? fromFile(path, HOLE)) : '') + texts.join('');
    };
  }
}

/** Returns what `cat` prints for a file. */
export function textOfFile(path: string, written: WrittenText): string {
  const text = written(path) ?? HOLE;
  return text.includes(FENCE) ? text : fromFile(path, text);
}

/** Returns what a filter prints that keeps some lines of `text` and adds `added`, as `head` and `sed` do. */
export function someLinesOf(text: string, added: string[] = [], areSubstituted = false): string {
  if (!text.includes(FENCE)) return HOLE;
  const kept = text.replace(FROM_FILE, (_, path) => fromFile(path, HOLE));
  return [kept, ...added.map((piece) => (areSubstituted ? fromFile(SUBSTITUTION, piece) : piece)), ''].join(CUT);
}

/** Removes the names of the source files from a text, and leaves a hole for each file whose text is not known. */
export function withoutSources(text: string): string {
  return text.replace(FROM_FILE, (_, path, known) => (path === SUBSTITUTION ? HOLE : known));
}

/**
 * Returns what putting `text` into `path` adds, if `text` is that file's own text with changes. Otherwise it returns
 * null.
 */
export function findInPlaceChange(path: string, text: string): EditContent | null {
  const sources = [...text.matchAll(FROM_FILE)].map(([, source]) => source);
  const isPlainCopy = sources.length === 1 && text.replace(FROM_FILE, '') === '';
  if (!sources.includes(path) || isPlainCopy) return null;
  const texts = listLiteralPieces(
    text.replace(FROM_FILE, (_, from, known) => (from === path ? HOLE : HOLE + known + HOLE)),
  );
  if (!isLiteral(text.replace(FROM_FILE, ''))) return { form: 'command', texts, reach: 'any' };
  return { form: 'command', texts, reach: sources.includes(SUBSTITUTION) ? 'marked' : 'texts' };
}
