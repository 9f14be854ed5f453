import { REDACTED } from '../../model/edit.ts';
import { hashOf } from '../../util/hash.ts';
import { PIECE, withoutTerms } from './shapes.ts';

/**
 * A candidate is a run of the characters that generated secrets are made of. A colon is included so that an address
 * stays in one piece.
 */
const CANDIDATE = /[\w+/~!@#$%^&*?.:=\\-]{12,}/g;
/** These characters part a name from its value, so no secret is taken to span one. */
const FIELD = /[^.:=\\]+/g;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi;
const RUN = /[A-Za-z\d]+/g;

/** A full SHA-1 commit id, or an abbreviated one. */
const COMMIT_ID = /^(?:g?[\da-f]{7,20}|[\da-f]{40})$/;
/** A SHA-256 id has the shape of the most common generated key, so it stays only in a line that is about hashes. */
const LONG_ID = /^[\da-f]{64}$/;
const ABOUT_HASHES = /\b(?:git|commits?|revert|cherry|rebase|merge|bisect|sha-?256|digest|checksum)\b/i;
const FILE_PATH =
  /^(?:[A-Za-z]:|\.{1,2}|~|\$\w+|file:\/\/)?[/\\][\w.@-]*[a-z]{3}[\w.@-]*[/\\]|^[\w.@-]+[/\\].*\.[a-z]\w{0,4}(?::\d+)*\.?$/;

/** For each letter from a to z, the letters that follow it in 98.5% of the pairs in English words and identifiers. */
const FOLLOWERS = `abcdfgiklmnprstuvwy aceilorstuy acehiklmorstuy adegilorsu abcdefghijlmnopqrstuvwxy aefilorstuy
  aeghilnorsu aehimortuy abcdefgklmnoprstvxz aeosu deinsu acdefilnopstuvy abeilmopsu acdefgiklmnopstuvwy
  abcdefgiklmnoprstuvwx adehiloprstuy u abcdefgiklmnoprstuvwy acefhiklmnopstuwy acdefhilmoprstuwy abcdefgilmnoprst aeio
  aehilnors aceipt eilmnopst aei`.split(/\s+/);
const NUMERONYM = /^(?:i18n|l10n|a11y|o11y|e2e|k8s)$/i;
const SHORT_WORD = /^(?:a[st]|by|db|do|go|i[dfnos]|js|m[dsy]|no|o[fknrs]|t[os]|u[ip])$/;
/** A word may have one unusual pair of letters for every so many letters. */
const LETTERS_PER_UNUSUAL_PAIR = 5;
const STRAY_LETTERS_PER_PAIR = 3;
/** A run of this many digits is a number, such as a year or a port, and says nothing either way. */
const MIN_NUMBER_DIGITS = 4;
/** A secret has at least this many characters that belong to no word, and they make up this share of it. */
const MIN_STRAY_CHARS = 10;
const MIN_STRAY_SHARE = 0.5;
/**
 * The names of people and products follow no language's rules, so a text shaped like a name needs more characters that
 * belong to no word.
 */
const NAME = /^(?:[A-Z]?[a-z]+|[A-Z]+)(?:[/_-](?:[A-Z]?[a-z]+|[A-Z]+|\d+))*$/;
const MIN_STRAY_CHARS_IN_NAME = 15;
/** A list of short labels, such as `H1/H3/H4`, is no secret. */
const SHORT_LABELS = /^[A-Za-z\d]{1,3}(?:[/_+-][A-Za-z\d]{1,3})*$/;

/** A stretch of letters and digits, with the counts of its characters that are in words and that are not. */
interface Stretch {
  start: number;
  end: number;
  inWords: number;
  stray: number;
}

/** The same names and paths come again and again, so the hashes of candidates that hold no secret are remembered. */
const harmless = new Set<number>();
const MAX_REMEMBERED = 50_000;

/** Redacts each word that looks generated, whatever stands before it. Commit ids, UUIDs, paths and identifiers stay. */
export function redactRandomWords(text: string): string {
  return text.replace(CANDIDATE, (candidate: string, offset: number) => {
    const hash = hashOf(candidate);
    if (harmless.has(hash)) return candidate;
    const keepsLongIds = candidate.length >= 64 && ABOUT_HASHES.test(lineAround(text, offset, candidate.length));
    const kept = isFilePath(candidate)
      ? candidate
      : candidate.replace(FIELD, (field) => redactField(field, keepsLongIds));
    if (harmless.size === MAX_REMEMBERED) harmless.clear();
    if (kept === candidate && !keepsLongIds) harmless.add(hash);
    return kept;
  });
}

function isFilePath(candidate: string): boolean {
  const path = candidate.slice(candidate.indexOf('=') + 1);
  return !/[?&=]/.test(path) && FILE_PATH.test(path) && !/^[\w-]+(?:\.[\w-]+)+\//.test(path);
}

function redactField(field: string, keepsLongIds: boolean): string {
  if (field.length < MIN_STRAY_CHARS) return field;
  return findStretches(field, keepsLongIds)
    .filter((stretch) => isRandom(field.slice(stretch.start, stretch.end), stretch))
    .reduceRight((kept, { start, end }) => kept.slice(0, start) + REDACTED + kept.slice(end), field);
}

function isRandom(text: string, { inWords, stray }: Stretch): boolean {
  const fewest = NAME.test(text) ? MIN_STRAY_CHARS_IN_NAME : MIN_STRAY_CHARS;
  return stray >= fewest && stray >= MIN_STRAY_SHARE * (inWords + stray) && !SHORT_LABELS.test(text);
}

/**
 * Finds the stretches that may be secrets. A symbol does not end a stretch, but a run of nothing but words does, and so
 * does an id.
 */
function findStretches(field: string, keepsLongIds: boolean): Stretch[] {
  const stretches: Stretch[] = [];
  let open: Stretch | undefined;
  for (const { 0: run, index: start } of field.replace(UUID, (uuid) => 'a'.repeat(uuid.length)).matchAll(RUN)) {
    const isId = COMMIT_ID.test(run) || /^a{36}$/.test(run) || (keepsLongIds && LONG_ID.test(run));
    const { inWords, stray } = isId ? { inWords: run.length, stray: 0 } : countCharacters(run);
    const end = start + run.length;
    if (stray === 0 && inWords > 2) open = undefined;
    else if (open) Object.assign(open, { end, inWords: open.inWords + inWords, stray: open.stray + stray });
    else {
      open = { start, end, inWords, stray };
      stretches.push(open);
    }
  }
  return stretches;
}

function countCharacters(run: string): Pick<Stretch, 'inWords' | 'stray'> {
  // Hexadecimal digits spell words and numbers by chance.
  if (/^(?=.*\d)(?=.*[a-f])[\da-f]{20,}$/i.test(run)) return { inWords: 0, stray: run.length };
  const counts = { inWords: 0, stray: 0 };
  if (/^\d+$/.test(run)) return counts;
  if (NUMERONYM.test(run)) return { inWords: run.length, stray: 0 };
  for (const piece of withoutTerms(run).match(PIECE) ?? []) {
    if (/\d/.test(piece)) counts.stray += piece.length < MIN_NUMBER_DIGITS ? piece.length : 0;
    else {
      const stray = countStrayLetters(piece.toLowerCase());
      counts.stray += stray;
      counts.inWords += piece.length - stray;
    }
  }
  return counts;
}

/**
 * Counts the letters that belong to no word. A name or a compound has a few unusual pairs of letters, so each pair
 * counts only against the letters around it.
 */
function countStrayLetters(letters: string): number {
  // Doubled letters spell the format of a date, or a placeholder.
  if (/^(?:(.)\1+t?)+$/.test(letters.slice(0, 14))) return 0;
  if (letters.length < 3 || !/[aeiouy]/.test(letters)) return SHORT_WORD.test(letters) ? 0 : letters.length;
  let unusual = 0;
  for (let index = 1; index < letters.length; index++)
    if (!FOLLOWERS[letters.charCodeAt(index - 1) - 97]?.includes(letters.charAt(index))) unusual++;
  const isWord = unusual * LETTERS_PER_UNUSUAL_PAIR <= letters.length;
  return isWord ? 0 : Math.min(letters.length, unusual * STRAY_LETTERS_PER_PAIR);
}

function lineAround(text: string, offset: number, length: number): string {
  const before = text.slice(Math.max(0, offset - 80), offset + length);
  return before.slice(before.lastIndexOf('\n') + 1);
}
