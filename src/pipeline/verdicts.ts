import type { Change, EditMatches, LineMatch } from '../attribution/change.ts';
import { MAX_COMMIT_DELAY_MS } from '../attribution/thresholds.ts';
import { toolNamedBy } from '../attribution/trailers.ts';
import { editRows } from '../diff/edit-hunks.ts';
import { recorderWatched } from '../ingest/recorder-periods.ts';
import type { Edit } from '../model/edit.ts';
import type { Commit, Verdict } from '../model/verdict.ts';
import { gaps } from '../store/edits.ts';
import { eventById } from '../store/events.ts';
import { entry, maxBy, unique } from '../util/collections.ts';
import { isAbsolute, pathWithin } from '../util/paths.ts';
import type { ChangeRef } from './change-ref.ts';
import type { CommitProof } from './commit-check.ts';
import { perSnapshot, type Snapshot } from './snapshot.ts';
import type { TeamMatch } from './team/evidence.ts';

/** All that is known of one change. */
export interface Findings {
  ref: ChangeRef;
  commit: Commit | null;
  facts: Omit<Change, 'before' | 'after'>;
  matches: EditMatches;
  /** The change is the user's, or content proves that it carries their edit. */
  isProven: boolean;
  /** For each line whose layout is all that changed, its index in the text before. */
  reformatted: Map<number, number>;
  /** The file is new, and may have been written under another name. */
  mayBeRenamed: boolean;
  /** When the file was last committed before, if known. */
  since: number | null;
  shared: { claims: ReadonlyMap<number, TeamMatch>; coversCommit: boolean } | null;
  texts: { before: string; after: string } | null;
}

/** A file saved this soon after a call ended was saved by the call. */
const SAME_SAVE = 2000;

const recorder = perSnapshot((snapshot: Snapshot) => ({
  gaps: gaps(snapshot.store),
  watched: recorderWatched(snapshot.store),
}));

/** The verdicts on one change. Lines with the same verdict share one object. */
export class ChangeVerdicts {
  readonly findings: Findings;
  readonly #snapshot: Snapshot;
  readonly #matches: EditMatches | undefined;
  readonly #isExplained: boolean;
  readonly #verdicts = new Map<LineMatch | TeamMatch | undefined, Verdict>();
  readonly #relaid = new Map<Verdict, Verdict>();
  #shown: Set<number | undefined> | undefined;

  constructor(snapshot: Snapshot, findings: Findings, commitProof: CommitProof) {
    this.findings = findings;
    this.#snapshot = snapshot;
    this.#matches = findings.isProven || commitProof === 'explained' ? findings.matches : undefined;
    const isShared = Boolean(findings.shared?.coversCommit || findings.shared?.claims.size);
    this.#isExplained = Boolean(this.#matches?.latest) || commitProof === 'explained' || isShared;
  }

  /** The edits that landed in this change. */
  get edits(): Edit[] {
    return [...(this.#matches?.usage.keys() ?? [])];
  }

  /** Whether a line that the change added or removed is the edit's, or the change as a whole is. */
  shows(edit: Edit): boolean {
    const { added, removed, latest } = this.#matches ?? {};
    this.#shown ??= new Set(
      [...(added?.values() ?? []), ...(removed?.values() ?? []), latest].map((claim) => claim?.edit.id),
    );
    return this.#shown.has(edit.id);
  }

  /** For the line at this index in the text after the change, which git says that the change added. */
  added(index: number): Verdict {
    const own = this.#matches?.added.get(index) ?? this.#matches?.rest;
    const shared = this.findings.shared?.claims.get(index);
    const verdict = this.#verdictOf(
      own?.confidence === 'certain' || shared?.confidence !== 'certain' ? (own ?? shared) : shared,
    );
    return this.findings.reformatted.has(index)
      ? entry(this.#relaid, verdict, () => ({ ...verdict, reformatted: true }))
      : verdict;
  }

  /** For the line at this index in the text before the change. */
  removed(index: number): Verdict {
    return this.#verdictOf(this.#matches?.removed.get(index) ?? this.#matches?.rest);
  }

  /** For a line that only a merge's other parent had, which has no index in the text before. */
  removedFromOtherSide(text: string): Verdict {
    const removes = ({ edit }: LineMatch): boolean =>
      editRows(edit.content)
        .flat()
        .some((row) => row[0] === '-' && row.slice(1).trim() === text.trim());
    return this.#verdictOf(unique(this.#matches?.added.values() ?? []).find(removes));
  }

  /** Who had the last hand in the change. */
  last(): Verdict {
    const { latest, personMayBeLast } = this.#matches ?? {};
    if (!latest) return this.#verdictOf(maxBy(this.findings.shared?.claims.values() ?? [], (claim) => claim.time ?? 0));
    if (!personMayBeLast) return this.#verdictOf(latest);
    const { modified } = this.findings.facts;
    const ended = modified && (eventById(this.#snapshot.store, latest.edit.event)?.ended ?? latest.edit.time);
    return this.#verdictOf(modified && ended && modified <= ended + SAME_SAVE ? latest : undefined);
  }

  #verdictOf(claim: LineMatch | TeamMatch | undefined): Verdict {
    return entry(this.#verdicts, claim, () => {
      const { commit, facts } = this.findings;
      const plain: Verdict = {
        actor: 'human',
        confidence: 'likely',
        source: 'git',
        basis: 'no-evidence',
        commit,
        author: commit?.author ?? this.#snapshot.user,
        mine: facts.byUser,
        time: facts.modified ?? facts.authored,
        reformatted: false,
        edit: null,
        session: null,
        subagent: null,
        model: null,
        tool: null,
        shared: null,
      };
      if (!claim) return { ...plain, ...this.#withoutEdit(plain.time) };
      if (!('edit' in claim))
        return { ...plain, ...claim, source: 'shared', basis: 'shared', time: claim.time ?? plain.time };
      const { source, session, subagent, model, time, timed } = claim.edit;
      const confidence = claim.actor === 'mixed' && this.#wasWatched(time, plain.time) ? 'certain' : claim.confidence;
      return { ...plain, ...claim, confidence, source, session, subagent, model, time: timed ? time : plain.time };
    });
  }

  #withoutEdit(time: number): Partial<Verdict> {
    const { commit, facts, since } = this.findings;
    const credit = commit ? toolNamedBy(commit) : undefined;
    const fromCredit =
      credit &&
      ({ actor: credit.actor, tool: credit.tool, model: credit.model, source: 'commit', basis: 'commit' } as const);
    // Claude often commits what a person typed, so its name counts only when nothing better is known of the commit.
    if (fromCredit && credit.isAuthor && (credit.actor === 'bot' || !this.#isExplained)) return fromCredit;
    if (facts.byUser && this.#fallsInGap(since ?? time - MAX_COMMIT_DELAY_MS, time))
      return { actor: 'unknown', source: 'hook', basis: 'gap' };
    if (fromCredit?.actor === 'bot' && !this.#isExplained) return fromCredit;
    if (facts.byUser && this.#wasWatched(since ?? 0, commit?.committed ?? time))
      return { confidence: 'certain', basis: 'watched' };
    return fromCredit && !this.#isExplained ? fromCredit : {};
  }

  #fallsInGap(from: number, to: number): boolean {
    const files = [this.#file(), ...this.#snapshot.worktrees.map((root) => `${root}/${this.findings.ref.path}`)];
    return recorder(this.#snapshot).gaps.some(
      (gap) =>
        gap.time < to + 1000 &&
        (gap.ended ?? Number.POSITIVE_INFINITY) >= from &&
        files.some((file) => pathWithin(gap.path, file) !== null),
    );
  }

  #wasWatched(from: number, to: number): boolean {
    // The recorder compares only the files that git knows.
    return this.findings.facts.kind !== 'unversioned' && recorder(this.#snapshot).watched(this.#file(), from, to + 999);
  }

  #file(): string {
    const { path } = this.findings.ref;
    return isAbsolute(path) ? path : `${this.#snapshot.repository?.root}/${path}`;
  }
}
