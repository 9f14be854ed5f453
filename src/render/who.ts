import { type Contribution, contributorOf } from '../model/contributors.ts';
import type { Actor, Person, Verdict } from '../model/verdict.ts';
import { unique } from '../util/collections.ts';
import type { Colour } from './terminal/screen.ts';
import { widthOf } from './terminal/width.ts';
import { oneLine, shortSession, truncate } from './text.ts';

export const ACTOR_COLOURS: Record<Actor, Colour | null> = {
  claude: 'magenta',
  mixed: 'yellow',
  human: null,
  bot: 'cyan',
  unknown: 'yellow',
};

const BRIEF_COLUMNS = 17;
const BRIEF_SESSION_LENGTHS = [4, 6];

/** Returns whom a verdict names, in a few printable words. A guess ends in `?`. */
export function who(verdict: Verdict): string {
  const { name, tool, session, ending } = splitName(verdict);
  return name + tool + (session && ` ${session}`) + ending;
}

/**
 * Makes a function like `who` for narrow columns. It shortens session ids only as far as those of `verdicts` stay
 * distinct. If a name still does not fit, the session is dropped and then the name is cut.
 */
export function createBriefNamer(verdicts: readonly Verdict[]): (verdict: Verdict, columns?: number) => string {
  const sessions = unique(unique(verdicts.map(({ session }) => session)).map((id) => (id ? shortSession(id) : '')));
  const length = BRIEF_SESSION_LENGTHS.find(
    (end) => unique(sessions.map((id) => id.slice(0, end))).length === sessions.length,
  );
  return (verdict, columns = BRIEF_COLUMNS) => {
    const { name, tool, session, ending } = splitName(verdict);
    const withSession = name + tool + (session && ` ${session.slice(0, length)}`) + ending;
    if (widthOf(withSession) <= columns) return withSession;
    if (verdict.actor === 'mixed') return truncate(`Claude${ending}`, columns);
    return truncate(name, columns - widthOf(tool + ending)) + tool + ending;
  };
}

/** Splits what `who` shows into its parts: "Ana", "'s Claude", the session, and an ending such as "?" or " + Bo". */
function splitName(verdict: Verdict): Record<'name' | 'tool' | 'session' | 'ending', string> {
  const { party, isGuess, tool, owner, person } = contributorOf(verdict);
  const firstName = ({ name }: Person): string => oneLine(name).split(' ')[0] ?? '';
  const plain = { tool: '', session: '', ending: isGuess ? '?' : '' };
  if (party === 'human') return { ...plain, name: person ? oneLine(person.name || person.email) : 'You' };
  if (party === 'unknown') return { ...plain, name: 'Unknown' };
  if (party === 'bot') return { ...plain, name: oneLine(tool), tool: ' (bot)' };
  return {
    name: owner ? firstName(owner) : '',
    tool: (owner ? "'s " : '') + oneLine(tool),
    session: verdict.session ? shortSession(verdict.session) : '',
    ending: party === 'mixed' ? ` + ${person ? firstName(person) : 'you'}` : plain.ending,
  };
}

/** Returns the same name as `who`, but spells a guess out, for a row that has room for that. */
export function whoInFull(verdict: Verdict): string {
  const { party, isGuess, tool } = contributorOf(verdict);
  if (party === 'unknown') return `${oneLine(tool)} or a person`;
  return isGuess ? `probably ${who(verdict).slice(0, -1)}` : who(verdict);
}

/** Returns a verdict's name for use inside a sentence, as in "by you" or "by Claude (probably)". */
export function whom(verdict: Verdict): string {
  const { party, isGuess, person } = contributorOf(verdict);
  if (isGuess) return `${who(verdict).slice(0, -1)} (probably)`;
  return party === 'human' && !person ? 'you' : whoInFull(verdict);
}

export function whoCell(verdict: Verdict): { text: string; colour: Colour | null } {
  return { text: whoInFull(verdict), colour: ACTOR_COLOURS[verdict.actor] };
}

/** Returns the note that explains the `?` in a column of short names, or null if none of them is a guess. */
export function explainGuesses(verdicts: readonly Verdict[]): string | null {
  const hasGuess = verdicts.some((verdict) => contributorOf(verdict).isGuess);
  return hasGuess ? 'A ? means that the agent is a guess; `cc-blame why FILE:LINE` gives the grounds.' : null;
}

/** Says what a contributor's latest change was for. */
export function describePurpose({ verdict, prompt }: Contribution): string {
  if (prompt) return `"${oneLine(prompt.slice(0, 400))}"`;
  const change = verdict.commit ? oneLine(verdict.commit.subject) : 'not committed yet';
  return verdict.edit?.inferredSession ? `inferred session; ${change}` : change;
}
