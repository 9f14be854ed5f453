import { homedir } from 'node:os';
import path from 'node:path';
import type { Command } from 'commander';
import type { GitConfig, Repository } from '../git/repository.ts';
import { type IngestOptions, ingest, type LogPlaces } from '../ingest/ingest.ts';
import { unreadableEdits } from '../render/coverage.ts';
import type { EvidenceSummary } from '../store/coverage.ts';
import { openStore } from '../store/open.ts';
import type { Store } from '../store/store.ts';
import { unique } from '../util/collections.ts';
import { type Environment, environmentOf } from '../util/environment.ts';
import { stateFolder } from '../util/paths.ts';
import { warn } from './output.ts';

export interface EvidenceContext {
  repository: Repository | null;
  config: GitConfig;
  /** The values of `--audit-log`. */
  auditLogs: string[];
}

// In milliseconds.
const HURRIED_LOCK_WAIT = 500;
const HURRIED_INGEST = 2000;
const QUIET_START = 400;
const PROGRESS_INTERVAL = 100;
const CLEAR_LINE = '\r\x1b[K';

export const currentEnvironment = (): Environment => environmentOf(process.env, homedir());

/** Adds `--audit-log`, whose values arrive as the array `auditLog`. */
export function addEvidenceOptions(command: Command): Command {
  const collect = (file: string, files: string[]): string[] => [...files, file];
  command.option('--audit-log <file>', 'also read this audit log (repeatable)', collect);
  return command.setOptionValue('auditLog', []);
}

/** The store, with everything new taken in. `hurried` says that a commit is waiting for the answer. */
export async function openEvidence(
  context: EvidenceContext | Promise<EvidenceContext>,
  { hurried = Boolean(process.env.GIT_INDEX_FILE) } = {},
): Promise<Store> {
  const line = progressLine();
  const say = (message: string): void => {
    line.clear();
    warn(message);
  };
  const store = openStore(stateFolder(), say);
  if (hurried) store.waitUntil = Date.now() + HURRIED_LOCK_WAIT;
  const deadline = hurried ? Date.now() + HURRIED_INGEST : undefined;
  try {
    const options = {
      environment: currentEnvironment(),
      repositoryRoot: null,
      auditLogs: [],
      deadline,
      warn: say,
      progress: line.show,
    };
    await ingest(store, options, async () => logPlaces(await context));
  } finally {
    line.clear();
  }
  return store;
}

/** For answers that have no footer to say it in. */
export function warnOfUnreadable(summary: EvidenceSummary): void {
  const note = unreadableEdits(summary);
  if (note) warn(note);
}

/** For calling `ingest` again later, without a progress line. */
export function ingestOptions(context: EvidenceContext): IngestOptions {
  return { ...logPlaces(context), environment: currentEnvironment(), warn, progress: () => {} };
}

function logPlaces({ repository, config, auditLogs }: EvidenceContext): LogPlaces {
  const configured = (config.get('cc-blame.auditlog') ?? []).map((file) =>
    path.resolve(
      repository?.root ?? '.',
      file.replace(/^~(?=[\\/])/, () => homedir()),
    ),
  );
  return {
    repositoryRoot: repository?.root ?? null,
    auditLogs: unique([...auditLogs.map((file) => path.resolve(file)), ...configured]),
  };
}

/** Intake never yields to the event loop, so a spinner that runs on a timer would stand still. */
function progressLine(): { show: IngestOptions['progress']; clear(): void } {
  const isWanted = process.stderr.isTTY && process.env.TERM !== 'dumb';
  let next = Date.now() + QUIET_START;
  let isShown = false;
  return {
    show(what, done, total) {
      if (!isWanted || Date.now() < next) return;
      next = Date.now() + PROGRESS_INTERVAL;
      isShown = true;
      const text = `Reading ${what}: ${Math.floor((100 * done) / (total || 1))}% of ${Math.ceil(total / 1e6)} MB`;
      process.stderr.write(CLEAR_LINE + text.slice(0, (process.stderr.columns || 80) - 1));
    },
    clear() {
      if (isShown) process.stderr.write(CLEAR_LINE);
      isShown = false;
    },
  };
}
