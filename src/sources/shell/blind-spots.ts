import { mayHoldEarlierSave } from './edits.ts';
import type { CallEffects, StepEffect } from './effects.ts';
import { holdsText, type ObservedChanges, type ObservedFile } from './observed.ts';
import { mayLeaveRunning } from './readers.ts';
import { HOLE, isLiteral, mayCover } from './words.ts';

/** A place where a call may have changed files, although no edit can be credited to the call. It is stored as a gap. */
export interface BlindSpot {
  /** A file, or the top of a working tree. */
  path: string;
  reason: string;
}

/** Past this many files, one blind spot stands for their whole tree. */
const MAX_FILES = 200;

/** Returns the changed files that a call may have written, although `findCallEdits` cannot credit them to the call. */
export function findBlindSpots({ effects, text }: CallEffects, observed: ObservedChanges): BlindSpot[] {
  return collectSpots(observed, (file) => {
    const covering = effectsOn(file, effects);
    const isOpaque = covering.some(({ kind }) => kind === 'opaque');
    const writers = covering.filter((effect) => effect.kind === 'edit');
    if (!isOpaque && writers.every(({ path }) => isLiteral(path))) return null;
    if (covering.some(({ kind }) => kind === 'import')) return 'git and another program both ran in one command';
    if (holdsText(text, file)) return null;
    if (observed.shared || file.shared) return 'something else could write at the same time';
    const isSplit = isOpaque && writers.length > 0 && mayHoldEarlierSave(file, writers);
    return isSplit ? 'the file may have been saved while the command waited' : null;
  });
}

/**
 * Returns the changed files that a call can have written. It is for a comparison over a time in which others were at
 * work too.
 */
export function findWritableSpots({ effects }: CallEffects, observed: ObservedChanges, reason: string): BlindSpot[] {
  return collectSpots(observed, (file) =>
    effectsOn(file, effects).some(({ kind }) => kind !== 'import') ? reason : null,
  );
}

function effectsOn(file: ObservedFile, effects: StepEffect[]): StepEffect[] {
  return effects.filter((effect) => effect.kind === 'opaque' || mayCover(effect.path, file.path));
}

function collectSpots(
  { files, complete }: ObservedChanges,
  reasonFor: (file: ObservedFile) => string | null,
): BlindSpot[] {
  const spots = files.flatMap((file) => {
    const reason = reasonFor(file);
    return reason ? [{ path: file.path, reason }] : [];
  });
  if (spots.length <= MAX_FILES || !complete?.length) return spots;
  return complete.flatMap(({ root }) => {
    const inside = spots.find(({ path }) => mayCover(root, path));
    return inside ? [{ path: root, reason: inside.reason }] : [];
  });
}

/** Whether a command starts something with `&` that can write, and does not wait for it. */
export function leavesProgramRunning({ effects, text }: CallEffects): boolean {
  return mayLeaveRunning(text) && effects.some(({ background }) => background);
}

/**
 * Returns the paths under `root` in which these effects can author text: the files that they name, or else `root`
 * itself.
 */
export function findWritablePaths(effects: StepEffect[], root: string): string[] {
  const paths = effects.flatMap((effect) => {
    if (effect.kind !== 'edit') return effect.kind === 'opaque' ? [HOLE] : [];
    return effect.path.startsWith(HOLE) || mayCover(root, effect.path) ? [effect.path] : [];
  });
  return paths.every(isLiteral) && paths.length <= MAX_FILES ? [...new Set(paths)] : [root];
}

/** Whether a command changes files only by having git bring in text that existed before. */
export function onlyBringsInText(effects: StepEffect[]): boolean {
  const others = effects.filter((effect) => effect.kind !== 'edit' || effect.content.form !== 'restore');
  return others.length > 0 && others.every(({ kind }) => kind === 'import');
}
