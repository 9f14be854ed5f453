import { type Candidate, hasText } from './change.ts';

/** Strips the text from an edit to a file whose text git does not show. Only its time is left to tie it to a change. */
export function withoutText(edit: Candidate): Candidate {
  // A command that ran on a folder keeps its texts, because its time alone cannot show that it reached this file.
  if (edit.content.form === 'command' && edit.content.files) return edit;
  const changesNothing = edit.content.form === 'patch' && edit.content.hunks.length === 0;
  const writes = (hasText(edit) && !changesNothing) || edit.content.form === 'touch' || edit.content.form === 'command';
  return writes ? { ...edit, content: { form: 'touch', filtered: true } } : edit;
}

/**
 * Whether `withoutText` stripped the edit. `--fail-on` has nothing else to go by, so no delay or later save rules such
 * an edit out.
 */
export function isFiltered({ content }: Pick<Candidate, 'content'>): boolean {
  return content.form === 'touch' && content.filtered === true;
}
