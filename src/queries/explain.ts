import type { Candidate, Change } from '../attribution/change.ts';
import { creditOf } from '../attribution/credits.ts';
import { FileHistory } from '../attribution/history.ts';
import { readTexts } from '../git/blobs.ts';
import { entry, unique } from '../model/collections.ts';
import type { Commit } from '../model/verdict.ts';
import { findCandidates, inOrder } from './candidates.ts';
import { type ChangeRef, keyOf, loadChange } from './changes.ts';
import { type CommitProof, findCommitProofs } from './commit-proof.ts';
import { editsUnderFormerNames } from './former-names.ts';
import { Lineage, type PlacedRef } from './lineage.ts';
import type { Project } from './project.ts';
import { loadSharedEvidence, type SharedEvidence } from './shared-evidence.ts';
import { ExplainedChange, type Findings } from './verdicts.ts';

/** The explained changes of one file, by `keyOf`. */
export type ExplainedFile = Map<string, ExplainedChange>;

interface Job {
  asked: readonly ChangeRef[];
  names: string[];
  edits: Candidate[];
  placed: PlacedRef[];
  findings: Findings[];
}

/** Bounds how much text is in memory at once. */
const CHANGES_AT_ONCE = 400;

/** Gathers what attribution needs for many changes with few git processes, and runs it. */
export class Explainer {
  readonly #project: Project;
  readonly #lineage: Lineage;
  readonly #keepsText: boolean;
  readonly #proofs = new Map<string, CommitProof>();

  /** `tips` are the commits whose history counts. */
  constructor(project: Project, tips: string[], { keepText = false } = {}) {
    this.#project = project;
    this.#lineage = new Lineage(project.repository, tips);
    this.#keepsText = keepText;
  }

  /** Reads the history of these files ahead of `explain`, while git is busy with something else. */
  async prepare(names: readonly string[]): Promise<void> {
    const files = await Promise.all(
      names.map(async (name) => ({ names: [name], edits: await findCandidates(this.#project, [name]) })),
    );
    await this.#lineage.loadFiles(files);
  }

  /** Each item of `files` lists changes of one file, under any of its names. */
  async explain(files: readonly (readonly ChangeRef[])[]): Promise<ExplainedFile[]> {
    const jobs = await Promise.all(
      files.map(async (asked): Promise<Job> => {
        const names = unique(asked.flatMap((ref) => [ref.path, ref.oldPath]));
        return { asked, names, edits: await findCandidates(this.#project, names), placed: [], findings: [] };
      }),
    );
    await this.#lineage.loadFiles(jobs);
    const ids = unique(files.flat().flatMap((ref) => ref.commit ?? []));
    for (const job of jobs) job.placed = this.#lineage.place(job.names, job.edits, job.asked);
    const groups = groupsOf(jobs);
    let reading = this.#readTexts(groups[0] ?? []);
    await Promise.all([reading, this.#lineage.loadCommits(ids)]);
    const shared = await loadSharedEvidence(
      this.#project,
      ids.map((id) => this.#lineage.commit(id)),
      files.flat(),
    );
    for (const [index, group] of groups.entries()) {
      const texts = await reading;
      reading = this.#readTexts(groups[index + 1] ?? []);
      for (const job of group) job.findings = await this.#run(job, texts, shared);
    }
    await this.#settleCommits(jobs.flatMap((job) => job.findings));
    const toEntry = (findings: Findings): [string, ExplainedChange] => {
      const proof = this.#proofs.get(findings.commit?.id ?? '') ?? 'none';
      return [keyOf(findings.ref), new ExplainedChange(this.#project, findings, proof)];
    };
    return jobs.map((job) => new Map(job.findings.map(toEntry)));
  }

  #readTexts(jobs: Job[]): Promise<Map<string, string>> {
    const names = jobs.flatMap((job) => job.placed.flatMap(({ ref }) => [ref.before, ref.after]));
    return readTexts(
      this.#project.repository,
      names.filter((name) => name !== null),
    );
  }

  async #run(
    { asked, names, edits, placed }: Job,
    texts: Map<string, string>,
    shared: SharedEvidence | null,
  ): Promise<Findings[]> {
    const loaded = placed.map(({ ref, ancestors }) => {
      const commit = ref.commit === null ? null : this.#lineage.commit(ref.commit);
      return { ref, commit, change: loadChange(this.#project, ref, commit, texts, ancestors) };
    });
    const changes = loaded.map(({ change }) => change);
    const keys = new Set(asked.map(keyOf));
    const wanted = loaded.filter(({ ref }) => keys.has(keyOf(ref)));
    let history = new FileHistory(names[0] ?? '', changes, edits);
    const inherited: Candidate[] = [];
    for (const { ref, commit, change } of wanted) {
      if (mayHaveHadAnotherName(change, history))
        inherited.push(...(await editsUnderFormerNames(this.#project, ref.path, change.after, commit)));
    }
    if (inherited.length) history = new FileHistory(names[0] ?? '', changes, inOrder([...edits, ...inherited]));

    return wanted.map(({ ref, commit, change }) => {
      const { before, after, ...facts } = change;
      const earlier = changes.filter((other) => other.after === before && other.authored <= change.authored);
      return {
        ref,
        commit,
        facts,
        explanation: history.explain(change),
        isProven: history.isProven(change),
        reformatted: history.reformatted(change),
        since: earlier.at(-1)?.authored ?? null,
        shared:
          commit && shared
            ? {
                claims: shared.claimsOn({ commit, path: ref.path, before, after }),
                coversCommit: shared.covers(commit),
              }
            : null,
        texts: this.#keepsText ? { before, after } : null,
      };
    });
  }

  /** Two questions are about a commit's other files: whether its trailer stands, and whether it carries the user's work. */
  async #settleCommits(all: Findings[]): Promise<void> {
    const doubtful = new Map<string, Commit>();
    for (const { commit, explanation, isProven, facts } of all) {
      if (!commit || this.#proofs.has(commit.id)) continue;
      const namesUser =
        facts.byUser ||
        facts.committedByUser ||
        commit.credits.some((credit) => credit.includes(`<${this.#project.user.email}>`));
      const matters = explanation.latest ? !isProven : namesUser && creditOf(commit)?.isAuthor === false;
      if (matters) entry(doubtful, commit.id, () => commit);
    }
    for (const [id, proof] of await findCommitProofs(this.#project, [...doubtful.values()]))
      this.#proofs.set(id, proof);
  }
}

function mayHaveHadAnotherName(change: Change, history: FileHistory): boolean {
  if (change.before || !change.after || !change.byUser) return false;
  const { added } = history.explain(change);
  return history.sides(change).after.some((line, index) => line.wordy && added.get(index)?.confidence !== 'certain');
}

function groupsOf(jobs: Job[]): Job[][] {
  const groups: Job[][] = [];
  let size = CHANGES_AT_ONCE;
  for (const job of jobs) {
    if (size >= CHANGES_AT_ONCE) {
      groups.push([]);
      size = 0;
    }
    groups.at(-1)?.push(job);
    size += job.placed.length;
  }
  return groups;
}
