import type { Contributor } from '../queries/contributors.ts';

/** For `--no-prompts`. */
export function withoutPrompts(contributors: Contributor[]): Contributor[] {
  return contributors.map((contributor) => ({ ...contributor, prompt: null }));
}
