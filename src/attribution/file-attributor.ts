import { findReformatted } from '../diff/align.ts';
import { at, type Line, LineTable } from '../diff/line-table.ts';
import { TextDiff } from '../diff/text-diff.ts';
import { VersionReader } from '../diff/version-reader.ts';
import type { Edit } from '../model/edit.ts';
import { entry } from '../util/collections.ts';
import type { ChangeAttribution } from './account.ts';
import { claimReplaced, explainByTime, TimeAssigner } from './by-time.ts';
import {
  ancestorsOf,
  type Candidate,
  type Change,
  type EditMatches,
  type EditUsage,
  hasText,
  precedes,
} from './change.ts';
import { explainByContent } from './content/attribute.ts';
import { selectRelevant } from './content/candidate-filter.ts';
import { EditPatches, type Outline } from './content/edit-patches.ts';
import type { Plausibility } from './content/match-exact.ts';
import { asPatchesShowIt } from './content/replay.ts';
import type { Background } from './content/reverse-apply.ts';
import { MAX_COMMIT_DELAY_MS } from './thresholds.ts';

/** Explains the changes of one file, each in the light of those before it, since an edit lands only once. */
export class FileAttributor {
  readonly #changes: readonly Change[];
  readonly #edits: readonly Candidate[];
  readonly #table: LineTable;
  readonly #steps: EditPatches;
  readonly #versions: VersionReader;
  readonly #accounts = new Map<Change, ChangeAttribution>();
  readonly #recall: (change: Change) => ChangeAttribution | undefined;
  readonly #assigner: TimeAssigner;

  /** `changes` have ancestors before descendants, and `edits` are oldest first. `recall` may spare the work. */
  constructor(
    path: string,
    changes: readonly Change[],
    edits: readonly Candidate[],
    recall: (change: Change) => ChangeAttribution | undefined = () => undefined,
  ) {
    this.#changes = changes;
    this.#edits = edits;
    this.#recall = recall;
    this.#table = new LineTable(path);
    this.#versions = new VersionReader(this.#table);
    this.#steps = new EditPatches(this.#table);
    this.#assigner = new TimeAssigner(changes, edits, this.#table);
  }

  /** Those that have been worked out or recalled so far. */
  get accounts(): ReadonlyMap<Change, ChangeAttribution> {
    return this.#accounts;
  }

  accountOf(change: Change): ChangeAttribution {
    return entry(this.#accounts, change, () => this.#recall(change) ?? this.#account(change));
  }

  #account(change: Change): ChangeAttribution {
    const sides = new TextDiff(this.#versions.read(change.before), this.#versions.read(change.after));
    const reformatted = findReformatted(sides);
    const matches = this.#explain(change, sides, reformatted);
    const isUnproven = (line: Line, index: number): boolean =>
      line.hasWords && matches.added.get(index)?.confidence !== 'certain';
    const mayBeRenamed = !change.before && change.byUser && sides.after.some(isUnproven);
    return { matches, reformatted, mayBeRenamed };
  }

  #explain(change: Change, sides: TextDiff, reformatted: Map<number, number>): EditMatches {
    const until = change.byUser || change.committedByUser ? change.committed : change.authored;
    // A call that is not known to have succeeded wrote nothing if the file has not been saved since.
    const inTime = this.#edits.filter((edit) =>
      precedes(edit, edit.outcome === 'ok' ? until : (change.modified ?? until)),
    );
    let matches: EditMatches = {
      added: new Map(),
      removed: new Map(),
      rest: undefined,
      latest: undefined,
      personMayBeLast: true,
      usage: new Map(),
      matchedWeight: 0,
    };
    if (inTime.length === 0) return matches;

    const withText = inTime.filter(hasText);
    const landed = this.#landedIn(withText.length ? ancestorsOf(change, this.#changes) : []);
    const open = withText.filter((edit) => !landed.get(edit)?.whole);
    const plausibilities = new Map<Edit, Plausibility>();
    const background: Background = {
      table: this.#table,
      usageOf: (edit) => landed.get(edit),
      plausibilityOf: (edit) =>
        entry(plausibilities, edit, () =>
          landed.has(edit) && change.byUser ? 'partly-used' : this.#plausibility(edit, change),
        ),
    };
    const outlinesOf = (edit: Edit): Outline[] => this.#steps.outlinesOf(edit);
    const steps = open.length ? this.#steps.stepsFor(change, selectRelevant(sides, open, outlinesOf, background)) : [];
    if (steps.length) {
      const restores = inTime.filter((edit) => edit.content.form === 'restore');
      matches = explainByContent(change, sides, steps, background, restores);
    }
    const byTime = this.#assigner.editsOf(change);
    if (byTime.length) explainByTime(change, sides, reformatted, byTime, matches, this.#table);
    claimReplaced(matches, sides);
    this.#doubtSecrets(sides, matches);
    this.#doubtHiddenLayout(change, sides, matches, reformatted);
    return matches;
  }

  #landedIn(ancestors: Change[]): Map<Edit, EditUsage> {
    const landed = new Map<Edit, EditUsage>();
    for (const ancestor of ancestors) {
      for (const [edit, landing] of this.accountOf(ancestor).matches.usage) {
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

  #plausibility(edit: Edit, change: Change): Plausibility {
    if (change.kind === 'unversioned') return 'next-change';
    if (!change.byUser) return 'foreign-or-late';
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
    if (isLate) return this.#changes.some(isBetween) ? 'foreign-or-late' : 'next-change';
    if (!edit.timed || (change.modified ?? change.authored) - edit.time > MAX_COMMIT_DELAY_MS) return 'skipped';
    return this.#changes.some(isBetween) ? 'skipped' : 'next-change';
  }

  /** The store keeps no secret, so it cannot show that the one in the file is the one that Claude wrote. */
  #doubtSecrets(sides: TextDiff, { added }: EditMatches): void {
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
    sides: TextDiff,
    { added, removed, usage }: EditMatches,
    reformatted: Map<number, number>,
  ): void {
    const isFragile =
      change.before.startsWith('\uFEFF') || (change.before.includes('\r\n') && /(?<!\r)\n/.test(change.before));
    const edit =
      reformatted.size && [...usage.keys()].find(({ tool }) => tool === 'Write' || (isFragile && tool === 'Edit'));
    if (!edit) return;
    const claim = { actor: 'unknown', confidence: 'likely', basis: 'hidden-layout', edit } as const;
    for (const [index, source] of reformatted) {
      const isHidden = asPatchesShowIt(at(sides.before, source).text) === asPatchesShowIt(at(sides.after, index).text);
      if (isHidden && !added.has(index)) added.set(index, claim);
      if (isHidden && !removed.has(source)) removed.set(source, claim);
    }
  }
}
