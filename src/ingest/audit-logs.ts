import fs from 'node:fs';
import { findNamedLogs, findUsualLogs } from '../sources/audit/log-locations.ts';
import { hasAuditLines } from '../store/events.ts';
import { listSourceFiles, type SourceFileSummary } from '../store/source-files.ts';
import type { Store } from '../store/store.ts';
import { messageOf, UserError } from '../util/errors.ts';
import { canonicalPath } from '../util/paths.ts';
import type { IngestOptions } from './options.ts';
import type { FoundLog } from './types.ts';

/** Raise this version when the readers change, so that logs still on disk are read again. Event ids must not change. */
const PARSER_VERSION = 5;

/** Ingests what is new in every audit log, then joins its lines with the calls that other sources saw. */
export async function ingestAuditLogs(store: Store, options: IngestOptions): Promise<void> {
  const known = new Map(listSourceFiles(store, 'audit-log').map((input) => [input.path, input]));
  for (const log of findLogs(options, known)) {
    const before = known.get(log.path);
    const note = isUnchanged(log, before) ? before?.note : await tryReading(store, log, options);
    // Advice on a log that the user did not name is given once. It is repeated only while the store has no timed edit,
    // because the advice then explains why answers are empty.
    if (note && (log.isNamed || note !== before?.note || !hasTimedEdits(store))) options.warn(note);
  }
  if (hasAuditLines(store)) (await import('./audit-dedupe.ts')).mergeDuplicates(store);
}

/** Finds the logs, oldest first, so that a rotated copy is read before the log that continues it. */
function findLogs(
  { environment, auditLogs, repositoryRoot, warn }: IngestOptions,
  known: Map<string, SourceFileSummary>,
): FoundLog[] {
  const named = auditLogs.flatMap((file) => {
    const files = findNamedLogs(file);
    if (files?.every((one) => fs.statSync(one, { throwIfNoEntry: false })?.size === 0))
      warn(`the audit log ${file} is empty`);
    if (files || known.has(canonicalPath(file))) return files ?? [];
    throw new UserError(
      `the audit log ${file} does not exist`,
      'Check the path given to --audit-log, or the setting shown by `git config --get-all cc-blame.auditLog`.',
    );
  });
  const logs = new Map<string, FoundLog>();
  for (const spelled of [...findUsualLogs(environment, repositoryRoot), ...named]) {
    const isNamed = named.includes(spelled);
    const stats = fs.existsSync(spelled) ? fs.statSync(spelled) : undefined;
    if (stats?.isFile()) {
      const real = canonicalPath(fs.realpathSync(spelled));
      logs.set(real, { path: real, spelled, isNamed, stats });
    } else if (auditLogs.includes(spelled)) {
      throw new UserError(`the audit log ${spelled} is not a regular file`, 'Save it to a file, and name that.');
    }
  }
  return [...logs.values()].sort((a, b) => a.stats.mtimeMs - b.stats.mtimeMs);
}

function isUnchanged({ stats }: FoundLog, input: SourceFileSummary | undefined): boolean {
  return input?.parser === PARSER_VERSION && input.size === stats.size && input.mtime === stats.mtimeMs;
}

/** Reads one log, and returns what the user should know about it. */
async function tryReading(store: Store, log: FoundLog, options: IngestOptions): Promise<string | null> {
  const { readLog } = await import('./audit-read.ts');
  try {
    return readLog(store, log, options, PARSER_VERSION);
  } catch (error) {
    if (!isFaultOfFile(error)) throw error;
    const cause = `the audit log ${log.spelled} cannot be read: ${messageOf(error)}`;
    if (options.auditLogs.includes(log.spelled)) throw new UserError(cause, 'Check the file and its permissions.');
    return cause;
  }
}

/** Whether an error comes from reading or decompressing the log. A fault of the store is left to the caller. */
function isFaultOfFile(error: unknown): boolean {
  const { syscall, code = '' } = error as NodeJS.ErrnoException;
  return syscall !== undefined || code.startsWith('Z_');
}

function hasTimedEdits(store: Store): boolean {
  return (
    store.get('SELECT 1 FROM edits CROSS JOIN events ON events.row = edits.event WHERE timed LIMIT 1') !== undefined
  );
}
