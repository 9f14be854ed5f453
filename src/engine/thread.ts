import { once } from 'node:events';
import path from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Reader } from '../model/reader.ts';
import type { EngineOptions, Request } from '../queries/context.ts';
import { UserError } from '../util/errors.ts';
import type { Engine } from './engine.ts';

type Question =
  'annotate' | 'blame' | 'explain' | 'history' | 'period' | 'place' | 'report' | 'search' | 'sessionLines' | 'why';

/** A message to the worker. A call with no `name` cancels the earlier call that has the same `id`. */
export type Call =
  | { id: number; reader: Reader; name: Question; request: object }
  | { id: number; reader: Reader; name: 'watch'; request: Request }
  | { id: number };
export type Reply =
  | { id: number | undefined; warning: string }
  | { id: number; value: unknown; isLast: boolean }
  | { id: number; failure: { message: string; stack?: string; hint: string | null } };

/** The message that ends the worker. The worker sets `stopped[0]` once it is outside SQLite. */
export interface Stop {
  stopped: Int32Array;
}

export type ThreadOptions = Pick<EngineOptions, 'variables' | 'auditLogs'>;

const MAX_STOP_MS = 10_000;

interface Listener {
  onValue: (value: unknown) => void;
  onError: (error: unknown) => void;
  onWarning?: (message: string) => void;
  onEnd?: () => void;
}

/** Every thread that is running, with the message that ends it. */
const running = new Map<Worker, Stop>();

/**
 * Stops every worker and waits for it, because the SQLite binding aborts the process if its thread is ended during a
 * call.
 */
function stopAll(): void {
  for (const [worker, stop] of running) {
    worker.postMessage(stop);
    Atomics.wait(stop.stopped, 0, 0, MAX_STOP_MS);
  }
}

/**
 * Runs the engine in a worker thread, for programs that must stay free while SQLite and attribution block. The worker
 * starts with the first question, and again after a crash.
 */
export class EngineThread {
  readonly #reader: Reader;
  readonly #onWarning: (message: string) => void;
  readonly #options: ThreadOptions;
  readonly #listeners = new Map<number, Listener>();
  #worker: Worker | undefined;
  #lastId = 0;

  constructor(reader: Reader, onWarning: (message: string) => void, options: ThreadOptions = {}) {
    this.#reader = reader;
    this.#onWarning = onWarning;
    this.#options = options;
  }

  /** Starts the worker unless it is running. Calling this early spares the first question the wait. */
  start(): Worker {
    this.#worker ??= this.#newWorker();
    return this.#worker;
  }

  /** Ends the worker, which is the only way to have the SQLite binding close every file. No question may be pending. */
  async close(): Promise<void> {
    const worker = this.#worker;
    if (!worker) return;
    this.#worker = undefined;
    worker.postMessage(running.get(worker));
    await once(worker, 'exit');
  }

  /**
   * Asks the engine a question, and rejects as soon as `signal` aborts. For this one question, `reader` and
   * `onWarning` take the place of those that the constructor was given.
   */
  ask<Name extends Question>(
    name: Name,
    request: Parameters<Engine[Name]>[0],
    signal = new AbortController().signal,
    onWarning?: (message: string) => void,
    reader = this.#reader,
  ) {
    type Answer = Awaited<ReturnType<Engine[Name]>>;
    return new Promise<Answer>((resolve, onError) =>
      this.#call(name, request, signal, { onValue: (value) => resolve(value as Answer), onError, onWarning }, reader),
    );
  }

  /**
   * Calls `onStamp` with each stamp that the engine's `watch` yields. The promise only ever rejects, as when `signal`
   * aborts.
   */
  watch(request: Request, signal: AbortSignal, onStamp: (stamp: string) => void): Promise<never> {
    return new Promise((_, onError) =>
      this.#call('watch', request, signal, { onValue: (stamp) => onStamp(stamp as string), onError }),
    );
  }

  #call(
    name: Question | 'watch',
    request: object,
    signal: AbortSignal,
    listener: Listener,
    reader = this.#reader,
  ): void {
    signal.throwIfAborted();
    const id = ++this.#lastId;
    // Each call gets a signal of its own. The caller may pass one signal to many calls, and Node prints a warning once
    // a signal has more than ten listeners.
    const own = AbortSignal.any([signal]);
    const cancel = (): void => {
      if (this.#listeners.delete(id)) this.#worker?.postMessage({ id } satisfies Call);
      listener.onError(signal.reason);
    };
    own.addEventListener('abort', cancel);
    this.#listeners.set(id, { ...listener, onEnd: () => own.removeEventListener('abort', cancel) });
    this.start().postMessage({ id, reader, name, request });
  }

  #newWorker(): Worker {
    // The process's own flags, such as --input-type or a loader, are not meant for this thread.
    const worker = new Worker(path.join(__dirname, 'engine-worker.cjs'), { workerData: this.#options, execArgv: [] });
    if (running.size === 0) process.once('exit', stopAll);
    running.set(worker, { stopped: new Int32Array(new SharedArrayBuffer(4)) });
    const forget = (): void => {
      running.delete(worker);
      if (running.size === 0) process.off('exit', stopAll);
    };
    worker.on('exit', forget);
    worker.on('message', (reply: Reply) => this.#receive(reply));
    worker.on('error', (error) => {
      forget();
      this.#worker = undefined;
      for (const { onError, onEnd } of this.#listeners.values()) {
        onEnd?.();
        onError(error);
      }
      this.#listeners.clear();
    });
    return worker;
  }

  #receive(reply: Reply): void {
    const listener = reply.id === undefined ? undefined : this.#listeners.get(reply.id);
    if ('warning' in reply) {
      (listener?.onWarning ?? this.#onWarning)(reply.warning);
      return;
    }
    if ('failure' in reply || reply.isLast) {
      this.#listeners.delete(reply.id);
      listener?.onEnd?.();
    }
    if ('failure' in reply) {
      const { message, stack, hint } = reply.failure;
      listener?.onError(hint === null ? Object.assign(new Error(message), { stack }) : new UserError(message, hint));
    } else listener?.onValue(reply.value);
  }
}
