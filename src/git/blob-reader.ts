// Starting git takes longer than reading most blobs, so one `git cat-file` serves a whole question.
import type { Repository } from './repository.ts';
import { type GitSession, openGitSession } from './run.ts';

/** What git says of an object. `bytes` is null for one that was too large. */
export interface FoundObject {
  id: string;
  type: string;
  bytes: Buffer | null;
}

interface Request {
  names: readonly string[];
  /** Decides whether an object's bytes are read. It is called once for each object, in order. */
  mayRead: (type: string, size: number) => boolean;
  /** The objects that have been read so far, with null for a name that git does not know. */
  found: (FoundObject | null)[];
  resolve: (found: Request['found']) => void;
  reject: (error: unknown) => void;
}

const NEWLINE = 0x0a;
/** A process also ends when it has been idle for this long, because a question that follows a log never ends. */
const MAX_IDLE_MS = 2000;

export class BlobReader {
  readonly #root: string;
  readonly #flags: string[];
  readonly #requests: Request[] = [];
  #session: GitSession | undefined;
  #timer: NodeJS.Timeout | undefined;

  /**
   * `needsNul` separates names by NUL, which a name with a line break needs. It is not the default, because it takes
   * git 2.38.
   */
  constructor({ root }: Repository, needsNul: boolean) {
    this.#root = root;
    this.#flags = needsNul ? ['-z'] : [];
  }

  get isIdle(): boolean {
    return this.#requests.length === 0;
  }

  read(names: readonly string[], mayRead: Request['mayRead']): Promise<Request['found']> {
    return new Promise((resolve, reject) => {
      this.#requests.push({ names, mayRead, found: [], resolve, reject });
      clearTimeout(this.#timer);
      if (this.#session) this.#send(names);
      else this.#start();
    });
  }

  /** Ends the process. The next request starts another. */
  close(): void {
    clearTimeout(this.#timer);
    this.#session?.stop();
    this.#session = undefined;
  }

  #send(names: readonly string[]): void {
    const end = this.#flags.length ? '\0' : '\n';
    this.#session?.setBusy(true);
    this.#session?.write(names.join(end) + end);
  }

  #start(): void {
    let header = '';
    let body: Buffer | undefined;
    let filled = 0;
    const session = openGitSession(this.#root, ['cat-file', '--batch', ...this.#flags], (chunk) => {
      for (let at = 0; at < chunk.length && this.#session === session; ) {
        if (body) {
          const copied = chunk.copy(body, filled, at);
          [filled, at] = [filled + copied, at + copied];
          if (filled < body.length) return;
          const [id = '', type = ''] = header.split(' ');
          this.#take({ id, type, bytes: body.subarray(0, -1) });
          [header, body] = ['', undefined];
          continue;
        }
        const end = chunk.indexOf(NEWLINE, at) + 1 || chunk.length;
        header += chunk.toString('latin1', at, end);
        at = end;
        const { names, found, mayRead } = this.#requests[0] as Request;
        if (!header.endsWith('\n')) return;
        const [, id, type = '', size] = /^([0-9a-f]{40,}) (\w+)(?: (\d+))?\n$/.exec(header) ?? [];
        if (!id || !size) {
          // Git repeats a name that it cannot find, line breaks included.
          if (!id && header.split('\n').length <= (names[found.length] as string).split('\n').length) continue;
          header = '';
          this.#take(null);
        } else if (mayRead(type, Number(size))) [body, filled] = [Buffer.allocUnsafe(Number(size) + 1), 0];
        else {
          // Git cannot skip an object that it has begun to print, so the process is replaced by a new one.
          this.#take({ id, type, bytes: null });
          this.close();
          if (!this.isIdle) this.#start();
        }
      }
    });
    this.#session = session;
    session.failure.then((error) => {
      if (this.#session !== session) return;
      this.#session = undefined;
      for (const { reject } of this.#requests.splice(0)) reject(error);
    });
    for (const { names, found } of this.#requests) this.#send(names.slice(found.length));
  }

  #take(object: FoundObject | null): void {
    const { names, found, resolve, reject } = this.#requests[0] as Request;
    if (found.push(object) < names.length) return;
    this.#requests.shift();
    const session = this.#session as GitSession;
    if (this.isIdle) {
      session.setBusy(false);
      this.#timer = setTimeout(() => this.close(), MAX_IDLE_MS).unref();
    }
    if (found.includes(null)) session.checkFetches().then(() => resolve(found), reject);
    else resolve(found);
  }
}
