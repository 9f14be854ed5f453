import path from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Reader } from '../model/reader.ts';
import type { Request } from '../queries/context.ts';
import { UserError } from '../util/errors.ts';
import type { Engine } from './engine.ts';

type Question = 'annotate' | 'blame' | 'explain' | 'history' | 'place' | 'search' | 'sessionLines' | 'why';

/** Without a name, it cancels the call of that id. */
export type Call =
  | { id: number; reader: Reader; name: Question; request: object }
  | { id: number; reader: Reader; name: 'watch'; request: Request }
  | { id: number };
export type Reply =
  | { warning: string }
  | { id: number; value: unknown; isLast: boolean }
  | { id: number; failure: { message: string; stack?: string; hint: string | null } };

/** Ends the thread, which sets `stopped[0]` once it is outside SQLite. */
export interface Stop {
  stopped: Int32Array;
}

const MAX_STOP_MS = 10_000;

interface Listener {
  onValue(value: unknown): void;
  onError(error: unknown): void;
}

/**
 * The engine, for servers. SQLite and attribution block their thread, so they get one of their own. It starts with the
 * first question, and again after a crash.
 */
export class EngineThread {
  /** Whom the next questions are for. */
  reader: Reader;
  readonly #onWarning: (message: string) => void;
  readonly #listeners = new Map<number, Listener>();
  #worker: Worker | undefined;
  #lastId = 0;

  constructor(reader: Reader, onWarning: (message: string) => void) {
    this.reader = reader;
    this.#onWarning = onWarning;
    process.once('exit', () => this.#stop());
  }

  /** Spares the first question the wait. */
  start(): Worker {
    this.#worker ??= this.#newWorker();
    return this.#worker;
  }

  /** Rejects as soon as `signal` aborts. */
  ask<Name extends Question>(name: Name, request: Parameters<Engine[Name]>[0], signal = new AbortController().signal) {
    type Answer = Awaited<ReturnType<Engine[Name]>>;
    return new Promise<Answer>((resolve, onError) =>
      this.#call(name, request, signal, { onValue: (value) => resolve(value as Answer), onError }),
    );
  }

  /** Passes on each stamp of the engine's `watch`. It ends only by rejecting, as it does when `signal` aborts. */
  watch(request: Request, signal: AbortSignal, onStamp: (stamp: string) => void): Promise<never> {
    return new Promise((_, onError) =>
      this.#call('watch', request, signal, { onValue: (stamp) => onStamp(stamp as string), onError }),
    );
  }

  #call(name: Question | 'watch', request: object, signal: AbortSignal, listener: Listener): void {
    signal.throwIfAborted();
    const id = ++this.#lastId;
    this.#listeners.set(id, listener);
    signal.addEventListener('abort', () => {
      if (this.#listeners.delete(id)) this.#worker?.postMessage({ id } satisfies Call);
      listener.onError(signal.reason);
    });
    this.start().postMessage({ id, reader: this.reader, name, request });
  }

  /** The SQLite binding aborts the process if its thread is ended during a call. */
  #stop(): void {
    if (!this.#worker) return;
    const stopped = new Int32Array(new SharedArrayBuffer(4));
    this.#worker.postMessage({ stopped } satisfies Stop);
    Atomics.wait(stopped, 0, 0, MAX_STOP_MS);
  }

  #newWorker(): Worker {
    const worker = new Worker(path.join(__dirname, 'engine-worker.cjs'));
    worker.on('message', (reply: Reply) => this.#receive(reply));
    worker.on('error', (error) => {
      this.#worker = undefined;
      for (const { onError } of this.#listeners.values()) onError(error);
      this.#listeners.clear();
    });
    return worker;
  }

  #receive(reply: Reply): void {
    if ('warning' in reply) {
      this.#onWarning(reply.warning);
      return;
    }
    const listener = this.#listeners.get(reply.id);
    if ('failure' in reply || reply.isLast) this.#listeners.delete(reply.id);
    if ('failure' in reply) {
      const { message, stack, hint } = reply.failure;
      listener?.onError(hint === null ? Object.assign(new Error(message), { stack }) : new UserError(message, hint));
    } else listener?.onValue(reply.value);
  }
}
