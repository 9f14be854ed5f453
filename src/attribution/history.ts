import { entry } from '../model/collections.ts';
import type { Edit } from '../model/edit.ts';
import { findReformatted } from './align.ts';
import { explainByContent } from './by-content.ts';
import { assignByTime, claimReplaced, explainByTime, LONGEST_WAIT } from './by-time.ts';
import { type Candidate, type Change, descends, type Explanation, type Landing, precedes } from './change.ts';
import { UNMISTAKABLE } from './distinctive.ts';
import { at, type Line, LineTable } from './lines.ts';
import type { Standing } from './place.ts';
import { selectRelevant } from './relevance.ts';
import { asPatchesShowIt } from './replay.ts';
import { Sides } from './sides.ts';
import { StepMaker } from './steps.ts';
import type { Background } from './undo.ts';

/** Explains the changes of one file, each in the light of those before it, since an edit lands only once. */
export class FileHistory {
  readonly #changes: readonly Change[];
  readonly #edits: readonly Candidate[];
  readonly #table: LineTable;
  readonly #steps: StepMaker;
  readonly #lines = new Map<string, Line[]>();
  readonly #sides = new Map<Change, Sides>();
  readonly #explanations = new Map<Change, Explanation>();
  #assigned: Map<Change, Edit[]> | undefined;

  /** `changes` have ancestors before descendants, and `edits` are oldest first. */
  constructor(path: string, changes: readonly Change[], edits: readonly Candidate[]) {
    this.#changes = changes;
    this.#edits = edits;
    this.#table = new LineTable(path);
    this.#steps = new StepMaker(this.#table);
  }

  explain(change: Change): Explanation {
    return entry(this.#explanations, change, () => this.#explain(change));
  }

  /** Someone else's commit is theirs unless content proves that it carries the user's edit. */
  isProven(change: Change): boolean {
    const { proof, latest } = this.explain(change);
    const keepers = (latest?.edit as Candidate | undefined)?.keepers;
    return change.byUser || proof >= UNMISTAKABLE || Boolean(keepers?.includes(change.author));
  }

  /** For each line whose layout is all that changed, the index of the line that it was before. */
  reformatted(change: Change): Map<number, number> {
    return change.before ? findReformatted(this.sides(change)) : new Map();
  }

  sides(change: Change): Sides {
    const linesOf = (text: string): Line[] => entry(this.#lines, text, () => this.#table.version(text));
    return entry(this.#sides, change, () => new Sides(linesOf(change.before), linesOf(change.after)));
  }

  #explain(change: Change): Explanation {
    const until = change.byUser || change.committedByUser ? change.committed : change.authored;
    // A call that is not known to have succeeded wrote nothing if the file has not been saved since.
    const inTime = this.#edits.filter((edit) =>
      precedes(edit, edit.outcome === 'ok' ? until : (change.modified ?? until)),
    );
    let explanation: Explanation = {
      added: new Map(),
      removed: new Map(),
      rest: undefined,
      latest: undefined,
      personMayBeLast: true,
      landings: new Map(),
      proof: 0,
    };
    if (inTime.length === 0) return explanation;

    const ancestors = this.#changes.filter(
      (other, index) => descends(change, index) && other.identity !== change.identity,
    );
    const landed = this.#landedIn(ancestors);
    const open = inTime.filter((edit) => !landed.get(edit)?.whole);
    const standings = new Map<Edit, Standing>();
    const background: Background = {
      table: this.#table,
      landed: (edit) => landed.get(edit),
      standingOf: (edit) =>
        entry(standings, edit, () => (landed.has(edit) && change.byUser ? 'split' : this.#standing(edit, change))),
    };
    const relevant = open.length
      ? selectRelevant(this.sides(change), open, (edit) => this.#steps.asRecorded(edit), background)
      : [];
    const steps = this.#steps.stepsFor(change, relevant);
    if (steps.length) {
      const restores = inTime.filter((edit) => edit.content.form === 'restore');
      explanation = explainByContent(change, this.sides(change), steps, background, restores);
    }
    this.#assigned ??= assignByTime(this.#changes, this.#edits, this.#table);
    const byTime = this.#assigned.get(change);
    if (byTime) explainByTime(change, this.sides(change), byTime, explanation, this.#table);
    claimReplaced(explanation, () => this.sides(change));
    this.#doubtSecrets(change, explanation);
    this.#doubtHiddenLayout(change, explanation);
    return explanation;
  }

  #landedIn(ancestors: Change[]): Map<Edit, Landing> {
    const landed = new Map<Edit, Landing>();
    for (const ancestor of ancestors) {
      for (const [edit, landing] of this.explain(ancestor).landings) {
        const earlier = landed.get(edit);
        if (!earlier || landing.whole) landed.set(edit, landing);
        else if (!earlier.whole) {
          const lines = new Map(earlier.lines);
          for (const [id, count] of landing.lines) lines.set(id, count + (lines.get(id) ?? 0));
          landed.set(edit, { whole: false, lines });
        }
      }
    }
    return landed;
  }

  #standing(edit: Edit, change: Change): Standing {
    if (change.kind === 'unversioned') return 'fresh';
    if (!change.byUser) return 'doubtful';
    const isLate = !precedes(edit, change.authored);
    const from = isLate ? change.authored + 1 : edit.time;
    const to = isLate ? change.committed + 1 : change.authored;
    const isBetween = (other: Change): boolean =>
      other.byUser &&
      other.kind !== 'merge' &&
      other.identity !== change.identity &&
      other.authored >= from &&
      other.authored < to;
    // A late edit is in a commit only if that was amended, which is likely only when no other commit was there to take it.
    if (isLate) return this.#changes.some(isBetween) ? 'doubtful' : 'fresh';
    if (!edit.timed || (change.modified ?? change.authored) - edit.time > LONGEST_WAIT) return 'stale';
    return this.#changes.some(isBetween) ? 'stale' : 'fresh';
  }

  /** The store keeps no secret, so it cannot show that the one in the file is the one that Claude wrote. */
  #doubtSecrets(change: Change, { added }: Explanation): void {
    if (this.#steps.secretLines.size === 0) return;
    const { after } = this.sides(change);
    for (const [index, claim] of added) {
      const holdsSecret = claim.actor === 'claude' && this.#steps.secretLines.has(at(after, index).text);
      if (holdsSecret) added.set(index, { ...claim, confidence: 'likely', basis: 'redacted' });
    }
  }

  /**
   * A Write can change every line ending and tab. An Edit can move a byte order mark, and in some clients evens out
   * mixed endings. Patches show none of this.
   */
  #doubtHiddenLayout(change: Change, { added, removed, landings }: Explanation): void {
    const isFragile =
      change.before.startsWith('\uFEFF') || (change.before.includes('\r\n') && /(?<!\r)\n/.test(change.before));
    const edit = [...landings.keys()].find(({ tool }) => tool === 'Write' || (isFragile && tool === 'Edit'));
    if (!edit) return;
    const { before, after } = this.sides(change);
    const claim = { actor: 'unknown', confidence: 'likely', basis: 'hidden-layout', edit } as const;
    for (const [index, source] of this.reformatted(change)) {
      const isHidden = asPatchesShowIt(at(before, source).text) === asPatchesShowIt(at(after, index).text);
      if (isHidden && !added.has(index)) added.set(index, claim);
      if (isHidden && !removed.has(source)) removed.set(source, claim);
    }
  }
}
