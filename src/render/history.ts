import type { ChangeEntry, EditEntry, History } from '../engine/index.ts';
import { agentById } from '../model/agent.ts';
import type { HistoryChangeJson, HistoryEditJson, HistoryJson } from '../model/json/history.ts';
import { type Tally, tally } from '../model/tally.ts';
import { groupBy, pick, unique } from '../util/collections.ts';
import { isoTime } from '../util/json.ts';
import { count, grouped } from '../util/numbers.ts';
import { joinWithAnd } from './activity/words.ts';
import { printableCode } from './blame/blame.ts';
import { actorsJson, SCHEMA, verdictJson } from './json.ts';
import { formatAddedAndRemoved, listShares } from './shares.ts';
import { type Colour, paint, renderHeading, type Screen } from './terminal/screen.ts';
import { measureWidest, widthOf } from './terminal/width.ts';
import { joinParts, oneLine, pad, printable, shortPath, shortSession, truncate, wrap } from './text.ts';
import { dayAndMinute } from './time.ts';
import { ACTOR_COLOURS, whom } from './who.ts';

type Change = 'added' | 'removed';

interface Row {
  who: string;
  colour: Colour | null;
  what: string;
  /** The edit's purpose or the commit's subject, which is shown only when there is room. */
  note: string;
  /** The lines that a search found. */
  found: string[];
}

const OUTCOMES: Record<EditEntry['fate'], string> = {
  committed: 'in commit',
  elsewhere: 'on another branch, in commit',
  uncommitted: 'uncommitted',
  'other-worktree': 'uncommitted in another worktree',
  stashed: 'in the stash',
  present: 'still there',
  overwritten: 'overwritten',
  denied: 'denied',
  failed: 'failed',
  unknown: 'outcome unknown',
};
const ACTS: Record<string, string> = {
  delete: 'deleted it',
  copy: 'put another file here',
  restore: 'threw changes away',
};
const SIGNS = { added: '+', removed: '-' };
const MAX_NAME_COLUMNS = 18;
const INDENT = ' '.repeat(17);

const tallyLines = (lines: ChangeEntry['added']): Tally => tally(lines.map(({ verdict }) => verdict));

export function historyJson({ path, versioned, search, entries }: History): HistoryJson {
  const entryJson = (entry: EditEntry | ChangeEntry): HistoryEditJson | HistoryChangeJson =>
    entry.type === 'edit' ? editJson(entry, search) : changeJson(entry, search);
  return { schema: SCHEMA, path, versioned, grep: search, entries: entries.map(entryJson) };
}

function editJson(entry: EditEntry, search: string | null): HistoryEditJson {
  const { edit, added, removed } = entry;
  const hasText = edit.content.form === 'patch' || added.length + removed.length > 0;
  return {
    type: 'edit',
    time: isoTime(entry.time),
    path: entry.path,
    ...pick(edit, 'timed', 'event', 'source', 'session', 'inferredSession', 'subagent', 'model', 'tool'),
    ...pick(entry, 'prompt', 'fate'),
    guessed: isGuess(entry),
    commits: entry.commits.map((commit) => commit.id),
    added: added.length,
    removed: removed.length,
    linesAdded: hasText ? added.length : null,
    linesRemoved: hasText ? removed.length : null,
    matches: listMatches(entry, search).map(([change, text]) => ({ change, text })),
  };
}

function changeJson(entry: ChangeEntry, search: string | null): HistoryChangeJson {
  const { commit, verdict } = entry;
  return {
    type: 'change',
    time: isoTime(entry.time),
    commit: commit?.id ?? null,
    author: verdict.author,
    subject: commit?.subject ?? null,
    ...pick(entry, 'status', 'path'),
    oldPath: entry.status === 'renamed' ? entry.oldPath : null,
    added: actorsJson(tallyLines(entry.added)),
    removed: actorsJson(tallyLines(entry.removed)),
    lastTouched: verdictJson(verdict),
    matches: listMatches(entry, search).map(([change, { text, verdict }]) => ({
      change,
      text,
      ...verdictJson(verdict),
    })),
  };
}

/** The heading counts the whole history, also when only some of its entries are `shown`. */
export function renderHistory(screen: Screen, history: History, shown = history.entries): string[] {
  const { path, isFolder, versioned, search, entries } = history;
  const edits = entries.filter((entry) => entry.type === 'edit');
  const agents = unique(edits.map(agentOfEntry)).sort();
  const commits = entries.filter((entry) => entry.type === 'change' && entry.commit).length;
  const facts = [
    isFolder ? `${shortPath(screen, path) || '.'}/` : shortPath(screen, path),
    search !== null && `"${oneLine(search)}"`,
    (edits.length > 0 || !entries.some(isShared)) &&
      `${count(edits.length, 'edit')} by ${joinWithAnd(agents) || 'Claude'}`,
    versioned ? count(commits, 'commit') : 'not in git',
  ];
  const head = renderHeading(screen, facts);
  if (entries.length === 0)
    return [
      ...head,
      search === null ? 'Nothing is recorded of this file.' : 'No commit or recorded edit added or removed that text.',
    ];

  const rows = shown.map((entry) => ({
    time: entry.time,
    file: isFolder ? shortPath(screen, entry.path) : null,
    ...(entry.type === 'edit' ? describeEdit(entry, search) : describeChange(entry, search)),
  }));
  const nameWidth = Math.min(MAX_NAME_COLUMNS, measureWidest(rows.map(({ who }) => who)));
  const room = Math.max(20, screen.width - INDENT.length - nameWidth - 2);
  const lines = rows.flatMap(({ time, file, who, colour, what, note, found }) => {
    const [first = '', ...rest] = wrap(what, room);
    const spare = room - widthOf(first) - 2;
    const tail = note && rest.length === 0 && spare >= 10 ? `  ${paint(screen, 'dim', truncate(note, spare))}` : '';
    return [
      `${paint(screen, 'dim', dayAndMinute(time))} ${paint(screen, colour, pad(truncate(who, nameWidth), nameWidth))}  ${first}${tail}`,
      ...rest.map((line) => `${INDENT}${' '.repeat(nameWidth)}  ${line}`),
      ...(file === null ? [] : [`  ${paint(screen, 'cyan', file)}`]),
      ...found.map((line) =>
        screen.terminal ? truncate(`  ${line.replaceAll('\t', ' ')}`, screen.width) : `  ${line}`,
      ),
    ];
  });
  return [...head, ...lines];
}

/**
 * Whether a change rests on shared evidence. A teammate's edits are not listed one by one, so the heading must not say
 * that there were none.
 */
function isShared(entry: EditEntry | ChangeEntry): boolean {
  return entry.type === 'change' && [entry, ...entry.added, ...entry.removed].some(({ verdict }) => verdict.shared);
}

function describeEdit(entry: EditEntry, search: string | null): Row {
  const { edit, fate, commits, added, removed, purpose } = entry;
  const [plus, minus] = [added.length && `+${grouped(added.length)}`, removed.length && `−${grouped(removed.length)}`];
  const work = ACTS[edit.content.form] ?? joinParts(' ', plus, minus);
  const act = joinParts(' ', printable(edit.tool ?? 'edit'), edit.subagent && '(subagent)', work);
  const ids = commits.map(({ id }) => id.slice(0, 7));
  const outcome = joinParts(' ', isGuess(entry) && 'probably', OUTCOMES[fate], ...ids);
  return {
    who: agentOfEntry(entry) + (edit.session ? ` ${shortSession(edit.session)}` : ''),
    colour: ACTOR_COLOURS[agentById(edit.agent).actor],
    what: `${act}, ${outcome}`,
    note: purpose ? `"${oneLine(purpose)}"` : '',
    found: listMatches(entry, search).map(([change, text]) => `${SIGNS[change]} ${printableCode(text).trim()}`),
  };
}

function agentOfEntry({ edit }: EditEntry): string {
  return oneLine(agentById(edit.agent).name);
}

function isGuess({ edit, fate }: EditEntry): boolean {
  return (
    (edit.content.form === 'touch' || edit.strength !== 'certain') &&
    !['overwritten', 'denied', 'failed', 'unknown'].includes(fate)
  );
}

function describeChange(entry: ChangeEntry, search: string | null): Row {
  const { commit, status, oldPath, path, verdict } = entry;
  const [added, removed] = [tallyLines(entry.added), tallyLines(entry.removed)];
  const tallies = listShares([...added, ...removed]).map(
    (share) => `${share.name} ${formatAddedAndRemoved(share, added, removed)}`,
  );
  const acts = {
    added: 'new file',
    modified: '',
    deleted: `deleted by ${whom(verdict)}`,
    renamed: printable(`${oldPath} → ${path}`),
  };
  const hits = listMatches(entry, search);
  const found = [...groupBy(hits, ([change, line]) => `${change} by ${whom(line.verdict)}`)].flatMap(([by, lines]) =>
    lines.map(([, line]) => `${by}: ${printableCode(line.text).trim()}`),
  );
  return {
    who: verdict.mine ? 'You' : oneLine(verdict.author.name),
    colour: null,
    what: `${commit ? `commit ${commit.id.slice(0, 7)}` : 'not committed'}: ${joinParts(', ', acts[status], ...tallies) || 'no lines'}`,
    note: oneLine(commit?.subject ?? ''),
    found,
  };
}

/** Lists the lines of an entry that the search found, the removed ones first. */
function listMatches<Line>(entry: Record<Change, Line[]>, search: string | null): [Change, Line][] {
  if (search === null) return [];
  return (['removed', 'added'] as const).flatMap((change) =>
    entry[change].map((line): [Change, Line] => [change, line]),
  );
}
