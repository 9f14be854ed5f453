/** The texts that one function remembers may be this long together. */
const MAX_CHARS = 1_000_000;

/** Spares `read` the texts that it has just had. The edits of one turn are all weighed against the same plan and replies. */
export function rememberByText<Result>(read: (text: string) => Result): (text: string) => Result {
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
