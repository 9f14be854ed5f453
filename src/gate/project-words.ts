// One session can work in several projects, so its words are sorted turn by turn, by the files that each turn touched.
import { checkpointOf } from '../model/checkpoint.ts';
import type { Gate } from '../model/reader.ts';
import { checkpointFolderOf } from '../snapshot/checkpoints/locate.ts';
import { findCheckouts } from '../snapshot/evidence/recorded-paths.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import { openCheckpointStore, rootsOfCheckpoint } from '../store/checkpoints.ts';
import { listWhereabouts, type Whereabouts } from '../store/whereabouts.ts';
import { groupBy } from '../util/collections.ts';
import { makeSideFinder, type Sides } from './sides.ts';

type PlacedEvent = Pick<Whereabouts, 'id' | 'kind' | 'turn'> & Sides;

/** Says whether a turn belongs to this project. A `mixed` turn wrote in this project and in another one. */
type Owner = 'ours' | 'theirs' | 'mixed';

/** Which words of an event are this project's. */
interface Quotable {
  isPrompt: boolean;
  text: boolean;
  reasons: boolean;
  /** The agent's last reply in the turn before, which is kept with the prompt that answers it. */
  proposal: boolean;
  title: boolean;
}

/** Makes a function that tells whether recorded words belong to the part of the repository that lies in `folders`. */
export async function findProjectWords(
  snapshot: RepoSnapshot,
  folders: string[],
  withholds: Gate['withholds'],
): Promise<Gate['mayQuote']> {
  const ownSides = makeSideFinder(snapshot, folders, withholds, {
    roots: await findCheckouts(snapshot),
    areForeign: false,
  });
  const placeEventsAround = (id: string): PlacedEvent[] => {
    const checkpoint = checkpointOf(id);
    const store =
      checkpoint === null ? snapshot.store : openCheckpointStore(snapshot.store, checkpointFolderOf(snapshot));
    const sidesOf =
      checkpoint === null
        ? ownSides
        : makeSideFinder(snapshot, folders, withholds, {
            roots: rootsOfCheckpoint(store, checkpoint),
            areForeign: true,
          });
    return listWhereabouts(store, id).map((event) => ({ ...event, ...sidesOf(event) }));
  };
  const known = new Map<string, Quotable>();
  return (id, part) => {
    if (!known.has(id))
      for (const [event, quotable] of decideQuotable(placeEventsAround(id))) known.set(event, quotable);
    const quotable = known.get(id);
    if (!quotable) return false;
    if (part === undefined || (part === 'prompt' && quotable.isPrompt)) return quotable.text;
    return part === 'proposal' || part === 'title' ? quotable[part] : quotable.reasons;
  };
}

function decideQuotable(session: PlacedEvent[]): [id: string, Quotable][] {
  const turns = [...groupBy(session, ({ turn }) => turn).values()];
  const byFiles = turns.map(findOwnerByFiles);
  const owners = turns.map((turn, index) => byFiles[index] ?? findOwnerOfTalk(turn, byFiles, index));
  const title = owners.includes('ours') && byFiles.every((owner) => owner === 'ours' || owner === null);
  return turns.flatMap((turn, index) => {
    const owner = owners[index];
    const proposal = owner === 'ours' && (owners[index - 1] ?? 'ours') === 'ours';
    return turn.map((event, at): [string, Quotable] => {
      const isPrompt = event.kind === 'prompt';
      const isOurs = owner === 'ours' && (isPrompt || !isElsewhere(event));
      // In a mixed turn the agent's remarks may be about either project, so only the events that wrote here, and their
      // prompts, may be quoted.
      const wroteHere = isPrompt ? leadsToWriteHere(turn, at) : writesHere(event) && !isElsewhere(event);
      // A command that wrote a withheld file may spell out that file's text.
      const text = (isOurs || wroteHere) && !event.writesWithheld;
      return [event.id, { isPrompt, text, reasons: isOurs, proposal, title }];
    });
  });
}

/**
 * Decides which project a turn belongs to, from the files that the turn touched. Returns null if no such file lies in a
 * project.
 */
function findOwnerByFiles(turn: PlacedEvent[]): Owner | null {
  if (turn.some(writesHere)) return turn.some(({ written }) => written.includes('elsewhere')) ? 'mixed' : 'ours';
  if (turn.some((event) => event.cwd === 'elsewhere' || isElsewhere(event))) return 'theirs';
  return turn.some(({ visited }) => visited.includes('here')) ? 'ours' : null;
}

/**
 * Decides which project a turn belongs to when the turn touched no files. The conversation may be about the previous
 * work or the next, so both have to belong to this project.
 */
function findOwnerOfTalk(turn: PlacedEvent[], owners: (Owner | null)[], index: number): Owner {
  const around = [owners.slice(0, index).findLast(Boolean), owners.slice(index).find(Boolean)].filter(Boolean);
  const isOurs = around.length ? around.every((owner) => owner === 'ours') : turn.some(({ cwd }) => cwd === 'here');
  return isOurs ? 'ours' : 'theirs';
}

/** Whether a prompt is followed by a write in this project, before any other prompt is typed during the turn. */
function leadsToWriteHere(turn: PlacedEvent[], prompt: number): boolean {
  const next = turn.find((event, index) => index > prompt && (event.kind === 'prompt' || writesHere(event)));
  return next !== undefined && writesHere(next);
}

function writesHere({ written }: PlacedEvent): boolean {
  return written.includes('here');
}

function isElsewhere({ written, visited, cwd }: PlacedEvent): boolean {
  const touched = [...written, ...visited];
  if (touched.includes('elsewhere')) return true;
  return !touched.includes('here') && (written.includes('beside') || cwd === 'elsewhere');
}
