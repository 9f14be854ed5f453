import fs from 'node:fs';
import path from 'node:path';
import { type Finding, findingsOn, formatMinute } from '../model/finding.ts';
import { readFailures } from '../recorder/failures.ts';
import { OUT_OF_TIME } from '../recorder/git.ts';
import { parseHookCommand } from '../recorder/hook-command.ts';
import { fieldsOf } from '../sources/json.ts';
import { failureLog } from '../sources/spool/format.ts';
import { findMissedCalls, periodOf } from '../store/coverage.ts';
import { findEvents } from '../store/events.ts';
import { installedSince } from '../store/installations.ts';
import type { Store } from '../store/store.ts';
import type { Environment } from '../util/environment.ts';
import { realPath } from '../util/fs.ts';
import { count } from '../util/numbers.ts';
import { canonicalPath, pathWithin } from '../util/paths.ts';
import { readJsonOrNull, readTextOrNull } from '../util/small-files.ts';
import { findNonStrictSyntax } from './json-text.ts';
import { checkHookBan, listManagedSettings } from './managed.ts';
import { findPlugin, type Plugin } from './plugin.ts';
import { isOtherBuild } from './programs.ts';
import { disablesHooks, findRecorderCommands, hasRecorder, listSettingsFiles, userSettings } from './settings.ts';
import { checkClient, hasStrictClient } from './versions.ts';

const DAY_MS = 24 * 60 * 60_000;
const RUN_INIT = 'Run `cc-blame init`.';
const { ok, warning, problem } = findingsOn('recorder');

/** Checks that the recorder is installed, for the user or for the working tree at `root`, and that it fires. */
export function checkRecorder(store: Store, environment: Environment, root: string | null): Finding[] {
  const userFile = userSettings(environment);
  const files = listSettingsFiles(environment, root);
  const findings = files.flatMap((file) => checkSettings(store, environment, file));
  const [installed] = files.filter((file) => installedSince(store, file) !== null);
  const plugin = findPlugin(environment, root);
  if (plugin) findings.push(checkPlugin(plugin, findings.length > 0));
  const managed = listManagedSettings(environment).filter(holdsRecorder);
  findings.push(...managed.map((file) => ok(`An administrator has installed the recorder in ${file}.`)));
  const isPlugin = plugin !== null && !installed;
  const isManaged = managed.length > 0 || (isPlugin && listManagedSettings(environment).includes(plugin.settings));
  const bans = checkHookBan(environment, { isManaged, isPlugin });
  if (bans.length) findings.push(...bans);
  else if (!findings.length) {
    const cost = 'what scripts change goes unseen, and transcripts can expire unread';
    findings.push(problem(`The recorder is not installed, so ${cost}.`, RUN_INIT));
  } else if (installed) {
    const place = installed === userFile ? null : root;
    findings.push(...checkFiring(store, installedSince(store, installed) ?? 0, place));
  } else if (plugin?.since && plugin.isBuilt) {
    findings.push(...checkFiring(store, plugin.since, plugin.settings === userFile ? null : root));
  }
  return [...findings, ...checkClient(environment), ...checkFailures(store), ...checkGaps(store, root)];
}

function holdsRecorder(file: string): boolean {
  return findRecorderCommands(JSON.stringify(fieldsOf(readJsonOrNull(file)))).length > 0;
}

function checkPlugin({ id, settings, isBuilt }: Plugin, hasOtherHooks: boolean): Finding {
  if (!isBuilt)
    return problem(
      `The plugin ${id} has no hooks file, so it records nothing. It needs the built package, not a bare clone.`,
      'Remove its marketplace from Claude Code, and add the folder that cc-blame is installed in, as docs/editors.md says.',
    );
  const role = hasOtherHooks
    ? 'It leaves recording to the hooks of `cc-blame init` while those work.'
    : 'It runs the recorder.';
  return ok(`The plugin ${id} is enabled in ${settings}. ${role}`);
}

function checkSettings(store: Store, environment: Environment, file: string): Finding[] {
  const text = readTextOrNull(file) ?? '';
  let handlers: ReturnType<typeof findRecorderCommands>;
  try {
    handlers = findRecorderCommands(text);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return [problem(`${file} cannot be parsed: ${error.message}.`, 'Fix it; Claude Code cannot read it either.')];
  }
  if (disablesHooks(text)) return [problem(`${file} turns all hooks off.`, 'Remove "disableAllHooks" from it.')];
  if (!handlers[0]) return [];
  const nonStrictSyntax = findNonStrictSyntax(text);
  if (nonStrictSyntax)
    return [problem(`Claude Code ignores ${file}, because it has ${nonStrictSyntax}.`, 'Remove that.')];
  const init = file === userSettings(environment) ? RUN_INIT : 'Run `cc-blame init --project`.';
  const { node, recorder, state, findsNode } = parseHookCommand(handlers[0]);
  const isGone = (program?: string): boolean => program !== undefined && !fs.existsSync(program);
  const gone = (findsNode ? [recorder] : [node, recorder]).find(isGone);
  if (gone) return [problem(`The recorder in ${file} runs ${gone}, which is gone.`, init)];
  if (recorder && isOtherBuild(path.dirname(recorder))) {
    const text = `The recorder in ${file} runs another version of cc-blame, ${recorder}, which may not be able to open this store.`;
    return [problem(text, init)];
  }
  if (!hasRecorder(text, handlers[0], hasStrictClient(environment))) {
    return [problem(`The recorder’s hooks in ${file} are not those that it needs with your Claude Code.`, init)];
  }
  if (state && !isSameFolder(state, store.folder)) {
    return [problem(`The recorder in ${file} writes to ${state}, which is not this store.`, init)];
  }
  if (isGone(node)) return [warning(`${node} is gone, so the recorder needs a Node on Claude Code’s PATH.`, init)];
  if (process.platform === 'win32' && !handlers[0].args) {
    return [warning(`The recorder in ${file} runs only where Claude Code finds Git Bash.`, init)];
  }
  if (installedSince(store, file) === null) {
    return [warning(`The recorder is in ${file}, but this store does not know since when.`, init)];
  }
  return [ok(`The recorder is installed in ${file}.`)];
}

function isSameFolder(one: string, other: string): boolean {
  const resolve = (folder: string): string =>
    fs.existsSync(folder) ? realPath(folder) : canonicalPath(path.resolve(folder));
  return resolve(one) === resolve(other);
}

function checkFiring(store: Store, since: number, place: string | null): Finding[] {
  const missed = findMissedCalls(store, since).filter((call) => !place || pathWithin(place, call.place ?? '') !== null);
  if (missed.length) {
    const latest = missed.reduce((time, call) => Math.max(time, call.time), 0);
    const text = `The recorder missed ${count(missed.length, 'call')} that transcripts hold, the latest at ${formatMinute(latest)}. Answers use the transcripts for those.`;
    const fix =
      'Restart sessions that began before it was installed. With --bare or --safe-mode, no hook runs, and each config folder needs its own. Claude Code also skips a settings file with a wrong value, and hooks that managed settings forbid; its `/status` shows both.';
    return [chooseSeverity(latest)(text, fix)];
  }
  const last = periodOf(store, 'hook')?.last ?? 0;
  if (last >= since) return [ok(`It last fired at ${formatMinute(last)}.`)];
  return [ok('It has not run yet, because no Claude Code session has started since.')];
}

function checkFailures(store: Store): Finding[] {
  const failures = readFailures(store.folder);
  const last = failures.at(-1);
  if (!last) return [];
  const text = `The recorder failed ${count(failures.length, 'time')}, last at ${formatMinute(last.time)}: ${last.message}`;
  return [
    chooseSeverity(last.time)(text, `Remove the cause, such as a full disk. The log is ${failureLog(store.folder)}.`),
  ];
}

function checkGaps(store: Store, root: string | null): Finding[] {
  const gaps = findEvents(store, { kinds: ['gap'], since: Date.now() - 7 * DAY_MS }).filter(
    ({ path: place }) => !root || pathWithin(root, place ?? '') !== null,
  );
  const last = gaps.at(-1);
  if (!last) return [];
  const fix = gaps.some(({ text }) => text === OUT_OF_TIME)
    ? 'Make `git status` quicker (core.fsmonitor, .gitignore), or raise CC_BLAME_BUDGET_MS.'
    : 'Lines that nothing explains from such a time read as unknown. `cc-blame log` lists each gap.';
  return [warning(`${count(gaps.length, 'gap')} in the last week; the latest because ${last.text}.`, fix)];
}

/** A fault of the last day is a problem, and an older one is only a warning. */
function chooseSeverity(time: number): typeof problem {
  return Date.now() - time < DAY_MS ? problem : warning;
}
