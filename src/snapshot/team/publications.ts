import { readBlobs } from '../../git/blobs.ts';
import { isSamePerson } from '../../git/identity.ts';
import type { TeamRef } from '../../git/remote/team-refs.ts';
import type { Repository } from '../../git/repository.ts';
import type { TeamChange, TeamFile, TeamTrailer } from '../../model/team.ts';
import type { Commit, Person } from '../../model/verdict.ts';
import {
  entryOf,
  MANIFEST,
  MAX_ENTRY_BYTES,
  MAX_REF_BYTES,
  type Manifest,
  readManifest,
  readTeamFile,
} from '../../sources/team/format.ts';
import { unique } from '../../util/collections.ts';
import { sha256 } from '../../util/sha256.ts';
import { writersOf } from './writers.ts';

export const LIMITS = { each: MAX_ENTRY_BYTES, total: MAX_REF_BYTES };

/** How many renames in a row are followed back. */
const MAX_RENAME_CHAIN = 8;

/** Returns the last part of the name of a person's ref for one store. */
export function refIdOf(user: Person, machine: string): string {
  return `${sha256((user.email || user.name).toLowerCase()).slice(0, 8)}-${machine}`;
}

export async function readManifests(
  repository: Repository,
  refs: readonly TeamRef[],
): Promise<ReturnType<typeof readManifest>[]> {
  const names = refs.map(({ commit }) => `${commit}:${MANIFEST}`);
  const blobs = await readBlobs(repository, names, LIMITS);
  return names.map((name) => readManifest(blobs.get(name)));
}

/** One ref of someone's evidence, read as far as it is asked about. */
export class Publication {
  readonly manifest: Manifest;
  readonly #repository: Repository;
  readonly #commit: string;
  readonly #files = new Map<string, TeamFile | null>();
  readonly #trailers = new Map<string | number, TeamTrailer>();
  readonly #identities: Person[];

  constructor(repository: Repository, commit: string, manifest: Manifest) {
    this.manifest = manifest;
    this.#repository = repository;
    this.#commit = commit;
    this.#identities = [manifest.publisher];
    for (const trailer of manifest.trailers) this.#trailers.set(trailer.commit, trailer).set(trailer.authored, trailer);
  }

  /** Adds the name that `.mailmap` has for the publisher today, which is the one that commits show. */
  addIdentity(person: Person): void {
    this.#identities.push(person);
  }

  /** Returns the publisher as the commit names them, if they wrote or co-wrote it. */
  writerOf(commit: Commit): Person | undefined {
    return writersOf(commit).find((writer) => this.#identities.some((identity) => isSamePerson(identity, writer)));
  }

  /** Whether the publisher is the commit's author, and had looked at their commits of that time. */
  covers(commit: Commit): boolean {
    const { from = this.manifest.since, to = Number.POSITIVE_INFINITY } = this.manifest.covers ?? {};
    return this.writerOf(commit) === commit.author && from <= commit.authored && commit.authored <= to;
  }

  /** Returns what was published on the commit's trailer, maybe before a rebase, which keeps the author time. */
  trailerOf({ id, authored }: Commit): TeamTrailer | undefined {
    return this.#trailers.get(id) ?? this.#trailers.get(authored);
  }

  /** Reads the evidence on these paths, and on the names that it says they had before. */
  async load(paths: readonly string[]): Promise<void> {
    let wanted = paths;
    for (let depth = 0; depth < MAX_RENAME_CHAIN && wanted.length; depth++) {
      const missing = unique(wanted).filter((path) => !this.#files.has(path));
      const nameOf = (path: string): string => `${this.#commit}:${entryOf(path)}`;
      const blobs = await readBlobs(this.#repository, missing.map(nameOf), LIMITS);
      for (const path of missing) this.#files.set(path, readTeamFile(blobs.get(nameOf(path)), entryOf(path)));
      wanted = missing.flatMap((path) => this.changesAt(path).flatMap((change) => change.from ?? []));
    }
  }

  changesAt(path: string): TeamChange[] {
    return this.#files.get(path)?.changes ?? [];
  }

  /** Lists the changes to a file under these names and all earlier ones, oldest first. */
  changesBehind(names: readonly string[]): TeamChange[] {
    const all = new Set(names);
    for (const name of all) for (const { from } of this.changesAt(name)) if (from !== null) all.add(from);
    return [...all]
      .reverse()
      .flatMap((name) => this.changesAt(name))
      .sort((a, b) => a.authored - b.authored);
  }
}
