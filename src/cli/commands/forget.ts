import type { Command } from 'commander';
import { findRepository, readConfig } from '../../git/repository.ts';
import { forget, selectBefore, selectRepository, selectSession } from '../../queries/forget.ts';
import { renderForgetting, renderForgotten } from '../../render/forget.ts';
import { countEvidence, type Selection } from '../../store/forget.ts';
import type { Store } from '../../store/store.ts';
import { UserError } from '../../util/errors.ts';
import { addConsentOptions, type ConsentOptions, consents, say } from '../consent.ts';
import { addEvidenceOptions, openEvidence } from '../evidence.ts';
import { currentScreen } from '../output.ts';

interface Options extends ConsentOptions {
  session?: string;
  repo?: string | true;
  before?: string;
  auditLog: string[];
}

export function define(command: Command): void {
  command
    .option('--session <id>', 'one session, by the start of its id')
    .option('--repo [folder]', 'all that was done in the repository at the folder, or else in this one')
    .option('--before <date>', 'all that happened before a date, such as 2026-12-25');
  addConsentOptions(addEvidenceOptions(command)).action(run);
}

async function run(options: Options): Promise<void> {
  if ([options.session, options.repo, options.before].filter((value) => value !== undefined).length !== 1) {
    throw new UserError('say what to forget', 'Give exactly one of --session, --repo and --before.');
  }
  const [repository, config] = await Promise.all([findRepository(process.cwd()), readConfig(process.cwd())]);
  if (options.repo === true && !repository) {
    throw new UserError('this folder is not in a git repository', 'Name the folder: `cc-blame forget --repo FOLDER`.');
  }
  const store = await openEvidence({ repository, config, auditLogs: options.auditLog });
  const selection = await select(store, options);
  const amount = countEvidence(store, selection);
  const screen = currentScreen();
  say(renderForgetting(screen, selection, amount));
  if (amount.events && (await consents(options))) say(renderForgotten(screen, forget(store, selection)));
  store.close();
}

async function select(store: Store, { session, repo, before }: Options): Promise<Selection> {
  if (session !== undefined) return selectSession(store, session);
  return before === undefined ? selectRepository(repo === true ? '.' : (repo ?? '.')) : selectBefore(before);
}
