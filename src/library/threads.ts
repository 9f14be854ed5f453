// The library asks the engine in a thread, so that the caller's event loop stays free. Calls with the same settings
// share a thread, which keeps the process alive only while a call is pending, and ends soon after the last call.
import { EngineThread, type ThreadOptions } from '../engine/thread.ts';
import type { Reader } from '../model/reader.ts';

interface Shared {
  thread: EngineThread;
  openCalls: number;
  timer?: NodeJS.Timeout;
}

const IDLE_MS = 1000;
const threads = new Map<string, Shared>();

export async function withThread<Result>(
  reader: Reader,
  options: ThreadOptions,
  work: (thread: EngineThread) => Promise<Result>,
): Promise<Result> {
  const key = JSON.stringify([reader, options]);
  const shared = threads.get(key) ?? { thread: new EngineThread(reader, () => {}, options), openCalls: 0 };
  // A caller whose settings change with every call would otherwise pile up threads.
  for (const [other, { openCalls }] of threads) if (other !== key && openCalls === 0) endThread(other);
  threads.set(key, shared);
  clearTimeout(shared.timer);
  shared.openCalls++;
  const worker = shared.thread.start();
  worker.ref();
  try {
    return await work(shared.thread);
  } finally {
    if (--shared.openCalls === 0) {
      worker.unref();
      shared.timer = setTimeout(endThread, IDLE_MS, key).unref();
    }
  }
}

function endThread(key: string): void {
  const shared = threads.get(key);
  threads.delete(key);
  clearTimeout(shared?.timer);
  // Every call has its answer by now, so a failure to end is of no use to the caller.
  shared?.thread.close().catch(() => {});
}
