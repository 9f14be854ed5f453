import fs from 'node:fs';
import { agentById } from '../model/agent.ts';
import { unmarkId } from '../model/checkpoint.ts';
import type { Edit } from '../model/edit.ts';
import type { Subagent } from '../model/event.ts';
import { eventById, readCommand } from '../store/events.ts';
import { findSubagentChain, readsBefore, sessionById, startFolder } from '../store/sessions.ts';
import { maxBy, unique } from '../util/collections.ts';
import { pathWithin } from '../util/paths.ts';
import { readTask, readTitle, type Words } from './reasons.ts';

/** The words that describe the call behind a verdict. */
export interface CallWords {
  /** What the subagent was told to do, in short. */
  task: string | null;
  /** The session's title. */
  title: string | null;
  command: string | null;
}

/** What is known about the call behind a verdict. */
export interface EditEvidence extends CallWords {
  /** The subagents above the one that made the edit, the nearest first. */
  parents: Subagent[];
  permissionMode: string | null;
  /** The absolute paths that the edit's turn read before the edit, in order. Null when the source records no reads. */
  reads: string[] | null;
  /** The other paths that the session had read by then. */
  earlierReads: string[];
  /** The root of the working tree in which the edit was made, which may be gone. */
  checkout: string | null;
  /** How to resume the session while its transcript exists. `folder` is where it started, if that is still there. */
  resume: { command: string; session: string; folder: string | null } | null;
}

export function readCallWords(words: Words, edit: Edit): CallWords {
  const command = words.gate.mayQuote(edit.event) ? readCommand(words.store, edit.event) : null;
  return { task: readTask(words, edit), title: readTitle(words, edit), command };
}

/**
 * Gathers what the store knows about an edit's call. `checkouts` are the roots of the repository's present and past
 * working trees.
 */
export function describeEdit(words: Words, edit: Edit, checkouts: readonly string[]): EditEvidence {
  const { store } = words;
  const agent = agentById(edit.agent);
  const event = eventById(store, edit.event);
  const session = edit.session ? sessionById(store, edit.session) : undefined;
  const [, ...parents] = findSubagentChain(store, edit.subagent?.id ?? null);
  const read = readsBefore(store, edit);
  const reads = unique(read.filter(({ prompt }) => prompt === edit.prompt).map(({ path }) => path));
  const turnMode = edit.prompt ? (eventById(store, edit.prompt)?.permissionMode ?? null) : null;
  const folder = session && startFolder(store, session.id);
  const around = checkouts.filter((root) => pathWithin(root, edit.path) !== null);
  return {
    ...readCallWords(words, edit),
    parents: parents.map(({ id, type }) => ({ id: unmarkId(id), type })),
    // A turn that begins in plan mode has left it by the time it edits.
    permissionMode: event?.permissionMode ?? (turnMode === 'plan' ? null : turnMode),
    // An audit log's hook may not have been set up for reads.
    reads: edit.prompt && agent.logsReads && (edit.log === null || reads.length > 0) ? reads : null,
    earlierReads: unique(read.map(({ path }) => path)).filter((path) => !reads.includes(path)),
    checkout: maxBy(around, ({ length }) => length) ?? null,
    resume:
      agent.resume && session?.transcript && fs.existsSync(session.transcript)
        ? { command: agent.resume, session: session.id, folder: folder && fs.existsSync(folder) ? folder : null }
        : null,
  };
}
