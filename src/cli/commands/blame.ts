import { type Command, Option } from 'commander';
import type { BlameResult } from '../../engine/index.ts';
import { verdictsIn, withoutPrompts } from '../../model/contributors.ts';
import { renderFolder, renderSummary } from '../../render/blame.ts';
import { renderLines } from '../../render/blame-lines.ts';
import { footer, noEvidence } from '../../render/coverage.ts';
import { blameJson } from '../../render/json.ts';
import { groupBy } from '../../util/collections.ts';
import { UserError } from '../../util/errors.ts';
import { ask } from '../ask.ts';
import {
  addBlameOptions,
  addEvidenceOptions,
  type BlameFlags,
  blameSettings,
  collect,
  type EvidenceOptions,
} from '../options.ts';
import { currentScreen, show, showJson, warn, warnOfUnreadable } from '../output.ts';

interface Options extends EvidenceOptions, BlameFlags {
  summary?: boolean;
  json?: boolean;
  linePorcelain?: boolean;
  html?: string;
  prompts: boolean;
}

export function define(command: Command): void {
  command
    .description('Who wrote each line: Claude Code (which session, which prompt) or a person.')
    .usage('[options] [--] <path...>\n       cc-blame <command> [options]')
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
    .option('--no-prompts', 'leave out prompts, session titles and commands')
    .option('-L <range>', 'only these lines: 10,20 or 10,+5 or /pattern/,+5 or :function (repeatable)', collect);
  addEvidenceOptions(addBlameOptions(command)).action(run);
}

async function run(paths: string[], options: Options): Promise<void> {
  if (options.html !== undefined) return (await import('../blame-html.ts')).writePage(options.html, paths, options);
  if (options.linePorcelain) return showPorcelain(paths, options);
  const result = await ask(options, (engine, folder) => engine.blame({ ...blameSettings(folder, options), paths }));
  if (!options.json) return show(render(result, options));
  const absence = noEvidence(currentScreen(), result.evidence, verdictsIn(result.files));
  if (absence) warn(absence);
  warnOfUnreadable(result.evidence);
  showJson(blameJson(result.files));
}

async function showPorcelain([path, ...others]: string[], options: Options): Promise<void> {
  if (path === undefined || others.length)
    throw new UserError('--line-porcelain takes one file', 'Name a commit with --rev, or use --json for many files.');
  const { renderPorcelain } = await import('../../render/porcelain.ts');
  const result = await ask(options, (engine, folder) => engine.porcelain({ ...blameSettings(folder, options), path }));
  process.stdout.write(renderPorcelain(result));
}

function render({ files, contributors, evidence }: BlameResult, { summary, prompts, L }: Options): string[] {
  const screen = currentScreen();
  const parts = [...groupBy(files, (file) => file.folder ?? file)].map(([item, members]) => {
    if (typeof item === 'string') return renderFolder(screen, item, members);
    const own = contributors.get(item) ?? [];
    const head = renderSummary(screen, item, prompts ? own : withoutPrompts(own), { isPartial: L !== undefined });
    return summary ? head : [...head, ...renderLines(screen, item)];
  });
  const body = parts.length
    ? parts.flatMap((lines, index) => (index ? ['', ...lines] : lines))
    : ['No files there that git tracks or Claude wrote.'];
  return [...body, ...footer(screen, evidence, verdictsIn(files))];
}
