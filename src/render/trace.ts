import type { Explanation, TracedFrame, WhyResult } from '../engine/index.ts';
import type { BlamedLine } from '../model/verdict.ts';
import { count } from '../util/numbers.ts';
import { joinWithAnd } from './activity/words.ts';
import { printableCode } from './blame/blame.ts';
import { paint, renderParagraphs, type Screen } from './terminal/screen.ts';
import { widthOf } from './terminal/width.ts';
import { joinParts, oneLine, printable, truncate } from './text.ts';
import { ago } from './time.ts';
import { ACTOR_COLOURS, who } from './who.ts';
import { quoteForShell } from './why.ts';

const INDENT = '    ';
const MAX_NAMED = 3;

/** Renders each frame in this repository with its author, its code and its purpose, in the trace's order. */
export function renderTrace(screen: Screen, result: WhyResult, revision?: string): string[] {
  const frames = result.frames ?? [];
  const room = screen.width - INDENT.length;
  const rows = frames.flatMap((frame) => {
    const found = findLine(result, frame);
    if (!found) return renderParagraphs(screen, 'yellow', [describeProblem(frame, '--rev names the commit that ran.')]);
    const { line, range } = found;
    const [place, name] = [placeOf(frame), truncate(oneLine(frame.name ?? ''), 30)];
    const [author, when] = [who(range.verdict), ago(range.verdict.time)];
    const head = joinParts('  ', paint(screen, 'bold', place), name);
    const tail = `${paint(screen, ACTOR_COLOURS[range.verdict.actor], author)}, ${when}`;
    const fits = widthOf(`${place}  ${name}  ${author}, ${when}`) <= screen.width;
    const code = printableCode(line.text.trim()).replaceAll('\t', ' ');
    const codeRoom = fits ? room : Math.max(1, room - widthOf(`${author}, ${when}  `));
    return [
      fits ? `${head}  ${tail}` : head,
      INDENT + (fits ? '' : `${tail}  `) + paint(screen, 'dim', truncate(code, codeRoom)),
      INDENT + truncate(oneLine(range.purpose ?? 'not committed yet'), room),
    ];
  });
  const first = frames.find(({ isNewest }) => isNewest);
  const rev = revision === undefined ? '' : `--rev ${quoteForShell(revision)} `;
  const next =
    first && `\`cc-blame why ${printable(rev + quoteForShell(`${first.fromFolder}:${first.line}`))}\` has its story.`;
  return [...rows, '', ...renderParagraphs(screen, null, [sumUpFrames(frames), next ?? null])];
}

/** Finds the line that a frame names, and the explanation that covers it. */
export function findLine({ files }: WhyResult, frame: TracedFrame): { line: BlamedLine; range: Explanation } | null {
  for (const range of files.find(({ path }) => path === frame.path)?.ranges ?? []) {
    const line = range.lines.find(({ number }) => number === frame.line);
    if (line) return { line, range };
  }
  return null;
}

/** Says why a frame that may be in this repository has no answer. Returns null for any other frame. */
export function describeProblem(frame: TracedFrame, adviceOnVersion: string): string | null {
  if (frame.status === 'missing')
    return `${placeOf(frame)}: the file has no such line, so the trace is of another version. ${adviceOnVersion}`.trim();
  if (frame.status !== 'ambiguous') return null;
  return `${placeOf(frame)} fits ${frame.candidates.length} files equally: ${listSome(frame.candidates.map(printable))}.`;
}

/** Says how many frames are outside this repository, and which line is the newest. */
export function sumUpFrames(frames: readonly TracedFrame[]): string {
  const outside = frames.filter(({ status }) => status === 'outside').length;
  const newest = frames.filter(({ isNewest }) => isNewest).map(placeOf);
  const several = newest.length > 1 && `The newest lines are ${listSome(newest)}, written at the same time.`;
  const single = newest.length === 1 && `The newest line is ${newest[0]}.`;
  return joinParts(' ', outside && `${count(outside, 'frame')} outside this repository.`, single, several);
}

export function placeOf({ path, file, line }: TracedFrame): string {
  return printable(`${path ?? file}:${line}`);
}

function listSome(names: string[]): string {
  const more = names.length - MAX_NAMED;
  return joinWithAnd(more > 1 ? [...names.slice(0, MAX_NAMED), `${more} more`] : names);
}
