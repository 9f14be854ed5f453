import path from 'node:path';
import { UserError } from '../../util/errors.ts';
import { statIfThere } from '../../util/fs.ts';
import { findFrames } from './frames.ts';
import { toPath } from './match-paths.ts';

/** Some lines of a file. They count from 1, and both ends are included. */
export interface Place {
  path: string;
  start: number;
  end: number;
}

const WITH_COLUMN = /^(.+):(\d+):\d+:?$/s;
const WITH_LINES = /^(.+):(\d+)(?:[-,](\d+))?:?$/s;
/** The address of some lines on GitHub or GitLab. */
const WITH_ANCHOR = /^(.+)#L(\d+)(?:C\d+)?(?:-L?(\d+)(?:C\d+)?)?$/s;

/** Reads a place as it was typed or pasted in `folder`. One row of a stack trace will do. */
export function parsePlace(text: string, folder: string): Place {
  const withLines = WITH_LINES.exec(text);
  // A file's own name may end like a line number.
  const isFile = withLines && statIfThere(path.resolve(folder, withLines[1] as string));
  const typed = isFile ? withLines : (WITH_COLUMN.exec(text) ?? withLines ?? WITH_ANCHOR.exec(text));
  const [frame] = isFile || (typed && !/^\s*at /.test(text)) ? [] : findFrames(text);
  const [, file, first, last = first] = frame ? [text, frame.file, frame.line] : (typed ?? []);
  const [start, end] = [Number(first), Number(last)];
  if (!file || start < 1 || end < start)
    throw new UserError(`'${text}' does not name a line`, 'Write it as FILE:12 or FILE:12-20, counting from 1.');
  return { path: String(file).startsWith('file://') ? toPath(String(file)) : String(file), start, end };
}
