import { entry } from '../model/collections.ts';
import type { Edit } from '../model/edit.ts';
import type { Account } from './account.ts';
import { findReformatted } from './align.ts';
import { explainByContent } from './by-content.ts';
import { claimReplaced, explainByTime, LONGEST_WAIT, TimeAssigner } from './by-time.ts';
import {
  ancestorsOf,
  type Candidate,
  type Change,
  type Explanation,
  hasText,
  type Landing,
  precedes,
} from './change.ts';
import { at, type Line, LineTable } from './lines.ts';
import type { Standing } from './place.ts';
import { selectRelevant } from './relevance.ts';
import { asPatchesShowIt } from './replay.ts';
import { Sides } from './sides.ts';
import { type Outline, StepMaker } from './steps.ts';
import type { Background } from './undo.ts';
import { VersionReader } from './versions.ts';

/** Explains the changes of one file, each in the light of those before it, since an edit lands only once. */
export class FileHistory {
  readonly #changes: readonly Change[];
  readonly #edits: readonly Candidate[];
  readonly #table: LineTable;
  readonly #steps: StepMaker;
  readonly #versions: VersionReader;
  readonly #accounts = new Map<Change, Account>();
  readonly #recall: (change: Change) => Account | undefined;
  readonly #assigner: TimeAssigner;

  /** `changes` have ancestors before descendants, and `edits` are oldest first. `recall` may spare the work. */
  constructor(
    path: string,
    changes: readonly Change[],
    edits: readonly Candidate[],
    recall: (change: Change) => Account | undefined = () => undefined,
  ) {
    this.#changes = changes;
    this.#edits = edits;
    this.#recall = recall;
    this.#table = new LineTable(path);
    this.#versions = new VersionReader(this.#table);
    this.#steps = new StepMaker(this.#table);
    this.#assigner = new TimeAssigner(changes, edits, this.#table);
  }

  /** Those that have been worked out or recalled so far. */
  get accounts(): ReadonlyMap<Change, Account> {
    return this.#accounts;
  }

  accountOf(change: Change): Account {
    return entry(this.#accounts, change, () => this.#recall(change) ?? this.#account(change));
  }

  #account(change: Change): Account {
    const sides = new Sides(this.#versions.read(change.before), this.#versions.read(change.after));
    const reformatted = findReformatted(sides);
    const explanation = this.#explain(change, sides, reformatted);
    const isUnproven = (line: Line, index: number): boolean =>
      line.wordy && explanation.added.get(index)?.confidence !== 'certain';
    const mayBeRenamed = !change.before && change.byUser && sides.after.some(isUnproven);
    return { explanation, reformatted, mayBeRenamed };
  }

  #explain(change: Change, sides: Sides, reformatted: Map<number, number>): Explanation {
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

    const withText = inTime.filter(hasText);
    const landed = this.#landedIn(withText.length ? ancestorsOf(change, this.#changes) : []);
    const open = withText.filter((edit) => !landed.get(edit)?.whole);
    const standings = new Map<Edit, Standing>();
    const background: Background = {
      table: this.#table,
      landed: (edit) => landed.get(edit),
      standingOf: (edit) =>
        entry(standings, edit, () => (landed.has(edit) && change.byUser ? 'split' : this.#standing(edit, change))),
    };
    const outlinesOf = (edit: Edit): Outline[] => this.#steps.outlinesOf(edit);
    const steps = open.length ? this.#steps.stepsFor(change, selectRelevant(sides, open, outlinesOf, background)) : [];
    if (steps.length) {
      const restores = inTime.filter((edit) => edit.content.form === 'restore');
      explanation = explainByContent(change, sides, steps, background, restores);
    }
    const byTime = this.#assigner.editsOf(change);
    if (byTime.length) explainByTime(change, sides, reformatted, byTime, explanation, this.#table);
    claimReplaced(explanation, sides);
    this.#doubtSecrets(sides, explanation);
    this.#doubtHiddenLayout(change, sides, explanation, reformatted);
    return explanation;
  }

  #landedIn(ancestors: Change[]): Map<Edit, Landing> {
    const landed = new Map<Edit, Landing>();
    for (const ancestor of ancestors) {
      for (const [edit, landing] of this.accountOf(ancestor).explanation.landings) {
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
  #doubtSecrets(sides: Sides, { added }: Explanation): void {
    if (this.#steps.secretLines.size === 0) return;
    for (const [index, claim] of added) {
      const holdsSecret = claim.actor === 'claude' && this.#steps.secretLines.has(at(sides.after, index).text);
      if (holdsSecret) added.set(index, { ...claim, confidence: 'likely', basis: 'redacted' });
    }
  }

  /**
   * A Write can change every line ending and tab. An Edit can move a byte order mark, and in some clients evens out
   * mixed endings. Patches show none of this.
   */
  #doubtHiddenLayout(
    change: Change,
    sides: Sides,
    { added, removed, landings }: Explanation,
    reformatted: Map<number, number>,
  ): void {
    const isFragile =
      change.before.startsWith('\uFEFF') || (change.before.includes('\r\n') && /(?<!\r)\n/.test(change.before));
    const edit =
      reformatted.size && [...landings.keys()].find(({ tool }) => tool === 'Write' || (isFragile && tool === 'Edit'));
    if (!edit) return;
    const claim = { actor: 'unknown', confidence: 'likely', basis: 'hidden-layout', edit } as const;
    for (const [index, source] of reformatted) {
      const isHidden = asPatchesShowIt(at(sides.before, source).text) === asPatchesShowIt(at(sides.after, index).text);
      if (isHidden && !added.has(index)) added.set(index, claim);
      if (isHidden && !removed.has(source)) removed.set(source, claim);
    }
  }
}
