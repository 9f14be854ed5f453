import { hashOfLine, idsOf, type Line } from '../../diff/line-table.ts';
import type { TextDiff } from '../../diff/text-diff.ts';
import type { Edit } from '../../model/edit.ts';
import { maxBy } from '../../util/collections.ts';
import { weightOf } from '../distinctiveness.ts';
import { DISTINCTIVE, UNMISTAKABLE } from '../thresholds.ts';
import type { Outline, Relevant } from './edit-patches.ts';
import type { Background } from './reverse-apply.ts';

/** What to look for in a change to tell whether a hunk could be in it. */
interface Signature {
  /** Its added lines that have any weight, or else all of them. */
  telling: Line[];
  heaviest: Line | undefined;
}

const signatures = new WeakMap<Outline, Signature>();

/**
 * Leaves out the edits that are not fresh and have too little in common with the change to be part of it. A busy file
 * has hundreds, and trying each on every change would take most of the time.
 */
export function selectRelevant(
  sides: TextDiff,
  edits: readonly Edit[],
  outlinesOf: (edit: Edit) => Outline[],
  background: Background,
): Relevant {
  const added = sides.added();
  const [come, gone] = [new Set(idsOf(added)), new Set(idsOf(sides.removed()))];
  const normalized = added.map((line) => line.normalized).join('');
  const bears = (edit: Edit, hunk: Outline): boolean => {
    const { telling, heaviest } = signatureOf(hunk);
    if (telling.length === 0) return hunk.removed().every((line) => gone.has(line.id));
    if (!heaviest) return telling.every((line) => come.has(line.id));
    const landed = background.usageOf(edit)?.lines;
    let [found, open] = [0, 0];
    for (const line of telling) {
      if (landed?.has(hashOfLine(line)) && !come.has(line.id)) continue;
      open += weightOf(line);
      if (come.has(line.id)) found += weightOf(line);
    }
    if (found > 0 && found >= Math.min(open, landed ? DISTINCTIVE : UNMISTAKABLE)) return true;
    // Wrapped anew, or only a part of a line.
    return !landed && !come.has(heaviest.id) && normalized.includes(heaviest.normalized);
  };
  const isRelevant = (edit: Edit): boolean =>
    background.plausibilityOf(edit) === 'next-change' || outlinesOf(edit).some((hunk) => bears(edit, hunk));

  const relevant = new Set(edits.filter(isRelevant));
  // An edit that a later one overwrote leaves no trace, yet is needed to get back to the text before.
  const sessions = new Set([...relevant].map((edit) => edit.session));
  const needed = edits.filter(
    (edit) => relevant.has(edit) || (sessions.has(edit.session) && !background.usageOf(edit)),
  );
  return { edits: needed, traceless: new Set(needed.filter((edit) => !relevant.has(edit)).map(({ id }) => id)) };
}

function signatureOf(hunk: Outline): Signature {
  let signature = signatures.get(hunk);
  if (!signature) {
    const weighty = hunk.added.filter((line) => weightOf(line) > 0);
    signature = { telling: weighty.length ? weighty : hunk.added, heaviest: maxBy(weighty, weightOf) };
    signatures.set(hunk, signature);
  }
  return signature;
}
