import type { Command } from 'commander';
import { findRepository, readConfig } from '../../git/repository.ts';
import { diagnose } from '../../queries/doctor.ts';
import { diagnosisAsJson, renderDiagnosis } from '../../render/doctor.ts';
import { checkGitHooks } from '../../setup/check-git-hooks.ts';
import { checkRecorder } from '../../setup/check-recorder.ts';
import { addEvidenceOptions, currentEnvironment, openEvidence } from '../evidence.ts';
import { currentScreen, show, showJson } from '../output.ts';

export function define(command: Command): void {
  addEvidenceOptions(command).option('--json', 'print JSON').action(doctor);
}

async function doctor({ auditLog, json }: { auditLog: string[]; json?: boolean }): Promise<void> {
  const [repository, config] = await Promise.all([findRepository(process.cwd()), readConfig(process.cwd())]);
  const store = await openEvidence({ repository, config, auditLogs: auditLog });
  const checkout = repository?.bare ? null : repository;
  const hooks = checkout ? await checkGitHooks(checkout) : [];
  const diagnosis = diagnose(store, currentEnvironment(), [...checkRecorder(store, checkout?.root ?? null), ...hooks]);
  store.close();
  if (diagnosis.findings.some(({ status }) => status === 'problem')) process.exitCode = 1;
  if (json) showJson(diagnosisAsJson(diagnosis));
  else await show(renderDiagnosis(currentScreen(), diagnosis));
}
