import type { EditContent } from '../../model/edit.ts';
import { baseName } from '../../util/paths.ts';
import { listOperands, resolvePath } from './words.ts';

/** What one step does to files. Paths are absolute, and may have holes and wildcards. */
export type Effect =
  | { kind: 'edit'; path: string; content: EditContent }
  /** Git, or a backup, put text that already existed at or below `path`. */
  | { kind: 'import'; path: string }
  /** A script, a generator or a program that we do not know: it can write anywhere. */
  | { kind: 'opaque' };

export const OPAQUE: Effect[] = [{ kind: 'opaque' }];

export function editsTo(files: string[], cwd: string, content: EditContent): Effect[] {
  return files.map((file) => ({ kind: 'edit', path: resolvePath(file, cwd), content }));
}

/** Returns what `cp` or `mv` does with these arguments. */
export function findCopyEffects(args: string[], cwd: string, moved: boolean): Effect[] {
  const option = args.findIndex((argument) => argument === '-t' || argument === '--target-directory');
  const sources = listOperands(args, /^(?:-t|--target-directory)$/);
  const target = option < 0 ? sources.pop() : args[option + 1];
  if (target === undefined || args.includes('--dry-run')) return [];
  const isFolder = option >= 0 || sources.length > 1 || /(?:^|\/)\.{0,2}$/.test(target);
  return sources.flatMap((source) => {
    const from = resolvePath(source, cwd);
    const inside = source.endsWith('/.') ? target : `${target}/${baseName(from)}`;
    const isFile = /[^./]\.\w+$/.test(target) && /[^./]\.\w+$/.test(from);
    // The text does not show whether `b` in `cp a b` is a folder. Both readings are kept, since the wrong one only
    // names a file that never existed.
    const targets = isFolder ? [inside] : isFile || inside === target ? [target] : [target, inside];
    const made = editsTo(targets, cwd, { form: 'copy', from, moved });
    return moved ? [...made, ...editsTo([source], cwd, { form: 'delete' })] : made;
  });
}
