import { findReformatted } from '../diff/align.ts';
import { type Line, LineTable } from '../diff/line-table.ts';
import { TextDiff } from '../diff/text-diff.ts';
import { keyOf } from '../model/change-ref.ts';
import type { Edit } from '../model/edit.ts';
import { getOrInsert } from '../util/collections.ts';
import { endOfSecond } from '../util/git-time.ts';
import { matchByTime, matchReplacedLines } from './by-time.ts';
import {
  type AttributedChange,
  ancestorsOf,
  type Candidate,
  type Change,
  type ChangeAttribution,
  type ChangeInfo,
  type ChangeTexts,
  type EditMatches,
  type EditUsage,
  hasText,
  latestTimeOf,
  type NeedsTexts,
  precedes,
} from './change.ts';
import { matchByContent, matchWholeChange } from './content/attribute.ts';
import { CandidateFilter } from './content/candidate-filter.ts';
import { EditPatches } from './content/edit-patches.ts';
import type { Plausibility } from './content/match-exact.ts';
import { doubtHiddenLayout, doubtOverwrites, doubtRedactedLines, findUnprovenEdits } from './doubts.ts';
import { findSupersededTime, ratePlausibility } from './plausibility.ts';
import { matchRestoredEdits } from './restored/from-edits.ts';
import { areWorthFollowing, findUnexplainedLines } from './restored/from-other-files.ts';
import { TimeAssigner } from './time-assigner.ts';

/**
 * Attributes the changes of one file. An edit is used only once, so a change depends on its ancestors. An ancestor is
 * worked out only if it could have used one of the edits that bear on the change.
 */
export class FileAttributor {
  /** The attributions that were computed here rather than found in the cache. */
  readonly computed = new Map<ChangeInfo, ChangeAttribution>();
  readonly #changes: readonly ChangeInfo[];
  readonly #edits: readonly Candidate[];
  readonly #cached: (change: ChangeInfo) => ChangeAttribution | undefined;
  readonly #known = new Map<ChangeInfo, ChangeAttribution | undefined>();
  readonly #loaded = new Map<ChangeInfo, Change>();
  readonly #table: LineTable;
  readonly #patches: EditPatches;
  readonly #filter: CandidateFilter;
  readonly #versions = new Map<string, readonly Line[]>();
  readonly #assigner: TimeAssigner;

  /** `changes` have ancestors before descendants, and `edits` are oldest first. */
  constructor(
    path: string,
    changes: readonly ChangeInfo[],
    edits: readonly Candidate[],
    cached: (change: ChangeInfo) => ChangeAttribution | undefined = () => undefined,
    table = new LineTable(path),
  ) {
    this.#changes = changes;
    this.#edits = edits;
    this.#cached = cached;
    this.#table = table;
    this.#patches = new EditPatches(this.#table);
    this.#filter = new CandidateFilter(this.#patches);
    this.#assigner = new TimeAssigner(changes, edits, this.#table, (wanted) => this.#load(wanted));
  }

  *attribute(wanted: readonly ChangeInfo[]): NeedsTexts<AttributedChange[]> {
    yield* this.#load(wanted.filter((change) => !this.#lookUp(change)));
    const attributed: AttributedChange[] = [];
    for (const change of wanted) attributed.push({ change, ...(yield* this.#attributeChange(change)) });
    return attributed;
  }

  *#attributeChange(info: ChangeInfo): NeedsTexts<ChangeAttribution> {
    const known = this.#lookUp(info);
    if (known) return known;
    const [change] = (yield* this.#load([info])) as [Change];
    const linesOf = (text: string): readonly Line[] => getOrInsert(this.#versions, text, () => this.#table.lines(text));
    const diff = new TextDiff(linesOf(change.before), linesOf(change.after));
    const reformatted = findReformatted(diff);

    const matches = yield* this.#matchByContent(change, diff);
    matchRestoredEdits(change, diff, this.#edits, this.#patches, matches);
    matchByTime(change, diff, reformatted, yield* this.#assigner.findAssignedEdits(change), matches, this.#table);
    matchReplacedLines(matches, diff);
    doubtOverwrites(matches);
    doubtRedactedLines(diff, matches, this.#patches.secretLines);
    doubtHiddenLayout(change, diff, matches, reformatted);

    const isUnproven = (line: Line, index: number): boolean =>
      line.hasWords && matches.added.get(index)?.confidence !== 'certain';
    const mayBeRenamed = !change.before && change.byUser && diff.after.some(isUnproven);
    const mayHoldMovedText =
      change.byUser &&
      change.kind !== 'merge' &&
      !matches.wholeChangeMatch &&
      areWorthFollowing(findUnexplainedLines(diff.before, diff.after, matches));
    const attribution = { matches, reformatted, mayBeRenamed, mayHoldMovedText };
    this.#known.set(info, attribution);
    this.computed.set(info, attribution);
    return attribution;
  }

  *#matchByContent(change: Change, diff: TextDiff): NeedsTexts<EditMatches> {
    const until = change.byUser || change.committedByUser ? change.committed : change.authored;
    // A call that is not known to have succeeded wrote nothing if the file has not been saved since.
    const inTime = this.#edits.filter((edit) =>
      precedes(edit, edit.outcome === 'ok' ? until : (change.modified ?? until)),
    );
    const ancestors = inTime.length ? ancestorsOf(change, this.#changes) : [];
    const usage = this.#findKnownUsage(ancestors);
    const unused = inTime.filter(
      (edit) => hasText(edit) && !usage.has(edit) && (!edit.movedInto || edit.movedInto === keyOf(change.ref)),
    );
    if (unused.length === 0) return noMatches();

    const plausibilities = new Map<Edit, Plausibility>();
    const byTimes = (edit: Edit): Plausibility =>
      getOrInsert(plausibilities, edit, () => ratePlausibility(edit, change, this.#changes));
    const plausibility = (edit: Edit): Plausibility =>
      usage.has(edit) && change.byUser ? 'partly-used' : byTimes(edit);
    const background = {
      table: this.#table,
      usageOf: (edit: Edit) => usage.get(edit),
      plausibilityOf: plausibility,
      supersededAt: findSupersededTime(change, this.#changes),
      restores: inTime.filter((edit) => edit.content.form === 'restore'),
    };

    // Most changes consist of exactly the edits made since the previous change. Those edits are tried first, which
    // spares comparing all older ones.
    const latest = findLatestEdits(change, ancestors, inTime);
    if (latest.length && latest.every((edit) => byTimes(edit) === 'next-change')) {
      const patches = this.#patches.buildPatches(change, { edits: latest, traceless: new Set() });
      const whole = matchWholeChange(change, diff, patches, background);
      if (whole && findUnprovenEdits(whole).size === 0) return whole;
    }

    const overlap = this.#filter.findOverlap(diff, inTime);
    const plausible = unused.filter((edit) => byTimes(edit) === 'next-change' || overlap.hasAny(edit));
    yield* this.#findUsage(plausible, ancestors, usage);
    const relevant = new Set(
      plausible.filter(
        (edit) =>
          !usage.get(edit)?.whole && (plausibility(edit) === 'next-change' || overlap.hasEnough(edit, usage.get(edit))),
      ),
    );

    // An edit that a later one overwrote leaves no trace, yet is needed to get back to the text before.
    const sessions = new Set([...relevant].map((edit) => edit.session));
    const ofSessions = unused.filter((edit) => sessions.has(edit.session));
    const checked = new Set(plausible);
    yield* this.#findUsage(
      ofSessions.filter((edit) => !checked.has(edit)),
      ancestors,
      usage,
    );
    const edits = ofSessions.filter((edit) => relevant.has(edit) || !usage.has(edit));
    const traceless = new Set(edits.filter((edit) => !relevant.has(edit)).map(({ id }) => id));

    const patches = this.#patches.buildPatches(change, { edits, traceless });
    if (patches.length === 0) return noMatches();
    const matches = matchByContent(change, diff, patches, background);
    const unproven = findUnprovenEdits(matches);
    if (unproven.size === 0) return matches;
    const others = patches.filter(({ edit }) => !unproven.has(edit));
    return others.length ? matchByContent(change, diff, others, background) : noMatches();
  }

  /**
   * Finds the edits that already attributed ancestors have used whole, which spares comparing most edits of a busy
   * file.
   */
  #findKnownUsage(ancestors: readonly ChangeInfo[]): Map<Edit, EditUsage> {
    const usage = new Map<Edit, EditUsage>();
    for (const ancestor of ancestors) {
      for (const [edit, used] of this.#known.get(ancestor)?.matches.usage ?? []) if (used.whole) usage.set(edit, used);
    }
    return usage;
  }

  /**
   * Adds to `usage` what the ancestors used of the edits. Ancestors are attributed oldest first, and only until every
   * edit is used whole.
   */
  *#findUsage(edits: Edit[], ancestors: readonly ChangeInfo[], usage: Map<Edit, EditUsage>): NeedsTexts<void> {
    let open = edits;
    const couldUse = (ancestor: ChangeInfo): boolean => open.some((edit) => precedes(edit, latestTimeOf(ancestor)));
    for (const ancestor of ancestors) {
      if (!couldUse(ancestor)) continue;
      // The texts of all later changes are loaded now, because reading a few too many costs less than a request for
      // each.
      if (!this.#lookUp(ancestor) && !this.#loaded.has(ancestor))
        yield* this.#load(this.#changes.slice(ancestor.index).filter((other) => !this.#lookUp(other)));
      const { matches } = yield* this.#attributeChange(ancestor);
      for (const edit of open) {
        const used = matches.usage.get(edit);
        if (used) usage.set(edit, addUsage(usage.get(edit), used));
      }
      open = open.filter((edit) => !usage.get(edit)?.whole);
    }
  }

  #lookUp(change: ChangeInfo): ChangeAttribution | undefined {
    if (!this.#known.has(change)) this.#known.set(change, this.#cached(change));
    return this.#known.get(change);
  }

  *#load(changes: readonly ChangeInfo[]): NeedsTexts<Change[]> {
    const missing = changes.filter((change) => !this.#loaded.has(change));
    const texts = missing.length ? yield missing : [];
    for (const [index, change] of missing.entries())
      this.#loaded.set(change, { ...change, ...(texts[index] as ChangeTexts) });
    return changes.map((change) => this.#loaded.get(change) as Change);
  }
}

/**
 * Finds the edits made after a change's ancestors and before the change, which no ancestor can have used. Returns none
 * if any of those edits does not show the text that it replaced, since an older edit may have written that text.
 */
function findLatestEdits(change: ChangeInfo, ancestors: readonly ChangeInfo[], edits: readonly Edit[]): Edit[] {
  const start = endOfSecond(ancestors.reduce((time, one) => Math.max(time, latestTimeOf(one)), 0));
  const latest = edits.filter((edit) => edit.time >= start && precedes(edit, change.authored) && hasText(edit));
  const showsOldText = ({ timed, content }: Edit): boolean =>
    timed && (content.form === 'patch' || content.form === 'replace');
  return ancestors.length && latest.every(showsOldText) ? latest : [];
}

function addUsage(earlier: EditUsage | undefined, later: EditUsage): EditUsage {
  if (!earlier || later.whole) return later;
  const lines = new Map(earlier.lines);
  for (const [hash, count] of later.lines) lines.set(hash, count + (lines.get(hash) ?? 0));
  return { whole: false, lines };
}

function noMatches(): EditMatches {
  return {
    added: new Map(),
    editRows: new Map(),
    removed: new Map(),
    wholeChangeMatch: undefined,
    latest: undefined,
    personMayBeLast: true,
    usage: new Map(),
    matchedWeight: 0,
  };
}
