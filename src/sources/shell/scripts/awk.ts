import { withoutSources } from '../file-text.ts';
import { HOLE, isLiteral, resolveEscapes } from '../words.ts';
import { readScript } from './writes.ts';

/**
 * Returns the files that `awk` reads, and the texts that it adds to them. Returns null if the program computes all that
 * it prints.
 */
export function readAwkCall(
  args: string[],
  read: (file: string) => string,
): { files: string[]; texts: string[]; inPlace: boolean } | null {
  const variables: string[] = [];
  const words: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const argument = args[index] ?? '';
    const [, name, value = ''] = (argument === '-v' && /^(\w+)=(.*)/s.exec(args[index + 1] ?? '')) || [];
    if (name) variables.push(`${name} = '${resolveEscapes(value).replace(/['\\]/g, '\\$&')}'`);
    if (argument === '-f') words.unshift(withoutSources(read(args[index + 1] ?? HOLE)));
    if (/^-[vfFi]$/.test(argument)) index++;
    else if (!/^-./.test(argument)) words.push(argument);
  }
  const [program = HOLE, ...files] = words;
  if (!isLiteral(program) || /\bgetline\b|\bsystem\(/.test(program)) return null;
  // An awk program is read as Ruby, whose strings, patterns and comments are written alike. Only a pattern that starts
  // a rule differs, so it gets an `if` in front.
  const source = [...variables, program.replace(/(^|[};\n])\s*(?=!?\/)/g, '$1\nif ')].join('\n');
  const { writes } = readScript(source, 'ruby', { args: [], read: () => HOLE }, ['-']);
  const texts = writes.flatMap(({ content }) => {
    if (content.form === 'replace') return content.replacements.map(({ newText }) => newText);
    return content.form === 'command'
      ? content.texts.map((text) => (/sub\(/.test(program) ? text : text.replace(/\n?$/, '\n')))
      : [];
  });
  const printsOwnLines = !/\bprintf?\s*[^\s;}]|\$\d+\s*=[^=]/.test(program.replace(/\bprint \$0/g, ''));
  return texts.length || printsOwnLines ? { files, texts, inPlace: args.includes('inplace') } : null;
}
