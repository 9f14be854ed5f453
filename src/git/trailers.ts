// Squashes, templates and stray paragraphs push credits out of git's trailer block, so any line of the message counts.
// A shell that did not expand `\n` leaves those two characters in the text.
const MARK =
  /(?:^|\\n)[ \t*-]*(?:(?:co-authored|assisted|generated)-by:[ \t]*(\S.*)|claude-session:|(?:🤖 *)?generated with \[?claude code\b)/gim;

/** People have addresses at anthropic.com too, so the domain alone does not name Claude. */
const CLAUDE_CREDIT = /<noreply@anthropic\.com>|^claude <[^>]*@anthropic\.com>/i;

/** The co-authors and tools that a commit message credits, each as `Name <address>` or a bare name. */
export function parseTrailers(message: string): string[] {
  const named = [...message.matchAll(MARK)].map(([, credit]) => credit?.split('\\n')[0]?.trim() ?? '');
  const credits = [...new Set(named.filter(Boolean))];
  // Claude Code's other marks add nothing to a trailer that names the model.
  const hasBareMark = named.includes('') && !credits.some((credit) => CLAUDE_CREDIT.test(credit));
  return hasBareMark ? [...credits, 'Claude Code'] : credits;
}

/** An id is 12 hex digits or a ULID. */
const CHECKPOINT = /^[ \t*-]*Entire-Checkpoint:[ \t]*([\da-f]{12}|[\dA-Z]{26})[ \t]*\r?$/gm;
const MAX_CHECKPOINTS = 250;

/** The checkpoints of Entire's that a commit message names, if any. A squash can name several. */
export function findCheckpointIds(message: string): string[] | undefined {
  if (!message.includes('Entire-Checkpoint:')) return undefined;
  const ids = new Set([...message.matchAll(CHECKPOINT)].map(([, id]) => id as string));
  return ids.size ? [...ids].slice(-MAX_CHECKPOINTS) : undefined;
}

/** GitHub and GitLab start each squashed commit with a paragraph of one bulleted line, and git with a header. */
const SQUASHED_COMMIT = /^(?:\* .*$|commit [\da-f]{40,64}\n)/;
/** GitHub repeats the co-authors of all commits below this line. */
const FOOTER = /^-{9}$/;
/** Tools and people add these paragraphs to a finished message. */
const AFTERWORD =
  /^(?:(?:[A-Z]\w*(?:-\w+)+|Refs?|Link|Bug|Issue|Conflicts):|(?:close|fixe?|resolve|ref|see|part of|relate)[sd]?\b[^\n]*[#/-]\d|[^\w]|https?:|generated with)/i;

/**
 * For a message that joins those of several commits, returns the credits of each commit. The result is empty for any
 * other message. Credits above the first commit count for all of them.
 */
export function parseSquashedTrailers(message: string): string[][] {
  const paragraphs = message.trim().split(/\r?\n\s*\n/);
  const footer = paragraphs.findIndex((paragraph) => FOOTER.test(paragraph));
  const body = footer < 0 ? paragraphs : paragraphs.slice(0, footer);
  const marked = body.flatMap((paragraph, index) => (index > 0 && SQUASHED_COMMIT.test(paragraph) ? index : []));
  // A list further down is part of a description, unless the footer shows a squash.
  const isMarked = marked.length > 1 && (marked[0] === 1 || footer >= 0);
  // An interactive rebase marks nothing, but a message ends with its trailers, so text after them starts another.
  const followsTrailer = (paragraph: string, index: number): boolean =>
    /^co-authored-by:/im.test(body[index - 1] ?? '') && (!AFTERWORD.test(paragraph) || SQUASHED_COMMIT.test(paragraph));
  const starts = isMarked
    ? marked
    : body.flatMap((paragraph, index) => (index === 0 || followsTrailer(paragraph, index) ? index : []));
  if (starts.length < 2) return [];
  const above = body.slice(0, starts[0]);
  return starts.map((start, index) => parseTrailers([...above, ...body.slice(start, starts[index + 1])].join('\n\n')));
}

const SQUASHED_SUBJECT = /(?<=\n\r?\n)(?:\* (.+)(?=\r?\n\r?\n|\s*$)|commit [\da-f]{40,64}\n(?:\w+: .*\n)+\n {4}(.+))/g;

/** The subjects of the commits that a squash's message lists. Empty for any other message. */
export function findSquashedSubjects(message: string): string[] {
  const subjects = [...message.matchAll(SQUASHED_SUBJECT)].map(([, bulleted, indented]) => bulleted ?? indented ?? '');
  return subjects.length > 1 ? subjects : [];
}
