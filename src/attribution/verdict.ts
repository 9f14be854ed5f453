import { agentById } from '../model/agent.ts';
import { unmarkId } from '../model/checkpoint.ts';
import { hasMatches, type TeamMatch, type TeamMatches } from '../model/team.ts';
import type { Person, Verdict } from '../model/verdict.ts';
import { endOfSecond } from '../util/git-time.ts';
import type { ChangeInfo, LineMatch } from './change.ts';
import type { CheckpointMatch, CheckpointMatches } from './team/checkpoint.ts';
import { MAX_COMMIT_DELAY_MS } from './thresholds.ts';
import { type CommitSession, clearsFile } from './trailer-check.ts';
import { countCrediting, type NamedTool, toolsNamedBy } from './trailers.ts';

/** What is known of a change besides the edits that match it. */
export interface ChangeContext {
  user: Person;
  /** When the file was last committed before, where that matters and is known. */
  previousCommit: number | null;
  /** The periods in which the recorder could not see what changed in the file. */
  gaps: readonly { time: number; ended: number | null }[];
  /** When the user's own evidence begins. */
  evidenceSince: number;
  /** Whether the recorder reported anything in this repository between two times. */
  recorderRan: (from: number, to: number) => boolean;
  sessions: readonly CommitSession[];
  /** The times at which an agent that the commit credits gave the file's path to an unknown program. */
  programRuns: readonly number[];
  /** A shallow clone's history ends here, so the commit only seems to add every line. */
  isBoundary: boolean;
  team: {
    matches: TeamMatches;
    /** The author has published evidence from the time of the change. */
    coversAuthor: boolean;
    /** Whether the published evidence shows that the commit's trailer for this agent does not apply to this file. */
    clearsFile: (agent: string) => boolean;
  } | null;
  /** Checkpoints are incomplete, so unlike `team` they say nothing about the lines that they do not match. */
  checkpoint?: CheckpointMatches;
}

/** All that bears on the verdict on one line. */
export interface LineEvidence extends ChangeContext {
  change: ChangeInfo;
  match: LineMatch | CheckpointMatch | TeamMatch | undefined;
  /** The newest edit that has a part in the change, on whichever line. */
  latest: LineMatch | undefined;
}

type Decision = Partial<Verdict> | undefined;

/** The first rule that applies wins. Where none does, the line is its git author's. */
const RULES: ((line: LineEvidence) => Decision)[] = [
  matchedEdit,
  teamEvidence,
  botIsAuthor,
  shallowBoundary,
  agentIsAuthor,
  recorderGap,
  trailer,
  programWasGivenFile,
];

export function decideVerdict(line: LineEvidence): Verdict {
  for (const rule of RULES) {
    const decided = rule(line);
    if (decided) return { ...gitAuthor(line), covered: true, ...decided };
  }
  return { ...gitAuthor(line), ...describeCoverage(line) };
}

/** The user's own evidence goes before a teammate's, unless it is a guess and theirs is not. */
export function pickBetterMatch(
  own: LineMatch | undefined,
  team: TeamMatch | undefined,
  checkpoint: CheckpointMatch | undefined,
): LineEvidence['match'] {
  // If the teammate's evidence and the checkpoint name the same session, the checkpoint comes first, because it also
  // has the edit and its reasons.
  const agrees = team?.session && team.session === unmarkId(checkpoint?.edit.session ?? '');
  return firstUnlessGuess(own, agrees ? firstUnlessGuess(checkpoint, team) : firstUnlessGuess(team, checkpoint));
}

function firstUnlessGuess(first: LineEvidence['match'], second: LineEvidence['match']): LineEvidence['match'] {
  return first?.confidence === 'certain' || second?.confidence !== 'certain' ? (first ?? second) : second;
}

function matchedEdit({ match, change }: LineEvidence): Decision {
  if (!match || !('edit' in match)) return undefined;
  const { actor, confidence, basis, edit } = match;
  const { source, session, subagent, model } = edit;
  const time = edit.timed ? edit.time : timeOf(change);
  const decided = { actor, confidence, basis, edit, source, session, subagent, model, time, ...asBot(match) };
  return 'shared' in match ? { ...decided, ...asShared(match) } : decided;
}

function asShared({ shared, edit: { session, subagent } }: CheckpointMatch): Decision {
  return {
    source: 'shared',
    shared,
    session: session && unmarkId(session),
    subagent: subagent && { ...subagent, id: unmarkId(subagent.id) },
  };
}

/**
 * Renames the actor for another agent's edit, since a match calls every agent `claude`. There is no `mixed` actor for a
 * bot, so an altered line stays the bot's, as a guess.
 */
function asBot({ actor, confidence, edit }: LineMatch): Decision {
  const agent = agentById(edit.agent);
  if (agent.actor !== 'bot' || actor === 'unknown') return undefined;
  return { actor: 'bot', tool: agent.name, confidence: actor === 'mixed' ? 'likely' : confidence };
}

function teamEvidence({ match, change }: LineEvidence): Decision {
  if (!match || 'edit' in match) return undefined;
  // Published evidence may call a `mixed` line certain, but nothing can show who altered the line.
  const confidence = match.actor === 'mixed' ? 'likely' : match.confidence;
  return { ...match, confidence, source: 'shared', basis: 'shared', time: match.time ?? timeOf(change) };
}

function botIsAuthor({ change }: LineEvidence): Decision {
  return creditTool(toolsNamedBy(change.commit).find(({ isAuthor, actor }) => isAuthor && actor === 'bot'));
}

function shallowBoundary({ isBoundary, change }: LineEvidence): Decision {
  if (!isBoundary) return undefined;
  const isByTool = toolsNamedBy(change.commit).some(({ isAuthor }) => isAuthor);
  return isByTool ? { actor: 'unknown', source: 'commit', basis: 'commit' } : { covered: false };
}

function agentIsAuthor(line: LineEvidence): Decision {
  return creditTool(toolsNamedBy(line.change.commit).find((tool) => tool.isAuthor && trailerApplies(tool, line)));
}

function recorderGap({ change, gaps, previousCommit }: LineEvidence): Decision {
  const from = previousCommit ?? timeOf(change) - MAX_COMMIT_DELAY_MS;
  const overlaps = gaps.some(({ time, ended }) => time < endOfSecond(timeOf(change)) && (ended ?? from) >= from);
  return change.byUser && overlaps ? { actor: 'unknown', source: 'hook', basis: 'gap' } : undefined;
}

function trailer(line: LineEvidence): Decision {
  const { commit } = line.change;
  const tools = toolsNamedBy(commit).filter((tool) => trailerApplies(tool, line));
  if (!commit || tools.length === 0) return undefined;
  // In a squash, a trailer applies only to its own commit, and nothing says which lines came from which commit. So the
  // tool has to be credited by all of them.
  const forAll = tools.find(({ agent }) => countCrediting(commit, agent) === commit.squashed.length);
  return creditTool(forAll) ?? { actor: 'unknown', source: 'commit', basis: 'commit' };
}

/** Edits explain a part of the file, but a program of the credited agent's may have written the rest. */
function programWasGivenFile({ programRuns, previousCommit }: LineEvidence): Decision {
  const ranSince = programRuns.some((time) => time >= (previousCommit ?? 0));
  return ranSince ? { actor: 'unknown', source: 'commit', basis: 'gap' } : undefined;
}

/**
 * Whether a tool that the commit credits applies to this file. The credit is only a guess for the whole file, so any
 * evidence about the file overrules it.
 */
function trailerApplies(
  { agent }: NamedTool,
  { change, latest, team, sessions, previousCommit }: LineEvidence,
): boolean {
  if (latest || (team && (hasMatches(team.matches) || team.clearsFile(agent)))) return false;
  return !clearsFile(sessions, agent, change.ref.path, previousCommit);
}

/**
 * The absence of a record proves nothing, so a person is never `certain`. This notes whether records were being made at
 * the time.
 */
function describeCoverage({ change, latest, team, evidenceSince, recorderRan }: LineEvidence): Decision {
  const end = endOfSecond(timeOf(change));
  if (change.byUser && recorderRan(end - MAX_COMMIT_DELAY_MS, end)) return { basis: 'watched', covered: true };
  const isShared = team && (team.coversAuthor || hasMatches(team.matches));
  return { covered: Boolean((change.byUser && evidenceSince < end) || latest || isShared) };
}

function gitAuthor({ change, user }: LineEvidence): Verdict {
  const { commit, byUser } = change;
  return unexplained({ covered: false, commit, author: commit?.author ?? user, mine: byUser, time: timeOf(change) });
}

/** The verdict on a line that no evidence explains. */
export function unexplained(known: Pick<Verdict, 'covered' | 'commit' | 'author' | 'mine' | 'time'>): Verdict {
  return {
    actor: 'human',
    confidence: 'likely',
    source: 'git',
    basis: 'no-evidence',
    ...known,
    reformatted: false,
    edit: null,
    session: null,
    subagent: null,
    model: null,
    tool: null,
    shared: null,
  };
}

function creditTool(named: NamedTool | undefined): Decision {
  return named && { actor: named.actor, tool: named.tool, model: named.model, source: 'commit', basis: 'commit' };
}

function timeOf({ modified, authored }: ChangeInfo): number {
  return modified ?? authored;
}
