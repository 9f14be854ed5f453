// The worker thread behind `EngineThread`.
import { AsyncLocalStorage } from 'node:async_hooks';
import { setMaxListeners } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { cancellable } from '../git/run.ts';
import { getOrInsert } from '../util/collections.ts';
import { messageOf, UserError } from '../util/errors.ts';
import { type Engine, openEngine } from './engine.ts';
import type { Call, Reply, Stop, ThreadOptions } from './thread.ts';

const port = parentPort as MessagePort;
const send = (reply: Reply): void => port.postMessage(reply);
const callIds = new AsyncLocalStorage<number>();
const onWarning = (warning: string): void => send({ id: callIds.getStore(), warning });
const options = { ...(workerData as ThreadOptions), onWarning };
/** There is one engine for each reader. A model becomes a new reader when its client's roots change. */
const engines = new Map<string, Engine>();
const running = new Map<number, AbortController>();

port.on('message', async (call: Call | Stop) => {
  if ('stopped' in call) {
    Atomics.store(call.stopped, 0, 1);
    Atomics.notify(call.stopped, 0);
    return process.exit();
  }
  const { id } = call;
  if (!('name' in call)) return running.get(id)?.abort();
  const controller = new AbortController();
  const { signal } = controller;
  // Every git process listens to this signal, so Node's warning about many listeners is turned off.
  setMaxListeners(0, signal);
  running.set(id, controller);
  try {
    const engine = getOrInsert(engines, JSON.stringify(call.reader), () => openEngine(call.reader, options));
    if (call.name === 'watch')
      for await (const value of engine.watch({ ...call.request, signal })) send({ id, value, isLast: false });
    else {
      const question = engine[call.name] as (request: object) => Promise<unknown>;
      send({ id, value: await cancellable(signal, () => callIds.run(id, question, call.request)), isLast: true });
    }
  } catch (error) {
    const hint = error instanceof UserError ? error.hint : null;
    send({ id, failure: { message: messageOf(error), stack: (error as Error).stack, hint } });
  } finally {
    running.delete(id);
  }
});
