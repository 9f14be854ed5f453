import { getOrInsert } from '../../../util/collections.ts';
import { hashOf } from '../../../util/hash.ts';
import { type Fields, fieldsOf, listOf, nameOf, textOf } from '../../json.ts';
import { applyReplacements, plainText } from '../../patch.ts';
import { followCommand } from '../../shell/commands.ts';
import type { WrittenText } from '../../shell/file-text.ts';
import { readReplacements } from './file-tools.ts';
import { callIn, type RecordPosition } from './record.ts';

/** A successful call that changed a file: its id, and where its record stands. */
export type WriteStep = [id: string, call: RecordPosition];

/**
 * For each file, the last call that wrote all of it, and the edits since. It holds neither text nor paths, so that it
 * can be stored between runs.
 */
export type WriteHistories = Record<string, WriteStep[]>;

const MAX_WRITE_STEPS = 200;
/** At most this many commands are replayed to learn what one file holds. */
const MAX_REPLAYED_COMMANDS = 8;

export function addToolCall(trails: WriteHistories, path: string, tool: string, step: WriteStep): void {
  const key = hashPath(path);
  if (tool === 'Write') trails[key] = [step];
  else if (tool === 'Read' || (trails[key]?.push(step) ?? 0) > MAX_WRITE_STEPS) delete trails[key];
}

/** Notes that a command has put text into the file, in place of what it held or at its end. */
export function addShellWrite(trails: WriteHistories, path: string, step: WriteStep): void {
  const key = hashPath(path);
  const earlier = (trails[key] ?? []).filter(([id]) => id !== step[0]);
  trails[key] = [...earlier.slice(1 - MAX_REPLAYED_COMMANDS), step];
}

/** Forgets a file's history, because the file was changed in a way that cannot be replayed. */
export function forgetWrites(trails: WriteHistories, path: string): void {
  delete trails[hashPath(path)];
}

/**
 * Returns a function that gives the text that Claude itself put into a file, such as a script to run or a piece to
 * splice in. Text that Claude only read is not its own, and is never given.
 */
export function replayWrites(trails: WriteHistories, recordAt: (place: RecordPosition) => Fields): WrittenText {
  let replays = 0;
  const textAfter = (path: string, trail: WriteStep[]): string | null => {
    const callOf = ([id, place]: WriteStep): Fields => callIn(recordAt(place), id) ?? {};
    const start = trail.findLastIndex((step) => !/^(?:Edit|MultiEdit)$/.test(String(callOf(step).name)));
    const step = trail[start];
    if (!step) return null;
    const { name, input } = callOf(step);
    let text = name === 'Write' ? textOf(fieldsOf(input).content) : null;
    if (name === 'Bash' && replays++ < MAX_REPLAYED_COMMANDS) {
      const before: WrittenText = (file) => (file === path ? textAfter(path, trail.slice(0, start)) : written(file));
      text = followCommand(textOf(fieldsOf(input).command) ?? '', nameOf(recordAt(step[1]).cwd), before).written(path);
    }
    const edits = trail.slice(start + 1).flatMap((later) => {
      const fields = fieldsOf(callOf(later).input);
      return 'edits' in fields ? listOf(fields.edits) : [fields];
    });
    return text && applyReplacements(plainText(text), readReplacements(edits) ?? []);
  };
  const texts = new Map<string, string | null>();
  const written: WrittenText = (path) => getOrInsert(texts, path, () => textAfter(path, trails[hashPath(path)] ?? []));
  return written;
}

export function hashPath(path: string): string {
  return hashOf(path).toString(36);
}
