import path from 'node:path';

/**
 * Returns where to start git so that it works in `folder`, and the arguments that go first. Windows looks for a program
 * in the starting folder before the PATH, so starting in a repository would run a `git.exe` that someone committed.
 */
export function gitStart(folder: string): { cwd: string; first: string[] } {
  return process.platform === 'win32'
    ? { cwd: path.dirname(process.execPath), first: ['-C', path.resolve(folder)] }
    : { cwd: folder, first: [] };
}
