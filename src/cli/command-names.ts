/** Each has a file of its name in `commands/`, which is loaded only when it is called. */
export const COMMANDS: Record<string, string> = {
  report: 'who made the changes about to be committed, or those of a range',
  why: 'the evidence behind the verdict on a line',
  history: 'one timeline of a file: edits, commits and renames',
  log: 'what Claude read, wrote, ran and delegated, in order',
  sessions: 'recent sessions, or one session turn by turn',
  compare: 'the files read by two sessions, or before and after a commit',
  surprises: 'writes that are worth a look',
  init: 'install the recorder and the git hooks',
  uninstall: 'remove what init installed, and keep the store',
  doctor: 'check the sources, the hooks and the store',
  forget: 'remove evidence from the store for good',
  archive: 'store new evidence now, before Claude Code deletes it',
  push: 'publish your evidence to a git remote',
  pull: "fetch your team's evidence from a git remote",
  export: 'print Agent Trace records',
};

export function isCommand(name: string): boolean {
  return Object.hasOwn(COMMANDS, name);
}
