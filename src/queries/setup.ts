import fs from 'node:fs';
import { startArchive } from '../recorder/archive.ts';
import { type InitOptions, planInit } from '../setup/init.ts';
import { applyPlan, type Plan } from '../setup/plan.ts';
import { planUninstall } from '../setup/uninstall.ts';
import { lastEditId } from '../store/edits.ts';
import { noteUninstalled } from '../store/installations.ts';
import { UserError } from '../util/errors.ts';
import { canonicalPath } from '../util/paths.ts';
import { type Context, locate, type Request } from './context.ts';

/** A plan, with the root of the repository from which its files are named. */
export type SetupPlan = Plan & { root: string | null };

interface SetupRequest extends Request {
  /** Nothing is changed unless this callback returns true. It is called for an empty plan too. */
  confirm: (plan: SetupPlan) => Promise<boolean>;
}

/** With fewer edits in the store, a first answer is quick without preparation. */
const MIN_EDITS_TO_PREPARE = 100;

/** Sets cc-blame up once the plan is confirmed. Returns true when files were changed. */
export async function init(context: Context, request: SetupRequest & InitOptions): Promise<boolean> {
  const location = await locate(request.folder);
  const plan = await planInit(context.environment, location.repository, request);
  if (!(await request.confirm({ ...plan, root: location.repository?.root ?? null }))) return false;
  await applyPlan(plan);
  // Ingesting the history now spares the first commit the wait.
  const { store } = await context.ingest(location);
  plan.finish(store);
  if (location.repository && store.persistent && lastEditId(store) >= MIN_EDITS_TO_PREPARE)
    startArchive(store.folder, location.repository.root, context.environment.variables);
  return plan.actions.length > 0;
}

/** Undoes the set-up, and returns the folder in which the evidence stays. Returns null when nothing was changed. */
export async function uninstall(
  context: Context,
  { folder, project, confirm }: SetupRequest & { project: boolean },
): Promise<{ store: string } | null> {
  const { stateFolder } = context.environment;
  const { repository, config } = await locate(folder);
  const plan = await planUninstall(context.environment, repository, project);
  if (!(await confirm({ ...plan, root: repository?.root ?? null })) || plan.actions.length === 0) return null;
  try {
    if (plan.settings.length && fs.existsSync(stateFolder)) {
      const { store } = await context.ingest({ folder, repository: null, config }, false);
      for (const file of plan.settings) noteUninstalled(store, file);
    }
  } catch (error) {
    // A store that cannot be used must not stand in the way of leaving.
    if (!(error instanceof UserError)) throw error;
    context.warn(error.message);
  }
  await applyPlan(plan);
  plan.finish();
  return { store: canonicalPath(stateFolder) };
}
