import type { EditContent } from '../../../model/edit.ts';
import type { ShellCommand } from '../commands.ts';
import { type Effect, editsTo, OPAQUE } from '../effect.ts';
import { textOfFile, withoutSources } from '../file-text.ts';
import { HOLE, isLiteral, listOperands, resolvePath } from '../words.ts';
import type { ScriptLanguage } from './outline.ts';
import { readScript } from './writes.ts';

/** The programs that run each language, and the option that gives them a script inline. */
const INTERPRETERS: [ScriptLanguage, program: RegExp, option: RegExp][] = [
  ['python', /^(?:python[\d.]*|py|pypy3?)$/, /^-[uBI]*c$/],
  ['javascript', /^(?:node|bun|tsx|ts-node)$/, /^(?:-e|-p|--eval)$/],
  ['ruby', /^ruby$/, /^-[\dplanw]*e$/],
  ['perl', /^perl$/, /^-[\dplanw]*[eE]$/],
  ['php', /^php$/, /^-r$/],
];

/**
 * Returns the effects of a step that runs a script. Returns null for any other step, and for one whose script is not
 * known.
 */
export function findScriptEffects({ program, args, cwd, input, written }: ShellCommand): Effect[] | null {
  const [language, , option] = INTERPRETERS.find(([, name]) => name.test(program)) ?? [];
  if (!language || !option || args[0] === '--test' || args.includes('--check')) return null;
  const read = (file: string): string => withoutSources(textOfFile(resolvePath(file, cwd), written));
  const inline = args.findIndex((argument) => option.test(argument));
  const file = inline >= 0 || args.includes('-') ? undefined : listOperands(args)[0];
  const source = inline >= 0 ? (args[inline + 1] ?? HOLE) : file === undefined ? withoutSources(input) : read(file);
  if (source === HOLE) return null;
  const rest = args.slice(inline >= 0 ? inline + 2 : args.indexOf(file ?? '-') + 1);
  const isInPlace = /^(?:perl|ruby)$/.test(language) && args.some((argument) => /^-[\dplanw]*i/.test(argument));
  // Node counts the script's own name among its arguments only when that is a file.
  const given = language === 'javascript' && inline < 0 ? [file ?? '-', ...rest] : rest;
  const { writes, opaque } = readScript(source, language, { args: given, read }, isInPlace ? listOperands(rest) : []);
  const edits = writes.flatMap(({ file: target, content }) =>
    (file === undefined ? [content] : keepSpelledOut(content)).flatMap((one) => editsTo([target], cwd, one)),
  );
  const isInView = isInPlace ? edits.length > 0 : !opaque && file === undefined && isLiteral(source);
  return isInView ? edits : [...edits, ...OPAQUE];
}

/**
 * A script file can hold a whole program, of which this run used only a part. So the run is credited only with text
 * that is found in the edited file.
 */
function keepSpelledOut(content: EditContent): EditContent[] {
  if (content.form !== 'command') return [content];
  return content.texts.length ? [{ ...content, reach: 'pieces' }] : [];
}
