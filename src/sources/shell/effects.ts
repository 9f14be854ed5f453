import type { EditContent } from '../../model/edit.ts';
import { entry } from '../../util/collections.ts';
import { commandsOf, type ShellCommand } from './commands.ts';
import { copies, type Effect, editsTo, OPAQUE } from './effect.ts';
import { gitEffects, patchEffects } from './git.ts';
import { perlInPlace, sedInPlace } from './in-place.ts';
import { inlineScript } from './inline-script.ts';
import { FROM_GIT } from './printed.ts';
import { READERS } from './readers.ts';
import { HOLE, isLiteral, literalPieces, operands, resolvePath } from './words.ts';

type FirstEdit = { rank: number; content: EditContent };

export type StepEffect = Effect & Pick<ShellCommand, 'conditional' | 'guarded' | 'background'>;

const ANYTHING: EditContent = { form: 'command', texts: [], reach: 'any' };
const LAYOUT: EditContent = { form: 'command', texts: [], reach: 'layout' };

/** Besides the readers: programs that write no source file, though a person may save one while they run. */
const HARMLESS =
  /^(?:|sleep|wait|kill|mkdir|rmdir|touch|chmod|chown|mktemp|export|local|declare|set|unset|shift|read|exit|return|break|continue|pushd|popd|command|env|sort|uniq|awk|sed|tree|find|less|more|pgrep|lsof|xxd|base64|paste|fold)$/;
const CHECK =
  /^(?:(?:npm|pnpm|yarn|bun|mise|make|just|deno)(?: run)? (?:t|test|lint|typecheck)(?::\S+)?|(?:go|cargo|dotnet|mvn|swift|mix) (?:test|vet|check|build|clippy)|node --test|pytest|unittest|jest|vitest|mocha|rspec|phpunit|mypy|pyright|eslint|shellcheck|golangci-lint run|tsc .*--noEmit|gh (?:pr|issue|run) (?:view|list|checks|diff|create|comment|watch)|gh api)(?: |$)/;
const CHECK_THAT_WRITES = /[ :](?:-u|-{1,2}update\S*|--snapshot-update|-{0,2}fix|--write)(?: |$)/;
/** What follows a match is options and the files to format. */
const FORMATTER =
  /^(?:(?:prettier|biome format)(?=.* (?:--write|-w)\b)|(?:gofmt|gofumpt|shfmt)(?=.* -w\b)|clang-format(?=.* -i\b)|(?:black|rustfmt|ruff format|deno fmt|dprint fmt)(?!.* --(?:check|diff)\b))(?= |$)/;
const FIXER = /^(?:(?:eslint|ruff check|biome (?:check|lint))(?=.* --(?:fix|write)\b)|goimports(?=.* -w\b))(?= |$)/;
const FORMATTER_OPTION =
  /^(?:--(?:config\S*|ignore-path|log-level|parser|line-length|edition|ext|rule|select)|-c|-local)$/;
const BACKUP_ENDING = /(?:\.(?:bak|backup|orig|old)|~)$/;

/** What a command's text says it does to files, in order. Steps that change nothing leave no trace. */
export function effectsOf(command: string, cwd: string | null): StepEffect[] {
  const effects = commandsOf(command, cwd).flatMap((step) => {
    const written = step.redirects.map(({ path, text, append }) => output(path, text, append));
    const { conditional, guarded, background } = step;
    return [...programEffects(step), ...written].map((effect) => ({ conditional, guarded, background, ...effect }));
  });
  const firstEdits = new Map<string, FirstEdit>();
  return effects.map((effect) => {
    if (effect.kind !== 'edit') return effect;
    entry(firstEdits, effect.path, () => ({ rank: firstEdits.size, content: effect.content }));
    return putsBack(effect, firstEdits) ? asImport(effect) : effect;
  });
}

/** A file that returns from its backup has the text it had before, whoever wrote that. */
function putsBack({ path, content }: Extract<Effect, { kind: 'edit' }>, firstEdits: Map<string, FirstEdit>): boolean {
  if (content.form !== 'copy') return false;
  if (content.from.replace(BACKUP_ENDING, '') === path) return true;
  const [ofFile, ofBackup] = [firstEdits.get(path), firstEdits.get(content.from)];
  if (!ofFile || !ofBackup || ofBackup.rank > ofFile.rank) return false;
  return ofBackup.content.form === 'copy' && ofBackup.content.from === path;
}

function asImport({ content: _, ...effect }: Extract<StepEffect, { kind: 'edit' }>): StepEffect {
  return { ...effect, kind: 'import' };
}

function output(path: string, printed: string, append: boolean): Effect {
  if (printed === FROM_GIT) return { kind: 'import', path };
  const text = printed.replaceAll(FROM_GIT, HOLE).replaceAll('\r\n', '\n');
  if (isLiteral(text) && !append) return { kind: 'edit', path, content: { form: 'write', text, created: null } };
  const texts = isLiteral(text) ? [text] : literalPieces(text);
  const reach = isLiteral(text) ? 'texts' : append ? 'end' : 'any';
  return { kind: 'edit', path, content: { form: 'command', texts, reach } };
}

function programEffects(step: ShellCommand): Effect[] {
  const { program, args, cwd, input } = step;
  if (program === 'git') return gitEffects(step);
  if (program === 'patch') return args.includes('--dry-run') ? [] : patchEffects(input, cwd);
  if (program === 'rm' || program === 'unlink') return editsTo(operands(args), cwd, { form: 'delete' });
  if (program === 'cp' || program === 'mv') return copies(args, cwd, program === 'mv');
  if (program === 'tee') {
    const append = args.includes('-a') || args.includes('--append');
    const files = operands(args).filter((file) => !file.startsWith('/dev/'));
    return files.map((file) => output(resolvePath(file, cwd), input, append));
  }
  if (/^(?:python[\d.]*|node)$/.test(program) && args[0] !== '--test') return scriptEffects(step);
  const inPlace = /^g?sed$/.test(program) ? sedInPlace(args) : program === 'perl' ? perlInPlace(args) : null;
  if (inPlace) return editsTo(inPlace.files, cwd, inPlace.content);

  const line = [program, ...args].join(' ');
  const formatter = FORMATTER.exec(line) ?? FIXER.exec(line);
  if (formatter) {
    const files = operands(args.slice(formatter[0].split(' ').length - 1), FORMATTER_OPTION);
    const named = files.filter((file) => /[^./]\.\w+$/.test(file));
    const edits = editsTo(named, cwd, FORMATTER.test(line) ? LAYOUT : ANYTHING);
    return named.length && named.length === files.length ? edits : [...edits, ...OPAQUE];
  }
  if (/^gh pr (?:checkout|merge)\b/.test(line)) return [{ kind: 'import', path: HOLE }];
  if (/^(?:find .* -(?:exec|ok|delete|fprint)|sort .*-o|awk .*(?:inplace|>|system))/s.test(line)) return OPAQUE;
  if (READERS.has(program) || HARMLESS.test(program)) return [];
  return CHECK.test(line) && !CHECK_THAT_WRITES.test(line) ? [] : OPAQUE;
}

function scriptEffects({ program, args, cwd, input }: ShellCommand): Effect[] {
  const inline = args.findIndex((argument) => /^(?:-c|-e|-p|--eval)$/.test(argument));
  const fromInput = args.includes('-') || !operands(args).length;
  const source = inline >= 0 ? (args[inline + 1] ?? HOLE) : fromInput ? input : HOLE;
  if (source === HOLE) return OPAQUE;
  const rest = args.slice(inline >= 0 ? inline + 2 : args.indexOf('-') + 1);
  const { writes, opaque } = inlineScript(source, program === 'node' ? 'javascript' : 'python', rest);
  const edits = writes.flatMap(({ file, content }) => editsTo([file], cwd, content));
  // A script that shows no write may still call into code that does.
  return opaque || !edits.length ? [...edits, ...OPAQUE] : edits;
}
