import type { InstructionUse, SessionStory, SessionSurvival } from '../../engine/index.ts';
import { isLogOnly } from '../../model/activity.ts';
import { agentById } from '../../model/agent.ts';
import { CLAUDE_CODE } from '../../model/event.ts';
import type { SessionJson } from '../../model/json/activity.ts';
import { count, grouped } from '../../util/numbers.ts';
import { SCHEMA } from '../json.ts';
import { paint, type Screen } from '../terminal/screen.ts';
import { joinParts, oneLine, printable, shortSession } from '../text.ts';
import { day } from '../time.ts';
import { describeSources, LOG_LIMITS } from './coverage.ts';
import { describePromptCount, describeSpan, sessionJson } from './sessions.ts';
import { renderTurn, turnJson } from './turns.ts';
import { fitOneLine, fitPath, joinWithAnd, wrapSentence } from './words.ts';

const MAX_DELETED_FILES = 20;

export function renderSessionStory(
  screen: Screen,
  { summary, turns, instructions, survival, sharedBy }: SessionStory,
): string[] {
  const { id, agent, inferred, title, branch, sources, first, trackedLog } = summary;
  const origin = sharedBy ? `shared by ${oneLine(sharedBy.name || sharedBy.email)}` : describeSources(sources);
  const facts = [describeSpan(summary), describePromptCount(summary), branch && `branch ${oneLine(branch)}`, origin];
  const notes = [
    inferred && "This session is inferred from the log's pauses, and may join several that ran at once.",
    sharedBy
      ? 'Only what it put into commits is shared; the rest is on their machine.'
      : isLogOnly(summary) && LOG_LIMITS,
    trackedLog !== null && `Git tracks ${printable(trackedLog)}, so it may be a colleague's.`,
  ].filter(Boolean);
  const absence = sharedBy
    ? `\`cc-blame --session ${shortSession(id)} .\` shows those that are still there.`
    : 'It has no recorded writes in this repository.';
  const kind = agent === CLAUDE_CODE ? 'Session' : `${oneLine(agentById(agent).name)} session`;
  return [
    paint(screen, 'yellow', `${kind} ${printable(id)}${inferred ? ' (inferred)' : ''}`),
    ...(title === null ? [] : [paint(screen, 'bold', fitOneLine(title, screen.width))]),
    ...wrapSentence(screen, joinParts(' · ', ...facts)),
    ...(notes.length ? wrapSentence(screen, notes.join(' '), 'dim') : []),
    ...turns.flatMap((turn) => ['', ...renderTurn(screen, turn, day(first))]),
    ...renderInstructions(screen, instructions),
    '',
    paint(screen, 'bold', 'What became of its lines'),
    ...renderIndented(screen, [survival ? describeSurvival(survival) : absence]),
    ...renderDeletions(screen, survival?.deleted ?? []),
  ];
}

export function storyJson({ summary, turns, instructions, survival, sharedBy }: SessionStory): SessionJson {
  const fateOf = ({ deleted, commits, ...fate }: SessionSurvival): SessionJson['fate'] => fate;
  return {
    schema: SCHEMA,
    session: sessionJson(summary),
    turns: turns.map(turnJson),
    instructions,
    fate: survival && fateOf(survival),
    deleted: survival?.deleted ?? [],
    sharedBy,
  };
}

function renderInstructions(screen: Screen, use: InstructionUse | null): string[] {
  if (!use) return [];
  const names = (files: string[]): string => printable(joinWithAnd(files));
  const sentences = [
    use.entered.length > 0 && `Loaded: ${names(use.entered)}.`,
    use.neverEntered.length > 0 && `Never loaded: ${names(use.neverEntered)}.`,
    use.unknown.length > 0 && `The records do not say whether these were loaded: ${names(use.unknown)}.`,
  ].filter((text) => text !== false);
  return sentences.length
    ? ['', paint(screen, 'bold', "The repository's instruction files"), ...renderIndented(screen, sentences)]
    : [];
}

function describeSurvival(survival: SessionSurvival): string {
  const { uncommitted, committed, stillThere, replaced, onOtherBranches, inOtherWorktrees, stashed, guessed } =
    survival;
  const elsewhere = [
    onOtherBranches && ` ${grouped(onOtherBranches)} committed on another branch.`,
    inOtherWorktrees && ` ${grouped(inOtherWorktrees)} uncommitted in another worktree.`,
    stashed && ` ${grouped(stashed)} in the stash.`,
  ].filter(Boolean);
  if (uncommitted + committed + elsewhere.length === 0) return 'None could be traced in this checkout or its history.';
  const since = committed ? `: ${grouped(stillThere)} still there, ${grouped(replaced)} since replaced` : '';
  return `${count(uncommitted, 'line')} uncommitted. ${grouped(committed)} committed${since}.${elsewhere.join('')}${guessed ? ' Some of these are guesses.' : ''}`;
}

function renderDeletions(screen: Screen, deleted: SessionSurvival['deleted']): string[] {
  if (deleted.length === 0) return [];
  const rows = deleted.slice(0, MAX_DELETED_FILES).map(({ path, lines, guessed, wholeFile }) => {
    const amounts = [lines > guessed && `−${grouped(lines - guessed)}`, guessed > 0 && `probably −${grouped(guessed)}`];
    const note = joinParts(', ', ...amounts, wholeFile && 'the whole file');
    return `  ${fitPath(screen, printable(path), screen.width - note.length - 4)}  ${note}`;
  });
  const more = deleted.length - rows.length;
  return [
    '',
    paint(screen, 'bold', 'What it deleted or replaced'),
    ...rows,
    ...(more ? [`  and ${count(more, 'more file')}`] : []),
    ...wrapSentence(screen, '--patch prints its work, deletions included; --turn N picks one turn.', 'dim'),
  ];
}

function renderIndented(screen: Screen, sentences: string[]): string[] {
  return sentences
    .flatMap((text) => wrapSentence({ ...screen, width: screen.width - 2 }, text))
    .map((line) => `  ${line}`);
}
