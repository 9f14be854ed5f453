import type { Command } from 'commander';
import { renderDiagnosis } from '../../render/setup/doctor.ts';
import { ask } from '../ask.ts';
import { AUDIT_LOG, type OptionsOf } from '../options.ts';
import { showResult } from '../output.ts';

export function define(command: Command) {
  return command.addOption(AUDIT_LOG).option('--json', 'print JSON');
}

export async function run(options: OptionsOf<typeof define>): Promise<void> {
  const diagnosis = await ask('doctor', {}, options);
  if (!diagnosis.ok) process.exitCode = 1;
  await showResult(options, diagnosis, renderDiagnosis);
}
