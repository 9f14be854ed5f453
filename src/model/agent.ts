import { CLAUDE_CODE } from './event.ts';
import { isClaude, type Verdict } from './verdict.ts';

/** How results name a coding agent. The adapter with the same id finds and reads the agent's logs. */
export interface Agent {
  id: string;
  name: string;
  /** The actor that verdicts give to the agent's lines. */
  actor: 'claude' | 'bot';
  /** The command that resumes a session once the session's id is appended to it. */
  resume: string | null;
  /** Whether the agent's log tells which files it read. */
  logsReads: boolean;
}

export const KNOWN_AGENTS: readonly Agent[] = [
  { id: CLAUDE_CODE, name: 'Claude', actor: 'claude', resume: 'claude --resume ', logsReads: true },
  // Codex reads files through the shell, so its log has no read events.
  { id: 'codex', name: 'Codex', actor: 'bot', resume: 'codex resume ', logsReads: false },
  { id: 'opencode', name: 'opencode', actor: 'bot', resume: 'opencode --session ', logsReads: true },
  { id: 'copilot', name: 'Copilot', actor: 'bot', resume: 'copilot --resume=', logsReads: true },
  { id: 'gemini', name: 'Gemini', actor: 'bot', resume: 'gemini --resume ', logsReads: true },
  // Cursor has no resume command, because a transcript does not say whether it is from the editor or the command-line
  // client.
  { id: 'cursor', name: 'Cursor', actor: 'bot', resume: null, logsReads: true },
  { id: 'pi', name: 'Pi', actor: 'bot', resume: 'pi --session ', logsReads: true },
];

/** Returns the agent with this id. An agent that only a later version of cc-blame knows gets its id as its name. */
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

/**
 * Whether the line belongs to an agent other than Claude, going by that agent's own logs, here or on a teammate's
 * machine. A tool that only a trailer names counts as a bot instead.
 */
export function isOtherAgent(verdict: Verdict): boolean {
  const { actor, edit, shared } = verdict;
  // Only a known agent counts, because a teammate's ref can hold any name, and agents' names go into headlines as they
  // are.
  return actor === 'bot' && (edit !== null || (shared !== null && !shared.isNote && agentOf(verdict) !== null));
}

export function isAgent(verdict: Verdict): boolean {
  return isClaude(verdict) || isOtherAgent(verdict);
}

const LABEL_CHARS = 8;
/**
 * Version 7 UUIDs and opencode's ids begin with a time, so the ids of one minute begin alike and are labelled by their
 * end.
 */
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
