import { constants, getPriority, setPriority } from 'node:os';
import type { Command } from 'commander';
import { findRepository, readConfig } from '../../git/repository.ts';
import type { RepoSnapshot } from '../../pipeline/snapshot.ts';
import { SCHEMA } from '../../render/json.ts';
import { count, printable } from '../../render/text.ts';
import { day, isoTime } from '../../render/time.ts';
import { type EvidenceSummary, evidenceSummary, type StoreTotals, storeTotals } from '../../store/coverage.ts';
import { UserError } from '../../util/errors.ts';
import { openCurrentProject } from '../context.ts';
import { addEvidenceOptions, currentEnvironment, openEvidence } from '../evidence.ts';
import { show, showJson } from '../output.ts';

interface Options {
  auditLog: string[];
  json?: boolean;
  quiet?: boolean;
  prepare?: boolean;
}

type Holdings = EvidenceSummary & StoreTotals & { store: string };

export function define(command: Command): void {
  addEvidenceOptions(command)
    .option('--json', 'print what the store holds as JSON')
    .option('-q, --quiet', 'print warnings only')
    .option('--prepare', 'also work ahead on this repository, so that the next answers come sooner')
    .action(archive);
}

async function archive({ auditLog, json, quiet, prepare }: Options): Promise<void> {
  const [repository, config] = await Promise.all([findRepository(process.cwd()), readConfig(process.cwd())]);
  const store = await openEvidence({ repository, config, auditLogs: auditLog }, { hurried: false });
  if (!store.persistent) {
    throw new UserError(
      `could not archive everything: the store in ${store.folder} is locked or cannot be written`,
      'Run `cc-blame doctor` to see why.',
    );
  }
  if (prepare && repository) await prepareAtLowPriority(await openCurrentProject({ auditLog }, 'archive'));
  const holdings =
    quiet && !json
      ? null
      : { store: store.folder, ...evidenceSummary(store, currentEnvironment()), ...storeTotals(store) };
  store.close();
  if (holdings && json) showJson(asJson(holdings));
  else if (holdings) await show(asLines(holdings).map(printable));
}

async function prepareAtLowPriority(snapshot: RepoSnapshot): Promise<void> {
  const { PRIORITY_BELOW_NORMAL } = constants.priority;
  if (getPriority() < PRIORITY_BELOW_NORMAL) setPriority(PRIORITY_BELOW_NORMAL);
  await (await import('../../queries/warm-cache.ts')).prepare(snapshot);
}

function asJson(holdings: Holdings): unknown {
  const { store, bytes, sessions, events, edits, damaged, unreadable, folders, auditLogs } = holdings;
  const sources = Object.entries(holdings.periods).flatMap(([source, period]) =>
    period ? { source, first: isoTime(period.first), last: isoTime(period.last) } : [],
  );
  const counts = { sessions, events, edits, damaged, unreadable };
  return { schema: SCHEMA, store, bytes, ...counts, folders, auditLogs, sources };
}

function asLines(holdings: Holdings): string[] {
  const { store, sessions, events, edits, bytes, periods, damaged, unreadable, folders } = holdings;
  const amounts = `${count(events, 'event')} with ${count(edits, 'edit')}`;
  const lines = events
    ? [`The store holds ${amounts}${sessions ? `, from ${count(sessions, 'session')}` : ''}.`]
    : [
        `Nothing to archive yet. Searched ${folders.join(', ')}.`,
        'If Claude Code keeps its data elsewhere, set CLAUDE_CONFIG_DIR.',
      ];
  for (const [source, period] of Object.entries(periods)) {
    if (period) lines.push(`  ${source.padEnd(10)}  ${day(period.first)} to ${day(period.last)}`);
  }
  if (events) lines.push(`It takes ${(bytes / 1e6).toFixed(1)} MB in ${store}.`);
  if (damaged) lines.push(`Skipped ${count(damaged, 'damaged record')}. \`cc-blame doctor\` says where.`);
  if (unreadable) lines.push(`Could not read ${count(unreadable, 'edit')} in an unknown format. Upgrade cc-blame.`);
  return lines;
}
