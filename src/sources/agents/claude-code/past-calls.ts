// What a session's calls showed is read again from its transcripts when a file is overwritten, so none of it is stored.
import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { FileEdit } from '../../../model/edit.ts';
import { getOrInsert } from '../../../util/collections.ts';
import { baseName, canonicalPath } from '../../../util/paths.ts';
import { listNames } from '../../../util/small-files.ts';
import { type Fields, fieldsOf, nameOf, textOf } from '../../json.ts';
import { MAX_LINE_BYTES, readLines, readRecordsAt, withLog } from '../../lines.ts';
import { type PastCall, ShownTexts } from '../../shown/shown-texts.ts';
import type { ReportedCall } from '../adapter.ts';
import { commandIn, pathIn } from '../common/tool-names.ts';
import { mayConcern, readAttachedFile, readPastCall } from './file-records.ts';
import { blocksOf, resultIn, timeOf, unwrap } from './record.ts';
import { skimRecords } from './skim.ts';

interface FoundCall extends ReportedCall {
  id: string | null;
}

interface SessionCalls {
  /** The transcripts that were searched, with their sizes and times. */
  stamp: string;
  positions: Map<string | null, number>;
  texts: ShownTexts;
}

const RESULT_KEY = '"tool_use_id"';
const MAX_ID_BYTES = 200;
const SHOWS_FILE = /"attachment":\{"type":"(?:file|edited_text_file)"/;
const HEAD_BYTES = 600;

/**
 * A session's transcripts are read one after another, and share one search for calls. The reference is weak, so that
 * the memory is freed once reading is over.
 */
let latest: WeakRef<{ session?: SessionCalls }> | undefined;

/**
 * Returns a function that compares the edits of a call with what this transcript's session and its subagents had been
 * shown before that call. A transcript that is given as `bytes` is compared without any other file.
 */
export function makeComparer(transcript: string, bytes?: Buffer): (id: string, edits: FileEdit[]) => FileEdit[] {
  let session: SessionCalls | undefined;
  return (id, edits) => {
    // The transcript may have grown since the search.
    if (!session?.positions.has(id))
      session = bytes ? indexCalls('', findCalls(bytes, null)) : loadSessionCalls(transcript);
    return session.texts.compare(edits, session.positions.get(id));
  };
}

/** Lists the calls of one transcript, and the files that were attached to its prompts. */
export function listCalls(transcript: string): ReportedCall[] {
  return findCalls(transcript, sessionFolderOf(transcript));
}

function sessionFolderOf(transcript: string): string {
  const isSubagents = basename(dirname(transcript)) === 'subagents';
  return isSubagents ? dirname(dirname(transcript)) : transcript.replace(/\.jsonl$/, '');
}

function loadSessionCalls(transcript: string): SessionCalls {
  const folder = sessionFolderOf(transcript);
  const names = listNames(join(folder, 'subagents')).filter((name) => name.endsWith('.jsonl'));
  const files = [...new Set([`${folder}.jsonl`, ...names.map((name) => join(folder, 'subagents', name)), transcript])];
  const stats = files.map((file) => readOrDefault(() => fs.statSync(file), null));
  const stamp = JSON.stringify([files, stats.map((one) => [one?.size, one?.mtimeMs])]);
  const holder = latest?.deref() ?? {};
  latest = new WeakRef(holder);
  if (holder.session?.stamp === stamp) return holder.session;

  const found = files.flatMap((file) => readOrDefault(() => findCalls(file, folder), []));
  holder.session = indexCalls(stamp, found);
  return holder.session;
}

function indexCalls(stamp: string, calls: FoundCall[]): SessionCalls {
  const found = calls.toSorted((a, b) => a.time - b.time);
  const positions = new Map(found.map(({ id }, position) => [id, position] as const).reverse());
  return { stamp, positions, texts: new ShownTexts(found.map(({ call }) => call)) };
}

/** Results are most of a transcript. They are only located here, and parsed if their call concerns an overwritten file. */
function findCalls(transcript: string | Buffer, folder: string | null): FoundCall[] {
  const found: FoundCall[] = [];
  const results = new Map<string, number>();
  const ids = new Set<string>();
  let time = 0;
  const addCall = (id: string, use: Fields, cwd: string | null, offset: number): void => {
    const [tool, input] = [nameOf(use.name) ?? '', fieldsOf(use.input)];
    const named = pathIn(input);
    const outline = { tool, command: commandIn(tool, input), path: named && canonicalPath(named, cwd) };
    let loaded: PastCall | undefined;
    const load = (): PastCall => {
      const call = readAgain(transcript, offset)
        .flatMap((record) => blocksOf(record, 'tool_use'))
        .find((block) => block.id === id);
      const result = readAgain(transcript, results.get(id)).find((record) => resultIn(record, id));
      return call && result
        ? readPastCall(id, call, result, cwd, (file) => folder && readSavedOutput(folder, file))
        : () => ({});
    };
    const call: PastCall = (path) => {
      if (!mayConcern(outline, path)) return {};
      loaded ??= load();
      return loaded(path);
    };
    found.push({ id, time, call });
  };

  withLog(transcript, (file) => {
    for (const { bytes, start } of readLines(file, 0)) {
      if (!bytes) continue;
      for (const id of findResultIds(bytes)) getOrInsert(results, id, () => start);
      if (!bytes.includes('"tool_use"') && !SHOWS_FILE.test(bytes.toString('latin1', 0, HEAD_BYTES))) continue;
      for (const record of skimRecords(bytes).records.map(unwrap)) {
        // A clock that is set back must not change the order within a transcript.
        time = Math.max(time, timeOf(record) ?? 0);
        const cwd = nameOf(record.cwd) && canonicalPath(String(record.cwd));
        const attached = textOf(fieldsOf(record.attachment).filename);
        if (attached !== null) {
          const shown = canonicalPath(attached, cwd);
          const call: PastCall = (path) => (path === shown ? readAttachedFile(readAgain(transcript, start)[0]) : {});
          found.push({ id: null, time, call, path: shown });
        }
        for (const use of record.type === 'assistant' ? blocksOf(record, 'tool_use') : []) {
          const id = nameOf(use.id);
          if (id !== null && !ids.has(id)) addCall(id, use, cwd, start);
          if (id !== null) ids.add(id);
        }
      }
    }
  });
  return found;
}

function findResultIds(line: Buffer): string[] {
  const ids: string[] = [];
  for (let at = line.indexOf(RESULT_KEY); at >= 0; at = line.indexOf(RESULT_KEY, at + 1)) {
    const id = /^"tool_use_id": ?"([^"]+)"/.exec(line.toString('utf8', at, at + MAX_ID_BYTES))?.[1];
    if (id) ids.push(id);
  }
  return ids;
}

function readAgain(transcript: string | Buffer, offset: number | undefined): Fields[] {
  if (offset === undefined) return [];
  return readOrDefault(() => withLog(transcript, (file) => readRecordsAt(file, offset).map(unwrap)), []);
}

/**
 * Reads a long output that the client saved beside the transcript. Only the file's name is taken from the record, and
 * never its folder.
 */
function readSavedOutput(folder: string, file: string): string | null {
  const path = join(folder, 'tool-results', baseName(file.replaceAll('\\', '/')));
  return readOrDefault(() => (fs.statSync(path).size > MAX_LINE_BYTES ? null : fs.readFileSync(path, 'utf8')), null);
}

/** Returns `otherwise` when the file system refuses a read, since the client deletes old files at any time. */
function readOrDefault<Result>(read: () => Result, otherwise: Result): Result {
  try {
    return read();
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    return otherwise;
  }
}
