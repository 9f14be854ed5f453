import { listEditRows } from '../../../diff/edit-hunks.ts';
import { readTexts } from '../../../git/blobs.ts';
import { FileLog, tipsOf } from '../../../snapshot/history/file-log.ts';
import type { RepoSnapshot } from '../../../snapshot/snapshot.ts';
import { readTarget } from '../../../snapshot/targets.ts';
import { getOrInsert, unique } from '../../../util/collections.ts';
import { decodeText } from '../../../util/text.ts';
import type { SessionFiles } from '../files.ts';
import { findResultKeys, stripLayout } from './keep-text.ts';
import type { Plan } from './plan.ts';
import type { ShownLines } from './shown.ts';

/**
 * Finds the lines of which the session's copy is the last one left, and returns their keys. The session saw such a line
 * in a file before it wrote the line, so someone else is its author. Neither that file nor its commits have the line
 * now, and the plans would remove it.
 */
export async function findOnlyCopies(
  snapshot: RepoSnapshot,
  { edits, nameOf, since }: SessionFiles,
  shown: readonly ShownLines[],
  plans: readonly Plan[],
): Promise<Set<string>> {
  const { repository } = snapshot;
  const removed = findRemovedLines(plans);
  const written = [...edits.values()].flat().map(({ time, content }) => {
    const added = listEditRows(content).flatMap((rows) => rows.flatMap((row) => (row[0] === '+' ? row.slice(1) : [])));
    return { time, text: stripLayout(added.join('')) };
  });
  const sources = new Map<string, Set<string>>();
  for (const { time, path, lines } of shown) {
    for (const key of lines.map(stripLayout).filter((one) => time < (removed.get(one) ?? 0))) {
      if (sources.has(key) || !written.some((edit) => edit.time <= time && edit.text.includes(key)))
        getOrInsert(sources, key, () => new Set()).add(path);
    }
  }

  const listSources = (): string[] => unique([...sources.values()].flatMap((paths) => [...paths]));
  const dropLinesFoundIn = (path: string, text: string): void => {
    const keys = stripLayout(text);
    for (const [key, paths] of sources) if (paths.has(path) && keys.includes(key)) sources.delete(key);
  };
  for (const path of listSources()) {
    const name = nameOf(path);
    // The text on disk of a file with a plan still holds the session's own lines.
    if (plans.some(({ file }) => file.target.path === name)) continue;
    const { bytes } = readTarget(name === null ? path : `${repository.root}/${name}`, path);
    dropLinesFoundIn(path, (bytes && decodeText(bytes)) ?? '');
  }
  const log = new FileLog(snapshot, tipsOf(snapshot, null));
  const inGit = listSources().flatMap((path) => (nameOf(path) ? { path, name: nameOf(path) as string } : []));
  const names = inGit.map(({ name }) => name);
  await log.loadSince(names, since, { withBranches: true });
  for (const { path, name } of inGit) {
    const refs = log.refsOf(name, since, { withBranches: true });
    const blobs = refs.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
    const texts = await readTexts(repository, [...log.tips.map((tip) => `${tip}:${name}`), ...blobs]);
    for (const text of texts.values()) dropLinesFoundIn(path, text);
  }
  return new Set(sources.keys());
}

/** Returns, for the key of each line that would be gone from all the plans' files, when an edit first wrote it. */
function findRemovedLines(plans: readonly Plan[]): Map<string, number> {
  const result = findResultKeys(plans);
  const times = new Map<string, number>();
  for (const { disk, file } of plans) {
    for (const [index, { line }] of disk.lines.entries()) {
      const [key, time] = [stripLayout(line.text), file.lines[index]?.verdict.edit?.time];
      if (line.hasWords && time && !result.has(key)) times.set(key, Math.min(time, times.get(key) ?? time));
    }
  }
  return times;
}
