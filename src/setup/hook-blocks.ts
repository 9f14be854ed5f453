import { PENDING_PUSH } from '../git/remote/pushes.ts';
import { type Extended, insert, unextended } from './insertions.ts';

/** `git pull` runs one of these hooks at its end, depending on whether it merges or rebases. */
export const PULL_HOOKS = ['post-merge', 'post-rewrite'] as const;
/** Git has no post-push hook, but runs this one when a push that succeeded writes its remote-tracking branches. */
export const AFTER_PUSH = 'reference-transaction';
export const PUSH_HOOKS = ['pre-push', AFTER_PUSH] as const;
export const HOOK_NAMES = ['pre-commit', ...PUSH_HOOKS, ...PULL_HOOKS] as const;

export type HookName = (typeof HOOK_NAMES)[number];

export const LAUNCHER_KEY = 'cc-blame.launcher';
/**
 * Publishing needs this setting as well as the hook, because a hook may be tracked and each person decides for
 * themselves.
 */
export const PUSH_HOOK_KEY = 'cc-blame.pushHook';
export const PULL_HOOK_KEY = 'cc-blame.pullHook';
export const SHEBANG = '#!/bin/sh\n';
/** A hook that is not a shell script is renamed with this suffix, and a script in its place then runs it. */
export const FORMER_HOOK_SUFFIX = '.before-cc-blame';
export const RUN_FORMER_HOOK = `exec "$0${FORMER_HOOK_SUFFIX}" "$@"\n`;

const FIND_LAUNCHER = `cc_blame=$(git config --local ${LAUNCHER_KEY}) && [ -x "$cc_blame" ]`;
const PENDING_FILE = `"\${GIT_DIR:-.git}/${PENDING_PUSH}"`;
const REPLAY_INPUT = `  # The rest of this hook reads the same lines again.
  [ -z "$cc_blame_refs" ] || exec <<CC_BLAME_REFS
$cc_blame_refs
CC_BLAME_REFS`;
const refresh = (condition: string): string => `if [ "$(git config --local --bool ${PULL_HOOK_KEY})" = true ] &&
  ${condition}; then
  "$cc_blame" pull --hook </dev/null || :
fi`;
const BODIES: Record<HookName, (condition: string) => string> = {
  'pre-commit': (condition) => `if ${condition}; then
  "$cc_blame" report --hook </dev/null || :
fi`,
  'pre-push': (condition) => `if [ "$(git config --local --bool ${PUSH_HOOK_KEY})" = true ] &&
  ${condition} && cc_blame_refs=$(cat); then
  printf '%s\\n' "$cc_blame_refs" | "$cc_blame" push --hook "$@" || :
${REPLAY_INPUT}
fi`,
  // Git runs this hook several times for every change to a ref, so the first tests start no process.
  [AFTER_PUSH]: (condition) => `if [ "\${1-}" = committed ] && [ -f ${PENDING_FILE} ] && cc_blame_refs=$(cat); then
  if printf '%s\\n' "$cc_blame_refs" | grep -qsF -f ${PENDING_FILE} &&
    ${condition}; then
    "$cc_blame" push --hook --pushed </dev/null || :
  fi
${REPLAY_INPUT}
fi`,
  'post-merge': refresh,
  'post-rewrite': (condition) => refresh(`[ "$1" = rebase ] && ${condition}`),
};
/** Matches what must stay above a block: the shebang, and the line by which Husky 8 runs the whole file again. */
const PREAMBLE = /^(?:#!.*(?:\n|$))?(?:(?:\s*#.*\n)*\s*\. .*husky\.sh.*\n)?/;

/**
 * The lines that run cc-blame from a shell script. They hold no path, and never change the script's exit status.
 * A script that is `shared` by several hooks runs them only under this hook's name.
 */
export function buildHookBlock(name: HookName, shared = false): string {
  const condition = shared ? `[ "\${0##*/}" = ${name} ] && ${FIND_LAUNCHER}` : FIND_LAUNCHER;
  return `# cc-blame ${name}: begin (does nothing until you run \`cc-blame init\`)
${BODIES[name](condition)}
# cc-blame ${name}: end
`;
}

/** Adds a block at the top of a script, because a script may end in `exit` or `exec`. */
export function addBlock(script: string, block: string): Extended {
  const preamble = PREAMBLE.exec(script)?.[0] ?? '';
  return insert(unextended(script), preamble.length, preamble && !preamble.endsWith('\n') ? `\n${block}` : block);
}

export function removeBlock(script: string, name: HookName): string {
  return script.replace(new RegExp(`^# cc-blame ${name}: begin[^]*?^# cc-blame ${name}: end\\r?\\n?`, 'gm'), '');
}

export function hasBlock(script: string, name: HookName): boolean {
  return removeBlock(script, name) !== script;
}

export function isShellScript(script: string): boolean {
  return script.startsWith('#!') ? /^#!.*\b(?:ba|da|z|k|a)?sh\b/.test(script) : !script.includes('\0');
}
