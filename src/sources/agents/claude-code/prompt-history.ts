// Claude Code keeps every typed prompt in `history.jsonl`, long after it has deleted the transcripts.
import { canonicalPath, isAbsolute } from '../../../util/paths.ts';
import { type Fields, fieldsOf, nameOf, textOf } from '../../json.ts';
import { readLines, withLog } from '../../lines.ts';
import { parseRecords } from '../../records.ts';
import { parseTime } from '../common/conversation.ts';

export interface TypedPrompt {
  time: number;
  /** The folder in which the session was started. */
  project: string;
  /** The session is null for older clients, which do not log it. */
  session: string | null;
  /** The text is null for a command that ends the session. */
  text: string | null;
}

export interface PromptHistory {
  prompts: TypedPrompt[];
  damaged: number;
  /** The file has records, and none of them is a prompt in a form that we know. */
  isForeign: boolean;
}

const ENDS_SESSION = /^(?:\/?(?:exit|quit)|\/(?:clear|new|reset))\s*$/;
/** Commands of the shell and of the client itself ask nothing of the model. */
const NOT_A_PROMPT =
  /^(?:!|\/(?:add-dir|agents|btw|compact|config|context|copy|cost|diff|doctor|effort|export|fast|help|hooks|ide|login|logout|mcp|memory|model|permissions|plugins?|rename|resume|rewind|sandbox|skills|stats|status|tasks|theme|todos|usage|vim)(?:\s|$))/;
const PASTED = /\[Pasted text #(\d+)[^\]\n]{0,40}\]/g;
const TIME_KEY = '"timestamp":';
const TIME_DIGITS = 13;

/** Reads the prompts that were typed since a time. The file can be large, so older lines are not parsed. */
export function readPromptHistory(path: string, since: number): PromptHistory {
  const prompts: TypedPrompt[] = [];
  let [damaged, known, unknown] = [0, 0, 0];
  withLog(path, (file) => {
    for (const { bytes, complete } of readLines(file, 0)) {
      if (bytes && peekTime(bytes) < since) {
        known++;
        continue;
      }
      const parsed = bytes ? parseRecords(bytes) : { records: [], damaged: true };
      if (parsed.damaged && complete) damaged++;
      for (const prompt of parsed.records.map(readTypedPrompt)) {
        if (prompt) known++;
        else unknown++;
        if (prompt && !NOT_A_PROMPT.test(prompt.text ?? '')) prompts.push(prompt);
      }
    }
  });
  return { prompts, damaged, isForeign: known === 0 && unknown + damaged > 0 };
}

/** Returns a line's time without parsing the line, or NaN when that cannot be done. */
function peekTime(line: Buffer): number {
  const at = line.lastIndexOf(TIME_KEY) + TIME_KEY.length;
  const digits = at < TIME_KEY.length ? '' : line.toString('latin1', at, at + TIME_DIGITS);
  return /^\d{13}$/.test(digits) ? Number(digits) : Number.NaN;
}

function readTypedPrompt({ display, pastedContents, timestamp, project, sessionId }: Fields): TypedPrompt | null {
  const [typed, time, folder] = [textOf(display), parseTime(timestamp), canonicalPath(nameOf(project) ?? '.')];
  if (typed === null || time === null || !isAbsolute(folder)) return null;
  // Of a long paste, the client keeps only a hash here.
  const text = typed.replace(PASTED, (label, id) => textOf(fieldsOf(fieldsOf(pastedContents)[id]).content) ?? label);
  return { time, project: folder, session: nameOf(sessionId), text: ENDS_SESSION.test(typed) ? null : text.trim() };
}
