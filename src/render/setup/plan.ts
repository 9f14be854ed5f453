import type { SetupPlan } from '../../engine/index.ts';
import { paint, type Screen } from '../terminal/screen.ts';
import { printable, shortPath, wrap } from '../text.ts';

/** Renders the changes that a command is about to make, grouped by file. */
export function renderPlan(screen: Screen, { actions, notes, root }: SetupPlan, whenEmpty: string): string[] {
  const changes = actions.flatMap(({ file, summary }, index) => [
    ...(file === actions[index - 1]?.file ? [] : [paint(screen, 'bold', printable(shortPath(screen, file, root)))]),
    ...wrap(printable(summary), screen.width - 2).map((line) => `  ${line}`),
  ]);
  const opening = changes.length ? ['cc-blame will change these files:', '', ...changes] : [whenEmpty];
  return [...opening, ...renderNotes(screen, notes)];
}

/** A note's first line is prose, and is wrapped. Its further lines are for copying, and stay as they are. */
function renderNotes(screen: Screen, notes: string[]): string[] {
  return notes.flatMap((note) => {
    const [prose = '', ...literal] = note.split('\n').map(printable);
    return ['', ...wrap(prose, screen.width), ...literal];
  });
}
