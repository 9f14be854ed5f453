import type { AgentAdapter } from './adapter.ts';
import { claudeCode } from './claude-code/adapter.ts';

/** Every agent whose logs are ingested. */
export const AGENTS: readonly AgentAdapter[] = [claudeCode];
