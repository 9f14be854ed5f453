import { paint, type Screen } from './screen.ts';
import { printable, shortPath, wrap } from './text.ts';

/** The changes that a command is about to make, a file at a time. */
export function renderSteps(screen: Screen, steps: { file: string; summary: string }[], root: string | null): string[] {
  return steps.flatMap(({ file, summary }, index) => [
    ...(file === steps[index - 1]?.file ? [] : [paint(screen, 'bold', printable(shortPath(file, root)))]),
    ...wrap(printable(summary), screen.width - 2).map((line) => `  ${line}`),
  ]);
}

/** A note's first line is prose. Further ones are for copying, and stay as they are. */
export function renderNotes(screen: Screen, notes: string[]): string[] {
  return notes.flatMap((note) => {
    const [prose = '', ...literal] = note.split('\n').map(printable);
    return ['', ...wrap(prose, screen.width), ...literal];
  });
}
