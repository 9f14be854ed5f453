import { chunks } from '../../util/collections.ts';
import type { EditPlace, PageFile, PageVerdict } from './data.ts';
import { renderDetail, renderHints } from './detail.ts';
import { element } from './dom.ts';
import { highlight, type Token } from './highlight.ts';
import { amendPlace, keepLineOnClearingFilter, type Place, parseLines, passesFilter } from './place.ts';
import { readLines, verdictAt } from './report.ts';
import { colourOf } from './shares.ts';

const ABSENCES = {
  binary: 'This file is binary.',
  filtered: 'This file is stored through a git filter, and judged as a whole.',
  deleted: 'This file was deleted.',
  secret: 'This file may hold secrets, so its text is not in this page.',
  large: 'This file is too large for this page to hold its text.',
};
/** Lines are grouped into blocks of this many, because the browser lays out only the blocks that are in view. */
const BLOCK_LINES = 100;
const LINES_A_PAGE = 25;

/**
 * Renders a file's lines with who wrote each, beside the evidence for the selected line. It handles keys until `signal`
 * aborts.
 */
export function renderFile(file: PageFile, { line, who }: Place, signal: AbortSignal): HTMLElement {
  const texts = readLines(file);
  if (texts.length === 0) {
    const reason = file.absence ? ABSENCES[file.absence] : 'This file is empty.';
    return element('p.empty.card', `${reason} Last touched by ${file.lastTouched.who}, ${file.lastTouched.day}.`);
  }
  const verdicts = file.runs.flatMap(([length, index]) => Array<PageVerdict>(length).fill(verdictAt(index)));
  const tokens = highlight(file.path, texts);
  const [from = 0, to = 0] = parseLines(line, texts.length) ?? [];
  const rows = verdicts.map((verdict, index) => {
    const row = renderLine(index + 1, tokens[index] ?? [], verdict, startsStretch(verdicts, index));
    row.classList.toggle('unmatched', !passesFilter(who, verdict));
    row.classList.toggle('linked', from < to && index + 1 >= from && index < to);
    return row;
  });
  const blocks = chunks(rows, BLOCK_LINES).map((block) => {
    const made = element('div.block', block, { role: 'presentation' });
    made.style.setProperty('--lines', String(block.length));
    return made;
  });
  const code = element('div.code.card', blocks, { id: 'code', role: 'listbox', tabindex: '0', 'aria-label': 'Lines' });
  code.classList.toggle('filtering', who !== null);
  const panel = element('aside.detail.card', renderHints(), { tabindex: '0', 'aria-label': 'The selected line' });

  const places = file.runs.flatMap(([length, , place]) =>
    Array.from({ length }, (_, step): EditPlace | null => (place ? [place[0], place[1] + step] : null)),
  );

  let selected = -1;
  const show = (index: number, block: ScrollLogicalPosition): void => {
    const [row, verdict] = [rows[index] as HTMLElement, verdicts[index] as PageVerdict];
    rows[selected]?.removeAttribute('aria-selected');
    selected = index;
    row.setAttribute('aria-selected', 'true');
    code.setAttribute('aria-activedescendant', row.id);
    // The window's scroll position is restored, because on a narrow screen the page's heading would scroll away too.
    const { scrollY } = window;
    row.scrollIntoView({ block });
    scrollTo({ top: scrollY });
    panel.replaceChildren(...renderDetail(verdict, index + 1, texts[index] ?? '', places[index] ?? null));
    panel.scrollTop = 0;
  };
  const select = (index: number): void => {
    if (!rows[index]) return;
    show(index, 'nearest');
    amendPlace({ line: String(index + 1) });
  };
  const stops = [...verdicts.keys()].filter(
    (index) => startsStretch(verdicts, index) && passesFilter(who, verdicts[index] as PageVerdict),
  );
  code.addEventListener('click', ({ target }) => select(rows.findIndex((row) => row.contains(target as Node))));
  /** Keys move on from the selected line while it is in view, and else from just above the first line in view. */
  const findStartingRow = (): number => {
    const view = code.getBoundingClientRect();
    const isInView = (part: HTMLElement | undefined): boolean => {
      const box = part?.getBoundingClientRect();
      return box !== undefined && box.bottom > view.top && box.top < view.bottom;
    };
    if (isInView(rows[selected])) return selected;
    const start = Math.max(0, blocks.findIndex(isInView)) * BLOCK_LINES;
    return start + Math.max(0, rows.slice(start, start + BLOCK_LINES).findIndex(isInView)) - 1;
  };
  const onKey = (event: KeyboardEvent): void => {
    const target = event.target as HTMLElement;
    // In the panel, only letters move the selection: the other keys scroll it.
    const isTaken = target.matches('input') || (panel.contains(target) && event.key.length > 1);
    if (isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
    const next = findKeyTarget(event.key, findStartingRow(), stops);
    if (next === undefined) return;
    event.preventDefault();
    code.focus({ preventScroll: true });
    select(Math.max(0, Math.min(rows.length - 1, next)));
  };
  document.addEventListener('keydown', onKey, { signal });
  const first = from ? from - 1 : who === null ? undefined : stops[0];
  requestAnimationFrame(() => {
    if (first === undefined || signal.aborted || selected >= 0) return;
    show(first, 'center');
    keepLineOnClearingFilter(String(first + 1));
  });
  return element('div.file', [code, panel]);
}

function findKeyTarget(key: string, from: number, stops: number[]): number | undefined {
  const moves: Record<string, number | undefined> = {
    ArrowDown: from + 1,
    j: from + 1,
    ArrowUp: from - 1,
    k: from - 1,
    PageDown: from + LINES_A_PAGE,
    PageUp: from - LINES_A_PAGE,
    Home: 0,
    End: Number.POSITIVE_INFINITY,
    n: stops.find((stop) => stop > from),
    p: stops.findLast((stop) => stop < from),
  };
  return moves[key];
}

function startsStretch(verdicts: PageVerdict[], index: number): boolean {
  const [before, here] = [verdicts[index - 1], verdicts[index]];
  return before?.who !== here?.who || before?.when.slice(0, 10) !== here?.when.slice(0, 10);
}

function renderLine(number: number, tokens: Token[], verdict: PageVerdict, isFirst: boolean): HTMLElement {
  const [{ who, when }, shade] = [verdict, colourOf(verdict)];
  // A long name is cut short, but its ending ("?" or " + Bo") never is. In a long stretch of lines, the name is
  // repeated so that it stays in view.
  const [, name, mark] = /^(.*?)(\?| \+ .*|)$/s.exec(who) ?? [];
  const label =
    isFirst || number % LINES_A_PAGE === 0
      ? [element('span.name', name), element('span.ending', mark), element('span.day', when.slice(0, 10))]
      : [];
  return element(
    `div.line.${shade}${isFirst ? '.first' : ''}`,
    [
      element('span.gutter', label, { title: who }),
      element(`span.edge.fill.${shade}`),
      element('span.number', String(number)),
      element(
        'code',
        tokens.map(([text, type]) => (type ? element(`span.t-${type}`, text) : text)),
      ),
    ],
    { id: `line-${number}`, role: 'option' },
  );
}
