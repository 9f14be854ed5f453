// `why`, the hover and the page's script all get a line's words from here.
import type { EditRow } from '../model/edit.ts';
import { AGENT_KINDS, type Reason, type ReasonKind } from '../model/reason.ts';
import { excerpt, opening } from './excerpt.ts';
import { type Conversation, exchangeOf, originOf, withoutUnrelated } from './exchange.ts';
import { type Focus, focusOn, withPicks } from './terms.ts';

/** What was said about an edit or a commit, whichever of its lines is asked about. */
export interface Story {
  conversation: Conversation;
  /** The file that the edit named, or '' if there is no edit. */
  editPath: string;
  /** All of the edit, as far as its text is known. Each row begins with ' ', '-' or '+'. */
  hunks: string[][];
  /** The commit's message, below its subject. */
  message: string | null;
}

/** The parts of a story that are about some of its lines. */
export interface Quotes {
  /** Oldest first, each with the part of it to show. */
  reasons: (Reason & { excerpt: string })[];
  message: string | null;
}

type Lines = readonly { text: string; editRow: EditRow | null }[];

const EXCERPT_CHARS: Record<ReasonKind, number> = {
  prompt: 450,
  feedback: 450,
  answer: 250,
  proposal: 700,
  plan: 1050,
  narration: 320,
  task: 400,
  document: 500,
};
const MESSAGE_CHARS = 650;
/** How many rows of an edit, on each side of a line, help to tell what that line is about. */
const NEAR_ROWS = 5;

/** Picks the words that explain `lines`: the exchange, after the earlier prompt that raised its subject. */
export function quoteStory(story: Story, lines: Lines): Quotes {
  const { hunk = 0, row = 0 } = lines.find(({ editRow }) => editRow)?.editRow ?? {};
  const near = story.hunks[hunk]?.slice(Math.max(0, row - NEAR_ROWS), row + NEAR_ROWS + 1) ?? [];
  const onLines = focusOnEdit(story, lines.map(({ text }) => text).join('\n'), near.join('\n'));
  const { reasons, focus } = chooseExchange(story.conversation, onLines);
  const origin = originOf(reasons, story.conversation.earlier, focus);
  return {
    reasons: (origin ? [origin, ...reasons] : reasons).map((one) => ({ ...one, excerpt: excerptOf(one, focus) })),
    message: story.message && excerpt(story.message, onLines, MESSAGE_CHARS),
  };
}

/** The story's conversation, with only what `quoteStory` may pick for one of `lines`. */
export function narrowConversation(story: Story, lines: Lines): Conversation {
  const { conversation, editPath, hunks } = story;
  const code = [...hunks.flat(), ...lines.map(({ text }) => text)].join('\n');
  const replies = conversation.turns.flat().filter(({ kind }) => kind === 'prompt');
  const widest = replies.reduce(
    (focus, { text }) => withPicks(focus, text),
    focusOn(editPath, '', code, '', code.length),
  );
  return withoutUnrelated(conversation, focusOnEdit(story), widest);
}

/** The words that led to the code in focus, and that focus with the items that the user's reply picked. */
export function chooseExchange(conversation: Conversation, focus: Focus): { reasons: Reason[]; focus: Focus } {
  const reasons = exchangeOf(conversation, focus);
  const reply = reasons.findLast((_, index) => reasons[index - 1]?.kind === 'proposal');
  return { reasons, focus: withPicks(focus, reply?.text ?? '') };
}

export function focusOnEdit({ editPath, hunks }: Pick<Story, 'editPath' | 'hunks'>, lines = '', near = ''): Focus {
  const changed = hunks.flat().flatMap((row) => (row[0] === ' ' ? [] : row.slice(1)));
  return focusOn(editPath, changed.join('\n'), lines, near);
}

function excerptOf({ kind, text }: Reason, focus: Focus): string {
  const length = EXCERPT_CHARS[kind];
  if (kind === 'document') return opening(text, length);
  const isWhole = !AGENT_KINDS.includes(kind) && text.length <= length;
  return isWhole ? text.replace(/\n\s*\n/g, '\n') : excerpt(text, focus, length);
}
