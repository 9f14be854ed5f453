import { findRemoversByText } from '../../attribution/change-verdicts.ts';
import { type UnifiedHunk, unifiedDiff } from '../../diff/unified.ts';
import { mergeTexts } from '../../git/merge-file.ts';
import { findIgnored } from '../../git/working-tree/ignored.ts';
import type { Verdict } from '../../model/verdict.ts';
import { readChangeTexts } from '../../snapshot/history/change-loader.ts';
import { loadTraits } from '../../snapshot/path-traits.ts';
import type { RepoSnapshot } from '../../snapshot/snapshot.ts';
import { unique } from '../../util/collections.ts';
import { UserError } from '../../util/errors.ts';
import { findSession, openScope, type Scope, type Session } from '../activity/scope.ts';
import { loadSessionEvents } from '../activity/sessions.ts';
import { groupTurns } from '../activity/turns.ts';
import type { Context, Request } from '../context.ts';
import type { Block } from './back-out/draft.ts';
import { keepOthersText, removedUnrecordedText } from './back-out/keep-text.ts';
import { findOnlyCopies } from './back-out/only-copies.ts';
import { type Plan, planFile, type Reason } from './back-out/plan.ts';
import { readShownLines } from './back-out/shown.ts';
import { finishBytes, joinBytes, lineEnding, splitBytes } from './back-out/versions.ts';
import { Work } from './back-out/work.ts';
import { loadSessionFiles } from './files.ts';

/** One file's part of a patch that leads from the text without the session's work to the text on disk. */
export interface FilePatch {
  /** `oldPath` is null for a file that the session created, and `path` is null for a file that the session deleted. */
  oldPath: string | null;
  path: string | null;
  mode: string;
  /** Lines with their endings. Each character is a byte. */
  before: string[];
  after: string[];
  hunks: UnifiedHunk[];
}

/** A part of the work that cannot simply be backed out. */
export interface Conflict {
  path: string;
  reason: Reason;
  /**
   * A range of lines on disk gets conflict markers. It counts from 0 and excludes `end`. 'file' and 'name' mean that
   * the whole file or its name stays unchanged.
   */
  place: { start: number; end: number } | 'file' | 'name';
  /** Who built on this part of the work, as far as that is known. */
  by: Verdict[];
}

export interface SessionPatch {
  session: string;
  /** The patch's paths start from here. */
  root: string;
  /** Empty if there are conflicts and markers were not asked for. */
  files: FilePatch[];
  conflicts: Conflict[];
  /** Files that never stand in the way of a patch. */
  notes: { path: string; kind: 'generated' | 'generated-left' | 'outside' }[];
}

/**
 * Makes the patch of all that remains of one session's work in the working tree, or lists what keeps the work from
 * being backed out.
 */
export async function sessionPatch(
  context: Context,
  request: Request & { all?: boolean; id: string; turn?: number; withConflicts?: boolean },
): Promise<SessionPatch> {
  const snapshot = await context.repoSnapshot(request, 'sessions ID --patch');
  const { root, bare } = snapshot.repository;
  if (bare) throw new UserError('there is no working tree here', 'Run `cc-blame sessions ID --patch` in a checkout.');
  const scope = await openScope(snapshot, request.folder, request);
  const named = findSession(scope, request.id);
  const session = named.id;
  const turn = request.turn === undefined ? undefined : findTurn(scope, named, request.turn);
  const found = await loadSessionFiles(snapshot, session);
  const { files, events, edits: allEdits } = found;
  const work = new Work(session, events, [...allEdits.values()].flat(), turn);
  const edits = new Map([...allEdits].map(([name, all]) => [name, all.filter((edit) => work.made(edit))]));
  const paths = files.map(({ target }) => target.path);
  const [planned, traits, ignored, { shown, isComplete }] = await Promise.all([
    Promise.all(files.map((file) => planFile(snapshot, work, file, edits))),
    loadTraits(snapshot, paths),
    findIgnored(root, paths),
    readShownLines(snapshot, events),
  ]);
  const plans = planned.filter((plan) => plan !== null);
  keepOthersText(work, plans, {
    onlyCopies: await findOnlyCopies(snapshot, found, shown, plans),
    anyMayBeCopy: removedUnrecordedText(work, found, ignored, isComplete),
  });

  // An ignored file that only commands wrote or deleted is taken to be the output of a build.
  const isGenerated = ({ file: { target } }: Plan): boolean =>
    traits(target.path).generated ||
    (ignored.has(target.path) && (edits.get(target.path) ?? []).every((edit) => work.isCommand(edit)));
  const isLeft = (plan: Plan): boolean =>
    isGenerated(plan) && Boolean(plan.held || plan.keepsName || plan.blocks.some(({ obstacle }) => obstacle));
  const included = plans.filter((plan) => !isLeft(plan));
  const conflicts = (await Promise.all(included.map((plan) => listConflicts(snapshot, work, plan)))).flat();
  const wanted = conflicts.length && !request.withConflicts ? [] : included.filter(({ held }) => !held);
  const label = `without ${turn ? 'the turn of ' : ''}session ${session.slice(0, 8).replace(/[^\w-]/g, '?')}`;
  return {
    session,
    root,
    files: (await Promise.all(wanted.map((plan) => patchFile(root, plan, label)))).flat(),
    conflicts,
    notes: [
      ...plans
        .filter(isGenerated)
        .map((plan) => ({ path: plan.file.target.path, kind: isLeft(plan) ? 'generated-left' : 'generated' }) as const),
      ...unique((edits.get(null) ?? []).map(({ path }) => path)).map((path) => ({ path, kind: 'outside' }) as const),
    ],
  };
}

/** Returns the ids of the events of the turn that `sessions ID` shows under this number. */
function findTurn(scope: Scope, session: Session, number: number): Set<string> {
  const turns = groupTurns(loadSessionEvents(scope, [session]).get(session) ?? []);
  const turn = turns.find((one) => one.number === number);
  if (turn) return new Set(turn.events.map(({ id }) => id));
  const last = turns.at(-1)?.number;
  throw new UserError(
    `the session has no turn ${number}`,
    last
      ? `Its last is turn ${last}; \`cc-blame sessions ID\` shows them.`
      : 'Its prompts are not known, so leave out --turn.',
  );
}

async function listConflicts({ repository }: RepoSnapshot, work: Work, plan: Plan): Promise<Conflict[]> {
  const { file, held, keepsName } = plan;
  const { path } = file.target;
  if (held) return [{ path, reason: held.reason, place: 'file', by: held.by ? [held.by] : [] }];
  const isOthers = (verdict: Verdict | undefined): verdict is Verdict =>
    verdict !== undefined && (!work.owns(verdict) || verdict.actor === 'mixed');
  const blocks = plan.blocks.filter(({ obstacle }) => obstacle);
  const gone = blocks.map(({ obstacle }) => (obstacle?.by ? undefined : obstacle?.gone));
  const history = gone.some((text) => text !== undefined) ? file.history : [];
  const textsOf = await readChangeTexts(
    repository,
    history.map(({ change }) => change),
  );
  const removers = findRemoversByText(
    gone.map((text) => text ?? '\n'),
    history,
    textsOf,
  );
  const conflicts = blocks.map(({ start, end, obstacle }, index): Conflict => {
    const { reason = 'guess', by = removers[index] } = obstacle ?? {};
    const others = [...file.lines.slice(start, end).map((line) => line?.verdict), by].filter(isOthers);
    return { path, reason, place: { start, end }, by: reason === 'built-on' ? unique(others) : [] };
  });
  return keepsName ? [...conflicts, { path, reason: keepsName, place: 'name', by: [] }] : conflicts;
}

async function patchFile(root: string, plan: Plan, label: string): Promise<FilePatch[]> {
  const { file, disk, blocks, mode } = plan;
  const join = (inConflict: (block: Block) => string): string =>
    blocks
      .map((block, index) => {
        const kept = joinBytes(disk.lines.slice(blocks[index - 1]?.end ?? 0, block.start));
        return kept + (block.obstacle ? inConflict(block) : joinBytes(block.restored));
      })
      .join('') + joinBytes(disk.lines.slice(blocks.at(-1)?.end ?? 0));
  let bytes = join(({ restored }) => joinBytes(restored));
  const hasMarkers = blocks.some(({ obstacle }) => obstacle);
  if (hasMarkers) {
    // Each conflicting block gets a base text that neither side has, so that git puts the whole block between markers.
    const ending = lineEnding(disk.lines[0]);
    const texts = {
      ours: Buffer.from(
        join(({ start, end }) => joinBytes(disk.lines.slice(start, end))),
        'latin1',
      ),
      base: Buffer.from(
        join(({ start }) => `${label}: block at ${start}${ending}`),
        'latin1',
      ),
      theirs: Buffer.from(bytes, 'latin1'),
    };
    bytes = (await mergeTexts(root, texts, { ours: 'now', theirs: label })).toString('latin1');
  }
  const [before, after] = [finishBytes(bytes, plan), finishBytes(joinBytes(disk.lines), disk)].map(splitBytes) as [
    string[],
    string[],
  ];
  const path = file.target.bytes && file.target.path;
  const oldPath = hasMarkers ? (plan.oldPath ?? path) : plan.oldPath;
  const hunks = unifiedDiff(before, after);
  return oldPath === path && hunks.length === 0 ? [] : [{ oldPath, path, mode, before, after, hunks }];
}
