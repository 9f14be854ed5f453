import fs from 'node:fs';
import path from 'node:path';
import { findQuotedWords, type HookCommand, RECORDER_MARK } from '../recorder/hook-command.ts';
import type { Environment } from '../util/environment.ts';
import { realPath } from '../util/fs.ts';
import { canonicalPath } from '../util/paths.ts';
import { readTextOrNull } from '../util/small-files.ts';

/** The files that hooks run. Paths are canonical, so they have forward slashes on Windows too. */
export interface Programs {
  node: string;
  recorder: string;
  command: string;
  /** The small script through which git hooks reach the command. */
  launcher: string;
  state: string;
}

const SECONDS_FOR_A_REPORT = 10;
const SECONDS_FOR_A_PULL = 5;
/** `timeout` exits with this status when time runs out, and so does the Perl program that stands in for it. */
const TIMED_OUT = 124;
const PERL_TIMEOUT = `alarm shift; $pid = fork or exec @ARGV; $SIG{ALRM} = sub { kill TERM, $pid; exit ${TIMED_OUT} }; wait; exit $? >> 8`;
const TEMPORARY_CACHE = /\/(?:_npx|dlx(?:-[^/]*)?|bunx-[^/]*)\//;

export function findPrograms({ stateFolder, variables }: Environment): Programs {
  const [bundles, state] = [findStableBundles(), canonicalPath(stateFolder)];
  return {
    node: findStableNode(variables.PATH ?? ''),
    recorder: `${bundles}/recorder.cjs`,
    command: `${bundles}/cc-blame.cjs`,
    launcher: `${state}/launcher`,
    state,
  };
}

/** Whether cc-blame runs from the cache of `npx`, `pnpm dlx` or the like. */
export function runsFromTemporaryCache({ command }: Programs): boolean {
  return TEMPORARY_CACHE.test(command);
}

/**
 * Builds the recorder's hook command. On Windows the hook's shell may be Git Bash or PowerShell, so there the command
 * uses no shell.
 */
export function buildRecorderCommand({ node, recorder, state }: Programs, platform = process.platform): HookCommand {
  if (platform === 'win32') return { command: node, args: [recorder, state, RECORDER_MARK] };
  const findNode = `node=${quote(node)}; [ -x "$node" ] || node=node`;
  // The two variables are emptied because they only slow Node down here. The redirects and `|| true` keep Claude Code
  // from showing an error once cc-blame is gone.
  const call = `NODE_OPTIONS= NODE_EXTRA_CA_CERTS= "$node" ${quote(recorder)} ${quote(state)} >/dev/null 2>&1 || true`;
  return { command: `${findNode}; ${call} ${RECORDER_MARK}` };
}

export function buildLauncherScript({ node, command, state }: Programs): string {
  return `#!/bin/sh
# Written by \`cc-blame init\`. Git hooks find it through the git setting cc-blame.launcher.
command=${quote(command)}
node=${quote(node)}
[ -x "$node" ] || node=$(command -v node) || exit 0
[ -f "$command" ] || exit 0
[ -n "$CC_BLAME_HOME" ] || export CC_BLAME_HOME=${quote(state)}
case "$1" in
  report) seconds=${SECONDS_FOR_A_REPORT} ;;
  pull) seconds=${SECONDS_FOR_A_PULL} ;;
  *) exec "$node" "$command" "$@" ;;
esac

# A commit or a pull never waits long. macOS has no timeout command, and Windows' own runs none.
unset NODE_EXTRA_CA_CERTS
if [ "$(timeout 9 echo runs 2>/dev/null)" = runs ]; then timeout $seconds "$node" "$command" "$@"
elif command -v perl >/dev/null; then perl -e '${PERL_TIMEOUT}' $seconds "$node" "$command" "$@"
else exec "$node" "$command" "$@"; fi
status=$?
[ $status != ${TIMED_OUT} ] || echo "cc-blame: gave up after $seconds seconds; run \\\`cc-blame $1\\\` yourself" >&2
exit $status
`;
}

/** Returns the program that a launcher runs, or undefined if the launcher or the program is gone. */
export function findLaunched(launcher: string): string | undefined {
  const [command] = findQuotedWords(/^command=.*/m.exec(readTextOrNull(launcher) ?? '')?.[0] ?? '');
  return command !== undefined && fs.existsSync(command) ? command : undefined;
}

/** Whether a folder of bundles holds a different cc-blame from the running one. An older one refuses an upgraded store. */
export function isOtherBuild(bundles: string): boolean {
  // Comparing `cc-blame.cjs` is enough, because that small bundle holds the id of its build.
  const [own, other] = [__dirname, bundles].map((folder) => readTextOrNull(`${folder}/cc-blame.cjs`));
  return own !== null && own !== other;
}

function quote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/**
 * Prefers a link to this Node on the PATH, which outlasts an upgrade as Homebrew's real path does not. Temporary links,
 * such as fnm's, are passed over.
 */
function findStableNode(searchPath: string): string {
  const links = searchPath
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder) && !/fnm_multishells|[\\/]xfs-|yarn--|node_modules/.test(folder))
    .map((folder) => path.join(folder, path.basename(process.execPath)));
  const isThisNode = (link: string): boolean => fs.existsSync(link) && fs.realpathSync(link) === process.execPath;
  return canonicalPath(links.find(isThisNode) ?? process.execPath);
}

/**
 * Finds a path to the bundles that outlasts an upgrade. pnpm and Bun keep each version in a folder of its own, behind a
 * link that an upgrade points at the next.
 */
function findStableBundles(): string {
  const own = canonicalPath(__dirname);
  const linked = own.replace(/\/\.(?:pnpm|bun|store)\/[^/]+\/node_modules(?=\/[^/]+\/dist$)/, '');
  const links = [linked, linked.replace(/\/[^/]+\/dist$/, '/node_modules$&')];
  return links.find((link) => fs.existsSync(link) && realPath(link) === realPath(own)) ?? own;
}
