import fs from 'node:fs';
import type { Command } from 'commander';
import { findRepository } from '../../git/repository.ts';
import { ingest } from '../../ingest/ingest.ts';
import { endPeriod } from '../../ingest/recorder-periods.ts';
import { renderNotes, renderSteps } from '../../render/plan.ts';
import { printable, shortPath } from '../../render/text.ts';
import { planUninstall } from '../../setup/uninstall.ts';
import { openStore } from '../../store/open.ts';
import { UserError } from '../../util/errors.ts';
import { canonicalPath, stateFolder } from '../../util/paths.ts';
import { addConsentOptions, applySteps, type ConsentOptions, consents, say } from '../consent.ts';
import { ingestOptions } from '../evidence.ts';
import { currentScreen, warn } from '../output.ts';

interface Options extends ConsentOptions {
  project?: boolean;
}

export function define(command: Command): void {
  command.option('--project', 'remove only what serves this repository');
  addConsentOptions(command).action(uninstall);
}

async function uninstall(options: Options): Promise<void> {
  const repository = await findRepository(process.cwd());
  const plan = await planUninstall(repository, Boolean(options.project));
  const screen = currentScreen();
  const steps = renderSteps(screen, plan.steps, repository?.root ?? null);
  const opening = steps.length ? ['cc-blame will change these files:', '', ...steps] : ['There is nothing to remove.'];
  say([...opening, ...renderNotes(screen, plan.notes)]);
  if (!steps.length || !(await consents(options))) return;

  if (plan.settings.length && fs.existsSync(stateFolder())) await stopWatching(plan.settings);
  await applySteps(plan.steps);
  plan.finish();
  const store = printable(shortPath(canonicalPath(stateFolder())));
  say(['', `Done. The evidence stays in ${store}; \`cc-blame forget\` removes it.`]);
}

async function stopWatching(settings: string[]): Promise<void> {
  try {
    const store = openStore(stateFolder(), warn);
    await ingest(store, ingestOptions({ repository: null, config: new Map(), auditLogs: [] }));
    for (const file of settings) endPeriod(store, file);
    store.close();
  } catch (error) {
    // A store that cannot be used must not stand in the way of leaving.
    if (!(error instanceof UserError)) throw error;
    warn(error.message);
  }
}
