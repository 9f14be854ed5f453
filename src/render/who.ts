import type { ActorCounts, Contributor } from '../model/contributors.ts';
import { ACTORS, type Actor, type Verdict } from '../model/verdict.ts';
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
  const { actor, confidence, mine, author, session, shared, source, tool } = verdict;
  if (actor === 'human') return mine ? 'You' : oneLine(author.name || author.email);
  if (actor === 'unknown') return 'Unknown';
  if (actor === 'bot')
    return `${oneLine(tool ?? author.name)} (bot)${verdict.basis === 'commit' && !author.name.includes(tool ?? '') ? '?' : ''}`;
  const owner = shared?.by ?? (source === 'commit' && !mine && !/^claude\b/i.test(author.name) ? author : null);
  const name = `${owner ? `${oneLine(owner.name).split(' ')[0]}'s ` : ''}Claude${session ? ` ${shortSession(session)}` : ''}`;
  if (actor === 'mixed')
    return `${name} + ${mine ? 'you' : oneLine(author.name).split(' ')[0]}${confidence === 'likely' ? '?' : ''}`;
  return confidence === 'likely' ? `${name}?` : name;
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

/** "Claude 56% · people 44%", leaving out actors with no lines. */
export function shares(counts: ActorCounts): string {
  const total = ACTORS.reduce((lines, actor) => lines + counts[actor], 0);
  return ACTORS.filter((actor) => counts[actor] > 0)
    .map((actor) => `${ACTOR_WORDS[actor]} ${percent(counts[actor], total)}`)
    .join(' · ');
}

/** Never rounds some to none, or most to all. */
export function percent(part: number, total: number): string {
  const rounded = Math.round((100 * part) / (total || 1));
  if (rounded === 0 && part > 0) return '<1%';
  return rounded === 100 && part < total ? '>99%' : `${rounded}%`;
}
