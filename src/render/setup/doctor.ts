import type { Diagnosis } from '../../engine/index.ts';
import type { EventSource } from '../../model/event.ts';
import type { Finding } from '../../model/finding.ts';
import { count, grouped } from '../../util/numbers.ts';
import { addLabel, type Colour, paint, type Screen } from '../terminal/screen.ts';
import { type Column, renderTable } from '../terminal/table.ts';
import { printable, shortPath, wrap } from '../text.ts';
import { day } from '../time.ts';

const SOURCE_NAMES: Record<EventSource, string> = {
  transcript: 'Transcripts',
  hook: 'Recorder',
  'audit-log': 'Audit logs',
};
const COLOURS: Record<Finding['status'], Colour> = { ok: 'green', warning: 'yellow', problem: 'red' };
const MARGIN = 'problem  '.length;

export function renderDiagnosis(screen: Screen, { sources, findings }: Diagnosis): string[] {
  const [problems = 0, warnings = 0] = ['problem', 'warning'].map(
    (wanted) => findings.filter(({ status }) => status === wanted).length,
  );
  const headline =
    (problems ? count(problems, 'problem') : 'No problems') + (warnings ? `, ${count(warnings, 'warning')}` : '');
  const rows = sources.map(({ source, events, first, last, places }) => [
    SOURCE_NAMES[source],
    grouped(events),
    first && last ? `${day(first)} to ${day(last)}` : 'none',
    places.map((file) => shortPath(screen, file)).join(', '),
  ]);
  const columns: Column[] = [
    { title: 'Source' },
    { title: 'Events', align: 'right' },
    { title: 'Period' },
    { title: 'Read from', keep: 'end' },
  ];
  return [
    paint(screen, 'bold', `${headline}.`),
    ...renderTable(screen, columns, rows),
    ...findings.flatMap((finding) => renderFinding(screen, finding)),
  ];
}

function renderFinding(screen: Screen, { status, text, fix }: Finding): string[] {
  const lines = [text, ...(fix ? [`Fix: ${fix}`] : [])].flatMap((part) => wrap(printable(part), screen.width - MARGIN));
  return addLabel(screen, status, lines, COLOURS[status], MARGIN);
}
