// `why`, the hover and the page's script all get a line's words from here.
import type { EditRow, Replacement } from '../model/edit.ts';
import { AGENT_KINDS, type Reason, type ReasonKind } from '../model/reason.ts';
import { concat, unique } from '../util/collections.ts';
import { excerptOpening, makeExcerpt } from './excerpt.ts';
import { type Conversation, findOriginalPrompt, makePickTest, pickExchange } from './exchange.ts';
import { addPickedItems, type Focus, focusOn } from './terms.ts';

/** What was said about an edit or a commit, whichever of its lines is asked about. */
export interface Story {
  conversation: Conversation;
  /** The file that the edit named, or '' if there is no edit. */
  editPath: string;
  /** The edit's diff, as far as its text is known. Each row begins with ' ', '-' or '+'. */
  hunks: string[][];
  /** Those of the edit's replacements that may have recorded only a piece of a line. */
  pieces: Replacement[];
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

/** Returns a digit for each of the story's reasons, which is 1 if `quoteStory` may pick it for one of `lines`. */
export function markNeededReasons(story: Story, lines: Lines): string {
  const { conversation, editPath, hunks } = story;
  const reasons = listReasons(conversation);
  if (reasons.length === 0) return '';
  // Most of the lines are also rows of the edit.
  const code = unique([...concat(hunks).map((row) => row.slice(1)), ...lines.map(({ text }) => text)]).join('\n');
  const replies = conversation.turns.flat().filter(({ kind }) => kind === 'prompt');
  const widest = replies.reduce(
    (focus, { text }) => addPickedItems(focus, text),
    focusOn(editPath, '', code, '', code.length),
  );
  const mayBePicked = makePickTest(conversation, focusOnEdit(story), widest);
  return reasons.map((reason) => Number(mayBePicked(reason))).join('');
}

/**
 * Empties the text of each reason that is not marked. The reason itself is kept, because its position in the
 * conversation affects which others are picked.
 */
export function narrowConversation(conversation: Conversation, marks: string): Conversation {
  const { turns, plan, earlier } = conversation;
  const needed = new Set(listReasons(conversation).filter((_, index) => marks[index] === '1'));
  const keep = (reason: Reason): Reason => (needed.has(reason) ? reason : withoutText(reason));
  return { turns: turns.map((turn) => turn.map(keep)), plan: plan && keep(plan), earlier: earlier.map(keep) };
}

/** The edits of a turn share its reasons, and sharing the emptied copies too keeps a page's data small. */
const emptiedReasons = new WeakMap<Reason, Reason>();

function withoutText(reason: Reason): Reason {
  const emptied = emptiedReasons.get(reason) ?? { ...reason, text: '' };
  emptiedReasons.set(reason, emptied);
  return emptied;
}

function listReasons({ turns, plan, earlier }: Conversation): Reason[] {
  return concat([...turns, plan ? [plan] : [], earlier]);
}

/** Returns a hunk with the whole of a line before and after the edit, or null unless the edit shows only a piece of it. */
export function findWholeLine({ hunks, pieces }: Story, { text, editRow }: Lines[number]): string[] | null {
  const row = editRow && hunks[editRow.hunk]?.[editRow.row]?.slice(1);
  const piece = pieces.find(({ newText }) => newText === row);
  if (!piece?.newText || piece.newText.trim() === text.trim() || !text.includes(piece.newText)) return null;
  return [`-${text[piece.all ? 'replaceAll' : 'replace'](piece.newText, () => piece.oldText)}`, `+${text}`];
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
  const changed = concat(hunks).filter((row) => row[0] !== ' ');
  return focusOn(editPath, changed.map((row) => row.slice(1)).join('\n'), lines, near);
}
