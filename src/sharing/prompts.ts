import { homedir } from 'node:os';
import { editsOf, type SharedEdit, type SharedFile } from '../model/shared.ts';
import { redact } from '../sources/redact.ts';
import { LONGEST_PROMPT } from '../sources/shared/format.ts';
import { promptBehind } from '../store/sharing.ts';
import type { Store } from '../store/store.ts';
import { mapEdits } from './contents.ts';

/** `keep` leaves the published ones and adds none. */
export type PromptPolicy = 'add' | 'keep' | 'remove';

export function withPrompts(
  store: Store,
  files: SharedFile[],
  published: SharedFile[],
  policy: PromptPolicy,
): SharedFile[] {
  const keyOf = ({ session, time }: SharedEdit): string => `${session} ${time}`;
  const earlier = policy === 'remove' ? [] : editsOf(published.flatMap((file) => file.changes));
  const known = new Map(earlier.map((edit) => [keyOf(edit), edit.prompt]));
  return mapEdits(files, (edit) => {
    const stored = policy === 'add' ? promptBehind(store, edit) : null;
    return { ...edit, prompt: stored ? publicPrompt(stored) : (known.get(keyOf(edit)) ?? null) };
  });
}

function publicPrompt(prompt: string): string {
  const home = homedir();
  // Redacted again, since the rules may have grown since it was stored.
  const text = redact(prompt).replaceAll(`${home}/`, home.length > 1 ? '~/' : `${home}/`);
  return text.length > LONGEST_PROMPT ? `${text.slice(0, LONGEST_PROMPT - 1)}…` : text;
}
