import path from 'node:path';

const WINDOWS_ROOT = /^(?:[A-Za-z]:[\\/]|\\\\)/;
/** Most paths are absolute POSIX paths that need no change, and this pattern spares them the rest. */
const CANONICAL = /^(?:\/(?!\.\.?(?:\/|$))[^/]+)+$/;
const TOP = /^(?:\/|[a-z]:\/?|\/\/[^/]+(?:\/[^/]+)?)$/;

/**
 * Returns one spelling for a recorded path, whichever system recorded it: absolute where `cwd` allows, with forward
 * slashes, no dot segments and a lower-case drive letter. A network path keeps its `//`. Symbolic links are left as
 * they are.
 */
export function canonicalPath(file: string, cwd?: string | null): string {
  const isWindowsFolder = Boolean(cwd && (WINDOWS_ROOT.test(cwd) || cwd.startsWith('//')));
  const onWindows = WINDOWS_ROOT.test(file) || isWindowsFolder || process.platform === 'win32';
  if (!onWindows && CANONICAL.test(file)) return file;
  const [own, folder] = [file, cwd ?? ''].map((place) => (onWindows ? toForwardSlashes(place) : place)) as [
    string,
    string,
  ];
  const absolute = isAbsolute(own) || !folder ? own : `${folder.replace(/\/$/, '')}/${own}`;
  const network = onWindows && /^\/\/[^/]/.test(absolute) ? '/' : '';
  return (network + path.posix.normalize(absolute))
    .replace(/^[A-Z](?=:\/)/, (drive) => drive.toLowerCase())
    .replace(/(?<=[^:])\/$/, '');
}

/** Windows has a long form that starts with `\\?\`, and Git Bash writes C:\work as /c/work. */
function toForwardSlashes(file: string): string {
  return file
    .replaceAll('\\', '/')
    .replace(/^\/\/[?.]\/(?:(UNC\/)|(?=[a-z]:))/i, (_, network) => (network ? '//' : ''))
    .replace(/^\/([A-Za-z])(?=\/)/, '$1:');
}

/** Returns the folder that holds a path, or null for the top of a file system, a drive or a network share. */
export function parentOf(canonical: string): string | null {
  const folder = path.posix.dirname(canonical);
  // A bare `c:` would mean the current folder on that drive.
  return TOP.test(canonical) || folder === '.' ? null : folder.replace(/^[a-z]:$/, '$&/');
}

export function isAbsolute(canonical: string): boolean {
  return /^(?:[A-Za-z]:)?\//.test(canonical);
}

export function baseName(canonical: string): string {
  return canonical.slice(canonical.lastIndexOf('/') + 1);
}

/**
 * Returns the path of `file` from `folder`. That is '' for the folder itself, and null when the file lies outside. Both
 * arguments must be canonical.
 */
export function pathWithin(folder: string, file: string): string | null {
  if (file === folder) return '';
  const prefix = folder.endsWith('/') || folder === '' ? folder : `${folder}/`;
  return file.startsWith(prefix) ? file.slice(prefix.length) : null;
}
