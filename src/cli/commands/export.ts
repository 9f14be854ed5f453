import type { Command } from 'commander';
import { traceCommits } from '../../queries/commits.ts';
import { agentTraceRecord } from '../../render/agent-trace.ts';
import { type EvidenceOptions, openCurrentProject } from '../context.ts';
import { addEvidenceOptions } from '../evidence.ts';
import { showJson } from '../output.ts';

export function define(command: Command): void {
  command
    .argument('[range]', 'commits, such as main..HEAD, or one commit', 'HEAD')
    .option('--json', 'changes nothing: the output is always JSON, one record a line');
  addEvidenceOptions(command).action(run);
}

async function run(range: string, options: EvidenceOptions): Promise<void> {
  const snapshot = await openCurrentProject(options, 'export');
  for await (const commit of traceCommits(snapshot, range)) showJson(agentTraceRecord(commit));
}
