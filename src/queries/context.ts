import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { Cache } from '../cache/cache.ts';
import { openGate, userGate } from '../gate/gate.ts';
import { findRepository, isOff, readConfig } from '../git/repository.ts';
import { ingest, type LogPlaces } from '../ingest/ingest.ts';
import type { IngestOptions } from '../ingest/options.ts';
import type { Reader } from '../model/reader.ts';
import { skippedAgents } from '../snapshot/skipped-agents.ts';
import { isInRepository, openSnapshot, type RepoSnapshot, type Snapshot } from '../snapshot/snapshot.ts';
import { isRunByAgent } from '../sources/agents/index.ts';
import { closeCheckpointStores } from '../store/checkpoints.ts';
import { openStore } from '../store/open.ts';
import { unique } from '../util/collections.ts';
import { type Environment, expandHome, type Variables } from '../util/environment.ts';
import { UserError } from '../util/errors.ts';
import { findWithheld } from './reader.ts';

export interface EngineOptions {
  /** The environment of the engine and of git. Defaults to the process's own. */
  variables?: Variables;
  /** Absolute paths of audit logs to read besides the usual ones. */
  auditLogs?: string[];
  onWarning?: (message: string) => void;
  /** Called now and then while a source is being read, and with null at the end. */
  onIngestProgress?: (progress: { what: string; doneBytes: number; totalBytes: number } | null) => void;
}

export interface Request {
  /** An absolute path with links resolved. It selects the repository, and relative paths start from it. */
  folder: string;
  /** Give up soon on a locked store or a large backlog. The default is to do so inside a commit hook. */
  hurried?: boolean;
}

export type Location = Pick<Snapshot, 'repository' | 'config'> & { folder: string };
type Storage = Pick<Snapshot, 'store' | 'cache'>;

const HURRIED_LOCK_WAIT_MS = 500;
const HURRIED_INGEST_MS = 2000;

/** All that outlives a question: the options, the store's connection and the cache. */
export class Context {
  readonly reader: Reader;
  readonly environment: Environment;
  readonly warn: (message: string) => void;
  readonly #options: EngineOptions;
  #storage: Storage | undefined;

  constructor(reader: Reader, environment: Environment, options: EngineOptions) {
    this.reader = reader;
    this.environment = environment;
    this.warn = (message) => options.onWarning?.(message);
    this.#options = options;
  }

  /** Ingests new evidence and opens a snapshot of the request's repository, or of the repository at `otherRoot`. */
  async snapshot(request: Request, otherRoot?: string): Promise<Snapshot> {
    // An inherited GIT_DIR is about the request's own folder only.
    const location = locate(otherRoot ?? request.folder, otherRoot !== undefined);
    // Ingestion never yields, so git is given a turn to start first.
    const ingesting = setImmediate().then(() => this.ingest(location, request.hurried));
    const [found, storage] = await Promise.all([location, ingesting]);
    const { reader, warn } = this;
    const { repository, config } = found;
    const { environment } = this.logLocations(found);
    const snapshot = await openSnapshot({ repository, config, environment, warn, ...storage, gate: userGate(reader) });
    if (reader.kind === 'user') return snapshot;
    return { ...snapshot, gate: await openGate(reader, snapshot, await findWithheld(reader, environment)) };
  }

  /** Opens a snapshot for a question that needs a repository, and throws outside one. */
  async repoSnapshot(request: Request, command: string): Promise<RepoSnapshot> {
    const snapshot = await this.snapshot(request);
    if (isInRepository(snapshot)) return snapshot;
    throw notInRepository(request.folder, command);
  }

  async ingest(
    location: Location | Promise<Location>,
    hurried = Boolean(this.environment.variables.GIT_INDEX_FILE),
  ): Promise<Storage> {
    // A store that had to be copied into memory serves one question only, and the next question tries the disk again.
    if (!this.#storage?.store.persistent) this.#storage = undefined;
    const storage = this.storage();
    const { onIngestProgress } = this.#options;
    storage.store.waitUntil = hurried ? Date.now() + HURRIED_LOCK_WAIT_MS : Number.POSITIVE_INFINITY;
    const options: IngestOptions = {
      environment: this.environment,
      repositoryRoot: null,
      auditLogs: [],
      deadline: hurried ? Date.now() + HURRIED_INGEST_MS : undefined,
      keepsReplies: async () => keepsReplies((await location).config),
      skippedAgents: async () => skippedAgents((await location).config),
      clearCache: () => storage.cache.clear(),
      warn: this.warn,
      progress: (what, doneBytes, totalBytes) => onIngestProgress?.({ what, doneBytes, totalBytes }),
    };
    try {
      await ingest(storage.store, options, async () => this.logLocations(await location));
    } finally {
      onIngestProgress?.(null);
    }
    return storage;
  }

  /**
   * Returns the store and the cache without ingesting anything. A store that has been deleted or replaced is opened
   * anew.
   */
  storage(): Storage {
    const files = this.#storage?.store.files;
    if (files?.areReplaced()) {
      // The old store is left open, because a question that is under way may still be reading it.
      files.removeLogs();
      this.flush();
      this.#storage = undefined;
    }
    if (!this.#storage) {
      const { stateFolder, variables } = this.environment;
      const store = openStore(stateFolder, this.warn, isRunByAgent(variables));
      this.#storage = { store, cache: new Cache(store) };
    }
    return this.#storage;
  }

  logLocations({ folder, repository, config }: Location): LogPlaces {
    const pathsIn = (key: string): string[] =>
      (config.get(key) ?? [])
        .map((file) => expandHome(file, this.environment.home))
        .map((file) => path.resolve(repository?.root ?? folder, file));
    const auditLogs = unique([...(this.#options.auditLogs ?? []), ...pathsIn('cc-blame.auditlog')]);
    const environment = { ...this.environment, otherClaudeFolders: pathsIn('cc-blame.claudefolder') };
    return { repositoryRoot: repository?.root ?? null, auditLogs, environment };
  }

  flush(): void {
    // Closing the cache lets the next question notice that its file was deleted meanwhile.
    this.#storage?.cache.close();
  }

  close(): void {
    this.#storage?.cache.close();
    if (this.#storage) closeCheckpointStores(this.#storage.store);
    this.#storage?.store.close();
    this.#storage = undefined;
  }
}

export async function locate(folder: string, detached = false): Promise<Location> {
  const [repository, config] = await Promise.all([findRepository(folder, detached), readConfig(folder)]);
  return { folder, repository, config };
}

export function notInRepository(folder: string, command: string): UserError {
  return new UserError(`${folder} is not in a git repository`, `Run \`cc-blame ${command}\` inside one.`);
}

export function keepsReplies(config: Location['config']): boolean {
  return !isOff(config, 'cc-blame.keepreplies');
}
