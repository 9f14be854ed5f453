import type { Command } from 'commander';
import { findRepository, readConfig } from '../../git/repository.ts';
import { renderNotes, renderSteps } from '../../render/plan.ts';
import { planInit } from '../../setup/init.ts';
import { addConsentOptions, applySteps, type ConsentOptions, consents, say } from '../consent.ts';
import { openEvidence } from '../evidence.ts';
import { currentScreen } from '../output.ts';

interface Options extends ConsentOptions {
  project?: boolean;
  share?: boolean;
}

export function define(command: Command): void {
  command
    .option('--project', 'record in this repository only, through .claude/settings.local.json')
    .option('--share', 'also publish your evidence with each git push');
  addConsentOptions(command).action(init);
}

async function init(options: Options): Promise<void> {
  const [repository, config] = await Promise.all([findRepository(process.cwd()), readConfig(process.cwd())]);
  const plan = await planInit(repository, { project: Boolean(options.project), share: Boolean(options.share) });
  const screen = currentScreen();
  const steps = renderSteps(screen, plan.steps, repository?.root ?? null);
  const opening = steps.length ? ['cc-blame will change these files:', '', ...steps] : ['There is nothing to change.'];
  say([...opening, ...renderNotes(screen, plan.notes)]);
  if (steps.length ? !(await consents(options)) : options.dryRun) return;

  await applySteps(plan.steps);
  // Taking in the history now spares the first commit the wait.
  const store = await openEvidence({ repository, config, auditLogs: [] });
  await plan.finish(store);
  store.close();
  if (steps.length) say(['', 'Done. `cc-blame doctor` checks the set-up, and `cc-blame uninstall` undoes it.']);
}
