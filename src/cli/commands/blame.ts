import fs from 'node:fs';
import { type Command, Option } from 'commander';
import type { BlameResult } from '../../engine/index.ts';
import { listDistinctVerdicts, MAX_CONTRIBUTORS, verdictsOf } from '../../model/contributors.ts';
import { renderFolder, renderSummary } from '../../render/blame/blame.ts';
import { renderLines } from '../../render/blame/lines.ts';
import { explainNoEvidence, renderFooter } from '../../render/coverage.ts';
import { blameJson } from '../../render/json.ts';
import { renderSessionLines } from '../../render/review/session-lines.ts';
import { renderParagraphs } from '../../render/terminal/screen.ts';
import { explainGuesses } from '../../render/who.ts';
import { groupBy, unique } from '../../util/collections.ts';
import { messageOf, UserError } from '../../util/errors.ts';
import { statIfThere } from '../../util/fs.ts';
import { isPath } from '../arguments.ts';
import { ask } from '../ask.ts';
import { addBlameOptions, collect, type OptionsOf, toBlameSettings } from '../options.ts';
import { currentScreen, show, showJson, warn, warnOfUnreadable } from '../output.ts';

type Options = OptionsOf<typeof define>;

export function define(command: Command) {
  const own = command
    .description('Who wrote each line: Claude Code (which session, which prompt) or a person.')
    .usage(
      '[options] [<rev>] [--] <path...>\n       cc-blame [options] <file:line>\n       cc-blame <command> [options]',
    )
    .argument('[path...]', 'files or folders')
    .option('--summary', 'the table of who wrote a file, without its lines')
    .option('--json', 'print JSON')
    .addOption(
      new Option('--line-porcelain', "git blame's format, with Claude as the author of Claude's lines").conflicts([
        'json',
        'summary',
        'html',
      ]),
    )
    .addOption(
      new Option('--html <file>', 'write one self-contained page about the paths, or else this folder').conflicts([
        'json',
        'summary',
        'L',
      ]),
    )
    .addOption(
      new Option('--session <id>', 'only the lines of this session: any unique start of its id, or "last"').conflicts([
        'html',
        'linePorcelain',
      ]),
    )
    .addOption(
      new Option('--contents <file>', 'judge this text in place of the file on disk; - reads stdin').conflicts('html'),
    )
    .option('--no-prompts', 'leave out prompts, session titles and commands')
    .option('-L <range>', 'only these lines: 10,20 or 10,+5 or /pattern/,+5 or :function (repeatable)', collect);
  return addBlameOptions(own);
}

export async function run(operands: string[], given: Options, command: Command): Promise<void> {
  const { paths, rev } = await takeRevision(operands, given, command);
  const options = { ...given, rev };
  const [first = '', second] = paths;
  const { summary, html, linePorcelain, L, session, contents } = options;
  const suitsWhy = [second, summary, html, linePorcelain, L, session, contents].every((value) => value === undefined);
  if (suitsWhy && /.:\d+(?:[-,]\d+)?$/s.test(first) && !(await isPath(first, options)))
    return (await import('./why.ts')).run([first], options);
  if (options.html !== undefined) return (await import('../blame-html.ts')).writePage(options.html, paths, options);
  if (options.linePorcelain) return showPorcelain(paths, options);
  const request = { ...toBlameSettings(options), paths, session, purposes: countPurposes(options) };
  const result = await ask('blame', { ...request, contents: await readContents(options) }, options);
  if (!options.json) return show(render(result, options));
  const absence = explainNoEvidence(currentScreen(), result.evidence, listDistinctVerdicts(result.files));
  if (absence) warn(absence);
  warnOfUnreadable(result.evidence);
  showJson(blameJson(result.files));
}

/** Returns how many of a file's contributors need their purpose looked up. Undefined means all of them. */
function countPurposes({ json, summary, session }: Options): number | undefined {
  if (json || session !== undefined) return 0;
  return summary ? undefined : MAX_CONTRIBUTORS;
}

/** As in git blame, the first argument can name the commit to read from. An argument after `--` is always a path. */
async function takeRevision(
  paths: string[],
  options: Options,
  command: Command,
): Promise<{ paths: string[]; rev?: string }> {
  const [name = '', ...rest] = paths;
  const asItIs = { paths, rev: options.rev };
  const { rawArgs } = command as Command & { rawArgs: string[] };
  const afterDashes = rawArgs.includes('--') ? rawArgs.length - rawArgs.indexOf('--') - 1 : 0;
  if (rest.length === 0 || afterDashes > rest.length || options.rev !== undefined || statIfThere(name)) return asItIs;
  const isCommit = await ask('isCommit', { name }, options);
  if ((!isCommit && afterDashes !== rest.length) || (await isPath(name, options))) return asItIs;
  if (isCommit) return { paths: rest, rev: name };
  throw new UserError(
    `'${name}' is neither a path nor a commit`,
    name.includes('..')
      ? 'For a range, run `cc-blame report RANGE`.'
      : 'Check the name with `git log --oneline --all`.',
  );
}

async function readContents({ contents }: Options): Promise<Buffer | undefined> {
  if (contents === undefined) return undefined;
  try {
    return contents === '-'
      ? await (await import('node:stream/consumers')).buffer(process.stdin)
      : fs.readFileSync(contents);
  } catch (error) {
    throw new UserError(`cannot read '${contents}': ${messageOf(error)}`, 'Give --contents a file, or - for stdin.');
  }
}

async function showPorcelain([path, ...others]: string[], options: Options): Promise<void> {
  if (path === undefined || others.length)
    throw new UserError('--line-porcelain takes one file', 'Name a commit with --rev, or use --json for many files.');
  const { renderPorcelain } = await import('../../render/blame/porcelain.ts');
  const contents = await readContents(options);
  const result = await ask('porcelain', { ...toBlameSettings(options), path, contents }, options);
  process.stdout.write(renderPorcelain(result));
}

function render({ files, contributors, session, evidence }: BlameResult, { summary, L }: Options): string[] {
  const screen = currentScreen();
  const withCode = summary ? [] : files.filter((file) => session !== null || file.folder === null);
  const marks = renderParagraphs(screen, 'dim', [explainGuesses(unique(verdictsOf(withCode)))]);
  if (session !== null) {
    const lines = renderSessionLines(screen, session, files, { withCode: !summary });
    return [...lines, ...marks, ...renderFooter(screen, evidence, verdictsOf(files))];
  }
  const parts = [...groupBy(files, (file) => file.folder ?? file)].map(([item, members]) => {
    if (typeof item === 'string') return renderFolder(screen, item, members);
    const head = renderSummary(screen, item, contributors.get(item) ?? [], {
      isPartial: L !== undefined,
      isAboveCode: !summary,
    });
    return summary ? head : [...head, ...renderLines(screen, item)];
  });
  const body = parts.length
    ? parts.flatMap((lines, index) => (index ? ['', ...lines] : lines))
    : ['No files there that git tracks or Claude wrote.'];
  return [...body, ...marks, ...renderFooter(screen, evidence, listDistinctVerdicts(files))];
}
