import type { EditContent } from '../../model/edit.ts';
import { getOrInsert } from '../../util/collections.ts';
import { followCommand, type ShellCommand } from './commands.ts';
import { type Effect, editsTo, findCopyEffects, OPAQUE } from './effect.ts';
import { findInPlaceChange, NOTHING_WRITTEN, textOfFile, withoutSources } from './file-text.ts';
import { findGitEffects, findJjEffects, findPatchEffects } from './git.ts';
import { readPerlCall, readSedCall } from './in-place.ts';
import { FROM_GIT } from './printed.ts';
import { READERS } from './readers.ts';
import { readAwkCall } from './scripts/awk.ts';
import { findScriptEffects } from './scripts/call.ts';
import { HOLE, isLiteral, listLiteralPieces, listOperands, resolvePath } from './words.ts';

type FirstEdit = { rank: number; content: EditContent };

export type StepEffect = Effect &
  Pick<ShellCommand, 'cwd' | 'conditional' | 'guarded' | 'background'> & { args?: string[] };

/** What a call's input says it does to files, and all the text that it spells out. */
export interface CallEffects {
  effects: StepEffect[];
  text: string;
}

const LAYOUT: EditContent = { form: 'command', texts: [], reach: 'layout' };

/** Like the `READERS`, these programs write no source file, though a person may save one while they run. */
const HARMLESS =
  /^(?:|sleep|wait|kill|mkdir|rmdir|touch|chmod|chown|mktemp|export|local|declare|set|unset|shift|read|exit|return|break|continue|pushd|popd|command|env|sort|uniq|awk|sed|tree|find|less|more|pgrep|lsof|xxd|base64|paste|fold)$/;
const CHECK =
  /^(?:(?:npm|pnpm|yarn|bun|mise|make|just|deno)(?: run)? (?:t|test|lint|typecheck)(?::\S+)?|(?:go|cargo|dotnet|mvn|swift|mix) (?:test|vet|check|build|clippy)|node --test|pytest|unittest|jest|vitest|mocha|rspec|phpunit|mypy|pyright|eslint|shellcheck|golangci-lint run|tsc .*--noEmit|gh (?:pr|issue|run) (?:view|list|checks|diff|create|comment|watch)|gh api)(?: |$)/;
const CHECK_THAT_WRITES = /[ :](?:-u|-{1,2}update\S*|--snapshot-update|-{0,2}fix|--write)(?: |$)/;
/** The arguments after a match of this pattern are options and the files to format. */
const FORMATTER =
  /^(?:(?:prettier|biome format)(?=.* (?:--write|-w)\b)|(?:gofmt|gofumpt|shfmt)(?=.* -w\b)|clang-format(?=.* -i\b)|(?:black|rustfmt|ruff format|deno fmt|dprint fmt)(?!.* --(?:check|diff)\b))(?= |$)/;
/**
 * A fixer changes a word here and there, and its command does not show which. So it is credited only with what a
 * formatter can change.
 */
const FIXER =
  /^(?:(?:ruff check|golangci-lint run|biome (?:check|lint)|\S+)(?=.* --fix(?: |$))|biome (?:check|lint)(?=.* --(?:write|apply\S*)\b)|goimports(?=.* -w\b)|rubocop(?=.* (?:-[aA]|--autocorrect\S*)\b)|(?:autopep8|autoflake|yapf)(?=.* (?:-i|--in-place)\b)|isort(?!.* --(?:check|diff)))(?= |$)/;
const FORMATTER_OPTION =
  /^(?:--(?:config\S*|ignore-path|log-level|parser|line-length|edition|ext|rule|select)|-c|-local)$/;
const BACKUP_ENDING = /(?:\.(?:bak|backup|orig|old)|~)$/;

/** Returns what a command's text says that it does to files, in order. Steps that change nothing are left out. */
export function findEffects(command: string, cwd: string | null, written = NOTHING_WRITTEN): StepEffect[] {
  const effects = followCommand(command, cwd, written).steps.flatMap((step) => {
    const outputs = step.redirects.map(({ path, text, append }) => describeOutput(path, text, append));
    const { conditional, guarded, background } = step;
    const common = { cwd: step.cwd, args: step.args, conditional, guarded, background };
    return [...findProgramEffects(step), ...outputs].map((effect) => ({ ...common, ...effect }));
  });
  const firstEdits = new Map<string, FirstEdit>();
  return effects.map((effect) => {
    if (effect.kind !== 'edit') return effect;
    getOrInsert(firstEdits, effect.path, () => ({ rank: firstEdits.size, content: effect.content }));
    return restoresBackup(effect, firstEdits) ? asImport(effect) : effect;
  });
}

/**
 * Whether a copy puts a file's backup back in its place. The file then has the text that it had before, whoever wrote
 * that.
 */
function restoresBackup(
  { path, content }: Extract<Effect, { kind: 'edit' }>,
  firstEdits: Map<string, FirstEdit>,
): boolean {
  if (content.form !== 'copy') return false;
  if (content.from.replace(BACKUP_ENDING, '') === path) return true;
  const [ofFile, ofBackup] = [firstEdits.get(path), firstEdits.get(content.from)];
  if (!ofFile || !ofBackup || ofBackup.rank > ofFile.rank) return false;
  return ofBackup.content.form === 'copy' && ofBackup.content.from === path;
}

function asImport({ content: _, ...effect }: Extract<StepEffect, { kind: 'edit' }>): StepEffect {
  return { ...effect, kind: 'import' };
}

function describeOutput(path: string, printed: string, append: boolean): Effect {
  if (printed === FROM_GIT) return { kind: 'import', path };
  const sourced = printed.replaceAll(FROM_GIT, HOLE).replaceAll('\r\n', '\n');
  const change = append ? null : findInPlaceChange(path, sourced);
  if (change) return { kind: 'edit', path, content: change };
  const text = withoutSources(sourced);
  if (isLiteral(text) && !append) return { kind: 'edit', path, content: { form: 'write', text, created: null } };
  const texts = isLiteral(text) ? [text] : listLiteralPieces(text);
  const reach = isLiteral(text) ? 'texts' : append ? 'end' : 'any';
  return { kind: 'edit', path, content: { form: 'command', texts, reach } };
}

function findProgramEffects(step: ShellCommand): Effect[] {
  const { program, args, cwd, input, written } = step;
  if (program === 'git') return findGitEffects(step);
  if (program === 'jj') return findJjEffects(step);
  if (program === 'patch') {
    const file = args.includes('-i') ? args[args.indexOf('-i') + 1] : listOperands(args)[1];
    return args.includes('--dry-run') ? [] : findPatchEffects(step, file);
  }
  if (program === 'rm' || program === 'unlink') return editsTo(listOperands(args), cwd, { form: 'delete' });
  if (program === 'cp' || program === 'mv')
    return findCopyEffects(args, cwd, program === 'mv').map((one) => putInPlace(one, step));
  if (program === 'tee' || program === 'sponge') {
    const append = args.includes('-a') || args.includes('--append');
    const files = listOperands(args).filter((file) => !file.startsWith('/dev/'));
    return files.map((file) => describeOutput(resolvePath(file, cwd), input, append));
  }
  const sed = /^g?sed$/.test(program) ? readSedCall(args, (file) => textOfFile(resolvePath(file, cwd), written)) : null;
  const inPlace = sed?.inPlace ? sed : program === 'perl' ? readPerlCall(args) : null;
  const respaced = /^(?:dos2unix|unix2dos)$/.test(program)
    ? listOperands(args)
    : inPlace?.onlyRespaces && inPlace.files;
  // A change of white space leaves the text that was there, just as when git brings it in.
  if (respaced) return respaced.map((file) => ({ kind: 'import', path: resolvePath(file, cwd) }));
  if (inPlace && (sed || inPlace.content.reach !== 'any')) return editsTo(inPlace.files, cwd, inPlace.content);
  const awk = /^g?awk$/.test(program) && args.includes('inplace') ? readAwkCall(args, () => HOLE) : null;
  if (awk) return editsTo(awk.files, cwd, { form: 'command', texts: awk.texts, reach: 'pieces' });
  const ofScript = findScriptEffects(step);
  if (ofScript) return ofScript;

  const line = [program, ...args].join(' ');
  const formatter = FORMATTER.exec(line) ?? FIXER.exec(line);
  if (formatter) {
    const files = listOperands(args.slice(formatter[0].split(' ').length - 1), FORMATTER_OPTION);
    const named = files.filter((file) => /[^./]\.\w+$/.test(file));
    const edits = editsTo(named, cwd, LAYOUT);
    return named.length && named.length === files.length ? edits : [...edits, ...OPAQUE];
  }
  if (/^gh pr (?:checkout|merge)\b/.test(line)) return [{ kind: 'import', path: HOLE }];
  if (/^(?:find .* -(?:exec|ok|delete|fprint)|sort .*-o|awk .*(?:inplace|>|system))/s.test(line)) return OPAQUE;
  if (READERS.has(program) || HARMLESS.test(program)) return [];
  return CHECK.test(line) && !CHECK_THAT_WRITES.test(line) ? [] : OPAQUE;
}

/** A temporary file that was built from a file, and then takes its place, is an edit of that file. */
function putInPlace(effect: Effect, { written }: ShellCommand): Effect {
  if (effect.kind !== 'edit' || effect.content.form !== 'copy') return effect;
  const text = written(effect.content.from);
  return text !== null && findInPlaceChange(effect.path, text) ? describeOutput(effect.path, text, false) : effect;
}
