import fs from 'node:fs';
import path from 'node:path';
import { newEvent } from '../model/event.ts';
import { readTranscript } from '../sources/agents/claude-code/file.ts';
import { type Findings, initialState, type ReadingState } from '../sources/agents/claude-code/state.ts';
import { PARSER_VERSION } from '../sources/agents/claude-code/version.ts';
import { fingerprintOf } from '../sources/lines.ts';
import { saveEvents, saveSession, saveSubagent } from '../store/save.ts';
import { claimSourceFile, hideSourceFile, type Input, saveSourceFile } from '../store/source-files.ts';
import type { Store } from '../store/store.ts';
import { isForgotten } from '../store/tombstones.ts';

/** Takes in about `length` more bytes of a transcript. Its events and the new offset are saved together. */
export function ingestChunk(store: Store, transcript: string, length: number): { length: number; isAtEnd: boolean } {
  const file = fs.openSync(transcript, 'r');
  try {
    return store.transaction(() => {
      const { size, mtimeMs } = fs.fstatSync(file);
      const input = resumePoint(claimSourceFile<ReadingState>(store, 'transcript', transcript), file, size);
      const state = input.state ?? initialState();
      let forgotten = 0;
      const findings: Findings = {
        event: (event) => {
          forgotten += saveEvents(store, [event], input.id).forgotten;
        },
        subagent: (facts) => {
          const { session, cwd, time } = state;
          const start = newEvent({
            id: facts.id,
            kind: 'subagent',
            source: 'transcript',
            time: time ?? 0,
            session,
            cwd,
          });
          if (!isForgotten(store, start)) saveSubagent(store, facts);
        },
        title: (session, title, titleKind) => saveSession(store, session, { title, titleKind }),
        unreadable: () => input.unreadable++,
      };
      const range = { from: input.offset, until: input.offset + length };
      const stretch = readTranscript({ file, path: transcript }, state, findings, range);
      const { offset, isAtEnd } = stretch;
      saveSession(store, path.basename(transcript, '.jsonl'), { transcript });
      saveSourceFile(store, {
        ...input,
        size: isAtEnd ? size : offset,
        mtime: isAtEnd ? mtimeMs : 0,
        parser: PARSER_VERSION,
        offset,
        fingerprint: fingerprintOf(file, offset),
        damaged: input.damaged + stretch.damaged,
        state,
      });
      if (forgotten && isAtEnd) dropTraces(store, input);
      return { length: offset - input.offset, isAtEnd };
    });
  } finally {
    fs.closeSync(file);
  }
}

/** Reading a forgotten transcript again leaves its path behind. */
function dropTraces(store: Store, input: Input): void {
  if (!store.get('SELECT 1 FROM events WHERE input = ? LIMIT 1', input.id)) hideSourceFile(store, input);
}

/** The input as it is if the file only grew; otherwise set back to its start. The events it gave stay. */
function resumePoint(input: Input<ReadingState>, file: number, size: number): Input<ReadingState> {
  const { parser, offset, fingerprint, state } = input;
  const hasOnlyGrown = size >= offset && fingerprint === fingerprintOf(file, offset);
  if (state && parser === PARSER_VERSION && hasOnlyGrown) return input;
  return { ...input, offset: 0, damaged: 0, unreadable: 0, state: null };
}
