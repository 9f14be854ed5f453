import type { Command, Redirection, SyntaxNode, Word, WordPart } from 'unbash';
import { sum } from '../../util/collections.ts';
import { baseName, canonicalPath } from '../../util/paths.ts';
import { NOTHING_WRITTEN, textOfFile, WrittenFiles, type WrittenText, withoutSources } from './file-text.ts';
import { modelOutput } from './printed.ts';
import {
  expandParts,
  expandWhole,
  expandWord,
  guessHome,
  HOLE,
  isLiteral,
  listOperands,
  resolvePath,
  type ShellVariables,
} from './words.ts';

/**
 * One program run by a command, with wrappers such as `env` and `npx` taken off. Its texts may have holes (see `HOLE`).
 */
export interface ShellCommand {
  /** The program is empty for a bare redirect, and a hole for what could not be read. */
  program: string;
  args: string[];
  cwd: string;
  input: string;
  /** What the agent had put into files when this step began. */
  written: WrittenText;
  /** The files that the shell opened for the program, and what went into each. */
  redirects: { path: string; append: boolean; text: string }[];
  /** The command can have succeeded without running this step. */
  conditional: boolean;
  /** The step ran only after the success of an earlier step that may well fail. */
  guarded: boolean;
  /** The step can have gone on after the command came back. */
  background: boolean;
}

/** Models what programs print. */
export interface Printer {
  print: typeof modelOutput;
  /** Returns the text that stands for a file. */
  read: (path: string, written: WrittenText) => string;
  /** Returns what is printed by steps that may not all have run. */
  perhaps: (outputs: string[]) => string;
}

const SPELLED_OUT: Printer = { print: modelOutput, read: textOfFile, perhaps: () => HOLE };

interface Shell {
  printer: Printer;
  cwd: string;
  variables: ShellVariables;
  conditional: boolean;
  guarded: boolean;
  background: boolean;
  depth: number;
  steps: ShellCommand[];
  files: WrittenFiles;
  /** The bodies of the functions that the command has defined. */
  functions: Map<string, SyntaxNode>;
  /** The budget is shared by all subshells, so that nested loops and variables that double come to an end. */
  budget: { nodes: number; characters: number };
}

/** The most syntax nodes, words and outputs that are handled for one command, all counted together. */
const MAX_NODES = 50_000;
const MAX_CHARS = 8_000_000;
const MAX_DEPTH = 50;
const WRAPPER =
  /^(?:(?:env|sudo|command|exec|nohup|nice|time|timeout|npx|bunx|uvx|xargs) |(?:pnpm|npm|yarn|bundle|mise) (?:exec|dlx) |(?:uv|poetry|pipenv) run |python[\d.]* -m )/;
const SHELL = /^(?:(?:ba|z|da)?sh|source|\.)$/;
const RARELY_FAILS = /^(?:|cd|mkdir|cat|echo|printf|tee|touch|export)$/;
const WRAPPER_OPTION = /^(?:-|\w+=|[\d.]+[smh]?$|\{\}$)/;

/**
 * Follows a command through `cd`, variables and loops, as far as its text allows. It returns the programs that the
 * command runs, in order, what files hold afterwards, and what the command prints as `printer` models it.
 */
export function followCommand(
  command: string,
  cwd: string | null,
  written = NOTHING_WRITTEN,
  printer = SPELLED_OUT,
): { steps: ShellCommand[]; written: WrittenText; output: string } {
  const start = cwd ? canonicalPath(cwd) : HOLE;
  const shell: Shell = {
    printer,
    cwd: start,
    variables: new Map(Object.entries({ PWD: start, HOME: guessHome(start) ?? HOLE })),
    conditional: false,
    guarded: false,
    background: false,
    depth: 0,
    steps: [],
    files: new WrittenFiles(written),
    functions: new Map(),
    budget: { nodes: MAX_NODES, characters: MAX_CHARS },
  };
  const output = runScript(command, shell);
  return { steps: shell.steps, written: shell.files.now(), output };
}

function runScript(text: string, shell: Shell): string {
  const { parse } = require('unbash') as typeof import('unbash');
  const script = parse(text);
  return script.errors?.length ? addUnreadableStep(shell) : run(script, shell, HOLE);
}

function addUnreadableStep({ steps, cwd, guarded, background }: Shell): string {
  if (steps.at(-1)?.program !== HOLE) {
    const step = { program: HOLE, args: [], cwd, input: HOLE, written: NOTHING_WRITTEN, redirects: [] };
    steps.push({ ...step, conditional: true, guarded, background });
  }
  return HOLE;
}

/** Adds the steps of `node` to the shell, and returns what it prints. */
function run(node: SyntaxNode, shell: Shell, input: string): string {
  if (!chargeBudget(shell, [shell.cwd]) || shell.depth > MAX_DEPTH) return addUnreadableStep(shell);
  shell.depth++;
  const printed = runNode(node, shell, input);
  shell.depth--;
  return printed;
}

/** Charges the budget for these texts, and returns false once it is spent. The rest of the command is then not read. */
function chargeBudget({ budget }: Shell, texts: string[]): boolean {
  budget.nodes -= texts.length;
  budget.characters -= sum(texts, ({ length }) => length);
  return budget.nodes >= 0 && budget.characters >= 0;
}

function expandWithinBudget(word: Word, shell: Shell): string[] {
  const expanded = chargeBudget(shell, []) ? expandWord(word, shell.variables) : [];
  return chargeBudget(shell, expanded) ? expanded : [HOLE];
}

function runNode(node: SyntaxNode, shell: Shell, input: string): string {
  switch (node.type) {
    case 'Script':
    case 'CompoundList':
      return node.commands.map((statement) => run(statement, shell, input)).join('');
    case 'Statement':
      return run(node.command, node.background ? { ...subshell(shell), background: true } : shell, input);
    case 'Command':
      return runCommand(node, shell, input);
    case 'Pipeline':
      return node.commands.reduce(
        (piped, command) => run(command, node.commands.length > 1 ? subshell(shell) : shell, piped),
        input,
      );
    case 'AndOr': {
      const { conditional, guarded } = shell;
      const printed = node.commands.map((command, index) => {
        const text = run(command, shell, input);
        shell.conditional ||= node.operators[index] === '||' || isTest(command);
        shell.guarded ||= !RARELY_FAILS.test(shell.steps.at(-1)?.program ?? '');
        return text;
      });
      Object.assign(shell, { conditional, guarded });
      return node.operators.includes('||') ? shell.printer.perhaps(printed) : printed.join('');
    }
    case 'Subshell':
      return run(node.body, subshell(shell), input);
    case 'BraceGroup':
      return run(node.body, shell, input);
    case 'Redirected': {
      const outer = subshell(shell);
      const printed = run(node.command, shell, resolveInput(node.redirects, shell) ?? input);
      return addStep({ program: '', args: [], input }, node.redirects, printed, outer);
    }
    case 'For': {
      for (const word of node.wordlist ?? []) runSubstitutions(word.parts, shell);
      const values = node.wordlist?.flatMap((word) => expandWithinBudget(word, shell)) ?? [HOLE];
      const printed = values.map((value) => {
        shell.variables.set(node.name.value, value);
        return run(node.body, shell, input);
      });
      return printed.join('');
    }
    case 'If': {
      run(node.clause, shell, input);
      return runConditionally(
        [node.then, ...node.elif.flatMap(({ clause, then }) => [clause, then]), node.else],
        shell,
      );
    }
    case 'While':
      return runConditionally([node.clause, node.body], shell);
    case 'Case':
      return runConditionally(
        node.items.map(({ body }) => body),
        shell,
      );
    case 'Function':
      // The body counts as possibly run, because programs such as `xargs` can call a function unseen.
      runConditionally([node.body], shell);
      shell.functions.set(node.name.value, node.body);
      return '';
    case 'ArithmeticFor':
      return runConditionally([node.body], shell);
    case 'TestCommand':
    case 'ArithmeticCommand':
      return '';
    default:
      return addUnreadableStep(shell);
  }
}

function subshell(shell: Shell): Shell {
  return { ...shell, variables: new Map(shell.variables) };
}

function isTest(node: SyntaxNode): boolean {
  return node.type === 'TestCommand' || (node.type === 'Command' && /^(?:test|\[|grep)$/.test(node.name?.value ?? ''));
}

/** Runs parts that the shell may have skipped. What they would change is unknown afterwards. */
function runConditionally(nodes: (SyntaxNode | undefined)[], shell: Shell): string {
  const outputs: string[] = [];
  for (const node of nodes) {
    const inner = { ...subshell(shell), conditional: true };
    if (node) outputs.push(run(node, inner, HOLE));
    if (inner.cwd !== shell.cwd) shell.cwd = HOLE;
    for (const [name, value] of inner.variables) {
      if (shell.variables.get(name) !== value) shell.variables.set(name, HOLE);
    }
  }
  return shell.printer.perhaps(outputs);
}

function runSubstitutions(parts: readonly WordPart[] | undefined, shell: Shell): void {
  for (const part of parts ?? []) {
    if (part.type === 'DoubleQuoted') runSubstitutions(part.parts, shell);
    else if ('script' in part && part.script) run(part.script, subshell(shell), HOLE);
  }
}

function runCommand(command: Command, shell: Shell, piped: string): string {
  const words: string[] = [];
  for (const item of [...(command.name ? [command.name] : command.prefix), ...command.args]) {
    if (item.type === 'Word') {
      runSubstitutions(item.parts, shell);
      words.push(...expandWithinBudget(item, shell));
    } else if (item.type === 'Assignment') {
      const word = item.value.type === 'Word' ? item.value : null;
      runSubstitutions(word?.parts, shell);
      shell.variables.set(item.name, word && !item.append ? expandWhole(word, shell.variables) : HOLE);
    }
  }
  const [program = '', ...args] = withInterpreter(unwrap(words), words, shell);
  const input = resolveInput(command.redirects, shell) ?? piped;
  const script = /^(?:ba|z|da)?sh$/.test(program) && /^-[a-z]*c$/.test(args[0] ?? '') ? args[1] : undefined;
  if (script !== undefined && !script.includes(HOLE)) {
    const printed = runScript(script, { ...shell, variables: new Map() });
    return addStep({ program: '', args: [], input }, command.redirects, printed, shell);
  }
  const body = shell.functions.get(program);
  if (body) {
    const inner = { ...shell, variables: withArguments(shell, args) };
    const printed = addStep({ program: '', args: [], input }, command.redirects, run(body, inner, input), shell);
    shell.cwd = inner.cwd;
    for (const [name, value] of inner.variables)
      if (!/^\d/.test(name) && shell.variables.get(name) !== value) shell.variables.set(name, HOLE);
    return printed;
  }
  if (SHELL.test(program)) runOwnScript(args, input, shell);
  const output = shell.printer.print(program, args, input, (file) => readFile(file, shell));
  if (!chargeBudget(shell, [input, output])) return addUnreadableStep(shell);
  const printed = addStep({ program, args, input }, command.redirects, output, shell);
  rememberCopies(program, args, input, shell);
  if (program === 'read') for (const name of args) shell.variables.set(name, HOLE);
  if (/^(?:cd|pushd|popd)$/.test(program)) {
    const folder = args.findLast((argument) => !/^-./.test(argument));
    shell.cwd = folder && folder !== '-' ? resolvePath(folder, shell.cwd) : HOLE;
    shell.variables.set('PWD', shell.cwd);
  }
  return printed;
}

function readFile(file: string, shell: Shell): string {
  const text = chargeBudget(shell, []) ? shell.printer.read(resolvePath(file, shell.cwd), shell.files.now()) : HOLE;
  return chargeBudget(shell, [text]) ? text : HOLE;
}

/** Rewrites `./fix.py` as `python ./fix.py`, if the agent wrote that file. */
function withInterpreter(call: string[], words: string[], shell: Shell): string[] {
  const file = words.find((word) => word.endsWith(`/${call[0]}`));
  const script = file === undefined ? HOLE : withoutSources(readFile(file, shell));
  if (file === undefined || !isLiteral(script)) return call;
  const [interpreter = 'sh'] = unwrap(/^#!\s*(\S.*)/.exec(script)?.[1]?.trim().split(/\s+/) ?? []);
  return [interpreter, file, ...call.slice(1)];
}

/** Adds the steps of a shell script whose text is known. The call itself still counts as an unknown program. */
function runOwnScript(args: string[], input: string, shell: Shell): void {
  if (args.some((argument) => /^-[a-z]*[cn]/.test(argument))) return;
  const [file, ...values] = listOperands(args);
  const script = withoutSources(file === undefined ? input : readFile(file, shell));
  if (isLiteral(script)) runScript(script, { ...shell, variables: withArguments(shell, values) });
}

function withArguments({ variables }: Shell, args: string[]): ShellVariables {
  return new Map([...variables, ...args.map((value, at) => [`${at + 1}`, value] as const)]);
}

/** Follows text into the files that a program, and not the shell, puts it in. */
function rememberCopies(program: string, args: string[], input: string, shell: Shell): void {
  const files = listOperands(args);
  const write = (file: string, text: string, append: boolean): void =>
    shell.files.write(resolvePath(file, shell.cwd), text, append);
  if (program === 'tee') for (const file of files) write(file, input, args.includes('-a') || args.includes('--append'));
  const [source = '', target = ''] = files;
  if (/^(?:cp|mv)$/.test(program) && files.length === 2) write(target, readFile(source, shell), false);
}

function unwrap([first, ...args]: string[], depth = 0): string[] {
  if (first === undefined) return [];
  if (depth > MAX_DEPTH) return [HOLE];
  const words = [baseName(first), ...args];
  const action = words[0] === 'find' && !args.includes('-delete') ? args.indexOf('-exec') : -1;
  if (action >= 0 && action === args.lastIndexOf('-exec')) {
    const end = args.findLastIndex((word) => word === ';' || word === '+');
    const found = `${/^[^-(!]/.test(args[0] ?? '') && args[1]?.startsWith('-') ? `${args[0]}/` : ''}${HOLE}`;
    return unwrap(
      args.slice(action + 1, end).map((word) => word.replaceAll('{}', found)),
      depth + 1,
    );
  }
  const wrapper = WRAPPER.exec(`${words.slice(0, 2).join(' ')} `)?.[0];
  if (!wrapper || (first === 'command' && /^-[vV]$/.test(args[0] ?? ''))) return words;
  const rest = words.slice(wrapper.trim().split(' ').length);
  const start = rest.findIndex((word) => !WRAPPER_OPTION.test(word));
  if (start < 0) return words;
  const inner = rest.slice(start);
  return unwrap(first === 'xargs' ? [...inner.map((word) => word.replaceAll('{}', HOLE)), HOLE] : inner, depth + 1);
}

function resolveInput(redirects: readonly Redirection[], shell: Shell): string | undefined {
  const { variables } = shell;
  const redirect = redirects.findLast(({ operator }) => operator.startsWith('<'));
  if (redirect?.type === 'HereString' && redirect.target) return `${expandWhole(redirect.target, variables)}\n`;
  if (redirect?.type === 'Redirect' && redirect.operator === '<' && redirect.target) {
    return readFile(expandWhole(redirect.target, variables), shell);
  }
  if (redirect?.type !== 'HereDoc') return redirect && HOLE;
  const { body, delimiter, operator } = redirect;
  const plain = delimiter?.quoted ? body.text : body.text.replace(/\\(?:([$`\\])|\n)/g, '$1');
  const text = body.parts ? expandParts(body.parts, variables) : plain;
  return operator === '<<-' ? text.replace(/^\t+/gm, '') : text;
}

/** Adds a step with its redirects, and returns the part of `printed` that no redirect took. */
function addStep(
  { program, args, input }: Pick<ShellCommand, 'program' | 'args' | 'input'>,
  redirections: readonly Redirection[],
  printed: string,
  { cwd, conditional, guarded, background, steps, files, variables }: Shell,
): string {
  const redirects: ShellCommand['redirects'] = [];
  let left = printed;
  for (const redirect of redirections) {
    if (redirect.type !== 'Redirect' || !redirect.target || redirect.operator.startsWith('<')) continue;
    const target = expandWhole(redirect.target, variables);
    const isOutput = !redirect.descriptor || (redirect.descriptor as { value?: number }).value === 1;
    if (!target.startsWith('/dev/') && !(redirect.operator === '>&' && /^(?:\d+|-)$/.test(target))) {
      const append = redirect.operator.endsWith('>>');
      redirects.push({ path: resolvePath(target, cwd), append, text: isOutput ? left : HOLE });
    }
    if (isOutput) left = '';
  }
  steps.push({ program, args, input, cwd, written: files.now(), redirects, conditional, guarded, background });
  for (const { path, text, append } of redirects) files.write(path, text, append);
  return left;
}
