import type { Account, CallWords } from '../engine/index.ts';
import { agentById, agentName } from '../model/agent.ts';
import type { Basis } from '../model/basis.ts';
import { contributorOf } from '../model/contributors.ts';
import { CLAUDE_CODE } from '../model/event.ts';
import type { Verdict } from '../model/verdict.ts';
import { count } from '../util/numbers.ts';
import { joinWithAnd } from './activity/words.ts';
import { joinParts, oneLine, shortSession } from './text.ts';
import { day } from './time.ts';

/** The agent's name takes the place of AGENT. */
const FIXED_GROUNDS: Partial<Record<Basis, string>> = {
  undone: 'AGENT’s edit added this text.',
  matched: 'AGENT’s edit added this text, though its layout or the lines around it have changed since.',
  altered: 'AGENT’s edit put a very similar line here. No recorded edit gives it as it is now.',
  carried: 'The text was in the file before. AGENT’s edit moved it or changed its layout.',
  commonplace: 'AGENT’s edit added this text here. But it is so common that someone may have typed it again.',
  redacted: 'AGENT’s edit added this line, but the secret in it was not kept. Someone may have put in another since.',
  overwritten:
    'AGENT wrote the whole file, with this line in it. The earlier text is not wholly on record, so the line may have been there already.',
  observed:
    'The file changed while the command ran. The command’s text does not explain this line, so a person may have saved the file meanwhile.',
  command:
    'The command rewrote this file before the change was made. It does not spell out the text, so a person’s lines may be among it.',
  time: 'The log has only the time at which AGENT edited this file, and this is the first change to it since. A person’s lines may be in the same change.',
  'saved-later':
    'A call to edit this file was logged, but the file was saved again more than ten minutes after the last one.',
  gap: 'A command ran in this repository before the change, and the recorder could not see what it changed.',
  watched:
    'The recorder had been running here that week, and saw no edit or command of Claude’s write this text. Another tool, machine or config folder would have left no record here.',
};

/** States the verdict in one plain sentence. Without `lines`, the sentence is about one line. */
export function describeVerdict({
  verdict,
  lines,
  evidence,
}: Pick<Account, 'verdict'> & { evidence: CallWords | null; lines?: Account['lines'] }): string {
  const { confidence, session, subagent, shared, reformatted } = verdict;
  const { party, tool, owner, person } = contributorOf(verdict);
  const [these, them] = !lines || lines.length === 1 ? ['this line', 'it'] : ['these lines', 'them'];
  const theirs = person ? `${oneLine(person.name)}’s` : 'yours';
  const verb = reformatted ? 'reformatted' : verdict.basis === 'carried' ? 'moved' : 'wrote';
  const probably = confidence === 'likely' ? 'probably ' : '';
  const agent = (owner && shared ? `${oneLine(owner.name)}'s ` : '') + oneLine(tool);
  const how = joinParts(
    '',
    evidence?.command && ' with a shell command',
    subagent && ' through a subagent',
    session && `, in session ${shortSession(session)}`,
  );
  if (party === 'human') return `No recorded session ${verb} ${these}; git has ${them} as ${theirs}.`;
  if (party === 'unknown')
    return `It cannot be told whether ${agent} or ${person ? oneLine(person.name) : 'you'} ${verb} ${these}.`;
  if (party === 'mixed')
    return `${agent} wrote ${these}${how}. No recorded session made the later changes; git has them as ${theirs}.`;
  if (party === 'bot' && !session) return `${agent}, not Claude or a person, ${probably}${verb} ${these}.`;
  return `${agent} ${probably}${verb} ${these}${how}.`;
}

/**
 * Says what the verdict rests on, or for a person's line why it is not Claude's. With `withAdvice`, the text may
 * suggest a cc-blame command.
 */
export function describeGrounds(
  account: Pick<Account, 'verdict' | 'editsBefore'>,
  evidenceSince: number | null,
  { withAdvice = true } = {},
): string {
  const { shared } = account.verdict;
  const basis = describeBasis(account, evidenceSince, withAdvice);
  if (!shared?.checkpoint) return basis;
  const origin = `${basis} The log is in Entire’s checkpoint ${shared.checkpoint.id}`;
  return shared.isAnonymous
    ? `${origin}. Its owner is unknown, because it is not by the commit’s author or a co-author.`
    : `${origin}, by ${oneLine(shared.by.name)}.`;
}

function describeBasis(
  account: Pick<Account, 'verdict' | 'editsBefore'>,
  evidenceSince: number | null,
  withAdvice: boolean,
): string {
  const advise = (command: string): string => (withAdvice ? `; ${command}.` : '.');
  const { verdict, editsBefore } = account;
  const { basis, commit, mine, author, shared, time, edit, confidence } = verdict;
  if (basis === 'time' && edit?.pathIsCut && verdict.actor === 'unknown')
    return 'A call was logged with its path cut short, and several files fit what is left.';
  if (basis === 'time' && verdict.actor === 'unknown')
    return `${agentName(verdict)} changed this file, but nothing that was recorded says which lines.`;
  if (basis === 'hidden-layout')
    return `Only the line ending, the tabs or a byte order mark changed. ${agentName(verdict)} edited the file in this change, and its records show none of those.`;
  if (basis === 'restored') return describeRestored(verdict);
  if (basis === 'observed' && edit?.content.form !== 'patch')
    return 'The command spells out this text, but the step that writes it may have been skipped.';
  if (basis === 'command' && confidence === 'certain') return 'The recorder saw the command make this change.';
  if (basis === 'shared') return `Evidence that ${shared?.by.name ?? 'a teammate'} shared through git names this text.`;
  if (basis === 'gap' && verdict.source === 'commit')
    return 'No recorded edit wrote this text. But the commit credits an agent, which gave this file to a program that may have written to it.';
  if (basis === 'commit' && verdict.actor === 'unknown' && commit?.squashed.length)
    return `The commit is a squash of ${commit.squashed.length} commits, and only some of them credit ${commit.trailers.join(', ')}. Nothing shows which of them wrote this text.`;
  if (basis === 'commit' && verdict.actor === 'unknown')
    return 'This shallow clone’s history ends at a commit by Claude, which seems to add every older line.';
  if (basis === 'commit') {
    const named = commit?.trailers.length
      ? `The commit credits ${commit.trailers.join(', ')}`
      : `The commit’s author is ${author.name}`;
    return `${named}, and no recorded edit explains any of its lines in this file. That says nothing about single lines.`;
  }
  const fixed = FIXED_GROUNDS[basis];
  if (fixed) return fixed.replace('AGENT', () => agentName(verdict));
  if (!mine && verdict.covered)
    return `It is ${author.name}’s commit, and the evidence from that time does not name this text. Tools that leave no record are not ruled out.`;
  if (!mine) {
    return `It is ${author.name}’s commit, and nothing shows that it carries an edit that was recorded here. If they used Claude, only they have the evidence${advise('`cc-blame push` shares it')}`;
  }
  if (evidenceSince === null)
    return 'No Claude Code evidence was found, so the git author stands. That does not rule Claude out.';
  if (time < evidenceSince)
    return `It is older than the evidence, which begins on ${day(evidenceSince)}, so the git author stands. That does not rule Claude out.`;
  if (!verdict.covered)
    return 'Nothing was recorded of that change, so the git author stands. That does not rule Claude out.';
  const editors = joinWithAnd(editsBefore.agents.map((id) => oneLine(agentById(id).name)).sort());
  const seen = editors
    ? `${editors} made ${count(editsBefore.amount, 'edit')} to this file before the change, and none wrote this text here.`
    : 'No edit of Claude’s to this file is recorded before the change.';
  const unseen = editsBefore.agents.every((id) => id === CLAUDE_CODE)
    ? `A script that Claude ran could have gone unseen${advise('`cc-blame init` records those too')}`
    : `A script that an agent ran could have gone unseen${advise('`cc-blame init` records Claude’s')}`;
  return `${seen} ${unseen}`;
}

function describeRestored(verdict: Verdict): string {
  const { restoredFrom, confidence, actor } = verdict;
  const first = restoredFrom
    ? `This text was added in commit ${restoredFrom.id.slice(0, 7)} by ${oneLine(restoredFrom.author.name)}.`
    : `${agentName(verdict)}’s edit added this text.`;
  const doubt = actor === 'claude' && confidence === 'likely' ? ' Someone may have typed it again.' : '';
  return `${first} It was deleted or moved, and is back, so it has the owner that it had.${doubt}`;
}
