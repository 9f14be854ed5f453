import path from 'node:path';
import { type Engine, openEngine } from '../engine/index.ts';
import type { Reader } from '../model/reader.ts';
import { count } from '../render/text.ts';
import { UserError } from '../util/errors.ts';
import { realPath } from '../util/fs.ts';
import type { EvidenceOptions } from './options.ts';
import { warn } from './output.ts';

const QUIET_START_MS = 400;
const PROGRESS_INTERVAL_MS = 100;
const CLEAR_LINE = '\r\x1b[K';

/** A command's call to the engine. `folder` is the current working folder. */
type Question<Result> = (
  engine: Engine,
  folder: string,
  onProgress: (what: string, done: number, total: number) => void,
) => Promise<Result>;

/** Asks a question whose answer is for the user alone. Output that may reach others has to use `askFor`. */
export function ask<Result>(
  options: EvidenceOptions & { prompts?: boolean },
  question: Question<Result>,
): Promise<Result> {
  return askFor({ kind: 'user', prompts: options.prompts ?? true }, options, question);
}

/** Opens an engine that answers for `reader` and asks it a question. Warnings and progress go to stderr. */
export async function askFor<Result>(
  reader: Reader,
  { auditLog = [] }: EvidenceOptions,
  question: Question<Result>,
): Promise<Result> {
  if (auditLog.includes('')) throw new UserError('--audit-log was given an empty name', 'Name a file or a folder.');
  const folder = findCurrentFolder();
  const line = createProgressLine();
  const engine = openEngine(reader, {
    auditLogs: auditLog.map((file) => path.resolve(file)),
    onWarning(message) {
      line.clear();
      warn(message);
    },
    onIngestProgress: (progress) =>
      progress
        ? line.show(
            `Reading ${progress.what}`,
            progress.doneBytes,
            progress.totalBytes,
            formatMegabytes(progress.totalBytes),
          )
        : line.clear(),
  });
  try {
    return await question(engine, folder, (what, done, total) => line.show(what, done, total, count(total, 'file')));
  } finally {
    line.clear();
    engine.close();
  }
}

function formatMegabytes(bytes: number): string {
  return `${Math.ceil(bytes / 1e6)} MB`;
}

function findCurrentFolder(): string {
  try {
    return realPath('.');
  } catch {
    throw new UserError('the current folder no longer exists', 'Change to another folder.');
  }
}

/**
 * Makes a progress line that is redrawn when `show` is called. Ingestion never yields to the event loop, so a spinner
 * that runs on a timer would stand still.
 */
function createProgressLine(): { show(what: string, done: number, total: number, size: string): void; clear(): void } {
  const isWanted = process.stderr.isTTY && process.env.TERM !== 'dumb';
  let next = Date.now() + QUIET_START_MS;
  let isShown = false;
  return {
    show(what, done, total, size) {
      if (!isWanted || Date.now() < next) return;
      next = Date.now() + PROGRESS_INTERVAL_MS;
      isShown = true;
      const text = `${what}: ${Math.floor((100 * done) / (total || 1))}% of ${size}`;
      process.stderr.write(CLEAR_LINE + text.slice(0, (process.stderr.columns || 80) - 1));
    },
    clear() {
      if (isShown) process.stderr.write(CLEAR_LINE);
      isShown = false;
    },
  };
}
