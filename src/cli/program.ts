import { Command } from 'commander';
import { version } from '../../package.json';
import { printable } from '../render/text.ts';

/** Each has a file of its name in `commands/`, which is loaded only when it is called. */
const COMMANDS: Record<string, string> = {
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
  archive: 'take in new evidence now, before Claude Code deletes it',
  push: 'publish your evidence to a git remote',
  pull: "fetch your team's evidence from a git remote",
  export: 'print Agent Trace records',
};

interface CommandFile {
  /** Adds the arguments, the options and the action. */
  define(command: Command): void;
}

export async function runProgram(args: string[]): Promise<void> {
  const [first = '', ...rest] = args;
  if (first === 'help' && rest.every((name) => Object.hasOwn(COMMANDS, name))) return runProgram([...rest, '--help']);
  const isNamed = Object.hasOwn(COMMANDS, first);
  const command = new Command(isNamed ? `cc-blame ${first}` : 'cc-blame')
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(text.split('\n').map(printable).join('\n')) });
  command.showHelpAfterError(`Run \`${command.name()} --help\` to see how it is used.`);
  if (isNamed) command.description(COMMANDS[first] ?? '');
  else command.version(version).addHelpText('after', commandList());

  const file: CommandFile = await import(`./commands/${isNamed ? first : 'blame'}.ts`);
  file.define(command);
  await command.parseAsync(isNamed ? rest : args, { from: 'user' });
}

function commandList(): string {
  const rows = Object.entries(COMMANDS).map(([name, summary]) => `  ${name.padEnd(10)} ${summary}`);
  return ['', 'Commands:', ...rows, '', 'A file named like a command is reached as ./log or after --.'].join('\n');
}
