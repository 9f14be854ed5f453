import { weightOf } from '../../../attribution/distinctiveness.ts';
import { DISTINCTIVE } from '../../../attribution/thresholds.ts';
import type { LineTable } from '../../../diff/line-table.ts';
import { UNMATCHED } from '../../../diff/patience.ts';
import { groupBy } from '../../../util/collections.ts';
import { type Judge, Rewind, type SessionChange } from './rewind.ts';
import type { VersionLine } from './versions.ts';
import { alignLines, type Obstacle, type Replacement, Weave, type WovenLine } from './weave.ts';

export interface DiskLine extends VersionLine {
  claim: ReturnType<Judge>;
}

export interface BackedOut {
  /** The file without the session's work. Each character is a byte. */
  bytes: string;
  /** The lines on disk that the session wrote, or may have, and that stay; by index. */
  staying: Map<number, Obstacle>;
  /** One item for each line that it removed and that does not return. */
  missing: Obstacle[];
}

/**
 * Works out one file's text without a session's work. `changes` come newest first.
 *
 * Say the session replaced A and B with A2 and B2 and deleted C, and a person then made B2 into B3. A2 goes and A
 * returns; B3 stays, so B does not return; C returns between its former neighbours.
 */
export function backOut(table: LineTable, disk: DiskLine[], changes: SessionChange[], judge: Judge): BackedOut {
  const onDisk = disk.map(({ line, bytes }): WovenLine => ({ line, bytes, kind: 'disk', isInView: true }));
  const claims = new Map(onDisk.map((one, index) => [one, disk[index]?.claim ?? null]));
  const weave = new Weave(onDisk);
  const rewinds = changes.map((change) => ({ change, rewind: new Rewind(weave, table, change, judge) }));
  const replacements = rewinds.flatMap(({ rewind }) => rewind.replacements);
  const held = findHeld(replacements);
  const removable = findRemovable(claims, replacements);

  const kept = new Set(onDisk);
  const staying = new Map(
    [...claims].flatMap(([one, claim]) => (claim && claim !== 'proven' ? [[one, claim] as const] : [])),
  );
  const missing = rewinds.flatMap(({ rewind }) => Array<Obstacle>(rewind.unplaced).fill('inexact'));
  const obstacleOf = (one: WovenLine | null | undefined): Obstacle | null => {
    if (!one || !kept.has(one)) return 'altered';
    // Git can take boilerplate that the session added for someone else's twin of it.
    return removable(one) ? null : (staying.get(one) ?? (isDistinctive(one) ? 'altered' : 'guess'));
  };

  for (const { change, rewind } of rewinds) {
    const stillAbsent = absenceTest(weave, kept, change.before);
    for (const replacement of rewind.replacements) {
      const { added, removed, successors, neighbours } = replacement;
      const obstacles = added.map(obstacleOf);
      const isOrphan =
        added.length === 0 && neighbours.every((one) => !one || !kept.has(one)) && neighbours.every(Boolean);
      const isSuperseded = isOrphan || (added.length > 0 && !hasStandingPart(added, obstacles));
      const whole =
        held.get(replacement) ?? (isSuperseded && removed.length ? (obstacles.find(Boolean) ?? 'altered') : null);
      for (const [index, one] of added.entries()) {
        if (!one || !kept.has(one)) continue;
        const obstacle = obstacles[index] ?? whole;
        if (obstacle) staying.set(one, obstacle);
        else kept.delete(one);
      }
      for (const one of stillAbsent(replacement)) {
        const obstacle = whole ?? obstacles[successors.get(one) ?? -1] ?? (one.isGuess ? 'guess' : null);
        if (!obstacle) kept.add(one);
        else if (!one.isUndone) missing.push(obstacle);
      }
    }
  }

  for (const one of kept) if (one.bytes === null && kept.delete(one)) missing.push('inexact');
  keepOthersLines(claims, kept);
  // No replacement reaches a line that others have shuffled too much, and it must not stay unmentioned.
  const old = new Set(changes.at(-1)?.before.map(({ line }) => line.id));
  for (const [one, claim] of claims)
    if (claim === 'proven' && !one.isUndone && isDistinctive(one) && !old.has(one.line.id)) staying.set(one, 'altered');
  return {
    bytes: joinLines(
      weave.lines.filter((one) => kept.has(one)),
      onDisk.at(-1),
    ),
    staying: new Map(
      onDisk.flatMap((one, index) => {
        const obstacle = kept.has(one) && staying.get(one);
        return obstacle ? [[index, obstacle] as const] : [];
      }),
    ),
    missing,
  };
}

function isDistinctive({ line }: WovenLine): boolean {
  return weightOf(line) >= DISTINCTIVE;
}

/** A brace or a blank line alone is no sign that a rewrite still stands. */
function hasStandingPart(added: Replacement['added'], obstacles: (Obstacle | null)[]): boolean {
  return !obstacles.some(Boolean) || added.some((one, index) => !obstacles[index] && one?.line.hasWords);
}

/** The replacements that stay whole, since what they replaced cannot return: taking them out would lose text. */
function findHeld(replacements: readonly Replacement[]): Map<Replacement, Obstacle> {
  const held = new Map<Replacement, Obstacle>();
  const heldLines = new Set<WovenLine | null>();
  for (const replacement of replacements.toReversed()) {
    // The session's own earlier line goes again, so its bytes are not needed.
    const needed = replacement.removed.filter((one) => !one.isUndone || heldLines.has(one));
    const isGuess = needed.length > 0 && needed.every((one) => one.isGuess);
    if (!isGuess && needed.every(({ bytes }) => bytes !== null)) continue;
    held.set(replacement, isGuess ? 'guess' : 'inexact');
    for (const one of replacement.added) heldLines.add(one);
  }
  return held;
}

/**
 * A line on disk may go if it is proven to be the session's. It may also go in exchange for the same text: a proven
 * twin that git's diff took for it, or the line itself where the session had moved it from. A twin beyond a distinctive
 * line that stays is in another block, and taking one for the other would break both.
 */
function findRemovable(
  claims: ReadonlyMap<WovenLine, DiskLine['claim']>,
  replacements: readonly Replacement[],
): (one: WovenLine) => boolean {
  const returning = replacements.flatMap(({ removed }) => removed).filter((one) => !one.isUndone && !one.isGuess);
  const moved = groupBy(returning, ({ bytes }) => bytes);
  let block = 0;
  const removable = new Set<WovenLine>();
  for (const lines of groupBy(claims.keys(), (one) =>
    isDistinctive(one) && !one.isUndone ? ++block : block,
  ).values()) {
    const isTwin = (one: WovenLine): boolean => claims.get(one) === 'proven' && !one.isUndone;
    const twins = groupBy(lines.filter(isTwin), ({ bytes }) => bytes);
    for (const one of lines.filter(({ isUndone }) => isUndone))
      if (claims.get(one) === 'proven' || twins.get(one.bytes)?.pop() || moved.get(one.bytes)?.pop())
        removable.add(one);
  }
  return (one) => one.kind === 'removed' || removable.has(one);
}

/** Makes a function that gives those removed lines of a replacement which nobody has put back. */
function absenceTest(
  { lines }: Weave,
  kept: ReadonlySet<WovenLine>,
  before: readonly VersionLine[],
): (replacement: Replacement) => WovenLine[] {
  const stays = (one: WovenLine): boolean => kept.has(one) && !one.isUndone;
  const [now, then] = [groupBy(lines.filter(stays), ({ line }) => line.id), groupBy(before, ({ line }) => line.id)];
  const isThere = ({ line }: WovenLine): boolean => (now.get(line.id)?.length ?? 0) >= (then.get(line.id)?.length ?? 1);
  return ({ removed, neighbours: [previous, next] }) => {
    const between = previous && next ? lines.slice(lines.indexOf(previous) + 1, lines.indexOf(next)).filter(stays) : [];
    const distinctive = removed.filter(isDistinctive);
    const areAllBack = distinctive.length
      ? distinctive.every(isThere)
      : !alignLines(between, removed).includes(UNMATCHED);
    return removed.filter((one) => one.isUndone || !(areAllBack || (isDistinctive(one) && isThere(one))));
  };
}

/** Whatever was decided, the result has each text at least as often as anyone else had it on disk. */
function keepOthersLines(claims: ReadonlyMap<WovenLine, DiskLine['claim']>, kept: Set<WovenLine>): void {
  const inResult = groupBy(kept, ({ bytes }) => bytes);
  const others = [...claims].flatMap(([one, claim]) => (claim === 'proven' ? [] : one));
  for (const [bytes, same] of groupBy(others, (one) => one.bytes)) {
    const lacking = same.length - (inResult.get(bytes)?.length ?? 0);
    for (const one of same.filter((one) => !kept.has(one)).slice(0, Math.max(0, lacking))) kept.add(one);
  }
}

/** Only the last line may lack a newline, and it does where it did before the session wrote below it. */
function joinLines(lines: readonly WovenLine[], lastOnDisk: WovenLine | undefined): string {
  const ending = lines[0]?.bytes?.endsWith('\r\n') ? '\r\n' : '\n';
  return lines
    .map((one, index) => {
      const bytes = one.bytes ?? '';
      if (index < lines.length - 1) return bytes.endsWith('\n') ? bytes : bytes + ending;
      return one.wasUnterminated && one !== lastOnDisk ? bytes.replace(/\r?\n$/, '') : bytes;
    })
    .join('');
}
