import { removersOf } from '../../attribution/change-verdicts.ts';
import { changedLines } from '../../diff/changed-lines.ts';
import { onlyLines } from '../../git/blame/blame.ts';
import { readBlobs } from '../../git/blobs.ts';
import { refOfDelta } from '../../git/changes/change-refs.ts';
import { diffRange, type FileDiff, resolveRange } from '../../git/changes/diff.ts';
import { logPaths } from '../../git/log.ts';
import type { ChangeRef } from '../../model/change-ref.ts';
import { attributeChanges } from '../../pipeline/attribute-changes.ts';
import { blameLine } from '../../pipeline/blame-files.ts';
import { type TracedLine, traceLines } from '../../pipeline/line-origins.ts';
import { readChangeTexts } from '../../snapshot/history/change-loader.ts';
import { traitsOf } from '../../snapshot/path-traits.ts';
import type { RepoSnapshot } from '../../snapshot/snapshot.ts';
import { groupBy, unique } from '../../util/collections.ts';
import { decodeText, splitLines } from '../../util/text.ts';
import type { Report, ReportedFile } from './files.ts';

/** The net change from the merge base of a range to its end, each line judged in the commit that made it. */
export async function reportRange(snapshot: RepoSnapshot, name: string): Promise<Report> {
  const { repository } = snapshot;
  const range = await resolveRange(repository, name);
  const [diffs, commits] = await Promise.all([
    diffRange(repository, range),
    logPaths(repository, range.base ? `${range.base}..${range.end}` : range.end, [''], ['-M', '--date-order']),
  ]);
  const blobs = await readBlobs(
    repository,
    diffs.flatMap((diff) => [diff.oldBlob, diff.newBlob]).filter((blob) => blob !== null),
  );
  const traits = await traitsOf(
    snapshot,
    diffs.map((diff) => diff.path),
  );
  const refsByPath = groupBy(
    commits.flatMap((commit) => commit.files.map((file) => refOfDelta(commit.id, file))),
    (ref) => ref.path,
  );

  const files = await Promise.all(
    diffs.map(async (diff) => {
      const [oldBytes, bytes] = [blobs.get(diff.oldBlob ?? ''), blobs.get(diff.newBlob ?? '')];
      const [before, after] = [oldBytes ? decodeText(oldBytes) : '', bytes ? decodeText(bytes) : ''];
      const binary = traits(diff.path).filtered || before === null || after === null || (!oldBytes && !bytes);
      const { added, removed } = binary ? { added: [], removed: [] } : (diff.lines ?? changedLines(before, after));
      const steps = stepsOf(diff, refsByPath, range.end);
      const texts = splitLines(after ?? '');
      const [only] = steps;
      let lines: TracedLine[] = [];
      if (only && steps.length === 1 && !only.isMerge && only.after === diff.newBlob && only.before === diff.oldBlob) {
        only.added = added;
        lines = added.map((index) => ({ index, text: texts[index] ?? '', ref: only, originIndex: index }));
      } else if (bytes && added.length) {
        const target = { path: diff.path, bytes, modified: null, commit: range.end, mayBeInGit: true, folder: null };
        const wanted = new Set(added);
        lines =
          (await traceLines(snapshot, target, bytes, onlyLines(added)))?.lines.filter(({ index }) =>
            wanted.has(index),
          ) ?? [];
      }
      const old = splitLines(before ?? '');
      const removedLines = removed.map((index) => ({ number: index + 1, text: old[index] ?? '' }));
      return { diff, binary, steps, lines, texts, removed: removedLines };
    }),
  );
  const verdictsOf = await attributeChanges(
    snapshot,
    [range.end],
    files.map(({ steps, lines }) => unique([...steps, ...lines.map((line) => line.ref)])),
  );
  const removing = files.flatMap(({ steps, removed }) => (removed.length ? steps : []));
  const textsOf = await readChangeTexts(
    repository,
    removing.map((ref) => verdictsOf(ref).change),
  );

  const reported = files.map(
    ({ diff: { path, oldPath, status }, binary, steps, lines, texts, removed }): ReportedFile => {
      const newest = steps[0] as ChangeRef;
      const removers = removersOf(
        removed.map(({ text }) => text),
        steps.map(verdictsOf),
        textsOf,
      );
      const merge = verdictsOf(steps.find((ref) => ref.isMerge) ?? newest);
      return {
        path,
        oldPath,
        status,
        binary,
        generated: traits(path).generated,
        filtered: traits(path).filtered,
        wholeChanges: binary ? steps.map((ref) => verdictsOf(ref).last()) : [],
        lines: lines.map((line) => blameLine(line, verdictsOf)),
        removed: removed.map(({ text }, index) => removers[index] ?? merge.removedFromOtherSide(text)),
        removedLines: removed,
        newText: texts,
        lastTouched: verdictsOf(newest).last(),
      };
    },
  );
  return { scope: 'range', range: { ...range, name }, files: reported };
}

/** The commits of the range that changed the file, under each name it had, newest first. Never empty. */
function stepsOf(diff: FileDiff, refsByPath: Map<string, ChangeRef[]>, end: string): ChangeRef[] {
  const names = new Set([diff.path]);
  const steps: ChangeRef[] = [];
  for (const name of names) {
    for (const ref of refsByPath.get(name) ?? []) {
      steps.push(ref);
      names.add(ref.oldPath);
    }
  }
  // A merge that takes one side's file whole shows no change of its own.
  return steps.length ? steps : [{ ...refOfDelta(end, diff), isMerge: true }];
}
