import path from 'node:path';

const WINDOWS_ROOT = /^(?:[A-Za-z]:[\\/]|\\\\)/;

/**
 * One spelling for a recorded path, whichever system recorded it: absolute where `cwd` allows, with forward slashes,
 * no dot segments and a lower-case drive letter. Symbolic links are left as they are.
 */
export function canonicalPath(file: string, cwd?: string | null): string {
  const onWindows = WINDOWS_ROOT.test(file) || WINDOWS_ROOT.test(cwd ?? '') || process.platform === 'win32';
  // Git Bash writes C:\work as /c/work.
  const slashed = onWindows ? file.replaceAll('\\', '/').replace(/^\/([A-Za-z])(?=\/)/, '$1:') : file;
  const absolute = isAbsolute(slashed) || !cwd ? slashed : `${canonicalPath(cwd)}/${slashed}`;
  return path.posix
    .normalize(absolute)
    .replace(/^[A-Z](?=:\/)/, (drive) => drive.toLowerCase())
    .replace(/(?<=[^:])\/$/, '');
}

export function isAbsolute(canonical: string): boolean {
  return /^(?:[A-Za-z]:)?\//.test(canonical);
}

export function baseName(canonical: string): string {
  return canonical.slice(canonical.lastIndexOf('/') + 1);
}

/** The path of `file` from `folder`: '' for the folder itself, null when it lies outside. Both are canonical. */
export function pathWithin(folder: string, file: string): string | null {
  if (file === folder) return '';
  const prefix = folder.endsWith('/') || folder === '' ? folder : `${folder}/`;
  return file.startsWith(prefix) ? file.slice(prefix.length) : null;
}
