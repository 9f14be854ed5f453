import { type Command, Option } from 'commander';
import type { ReportResult } from '../../engine/index.ts';
import { isOtherAgent } from '../../model/agent.ts';
import { listDistinctVerdicts } from '../../model/contributors.ts';
import type { Reader } from '../../model/reader.ts';
import { chooseScope, GROUPINGS } from '../../model/report-scope.ts';
import { renderFooter } from '../../render/coverage.ts';
import { renderHook } from '../../render/review/hook.ts';
import { renderReport, renderTrailers, reportJson } from '../../render/review/report.ts';
import { checkPeriod } from '../../render/time.ts';
import { UserError } from '../../util/errors.ts';
import { count } from '../../util/numbers.ts';
import { parseSince, parseUntil } from '../activity-options.ts';
import { ask } from '../ask.ts';
import { AUDIT_LOG, collect, type OptionsOf } from '../options.ts';
import { currentScreen, show, showJson, warn, warnOfUnreadable } from '../output.ts';

type Options = OptionsOf<typeof define>;
type Operands = { range?: string; paths: string[] };

export function define(command: Command) {
  return command
    .usage('[options] [range] [-- <path...>]')
    .argument('[range]', 'commits, such as main..HEAD: the net change since the merge base; or one commit')
    .argument('[path...]', 'after --: only these files, folders or globs')
    .addOption(new Option('--staged', 'what is staged (the default, unless nothing is)').conflicts('worktree'))
    .option('--worktree', 'all uncommitted changes, untracked files included')
    .option('--session <id>', 'only the changes of this session: any unique start of its id, or "last"')
    .addOption(new Option('--json', 'print JSON').conflicts(['hook', 'trailers']))
    .addOption(
      new Option('--format <format>', 'markdown is a summary for a pull request')
        .choices(['text', 'markdown', 'json'])
        .conflicts(['json', 'hook', 'trailers']),
    )
    .addOption(
      new Option('-p, --patch', 'the diff, with who added or removed each line and what for').conflicts([
        'json',
        'hook',
        'trailers',
      ]),
    )
    .addOption(
      periodOption('--since <when>', 'count the lines written since: 2026-03-04, "3 months ago"').argParser(parseSince),
    )
    .addOption(periodOption('--until <when>', 'count the lines written until then').argParser(parseUntil))
    .addOption(
      periodOption('--by <group>', 'lines written and how many are still there, by group (default: month)').choices(
        GROUPINGS,
      ),
    )
    .option('--no-prompts', 'leave out prompts and session titles')
    .addOption(
      new Option('--with-prompts', "in Markdown, which otherwise has none: quote prompts and agents' words").conflicts(
        'prompts',
      ),
    )
    .addOption(
      new Option(
        '--hook',
        "for a pre-commit hook: only Claude's staged files, and nothing if there are none",
      ).conflicts('trailers'),
    )
    .option('--trailers', 'print a commit trailer for each session proven to have a part')
    .option('--fail-on <glob>', 'exit with 1 if Claude touched a matching path (repeatable)', collect)
    .option('--any-agent', 'with --fail-on: other coding agents count too')
    .addOption(AUDIT_LOG);
}

function periodOption<Flags extends string>(flags: Flags, description: string) {
  return new Option(flags, description).conflicts(['staged', 'worktree', 'patch', 'hook', 'trailers', 'failOn']);
}

/** Splits the range from the paths by the raw arguments, because commander drops the `--` between them. */
function splitOperands(command: Command): Operands {
  const { args, rawArgs } = command as Command & { rawArgs: string[] };
  const paths = rawArgs.includes('--') ? rawArgs.slice(rawArgs.indexOf('--') + 1) : [];
  const [range, extra] = args.slice(0, args.length - paths.length);
  if (extra !== undefined)
    throw new UserError(
      `'${extra}' stands after the range`,
      'Put -- before paths, as in `cc-blame report main..HEAD -- src`.',
    );
  return { range, paths };
}

export async function run(_range: unknown, _paths: unknown, options: Options, command: Command): Promise<void> {
  const { range, paths } = splitOperands(command);
  const scope = chooseScope(range, options);
  if (options.failOn?.includes(''))
    throw new UserError('--fail-on was given an empty pattern', "Give it one such as 'src/auth/**'.");
  if (options.anyAgent && !options.failOn)
    throw new UserError('--any-agent only widens --fail-on', "Add a pattern, as in --fail-on 'src/auth/**'.");
  const { json, format = json ? 'json' : 'text', hook, trailers, patch } = options;
  if (patch && format !== 'text')
    throw new UserError(`--patch cannot be combined with --format ${format}`, 'Ask for one of them.');
  const reader = chooseReader(format, options);
  if ([options.since, options.until, options.by].some((value) => value !== undefined))
    return showPeriod(reader, { range, paths }, format, options);
  const countSurprises = format !== 'text' || trailers ? undefined : hook ? 'unmentioned' : 'if-staged';
  const isQuick = hook || trailers;
  const of = scope ?? (isQuick ? 'staged' : undefined);
  const request = { of, paths, session: options.session, countSurprises, isQuick, withPatch: patch } as const;
  const report = await ask('report', request, options, reader);
  if (format !== 'text') warnOfUnreadable(report.evidence);
  if (format === 'json') showJson(reportJson(report));
  else await show(await render(report, options));
  for (const path of report.dirtySubmodules)
    warn(`the submodule ${path} has changes of its own; run this command there`);
  if (!options.failOn) return;
  const { describeForbidden } = await import('../../render/review/forbidden.ts');
  for (const message of describeForbidden(report, options.failOn, options.anyAgent)) {
    warn(message);
    process.exitCode = 1;
  }
}

async function showPeriod(reader: Reader, operands: Operands, format: string, options: Options): Promise<void> {
  const { periodJson, renderPeriod, renderPeriodMarkdown } = await import('../../render/review/period.ts');
  const { since = null, until = null, by = 'month', session } = options;
  checkPeriod(since, until);
  const found = await ask('period', { ...operands, session, since, until, by }, options, reader);
  if (format !== 'json')
    return show(format === 'text' ? renderPeriod(currentScreen(), found) : renderPeriodMarkdown(found));
  warnOfUnreadable(found.evidence);
  showJson(periodJson(found));
}

/**
 * Text and JSON are for the user. Any other format is taken to be for other people, so it has no prompts by default.
 */
function chooseReader(format: string, { prompts, withPrompts }: Options): Reader {
  return format === 'text' || format === 'json'
    ? { kind: 'user', prompts }
    : { kind: 'others', prompts: Boolean(withPrompts) };
}

async function render(report: ReportResult, options: Options): Promise<string[]> {
  const { scope, files, sessions, unseenSurprises: unseen, evidence } = report;
  if (options.trailers) return renderTrailers(report);
  if (options.format === 'markdown') {
    const { renderMarkdown } = await import('../../render/review/markdown.ts');
    return renderMarkdown(report);
  }
  const screen = currentScreen();
  screen.colour = report.patch?.colour ?? screen.colour;
  const writer = sessions.some(({ verdict }) => isOtherAgent(verdict)) ? 'An agent' : 'Claude';
  const surprises = unseen
    ? [`${writer} also wrote ${count(unseen, 'file')} worth a look; see \`cc-blame surprises\``]
    : [];
  if (options.hook) return [...renderHook(screen, report), ...surprises.map((note) => `cc-blame: ${note}`)];
  return [
    ...(scope === 'worktree' && !options.worktree && files.length
      ? ['Nothing is staged, so this shows the working tree.']
      : []),
    ...(options.patch
      ? (await import('../../render/review/report-patch.ts')).renderPatch(screen, report)
      : renderReport(screen, report)),
    ...surprises,
    ...(files.length ? renderFooter(screen, evidence, listDistinctVerdicts(files)) : []),
  ];
}
