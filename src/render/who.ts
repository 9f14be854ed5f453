import type { Contributor } from '../model/contributors.ts';
import { isGuess } from '../model/tally.ts';
import type { Actor, Verdict } from '../model/verdict.ts';
import type { Colour } from './screen.ts';
import { oneLine, shortSession } from './text.ts';

export const ACTOR_COLOURS: Record<Actor, Colour | null> = {
  claude: 'magenta',
  mixed: 'yellow',
  human: null,
  bot: 'cyan',
  unknown: 'yellow',
};
export const ACTOR_WORDS: Record<Actor, string> = {
  claude: 'Claude',
  mixed: 'mixed',
  human: 'people',
  bot: 'bots',
  unknown: 'unknown',
};

/** Who a verdict names, in a few printable words. A guess ends in `?`. */
export function who(verdict: Verdict): string {
  const { actor, mine, author, session, shared, source, tool } = verdict;
  if (actor === 'human') return mine ? 'You' : oneLine(author.name || author.email);
  if (actor === 'unknown') return 'Unknown';
  const mark = isGuess(verdict) ? '?' : '';
  if (actor === 'bot') return `${oneLine(tool ?? author.name)} (bot)${mark}`;
  const owner = shared?.by ?? (source === 'commit' && !mine && !/^claude\b/i.test(author.name) ? author : null);
  const name = `${owner ? `${oneLine(owner.name).split(' ')[0]}'s ` : ''}Claude${session ? ` ${shortSession(session)}` : ''}`;
  return actor === 'mixed' ? `${name} + ${mine ? 'you' : oneLine(author.name).split(' ')[0]}` : name + mark;
}

/** Like `who`, inside a sentence. */
export function whom(verdict: Verdict): string {
  return who(verdict)
    .replace(/^You$/, 'you')
    .replace(/^Unknown$/, 'Claude or a person');
}

export function whoCell(verdict: Verdict): { text: string; colour: Colour | null } {
  return { text: who(verdict), colour: ACTOR_COLOURS[verdict.actor] };
}

/** What a contributor's latest change was for. */
export function purpose({ verdict, prompt }: Contributor): string {
  if (prompt) return `"${oneLine(prompt.slice(0, 400))}"`;
  const change = verdict.commit ? oneLine(verdict.commit.subject) : 'not committed yet';
  return verdict.edit?.inferredSession ? `inferred session; ${change}` : change;
}
