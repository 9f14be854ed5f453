import { REDACTED } from '../../model/edit.ts';
import { isReference, looksRandom } from './shapes.ts';

/** The rest of one shell command, with its quoted words and continued lines. */
const ARGUMENTS = /(?:\\\r?\n|"[^"]{0,500}"|'[^']{0,500}'|[^\n;&|]){0,2000}/.source;
const WORD = /(?<=")[^"\n]+(?=")|(?<=')[^'\n]+(?=')|[^\s"']+/.source;

interface Place {
  /** The stretches of text to look in. */
  within: RegExp;
  /** In this pattern, the first group is kept, and the second is the value to redact. */
  value: RegExp;
  isSecret?: (value: string) => boolean;
}

const isToken = (value: string): boolean => value.length >= 12 && looksRandom(value);
const command = (program: string): RegExp => new RegExp(`\\b(?:${program})\\b${ARGUMENTS}`, 'g');
const flag = (before: RegExp): RegExp => new RegExp(`(\\s${before.source}["']?)(${WORD})`, 'g');

const PLACES: Place[] = [
  { within: /:\/\/[^\s/"']{1,400}@[\w[]/g, value: /(\/\/[^:@]*:)(.+)(?=@)/g },
  { within: /:\/\/[^\s/"']{1,400}@[\w[]/g, value: /(\/\/)([^:@]+)/g, isSecret: isToken },
  {
    within: /\b(?:[Bb]earer|[Aa]uthorization["']?: ?["']?(?:[Bb]asic|[Tt]oken)) [\w.~+/-]{8,}=*/g,
    value: /( )(\S+)$/g,
    isSecret: (value) => /\d|[a-z][A-Z]/.test(value),
  },
  { within: /\b[Cc]ookie["']?[: =][^\n]{1,4000}/g, value: /([\w\]]=)([^\s;"'\\]+)/g, isSecret: isToken },
  { within: command('curl'), value: /(\s(?:-[a-zA-Z]{0,4}u ?|--(?:proxy-)?user[ =])["']?[^\s:"']{0,100}:)([^\s"']+)/g },
  { within: command('curl'), value: /(\s-b ["']?[\w.-]{1,100}=)([^\s;"']+)/g, isSecret: isToken },
  { within: command('mysql\\w{0,5}|mariadb'), value: flag(/-p/), isSecret: (value) => !/^\d+:\d+$/.test(value) },
  { within: command('(?:docker|podman|az|oc) login|mongo(?:sh|dump|restore)'), value: flag(/-p ?/) },
  { within: /\bsshpass -p[^\n]{1,200}/g, value: flag(/(?<=sshpass )-p ?/) },
  { within: command('redis-cli'), value: flag(/-a /) },
];

/** This one quick test spares most texts all the patterns of `PLACES`. */
const HINT =
  /:\/\/[^\s/]{1,400}@|earer |uthorization|ookie|curl|mysql|mariadb|mongo|sshpass|(?:docker|podman|az|oc) login|redis-cli/;

/** Redacts values that their place gives away: in an address, a header, or the password flag of a known program. */
export function redactPlaced(text: string): string {
  if (!HINT.test(text)) return text;
  return PLACES.reduce(
    (kept, { within, value, isSecret = () => true }) =>
      kept.replace(within, (stretch) =>
        stretch.replace(value, (whole, before, found) =>
          !isReference(found) && isSecret(found) ? before + REDACTED : whole,
        ),
      ),
    text,
  );
}
