import type { BlamedLine, LineRecord, PorcelainResult } from '../../engine/index.ts';
import { contributorOf } from '../../model/contributors.ts';
import type { Person, Verdict } from '../../model/verdict.ts';
import { oneLine } from '../text.ts';

const CLAUDE_ADDRESS = '<noreply@anthropic.com>';
const NOT_COMMITTED: Person = { name: 'Not Committed Yet', email: 'not.committed.yet' };

/** Renders git's porcelain records with cc-blame's verdicts added. `head` is used only for the length of commit ids. */
export function renderPorcelain({ file, records, beyondGit, head }: PorcelainResult): Buffer {
  const verdicts = new Map(file.lines.map(({ number, verdict }) => [number, verdict]));
  const noCommit = '0'.repeat(head?.length ?? 40);
  const texts = (records ?? file.lines.map((line) => buildRecord(line, noCommit))).map(({ number, rows }) => {
    const verdict = verdicts.get(number);
    return `${(verdict && beyondGit.has(verdict) ? addVerdict(rows, verdict) : rows).join('\n')}\n`;
  });
  return Buffer.from(texts.join(''), 'latin1');
}

function addVerdict([header = '', nameRow = '', addressRow = '', ...rest]: string[], verdict: Verdict): string[] {
  const { actor, confidence, source, session, model, commit, author } = verdict;
  const tool = asBytes(oneLine(contributorOf(verdict).tool));
  const [gitName, gitAddress] = [nameRow.slice('author '.length), addressRow.slice('author-mail '.length)];
  const person = commit ? gitName : asBytes(oneLine(author.name));
  const names = {
    claude: 'Claude',
    mixed: `Claude + ${person}`,
    unknown: `${tool} or ${person}`,
    bot: `${tool} (bot)`,
    human: person,
  };
  const facts = Object.entries({ actor, confidence, source, session, model }).flatMap(([key, value]) =>
    value ? `cc-blame-${key} ${asBytes(oneLine(value))}` : [],
  );
  // Parsers take `filename` for the end of the headers, and `previous` or `boundary` for what comes just before it.
  const afterSummary = rest.findIndex((row) => row.startsWith('summary ')) + 1;
  return [
    header,
    `author ${names[actor]}${confidence === 'likely' ? '?' : ''}`,
    `author-mail ${actor === 'claude' || actor === 'mixed' ? CLAUDE_ADDRESS : gitAddress}`,
    ...rest.toSpliced(afterSummary, 0, ...facts, `cc-blame-git-author ${gitName} ${gitAddress}`),
  ];
}

/** Builds a record in git's format for a line of a file that git cannot blame. */
function buildRecord({ number, text, origin, verdict: { commit, time } }: BlamedLine, noCommit: string): LineRecord {
  const signature = (role: string, { name, email }: Person, when: number): string[] => [
    `${role} ${name}`,
    `${role}-mail <${email}>`,
    `${role}-time ${Math.floor(when / 1000)}`,
    `${role}-tz +0000`,
  ];
  const path = quotePath(origin.path);
  const rows = [
    `${commit?.id ?? noCommit} ${origin.number} ${number} 1`,
    ...signature('author', commit?.author ?? NOT_COMMITTED, commit?.authored ?? time),
    ...signature('committer', commit?.committer ?? NOT_COMMITTED, commit?.committed ?? time),
    `summary ${commit?.subject ?? `Version of ${path} from ${path}`}`,
    `filename ${path}`,
    `\t${text}`,
  ];
  return { number, rows: rows.map(asBytes) };
}

function quotePath(path: string): string {
  const escaped = asBytes(path).replace(/["\\]|[^ -~]/g, (byte) =>
    '"\\'.includes(byte) ? `\\${byte}` : `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`,
  );
  return escaped === path ? path : `"${escaped}"`;
}

function asBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}
