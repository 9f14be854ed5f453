import type { EditEvidence, ExplainedPageFile, Explanation } from '../engine/index.ts';
import { isClaude, type Person, type Verdict } from '../model/verdict.ts';
import { codeText } from './blame.ts';
import type { PageData, PageEdit, PageFile, PageVerdict, Party } from './page/data.ts';
import { grounds, sentence } from './sentences.ts';
import { oneLine, shortPath } from './text.ts';
import { day, dayAndMinute } from './time.ts';
import { who, whom } from './who.ts';

export interface PageOptions extends Pick<PageData, 'title' | 'subtitle' | 'notes'> {
  user: Person;
  /** The folder that is shown as `~`. */
  home: string;
  /** Whether to include what was said to Claude: prompts, session titles, subagents' tasks, and commands. */
  prompts: boolean;
}

const LONGEST_TEXT = 4000;
const LONGEST_ABOUT = 200;

export function pageData(files: ExplainedPageFile[], { user, home, prompts, ...heading }: PageOptions): PageData {
  const texts = new Numbered<string>();
  const parties = new Numbered<Party>();
  const edits = new Numbered<PageEdit>();
  const verdicts = new Numbered<PageVerdict>();
  let hasPrompts = false;

  const textIndex = (text: string): number => texts.indexOf(text, () => block(text));
  const privateText = (text: string | null | undefined): number | null => {
    if (!prompts || !text) return null;
    hasPrompts = true;
    return textIndex(text);
  };
  // Others read the page, so nobody is "you".
  const named = (verdict: Verdict): Verdict => (verdict.mine ? { ...verdict, mine: false, author: user } : verdict);
  const editOf = ({ task, command, hunks }: EditEvidence): PageEdit => ({
    task: privateText(task),
    command: privateText(command),
    hunks: hunks.map((rows) => rows.map(codeText)),
  });

  const verdictOf = (reason: Explanation, evidenceSince: number | null): PageVerdict => {
    const { evidence, prompt } = reason;
    const verdict = named(reason.verdict);
    const [key, party] = partyOf(verdict, prompts ? (evidence?.title ?? (prompt && reason.purpose)) : null);
    hasPrompts ||= prompts && Boolean(evidence?.title);
    return {
      shade: verdict.actor === 'claude' && verdict.confidence === 'likely' ? 'guess' : verdict.actor,
      party: parties.indexOf(key, () => party),
      who: who(verdict),
      when: dayAndMinute(verdict.time),
      sentence: textIndex(sentence({ ...reason, verdict })),
      grounds: textIndex(grounds(reason, evidenceSince)),
      prompt: privateText(prompt),
      facts: factsOf(verdict).map(([label, value]) => [label, textIndex(value)]),
      edit: evidence && edits.indexOf(evidence.hunks.length ? verdict.edit?.id : evidence, () => editOf(evidence)),
    };
  };

  const pageFiles = files.map(({ file, text, reasons, evidenceSince }): PageFile => {
    const runs: PageFile['runs'] = [];
    for (const { verdict } of file.lines) {
      const reason = reasons.get(verdict) as Explanation;
      const index = verdicts.indexOf(reason, () => verdictOf(reason, evidenceSince));
      const last = runs.at(-1);
      if (last?.[1] === index) last[0]++;
      else runs.push([1, index]);
    }
    return {
      path: shortPath({ home }, file.path),
      absence: file.kind !== 'text' ? file.kind : Array.isArray(text) ? null : text,
      runs,
      lastTouched: { who: whom(named(file.lastTouched)), time: file.lastTouched.time, day: day(file.lastTouched.time) },
    };
  });
  const lists = { parties: parties.items, verdicts: verdicts.items, edits: edits.items, texts: texts.items };
  return { ...heading, hasPrompts, files: pageFiles, ...lists };
}

/** A session is one party whatever the confidence of its lines, and is marked as a guess only on those. */
function partyOf(verdict: Verdict, about: string | null | undefined): [key: string, party: Party] {
  if (!isClaude(verdict)) {
    const name = who(verdict);
    return [`${verdict.actor} ${name}`, { kind: verdict.actor === 'human' ? 'person' : 'other', name, about: null }];
  }
  const session = verdict.session ?? verdict.edit?.inferredSession;
  const name = who({ ...verdict, actor: 'claude', confidence: 'certain' });
  const note = session ? `inferred session, ${day(verdict.time)}` : 'no session is known';
  const text = verdict.session ? about && oneLine(about.slice(0, LONGEST_ABOUT)) : note;
  return [`session ${session ?? name}`, { kind: 'session', name, about: text || null }];
}

function factsOf({ commit, session, subagent, model, edit, source, confidence }: Verdict): [string, string][] {
  const facts = {
    Commit: commit ? `${commit.id.slice(0, 7)} ${commit.subject}` : 'not committed yet',
    'Git author': commit?.author.name,
    Session: session,
    Subagent: subagent && (subagent.type ?? subagent.id),
    Model: model,
    Tool: edit?.tool,
    Evidence: `${source}, ${confidence}`,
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
