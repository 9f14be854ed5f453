import type { Command } from 'commander';
import { diagnosisJson, renderDiagnosis } from '../../render/setup/doctor.ts';
import { ask } from '../ask.ts';
import { AUDIT_LOG, type OptionsOf } from '../options.ts';
import { currentScreen, show, showJson } from '../output.ts';

export function define(command: Command) {
  return command.addOption(AUDIT_LOG).option('--json', 'print JSON');
}

export async function run(options: OptionsOf<typeof define>): Promise<void> {
  const diagnosis = await ask('doctor', {}, options);
  if (diagnosis.findings.some(({ status }) => status === 'problem')) process.exitCode = 1;
  if (options.json) showJson(diagnosisJson(diagnosis));
  else await show(renderDiagnosis(currentScreen(), diagnosis));
}
