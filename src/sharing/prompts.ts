import { redactProse } from '../gate/secrets.ts';
import { type GitConfig, isOff } from '../git/repository.ts';
import { KNOWN_AGENTS } from '../model/agent.ts';
import { CLAUDE_CODE } from '../model/event.ts';
import { listTeamEdits, type TeamEdit, type TeamFile } from '../model/team.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import { MAX_PROMPT_CHARS } from '../sources/team/format.ts';
import { findPublishedPrompt } from '../store/sharing.ts';
import { unique } from '../util/collections.ts';
import { UserError } from '../util/errors.ts';
import { mapEdits } from './contents.ts';

/** What a push does with Claude's prompts. `keep` leaves the published ones and adds none. */
export type PromptPolicy = 'add' | 'keep' | 'remove';

const SETTING = 'cc-blame.sharePrompts';

/** Returns the files with the prompts that may be published, and the number of published prompts that this removes. */
export function applyPromptPolicy(
  { store, environment, config }: RepoSnapshot,
  files: TeamFile[],
  published: TeamFile[],
  asked: PromptPolicy,
): { files: TeamFile[]; removed: number } {
  const forClaude = asked === 'keep' && isOff(config, SETTING.toLowerCase()) ? 'remove' : asked;
  const consented = readAgentsWithConsent(config);
  const policyOf = ({ agent }: TeamEdit): PromptPolicy =>
    consented.has(agent) ? 'add' : agent === CLAUDE_CODE ? forClaude : 'remove';
  const keyOf = ({ session, time }: TeamEdit): string => `${session} ${time}`;
  const earlier = listTeamEdits(published.flatMap((file) => file.changes));
  const known = new Map(earlier.map((edit) => [keyOf(edit), edit.prompt]));
  const promptOf = (edit: TeamEdit): string | null => {
    if (policyOf(edit) === 'remove') return null;
    const prompt = (policyOf(edit) === 'add' && findPublishedPrompt(store, edit)) || known.get(keyOf(edit));
    return prompt ? preparePrompt(prompt, environment.home) : null;
  };
  return {
    files: mapEdits(files, (edit) => ({ ...edit, prompt: promptOf(edit) })),
    removed: unique(earlier.flatMap((edit) => (policyOf(edit) === 'remove' && edit.prompt) || [])).length,
  };
}

/**
 * Reads which agents' prompts the user has agreed to publish. Each word of the setting names one agent, and `true` is
 * Claude. `false` cancels the words before it, such as global ones.
 */
function readAgentsWithConsent(config: GitConfig): Set<string> {
  const agents = new Set<string>();
  const ids = KNOWN_AGENTS.map(({ id }) => id);
  for (const word of (config.get(SETTING.toLowerCase()) ?? []).flatMap(
    (value) => value.toLowerCase().match(/[^\s,]+/g) ?? '',
  )) {
    if (/^(?:false|no|off|0|)$/.test(word)) agents.clear();
    else if (/^(?:true|yes|on|1)$/.test(word)) agents.add(CLAUDE_CODE);
    else if (ids.includes(word)) agents.add(word);
    else throw new UserError(`${SETTING} is '${word}'`, `Set it to true, false or one of ${ids.join(', ')}.`);
  }
  return agents;
}

function preparePrompt(prompt: string, home: string): string {
  // The prompt is redacted again, since the rules may have grown since it was stored or published.
  const text = redactProse(prompt).replaceAll(`${home}/`, home.length > 1 ? '~/' : `${home}/`);
  return text.length > MAX_PROMPT_CHARS ? `${text.slice(0, MAX_PROMPT_CHARS - 1)}…` : text;
}
