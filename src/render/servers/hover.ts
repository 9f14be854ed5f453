import type { ExplainedLine, Explanation } from '../../engine/index.ts';
import { AGENT_KINDS } from '../../model/reason.ts';
import { printableCode } from '../blame/blame.ts';
import { describeGrounds, describeVerdict } from '../sentences.ts';
import { plainScreen } from '../terminal/screen.ts';
import { joinParts, makeFence, truncate } from '../text.ts';
import { ago } from '../time.ts';
import { renderExchange, renderField } from '../why.ts';

const SCREEN = plainScreen(76);
const MAX_EXCERPT_COLUMNS = 190;
const ROWS_AROUND = 2;
/** Matches text that has no Markdown markup, and no part that could be taken for a URL. */
const PLAIN_WORDS = /^(?:[\p{L}\p{N} ,;'’?-]|\.(?= |$))*$/u;

/**
 * Renders who wrote a line, what for, the commit and the edit. Recorded words go in code blocks, which every editor
 * shows as they are.
 */
export function renderHover(explanation: ExplainedLine, isMarkdown: boolean): string {
  const { verdict, evidence } = explanation;
  const grounds = verdict.confidence === 'certain' ? null : describeGrounds(explanation, explanation.evidenceSince);
  const facts = [
    ...renderExchange(SCREEN, keepLastReasons(explanation)),
    ...renderField(SCREEN, 'Command', evidence?.command && truncate(evidence.command, MAX_EXCERPT_COLUMNS)).slice(0, 3),
    ...renderField(SCREEN, 'Evidence', grounds),
  ];
  const [heading, edit] = [describeVerdict(explanation).replace(/\.$/, ''), excerptEdit(explanation)];
  const parts = isMarkdown
    ? [
        `${strong(heading)} (${ago(verdict.time)})`,
        fenceCode('text', facts),
        edit.length && 'The edit:',
        fenceCode('diff', edit),
      ]
    : [`${heading} (${ago(verdict.time)})`, facts.join('\n'), edit.join('\n')];
  return joinParts('\n\n', ...parts);
}

export function renderUnsavedHover(isMarkdown: boolean): string {
  const heading = 'You changed this line, and it is not saved yet.';
  return isMarkdown ? strong(heading) : heading;
}

/** Keeps only the last words of the user and of the agent. `cc-blame why` shows the rest. */
function keepLastReasons(explanation: Explanation): Explanation {
  const { reasons } = explanation;
  const last = [true, false].map((isAgents) => reasons.findLast(({ kind }) => AGENT_KINDS.includes(kind) === isAgents));
  const kept = reasons.filter((reason) => last.includes(reason));
  return {
    ...explanation,
    reasons: kept.map((reason) => ({ ...reason, excerpt: truncate(reason.excerpt, MAX_EXCERPT_COLUMNS) })),
  };
}

function excerptEdit({ hunks, place: { hunk, row } }: ExplainedLine): string[] {
  const rows = hunks[hunk]?.slice(Math.max(0, row - ROWS_AROUND), row + ROWS_AROUND + 1) ?? [];
  return rows.map((text) => truncate(printableCode(text).replaceAll('\t', '  '), SCREEN.width));
}

/** Neovim shows backslash escapes as they are, so a name that would need one goes in a code span. */
function strong(text: string): string {
  if (PLAIN_WORDS.test(text)) return `**${text}**`;
  const ticks = makeFence(text, 1);
  return `${ticks} ${text} ${ticks}`;
}

function fenceCode(language: string, rows: string[]): string {
  const text = rows.join('\n');
  const ticks = makeFence(text, 3);
  return text && `${ticks}${language}\n${text}\n${ticks}`;
}
