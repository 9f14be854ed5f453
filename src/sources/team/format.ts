import * as v from 'valibot';
import { CLAUDE_CODE } from '../../model/event.ts';
import { listTeamEdits, type Period, type TeamEdit, type TeamFile, type TeamTrailer } from '../../model/team.ts';
import type { Person } from '../../model/verdict.ts';
import { unique } from '../../util/collections.ts';
import { parseJson } from '../../util/json.ts';
import { sha256 } from '../../util/sha256.ts';
import { fieldsOf } from '../json.ts';

/** This number rises only when an older reader would misread a ref. New fields need no new version. */
export const FORMAT = 1;
export const MANIFEST = 'manifest.json';

export const MAX_ENTRY_BYTES = 4 * 1024 * 1024;
export const MAX_REF_BYTES = 128 * 1024 * 1024;

export const MAX_CHANGES = 2000;
export const MAX_NAME_CHARS = 200;
export const MAX_PROMPT_CHARS = 2000;
const MAX_PATH_CHARS = 4096;
const MAX_NEIGHBOURS = 8;
const LATEST_TIME = Date.UTC(9999, 0);

export interface Manifest {
  publisher: Person;
  /** The earliest author time of any published change. */
  since: number;
  /** The commits of which some line is claimed. */
  commits: string[];
  /** The version of the rules by which secrets were kept out. */
  redaction: number;
  /** The period is null in a ref of an earlier version. */
  covers: Period | null;
  /** The commits that name a tool, oldest first. */
  trailers: TeamTrailer[];
}

const text = (longest: number): v.GenericSchema<string> => v.pipe(v.string(), v.maxLength(longest));
const upTo = (most: number): v.GenericSchema<number> =>
  v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(most));
const name = text(MAX_NAME_CHARS);
const identity = v.pipe(name, v.regex(/^[^<>\0\r\n]*$/));
const time = upTo(LATEST_TIME);
const commit = v.pipe(v.string(), v.regex(/^[0-9a-f]{40}(?:[0-9a-f]{24})?$/));
const fingerprints = v.pipe(
  v.string(),
  v.transform((joined) => (joined ? joined.split(' ') : [])),
  v.everyItem((fingerprint) => /^(?:[0-9a-f]{10}|[$?^])$/.test(fingerprint)),
);
const neighbours = v.pipe(fingerprints, v.maxLength(MAX_NEIGHBOURS));

const TrailerSchema = v.object({
  commit,
  authored: time,
  clearsAny: v.boolean(),
  stands: v.pipe(
    v.record(name, fingerprints),
    v.transform((byAgent) => new Map(Object.entries(byAgent))),
  ),
});

const ManifestSchema = v.object({
  format: v.literal(FORMAT),
  publisher: v.object({ name: identity, email: identity }),
  since: time,
  commits: v.array(commit),
  redaction: v.fallback(upTo(2 ** 31), 1),
  covers: v.nullish(v.object({ from: time, to: time }), null),
  trailers: v.optional(v.array(TrailerSchema), []),
});

const EditSchema = v.object({
  actor: v.picklist(['claude', 'mixed', 'unknown']),
  confidence: v.picklist(['certain', 'likely']),
  session: v.nullable(name),
  subagent: v.nullable(v.object({ id: name, type: v.nullable(name) })),
  model: v.nullable(name),
  time: v.nullable(time),
  prompt: v.nullish(text(MAX_PROMPT_CHARS), null),
});

const AgentEditSchema = v.object({
  ...EditSchema.entries,
  agent: v.pipe(name, v.notValue(CLAUDE_CODE)),
  actor: v.picklist(['bot', 'unknown']),
});

/** An index counts through a file's `edits`, and on through its `agentEdits`. */
const editIndex = v.nullable(upTo(MAX_ENTRY_BYTES));

const HunkSchema = v.object({
  start: upTo(2 ** 31),
  above: neighbours,
  below: neighbours,
  removed: fingerprints,
  added: fingerprints,
  edits: v.array(editIndex),
  agentEdits: v.optional(v.array(editIndex)),
  removers: v.optional(v.array(editIndex)),
});

const ChangeSchema = v.object({
  commit,
  authored: time,
  from: v.nullish(text(MAX_PATH_CHARS), null),
  last: v.optional(editIndex),
  hunks: v.array(HunkSchema),
});

const FileSchema = v.object({
  path: text(MAX_PATH_CHARS),
  edits: v.array(EditSchema),
  agentEdits: v.optional(v.array(AgentEditSchema), []),
  changes: v.pipe(v.array(ChangeSchema), v.maxLength(MAX_CHANGES)),
});

/**
 * Returns where in a ref's tree the evidence on a path lies. The name is a hash, so that no path from a repository
 * becomes a path in the tree.
 */
export function entryOf(path: string): string {
  const hash = sha256(path);
  return `files/${hash.slice(0, 2)}/${hash.slice(2, 20)}.json`;
}

export function readManifest(bytes: Buffer | undefined): Manifest | 'newer' | 'invalid' {
  const value = parseEntry(bytes);
  const { format } = fieldsOf(value);
  if (typeof format === 'number' && format > FORMAT) return 'newer';
  const result = v.safeParse(ManifestSchema, value, { abortEarly: true });
  return result.success ? result.output : 'invalid';
}

/** Returns null unless the bytes are well-formed throughout, and about the path that belongs at `entryName`. */
export function readTeamFile(bytes: Buffer | undefined, entryName: string): TeamFile | null {
  const result = v.safeParse(FileSchema, parseEntry(bytes), { abortEarly: true });
  if (!result.success || entryOf(result.output.path) !== entryName) return null;
  const { path, changes } = result.output;
  const edits = [...result.output.edits.map((edit) => ({ ...edit, agent: CLAUDE_CODE })), ...result.output.agentEdits];
  const areEdits = (indexes: (number | null)[] | undefined, amount: number): boolean =>
    !indexes || (indexes.length === amount && indexes.every((index) => index === null || index < edits.length));
  const isSound = ({ hunks, last }: v.InferOutput<typeof ChangeSchema>): boolean =>
    areEdits([last ?? null], 1) &&
    hunks.every(
      ({ added, removed, edits, agentEdits, removers }) =>
        areEdits(edits, added.length) && areEdits(agentEdits, added.length) && areEdits(removers, removed.length),
    );
  if (!changes.every(isSound)) return null;
  const editAt = (index: number | null | undefined): TeamEdit | null => edits[index ?? -1] ?? null;
  return {
    path,
    changes: changes.map(({ hunks, last, ...change }) => ({
      ...change,
      last: last === undefined ? undefined : editAt(last),
      hunks: hunks.map(({ agentEdits, ...hunk }) => ({
        ...hunk,
        edits: hunk.edits.map((index, offset) => editAt(index ?? agentEdits?.[offset])),
        removers: hunk.removed.map((_, offset) => editAt(hunk.removers?.[offset])),
      })),
    })),
  };
}

export function writeManifest({ publisher, since, commits, redaction, covers, ...lists }: Manifest): string {
  const trailers = lists.trailers.map(({ commit, authored, clearsAny, stands }) => ({
    commit,
    authored,
    clearsAny,
    stands: Object.fromEntries([...stands].map(([agent, paths]) => [agent, paths.join(' ')])),
  }));
  return `${JSON.stringify({ format: FORMAT, publisher, since, commits, redaction, covers, trailers })}\n`;
}

/**
 * Equal evidence gives equal text, which is how a push knows that nothing has changed. The first readers of this format
 * take all of `edits` for Claude's, so other agents' edits are in fields of their own.
 */
export function writeTeamFile({ path, changes }: TeamFile): string {
  const texts = new Map(listTeamEdits(changes).map((edit) => [edit, writeEdit(edit)]));
  const isClaudes = (edit: TeamEdit | null): boolean => edit?.agent === CLAUDE_CODE;
  const listOf = (claudes: boolean): string[] =>
    unique([...texts].flatMap(([edit, text]) => (isClaudes(edit) === claudes ? text : [])));
  const [edits, agentEdits] = [listOf(true), listOf(false)];
  const indexes = new Map([...edits, ...agentEdits].map((text, index) => [text, index]));
  const indexOf = (edit: TeamEdit | null): number | null => (edit && indexes.get(texts.get(edit) ?? '')) ?? null;
  const ifAny = <Item>(items: Item[]): Item[] | undefined => (items.some((item) => item !== null) ? items : undefined);
  const written = changes.map(({ commit, authored, from, last, hunks }) => ({
    commit,
    authored,
    from: from ?? undefined,
    last: last && indexOf(last),
    hunks: hunks.map(({ start, above, below, removed, added, edits, removers }) => ({
      start,
      above: above.join(' '),
      below: below.join(' '),
      removed: removed.join(' '),
      added: added.join(' '),
      edits: edits.map((edit) => (isClaudes(edit) ? indexOf(edit) : null)),
      agentEdits: ifAny(edits.map((edit) => (isClaudes(edit) ? null : indexOf(edit)))),
      removers: ifAny(removers.map(indexOf)),
    })),
  }));
  const parsed = (list: string[]): unknown[] => list.map((text) => JSON.parse(text));
  return `${JSON.stringify({ path, edits: parsed(edits), agentEdits: ifAny(parsed(agentEdits)), changes: written })}\n`;
}

function writeEdit({ agent, actor, confidence, session, subagent, model, time, prompt }: TeamEdit): string {
  const fields = { actor, confidence, session, subagent, model, time, prompt: prompt ?? undefined };
  return JSON.stringify(agent === CLAUDE_CODE ? fields : { agent, ...fields });
}

function parseEntry(bytes: Buffer | undefined): unknown {
  return bytes && bytes.length <= MAX_ENTRY_BYTES ? parseJson(bytes.toString()) : null;
}
