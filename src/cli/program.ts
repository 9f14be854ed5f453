import { Command, type CommanderError, Help } from 'commander';
import { version } from '../../package.json';
import { printable } from '../render/text.ts';
import { isPath, spellOutScores } from './arguments.ts';
import { COMMAND_GROUPS, COMMANDS, isCommand } from './command-names.ts';

interface CommandFile {
  /** Adds the command's arguments and options. */
  define: (command: Command) => void;
  /** Does the command's work. Commander passes the arguments, then the options, and then the command. */
  run: (...parameters: unknown[]) => Promise<void>;
}

export async function runProgram(args: string[]): Promise<void> {
  const [first = '', ...rest] = args;
  if (first === 'help' && rest.every(isCommand)) return runProgram([...rest, '--help']);
  const isNamed = isCommand(first);
  const reordered = isNamed ? null : await moveCommandFirst(args);
  if (reordered) return runProgram(reordered);
  const command = new Command(isNamed ? `cc-blame ${first}` : 'cc-blame')
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(text.split('\n').map(printable).join('\n')) });
  command.showHelpAfterError(`Run \`${command.name()} --help\` to see how it is used.`);
  if (isNamed) command.description(COMMANDS[first] ?? '');
  else command.version(version).configureHelp({ formatHelp });

  await define(isNamed ? first : 'blame', command);
  const takesScores = command.options.some(({ short }) => short === '-M');
  const own = isNamed ? rest : args;
  await command.parseAsync(takesScores ? spellOutScores(own) : own, { from: 'user' });
}

async function define(name: string, command: Command): Promise<Command> {
  const file: CommandFile = await import(`./commands/${name}.ts`);
  file.define(command);
  return command.action(file.run);
}

/**
 * Moves a command's name to the front of the arguments, if only that command's options stand before it. Returns null if
 * there is no such name, or if it is a file's.
 */
async function moveCommandFirst(args: string[]): Promise<string[] | null> {
  for (const [index, name] of args.entries()) {
    if (name === '--') break;
    if (!isCommand(name)) continue;
    const command = await define(name, new Command());
    if (!takesAsOptions(command, spellOutScores(args.slice(0, index)))) continue;
    return (await isPath(name, command.opts())) ? null : [name, ...args.toSpliced(index, 1)];
  }
  return null;
}

function takesAsOptions(command: Command, args: string[]): boolean {
  command.exitOverride().configureOutput({ writeErr() {} });
  try {
    const { operands, unknown } = command.parseOptions(args);
    return operands.length + unknown.length === 0;
  } catch (error) {
    // The command itself reports a wrong value when it runs.
    return (error as CommanderError).code !== 'commander.optionMissingArgument';
  }
}

/** The main help opens with examples and the commands, which commander would put after the options. */
function formatHelp(command: Command, helper: Help): string {
  const examples = [
    'Examples:',
    '  cc-blame src/cart.js         who wrote each line of a file',
    '  cc-blame why src/cart.js:8   why that line exists',
    '  cc-blame report main..HEAD   what Claude changed on this branch',
  ];
  const groups = Object.entries(COMMAND_GROUPS).map(([task, commands]) => [
    `${task}:`,
    ...Object.entries(commands).map(([name, summary]) => `  ${name.padEnd(10)} ${summary}`),
  ]);
  const [usage, description, ...rest] = Help.prototype.formatHelp.call(helper, command, helper).split('\n\n');
  const note = 'A file named like a command is reached as ./log or after --.';
  return [description, examples, usage, ...groups, note, ...rest].map((part) => [part].flat().join('\n')).join('\n\n');
}
