import { type Candidate, isProven } from '../attribution/change.ts';
import { toolNamedBy } from '../attribution/trailers.ts';
import type { Blob } from '../git/blobs.ts';
import type { Commit } from '../model/verdict.ts';
import { entry, unique } from '../util/collections.ts';
import { type ChangeRef, keyOf } from './change-ref.ts';
import { type CommitProof, findCommitProofs } from './commit-check.ts';
import { tuneEngine } from './engine.ts';
import { findCandidates, inOrder } from './evidence/candidates.ts';
import type { AccountedChange, FileQuestion } from './file-work.ts';
import { findFreshEdits, isFullyExplained } from './fresh-edits.ts';
import { FileLog } from './history/file-log.ts';
import { editsUnderFormerNames } from './renames.ts';
import type { RepoSnapshot } from './snapshot.ts';
import { loadTeamEvidence, type TeamEvidence } from './team/evidence.ts';
import { ChangeVerdicts, type Findings } from './verdicts.ts';
import { workInGroups } from './work-in-groups.ts';

/** The explained changes of one file, by `keyOf`. */
export type ExplainedFile = Map<string, ChangeVerdicts>;

interface Job extends FileQuestion {
  findings: Findings[];
  /** Its `edits` are the fresh ones alone. */
  isAttempt: boolean;
}

/** Gathers what attribution needs for many changes with few git processes, and runs it. */
export class Explainer {
  readonly #snapshot: RepoSnapshot;
  readonly #fileLog: FileLog;
  readonly #keepsText: boolean;
  readonly #tips: readonly string[];
  readonly #proofs = new Map<string, CommitProof>();
  #offered: ReadonlyMap<string, Blob> = new Map();

  /** `tips` are the commits whose history counts. */
  constructor(snapshot: RepoSnapshot, tips: string[], { keepText = false } = {}) {
    this.#snapshot = snapshot;
    this.#fileLog = new FileLog(snapshot, tips);
    this.#keepsText = keepText;
    this.#tips = tips;
  }

  /** Reads the history of these files ahead of `explain`, while git is busy with something else. */
  async readAhead(names: readonly string[]): Promise<void> {
    tuneEngine();
    const files = await Promise.all(
      names.map(async (name) => ({ names: [name], edits: await findCandidates(this.#snapshot, [name]) })),
    );
    await this.#fileLog.loadFiles(files);
  }

  /** Like `readAhead`, when only the uncommitted changes to the files will be asked about. */
  async readAheadForUncommitted(names: readonly string[]): Promise<void> {
    const fresh = await Promise.all(names.map((name) => this.#freshEdits(name)));
    await this.readAhead(names.filter((_, index) => !fresh[index]));
  }

  /** Does most of the work of `explain` ahead of it, and keeps the results. */
  async workAhead(files: readonly (readonly ChangeRef[])[]): Promise<void> {
    await workInGroups(this.#snapshot, this.#fileLog, await this.#load(files), { finish: (_, work) => work.catchUp() });
  }

  /** For each name, its changes in the commits since a time that can hold one of its edits. */
  async changesSince(names: readonly string[], since: number): Promise<ChangeRef[][]> {
    await this.readAhead(names);
    return names.map((name) => this.#fileLog.changesOf(name, since));
  }

  /** Takes blobs that were read anyway, which may spare `explain` a git process. */
  offer(blobs: ReadonlyMap<string, Blob>): void {
    this.#offered = blobs;
  }

  /** Each item of `files` lists changes of one file, under any of its names. */
  async explain(files: readonly (readonly ChangeRef[])[]): Promise<ExplainedFile[]> {
    const jobs = await this.#load(files);
    const commits = commitsOf(files).map((id) => this.#fileLog.commit(id));
    const shared = await loadTeamEvidence(this.#snapshot, commits, files.flat());
    await this.#run(jobs, shared);
    await this.#run(await this.#lookFurther(jobs), shared);
    await this.#run(await this.#followRenames(jobs), shared);
    await this.#settleCommits(jobs.flatMap((job) => job.findings));
    const toEntry = (findings: Findings): [string, ChangeVerdicts] => {
      const proof = this.#proofs.get(findings.commit?.id ?? '') ?? 'none';
      return [keyOf(findings.ref), new ChangeVerdicts(this.#snapshot, findings, proof)];
    };
    return jobs.map((job) => new Map(job.findings.map(toEntry)));
  }

  async #load(files: readonly (readonly ChangeRef[])[]): Promise<Job[]> {
    tuneEngine();
    const jobs = await Promise.all(
      files.map(async (asked): Promise<Job> => {
        const names = unique(asked.flatMap((ref) => [ref.path, ref.oldPath]));
        const isUncommitted = names.length === 1 && asked.every((ref) => ref.uncommitted);
        const fresh = isUncommitted ? await this.#freshEdits(names[0] as string) : null;
        const edits = fresh ?? (await findCandidates(this.#snapshot, names));
        return { asked, names, edits, findings: [], isAttempt: fresh !== null };
      }),
    );
    await this.#fileLog.loadFiles(jobs.filter((job) => !job.isAttempt));
    await this.#fileLog.loadCommits(commitsOf(files));
    return jobs;
  }

  async #freshEdits(name: string): Promise<Candidate[] | null> {
    const isAtHead = this.#tips.every((tip) => tip === this.#snapshot.repository.head);
    return isAtHead ? findFreshEdits(this.#snapshot, name) : null;
  }

  /** Gives all their edits to the jobs that the fresh ones did not settle, and returns those. */
  async #lookFurther(jobs: readonly Job[]): Promise<Job[]> {
    const unsettled = jobs.filter((job) => job.isAttempt && !job.findings.every(isFullyExplained));
    for (const job of unsettled) job.edits = await findCandidates(this.#snapshot, job.names);
    await this.#fileLog.loadFiles(unsettled);
    return unsettled;
  }

  /** Fills in the findings. */
  #run(jobs: readonly Job[], shared: TeamEvidence | null): Promise<void> {
    return workInGroups(this.#snapshot, this.#fileLog, jobs, {
      withAskedTexts: this.#keepsText || shared !== null,
      atHand: this.#offered,
      finish: (job, work) => {
        job.findings = work.finish().map((change) => this.#findingsOf(change, shared));
      },
    });
  }

  #findingsOf({ change, account, since }: AccountedChange, shared: TeamEvidence | null): Findings {
    const { ref, commit } = change;
    const claims = commit && shared?.matchesIn({ commit, path: ref.path, before: change.before, after: change.after });
    return {
      ...account,
      ref,
      commit,
      facts: change,
      isProven: isProven(change, account.matches),
      since,
      shared: commit && shared && claims ? { claims, coversCommit: shared.covers(commit) } : null,
      texts: this.#keepsText ? { before: change.before, after: change.after } : null,
    };
  }

  /** Adds the edits that new files had under other names, and returns the jobs that got any. */
  async #followRenames(jobs: readonly Job[]): Promise<Job[]> {
    const additions = jobs.flatMap((job) => job.findings.filter((findings) => findings.mayBeRenamed));
    const inherited = await editsUnderFormerNames(this.#snapshot, additions);
    return jobs.filter((job) => {
      const edits = job.findings.flatMap((findings) => inherited.get(findings) ?? []);
      if (edits.length) job.edits = inOrder([...job.edits, ...edits]);
      return edits.length > 0;
    });
  }

  /** Two questions are about a commit's other files: whether its trailer stands, and whether it carries the user's work. */
  async #settleCommits(all: Findings[]): Promise<void> {
    const doubtful = new Map<string, Commit>();
    for (const { commit, matches, isProven, facts } of all) {
      if (!commit || this.#proofs.has(commit.id)) continue;
      const namesUser =
        facts.byUser ||
        facts.committedByUser ||
        commit.trailers.some((credit) => credit.includes(`<${this.#snapshot.user.email}>`));
      const matters = matches.latest ? !isProven : namesUser && toolNamedBy(commit)?.isAuthor === false;
      if (matters) entry(doubtful, commit.id, () => commit);
    }
    const proofs = await findCommitProofs(this.#snapshot, this.#tips, [...doubtful.values()], (files) =>
      this.#accountFor(files),
    );
    for (const [id, proof] of proofs) this.#proofs.set(id, proof);
  }

  async #accountFor(files: readonly (readonly ChangeRef[])[]): Promise<AccountedChange[]> {
    const accounted: AccountedChange[][] = [];
    await workInGroups(this.#snapshot, this.#fileLog, await this.#load(files), {
      finish: (_, work) => accounted.push(work.finish()),
    });
    return accounted.flat();
  }
}

function commitsOf(files: readonly (readonly ChangeRef[])[]): string[] {
  return unique(files.flat().flatMap((ref) => ref.commit ?? []));
}
