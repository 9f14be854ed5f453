// A script is read by its text: it can have put the new text that it spells out into the files that it names.
import type { EditContent, Replacement } from '../../../model/edit.ts';
import { entry, groupBy, unique } from '../../../util/collections.ts';
import { isSpacePattern, spelledBy, withoutLinesOf } from '../sought.ts';
import { HOLE, isLiteral, literalPieces, resolveEscapes } from '../words.ts';
import { findMentions, type Mention } from './mentions.ts';
import { type Literal, outlineScript, type ScriptInput, type ScriptLanguage } from './outline.ts';
import type { Group } from './parameters.ts';

export interface ScriptEffects {
  /** By the path as the script spells it, which may have holes. */
  writes: { file: string; content: EditContent }[];
  /** It may change files in ways that its text does not show. */
  opaque: boolean;
}

const MAX_SCRIPT_CHARS = 200_000;
const MAX_FILES = 200;
/** A shorter text can stand inside another by chance. */
const MIN_MOVED_CHARS = 24;
/** Each match is one place where a script opens a file to write it. */
const WRITE =
  /\.write_(?:text|bytes)\(|(?:write|append|output)File|createWriteStream|\b(?:File|IO|Bun)\.write\b|file_put_contents|\binplace ?= ?(?:True|1)/g;
const OPEN = /\b(?:f?open|openSync)\b.*/g;
const TO_OPEN_FILE = /^\w+\.(?:write|writelines|puts)\(|\bfile=/;
const READ = /\bread|\.load\(|file_get_contents|<\w+>|\binplace\b|\bfor \w+ in open\(/;
const OTHER_EFFECT =
  /subprocess|shutil|FileUtils|\b(?:exec|spawn)\w*\(|\bsystem\b|\bos\.(?:re\w+|unlink)\(|\.(?:unlink|rename|rm|cp|copyFile|save|to_csv)(?:Sync)?\(/;
/** Ways of changing or removing a file's lines that spell out no text. */
const REWORKS =
  /\b(?:dumps?|stringify|sorted|sort|reversed?|upper|lower|to(?:Upper|Lower)Case|g?subn?!?|replace(?:All)?)\(/;
const REMOVES =
  /\bdel \w|\.(?:pop|splice|remove|filter|reject!?|slice|delete\w*)\b|\[[^\]\n]*:[^\]\n]*\]|\bfor \w+ in .* if |\bcontinue\b|\bunless\b/;
const TEMPORARY = /mkdtemp|mktmpdir|[tT]e?mp(?:file|dir)|TemporaryDirectory/;
const EXTENSIONS =
  `astro bash bat c cc cfg cjs clj cmake conf cpp cs csproj css csv cts dart env erb erl ex exs fs go gradle graphql
  h hcl hpp hs htm html ini ipynb java jl js json jsonc jsonl jsx kt kts less lock lua m md mdc mdx mjs mk ml mod mts nix php pl
  plist pm prisma properties proto ps1 py pyi r rb rs rst sass scala scss sh sol sql svelte svg swift tex tf toml ts tsv tsx txt
  vue xml yaml yml zig zsh`.split(/\s+/);
const FILE_NAME = new RegExp(
  String.raw`^(?:[\w@~./\0*()[\]-]*(?:[\w\0*\]]\.(?:${EXTENSIONS.join('|')})|\w/[\w.-]+\.[a-z]\w{0,9})|(?:[\w@~./\0-]*/)?(?:[A-Z][a-z]+file|README|LICENSE|CODEOWNERS|\.\w+(?:rc|ignore|config|attributes)|\.env[\w.]*))$`,
);

/** `editedFiles` are those that the interpreter itself rewrites with the script's output, as under `perl -i`. */
export function readScript(
  source: string,
  language: ScriptLanguage,
  input: ScriptInput,
  editedFiles: string[] = [],
): ScriptEffects {
  if (source.length > MAX_SCRIPT_CHARS) return { writes: [], opaque: true };
  const read = (withInput: ScriptInput): Script => new Script(source, language, withInput, editedFiles);
  const sources = new Set<string>();
  const noteSource = (file: string): string => {
    sources.add(file);
    return HOLE;
  };
  const unread = read({ ...input, read: noteSource });
  // The text of a file that the script goes on to write is what stood there before, and not a piece to put in.
  const pieces = unread.files.size ? [...sources].filter((file) => !unread.files.has(file)) : [];
  const known = new Map(pieces.map((file) => [file, input.read(file)]));
  const script = [...known.values()].some(isLiteral)
    ? read({ ...input, read: (file) => known.get(file) ?? HOLE })
    : unread;
  const writes = [...script.files.keys()].flatMap((file) =>
    script.contentsOf(file).map((content) => ({ file, content })),
  );
  const isExplained = writes.length > 0 && writes.every(({ file }) => isLiteral(file));
  return { writes, opaque: OTHER_EFFECT.test(script.code) || !isExplained };
}

/** Several lines of code in one list or call are one block of text. */
function withListsJoined(mentions: Mention[]): Mention[] {
  const isItem = ({ group, replaces, isTemplate }: Mention): boolean =>
    group !== undefined && group.opener !== '{' && !replaces && !isTemplate;
  return [...groupBy(mentions, (one) => (isItem(one) ? one.group : one)).values()].flatMap((items) => {
    const [first] = items;
    const texts = items.map(({ literal }) => literal.text.replace(/\n$/, ''));
    if (
      !first ||
      items.length === 1 ||
      !texts.some((text) => /\s/.test(text)) ||
      texts.some((text) => text.includes('\n'))
    )
      return items;
    return { ...first, literal: { text: texts.join('\n'), isPattern: false } };
  });
}

class Script {
  readonly code: string;
  /** The files that it may write, and where it names each. */
  readonly files: Map<string, Mention[]>;
  readonly #mentions: Mention[];
  readonly #sought: Set<Literal>;
  readonly #overwrites: boolean;
  readonly #texts = new Map<string, Mention[]>();
  readonly #newTexts: Mention[];

  constructor(source: string, language: ScriptLanguage, input: ScriptInput, editedFiles: string[]) {
    const outline = outlineScript(source, language, input);
    // Perl and Ruby let a call go without its brackets.
    this.code = outline.code.replace(/^((?:File\.)?(?:open|write)) (.*?)( or .*| do\b.*|$)/gm, '$1($2)$3');
    const printsToFile = editedFiles.length > 0 || /\binplace\b/.test(this.code);
    this.#mentions = findMentions({ ...outline, code: this.code }, printsToFile);
    const modes = (this.code.match(OPEN) ?? []).flatMap((call) =>
      [...call.matchAll(/§(\d+)/g)]
        .map(([, index]) => outline.literals[Number(index)]?.text ?? '')
        .filter((text) => /^(?:[wax][bt+]*|r[bt]?\+|\+?>>?(?::.*)?)$/.test(text)),
    );
    const writeCount = modes.length + (this.code.match(WRITE)?.length ?? 0);
    this.#overwrites =
      !printsToFile && !/appendFile|FILE_APPEND/.test(this.code) && modes.every((mode) => /^(?:w|>(?!>))/.test(mode));
    this.files = editedFiles.length ? new Map(editedFiles.map((file) => [file, []])) : this.#findFiles(writeCount);

    const replacing = new Set(this.#mentions.flatMap(({ literal, replaces }) => (replaces ? literal : [])));
    const paths = new Set([...this.files.values()].flat().map(({ literal }) => literal));
    this.#sought = new Set(
      this.#mentions.flatMap(({ literal, role }) =>
        role === 'sought' && !replacing.has(literal) && !paths.has(literal) ? literal : [],
      ),
    );
    const used = new Set(this.#mentions.flatMap(({ literal, role }) => (role === 'named' ? [] : literal)));
    // A function can use a name that is given further down.
    const isUsedEarlier = ({ literal, statement }: Mention): boolean => {
      const name = /^\w+/.exec(this.code.split('\n')[statement] ?? '')?.[0];
      return !used.has(literal) && new RegExp(String.raw`\b${name}\b(?! = )`).test(this.code);
    };
    this.#newTexts = this.#mentions.filter(
      (mention) =>
        (mention.role === 'other' || (mention.role === 'named' && isUsedEarlier(mention))) &&
        !this.#sought.has(mention.literal) &&
        (mention.replaces || !(paths.has(mention.literal) || FILE_NAME.test(mention.literal.text))),
    );
    this.#shareOutTexts();
  }

  contentsOf(file: string): EditContent[] {
    const mentions = this.#texts.get(file) ?? this.#newTexts;
    const replacements: Replacement[] = [];
    const pieces: string[] = [];
    let onlyRespaces = mentions.length > 0;
    for (const { literal, replaces, isTemplate } of withListsJoined(mentions)) {
      const [oldText, newText] = [replaces?.old.text ?? '', literal.text];
      if (replaces && oldText.replace(/\s/g, '') === newText.replace(/\s/g, '')) continue;
      onlyRespaces &&= !newText.trim() && [...this.#sought].every(({ text }) => isSpacePattern(text));
      if (replaces && oldText && isLiteral(oldText + newText) && !this.#movesText(oldText, newText))
        replacements.push({ oldText, newText, all: replaces.all });
      else pieces.push(isTemplate ? resolveEscapes(newText).replace(/\\(?:\d|g<\w+>)|\$[\d&]/g, HOLE) : newText);
    }
    const old = [...this.#sought].flatMap(({ text }) => [text, spelledBy(text)]);
    const texts = unique(pieces.flatMap((piece) => literalPieces(withoutLinesOf(old, piece))));

    const isRead = READ.test(this.code) && !this.#isOnlyWritten(file);
    if (this.#overwrites && !isRead && !replacements.length) {
      const isWhole =
        mentions.length === 1 && isLiteral(pieces.join('')) && texts[0] === pieces[0] && texts[0]?.endsWith('\n');
      if (isWhole && !READ.test(this.code)) return [{ form: 'write', text: texts[0] ?? '', created: null }];
      if (this.#isOnlyWritten(file)) return [{ form: 'command', texts, reach: 'any' }];
    }
    const contents: EditContent[] = replacements.length ? [{ form: 'replace', replacements }] : [];
    if (texts.length) contents.push({ form: 'command', texts, reach: 'pieces' });
    if (!contents.length && !onlyRespaces && REWORKS.test(this.code))
      contents.push({ form: 'command', texts, reach: 'marked' });
    if (!replacements.length && REMOVES.test(this.code)) contents.push({ form: 'command', texts: [], reach: 'texts' });
    return contents;
  }

  /** Where a write's path is not spelled out in place, it can be any file that the script names and does not only read. */
  #findFiles(writeCount: number): Map<string, Mention[]> {
    const targets = this.#mentions.filter(({ role }) => role === 'target');
    const patterns = targets.map(({ literal }) => literal.text).filter((path) => !isLiteral(path));
    if (targets.length < writeCount) patterns.push(HOLE);
    const used = new Set(this.#mentions.flatMap(({ literal, role }) => (role === 'named' ? [] : literal)));
    const isPassedOn = ({ role, literal, replaces, isTemplate }: Mention): boolean =>
      (role === 'named' ? !used.has(literal) : role === 'other') && !replaces && !isTemplate;
    const names = unique(
      this.#mentions.flatMap((one) => (isPassedOn(one) && FILE_NAME.test(one.literal.text) ? one.literal.text : [])),
    );
    const byText = groupBy(this.#mentions, ({ literal }) => literal.text);
    const files = new Map<string, Mention[]>();
    const isOwnFolder = /__dir(?:name|__)|__file__/.test(this.code);
    const note = (path: string, name: string): void => {
      const isElsewhere = path.includes(HOLE) && TEMPORARY.test(this.code);
      const places = byText.get(name)?.filter(({ role }) => role !== 'incidental') ?? [];
      if (!isElsewhere && files.size < MAX_FILES)
        files.set(path.replace(/^\0\//, isOwnFolder ? '' : `./${HOLE}`), places);
    };
    for (const { literal } of targets) if (isLiteral(literal.text)) note(literal.text, literal.text);
    for (const pattern of unique(patterns)) {
      const takesName = pattern.endsWith(HOLE) && names.length > 0;
      const folder = pattern.slice(0, -1);
      if (takesName) for (const name of names) note(TEMPORARY.test(this.code) ? HOLE : folder + name, name);
      for (const glob of pattern === HOLE ? this.#globs() : takesName ? [] : [pattern]) note(glob, pattern);
    }
    return files;
  }

  /** The files that a script finds for itself, such as `Path('src').rglob('*.md')`. */
  #globs(): string[] {
    if (!/glob|walk|listdir|iterdir|readdir|Dir\[/.test(this.code)) return [];
    const globs = this.#mentions.flatMap(({ literal: { text }, role }) =>
      role === 'source' && text.includes('*') ? text : [],
    );
    return (globs.length ? globs : ['*']).map(
      (glob) => `./${glob.replace(/^\*\*?\//, '*').replace(/\*\*\/\*|\*+/g, HOLE)}`,
    );
  }

  /** A text is for the file that is named beside it, else for those that are named around it. */
  #shareOutTexts(): void {
    const fileOf = new Map([...this.files].flatMap(([file, mentions]) => mentions.map((one) => [one, file] as const)));
    const order = new Map(this.#mentions.map((mention, index) => [mention, index]));
    const orderOf = (mention: Mention | undefined): number => (mention && order.get(mention)) ?? -1;
    const places = this.#mentions.filter((mention) => fileOf.has(mention));
    for (const text of this.#newTexts) {
      const nearest = (some: Mention[]): Mention | undefined =>
        some.findLast((one) => orderOf(one) < orderOf(text)) ?? some[0];
      const inStatement = places.filter(({ statement }) => statement === text.statement);
      let beside: Mention | undefined;
      for (let group: Group | undefined = text.group; group && !beside; group = group.parent)
        beside = nearest(inStatement.filter((one) => one.group === group));
      beside ??= nearest(inStatement);
      const opened = places.findLast((one) => orderOf(one) < orderOf(text));
      if (opened?.role === 'target' && TO_OPEN_FILE.test(text.group?.statement ?? '')) beside ??= opened;
      const next = places.find((one) => orderOf(one) > orderOf(text));
      const neighbours = [nearest(places)?.statement, next?.statement];
      const around = [...this.files].flatMap(([file, mentions]) => {
        const encloses = orderOf(mentions[0]) < orderOf(text) && orderOf(mentions.at(-1)) > orderOf(text);
        return encloses || mentions.some((one) => neighbours.includes(one.statement)) ? file : [];
      });
      for (const file of beside ? [fileOf.get(beside) ?? ''] : around) entry(this.#texts, file, () => []).push(text);
    }
  }

  #isOnlyWritten(file: string): boolean {
    const roles = this.files.get(file)?.map(({ role }) => role) ?? [];
    const readsByName = /\b(?:open|read\w*)\([A-Za-z_]|\b[A-Za-z_]\w*\.read_text/.test(this.code);
    return (
      !readsByName &&
      isLiteral(file) &&
      roles.includes('target') &&
      roles.every((role) => role === 'target' || role === 'named')
    );
  }

  /** Whether a replacement puts in text that the script takes from another place. */
  #movesText(oldText: string, newText: string): boolean {
    return [...this.#sought].some(
      ({ text }) =>
        text.trim().length >= MIN_MOVED_CHARS &&
        newText.includes(text.trim()) &&
        !oldText.includes(text.trim()) &&
        text.includes('\n'),
    );
  }
}
