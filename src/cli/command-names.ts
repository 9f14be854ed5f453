/** The commands by task. Each has a file of its name in `commands/`, which is loaded only when it is called. */
export const COMMAND_GROUPS: Record<string, Record<string, string>> = {
  'Understand code': {
    why: 'who wrote some lines, or those of a stack trace, and what for',
    history: 'one timeline of a file: edits, commits and renames',
  },
  'Review changes': {
    report: 'who made the changes about to be committed, or those of a range',
    surprises: 'writes that are worth a look',
  },
  'See what an agent did': {
    sessions: 'recent sessions, or one session turn by turn',
    log: 'what Claude read, wrote, ran and delegated, in order',
    compare: 'the files read by two sessions, or before and after a commit',
  },
  'Share evidence': {
    push: 'publish your evidence to a git remote',
    pull: "fetch your team's evidence from a git remote",
    export: 'print Agent Trace records',
  },
  'Set up and maintain': {
    init: 'install the recorder and the git hooks',
    doctor: 'check the sources, the hooks and the store',
    archive: 'store new evidence now, before Claude Code deletes it',
    forget: 'remove evidence from the store for good',
    uninstall: 'remove what init installed, and keep the store',
  },
};

export const COMMANDS: Record<string, string> = Object.assign({}, ...Object.values(COMMAND_GROUPS));

export function isCommand(name: string): boolean {
  return Object.hasOwn(COMMANDS, name);
}
