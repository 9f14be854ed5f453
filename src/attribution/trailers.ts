import type { Commit } from '../model/verdict.ts';

/** The tool that a commit's own metadata gives credit to. */
export interface NamedTool {
  actor: 'claude' | 'bot';
  tool: string | null;
  model: string | null;
  /** The tool is the author, and not just named in a trailer. */
  isAuthor: boolean;
}

// People are called Claude, Devin or Jules too, so a first name alone is never enough.
const CLAUDE = /<noreply@anthropic\.com>|^claude(?:\[bot\]| code\b| (?:opus|sonnet|haiku)\b|:)|^claude$/i;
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

export function toolNamedBy({ author, trailers }: Commit): NamedTool | undefined {
  const identity = `${author.name} <${author.email}>`;
  const own = toolIn(identity);
  if (own) return { ...own, isAuthor: true };
  const robot = /^(.*?)\[bot\]|^(\S+[-_]bot) </i.exec(identity);
  if (robot) return { actor: 'bot', tool: robot[1] ?? robot[2] ?? null, model: null, isAuthor: true };
  const named = trailers.flatMap((credit) => toolIn(credit) ?? []);
  const tool = named.find(({ actor }) => actor === 'claude') ?? named[0];
  return tool && { ...tool, isAuthor: false };
}

function toolIn(identity: string): Omit<NamedTool, 'isAuthor'> | undefined {
  if (CLAUDE.test(identity))
    return { actor: 'claude', tool: null, model: /^Claude (?:Opus|Sonnet|Haiku) [\d.]+/.exec(identity)?.[0] ?? null };
  const [tool] = OTHER_TOOLS.find(([, sign]) => sign.test(identity)) ?? [];
  return tool ? { actor: 'bot', tool, model: null } : undefined;
}
