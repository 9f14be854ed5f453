import { type Command, Option } from 'commander';
import { type BlamedFile, blameTargets } from '../../queries/blame.ts';
import { contributorsOf, verdictsOf } from '../../queries/contributors.ts';
import { renderFolder, renderLines, renderSummary } from '../../render/blame.ts';
import { footer, hasEvidence, noEvidence } from '../../render/coverage.ts';
import { blameJson } from '../../render/json.ts';
import { evidenceSummary } from '../../store/coverage.ts';
import { groupBy } from '../../util/collections.ts';
import { UserError } from '../../util/errors.ts';
import { addBlameOptions, type BlameFlags, collect, readBlameOptions } from '../blame-options.ts';
import type { EvidenceOptions } from '../context.ts';
import { addEvidenceOptions, warnOfUnreadable } from '../evidence.ts';
import { currentScreen, show, showJson, warn } from '../output.ts';
import { type Selection, selectFiles } from '../paths.ts';
import { withoutPrompts } from '../prompts.ts';

interface Options extends EvidenceOptions, BlameFlags {
  L?: string[];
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
  if (options.linePorcelain) return (await import('../blame-porcelain.ts')).showPorcelain(paths, options);
  if (paths.length === 0)
    throw new UserError('no file was named', 'Try `cc-blame FILE`, `cc-blame .` or `cc-blame --help`.');
  const selections = await selectFiles(paths, options);
  const files: BlamedFile[] = [];
  for (const { snapshot, targets } of selections) {
    if (options.L && targets.some((target) => target.folder !== null))
      throw new UserError('-L does not apply to a folder', 'Name one file.');
    for (const file of await blameTargets(
      snapshot,
      targets,
      await readBlameOptions(snapshot, options, options.L ?? []),
    ))
      files.push(file);
  }
  const { snapshot } = selections[0] as Selection;
  const { store, environment } = snapshot;
  if (!options.json) return show(render(snapshot, files, options));
  const summary = evidenceSummary(store, environment);
  if (!hasEvidence(summary)) warn(noEvidence(summary));
  warnOfUnreadable(summary);
  showJson(blameJson(files));
}

function render(
  { store, environment }: Selection['snapshot'],
  files: BlamedFile[],
  { summary, prompts, L }: Options,
): string[] {
  const screen = currentScreen();
  const parts = [...groupBy(files, (file) => file.folder ?? file)].map(([item, members]) => {
    if (typeof item === 'string') return renderFolder(screen, item, members);
    const contributors = contributorsOf(store, verdictsOf([item]));
    const head = renderSummary(screen, item, prompts ? contributors : withoutPrompts(contributors), {
      isPartial: L !== undefined,
    });
    return summary ? head : [...head, ...renderLines(screen, item)];
  });
  const body = parts.length
    ? parts.flatMap((lines, index) => (index ? ['', ...lines] : lines))
    : ['No files there that git tracks or Claude wrote.'];
  return [
    ...body,
    ...footer(screen, evidenceSummary(store, environment), [
      ...verdictsOf(files),
      ...files.map((file) => file.lastTouched),
    ]),
  ];
}
