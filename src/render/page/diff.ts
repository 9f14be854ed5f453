import { count } from '../../util/numbers.ts';
import type { EditPlace } from './data.ts';
import { element } from './dom.ts';

/** How many rows of an edit are shown on each side of the line. */
const CONTEXT_ROWS = 8;
/** Fewer rows than this are not worth a fold. */
const SHORTEST_FOLD = 3;
const ROW_CLASSES: Record<string, string> = { '+': 'added', '-': 'removed' };

/** Renders an edit, unfolded around the row that added the line. With no `place`, it is unfolded at its start. */
export function renderDiff(hunks: string[][], place: EditPlace | null): HTMLElement {
  const rows = hunks.flatMap((hunk, index) => (index ? ['⋯', ...hunk] : hunk));
  const here = place ? hunks.slice(0, place[0]).reduce((before, hunk) => before + hunk.length + 1, place[1]) : -1;
  const start = Math.max(0, here - CONTEXT_ROWS);
  const end = start + 2 * CONTEXT_ROWS + 1;
  const open = (from: number, to: number): HTMLElement[] =>
    rows
      .slice(from, to)
      .map((row, step) =>
        element(`span.${ROW_CLASSES[row.charAt(0)] ?? 'context'}${from + step === here ? '.here' : ''}`, row),
      );
  const folded = (from: number, to: number): HTMLElement[] =>
    to - from < SHORTEST_FOLD ? open(from, to) : [createFold(to - from, () => open(from, to))];
  return element('pre.diff', [...folded(0, start), ...open(start, end), ...folded(end, rows.length)]);
}

function createFold(length: number, rowsOf: () => HTMLElement[]): HTMLElement {
  const button = element('button.fold', `⋯ ${count(length, 'more line')}`, { type: 'button' });
  button.addEventListener('click', () => {
    const opened = element('div.opened', rowsOf(), { tabindex: '-1' });
    // Rows that open above the marked line would push it out of view.
    const [panel, marked] = [button.closest('.detail'), button.parentElement?.querySelector('.here')];
    const markedTop = (): number => marked?.getBoundingClientRect().top ?? 0;
    const before = markedTop();
    button.replaceWith(opened);
    panel?.scrollBy(0, markedTop() - before);
    opened.focus({ preventScroll: true });
  });
  return button;
}
