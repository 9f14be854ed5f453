import type { Command } from 'commander';
import { buildAgentTraceRecord } from '../../render/agent-trace.ts';
import { withEngine } from '../ask.ts';
import { AUDIT_LOG, type OptionsOf } from '../options.ts';
import { showJson } from '../output.ts';

export function define(command: Command) {
  return command
    .argument('[range]', 'commits, such as main..HEAD, or one commit', 'HEAD')
    .option('--json', 'changes nothing: the output is always JSON, one record a line')
    .addOption(AUDIT_LOG);
}

export async function run(range: string, options: OptionsOf<typeof define>): Promise<void> {
  await withEngine({ kind: 'others', prompts: false }, options, async (engine, folder) => {
    for await (const commit of engine.commits({ folder, range })) showJson(buildAgentTraceRecord(commit));
  });
}
