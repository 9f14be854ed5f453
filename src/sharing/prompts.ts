import { editsOf, type TeamEdit, type TeamFile } from '../model/team.ts';
import type { Snapshot } from '../pipeline/snapshot.ts';
import { redact } from '../sources/secrets/redact.ts';
import { MAX_PROMPT_CHARS } from '../sources/team/format.ts';
import { promptBehind } from '../store/sharing.ts';
import { mapEdits } from './contents.ts';

/** `keep` leaves the published ones and adds none. */
export type PromptPolicy = 'add' | 'keep' | 'remove';

export function withPrompts(
  { store, environment }: Snapshot,
  files: TeamFile[],
  published: TeamFile[],
  policy: PromptPolicy,
): TeamFile[] {
  const keyOf = ({ session, time }: TeamEdit): string => `${session} ${time}`;
  const earlier = policy === 'remove' ? [] : editsOf(published.flatMap((file) => file.changes));
  const known = new Map(earlier.map((edit) => [keyOf(edit), edit.prompt]));
  return mapEdits(files, (edit) => {
    const prompt = (policy === 'add' && promptBehind(store, edit)) || known.get(keyOf(edit));
    return { ...edit, prompt: prompt ? publicPrompt(prompt, environment.home) : null };
  });
}

function publicPrompt(prompt: string, home: string): string {
  // Redacted again, since the rules may have grown since it was stored or published.
  const text = redact(prompt).replaceAll(`${home}/`, home.length > 1 ? '~/' : `${home}/`);
  return text.length > MAX_PROMPT_CHARS ? `${text.slice(0, MAX_PROMPT_CHARS - 1)}…` : text;
}
