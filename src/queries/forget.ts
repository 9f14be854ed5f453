import fs from 'node:fs';
import path from 'node:path';
import { findRepository } from '../git/repository.ts';
import { listWorktrees } from '../git/working-tree/worktrees.ts';
import { namesSession } from '../model/agent.ts';
import { dropWatchesUnless, type Watch } from '../recorder/saved-watches.ts';
import { PUSH_HOOK_KEY } from '../setup/hook-blocks.ts';
import { spoolFolder } from '../sources/spool/format.ts';
import { listSessionOutlines } from '../store/activity.ts';
import { eventById } from '../store/events.ts';
import { type Amount, countEvidence, forgetEvidence, type Selection } from '../store/forget.ts';
import type { Store } from '../store/store.ts';
import { unique } from '../util/collections.ts';
import type { Environment } from '../util/environment.ts';
import { UserError } from '../util/errors.ts';
import { realPath } from '../util/fs.ts';
import { canonicalPath, pathWithin } from '../util/paths.ts';
import { listNames, removeFile } from '../util/small-files.ts';
import { findSession, openScope } from './activity/scope.ts';
import { type Context, locate, type Request } from './context.ts';
import { migrateSharing } from './push-hook.ts';

export interface ForgetRequest extends Request {
  /** The start of a session's id, or `last`; a date; or a folder's repository, with `true` for the request's own. */
  what: { session: string } | { before: string } | { repository: string | true };
  confirm: (plan: { selection: Selection; amount: Amount }) => Promise<boolean>;
}

/** Removes evidence for good. Returns null when the user did not confirm that. */
export async function forget(context: Context, { folder, what, confirm }: ForgetRequest): Promise<Amount | null> {
  const location = await locate(folder);
  if ('repository' in what && what.repository === true && !location.repository) {
    throw new UserError('this folder is not in a git repository', 'Name the folder: `cc-blame forget --repo FOLDER`.');
  }
  const { store, cache } = await context.ingest(location);
  const isLast = 'session' in what && what.session === 'last';
  const selection = isLast
    ? { session: findSession(await openScope(await context.snapshot({ folder }), folder), 'last').id }
    : await selectEvidence(store, folder, what, context.logLocations(location).environment);
  if (!(await confirm({ selection, amount: countEvidence(store, selection) }))) return null;
  const amount = forgetEvidence(store, selection);
  dropUnfinished(store, selection);
  cache.clear();
  // The pre-push hook that an earlier release installed skips a push with no new commits, so the forgotten evidence
  // would stay published.
  if (location.repository && location.config.get(PUSH_HOOK_KEY.toLowerCase())?.at(-1) === 'true')
    await migrateSharing(context, location.repository, location.config);
  return amount;
}

/** Deletes half-written records, and the snapshots of forgotten calls and folders. Other sessions' calls still need theirs. */
function dropUnfinished(store: Store, selection: Selection): void {
  const spool = spoolFolder(store.folder);
  for (const name of listNames(spool)) if (name.endsWith('.tmp')) removeFile(path.join(spool, name));
  const folders = 'folders' in selection ? selection.folders : [];
  const isOfFolders = ({ root }: Watch['trees'][number]): boolean =>
    folders.some((folder) => pathWithin(folder, root) !== null);
  dropWatchesUnless(
    store.folder,
    ({ hook, trees }) => eventById(store, String(hook.tool_use_id)) !== undefined && !trees.some(isOfFolders),
  );
}

async function selectEvidence(
  store: Store,
  folder: string,
  what: ForgetRequest['what'],
  { claudeFolder, otherClaudeFolders = [] }: Environment,
): Promise<Selection> {
  if ('session' in what) return selectSession(store, what.session);
  if ('before' in what) return selectBefore(what.before);
  return {
    folders: await findFolders(path.resolve(folder, what.repository === true ? '.' : what.repository)),
    agentFolders: [claudeFolder, ...otherClaudeFolders].map((one) => canonicalPath(one)),
  };
}

/** Selects the one session whose id or label starts with `start`. */
function selectSession(store: Store, start: string): Selection {
  const sessions = unique(listSessionOutlines(store).map(({ id }) => id)).filter((id) => namesSession(start, id));
  const [session, other] = sessions.includes(start) ? [start] : sessions;
  if (!start || !session) throw new UserError(`no session starts with '${start}'`, '`cc-blame sessions` lists them.');
  if (other) throw new UserError(`${sessions.length} sessions start with '${start}'`, 'Give more of the id.');
  return { session };
}

/**
 * Lists every checkout of the repository at `folder`. A folder that is gone, or is in no repository, stands for itself.
 */
async function findFolders(folder: string): Promise<string[]> {
  const isThere = fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory();
  const repository = isThere ? await findRepository(folder, true) : null;
  const spellings = [folder, ...(isThere ? [realPath(folder)] : [])];
  const given = spellings.map((spelling) => canonicalPath(spelling));
  if (!repository) return unique(given);
  const isTop = given.includes(repository.root);
  return unique([...(await listWorktrees(repository)), ...(isTop ? given : [])]);
}

/** Selects everything before a date, which starts at local midnight, or before an ISO time. */
function selectBefore(text: string): Selection {
  const [, date, clock] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d.*))?$/.exec(text) ?? [];
  const before = Date.parse(`${date}T${clock ?? '00:00'}`);
  // Date.parse reads 30 February as a day in March.
  if (Number.isNaN(before) || !new Date(`${date}T00:00Z`).toISOString().startsWith(`${date}`)) {
    throw new UserError(`'${text}' is not a date`, 'Write it as 2026-12-25, or as 2026-12-25T09:30.');
  }
  // The time is capped at the present, because the store would otherwise refuse future work too.
  return { before: Math.min(before, Date.now()) };
}
