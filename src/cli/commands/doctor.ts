import type { Command } from 'commander';
import { diagnosisJson, renderDiagnosis } from '../../render/setup/doctor.ts';
import { ask } from '../ask.ts';
import { addEvidenceOptions, type EvidenceOptions } from '../options.ts';
import { currentScreen, show, showJson } from '../output.ts';

export function define(command: Command): void {
  addEvidenceOptions(command).option('--json', 'print JSON').action(doctor);
}

async function doctor(options: EvidenceOptions & { json?: boolean }): Promise<void> {
  const diagnosis = await ask('doctor', {}, options);
  if (diagnosis.findings.some(({ status }) => status === 'problem')) process.exitCode = 1;
  if (options.json) showJson(diagnosisJson(diagnosis));
  else await show(renderDiagnosis(currentScreen(), diagnosis));
}
