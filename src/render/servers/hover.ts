import type { ExplainedLine, Explanation } from '../../engine/index.ts';
import { AGENT_KINDS } from '../../model/reason.ts';
import { codeText } from '../blame/blame.ts';
import { grounds, sentence } from '../sentences.ts';
import { plainScreen } from '../terminal/screen.ts';
import { truncate } from '../text.ts';
import { ago } from '../time.ts';
import { exchange, field } from '../why.ts';

const SCREEN = plainScreen(76);
const MAX_EXCERPT_COLUMNS = 190;
const ROWS_AROUND = 2;
/** Nothing in it is markup, and no part of it can be taken for an address. */
const PLAIN_WORDS = /^(?:[\p{L}\p{N} ,;'’?-]|\.(?= |$))*$/u;

/** Who wrote a line, what for, the commit and the edit. Recorded words go in code blocks, which every editor shows as they are. */
export function hoverText(explanation: ExplainedLine, isMarkdown: boolean): string {
  const { verdict, evidence } = explanation;
  const facts = [
    ...exchange(SCREEN, shortened(explanation)),
    ...field(SCREEN, 'Command', evidence?.command && truncate(evidence.command, MAX_EXCERPT_COLUMNS)).slice(0, 3),
    ...field(
      SCREEN,
      'Evidence',
      verdict.confidence === 'certain' ? null : grounds(explanation, explanation.evidenceSince),
    ),
  ];
  const [heading, edit] = [sentence(explanation).replace(/\.$/, ''), editExcerpt(explanation)];
  const parts = isMarkdown
    ? [
        `${strong(heading)} (${ago(verdict.time)})`,
        fenced('text', facts),
        edit.length && 'The edit:',
        fenced('diff', edit),
      ]
    : [`${heading} (${ago(verdict.time)})`, facts.join('\n'), edit.join('\n')];
  return parts.filter(Boolean).join('\n\n');
}

export function typedHoverText(isMarkdown: boolean): string {
  const heading = 'You changed this line, and it is not saved yet.';
  return isMarkdown ? strong(heading) : heading;
}

/** The last words of the user and of the agent. `cc-blame why` has the rest. */
function shortened(explanation: Explanation): Explanation {
  const { reasons } = explanation;
  const last = [true, false].map((isAgents) => reasons.findLast(({ kind }) => AGENT_KINDS.includes(kind) === isAgents));
  const kept = reasons.filter((reason) => last.includes(reason));
  return {
    ...explanation,
    reasons: kept.map((reason) => ({ ...reason, excerpt: truncate(reason.excerpt, MAX_EXCERPT_COLUMNS) })),
  };
}

function editExcerpt({ hunks, place: { hunk, row } }: ExplainedLine): string[] {
  const rows = hunks[hunk]?.slice(Math.max(0, row - ROWS_AROUND), row + ROWS_AROUND + 1) ?? [];
  return rows.map((text) => truncate(codeText(text).replaceAll('\t', '  '), SCREEN.width));
}

/** Neovim shows backslash escapes as they are, so a name that would need one goes in a code span. */
function strong(text: string): string {
  if (PLAIN_WORDS.test(text)) return `**${text}**`;
  const ticks = ticksBeyond(text, 1);
  return `${ticks} ${text} ${ticks}`;
}

function fenced(language: string, rows: string[]): string {
  const text = rows.join('\n');
  const ticks = ticksBeyond(text, 3);
  return text && `${ticks}${language}\n${text}\n${ticks}`;
}

function ticksBeyond(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}
