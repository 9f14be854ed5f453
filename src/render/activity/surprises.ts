import type { Housekeeping, Sensitivity, Surprises, WrittenFile } from '../../engine/index.ts';
import type { SurpriseReason } from '../../model/activity.ts';
import { isTemporary, outcomeOf, REASONS } from '../../model/activity.ts';
import type { SurprisesJson, WrittenFileJson } from '../../model/json/activity.ts';
import { groupBy, pick, sum } from '../../util/collections.ts';
import { isoTime } from '../../util/json.ts';
import { count } from '../../util/numbers.ts';
import { SCHEMA } from '../json.ts';
import { paint, type Screen } from '../terminal/screen.ts';
import { widthOf } from '../terminal/width.ts';
import { joinParts, printable } from '../text.ts';
import { dayAndMinute } from '../time.ts';
import { agentLabel, fileLabel, fitOneLine, fitPath, formatBytes, ownerLabel, wrapSentence } from './words.ts';

const HEADINGS: Record<SurpriseReason, string> = {
  sensitive: 'Sensitive files',
  unexpected: 'Paths you listed as unexpected',
  outside: 'Outside the project',
  ignored: 'Ignored by git',
};
const SENSITIVITIES: Record<Sensitivity, string> = {
  secrets: 'holds secrets',
  ci: 'CI workflow',
  git: 'git hook or setting',
  'claude-settings': "Claude's own settings",
  'shell-startup': 'shell start-up file',
};
const HOUSEKEEPING: Record<Housekeeping, string> = {
  memory: 'Memory',
  plan: 'Plans',
  'task-list': 'Task lists',
  scratch: 'Scratch files',
};
const DOUBT = '? marks a write that was called for, but that no record shows to have happened.';

/** `limit` is how many files to show of a group that may be long. Sensitive and unexpected files are all shown. */
export function renderSurprises(screen: Screen, found: Surprises, onlyNew: boolean, limit: number): string[] {
  const { surprises, housekeeping, coverage } = found;
  const { scope } = coverage;
  const fresh = surprises.filter(({ seen }) => !seen).length;
  const headline = surprises.length
    ? `${count(surprises.length, 'file')} worth a look, ${fresh ? `${fresh} new` : 'none new'} since you last looked.`
    : `No ${onlyNew ? 'new ' : ''}surprises in the recorded writes.`;
  const label = (file: WrittenFile): string => fileLabel(screen, scope === 'machine' ? { ...file, name: null } : file);
  const groups = groupBy(surprises, ({ reasons }) => reasons[0]);
  return [
    ...wrapSentence(screen, headline),
    ...REASONS.flatMap((reason) => {
      const files = groups.get(reason) ?? [];
      const shown = reason === 'outside' || reason === 'ignored' ? pickMostSignificant(files, limit) : files;
      const lines = [
        ...shown.flatMap((file) => renderFile(screen, file, label(file))),
        ...renderRemainder(screen, files, shown),
      ];
      return files.length ? ['', paint(screen, 'bold', `${HEADINGS[reason]} (${files.length})`), ...lines] : [];
    }),
    ...(housekeeping.length ? ['', paint(screen, 'bold', 'Housekeeping')] : []),
    ...[...groupBy(housekeeping, ({ chore }) => chore as Housekeeping)].flatMap(([chore, files]) =>
      renderHousekeeping(screen, chore, files, label, limit),
    ),
    ...(surprises.some(({ latest }) => outcomeOf(latest) === 'unknown')
      ? ['', ...wrapSentence(screen, DOUBT, 'dim')]
      : []),
  ];
}

export function surprisesJson({ surprises, housekeeping, coverage }: Surprises): SurprisesJson {
  return {
    schema: SCHEMA,
    surprises: surprises.map((file) => ({
      ...writtenFileJson(file),
      ...pick(file, 'reasons', 'sensitivity', 'pattern', 'seen'),
    })),
    housekeeping: housekeeping.map((file) => ({
      ...writtenFileJson(file),
      kind: file.chore as Housekeeping,
      bytes: file.bytes,
    })),
    coverage,
  };
}

function writtenFileJson({ latest, ...file }: WrittenFile): WrittenFileJson {
  return {
    ...pick(file, 'path', 'name', 'pathIsCut'),
    writes: file.writings.length,
    time: latest.event.timed ? isoTime(latest.event.time) : null,
    ...pick(latest.event, 'session', 'inferredSession', 'subagent', 'tool'),
    prompt: file.prompt,
    outcome: outcomeOf(latest) === 'ok' ? 'ok' : 'unknown',
    deleted: latest.deleted,
  };
}

function renderFile(screen: Screen, file: WrittenFile, label: string): string[] {
  const { reasons, sensitivity, pattern, writings, latest, prompt, seen } = file;
  const { event } = latest;
  // The group's heading already gives the first reason, so "outside" and "ignored" are named only after another.
  const why = [
    sensitivity && SENSITIVITIES[sensitivity],
    pattern && `matches ${printable(pattern)}`,
    reasons.indexOf('outside') > 0 && 'outside the project',
    reasons.indexOf('ignored') > 0 && 'ignored',
  ].filter(Boolean);
  const note = why.length ? `  ${why.join(', ')}` : '';
  const how = `${latest.deleted ? 'deleted' : 'written'}${outcomeOf(latest) === 'unknown' ? '?' : ''}`;
  const facts = [
    event.timed && dayAndMinute(event.time),
    ownerLabel(event),
    event.subagent && agentLabel(event.subagent),
    `${how}${event.kind === 'shell' ? ' by a command' : ''}${writings.length > 1 ? ` (${count(writings.length, 'write')})` : ''}`,
  ];
  const room = screen.width - 4;
  const told = fitOneLine(joinParts(' · ', ...facts), room);
  const isBeside = room - widthOf(told) >= 60;
  const quote =
    prompt === null ? 'prompt not known' : `"${fitOneLine(prompt, room - 2 - (isBeside ? widthOf(told) + 3 : 0))}"`;
  const details = isBeside || (prompt === null && widthOf(told) + 19 <= room) ? [`${told} · ${quote}`] : [told, quote];
  return [
    `${seen ? '    ' : paint(screen, 'yellow', 'new ')}${fitPath(screen, label, room - widthOf(note))}${paint(screen, 'red', note)}`,
    ...details.map((line) => `    ${paint(screen, 'dim', line)}`),
  ];
}

function pickMostSignificant(files: WrittenFile[], limit: number): WrittenFile[] {
  const rank = ({ seen, path, name }: WrittenFile): number =>
    2 * Number(seen) + Number(name === null && isTemporary(path));
  return files.toSorted((a, b) => rank(a) - rank(b)).slice(0, limit);
}

function renderRemainder(screen: Screen, files: WrittenFile[], shown: WrittenFile[]): string[] {
  const rest = files.filter((file) => !shown.includes(file));
  const areTemporary = rest.every(({ path, name }) => name === null && isTemporary(path));
  const text = `    and ${rest.length} more${areTemporary ? ' in temporary folders' : ''}; -n all shows them`;
  return rest.length ? [paint(screen, 'dim', text)] : [];
}

function renderHousekeeping(
  screen: Screen,
  chore: Housekeeping,
  files: WrittenFile[],
  label: (file: WrittenFile) => string,
  limit: number,
): string[] {
  const here = files.filter(({ bytes }) => bytes !== null);
  const space = `${formatBytes(sum(here, ({ bytes }) => bytes ?? 0))}${here.length < files.length ? ` in the ${here.length} still here` : ''}`;
  const writes = sum(files, ({ writings }) => writings.length);
  const shown = files.slice(0, Math.ceil(limit / 2));
  return [
    `  ${HOUSEKEEPING[chore]}: ${count(files.length, 'file')}, ${count(writes, 'write')}, ${here.length ? space : 'size not known (not on this disk)'}`,
    ...shown.map((file) => {
      const bytes = file.bytes === null ? '' : `  ${formatBytes(file.bytes)}`;
      return paint(screen, 'dim', `    ${fitPath(screen, label(file), screen.width - 4 - bytes.length)}${bytes}`);
    }),
    ...renderRemainder(screen, files, shown),
  ];
}
