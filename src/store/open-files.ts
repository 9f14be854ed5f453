import fs from 'node:fs';
import { attempt } from '../util/errors.ts';
import { statIfThere } from '../util/fs.ts';
import { removeFile } from '../util/small-files.ts';

/** The files that a connection has open. A connection goes on using them after their names have passed to other files. */
export class OpenFiles {
  /** Identifies the database file, and so differs for a store that was rebuilt or made anew. */
  readonly identity: string;
  readonly #file: string;
  readonly #inode: number;
  readonly #logs: { file: string; inode: number | undefined }[];

  /** `stats` are the database's from just before it was opened. */
  constructor(file: string, stats: fs.Stats) {
    this.identity = `${stats.ino} ${stats.birthtimeMs}`;
    this.#file = file;
    this.#inode = stats.ino;
    this.#logs = [`${file}-wal`, `${file}-shm`].map((log) => ({ file: log, inode: statIfThere(log)?.ino }));
  }

  /** Whether the database has been deleted, moved away or replaced. */
  areReplaced(): boolean {
    return attempt(() => fs.statSync(this.#file).ino) !== this.#inode;
  }

  /** Deletes a replaced database's write-ahead log, which SQLite would apply to the file that has taken its name. */
  removeLogs(): void {
    for (const { file, inode } of this.#logs)
      if (inode !== undefined && statIfThere(file)?.ino === inode) removeFile(file);
  }
}
