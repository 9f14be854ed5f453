import fs from 'node:fs';
import path from 'node:path';
import type { AgentLog } from '../adapter.ts';
import { logAt } from '../common/find.ts';

/** The depth covers `<project>/<session>/subagents/`, and leaves room for what newer clients put below that. */
export const MAX_DEPTH = 5;
const WITHOUT_TRANSCRIPTS = new Set(['tool-results', 'memory']);

/** Finds every transcript below Claude Code's `projects` folder. What cannot be listed is passed to `onError`. */
export function findTranscripts(projects: string, onError: (path: string, error: unknown) => void): AgentLog[] {
  const files: AgentLog[] = [];
  const visit = (place: string, depth: number, isFolder: boolean): void => {
    try {
      const stats = isFolder ? null : fs.statSync(place);
      if (stats?.isFile() && place.endsWith('.jsonl')) {
        files.push(logAt(place, stats));
      } else if ((isFolder || stats?.isDirectory()) && depth <= MAX_DEPTH) {
        for (const item of fs.readdirSync(place, { withFileTypes: true })) {
          if (item.isFile() ? !item.name.endsWith('.jsonl') : depth > 0 && WITHOUT_TRANSCRIPTS.has(item.name)) continue;
          visit(place + path.sep + item.name, depth + 1, item.isDirectory());
        }
      }
    } catch (error) {
      // Claude Code deletes and moves transcripts at any time.
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') onError(place, error);
    }
  };
  visit(projects, 0, true);
  return files;
}
