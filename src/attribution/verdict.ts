import type { TeamMatch } from '../model/team.ts';
import type { Person, Verdict } from '../model/verdict.ts';
import { endOfSecond } from '../util/git-time.ts';
import type { ChangeInfo, LineMatch } from './change.ts';
import { MAX_COMMIT_DELAY_MS } from './thresholds.ts';
import { type NamedTool, toolNamedBy } from './trailers.ts';

/** What the recorder knows of one file. */
export interface RecorderEvidence {
  /** When it could not see what changed there. */
  gaps: readonly { time: number; ended: number | null }[];
  /** Whether it would have seen any change by Claude between two times. */
  watched(from: number, to: number): boolean;
  /** When the file was last committed before the change, if the recorder was there by then. */
  previousCommit: number | null;
}

/** All that bears on the verdict on one line. */
export interface LineEvidence {
  change: ChangeInfo;
  user: Person;
  match: LineMatch | TeamMatch | undefined;
  /** An edit or team evidence accounts for some line of the commit. */
  isCommitExplained: boolean;
  recorder: RecorderEvidence;
}

type Rule = (line: LineEvidence, tool: NamedTool | undefined) => Partial<Verdict> | undefined;

/** The first rule that applies wins. Where none does, the line is its git author's. */
const RULES: Rule[] = [
  matchedEdit,
  teamEvidence,
  toolIsAuthor,
  recorderGap,
  botTrailer,
  recorderSawPerson,
  agentTrailer,
];

export function decideVerdict(line: LineEvidence): Verdict {
  const { commit } = line.change;
  const tool = commit ? toolNamedBy(commit) : undefined;
  for (const rule of RULES) {
    const decided = rule(line, tool);
    if (decided) return { ...gitAuthor(line), ...decided };
  }
  return gitAuthor(line);
}

/** The user's own evidence goes before a teammate's, unless it is a guess and theirs is not. */
export function betterMatch(own: LineMatch | undefined, team: TeamMatch | undefined): LineEvidence['match'] {
  return own?.confidence === 'certain' || team?.confidence !== 'certain' ? (own ?? team) : team;
}

function matchedEdit({ match, change, recorder }: LineEvidence): ReturnType<Rule> {
  if (!match || !('edit' in match)) return undefined;
  const { actor, basis, edit } = match;
  const { source, session, subagent, model } = edit;
  const confidence = actor === 'mixed' && recorder.watched(edit.time, timeOf(change)) ? 'certain' : match.confidence;
  const time = edit.timed ? edit.time : timeOf(change);
  return { actor, confidence, basis, edit, source, session, subagent, model, time };
}

function teamEvidence({ match, change }: LineEvidence): ReturnType<Rule> {
  if (!match || 'edit' in match) return undefined;
  return { ...match, source: 'shared', basis: 'shared', time: match.time ?? timeOf(change) };
}

/** Claude often commits what a person typed, so its name counts only when nothing better is known of the commit. */
function toolIsAuthor({ isCommitExplained }: LineEvidence, tool: NamedTool | undefined): ReturnType<Rule> {
  return tool?.isAuthor && (tool.actor === 'bot' || !isCommitExplained) ? namedTool(tool) : undefined;
}

function recorderGap({ change, recorder }: LineEvidence): ReturnType<Rule> {
  const from = recorder.previousCommit ?? timeOf(change) - MAX_COMMIT_DELAY_MS;
  const overlaps = recorder.gaps.some(
    ({ time, ended }) => time < endOfSecond(timeOf(change)) && (ended ?? from) >= from,
  );
  return change.byUser && overlaps ? { actor: 'unknown', source: 'hook', basis: 'gap' } : undefined;
}

function botTrailer({ isCommitExplained }: LineEvidence, tool: NamedTool | undefined): ReturnType<Rule> {
  return tool?.actor === 'bot' && !isCommitExplained ? namedTool(tool) : undefined;
}

function recorderSawPerson({ change, recorder }: LineEvidence): ReturnType<Rule> {
  const until = change.commit?.committed ?? timeOf(change);
  const wasWatched = change.byUser && recorder.watched(recorder.previousCommit ?? 0, until);
  return wasWatched ? { confidence: 'certain', basis: 'watched' } : undefined;
}

function agentTrailer({ isCommitExplained }: LineEvidence, tool: NamedTool | undefined): ReturnType<Rule> {
  return tool && !isCommitExplained ? namedTool(tool) : undefined;
}

function gitAuthor({ change, user }: LineEvidence): Verdict {
  return {
    actor: 'human',
    confidence: 'likely',
    source: 'git',
    basis: 'no-evidence',
    commit: change.commit,
    author: change.commit?.author ?? user,
    mine: change.byUser,
    time: timeOf(change),
    reformatted: false,
    edit: null,
    session: null,
    subagent: null,
    model: null,
    tool: null,
    shared: null,
  };
}

function namedTool({ actor, tool, model }: NamedTool): Partial<Verdict> {
  return { actor, tool, model, source: 'commit', basis: 'commit' };
}

function timeOf({ modified, authored }: ChangeInfo): number {
  return modified ?? authored;
}
