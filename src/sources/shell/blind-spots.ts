import { effectsOf } from './effects.ts';
import type { ObservedChanges, ObservedFile } from './observed.ts';
import { holdsText } from './observed.ts';
import { HOLE, isLiteral, mayCover } from './words.ts';

export interface BlindSpot {
  /** A file, or the top of a working tree. */
  path: string;
  reason: string;
}

/** Past this many files, one blind spot stands for their whole tree. */
const MAX_FILES = 20;

/** The changed files that a command may have written, although `shellEdits` cannot give them to it. */
export function blindSpots(command: string, cwd: string | null, observed: ObservedChanges): BlindSpot[] {
  const effects = observed.files.length ? effectsOf(command, cwd) : [];
  const reasonFor = (file: ObservedFile): string | null => {
    const covering = effects.filter((effect) => effect.kind === 'opaque' || mayCover(effect.path, file.path));
    if (!covering.some((effect) => effect.kind === 'opaque' || (effect.kind === 'edit' && !isLiteral(effect.path)))) {
      return null;
    }
    if (covering.some(({ kind }) => kind === 'import')) return 'git and another program both ran in one command';
    return (observed.shared || file.shared) && !holdsText(command, file) ? 'another call ran at the same time' : null;
  };
  const spots = observed.files.flatMap((file) => {
    const reason = reasonFor(file);
    return reason ? [{ path: file.path, reason }] : [];
  });
  if (spots.length <= MAX_FILES || !observed.complete?.length) return spots;
  return observed.complete.flatMap(({ root }) => {
    const inside = spots.find(({ path }) => mayCover(root, path));
    return inside ? [{ path: root, reason: inside.reason }] : [];
  });
}

/** Whether a command starts something with `&` that can write, and does not wait for it. */
export function leavesProgramRunning(command: string, cwd: string | null): boolean {
  if (!/(?<![&>|])&(?![&>])/.test(command) || /(?:^|[;\n&])\s*(?:wait|kill)\b[^&]*$/.test(command)) return false;
  return effectsOf(command, cwd).some(({ background }) => background);
}

/** Whether a command can author anything under `root`. */
export function mayWriteIn(command: string, cwd: string | null, root: string): boolean {
  return effectsOf(command, cwd).some(
    (effect) =>
      effect.kind === 'opaque' ||
      (effect.kind === 'edit' && (effect.path.startsWith(HOLE) || mayCover(root, effect.path))),
  );
}

/** Whether all that a command does to files is git's bringing in text that existed before. */
export function onlyBringsInText(command: string, cwd: string | null): boolean {
  const effects = effectsOf(command, cwd).filter(
    (effect) => effect.kind !== 'edit' || effect.content.form !== 'restore',
  );
  return effects.length > 0 && effects.every(({ kind }) => kind === 'import');
}
