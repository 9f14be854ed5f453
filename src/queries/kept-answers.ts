import { BUILD } from '../model/build.ts';
import { entry } from '../model/collections.ts';
import { printOf } from '../model/print.ts';
import type { Commit } from '../model/verdict.ts';
import { earliestEditAfter, lastEditId } from '../store/edits.ts';
import { readNote, WORKINGS, writeNote } from '../store/notes.ts';
import { oncePerProject, type Project } from './project.ts';

interface Kept<Value> {
  build: string;
  /** The newest edit that the store held. */
  upTo: number;
  /** A print of whatever else the answer rests on. */
  state: number;
  value: Value;
}

const evidence = oncePerProject(({ store }) => ({ upTo: lastEditId(store), earliestSince: new Map<number, number>() }));

/** The answer that was kept to a `question` about a commit, unless edits from before that commit have arrived since. */
export function recallAnswer<Value>(project: Project, commit: Commit, question: string, state = 0): Value | undefined {
  const kept = readNote<Kept<Value>>(project.store, WORKINGS, keyOf(project, commit, question));
  if (kept?.build !== BUILD || kept.state !== state) return undefined;
  const earliest = entry(evidence(project).earliestSince, kept.upTo, () => earliestEditAfter(project.store, kept.upTo));
  return earliest >= commit.committed + 1000 ? kept.value : undefined;
}

export function keepAnswer(project: Project, commit: Commit, question: string, value: unknown, state = 0): void {
  const kept: Kept<unknown> = { build: BUILD, upTo: evidence(project).upTo, state, value };
  writeNote(project.store, WORKINGS, keyOf(project, commit, question), kept);
}

function keyOf({ repository, isUser }: Project, { id, author, committer }: Commit, question: string): string {
  return `answer ${printOf([repository.commonFolder, id, isUser(author), isUser(committer), question].join('\n'))}`;
}
