import { isAgent } from '../../model/agent.ts';
import { sessionKey } from '../../model/contributors.ts';
import type { Verdict } from '../../model/verdict.ts';
import { getOrInsert } from '../../util/collections.ts';
import type { Colour, Screen } from '../terminal/screen.ts';
import { ACTOR_COLOURS } from '../who.ts';

/** Yellow is kept for lines that are not wholly an agent's. */
const PALETTE: Colour[] = ['magenta', 'blue', 'green', 'cyan', 'red', 'magentaBright', 'blueBright', 'greenBright'];

/** Gives each session one colour, which differs from those of the sessions whose lines stand next to its own. */
export function colourSessions(
  screen: Screen,
  lines: readonly { verdict: Verdict }[],
): (verdict: Verdict) => Colour | null {
  if (!screen.colour) return () => null;
  const keyOf = (verdict: Verdict): string | null =>
    isAgent(verdict) && verdict.actor !== 'mixed' ? sessionKey(verdict) : null;
  const sessions = lines
    .filter(({ verdict }, index) => verdict !== lines[index - 1]?.verdict)
    .flatMap(({ verdict }) => keyOf(verdict) ?? []);
  const neighbours = new Map<string, Set<string>>();
  for (const [index, session] of sessions.entries())
    getOrInsert(neighbours, session, () => new Set())
      .add(session)
      .add(sessions[index - 1] ?? session)
      .add(sessions[index + 1] ?? session);
  const colours = new Map<string | null, Colour>();
  // The sessions with the most neighbours get their colours first, while most colours are still free.
  for (const [session, others] of [...neighbours].sort(([, a], [, b]) => b.size - a.size)) {
    const taken = [...others].map((other) => colours.get(other));
    const next = colours.size % PALETTE.length;
    const inTurn = [...PALETTE.slice(next), ...PALETTE.slice(0, next)];
    colours.set(session, inTurn.find((colour) => !taken.includes(colour)) ?? (inTurn[0] as Colour));
  }
  return (verdict) => colours.get(keyOf(verdict)) ?? ACTOR_COLOURS[verdict.actor];
}
