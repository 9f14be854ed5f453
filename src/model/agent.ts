import { CLAUDE_CODE } from './event.ts';
import { isClaude, type Verdict } from './verdict.ts';

/** What output says of a coding agent. Its adapter, under the same id, finds and reads its logs. */
export interface Agent {
  id: string;
  name: string;
  /** The actor of its lines. */
  actor: 'claude' | 'bot';
  /** The command that goes on with a session, up to the session's id. */
  resume: string | null;
  /** Whether its log tells which files it read. */
  logsReads: boolean;
}

export const KNOWN_AGENTS: readonly Agent[] = [
  { id: CLAUDE_CODE, name: 'Claude', actor: 'claude', resume: 'claude --resume ', logsReads: true },
  // It reads through the shell.
  { id: 'codex', name: 'Codex', actor: 'bot', resume: 'codex resume ', logsReads: false },
  { id: 'opencode', name: 'opencode', actor: 'bot', resume: 'opencode --session ', logsReads: true },
  { id: 'copilot', name: 'Copilot', actor: 'bot', resume: 'copilot --resume=', logsReads: true },
  { id: 'gemini', name: 'Gemini', actor: 'bot', resume: 'gemini --resume ', logsReads: true },
  // A transcript does not say whether it is from the editor or from the command-line client.
  { id: 'cursor', name: 'Cursor', actor: 'bot', resume: null, logsReads: true },
  { id: 'pi', name: 'Pi', actor: 'bot', resume: 'pi --session ', logsReads: true },
];

/** An agent that only a later version knows goes by its id. */
export function agentById(id: string): Agent {
  return (
    KNOWN_AGENTS.find((agent) => agent.id === id) ?? { id, name: id, actor: 'bot', resume: null, logsReads: false }
  );
}

/** The id of the agent behind a verdict, where one is known. */
export function agentOf(verdict: Verdict): string | null {
  if (verdict.edit) return verdict.edit.agent;
  if (isClaude(verdict)) return CLAUDE_CODE;
  const tool = verdict.tool?.toLowerCase();
  return KNOWN_AGENTS.find(({ name, actor }) => actor === 'bot' && name.toLowerCase() === tool)?.id ?? null;
}

/** The name of the agent that a verdict credits or suspects. */
export function agentName({ tool, edit }: Verdict): string {
  return tool ?? agentById(edit?.agent ?? CLAUDE_CODE).name;
}

/** Whether the line is another agent's by its own logs, here or on a teammate's machine. A trailer names only a bot. */
export function isOtherAgent(verdict: Verdict): boolean {
  const { actor, edit, shared } = verdict;
  // A teammate's ref can hold any name, and these go into headlines as they are.
  return actor === 'bot' && (edit !== null || (shared !== null && !shared.isNote && agentOf(verdict) !== null));
}

export function isAgent(verdict: Verdict): boolean {
  return isClaude(verdict) || isOtherAgent(verdict);
}

const LABEL_CHARS = 8;
/** Version 7 UUIDs and opencode's ids. Those of one minute begin alike. */
const BEGINS_WITH_TIME = /^(?:[\da-f]{8}-[\da-f]{4}-7[\da-f]{3}-[\da-f]{4}-[\da-f]{12}|ses_\w{26})$/;

/** The part of a session's id that is shown. */
export function sessionLabel(id: string): string {
  return BEGINS_WITH_TIME.test(id) ? id.slice(-LABEL_CHARS) : id.slice(0, LABEL_CHARS);
}

/** Whether what the user typed is the start of the session's id or of its label. */
export function namesSession(typed: string, id: string): boolean {
  const start = typed.toLowerCase();
  return start !== '' && [id, sessionLabel(id)].some((name) => name.toLowerCase().startsWith(start));
}
