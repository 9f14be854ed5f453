import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { getNodeValue, type Node } from 'jsonc-parser';
import { type HookCommand, isRecorder } from '../recorder/hook-command.ts';
import type { Environment } from '../util/environment.ts';
import { canonicalPath } from '../util/paths.ts';
import { type Extended, unextended } from './insertions.ts';
import { addMember, hasCommentAround, parseJsonText, removeMember, valueNamed } from './json-text.ts';

/**
 * The hook's timeout, in seconds. The recorder keeps to a far smaller budget itself, so the timeout matters only
 * when a disk hangs.
 */
const TIMEOUT_SECONDS = 15;
const EVENTS: Record<string, { matcher?: string; async?: true }> = {
  SessionStart: {},
  InstructionsLoaded: {},
  UserPromptSubmit: {},
  PreToolUse: { matcher: '^(Bash|PowerShell|Monitor|Skill|mcp__.*)$' },
  PostToolUse: {},
  PostToolUseFailure: {},
  // This event only adds the calls that were denied, which is not worth making Claude Code wait.
  PostToolBatch: { async: true },
  SubagentStart: {},
  SubagentStop: {},
  Stop: {},
  SessionEnd: {},
};

/** Claude Code 2.0 does not know these events, though it knows all the others. */
const LATER_EVENTS = ['InstructionsLoaded', 'PostToolUseFailure', 'PostToolBatch', 'SubagentStart'];

export const userSettings = ({ claudeFolder }: Environment): string =>
  canonicalPath(path.join(claudeFolder, 'settings.json'));
export const projectSettings = (root: string): string => `${root}/.claude/settings.local.json`;

/** The user's and a working tree's settings files. A later one overrules an earlier. */
export function listSettingsFiles(environment: Environment, root: string | null): string[] {
  return [userSettings(environment), ...(root ? [`${root}/.claude/settings.json`, projectSettings(root)] : [])];
}

/**
 * Lists the recorder's commands in the text of a settings file. Like every function here, it throws a SyntaxError on
 * bad JSON.
 */
export function findRecorderCommands(text: string): HookCommand[] {
  return findRecorderHandlers(text).map(({ handler }) => getNodeValue(handler));
}

/** Whether the recorder's hooks are those that `addRecorder` writes. A timeout that the user changed may stay. */
export function hasRecorder(text: string, { command, args }: HookCommand, forStrictClient = false): boolean {
  const installed = findRecorderHandlers(text).map(({ event, group, handler }) => {
    const found: HookCommand = getNodeValue(handler);
    return JSON.stringify([event, valueNamed(group, 'matcher')?.value, found.command, found.args]);
  });
  const expected = listRecorderGroups({ command, args }, forStrictClient).map(([event, { matcher }]) =>
    JSON.stringify([event, matcher, command, args]),
  );
  return isDeepStrictEqual(installed.sort(), expected.sort());
}

export function disablesHooks(text: string): boolean {
  return !isBlank(text) && valueNamed(parseJsonText(text), 'disableAllHooks')?.value === true;
}

/** Lists each recorded event with its matcher group, for `init` and for the plugin. */
export function listRecorderGroups(
  command: HookCommand,
  forStrictClient = false,
): [event: string, group: { matcher?: string; hooks: object[] }][] {
  const events = Object.entries(EVENTS).filter(([event]) => !(forStrictClient && LATER_EVENTS.includes(event)));
  return events.map(([event, { matcher, async }]) => [
    event,
    { matcher, hooks: [{ type: 'command', ...command, timeout: TIMEOUT_SECONDS, async }] },
  ]);
}

export function addRecorder(text: string, command: HookCommand, forStrictClient = false): Extended {
  let json: Extended = isBlank(text) ? { text: `${text}{}\n`, inserted: [[text.length, 3]] } : unextended(text);
  const hooksIn = (): Node | undefined =>
    expectType(valueNamed(parseSettings(json.text), 'hooks'), 'object', '"hooks"');
  if (!hooksIn()) json = addMember(json, parseSettings(json.text), 'hooks', {});
  for (const [event, group] of listRecorderGroups(command, forStrictClient)) {
    const hooks = hooksIn() as Node;
    const groups = expectType(valueNamed(hooks, event), 'array', `"hooks.${event}"`);
    json = groups ? addMember(json, groups, null, group) : addMember(json, hooks, event, [group]);
  }
  return json;
}

/** Removes the recorder's hooks, and each group, event and `hooks` object that held nothing else. */
export function removeRecorder(text: string): string {
  const [first] = findRecorderHandlers(text);
  if (!first) return text;
  let member = first.handler;
  const isAlone = (node: Node): boolean => node.parent?.children?.length === 1;
  const group = member.parent?.parent?.parent;
  const event = group?.parent?.parent;
  for (const outer of [group, event, event?.parent?.parent]) {
    if (!outer || !isAlone(member) || hasCommentAround(text, member, outer)) break;
    member = outer;
  }
  return removeRecorder(removeMember(text, member));
}

function findRecorderHandlers(text: string): { event: string; group: Node; handler: Node }[] {
  const hooks = isBlank(text) ? undefined : valueNamed(parseSettings(text), 'hooks');
  return (hooks?.type === 'object' ? (hooks.children ?? []) : []).flatMap(({ children: [name, groups] = [] }) =>
    (groups?.children ?? [])
      .flatMap((group) =>
        (valueNamed(group, 'hooks')?.children ?? []).map((handler) => ({ event: name?.value, group, handler })),
      )
      .filter(({ handler }) => handler.type === 'object' && isRecorder(getNodeValue(handler))),
  );
}

function isBlank(text: string): boolean {
  return text.trim() === '';
}

function parseSettings(text: string): Node {
  return expectType(parseJsonText(text), 'object', 'the file') as Node;
}

function expectType(node: Node | undefined, type: Node['type'], name: string): Node | undefined {
  if (node && node.type !== type) throw new SyntaxError(`${name} is not an ${type}`);
  return node;
}
