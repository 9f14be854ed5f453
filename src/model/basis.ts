// The comments on these values are published, in the package's types and in docs/schema.json.

/** Why a line is tied to an edit. */
export type EditBasis =
  /** The edit can be undone cleanly from the change that added the line. */
  | 'undone'
  /** The line is in a run of the edit's text that holds something distinctive. Layout may differ. */
  | 'matched'
  /** The line stands in the place of one of the edit's lines, and keeps most of its text. */
  | 'altered'
  /** The edit only moved the line or changed its layout. */
  | 'carried'
  /** The text was deleted and is back, or was put in another order, so the line keeps its earlier owner. */
  | 'restored'
  /** The text is the edit's, but it is common, so someone may have typed it again. */
  | 'commonplace'
  /** The line is the edit's but for a secret in it, which was not kept. */
  | 'redacted'
  /** The agent wrote the whole file, and may have copied the line from an earlier text that is not on record. */
  | 'overwritten'
  /** The file changed while a shell command ran. */
  | 'observed'
  /** A shell command names the file as something that it rewrites. */
  | 'command'
  /** Only the time and the path of the edit are known. */
  | 'time'
  /** Only the time and the path of the edit are known, and the file was saved again much later. */
  | 'saved-later'
  /** Only line endings or the kind of indentation changed, which Claude Code's records do not show. */
  | 'hidden-layout';

/** What a verdict rests on. */
export type Basis =
  | EditBasis
  /** The recorder could not see what a command changed. */
  | 'gap'
  /** A teammate's evidence or a git-ai note names the line. */
  | 'shared'
  /** The commit's author or a trailer names a tool. */
  | 'commit'
  /** Nothing points at Claude, and the recorder had been running in this repository that week. */
  | 'watched'
  /** Nothing points at an agent. */
  | 'no-evidence';
