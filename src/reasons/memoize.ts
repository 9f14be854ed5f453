/** A memoized function drops its results once their texts add up to more than this many characters. */
const MAX_CHARS = 1_000_000;
/** Each result counts as this many characters more, since that of a short text takes more room than the text. */
const CHARS_PER_RESULT = 40;

/**
 * Caches the results of `read` for recent texts, because all edits of one turn are scored against the same plan and
 * replies.
 */
export function memoizeByText<Result>(read: (text: string) => Result): (text: string) => Result {
  const results = new Map<string, Result>();
  let chars = 0;
  return (text) => {
    const known = results.get(text);
    if (known !== undefined) return known;
    if (chars > MAX_CHARS) {
      results.clear();
      chars = 0;
    }
    chars += text.length + CHARS_PER_RESULT;
    const result = read(text);
    results.set(text, result);
    return result;
  };
}
