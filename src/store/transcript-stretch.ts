import fs from 'node:fs';
import path from 'node:path';
import { fingerprintOf } from '../sources/lines.ts';
import { readTranscript, type Stretch } from '../sources/transcript/file.ts';
import { type Findings, initialState, type ReadingState } from '../sources/transcript/state.ts';
import { PARSER_VERSION } from '../sources/transcript/version.ts';
import { claimInput, type Input, saveInput } from './inputs.ts';
import { saveEvents, saveSession, saveSubagent } from './save.ts';
import type { Store } from './store.ts';

/** Bounds the work that a kill can undo, and how long the write lock is held. */
const STRETCH = 8 * 2 ** 20;

/** Takes in the next stretch of a transcript. Its events and the new offset are saved together, or not at all. */
export function takeInStretch(store: Store, transcript: string): Stretch {
  const file = fs.openSync(transcript, 'r');
  try {
    return store.transaction(() => {
      const { size, mtimeMs } = fs.fstatSync(file);
      const input = resumePoint(claimInput<ReadingState>(store, 'transcript', transcript), file, size);
      const state = input.state ?? initialState();
      const findings: Findings = {
        event: (event) => saveEvents(store, [event], input.id),
        subagent: (facts) => saveSubagent(store, facts),
        title: (session, title, titleKind) => saveSession(store, session, { title, titleKind }),
        unreadable: () => input.unreadable++,
      };
      const range = { from: input.offset, until: input.offset + STRETCH };
      const stretch = readTranscript({ file, path: transcript }, state, findings, range);
      const { offset, isAtEnd } = stretch;
      saveSession(store, path.basename(transcript, '.jsonl'), { transcript });
      saveInput(store, {
        ...input,
        size: isAtEnd ? size : offset,
        mtime: isAtEnd ? mtimeMs : 0,
        parser: PARSER_VERSION,
        offset,
        fingerprint: fingerprintOf(file, offset),
        damaged: input.damaged + stretch.damaged,
        state,
      });
      return stretch;
    });
  } finally {
    fs.closeSync(file);
  }
}

/** The input as it is if the file only grew; otherwise set back to its start. The events it gave stay. */
function resumePoint(input: Input<ReadingState>, file: number, size: number): Input<ReadingState> {
  const { parser, offset, fingerprint, state } = input;
  const hasOnlyGrown = size >= offset && fingerprint === fingerprintOf(file, offset);
  if (state && parser === PARSER_VERSION && hasOnlyGrown) return input;
  return { ...input, offset: 0, damaged: 0, unreadable: 0, state: null };
}
