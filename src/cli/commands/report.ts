import { type Command, Option } from 'commander';
import { findWebUrl } from '../../git/web-url.ts';
import { isClaude } from '../../model/verdict.ts';
import type { RepoSnapshot } from '../../pipeline/snapshot.ts';
import { contributorsOf, verdictsOf } from '../../queries/contributors.ts';
import { claudeVerdicts, type Report } from '../../queries/report/files.ts';
import { reportUncommitted } from '../../queries/report/uncommitted.ts';
import { footer } from '../../render/coverage.ts';
import { renderReport, renderShortReport, renderTrailers, reportJson } from '../../render/report.ts';
import { count } from '../../render/text.ts';
import { evidenceSummary } from '../../store/coverage.ts';
import { UserError } from '../../util/errors.ts';
import { collect } from '../blame-options.ts';
import { type EvidenceOptions, openCurrentProject } from '../context.ts';
import { addEvidenceOptions, warnOfUnreadable } from '../evidence.ts';
import { currentScreen, show, showJson, warn } from '../output.ts';
import { withoutPrompts } from '../prompts.ts';

interface Options extends EvidenceOptions {
  staged?: boolean;
  worktree?: boolean;
  json?: boolean;
  format?: 'text' | 'markdown' | 'json';
  prompts: boolean;
  hook?: boolean;
  trailers?: boolean;
  failOn?: string[];
}

export function define(command: Command): void {
  command
    .argument('[range]', 'commits, such as main..HEAD: the net change since the merge base; or one commit')
    .addOption(new Option('--staged', 'what is staged (the default, unless nothing is)').conflicts('worktree'))
    .option('--worktree', 'all uncommitted changes, untracked files included')
    .addOption(new Option('--json', 'print JSON').conflicts(['hook', 'trailers']))
    .addOption(
      new Option('--format <format>', 'markdown is a summary for a pull request')
        .choices(['text', 'markdown', 'json'])
        .conflicts(['json', 'hook', 'trailers']),
    )
    .option('--no-prompts', 'leave out prompts and session titles')
    .addOption(
      new Option(
        '--hook',
        "for a pre-commit hook: only Claude's staged files, and nothing if there are none",
      ).conflicts('trailers'),
    )
    .option('--trailers', 'print a commit trailer for each session proven to have a part')
    .option('--fail-on <glob>', 'exit with 1 if Claude touched a matching path (repeatable)', collect);
  addEvidenceOptions(command).action(run);
}

async function run(range: string | undefined, options: Options): Promise<void> {
  if (range !== undefined && (options.staged || options.worktree)) {
    throw new UserError('a range cannot be combined with --staged or --worktree', 'Ask for one of them.');
  }
  if (range === '') throw new UserError('an empty string is not a range', 'Name one such as main..HEAD.');
  if (options.failOn?.includes(''))
    throw new UserError('--fail-on was given an empty pattern', "Give it one such as 'src/auth/**'.");
  const snapshot = await openCurrentProject(options, 'report');
  const report = await makeReport(snapshot, range, options);
  if (options.json || options.format === 'json' || options.format === 'markdown')
    warnOfUnreadable(evidenceSummary(snapshot.store, snapshot.environment));
  if (options.json || options.format === 'json') showJson(reportJson(report));
  else await show(await render(snapshot, report, options));
  if (options.failOn) await check(report, options.failOn);
}

async function makeReport(snapshot: RepoSnapshot, range: string | undefined, options: Options): Promise<Report> {
  if (range !== undefined) return (await import('../../queries/report/range.ts')).reportRange(snapshot, range);
  if (snapshot.repository.bare)
    throw new UserError('there is no working tree here', 'Name a range, such as `cc-blame report main..topic`.');
  if (options.worktree) return reportUncommitted(snapshot, 'worktree');
  const staged = await reportUncommitted(snapshot, 'staged');
  const isFinal = staged.files.length > 0 || options.staged || options.hook || options.trailers;
  return isFinal ? staged : reportUncommitted(snapshot, 'worktree');
}

async function render(snapshot: RepoSnapshot, report: Report, options: Options): Promise<string[]> {
  const screen = currentScreen();
  if (options.trailers) return renderTrailers(report);
  if (options.format === 'markdown') return markdown(snapshot, report, options);
  const surprises = options.hook || report.scope === 'staged' ? await noteSurprises(snapshot, report) : [];
  if (options.hook) return [...renderShortReport(screen, report), ...surprises.map((note) => `cc-blame: ${note}`)];
  const { store } = snapshot;
  const sessions = options.prompts
    ? contributorsOf(store, report.files.flatMap(claudeVerdicts)).filter(({ prompt }) => prompt)
    : [];
  return [
    ...(report.scope === 'worktree' && !options.worktree ? ['Nothing is staged, so this shows the working tree.'] : []),
    ...renderReport(screen, report, sessions),
    ...surprises,
    ...(report.files.length
      ? footer(screen, evidenceSummary(store, snapshot.environment), verdictsOf(report.files))
      : []),
  ];
}

async function markdown({ store, config }: RepoSnapshot, report: Report, { prompts }: Options): Promise<string[]> {
  const { renderMarkdown } = await import('../../render/markdown.ts');
  const sessions = contributorsOf(store, verdictsOf(report.files).filter(isClaude));
  return renderMarkdown(report, prompts ? sessions : withoutPrompts(sessions), findWebUrl(config));
}

async function noteSurprises(snapshot: RepoSnapshot, { scope, files }: Report): Promise<string[]> {
  const { countUnseenSurprises } = await import('../../queries/activity/surprises.ts');
  const staged = files.filter(({ status }) => scope === 'staged' && status !== 'deleted');
  const unseen = await countUnseenSurprises(
    snapshot,
    staged.map(({ path }) => path),
  );
  return unseen ? [`${count(unseen, 'file')} with surprising writes by Claude; see \`cc-blame surprises\``] : [];
}

async function check({ files }: Report, globs: string[]): Promise<void> {
  const { default: picomatch } = await import('picomatch');
  // As in .gitignore: a bare name matches at any depth, and a folder covers what is in it.
  const anchored = globs
    .map((glob) => (/^\.?\/?$/.test(glob) ? '**' : glob.replace(/\/$/, '')))
    .map((glob) => (glob.includes('/') ? glob.replace(/^\.?\//, '') : `**/${glob}`));
  const matches = picomatch(
    anchored.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true },
  );
  for (const file of files.filter(({ path, oldPath }) => matches(path) || matches(oldPath))) {
    const verdicts = claudeVerdicts(file);
    if (verdicts.length === 0) continue;
    warn(
      `Claude ${verdicts.every(({ basis }) => basis === 'time' || basis === 'commit') ? 'probably ' : ''}touched ${file.path}, which --fail-on forbids`,
    );
    process.exitCode = 1;
  }
}
