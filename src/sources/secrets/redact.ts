import { REDACTED } from '../../model/edit.ts';
import { redactNamed } from './named.ts';
import { redactPlaced } from './placed.ts';
import { redactRandomWords } from './random-words.ts';
import { VENDOR_TOKENS } from './vendors.ts';

// Every pattern in this folder starts at a fixed word and has bounded repeats before its last part, so that time stays
// linear.

const PRIVATE_KEY = /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----)((?:(?!-----)[\s\S]){0,20000})/g;
const PRIVATE_KEY_END = /-----END [A-Z ]{0,30}PRIVATE KEY/;
const KEY_LINE = /^[ \t"'`+]{0,80}[A-Za-z\d+/=]{1,200}(?:\\n)?[ \t\r"'`+,]{0,10}$/;

/**
 * Redacts what people and agents said: prompts, replies, commands and commit messages. Nothing is matched against such
 * text, so every random-looking word can go as well.
 */
export function redactProse(text: string): string {
  return redactRandomWords(redact(text));
}

/**
 * Redacts code, where a redacted line loses its certain verdict: a secret has to be given away by its prefix, its place
 * or its name. The result has as many lines as the text.
 */
export function redact(text: string): string {
  const keyless = text.includes('PRIVATE KEY') ? redactKeyEndings(text.replace(PRIVATE_KEY, redactKey)) : text;
  return redactNamed(redactPlaced(keyless.replace(VENDOR_TOKENS, REDACTED)));
}

function redactKey(_: string, header: string, body: string): string {
  return header + body.replace(/(\\n)|[A-Za-z\d+/]{16,}=*|[A-Za-z\d+/]+=+/g, (_run, newline) => newline ?? REDACTED);
}

/** A hunk can start in the middle of a key, so that only the key's last line says what the lines above it are. */
function redactKeyEndings(text: string): string {
  const lines = text.split('\n');
  let isInKey = false;
  for (let index = lines.length - 1; index >= 0; index--) {
    const line = lines[index] as string;
    if (isInKey && KEY_LINE.test(line)) lines[index] = redactKey('', '', line);
    else isInKey = PRIVATE_KEY_END.test(line);
  }
  return lines.join('\n');
}
