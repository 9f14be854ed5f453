// A script is never run, only read. It is taken to have put the new text that it spells out into the files that it
// names.
import { withoutSpace } from '../../../diff/substitution.ts';
import type { EditContent, Replacement } from '../../../model/edit.ts';
import { groupBy, unique } from '../../../util/collections.ts';
import { isSpacePattern, unescapePattern, withoutLinesOf } from '../sought.ts';
import { HOLE, isLiteral, listLiteralPieces, resolveEscapes } from '../words.ts';
import { isFileName } from './file-names.ts';
import { assignTextsToFiles, findWriteModes, findWrittenFiles, type NamedFiles } from './files.ts';
import { findMentions, type Mention } from './mentions.ts';
import { outlineScript, type ScriptInput, type ScriptLanguage } from './outline.ts';

export interface ScriptEffects {
  /** Each `file` is a path as the script spells it, and may have holes. */
  writes: { file: string; content: EditContent }[];
  /** The script may change files in ways that its text does not show. */
  opaque: boolean;
}

interface Script {
  code: string;
  files: NamedFiles;
  /** The texts that can be new. */
  texts: Mention[];
  /** The texts that the script looks for, which were there before. */
  sought: string[];
  /** Each of the script's writes replaces all of a file. */
  overwrites: boolean;
}

const MAX_SCRIPT_CHARS = 200_000;
const MAX_MENTIONS = 3000;
/** A shorter text can stand inside another by chance. */
const MIN_DISTINCT_CHARS = 24;
const READ = /\bread|\.load\(|file_get_contents|<\w+>|\binplace\b|\bfor \w+ in open\(/;
const READ_BY_NAME = /\b(?:open|read\w*)\([A-Za-z_]|\b[A-Za-z_]\w*\.read_text/;
const OTHER_EFFECT =
  /subprocess|shutil|FileUtils|\b(?:exec|spawn)\w*\(|\bsystem\b|\bos\.(?:re\w+|unlink)\(|\.(?:unlink|rename|rm|cp|copyFile|save|to_csv)(?:Sync)?\(/;
/** These two patterns find the ways of changing or removing a file's lines that spell out no text. */
const REWORKS =
  /\b(?:dumps?|stringify|sorted|sort|reversed?|upper|lower|to(?:Upper|Lower)Case|g?subn?!?|replace(?:All)?)\(/;
const REMOVES =
  /\bdel \w|\.(?:pop|splice|remove|filter|reject!?|slice|delete\w*)\b|\w\[[^\]{\n]*:[^\]\n]*\]|\bfor \w+ in .* if |\bcontinue\b|\bunless\b/;
/** These slices remove no text, because both parts are kept. */
const ONLY_INSERTS =
  /\[:([^\]\n]{1,40})\][^\n]{1,200}?\[\1:\]|\[([^\]:\n]{1,40}):\2\]|\.slice\(0, ?([^()\n]{1,40})\)[^\n]{1,200}?\.slice\(\3\)|\.splice\([^,\n]{1,80}, ?0,/g;

/** Returns what a script writes. `editedFiles` are the files that get the script's output, as under `perl -i`. */
export function readScript(
  source: string,
  language: ScriptLanguage,
  input: ScriptInput,
  editedFiles: string[] = [],
): ScriptEffects {
  if (source.length > MAX_SCRIPT_CHARS) return { writes: [], opaque: true };
  const sources = new Set<string>();
  const noteSource = (file: string): string => {
    sources.add(file);
    return HOLE;
  };
  let script = analyze(source, language, { ...input, read: noteSource }, editedFiles);
  // The text of a file that the script goes on to write is what stood there before, and not a piece to put in.
  const pieces = script.files.size ? [...sources].filter((file) => !script.files.has(file)) : [];
  const known = new Map(pieces.map((file) => [file, input.read(file)]));
  if ([...known.values()].some(isLiteral))
    script = analyze(source, language, { ...input, read: (file) => known.get(file) ?? HOLE }, editedFiles);
  const writes = [...assignTextsToFiles(script.files, script.texts)].flatMap(([file, texts]) =>
    describeWrites(file, texts, script).map((content) => ({ file, content })),
  );
  const isExplained = writes.length > 0 && writes.every(({ file }) => isLiteral(file));
  return { writes, opaque: OTHER_EFFECT.test(script.code) || !isExplained };
}

function analyze(source: string, language: ScriptLanguage, input: ScriptInput, editedFiles: string[]): Script {
  const outline = outlineScript(source, language, input);
  const { code } = outline;
  const printsToFile = editedFiles.length > 0 || /\binplace\b/.test(code);
  const isTooLong = (code.match(/§/g)?.length ?? 0) > MAX_MENTIONS;
  const mentions = isTooLong ? [] : findMentions(outline, printsToFile);
  const files: NamedFiles = editedFiles.length
    ? new Map(editedFiles.map((file) => [file, []]))
    : findWrittenFiles(outline, mentions);
  const paths = new Set([...files.values()].flat().map(({ literal }) => literal));
  const replacing = new Set(mentions.flatMap(({ literal, replaces }) => (replaces ? literal : [])));
  const seeking = mentions.filter(
    ({ literal, role }) => role === 'sought' && !replacing.has(literal) && !paths.has(literal),
  );
  const old = new Set(seeking.map(({ literal }) => literal));
  const texts = mentions.filter(
    ({ literal, role, replaces }) =>
      role === 'other' && !old.has(literal) && (replaces || !(paths.has(literal) || isFileName(literal.text))),
  );
  // A short line that the script only checks for stays where it is, so the same line in a new text is a new one.
  const statements = code.split('\n');
  const isOnlyChecked = ({ literal, statement }: Mention): boolean =>
    literal.text.trim().length < MIN_DISTINCT_CHARS && /^assert\b/.test(statements[statement] ?? '');
  const sought = unique(seeking.flatMap((mention) => (isOnlyChecked(mention) ? [] : mention.literal.text)));
  const appends =
    /appendFile|FILE_APPEND/.test(code) || findWriteModes(outline).some((mode) => !/^(?:w|>(?!>))/.test(mode));
  return { code, files, texts, sought, overwrites: !printsToFile && !appends };
}

function describeWrites(file: string, mentions: Mention[], script: Script): EditContent[] {
  const { code, sought } = script;
  const replacements: Replacement[] = [];
  const pieces: string[] = [];
  for (const { literal, replaces, isTemplate } of joinLists(mentions)) {
    const [oldText, newText] = [replaces?.old.text ?? '', literal.text];
    if (replaces && withoutSpace(oldText) === withoutSpace(newText)) continue;
    if (replaces && oldText && isLiteral(oldText + newText) && !movesText(oldText, newText, sought))
      replacements.push({ oldText, newText, all: replaces.all });
    else pieces.push(isTemplate ? resolveEscapes(newText).replace(/\\(?:\d|g<\w+>)|\$[\d&]/g, HOLE) : newText);
  }
  const old = sought.flatMap((text) => [text, unescapePattern(text)]);
  const texts = unique(pieces.flatMap((piece) => listLiteralPieces(withoutLinesOf(old, piece))));
  const roles = script.files.get(file)?.map(({ role }) => role) ?? [];

  if (script.overwrites && !replacements.length) {
    const isOnlyWritten =
      isLiteral(file) &&
      roles.includes('target') &&
      !roles.includes('source') &&
      !roles.includes('other') &&
      !READ_BY_NAME.test(code);
    const [text = ''] = pieces;
    const isWhole = pieces.length === 1 && texts[0] === text && text.endsWith('\n');
    if (isWhole && (isOnlyWritten || !READ.test(code) || isAllThatIsWritten(mentions, script)))
      return [{ form: 'write', text, created: null }];
    if (isOnlyWritten) return [{ form: 'command', texts, reach: 'any' }];
  }
  const contents: EditContent[] = replacements.length ? [{ form: 'replace', replacements }] : [];
  if (texts.length) contents.push({ form: 'command', texts, reach: 'pieces' });
  // Only a file that is surely written can have changed in ways that no text shows.
  if (!roles.includes('target') && roles.length > 0 && script.texts.some((text) => !mentions.includes(text)))
    return contents;
  const onlyRespaces =
    mentions.length > 0 && pieces.every((piece) => !piece.trim()) && (!pieces.length || sought.every(isSpacePattern));
  if (!contents.length && !onlyRespaces && REWORKS.test(code))
    contents.push({ form: 'command', texts, reach: 'marked' });
  if (!replacements.length && REMOVES.test(code.replace(ONLY_INSERTS, '')))
    contents.push({ form: 'command', texts: [], reach: 'texts' });
  return contents;
}

/** Several lines of code in one list or call are one block of text. */
function joinLists(mentions: Mention[]): Mention[] {
  const isItem = ({ group, replaces, isTemplate }: Mention): boolean =>
    group !== undefined && group.opener !== '{' && !replaces && !isTemplate;
  return [...groupBy(mentions, (one) => (isItem(one) ? one.group : one)).values()].flatMap((items) => {
    const [first, second] = items;
    const texts = items.map(({ literal }) => literal.text.replace(/\n$/, ''));
    const areLines = texts.some((text) => /\s/.test(text)) && !texts.some((text) => text.includes('\n'));
    return first && second && areLines
      ? { ...first, literal: { text: `${texts.join('\n')}\n`, isPattern: false } }
      : items;
  });
}

/** Whether a replacement puts in a block that the script takes from another place. */
function movesText(oldText: string, newText: string, sought: string[]): boolean {
  const blocks = sought.filter((text) => text.includes('\n')).map((text) => text.trim());
  return blocks.some(
    (block) => block.length >= MIN_DISTINCT_CHARS && newText.includes(block) && !oldText.includes(block),
  );
}

/** Whether a file's one text is, as it stands, the argument of its one write. */
function isAllThatIsWritten([mention]: Mention[], { code, files }: Script): boolean {
  const { callee = '', items = [] } = mention?.group ?? {};
  const writeCount = code.match(/\b(?:write\w*|puts|print)\b/g)?.length ?? 0;
  return /write/.test(callee) && items.every((item) => /^(?:\w+=)?§\d+$/.test(item)) && writeCount <= files.size;
}
