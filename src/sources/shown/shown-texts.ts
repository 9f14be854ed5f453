import type { FileEdit } from '../../model/edit.ts';
import { getOrInsert } from '../../util/collections.ts';
import { pathWithin } from '../../util/paths.ts';
import { isSensitivePath } from '../secrets/sensitive.ts';
import { compareCommand, compareWrite, type WholeWrite } from './compare.ts';
import { applyEdit, applyView, isKnown, type KnownText, NOTHING_KNOWN } from './known-text.ts';
import { type View, viewOfWhole } from './view.ts';

/** What a finished call tells of one file. */
export interface FileRecord {
  /** The file's whole text before the call, where the client recorded it. */
  before?: string | null;
  /** The call's edits. Those of other files are ignored. */
  edits?: FileEdit[];
  views?: View[];
}

/** A finished call, which is worked out only when a file is asked about. */
export type PastCall = (path: string) => FileRecord;

interface Timeline {
  /** How many calls have been gone through. */
  count: number;
  versions: { call: number; known: KnownText }[];
}

/**
 * The last-known text of each file in one session. It lives only while a log is read, and is worked out only for the
 * files that the agent writes whole.
 */
export class ShownTexts {
  readonly #calls: readonly PastCall[];
  readonly #timelines = new Map<string, Timeline>();

  /** `calls` are oldest first, and more may be added to their end. */
  constructor(calls: readonly PastCall[]) {
    this.#calls = calls;
  }

  /**
   * Returns the edits of a call that follows the first `count` calls, with each write of a whole file cut down to what
   * it changed.
   */
  compare(edits: FileEdit[], count = this.#calls.length): FileEdit[] {
    const changed = new Map<string, KnownText>();
    const knownOf = (path: string): KnownText => changed.get(path) ?? this.#knownAfter(path, count);
    const removesLines = (file: string): boolean =>
      edits.some(({ path, content }) => path === file && content.form === 'command' && content.texts.length === 0);
    let compared: FileEdit[] = [];
    for (const edit of edits) {
      const { path, content } = edit;
      if (content.form === 'copy') {
        const write = overwriteByCopy(edit, content.from, knownOf);
        // A temporary file that was made and moved in one call is only a way of writing the other.
        if (write && content.moved) compared = compared.filter((one) => one.path !== content.from);
        compared.push(write ?? edit);
      } else if (isWholeWrite(edit)) compared.push(compareWrite(edit, knownOf(path)));
      else
        compared.push(
          mayOverwrite(edit) || changed.has(path) ? compareCommand(edit, knownOf(path), removesLines(path)) : edit,
        );
      changed.set(path, applyEditOrCopy(knownOf(path), edit, knownOf));
    }
    return compared;
  }

  #knownAfter(path: string, count: number): KnownText {
    const timeline = getOrInsert(this.#timelines, path, (): Timeline => ({ count: 0, versions: [] }));
    const { versions } = timeline;
    while (timeline.count < count) {
      const call = timeline.count++;
      const earlier = versions.at(-1)?.known ?? NOTHING_KNOWN;
      const known = this.#applyCall(earlier, path, call);
      if (known !== earlier) versions.push({ call, known });
    }
    return versions.findLast(({ call }) => call < count)?.known ?? NOTHING_KNOWN;
  }

  #applyCall(earlier: KnownText, path: string, call: number): KnownText {
    const { before, edits = [], views = [] } = this.#calls[call]?.(path) ?? {};
    let known = typeof before === 'string' ? applyView(earlier, viewOfWhole(before)) : earlier;
    let isWritten = false;
    for (const [index, edit] of edits.entries()) {
      const { form } = edit.content;
      if (edit.path !== path && !(form === 'restore' && pathWithin(edit.path, path))) continue;
      // A step that may not have run tells nothing. Copies count all the same, since a copy's strength is never
      // `certain`.
      if (edit.strength !== 'certain' && form !== 'copy') continue;
      const sourceOf = (from: string): KnownText =>
        edits
          .slice(0, index)
          .filter((one) => one.path === from)
          .reduce((text, one) => applyEdit(text, one.content), this.#knownAfter(from, call));
      known = applyEditOrCopy(known, edit, sourceOf);
      isWritten ||= form === 'write';
    }
    // What a command prints of a file that it writes whole is either that text or an older one.
    return isWritten ? known : views.reduce(applyView, known);
  }
}

/** Whether `compare` can change this edit. Most calls have no such edit, and then no earlier call has to be read. */
export function mayOverwrite({ content }: FileEdit): boolean {
  if (content.form === 'command') return content.texts.some((text) => text.trim().includes('\n'));
  return content.form === 'write' || content.form === 'copy';
}

function isWholeWrite(edit: FileEdit): edit is WholeWrite {
  return edit.content.form === 'write';
}

function applyEditOrCopy(known: KnownText, { content }: FileEdit, knownOf: (path: string) => KnownText): KnownText {
  if (content.form !== 'copy') return applyEdit(known, content);
  const source = knownOf(content.from);
  if (source.isOwn && source.whole !== null)
    return applyEdit(known, { form: 'write', text: source.whole, created: null });
  return isKnown(source) ? source : known;
}

/**
 * Copying a file that the agent wrote over one that it was shown is a write of the whole file. Returns null for other
 * copies.
 */
function overwriteByCopy({ path }: FileEdit, from: string, knownOf: (path: string) => KnownText): FileEdit | null {
  const [source, target] = [knownOf(from), knownOf(path)];
  if (!source.isOwn || source.whole === null || target.isOwn || isSensitivePath(from)) return null;
  if (!isKnown(target)) return null;
  const content = { form: 'write', text: source.whole, created: null } as const;
  const write = compareWrite({ path, content, strength: 'certain' }, target);
  return { ...write, content: { ...write.content, copiedFrom: from } };
}
