import type { Amount, Selection } from '../../engine/index.ts';
import { count } from '../../util/numbers.ts';
import type { Screen } from '../terminal/screen.ts';
import { listFirst, printable, shortPath, wrap } from '../text.ts';
import { dayAndMinute } from '../time.ts';

const MAX_NAMED_FILES = 5;

export function renderForgetting(screen: Screen, selection: Selection, amount: Amount): string[] {
  const { events, sessions, elsewhere, setAside } = amount;
  const what = describeSelection(screen, selection);
  const counted = count(events, 'event') + ('session' in selection ? '' : ` of ${count(sessions, 'session')}`);
  const shorten = (file: string): string => shortPath(screen, file);
  const list = (files: string[]): string => listFirst(files.map(shorten), MAX_NAMED_FILES);
  const sentences = [
    events
      ? `This removes ${counted} ${what} for good, with the prompts and replies behind them. Their lines will show git's author.`
      : `The store holds nothing ${what}.`,
    elsewhere?.prompts && `That includes ${count(elsewhere.prompts, 'prompt')} that you typed in another folder.`,
    elsewhere?.files.length &&
      `It also removes the edits that this work made to ${count(elsewhere.files.length, 'file')} elsewhere: ${list(elsewhere.files)}.`,
    elsewhere?.wordlessEdits &&
      `The same prompts led to ${count(elsewhere.wordlessEdits, 'edit')} elsewhere, which will stay without them.`,
    setAside.length &&
      `A damaged store may hold the same evidence, so this deletes all of ${list(setAside)}. That can be the only copy of other sessions; to keep it, move it away first.`,
  ];
  return sentences.flatMap((sentence) => (sentence ? wrap(sentence, screen.width) : []));
}

export function renderForgotten(screen: Screen, { events }: Amount): string[] {
  const rest = 'Transcripts, audit logs and anything you pushed are as they were.';
  return wrap(`Forgot ${count(events, 'event')}. ${rest}`, screen.width);
}

function describeSelection(screen: Screen, selection: Selection): string {
  if ('session' in selection) return `of session ${printable(selection.session)}`;
  if ('before' in selection) return `from before ${dayAndMinute(selection.before)}`;
  return `from ${selection.folders.map((folder) => shortPath(screen, folder)).join(', ')}`;
}
