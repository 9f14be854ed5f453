import type { LogTally } from './reader.ts';

/**
 * Says what keeps a log from showing who changed a file, and how to mend its hook. Returns null for a log that is good
 * enough.
 */
export function adviseOnLog({
  records,
  calls,
  withPath,
  withTime,
  withContent,
  abridged,
  vagueTimes,
  adrift,
}: LogTally): string | null {
  if (records === 0) return null;
  if (calls === 0) return 'has no tool calls that cc-blame can read: a line needs a time, a tool and a path';
  if (withPath === 0 && adrift > 0) {
    return 'has only relative paths and no folder that they start from: name it with --audit-log inside its repository';
  }
  const lacksPaths = withPath === 0;
  const lacksContent = withContent === 0 && abridged > 0;
  const lacksTimes = withTime === 0 && lacksContent;
  if (lacksPaths && lacksTimes) return `has no file paths, no times and no content, ${SO}: ${LOG_PATHS}, and the time`;
  if (lacksPaths) return `has no file paths, ${SO}: ${LOG_PATHS}`;
  if (lacksTimes && vagueTimes === 0) return `has no times and no content, ${SO}: ${LOG_TIMES}`;
  if (vagueTimes > 0 && lacksContent)
    return `has times with no date, or dates like 03/04 that can be read in two ways, so those lines cannot be matched with commits: ${LOG_TIMES}`;
  return null;
}

const SO = 'so it cannot say who changed a file';
const LOG_PATHS = 'have its hook log .tool_input.file_path from standard input';
const LOG_TIMES = 'have its hook log `date -u +%FT%TZ`';
