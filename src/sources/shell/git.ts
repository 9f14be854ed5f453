import type { ShellCommand } from './commands.ts';
import { copies, type Effect, editsTo, OPAQUE } from './effect.ts';
import { GIT_READERS } from './readers.ts';
import { HOLE, isLiteral, operands, resolvePath } from './words.ts';

const GIT_IMPORTS =
  /^(?:merge|checkout|switch|stash|pull|revert|reset|rebase|cherry-pick|am|bisect|submodule|worktree|clone|sparse-checkout|read-tree|checkout-index|merge-file|subtree|lfs)$/;
const EVERYWHERE: Effect = { kind: 'import', path: HOLE };

export function gitEffects({ args, cwd: start, input }: ShellCommand): Effect[] {
  let cwd = start;
  let at = 0;
  for (; args[at]?.startsWith('-'); at++) {
    if (args[at] === '-C') cwd = resolvePath(args[++at] ?? HOLE, cwd);
    else if (args[at] === '-c') at++;
  }
  const [action = '', ...rest] = args.slice(at);
  const has = (option: RegExp): boolean => rest.some((argument) => option.test(argument));
  const restore = (files: string[]): Effect[] => [
    ...editsTo(files, cwd, { form: 'restore' }),
    ...files.map((file): Effect => ({ kind: 'import', path: resolvePath(file.replace(/\*.*/, HOLE), cwd) })),
  ];

  if (action === 'mv') return has(/^-n$/) ? [] : copies(rest, cwd, true);
  if (action === 'rm') return has(/^(?:-n|--dry-run)$/) ? [] : editsTo(operands(rest), cwd, { form: 'delete' });
  if (action === 'restore') {
    const indexOnly = has(/^(?:--staged|-S)$/) && !has(/^(?:--worktree|-W)$/);
    return indexOnly ? [] : restore(operands(rest, /^(?:-s|--source)$/));
  }
  if (action === 'checkout' && rest.includes('--')) return restore(rest.slice(rest.indexOf('--') + 1));
  if (action === 'checkout' && rest.at(-1) === '.') return restore(['.']);
  if (action === 'reset') {
    if (has(/^--hard$/)) return [...editsTo(['.'], cwd, { form: 'restore' }), EVERYWHERE];
    return has(/^--(?:merge|keep)$/) ? [EVERYWHERE] : [];
  }
  // A new branch at the current commit, like a look at the stashes or the worktrees, changes no file.
  if (/^(?:checkout -[bB]|switch -[cC]) \S+$|^(?:stash|worktree) (?:list|show)\b/.test([action, ...rest].join(' '))) {
    return [];
  }
  if (GIT_IMPORTS.test(action)) return [EVERYWHERE];
  if (action === 'apply') return has(/^--(?:check|stat|cached)$/) ? [] : patchEffects(input, cwd);
  return GIT_READERS.has(action) || /^(?:commit|push|fetch|init|notes|gc)$/.test(action) ? [] : OPAQUE;
}

/** A patch that the command spells out is its own text. One from a file may be anyone's. */
export function patchEffects(patch: string, cwd: string): Effect[] {
  const [, ...parts] = isLiteral(patch) ? patch.split(/^\+\+\+ (?:b\/)?([^\t\n]+)(?:\t.*)?\n/m) : [];
  if (!parts.length) return [EVERYWHERE, ...OPAQUE];
  return parts.flatMap((file, index) => {
    if (index % 2) return [];
    if (file === '/dev/null') return OPAQUE;
    const texts = (parts[index + 1]?.match(/(?:^\+.*\n)+/gm) ?? []).map((run) => run.replace(/^\+/gm, ''));
    return editsTo([file], cwd, { form: 'command', texts, reach: 'texts' });
  });
}
