// `why`, the hover and the page's script all get a line's words from here.
import type { EditRow } from '../model/edit.ts';
import { AGENT_KINDS, type Reason, type ReasonKind } from '../model/reason.ts';
import { excerptOpening, makeExcerpt } from './excerpt.ts';
import { blankUnrelatedTexts, type Conversation, findOriginalPrompt, pickExchange } from './exchange.ts';
import { addPickedItems, type Focus, focusOn } from './terms.ts';

/** What was said about an edit or a commit, whichever of its lines is asked about. */
export interface Story {
  conversation: Conversation;
  /** The file that the edit named, or '' if there is no edit. */
  editPath: string;
  /** The edit's diff, as far as its text is known. Each row begins with ' ', '-' or '+'. */
  hunks: string[][];
  /** The commit's message, below its subject. */
  message: string | null;
}

/** The parts of a story that are about some of its lines. */
export interface Quotes {
  /** The reasons, oldest first, each with the excerpt to show. */
  reasons: (Reason & { excerpt: string })[];
  message: string | null;
}

type Lines = readonly { text: string; editRow: EditRow | null }[];

const EXCERPT_CHARS: Record<ReasonKind | 'message', number> = {
  prompt: 450,
  feedback: 450,
  answer: 250,
  proposal: 700,
  plan: 1050,
  narration: 320,
  task: 400,
  document: 500,
  summary: 700,
  message: 650,
};
/** How many rows of an edit, on each side of a line, help to tell what that line is about. */
const NEAR_ROWS = 5;

/** Picks the words that explain `lines`: the exchange, after the earlier prompt that raised its subject. */
export function quoteStory(story: Story, lines: Lines): Quotes {
  const focus = focusOnLines(story, lines);
  const reasons = pickExchange(story.conversation, focus);
  const origin = findOriginalPrompt(reasons, story.conversation.earlier, addReplyPicks(focus, reasons));
  const excerptText = createExcerpter(focus, reasons);
  return {
    reasons: (origin ? [origin, ...reasons] : reasons).map((one) => ({ ...one, excerpt: excerptText(one) })),
    message: story.message && excerptText({ kind: 'message', text: story.message }),
  };
}

/**
 * Makes a function that gives the part of a text that is about the code in focus, in about `length` characters. `reasons` are
 * the exchange that the text belongs to. A closing message does not repeat what is `shown` anyway.
 */
export function createExcerpter(
  focus: Focus,
  reasons: readonly Reason[],
  shown: string | null = null,
): (source: { kind: ReasonKind | 'message'; text: string }, length?: number) => string {
  return ({ kind, text }, length = EXCERPT_CHARS[kind]) => {
    if (kind === 'document') return excerptOpening(text, length);
    // With little room, the reason that a plan opens with matters more than its steps.
    if (kind === 'plan' && length < EXCERPT_CHARS.plan / 2)
      return excerptOpening(text.replace(/^(?:#+ .*\n+)+/, ''), length);
    if (kind !== 'message' && !AGENT_KINDS.includes(kind) && text.length <= length)
      return text.replace(/\n\s*\n/g, '\n');
    return makeExcerpt(
      text,
      kind === 'proposal' ? addReplyPicks(focus, reasons) : focus,
      length,
      kind === 'summary' ? shown : null,
    );
  };
}

/** Returns the story's conversation with only the texts that `quoteStory` may pick for one of `lines`. */
export function narrowConversation(story: Story, lines: Lines): Conversation {
  const { conversation, editPath, hunks } = story;
  const code = [...hunks.flat(), ...lines.map(({ text }) => text)].join('\n');
  const replies = conversation.turns.flat().filter(({ kind }) => kind === 'prompt');
  const widest = replies.reduce(
    (focus, { text }) => addPickedItems(focus, text),
    focusOn(editPath, '', code, '', code.length),
  );
  return blankUnrelatedTexts(conversation, focusOnEdit(story), widest);
}

/** Adds to the focus the numbered items that the user's reply picked from a proposal. */
function addReplyPicks(focus: Focus, reasons: readonly Reason[]): Focus {
  return addPickedItems(focus, reasons.findLast((_, index) => reasons[index - 1]?.kind === 'proposal')?.text ?? '');
}

export function focusOnLines(edit: Pick<Story, 'editPath' | 'hunks'>, lines: Lines): Focus {
  const { hunk = 0, row = 0 } = lines.find(({ editRow }) => editRow)?.editRow ?? {};
  const near = edit.hunks[hunk]?.slice(Math.max(0, row - NEAR_ROWS), row + NEAR_ROWS + 1) ?? [];
  return focusOnEdit(edit, lines.map(({ text }) => text).join('\n'), near.join('\n'));
}

export function focusOnEdit({ editPath, hunks }: Pick<Story, 'editPath' | 'hunks'>, lines = '', near = ''): Focus {
  const changed = hunks.flat().flatMap((row) => (row[0] === ' ' ? [] : row.slice(1)));
  return focusOn(editPath, changed.join('\n'), lines, near);
}
