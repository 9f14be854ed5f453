// This file gives the lines of audit logs a session and a prompt from Claude Code's history. A prompt that explains no
// line is not archived.
import fs from 'node:fs';
import path from 'node:path';
import { CLAUDE_CODE } from '../model/event.ts';
import { namedFolders } from '../sources/agents/claude-code/config-folders.ts';
import { hasAuditLines, lastRow } from '../store/events.ts';
import { readValue, writeValue } from '../store/kv.ts';
import { dropReplacedPrompts, findFirstUnexplainedLine } from '../store/prompt-history.ts';
import type { Store } from '../store/store.ts';
import type { IngestOptions } from './options.ts';

const PROGRESS = ['audit', 'history-up-to'] as const;

interface Progress {
  /** The last row of `events` that was looked at. */
  row: number;
  files: string[];
}

/** A prompt is typed before its calls are made, so the history is read only when there are new lines to explain. */
export async function ingestPromptHistory(store: Store, options: IngestOptions): Promise<void> {
  if (!hasAuditLines(store)) return;
  const files = namedFolders(options.environment)
    .map((folder) => path.join(folder, 'history.jsonl'))
    .filter((file) => fs.existsSync(file));
  const done = readValue<Progress>(store, ...PROGRESS) ?? { row: 0, files: [] };
  const after = files.every((file) => done.files.includes(file)) ? done.row : 0;
  if (files.length + done.files.length === 0 || lastRow(store) <= after) return;
  if ((await options.skippedAgents?.())?.includes(CLAUDE_CODE)) return;
  const { explainLines } = await import('./prompt-history-read.ts');
  store.transaction(() => {
    dropReplacedPrompts(store, after);
    const since = findFirstUnexplainedLine(store, after);
    if (since !== null) explainLines(store, files, since, options.warn);
    writeValue(store, ...PROGRESS, { row: lastRow(store), files: [...new Set([...done.files, ...files])] });
  });
}
