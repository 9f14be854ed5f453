import type { Candidate } from '../../attribution/change.ts';
import type { Edit, EditContent } from '../../model/edit.ts';
import type { Commit, Verdict } from '../../model/verdict.ts';
import { holdsSecret } from '../../sources/secrets/commits.ts';
import { openCheckpointStore } from '../../store/checkpoints.ts';
import { readPackedContents, unpackContent } from '../../store/edit-content.ts';
import { getOrInsert } from '../../util/collections.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';

/** An edit without its text. `content` has only what attribution put in the place of the stored fields. */
type PackedEdit = Omit<Edit, 'content'> & { content?: Partial<EditContent> };

/** Verdicts as JSON, which names commits and edits by their indexes here. It holds nobody's words and no file's text. */
export interface PackedVerdicts {
  commits: Commit[];
  edits: PackedEdit[];
  verdicts: (Omit<Verdict, 'commit' | 'restoredFrom' | 'edit'> & {
    commit: number;
    restoredFrom?: number;
    edit: number;
  })[];
}

/** Remembers, by commit id, whether a commit's message holds a secret. */
const secretsFound = perSnapshot(() => new Map<string, boolean>());

/** Marks a record's commits as free of secrets, so that they are not checked again when the record is extended. */
export function noteAsChecked(snapshot: RepoSnapshot, { commits }: PackedVerdicts): void {
  const found = secretsFound(snapshot);
  for (const { id } of commits) found.set(id, false);
}

/**
 * Turns verdicts into JSON. Returns null when a verdict holds what the cache must not: a teammate's words, or a secret
 * in a commit's message.
 */
export function packVerdicts(snapshot: RepoSnapshot, all: readonly Verdict[]): PackedVerdicts | null {
  if (all.some(({ shared }) => shared?.prompt)) return null;
  const [commits, edits]: [Commit[], PackedEdit[]] = [[], []];
  const indexes = new Map<string | Edit, number>();
  const indexOfCommit = (commit: Commit | null): number =>
    commit ? getOrInsert(indexes, commit.id, () => commits.push({ ...commit, files: undefined } as Commit) - 1) : -1;
  const verdicts = all.map(({ commit, restoredFrom, edit, ...rest }) => ({
    ...rest,
    commit: indexOfCommit(commit),
    ...(restoredFrom !== undefined && { restoredFrom: indexOfCommit(restoredFrom) }),
    edit: edit ? getOrInsert(indexes, edit, () => edits.push(packEdit(edit)) - 1) : -1,
  }));
  const hasSecret = commits.some((commit) => getOrInsert(secretsFound(snapshot), commit.id, () => holdsSecret(commit)));
  return hasSecret ? null : { commits, edits, verdicts };
}

/**
 * Rebuilds verdicts from JSON. With `readsTexts` off, an edit's content is read on first use, which needs the store to
 * be open still.
 */
export function unpackVerdicts(
  { store }: RepoSnapshot,
  { commits, edits, verdicts }: PackedVerdicts,
  { readsTexts = true } = {},
): Verdict[] {
  let stored: ReturnType<typeof readPackedContents> | undefined;
  const readAll = (): ReturnType<typeof readPackedContents> => {
    if (stored) return stored;
    const ids = edits.map(({ id }) => id);
    // An edit from a checkpoint is in another store, under an id that none of the user's has.
    const folder = verdicts.find(({ shared }) => shared?.checkpoint)?.shared?.checkpoint?.folder;
    const stores = folder ? [store, openCheckpointStore(store, folder)] : [store];
    stored = new Map(stores.flatMap((one) => [...readPackedContents(one, ids)]));
    return stored;
  };
  if (readsTexts) readAll();
  const whole = edits.map((edit): Edit => {
    const own = edit.content;
    let content: EditContent | undefined;
    // Most answers need the text of few of their edits.
    const read = (): EditContent => {
      content ??= (
        own?.form ? own : { ...(unpackContent(readAll().get(edit.id) ?? '') ?? { form: 'touch' }), ...own }
      ) as EditContent;
      return content;
    };
    return Object.defineProperty(edit, 'content', { get: read, enumerable: true }) as Edit;
  });
  return verdicts.map((verdict) =>
    Object.assign(verdict as object, {
      commit: commits[verdict.commit] ?? null,
      edit: whole[verdict.edit] ?? null,
      ...(verdict.restoredFrom !== undefined && { restoredFrom: commits[verdict.restoredFrom] ?? null }),
    }),
  ) as Verdict[];
}

function packEdit({ content, ...edit }: Candidate): PackedEdit {
  if (content.form === 'copy' || (content.form === 'touch' && content.filtered)) return { ...edit, content };
  if (content.form === 'write' && edit.movedInto)
    return { ...edit, content: { created: content.created, kept: content.kept } };
  return edit;
}
