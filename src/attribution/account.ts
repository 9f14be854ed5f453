import type { EditMatches } from './change.ts';

/** All that is worked out of one change from its texts. */
export interface ChangeAttribution {
  matches: EditMatches;
  /** For each line whose layout is all that changed, the index of the line that it was before. */
  reformatted: Map<number, number>;
  /** The user added the file and edits do not explain all of it, so it may have been written under another name. */
  mayBeRenamed: boolean;
}
