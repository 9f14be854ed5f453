/** A memoized function drops its results once their texts add up to more than this many characters. */
const MAX_CHARS = 1_000_000;

/**
 * Caches the results of `read` for recent texts, because all edits of one turn are scored against the same plan and
 * replies.
 */
export function memoizeByText<Result>(read: (text: string) => Result): (text: string) => Result {
  const results = new Map<string, Result>();
  let chars = 0;
  return (text) => {
    if (results.has(text)) return results.get(text) as Result;
    chars += text.length;
    if (chars > MAX_CHARS) {
      results.clear();
      chars = text.length;
    }
    const result = read(text);
    results.set(text, result);
    return result;
  };
}
