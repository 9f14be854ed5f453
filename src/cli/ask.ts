import path from 'node:path';
import { type Engine, openEngine } from '../engine/index.ts';
import type { Reader } from '../model/reader.ts';
import { attempt, UserError } from '../util/errors.ts';
import { realPath } from '../util/fs.ts';
import { count } from '../util/numbers.ts';
import type { EvidenceOptions } from './options.ts';
import { warn } from './output.ts';

const QUIET_START_MS = 400;
const PROGRESS_INTERVAL_MS = 100;
const CLEAR_LINE = '\r\x1b[K';

type Question = Exclude<keyof Engine, 'close' | 'commits' | 'follow' | 'watch'>;
type Answer<Name extends Question> = Awaited<ReturnType<Engine[Name]>>;
type WithoutFolder<Request> = Request extends unknown ? Omit<Request, 'folder'> : never;
type Progress = (what: string, done: number, total: number) => void;

/**
 * Asks the engine a question from the current folder. The answer is for the user alone, so output that may reach other
 * people has to name its `reader`.
 */
export function ask<Name extends Question>(
  name: Name,
  request: WithoutFolder<Parameters<Engine[Name]>[0]>,
  options: EvidenceOptions & { prompts?: boolean } = {},
  reader: Reader = { kind: 'user', prompts: options.prompts ?? true },
): Promise<Answer<Name>> {
  return withEngine(reader, options, (engine, folder, onProgress) =>
    (engine[name] as (request: object) => Promise<Answer<Name>>)({ ...request, folder, onProgress }),
  );
}

/** Runs `use` with an engine that answers for `reader`, and the current folder. Warnings and progress go to stderr. */
export async function withEngine<Result>(
  reader: Reader,
  { auditLog = [] }: EvidenceOptions,
  use: (engine: Engine, folder: string, onProgress: Progress) => Promise<Result>,
): Promise<Result> {
  if (auditLog.includes('')) throw new UserError('--audit-log was given an empty name', 'Name a file or a folder.');
  const folder = attempt(() => realPath('.'));
  if (!folder) throw new UserError('the current folder no longer exists', 'Change to another folder.');
  const line = createProgressLine();
  const engine = openEngine(reader, {
    auditLogs: auditLog.map((file) => path.resolve(file)),
    onWarning(message) {
      line.clear();
      warn(message);
    },
    onIngestProgress(progress) {
      if (!progress) return line.clear();
      const { what, doneBytes, totalBytes } = progress;
      line.show(`Reading ${what}`, doneBytes, totalBytes, `${Math.ceil(totalBytes / 1e6)} MB`);
    },
  });
  try {
    return await use(engine, folder, (what, done, total) => line.show(what, done, total, count(total, 'file')));
  } finally {
    line.clear();
    engine.close();
  }
}

/**
 * Makes a progress line that is redrawn when `show` is called. Ingestion never yields to the event loop, so a spinner
 * that runs on a timer would stand still.
 */
function createProgressLine(): {
  show: (what: string, done: number, total: number, size: string) => void;
  clear: () => void;
} {
  let next = Date.now() + QUIET_START_MS;
  let isShown = false;
  return {
    show(what, done, total, size) {
      if (Date.now() < next || !process.stderr.isTTY || process.env.TERM === 'dumb') return;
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
