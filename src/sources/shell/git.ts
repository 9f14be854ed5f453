import type { ShellCommand } from './commands.ts';
import { type Effect, editsTo, findCopyEffects, OPAQUE } from './effect.ts';
import { withoutSources } from './file-text.ts';
import { FROM_GIT } from './printed.ts';
import { isGitReader } from './readers.ts';
import { HOLE, isLiteral, listOperands, resolvePath } from './words.ts';

const GIT_IMPORTS =
  /^(?:merge|checkout|switch|stash|pull|revert|reset|rebase|cherry-pick|am|bisect|submodule|worktree|clone|sparse-checkout|read-tree|checkout-index|merge-file|subtree|lfs)$/;
const JJ_KEEPS_FILES =
  /^(?:|new|(?:log|st|status|diff|interdiff|show|evolog|root|help|version|config|desc|describe|commit|ci|bookmark|b|tag|git (?:push|init|export|remote)|file (?:show|list|annotate)|op(?:eration)? (?:log|show|diff))(?: .*)?)$/s;
const JJ_RUNS_PROGRAMS = /^(?:fix|run|util|resolve|diffedit)\b/;
const EVERYWHERE: Effect = { kind: 'import', path: HOLE };

export function findGitEffects(step: ShellCommand): Effect[] {
  const { args, cwd: start } = step;
  let cwd = start;
  let at = 0;
  for (; args[at]?.startsWith('-'); at++) {
    if (args[at] === '-C') cwd = resolvePath(args[++at] ?? HOLE, cwd);
    else if (args[at] === '-c') at++;
  }
  const [action = '', ...rest] = args.slice(at);
  const has = (option: RegExp): boolean => rest.some((argument) => option.test(argument));
  const restore = (files: string[]): Effect[] => describeRestore(files, cwd);

  if (action === 'mv') return has(/^-n$/) ? [] : findCopyEffects(rest, cwd, true);
  if (action === 'rm') return has(/^(?:-n|--dry-run)$/) ? [] : editsTo(listOperands(rest), cwd, { form: 'delete' });
  if (action === 'restore') {
    const indexOnly = has(/^(?:--staged|-S)$/) && !has(/^(?:--worktree|-W)$/);
    return indexOnly ? [] : restore(listOperands(rest, /^(?:-s|--source)$/));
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
  if (action === 'apply')
    return has(/^--(?:check|stat|cached)$/) ? [] : findPatchEffects({ ...step, cwd }, listOperands(rest)[0]);
  return isGitReader([action, ...rest]) || /^(?:commit|push|fetch|init|notes|gc|format-patch|diff-tree)$/.test(action)
    ? []
    : OPAQUE;
}

/** Jujutsu's commands move the working copy between changes, and so bring in text as git's do. */
export function findJjEffects({ args, cwd }: ShellCommand): Effect[] {
  const words = listOperands(args, /^(?:-[RmrfT]|--(?:repository|message|config|color|at-op\w*|from|changes-in))$/);
  const line = words.join(' ');
  if (JJ_RUNS_PROGRAMS.test(line)) return [EVERYWHERE, ...OPAQUE];
  if (JJ_KEEPS_FILES.test(line) && !(line === 'new' && args.includes('-r'))) return [];
  if (words[0] !== 'restore' || args.some((word) => /^(?:-[Rtc]|--(?:repository|into|to|changes-in))/.test(word))) {
    return [EVERYWHERE];
  }
  return describeRestore(words.length > 1 ? words.slice(1) : ['.'], cwd);
}

function describeRestore(files: string[], cwd: string): Effect[] {
  return [
    ...editsTo(files, cwd, { form: 'restore' }),
    ...files.map((file): Effect => ({ kind: 'import', path: resolvePath(file.replace(/\*.*/, HOLE), cwd) })),
  ];
}

/**
 * A patch that the agent spelled out, in the command or in a `file` that it wrote, is the agent's own text. A patch
 * that git printed is not, and any other patch may be anyone's.
 */
export function findPatchEffects({ input, cwd, written }: ShellCommand, file?: string): Effect[] {
  const patch = withoutSources(file === undefined || file === '-' ? input : (written(resolvePath(file, cwd)) ?? HOLE));
  if (patch === FROM_GIT) return [EVERYWHERE];
  const [, ...parts] = isLiteral(patch) ? patch.split(/^\+\+\+ (?:b\/)?([^\t\n]+)(?:\t.*)?\n/m) : [];
  if (!parts.length) return [EVERYWHERE, ...OPAQUE];
  return parts.flatMap((target, index) => {
    if (index % 2) return [];
    if (target === '/dev/null') return OPAQUE;
    const texts = (parts[index + 1]?.match(/(?:^\+.*\n)+/gm) ?? []).map((run) => run.replace(/^\+/gm, ''));
    return editsTo([target], cwd, { form: 'command', texts, reach: 'texts' });
  });
}
