import type { ExplainedPageFile } from '../engine/index.ts';
import { isAgent } from '../model/agent.ts';
import { sessionOf } from '../model/session.ts';
import { partOf } from '../model/tally.ts';
import { isClaude, type Person, type Verdict } from '../model/verdict.ts';
import { getOrInsert } from '../util/collections.ts';
import { baseName } from '../util/paths.ts';
import { printableCode } from './blame/blame.ts';
import type { Author, PageData, PageFile, PageVerdict } from './page/data.ts';
import { pack } from './page/packing.ts';
import { describeGrounds, describeVerdict } from './sentences.ts';
import { oneLine, shortPath } from './text.ts';
import { day, dayAndMinute } from './time.ts';
import { who, whom } from './who.ts';
import { describeSpeakers } from './why.ts';

export interface PageOptions extends Pick<PageData, 'title' | 'subtitle' | 'notes'> {
  user: Person;
  /** The folder that is shown as `~`. */
  home: string;
}

const MAX_COMMAND_CHARS = 4000;
const MAX_ABOUT_CHARS = 200;

export function buildPageData(files: ExplainedPageFile[], { user, home, ...heading }: PageOptions): PageData {
  const authors = new Map<string, Author>();
  const verdicts: PageVerdict[] = [];
  let hasPrompts = false;
  // Other people read the page, so it names the user instead of saying "you".
  const nameUser = (verdict: Verdict): Verdict => (verdict.mine ? { ...verdict, mine: false, author: user } : verdict);

  const buildPageVerdict = (
    range: ExplainedPageFile['runs'][number]['account'],
    evidenceSince: number | null,
  ): PageVerdict => {
    const { evidence, purpose, conversation, hunks, pieces, message } = range;
    const verdict = nameUser(range.verdict);
    const speakers = describeSpeakers(range);
    const title = evidence?.title ?? (purpose === speakers.subject ? null : purpose);
    const [author, command] = [describeAuthor(verdict, title), evidence?.command ?? null];
    hasPrompts ||= Boolean(title || speakers.task || command || conversation.turns.flat().length);
    return {
      ...partOf(verdict),
      ...speakers,
      ...{ purpose, conversation, hunks, pieces, message, editPath: baseName(range.editPath) },
      author: getOrInsert(authors, author.id, () => author),
      who: who(verdict),
      when: dayAndMinute(verdict.time),
      sentence: describeVerdict({ verdict, evidence }),
      grounds: describeGrounds(range, evidenceSince),
      command: command && command.length > MAX_COMMAND_CHARS ? `${command.slice(0, MAX_COMMAND_CHARS)}…` : command,
      facts: listFacts(verdict),
    };
  };

  const pageFiles = files.map((file): PageFile => {
    const indexes = new Map<Verdict, number>();
    const runs = file.runs.map(({ count, account, editRow }): PageFile['runs'][number] => {
      const add = (): number => verdicts.push(buildPageVerdict(account, file.evidenceSince)) - 1;
      const index = getOrInsert(indexes, account.verdict, add);
      return editRow ? [count, index, [editRow.hunk, editRow.row]] : [count, index];
    });
    const kind = file.filtered && file.kind === 'binary' ? 'filtered' : file.kind;
    return {
      path: shortPath({ home }, file.path),
      generated: file.generated,
      absence: kind !== 'text' ? kind : file.absence,
      runs,
      lastTouched: {
        who: whom(nameUser(file.lastTouched)),
        time: file.lastTouched.time,
        day: day(file.lastTouched.time),
      },
    };
  });
  const packed = pack(verdicts, (text) =>
    text.includes('\n') ? text.split('\n').map(printableCode).join('\n') : printableCode(text),
  );
  return { ...heading, hasPrompts, files: pageFiles, ...packed };
}

/** A session or a tool is one author whatever the confidence of its lines. */
function describeAuthor(verdict: Verdict, title: string | null): Author {
  const name = who({ ...verdict, actor: isClaude(verdict) ? 'claude' : verdict.actor, confidence: 'certain' });
  const session = sessionOf(verdict);
  if (verdict.actor === 'human') return { id: `person:${name}`, kind: 'person', name, about: null };
  if (!isAgent(verdict)) return { id: `other:${name}`, kind: 'other', name, about: null };
  const note = session ? `inferred session, ${day(verdict.time)}` : 'no session is known';
  const about = verdict.session ? title && oneLine(title.slice(0, MAX_ABOUT_CHARS)) : note;
  return { id: `session:${session ?? name}`, kind: 'session', name, about: about || null };
}

function listFacts({ session, subagent, model, edit, source, confidence }: Verdict): [string, string][] {
  const facts = {
    Source: `${source}, ${confidence}`,
    Session: session,
    Subagent: subagent && (subagent.type ?? subagent.id),
    Model: model,
    Tool: edit?.tool,
  };
  return Object.entries(facts).flatMap(([label, value]) => (value ? [[label, value]] : []));
}
