/** An object from someone else's JSON: any field may be missing or of any type. */
export type Fields = Record<string, unknown>;

const BACKSLASH = 92;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Returns the value if it is an object, and otherwise an empty object. */
export function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

/** Returns the objects in an array. Any other value gives an empty list. */
export function listOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isFields) : [];
}

export function textOf(value: unknown): string | null {
  return typeof value === 'string' ? value : null;
}

export function numberOf(value: unknown): number | null {
  return typeof value === 'number' ? value : null;
}

/**
 * Returns the value if it can serve as an id, a name or a path, which must be neither empty nor very long. Characters
 * that would not survive in SQLite are replaced.
 */
export function nameOf(value: unknown): string | null {
  if (typeof value !== 'string' || value === '' || value.length > 4096) return null;
  return /[\0\p{Surrogate}]/u.test(value) ? value.replace(/[\0\p{Surrogate}]/gu, '\ufffd') : value;
}

/** Whether the character at an index of JSON text has a backslash of its own before it. */
export function isEscaped(json: string, at: number): boolean {
  let backslashes = 0;
  while (json.charCodeAt(at - 1 - backslashes) === BACKSLASH) backslashes++;
  return backslashes % 2 === 1;
}
