import type { Variables } from '../../util/environment.ts';
import type { AgentAdapter } from './adapter.ts';
import { claudeCode } from './claude-code/adapter.ts';
import { codex } from './codex/adapter.ts';
import { copilot } from './copilot/adapter.ts';
import { cursor } from './cursor/adapter.ts';
import { gemini } from './gemini/adapter.ts';
import { opencode } from './opencode/adapter.ts';
import { pi } from './pi/adapter.ts';

/** Every agent whose logs are ingested. Each has an entry in `KNOWN_AGENTS` too. */
export const AGENTS: readonly AgentAdapter[] = [claudeCode, codex, opencode, copilot, gemini, cursor, pi];

/** Whether this process is a command that an agent runs. */
export function isRunByAgent(variables: Variables): boolean {
  return AGENTS.some(({ commandVariables }) => commandVariables.some((name) => variables[name]));
}
