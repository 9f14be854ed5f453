import { Command } from 'commander';
import { version } from '../../package.json';
import { printable } from '../render/text.ts';
import { COMMANDS, isCommand } from './command-names.ts';

interface CommandFile {
  /** Adds the arguments, the options and the action. */
  define(command: Command): void;
}

export async function runProgram(args: string[]): Promise<void> {
  const [first = '', ...rest] = args;
  if (first === 'help' && rest.every(isCommand)) return runProgram([...rest, '--help']);
  const isNamed = isCommand(first);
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
