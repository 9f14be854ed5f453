import type { Gate } from '../model/reader.ts';
import { getOrInsert } from '../util/collections.ts';
import { redact, redactLines, redactProse, withoutAccount } from './secrets.ts';

type Fields = Record<string, unknown>;

/** The fields that hold what people wrote about the code. All other text is redacted by the rules for code. */
const PROSE = new Set(['subject', 'squashedSubjects', 'trailers', 'branch', 'message']);

/**
 * These values replace the fields of the same names anywhere inside an object whose `path` or `oldPath` is a file for
 * secrets.
 */
const WITHHELD: Fields = { text: '', hunks: [], command: null, content: { form: 'touch' } };

/**
 * Gives a result as a reader other than the user may see it. Every string in it is redacted, whichever field holds it,
 * so a new field needs no rule. An object about a file for secrets loses that file's text.
 * The result itself is not changed, and objects that were shared in it are still shared in the copy.
 */
export function release<Result>(result: Result, { prompts, withholds }: Pick<Gate, 'prompts' | 'withholds'>): Result {
  const copies = new Map<object, unknown>();
  const [code, prose] = [new Map<string, string>(), new Map<string, string>()];
  const secretFiles = new Map<string, boolean>();
  const isSecret = (path: unknown): boolean =>
    typeof path === 'string' && getOrInsert(secretFiles, path, () => withholds(path));
  const isAboutSecrets = (value: unknown): boolean =>
    isObject(value) && (isSecret(value.path) || isSecret(value.oldPath));

  function pass(value: unknown, field: string, isWithheld: boolean): unknown {
    if (typeof value === 'string')
      return PROSE.has(field)
        ? getOrInsert(prose, value, () => redactProse(value))
        : getOrInsert(code, value, () => redact(withoutAccount(value)));
    if (!isObject(value)) return value;
    return getOrInsert(copies, value, () => {
      if (Array.isArray(value)) return passList(value, field, isWithheld);
      if (value instanceof Set) return new Set(passList([...value], field, isWithheld));
      if (!(value instanceof Map)) return passFields(value, field, isWithheld);
      return new Map(
        [...value].map(([key, item]) => [
          pass(key, field, isWithheld),
          pass(item, field, isWithheld || isAboutSecrets(key)),
        ]),
      );
    });
  }

  function passList(list: unknown[], field: string, isWithheld: boolean): readonly unknown[] {
    if (!isWithheld && list.every(isLine)) {
      const texts = redactLines(list.map(({ text }) => text));
      return list.map((line, index) => getOrInsert(copies, line, () => passFields(line, field, false, texts[index])));
    }
    const isCode = !PROSE.has(field) && list.every((item) => typeof item === 'string');
    if (isCode && !isWithheld) return redactLines(list);
    return list.map((item) => (isCode ? '' : pass(item, field, isWithheld)));
  }

  /**
   * Copies an object and redacts its fields. For a line of a file, `text` is the line's text, already redacted together
   * with the neighbouring lines.
   */
  function passFields(object: Fields, field: string, isInsideSecrets: boolean, text?: string): Fields {
    // A commit, known by its `subject`, is about many files, so it is not withheld along with one of them.
    const isWithheld = isAboutSecrets(object) || (isInsideSecrets && !('subject' in object));
    const copy = { ...object };
    for (const key in object) {
      const value = object[key];
      if (typeof value !== 'string' && !isObject(value)) continue;
      if (isWithheld && key in WITHHELD) copy[key] = WITHHELD[key];
      else if (key === 'text' && text !== undefined) copy[key] = text;
      else if (field === 'shared' && key === 'prompt') copy[key] = prompts ? redactProse(value as string) : null;
      else copy[key] = pass(value, field === 'range' && key === 'name' ? 'branch' : key, isWithheld);
    }
    return copy;
  }

  return pass(result, '', false) as Result;
}

function isObject(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null;
}

/**
 * Whether a value is a line of a file. Reasons and events have a `text` too, but a secret cannot span two of them, and
 * their `kind` field tells them apart from lines.
 */
function isLine(value: unknown): value is Fields & { text: string } {
  return isObject(value) && typeof value.text === 'string' && !('kind' in value);
}
