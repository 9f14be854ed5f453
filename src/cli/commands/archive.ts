import { constants, getPriority, setPriority } from 'node:os';
import type { Command } from 'commander';
import type { ArchiveContents } from '../../engine/index.ts';
import { printable } from '../../render/text.ts';
import { day } from '../../render/time.ts';
import { count } from '../../util/numbers.ts';
import { ask } from '../ask.ts';
import { AUDIT_LOG, type OptionsOf } from '../options.ts';
import { showResult } from '../output.ts';

export function define(command: Command) {
  return command
    .addOption(AUDIT_LOG)
    .option('--json', 'print what the store holds as JSON')
    .option('-q, --quiet', 'print warnings only')
    .option('--prepare', 'also work ahead on this repository, so that the next answers come sooner');
}

export async function run(options: OptionsOf<typeof define>): Promise<void> {
  const { json, quiet, prepare } = options;
  const request = { warmCache: prepare, onWarmingCache: lowerPriority, describe: json || !quiet };
  const contents = await ask('archive', request, options);
  if (contents) await showResult(options, contents, () => renderArchive(contents).map(printable));
}

function lowerPriority(): void {
  const { PRIORITY_BELOW_NORMAL } = constants.priority;
  if (getPriority() < PRIORITY_BELOW_NORMAL) setPriority(PRIORITY_BELOW_NORMAL);
}

function renderArchive(contents: ArchiveContents): string[] {
  const { store, sessions, events, edits, bytes, sources, damaged, unreadable, folders } = contents;
  const amounts = `${count(events, 'event')} with ${count(edits, 'edit')}`;
  const lines = events
    ? [`The store holds ${amounts}${sessions ? `, from ${count(sessions, 'session')}` : ''}.`]
    : [
        `Nothing to archive yet. Searched ${folders.join(', ')}.`,
        'If Claude Code keeps its data elsewhere, set CLAUDE_CONFIG_DIR.',
      ];
  for (const { source, first, last } of sources) lines.push(`  ${source.padEnd(10)}  ${day(first)} to ${day(last)}`);
  if (events) lines.push(`It takes ${(bytes / 1e6).toFixed(1)} MB in ${store}.`);
  if (damaged) lines.push(`Skipped ${count(damaged, 'damaged record')}. \`cc-blame doctor\` says where.`);
  if (unreadable) lines.push(`Could not read ${count(unreadable, 'edit')} in an unknown format. Upgrade cc-blame.`);
  return lines;
}
