import { CLAUDE_CODE } from '../model/event.ts';
import type { Commit } from '../model/verdict.ts';

/** The tool that a commit's own metadata gives credit to. */
export interface NamedTool {
  actor: 'claude' | 'bot';
  tool: string | null;
  /** The agent id under which cc-blame stores the tool's own records, if it reads them. */
  agent: string;
  model: string | null;
  /** The tool is the author, and not just named in a trailer. */
  isAuthor: boolean;
}

// People are called Claude, Devin or Jules too, so a first name alone is never enough.
const CLAUDE =
  /<noreply@anthropic\.com>|^claude(?:\[bot\]| code\b| (?:opus|sonnet|haiku)\b|:| <[^>]*@anthropic\.com>)|^claude$/i;
const CLAUDE_MODEL = /^Claude (?!Code\b)(?:[\d.]+ [A-Z]\w+|[A-Z]\w+ [\d.]+)/;
const OTHER_TOOLS: [tool: string, sign: RegExp][] = [
  ['Cursor', /cursoragent@cursor\.com|^cursor(?: agent)?(?: <|$)/i],
  ['Copilot', /^(?:github )?copilot\b|\+copilot@users\.noreply/i],
  ['Codex', /^(?:openai )?codex\b|<(?:codex|noreply)@openai\.com>/i],
  ['Gemini', /^gemini[ -](?:cli|code|\d)/i],
  ['Aider', /\(aider\)|@aider\.chat>/i],
  ['Amp', /<amp@ampcode\.com>/i],
  ['opencode', /@opencode\.ai>/i],
  ['OpenHands', /<openhands@all-hands\.dev>/i],
  ['Renovate', /@renovateapp\.com>/i],
];

/**
 * Returns the tools that a commit credits: first its author, if that is a tool, and then those in its trailers, Claude
 * before others.
 */
export function toolsNamedBy(commit: Commit | null): NamedTool[] {
  if (!commit) return [];
  const identity = `${commit.author.name} <${commit.author.email}>`;
  const [, app, account = app] = /^(.*?)\[bot\]|^(\S+[-_]bot) </i.exec(identity) ?? [];
  const author = identifyTool(identity) ?? (account === undefined ? undefined : bot(account));
  const named = commit.trailers.flatMap((trailer) => identifyTool(trailer) ?? []);
  named.sort((a, b) => Number(a.actor === 'bot') - Number(b.actor === 'bot'));
  return author ? [{ ...author, isAuthor: true }, ...named] : named;
}

/** Counts the commits in a squash that credit the agent. */
export function countCrediting({ squashed }: Commit, agent: string): number {
  return squashed.filter((trailers) => trailers.some((trailer) => identifyTool(trailer)?.agent === agent)).length;
}

function identifyTool(identity: string): NamedTool | undefined {
  const model = CLAUDE_MODEL.exec(identity)?.[0] ?? null;
  if (CLAUDE.test(identity)) return { actor: 'claude', tool: null, agent: CLAUDE_CODE, model, isAuthor: false };
  const [tool] = OTHER_TOOLS.find(([, sign]) => sign.test(identity)) ?? [];
  return tool ? bot(tool) : undefined;
}

function bot(tool: string): NamedTool {
  return { actor: 'bot', tool, agent: tool.toLowerCase(), model: null, isAuthor: false };
}
