import type { BlamedFile, EditEvidence, ExplainedPageFile, Explanation } from '../engine/index.ts';
import { agentName, isAgent } from '../model/agent.ts';
import type { ReasonKind } from '../model/reason.ts';
import { isGuess } from '../model/tally.ts';
import { isClaude, type Person, type Verdict } from '../model/verdict.ts';
import { entry } from '../util/collections.ts';
import { codeText } from './blame/blame.ts';
import type { PageData, PageEdit, PageFile, PageVerdict, Party, VerdictIndex } from './page/data.ts';
import { grounds, sentence } from './sentences.ts';
import { oneLine, shortPath } from './text.ts';
import { day, dayAndMinute } from './time.ts';
import { caveats, headlineTally, shares } from './totals.ts';
import { who, whom } from './who.ts';

export interface PageOptions extends Pick<PageData, 'title' | 'subtitle' | 'notes'> {
  user: Person;
  /** The folder that is shown as `~`. */
  home: string;
}

const LONGEST_TEXT = 4000;
const LONGEST_ABOUT = 200;

export function pageData(files: ExplainedPageFile[], { user, home, ...heading }: PageOptions): PageData {
  const texts = new Numbered<string>();
  const parties = new Numbered<Party>();
  const edits = new Numbered<PageEdit>();
  const verdicts = new Numbered<PageVerdict>();
  let hasPrompts = false;

  const textIndex = (text: string): number => texts.indexOf(text, () => block(text));
  const privateText = (text: string | null | undefined): number | null => {
    if (!text) return null;
    hasPrompts = true;
    return textIndex(text);
  };
  // Others read the page, so nobody is "you".
  const named = (verdict: Verdict): Verdict => (verdict.mine ? { ...verdict, mine: false, author: user } : verdict);
  const editOf = ({ command, hunks }: EditEvidence): PageEdit => ({
    command: privateText(command),
    hunks: hunks.map((rows) => rows.map(codeText)),
  });

  const verdictOf = (range: Explanation, evidenceSince: number | null): PageVerdict => {
    const { evidence, purpose, reasons } = range;
    const verdict = named(range.verdict);
    const exchange = exchangeOf(range).flatMap(([speaker, words]): PageVerdict['exchange'] => {
      const index = privateText(words);
      return index === null ? [] : [[speaker, index]];
    });
    const subject = verdict.commit?.subject ?? null;
    const isSaid = purpose !== null && purpose !== subject;
    const about = isSaid ? purpose : subject;
    const isRepeated = exchange.length > 0 && oneLine(reasons[0]?.excerpt ?? '') === oneLine(about ?? '');
    const title = evidence?.title ?? (isSaid ? purpose : null);
    const party = partyOf(verdict, title);
    hasPrompts ||= isSaid || title !== null;
    return {
      shade: isGuess(verdict) ? (verdict.actor === 'bot' ? 'bot-guess' : 'guess') : verdict.actor,
      party: parties.indexOf(party.id, () => party),
      who: who(verdict),
      when: dayAndMinute(verdict.time),
      sentence: textIndex(sentence({ ...range, verdict, lines: range.lines.slice(0, 1) })),
      purpose: about && !isRepeated ? textIndex(about) : null,
      exchange,
      grounds: textIndex(grounds(range, evidenceSince)),
      facts: factsOf(verdict).map(([label, value]) => [label, textIndex(value)]),
      edit:
        evidence &&
        edits.indexOf(`${verdict.edit?.id} ${evidence.hunks.length} ${evidence.command !== null}`, () =>
          editOf(evidence),
        ),
    };
  };

  const pageFiles = files.map(({ file, absence, why }): PageFile => {
    const runs = why.ranges.flatMap((range) => {
      const verdict = verdictOf(range, why.evidenceSince);
      return runsOf(
        range,
        verdicts.indexOf(JSON.stringify(verdict), () => verdict),
      );
    });
    const kind = file.filtered && file.kind === 'binary' ? 'filtered' : file.kind;
    return {
      path: shortPath({ home }, file.path),
      generated: file.generated,
      absence: kind !== 'text' ? kind : absence,
      runs,
      lastTouched: { who: whom(named(file.lastTouched)), time: file.lastTouched.time, day: day(file.lastTouched.time) },
    };
  });
  const headlines = headlinesOf(files.map(({ file }) => ({ ...file, path: shortPath({ home }, file.path) })));
  const lists = { parties: parties.items, verdicts: verdicts.items, edits: edits.items, texts: texts.items };
  return { ...heading, hasPrompts, files: pageFiles, headlines, ...lists };
}

function exchangeOf({ reasons, evidence, verdict }: Explanation): [speaker: string, words: string | null][] {
  const agent = oneLine(agentName(verdict));
  const speakers: Record<ReasonKind, string> = {
    prompt: 'Prompt',
    feedback: 'Feedback',
    answer: 'Answer',
    proposal: `${agent} proposed`,
    plan: 'Plan',
    narration: `${agent} said`,
    task: 'The subagent’s task',
    document: 'From a document that the prompt names',
  };
  const hasTask = reasons.some(({ kind }) => kind === 'task');
  return [
    ...reasons.map(({ kind, excerpt }): [string, string] => [speakers[kind], excerpt]),
    [speakers.task, hasTask ? null : (evidence?.task ?? null)],
  ];
}

/** Splits a range wherever its lines do not follow each other in their edit. */
function runsOf({ lines }: Explanation, verdict: VerdictIndex): PageFile['runs'] {
  const runs: PageFile['runs'] = [];
  for (const { editRow } of lines) {
    const last = runs.at(-1);
    const [length = 0, , place] = last ?? [];
    const follows = place ? editRow?.hunk === place[0] && editRow.row === place[1] + length : !editRow;
    if (last && follows) last[0]++;
    else runs.push(editRow ? [1, verdict, [editRow.hunk, editRow.row]] : [1, verdict]);
  }
  return runs;
}

/** The terminal's own words, for each file and each folder above it. */
function headlinesOf(files: BlamedFile[]): PageData['headlines'] {
  const members = new Map<string, BlamedFile[]>();
  for (const file of files) {
    const folders = [...file.path.matchAll(/\//g)].map(({ index }) => file.path.slice(0, index + 1));
    for (const path of ['', ...folders, file.path]) entry(members, path, () => []).push(file);
  }
  return [...members].map(([path, some]) => ({
    path,
    shares: shares(headlineTally(some)),
    caveats: caveats(some).join(' '),
  }));
}

/** A session or a tool is one party whatever the confidence of its lines. */
function partyOf(verdict: Verdict, title: string | null): Party {
  const name = who({ ...verdict, actor: isClaude(verdict) ? 'claude' : verdict.actor, confidence: 'certain' });
  const session = verdict.session ?? verdict.edit?.inferredSession;
  if (verdict.actor === 'human') return { id: `person:${name}`, kind: 'person', name, about: null };
  if (!isAgent(verdict)) return { id: `other:${name}`, kind: 'other', name, about: null };
  const note = session ? `inferred session, ${day(verdict.time)}` : 'no session is known';
  const about = verdict.session ? title && oneLine(title.slice(0, LONGEST_ABOUT)) : note;
  return { id: `session:${session ?? name}`, kind: 'session', name, about: about || null };
}

function factsOf({ commit, session, subagent, model, edit, source, confidence }: Verdict): [string, string][] {
  const facts = {
    Source: `${source}, ${confidence}`,
    Commit: commit ? `${commit.id.slice(0, 7)} ${commit.subject}` : 'not committed yet',
    'Git author': commit?.author.name,
    Session: session,
    Subagent: subagent && (subagent.type ?? subagent.id),
    Model: model,
    Tool: edit?.tool,
  };
  return Object.entries(facts).flatMap(([label, value]) => (value ? [[label, value]] : []));
}

/** Text of many lines, with its control characters shown. */
function block(text: string): string {
  const kept = text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
  return kept.split('\n').map(codeText).join('\n');
}

/** A list that holds one item for each key. */
class Numbered<Item> {
  readonly items: Item[] = [];
  readonly #indexes = new Map<unknown, number>();

  indexOf(key: unknown, make: () => Item): number {
    if (!this.#indexes.has(key)) this.#indexes.set(key, this.items.push(make()) - 1);
    return this.#indexes.get(key) as number;
  }
}
