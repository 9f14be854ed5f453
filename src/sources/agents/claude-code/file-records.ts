// These functions read what Claude Code's records tell of the text of a file.
import { type Fields, fieldsOf, nameOf, numberOf, textOf } from '../../json.ts';
import { findHits, makeCommandViewer, mayPrint } from '../../shown/command-views.ts';
import type { FileRecord, PastCall } from '../../shown/shown-texts.ts';
import { linesIn, parseListing, type View } from '../../shown/view.ts';
import { asBash } from '../common/call-effects.ts';
import { contentText } from '../common/texts.ts';
import { classifyTool } from '../common/tool-names.ts';
import { blocksOf, outcomeOf, resultIn } from './record.ts';
import { describeCall } from './tool-call.ts';

/** Older clients stop a Read after this many lines without saying so. */
const DEFAULT_READ_LIMIT = 2000;
const SAVED_OUTPUT = /^<persisted-output>\n.* saved to: (.+)/;
const NO_OUTPUT = /^\(\w+ completed with no output\)$/;
/** The client adds these remarks to a result. */
const REMARK = /\n*(?:<system-reminder>[\s\S]*|\nShell cwd was reset to .*)$/;
const NO_HITS = /^No (?:matches|files) found/;
const RESTORES = /\b(?:reset|checkout|restore)\b/;

/** False when a call cannot have shown or changed the file, so that its result need not be read. */
export function mayConcern(call: { tool: string; command: string | null; path: string | null }, path: string): boolean {
  if (call.command !== null) return mayPrint(call.command, path) || RESTORES.test(call.command);
  return call.path === path || call.tool === 'Grep';
}

/**
 * Reads what a finished call tells of files. `record` holds the result of the call `use`. `savedOutput` reads an output
 * that was too long to stand in the record.
 */
export function readPastCall(
  id: string,
  use: Fields,
  record: Fields,
  cwd: string | null,
  savedOutput: (file: string) => string | null,
): PastCall {
  const [name, input, block] = [nameOf(use.name) ?? '', fieldsOf(use.input), resultIn(record, id) ?? {}];
  const outcome = outcomeOf(record, block);
  const details = blocksOf(record, 'tool_result').length === 1 ? fieldsOf(record.toolUseResult) : {};
  const resultText = contentText(block.content);
  // The client's patches show tabs as spaces, so an edit is replayed from the texts that it was made with.
  const { structuredPatch, originalFile, originalFileContents, userModified, ...texts } = details;
  const call = describeCall({ name, input, details: texts, outcome, cwd, resultText });
  const { edits } = call;
  const shown = resultText.replace(REMARK, '');

  if (call.kind === 'shell' && call.text !== null && outcome !== 'denied' && !shown.startsWith('<tool_use_error>')) {
    const saved = SAVED_OUTPUT.exec(shown)?.[1];
    const isInBackground = input.run_in_background === true || 'backgroundTaskId' in details;
    const output = isInBackground ? null : ((saved && savedOutput(saved)) ?? shown.replace(NO_OUTPUT, ''));
    const viewsOf = makeCommandViewer({ command: asBash(name, call.text), cwd, output, succeeded: outcome === 'ok' });
    return (path) => ({ edits, views: viewsOf(path) });
  }
  if (outcome !== 'ok') return () => ({});
  if (name === 'Grep') return (path) => ({ views: readGrepHits(shown, input, path, call.path, cwd) });
  if (name === 'Read') return () => ({ views: viewsOfRead(input, details, shown) });
  if (classifyTool(name) === 'reads') return () => ({ views: [{ extent: 'some', lines: linesIn(shown) }] });
  return () => ({ before: textOf(originalFile ?? originalFileContents) || null, edits });
}

/**
 * Reads an attachment. It shows a file that the user mentioned with `@`, or the parts that something else changed in a
 * file that Claude had read.
 */
export function readAttachedFile(record: Fields | undefined): FileRecord {
  const { type, content, snippet } = fieldsOf(record?.attachment);
  if (type === 'file') return { views: [viewOfFile(fieldsOf(fieldsOf(content).file)) ?? { extent: 'cut', lines: [] }] };
  return { views: [{ extent: 'some', lines: parseListing(textOf(snippet) ?? '', () => false).lines }] };
}

function viewsOfRead(input: Fields, details: Fields, shown: string): View[] {
  const recorded = viewOfFile(fieldsOf(details.file));
  if (recorded) return [recorded];
  const limit = Number(input.limit) || null;
  const isCut = /truncated|partial/i.test(shown.replace(/^ *\d+[\t→].*/gm, ''));
  const view = parseListing(shown, (count) => !isCut && (limit ? count < limit : count !== DEFAULT_READ_LIMIT));
  // The newline that ends a file is listed as one more line.
  if (view.extent === 'range' && view.reachesEnd && view.lines.at(-1) === '') view.lines.pop();
  return view.lines.length ? [view] : [];
}

function viewOfFile({ content, startLine, numLines, totalLines }: Fields): View | null {
  if (typeof content !== 'string') return null;
  const start = numberOf(startLine) || 1;
  const reachesEnd = start - 1 + (numberOf(numLines) ?? 0) >= (numberOf(totalLines) ?? 0);
  return { extent: 'range', lines: linesIn(reachesEnd ? content : `${content}\n`), start, reachesEnd };
}

/**
 * Returns the lines of a file that a Grep showed. A search of one file does not put the file's name in front of each
 * line.
 */
function readGrepHits(shown: string, input: Fields, path: string, searched: string | null, cwd: string | null): View[] {
  if (input.output_mode !== 'content' || NO_HITS.test(shown)) return [];
  const hits = findHits(shown, path, cwd);
  if (hits || searched !== path) return hits ? [hits] : [];
  return [{ extent: 'some', lines: linesIn(shown).map((row) => row.replace(/^\d+[:-]/, '')) }];
}
