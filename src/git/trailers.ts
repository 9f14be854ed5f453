// Squashes, templates and stray paragraphs push these out of git's trailer block, so any line of the message counts.
// A shell that did not expand `\n` leaves it in the text.
const MARK =
  /(?:^|\\n)[ \t*-]*(?:(?:co-authored|assisted|generated)-by:[ \t]*(\S.*)|claude-session:|(?:🤖 *)?generated with \[?claude code\b)/gim;

/** The co-authors and tools that a commit message credits, each as `Name <address>` or a bare name. */
export function trailersIn(message: string): string[] {
  const named = [...message.matchAll(MARK)].map(([, credit]) => credit?.split('\\n')[0]?.trim() ?? '');
  const credits = [...new Set(named.filter(Boolean))];
  // The client's other marks add nothing to a trailer that names the model.
  const hasBareMark = named.includes('') && !credits.some((credit) => credit.includes('@anthropic.com>'));
  return hasBareMark ? [...credits, 'Claude Code'] : credits;
}
