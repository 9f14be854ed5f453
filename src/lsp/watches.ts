import type { EngineThread } from '../engine/thread.ts';
import { messageOf } from '../util/errors.ts';

type Listener = (stamp: string) => void;

interface Watch {
  listeners: Set<Listener>;
  controller: AbortController;
  stamp?: string;
}

/** One watch for each repository that has a file open. */
export class Watches {
  readonly #engine: EngineThread;
  readonly #warn: (message: string) => void;
  readonly #watches = new Map<string, Watch>();

  constructor(engine: EngineThread, warn: (message: string) => void) {
    this.#engine = engine;
    this.#warn = warn;
  }

  /** Tells `listener` the latest stamp and each new one, until `signal` aborts. */
  follow(folder: string, signal: AbortSignal, listener: Listener): void {
    const watch = this.#watches.get(folder) ?? this.#start(folder);
    watch.listeners.add(listener);
    if (watch.stamp) listener(watch.stamp);
    signal.addEventListener('abort', () => {
      watch.listeners.delete(listener);
      if (watch.listeners.size > 0) return;
      watch.controller.abort();
      if (this.#watches.get(folder) === watch) this.#watches.delete(folder);
    });
  }

  isRunning(folder: string): boolean {
    return this.#watches.has(folder);
  }

  #start(folder: string): Watch {
    const watch: Watch = { listeners: new Set(), controller: new AbortController() };
    const { signal } = watch.controller;
    this.#watches.set(folder, watch);
    const onStamp = (stamp: string): void => {
      watch.stamp = stamp;
      for (const listener of watch.listeners) listener(stamp);
    };
    this.#engine.watch({ folder }, signal, onStamp).catch((error: unknown) => {
      if (signal.aborted) return;
      this.#watches.delete(folder);
      this.#warn(`stopped watching ${folder} until a file is saved or opened: ${messageOf(error)}`);
    });
    return watch;
  }
}
