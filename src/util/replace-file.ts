import fs from 'node:fs';
import path from 'node:path';

export interface ReplaceOptions {
  /** The mode to give the file, whatever it had: 0o600 makes it private. Without this option, a file keeps its mode. */
  mode?: number;
  /** False saves the wait for the disk, for a file that may be lost in a power cut. */
  flush?: boolean;
}

type Content = string | Uint8Array;

/**
 * Creates or replaces a file, whole or not at all. A symbolic link stays a link, and a file keeps its owner.
 * The libraries for this job ignore a short write, and so cut the file off on a full disk.
 */
export function replaceFile(file: string, content: Content | Content[], options: ReplaceOptions = {}): void {
  const write = (descriptor: number): void => {
    for (const part of [content].flat()) fs.writeFileSync(descriptor, part);
  };
  const old = fs.statSync(file, { throwIfNoEntry: false });
  if (old && !old.isFile()) {
    // A device or a pipe, such as /dev/stdout, can only be written to.
    withDescriptor(fs.openSync(file, 'w'), write);
    return;
  }
  // Renaming would also replace a file that its owner has made read-only.
  if (old) fs.accessSync(file, fs.constants.W_OK);
  const target = followLinks(file);
  const draft = `${target}.${Math.random().toString(36).slice(2, 10)}.tmp`;
  const mode = options.mode ?? (old && old.mode & 0o7777);
  try {
    withDescriptor(fs.openSync(draft, 'wx', mode), (descriptor) => {
      write(descriptor);
      if (old) copyOwnerAndMode(descriptor, old, mode ?? old.mode);
      if (options.flush !== false) fs.fsyncSync(descriptor);
    });
    fs.renameSync(draft, target);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
}

/**
 * Returns the file that a chain of symbolic links ends at. Unlike `realpath`, this works when that file does not exist
 * yet.
 */
export function followLinks(file: string): string {
  if (!fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return file;
  return followLinks(path.resolve(fs.realpathSync(path.dirname(file)), fs.readlinkSync(file)));
}

function withDescriptor(descriptor: number, use: (descriptor: number) => void): void {
  try {
    use(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Only root may give a file away, and some file systems have neither owners nor modes, so a refusal is no error. */
function copyOwnerAndMode(descriptor: number, { uid, gid }: fs.Stats, mode: number): void {
  for (const change of [() => fs.fchownSync(descriptor, uid, gid), () => fs.fchmodSync(descriptor, mode)]) {
    try {
      change();
    } catch (error) {
      if (!/^(?:EPERM|EINVAL|ENOSYS|ENOTSUP)$/.test((error as NodeJS.ErrnoException).code ?? '')) throw error;
    }
  }
}
