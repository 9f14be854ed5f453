// This file works out which files a script writes, and which of the script's texts is meant for which file.
import { getOrInsert, groupBy, unique } from '../../../util/collections.ts';
import { HOLE, isLiteral } from '../words.ts';
import { isFileName } from './file-names.ts';
import { type Mention, WRITE_MODE } from './mentions.ts';
import { literalOf, type Outline } from './outline.ts';

/** For each path, the places where a script names that file. A path may have holes. */
export type NamedFiles = Map<string, Mention[]>;

const MAX_FILES = 200;
/** Each match is one place where a script opens a file to write it. */
const WRITE =
  /\.write_(?:text|bytes)\(|(?:(?:write|append|output)File(?:Sync)?|createWriteStream)\(|\b(?:File|IO|Bun)\.write\b|file_put_contents|\binplace ?= ?(?:True|1)/g;
const TO_OPEN_FILE = /^\w+\.(?:write|writelines|puts)\(|\bfile=/;
const FINDS_FILES = /glob|walk|listdir|iterdir|readdir|Dir\[/;
const TEMPORARY = /mkdtemp|mktmpdir|[tT]e?mp(?:file|dir)|TemporaryDirectory/;

/** Returns the modes in which a script opens files to write them. */
export function findWriteModes(outline: Outline): string[] {
  return (outline.code.match(/\b(?:f?open|openSync)\b.*/g) ?? [])
    .flatMap((call) => call.match(/§\d+/g) ?? [])
    .map((token) => literalOf(outline, token)?.text ?? '')
    .filter((text) => WRITE_MODE.test(text));
}

/**
 * Finds the files that a script writes. Where a write's path is not spelled out in place, it can be any file that the
 * script names and does not only read.
 */
export function findWrittenFiles(outline: Outline, mentions: Mention[]): NamedFiles {
  const { code } = outline;
  const targets = mentions.flatMap(({ role, literal }) => (role === 'target' ? literal.text : []));
  if (targets.length < findWriteModes(outline).length + (code.match(WRITE)?.length ?? 0)) targets.push(HOLE);
  const names = mentions
    .filter(({ role, replaces, isTemplate }) => role === 'other' && !replaces && !isTemplate)
    .map(({ literal }) => literal.text)
    .filter(isFileName);
  const byText = groupBy(mentions, ({ literal }) => literal.text);
  const unknownFolder = /__dir(?:name|__)|__file__/.test(code) ? '' : `./${HOLE}`;
  const folder = literalOf(outline, /\bchdir\((§\d+)/.exec(code)?.[1])?.text ?? (/\bchdir\(/.test(code) ? HOLE : '');
  const locate = (path: string): string => (folder && !path.startsWith('/') ? `${folder}/${path}` : path);
  const files: NamedFiles = new Map();
  const note = (path: string, name: string): void => {
    const places = byText.get(name)?.filter(({ role }) => role !== 'incidental') ?? [];
    if (files.size < MAX_FILES) files.set(locate(path).replace(/^\0\//, unknownFolder), places);
  };
  for (const target of unique(targets)) {
    // A test's files in a temporary folder often have the names and the text of real ones.
    if (!isLiteral(locate(target)) && TEMPORARY.test(code)) continue;
    const takesName = target.endsWith(HOLE) && names.length > 0;
    if (takesName) for (const name of unique(names)) note(target.slice(0, -1) + name, name);
    if (target !== HOLE && !takesName) note(target, target);
    if (target === HOLE && FINDS_FILES.test(code)) for (const glob of findGlobs(mentions)) note(glob, HOLE);
  }
  return files;
}

/** Returns the patterns of the files that a script finds for itself, as with `Path('src').rglob('*.md')`. */
function findGlobs(mentions: Mention[]): string[] {
  const globs = mentions.flatMap(({ literal: { text }, role }) =>
    role === 'source' && text.includes('*') ? text : [],
  );
  return (globs.length ? globs : ['*']).map((glob) => `./${glob.replace(/(?:\*\*\/)?\*+/g, HOLE)}`);
}

/**
 * Assigns each text to files. A text is for the file that is named beside it, or else for the files that are named
 * around it. A file that gets no text in this way gets all the texts that are not plainly for another file.
 */
export function assignTextsToFiles(files: NamedFiles, texts: Mention[]): Map<string, Mention[]> {
  const fileOf = new Map([...files].flatMap(([file, mentions]) => mentions.map((one) => [one, file] as const)));
  const places = [...fileOf.keys()].sort((a, b) => a.order - b.order);
  const byStatement = groupBy(places, ({ statement }) => statement);
  const shares = new Map<string, Mention[]>();
  const loose: Mention[] = [];
  for (const text of texts) {
    const nearest = (some: Mention[]): Mention | undefined =>
      some.findLast(({ order }) => order < text.order) ?? some[0];
    const inStatement = byStatement.get(text.statement) ?? [];
    let beside: Mention | undefined;
    for (let { group } = text; group && !beside; group = group.parent)
      beside = nearest(inStatement.filter((one) => one.group === group));
    const previous = nearest(places);
    if (previous?.role === 'target' && TO_OPEN_FILE.test(text.group?.statement ?? '')) beside ??= previous;
    if (!beside && inStatement.length !== 1) loose.push(text);
    beside ??= nearest(inStatement);
    const neighbours = [previous?.statement, places.find(({ order }) => order > text.order)?.statement];
    const isAround = (mentions: Mention[]): boolean =>
      mentions.some(({ statement }) => neighbours.includes(statement)) ||
      (mentions.some(({ order }) => order < text.order) && mentions.some(({ order }) => order > text.order));
    for (const [file, mentions] of files)
      if (beside ? fileOf.get(beside) === file : !mentions.length || isAround(mentions))
        getOrInsert(shares, file, () => []).push(text);
  }
  return new Map([...files.keys()].map((file) => [file, shares.get(file) ?? loose]));
}
