import type { Command } from 'commander';
import { findRepository, readConfig } from '../../git/repository.ts';
import { addEvidenceOptions, openEvidence } from '../evidence.ts';

export function define(command: Command): void {
  addEvidenceOptions(command)
    .option('--quiet')
    .action(async ({ auditLog }: { auditLog: string[] }) => {
      const [repository, config] = await Promise.all([findRepository(process.cwd()), readConfig(process.cwd())]);
      (await openEvidence({ repository, config, auditLogs: auditLog })).close();
    });
}
