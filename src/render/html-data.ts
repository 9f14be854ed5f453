import type { Account, ExplainedPageFile } from '../engine/index.ts';
import { isAgent } from '../model/agent.ts';
import { runsOf } from '../model/contributors.ts';
import type { Reason } from '../model/reason.ts';
import { sessionOf } from '../model/session.ts';
import { partOf } from '../model/tally.ts';
import { isClaude, type Person, type Verdict } from '../model/verdict.ts';
import { entry } from '../util/collections.ts';
import { baseName } from '../util/paths.ts';
import { codeText } from './blame/blame.ts';
import type { Author, PageData, PageEdit, PageFile, PageVerdict } from './page/data.ts';
import { grounds, sentence } from './sentences.ts';
import { oneLine, shortPath } from './text.ts';
import { day, dayAndMinute } from './time.ts';
import { who, whom } from './who.ts';
import { describeSpeakers } from './why.ts';

export interface PageOptions extends Pick<PageData, 'title' | 'subtitle' | 'notes'> {
  user: Person;
  /** The folder that is shown as `~`. */
  home: string;
}

const LONGEST_COMMAND = 4000;
const LONGEST_ABOUT = 200;

export function pageData(files: ExplainedPageFile[], { user, home, ...heading }: PageOptions): PageData {
  const texts = new Numbered<string>();
  const reasons = new Numbered<PageData['reasons'][number]>();
  const authors = new Numbered<Author>();
  const edits = new Numbered<PageEdit>();
  const verdicts = new Numbered<PageVerdict>();
  let hasPrompts = false;

  const textIndex = (text: string | null | undefined): number =>
    texts.indexOf(text, () => (text ?? '').split('\n').map(codeText).join('\n'));
  const reasonIndex = ({ kind, time, text }: Reason): number =>
    reasons.indexOf(`${kind} ${time} ${textIndex(text)}`, () => ({ kind, time, text: textIndex(text) }));
  // Others read the page, so nobody is "you".
  const named = (verdict: Verdict): Verdict => (verdict.mine ? { ...verdict, mine: false, author: user } : verdict);
  const editIndex = ({ verdict, editPath, hunks, evidence }: Account): number =>
    edits.indexOf(`${verdict.edit?.id} ${editPath !== ''}`, () => {
      const command = evidence?.command ?? '';
      return {
        name: baseName(editPath),
        command: textIndex(command.length > LONGEST_COMMAND ? `${command.slice(0, LONGEST_COMMAND)}…` : command),
        hunks: hunks.map((rows) => rows.map(codeText)),
      };
    });

  const verdictOf = (range: Account, evidenceSince: number | null): PageVerdict => {
    const { evidence, purpose, message } = range;
    const { turns, plan, earlier } = range.conversation;
    const verdict = named(range.verdict);
    const { agent, task, subject, commit } = describeSpeakers(range);
    const title = evidence?.title ?? (purpose === subject ? null : purpose);
    const author = authorOf(verdict, title);
    hasPrompts ||= Boolean(title || task || evidence?.command || plan || turns.flat().length);
    return {
      ...partOf(verdict),
      author: authors.indexOf(author.id, () => author),
      who: who(verdict),
      when: dayAndMinute(verdict.time),
      agent,
      texts: {
        sentence: textIndex(sentence({ verdict, evidence, lines: range.lines.slice(0, 1) })),
        grounds: textIndex(grounds(range, evidenceSince)),
        purpose: textIndex(purpose),
        task: textIndex(task),
        subject: textIndex(subject),
        commit: textIndex(commit),
        message: textIndex(message),
      },
      conversation: {
        turns: turns.map((turn) => turn.map(reasonIndex)),
        plan: plan && reasonIndex(plan),
        earlier: earlier.map(reasonIndex),
      },
      facts: factsOf(verdict).map(([label, value]) => [label, textIndex(value)]),
      edit: verdict.edit && editIndex(range),
    };
  };

  const pageFiles = files.map(({ file, absence, why }): PageFile => {
    const indexes = new Map<Verdict, number>();
    const runs = why.ranges.flatMap((range) => {
      const index = entry(indexes, range.verdict, () => {
        const verdict = verdictOf(range, why.evidenceSince);
        return verdicts.indexOf(JSON.stringify(verdict), () => verdict);
      });
      // A run ends where its lines do not follow each other in their edit.
      return runsOf(range.lines, ({ number, editRow }) => editRow && `${editRow.hunk} ${editRow.row - number}`).map(
        ({ lines }): PageFile['runs'][number] => {
          const place = lines[0]?.editRow;
          return place ? [lines.length, index, [place.hunk, place.row]] : [lines.length, index];
        },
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
  const lists = { authors: authors.items, verdicts: verdicts.items, edits: edits.items, reasons: reasons.items };
  return { ...heading, hasPrompts, files: pageFiles, ...lists, texts: texts.items };
}

/** A session or a tool is one author whatever the confidence of its lines. */
function authorOf(verdict: Verdict, title: string | null): Author {
  const name = who({ ...verdict, actor: isClaude(verdict) ? 'claude' : verdict.actor, confidence: 'certain' });
  const session = sessionOf(verdict);
  if (verdict.actor === 'human') return { id: `person:${name}`, kind: 'person', name, about: null };
  if (!isAgent(verdict)) return { id: `other:${name}`, kind: 'other', name, about: null };
  const note = session ? `inferred session, ${day(verdict.time)}` : 'no session is known';
  const about = verdict.session ? title && oneLine(title.slice(0, LONGEST_ABOUT)) : note;
  return { id: `session:${session ?? name}`, kind: 'session', name, about: about || null };
}

function factsOf({ session, subagent, model, edit, source, confidence }: Verdict): [string, string][] {
  const facts = {
    Source: `${source}, ${confidence}`,
    Session: session,
    Subagent: subagent && (subagent.type ?? subagent.id),
    Model: model,
    Tool: edit?.tool,
  };
  return Object.entries(facts).flatMap(([label, value]) => (value ? [[label, value]] : []));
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
