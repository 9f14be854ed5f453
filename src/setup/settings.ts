import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { getNodeValue, type Node } from 'jsonc-parser';
import { type HookCommand, isRecorder } from '../recorder/hook-command.ts';
import type { Environment } from '../util/environment.ts';
import { canonicalPath } from '../util/paths.ts';
import { type Extended, unextended } from './insertions.ts';
import { addMember, hasCommentAround, parseJsonText, removeMember, valueNamed } from './json-text.ts';

/** In seconds. The recorder keeps to a far smaller budget itself; this is for a disk that hangs. */
const TIMEOUT = 15;
const EVENTS: Record<string, { matcher?: string; async?: true }> = {
  SessionStart: {},
  InstructionsLoaded: {},
  UserPromptSubmit: {},
  PreToolUse: { matcher: '^(Bash|PowerShell|Monitor|Skill|mcp__.*)$' },
  PostToolUse: {},
  PostToolUseFailure: {},
  // It only adds the calls that were turned down, which is not worth waiting for.
  PostToolBatch: { async: true },
  SubagentStart: {},
  SubagentStop: {},
  Stop: {},
  SessionEnd: {},
};

export const RECORDED_EVENTS = Object.keys(EVENTS);

export const userSettings = ({ claudeFolder }: Environment): string =>
  canonicalPath(path.join(claudeFolder, 'settings.json'));
export const projectSettings = (root: string): string => `${root}/.claude/settings.local.json`;

/** The user's and a working tree's settings files. A later one overrules an earlier. */
export function settingsFiles(environment: Environment, root: string | null): string[] {
  return [userSettings(environment), ...(root ? [`${root}/.claude/settings.json`, projectSettings(root)] : [])];
}

/** The recorder's commands in a settings file, by event. Like the others here, it throws a SyntaxError on bad JSON. */
export function recorderCommands(text: string): (HookCommand & { event: string })[] {
  return recorderHandlers(text).map(({ event, handler }) => ({ ...getNodeValue(handler), event }));
}

export function hasRecorder(text: string, { command, args }: HookCommand): boolean {
  const found = recorderCommands(text);
  const isCurrent = found.every((handler) => handler.command === command && isDeepStrictEqual(handler.args, args));
  const isComplete = RECORDED_EVENTS.every((event) => found.some((handler) => handler.event === event));
  return isCurrent && isComplete && !hasOlderMatcher(text);
}

/** Whether the recorder is told of fewer tools than it watches, as an older `init` left it. */
export function hasOlderMatcher(text: string): boolean {
  return recorderHandlers(text).some(({ event, handler }) => {
    const group = handler.parent?.parent?.parent;
    const matcher = group && valueNamed(group, 'matcher')?.value;
    return event === 'PreToolUse' && Boolean(matcher) && matcher !== '*' && matcher !== EVENTS[event]?.matcher;
  });
}

export function disablesHooks(text: string): boolean {
  return !isBlank(text) && valueNamed(parseJsonText(text), 'disableAllHooks')?.value === true;
}

/** Each recorded event with its matcher group, for `init` and for the plugin. */
export function recorderGroups(command: HookCommand): [event: string, group: object][] {
  return Object.entries(EVENTS).map(([event, { matcher, async }]) => [
    event,
    { matcher, hooks: [{ type: 'command', ...command, timeout: TIMEOUT, async }] },
  ]);
}

export function addRecorder(text: string, command: HookCommand): Extended {
  let json: Extended = isBlank(text) ? { text: `${text}{}\n`, inserted: [[text.length, 3]] } : unextended(text);
  const hooksIn = (): Node | undefined => expect(valueNamed(rootOf(json.text), 'hooks'), 'object', '"hooks"');
  if (!hooksIn()) json = addMember(json, rootOf(json.text), 'hooks', {});
  for (const [event, group] of recorderGroups(command)) {
    const hooks = hooksIn() as Node;
    const groups = expect(valueNamed(hooks, event), 'array', `"hooks.${event}"`);
    json = groups ? addMember(json, groups, null, group) : addMember(json, hooks, event, [group]);
  }
  return json;
}

/** Also takes out each group, event and `hooks` object that held nothing else. */
export function removeRecorder(text: string): string {
  const [first] = recorderHandlers(text);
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

function recorderHandlers(text: string): { event: string; handler: Node }[] {
  const hooks = isBlank(text) ? undefined : valueNamed(rootOf(text), 'hooks');
  return (hooks?.type === 'object' ? (hooks.children ?? []) : []).flatMap(({ children: [name, groups] = [] }) =>
    (groups?.children ?? [])
      .flatMap((group) => valueNamed(group, 'hooks')?.children ?? [])
      .filter((handler) => handler.type === 'object' && isRecorder(getNodeValue(handler)))
      .map((handler) => ({ event: name?.value, handler })),
  );
}

function isBlank(text: string): boolean {
  return text.trim() === '';
}

function rootOf(text: string): Node {
  return expect(parseJsonText(text), 'object', 'the file') as Node;
}

function expect(node: Node | undefined, type: Node['type'], name: string): Node | undefined {
  if (node && node.type !== type) throw new SyntaxError(`${name} is not an ${type}`);
  return node;
}
