import type { PushJson } from '../../model/json/setup.ts';
import type { Holdings, PulledRef, PullResult, PushResult } from '../../model/sharing-results.ts';
import { count } from '../../util/numbers.ts';
import { SCHEMA } from '../json.ts';
import { renderParagraphs, type Screen } from '../terminal/screen.ts';
import { oneLine, printable } from '../text.ts';

export function pushJson(result: PushResult): PushJson {
  const { remote, ref, dryRun, outcome, holds, promptsRemoved, dropped, postponed, otherRefs } = result;
  const sent = [...result.sent].map(([name, text]) => ({
    name,
    bytes: Buffer.byteLength(text),
    content: dryRun ? JSON.parse(text) : null,
  }));
  return { schema: SCHEMA, remote, ref, dryRun, outcome, holds, sent, promptsRemoved, dropped, postponed, otherRefs };
}

export function renderPush(screen: Screen, result: PushResult): string[] {
  const { dryRun, outcome, holds, sent, promptsRemoved, dropped, otherRefs } = result;
  const notes = [
    describeOutcome(result),
    holds.files > 0 && `It ${dryRun && outcome === 'published' ? 'would hold' : 'holds'} ${describeAmounts(holds)}.`,
    promptsRemoved > 0 &&
      `That ${dryRun ? 'would remove' : 'removed'} ${count(promptsRemoved, 'prompt')} published earlier; --with-prompts or cc-blame.sharePrompts keeps prompts.`,
    dropped.length > 0 && `Too large to publish in full: ${dropped.map(printable).join(', ')}.`,
    outcome !== 'published' &&
      otherRefs.length > 0 &&
      holds.files === 0 &&
      `Published from your other machines, and left alone: ${otherRefs.map(printable).join(', ')}.`,
    dryRun && sent.size > 0 && 'Nothing was sent. These files would be, in a commit with your name and address:',
  ];
  return [
    ...renderParagraphs(screen, null, notes),
    ...(dryRun ? [...sent].flatMap(([name, text]) => ['', name, printable(text.trimEnd())]) : []),
  ];
}

export function renderPull(screen: Screen, { remote, refs, removed, checkpoints }: PullResult): string[] {
  const notes = [
    refs.length + checkpoints.amount
      ? `Evidence on ${printable(remote)}:`
      : `Nobody has evidence on ${printable(remote)}. Each person publishes theirs with \`cc-blame push\`.`,
    ...refs.map(describeRef),
    checkpoints.amount > 0 &&
      `- Entire: ${count(checkpoints.amount, 'checkpoint')}, ${checkpoints.changed} new or changed`,
    removed.length > 0 && `Removed ${count(removed.length, 'retracted ref')}.`,
  ];
  return renderParagraphs(screen, null, notes);
}

function describeOutcome({ outcome, dryRun, ref, remote }: PushResult): string {
  const place = printable(remote);
  switch (outcome) {
    case 'published':
      return `${dryRun ? 'Would publish' : 'Published'} your evidence to ${ref} on ${place}.`;
    case 'unchanged':
      return `${ref} on ${place} is up to date.`;
    case 'retracted':
      return `${dryRun ? 'Would remove' : 'Removed'} ${ref} from ${place}.`;
    case 'absent':
      return `This machine has no evidence on ${place}. Only what agents did in your commits that it has already is published.`;
  }
}

function describeRef({ ref, status, publisher, mine, changed, holds, unreadable }: PulledRef): string {
  if (!publisher) {
    const reason = status === 'newer' ? 'it is of a newer format; update cc-blame' : 'it is not valid evidence';
    return `- ${printable(ref)}: ignored, because ${reason}`;
  }
  const name = `${oneLine(publisher.name)} <${oneLine(publisher.email)}>${mine ? ' (you)' : ''}`;
  const skipped = unreadable ? `; ${count(unreadable, 'file')} ignored as ill-formed or too large` : '';
  return `- ${name}: ${describeAmounts(holds)}${skipped}${changed ? '' : ' (unchanged)'}`;
}

function describeAmounts({ lines, removed, files, commits, sessions, prompts }: Holdings): string {
  const where = `${count(lines, 'line')} in ${count(files, 'file')} and ${count(commits, 'commit')}`;
  return `${where}, ${removed ? `${count(removed, 'removed line')}, ` : ''}${count(sessions, 'session')}, ${prompts ? count(prompts, 'prompt') : 'no prompts'}`;
}
